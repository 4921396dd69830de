//! What the check hands to the engine.

use std::time::Duration;

use interlock_core::{Time, Value};

use super::{full_project, outline};
use crate::testing::*;
use crate::{Catalogue, Escalation, Plan, Scope, StepKind, Transport, check};

fn full_plan() -> std::sync::Arc<Plan> {
    let checked = check(&full_project());
    assert_eq!(checked.diagnostics, []);
    checked.plans.unwrap()["return"].clone()
}

/// Each covered write: its id, whether it is the undo, and whether its `if` is known.
fn covers(plan: &Plan) -> Vec<(&str, bool, bool)> {
    let StepKind::Approval(approval) = &plan.steps[plan.index["review"]].kind else {
        panic!("`review` is an approval");
    };
    let covers = approval.covers.iter();
    covers
        .map(|c| {
            let is_known = !c.known_conditions.contains(&false);
            (&*plan.steps[c.step].id, c.undo, is_known)
        })
        .collect()
}

#[test]
fn settings_leave_the_environment_unread() {
    let settings = check(&full_project()).settings.unwrap();
    assert_eq!(settings.lock_timeout, Duration::from_mins(90));
    assert_eq!(
        format!("{:?}", settings.backends["depot"].url.parts),
        r#"[Text("https://"), Variable("DEPOT_HOST"), Text("/v2")]"#
    );
}

#[test]
fn a_write_keeps_its_rules() {
    let tool = full_plan().catalogue.tools["voucher.issue"].clone();
    let rules = tool.write_rules().unwrap();
    let Transport::Http(http) = &tool.transport else {
        panic!("{:?}", tool.transport);
    };
    assert_eq!(tool.backend(), Some("depot"));
    assert_eq!(
        format!("{:?} {:?}", http.method, http.path),
        r#"Put [Text("/parcels/"), Argument("parcel"), Text("/voucher?notify=0")]"#
    );
    assert_eq!((tool.timeout.as_secs(), tool.retry.attempts), (4, 5));
    assert_eq!(Vec::from_iter(&rules.lock_arguments), ["parcel"]);
    assert_eq!(rules.visible_after.as_millis(), 500);
    assert_eq!(rules.probe.as_ref().unwrap().tool.name, "parcel.get");
    assert_eq!(
        rules.requires[0].read.as_ref().unwrap().name.as_deref(),
        Some("sent")
    );
    assert_eq!(rules.requires[1].or_approved_by.as_ref().unwrap().count, 2);
    assert_eq!(
        rules.requires[2].limit.as_ref().unwrap().window,
        Some(Duration::from_hours(7 * 24))
    );
}

#[test]
fn defaults_are_filled_in() {
    let plan = plan("", "- { id: review, approval: { role: a } }");
    let tool = &plan.catalogue.tools["order.get"];
    assert_eq!(
        (
            tool.timeout.as_secs(),
            tool.retry.attempts,
            tool.retry.backoff.as_millis()
        ),
        (10, 3, 200)
    );
    let day = Duration::from_hours(24);
    assert!(
        matches!(&plan.steps[0].kind, StepKind::Approval(a) if a.expires == day && a.approvers.count == 1)
    );
    assert_eq!(
        check(&with_settings("")).settings.unwrap().lock_timeout,
        day
    );
}

#[test]
fn an_approval_covers_the_writes_that_it_can_compute() {
    assert_eq!(
        covers(&full_plan()),
        [("vouchers", false, true), ("close", false, false)]
    );
    let steps = "\
- { id: before, call: note.add }
- { id: review, approval: { role: finance } }
- { id: a, call: note.add, undo: { call: credit.grant, with: { amount: 1 } } }
- { id: b, call: note.add, if: has(steps.review), undo: { call: note.add } }
- { id: c, call: note.add, with: { text: '${{ steps.a.note_id }}' } }
- { id: d, call: note.add, with: { text: '${{ steps.before.note_id }}' }, if: input.id != '' }";
    let expected = [
        ("a", false, true),
        ("a", true, true),
        ("b", false, false),
        ("d", false, true),
    ];
    assert_eq!(covers(&plan("", steps)), expected);
}

#[test]
fn the_card_does_not_move_with_the_clock() {
    let steps = "\
- { id: late, let: now > timestamp(input.id) }
- { id: copy, let: steps.late }
- { id: marker, if: steps.late, let: 1 }
- { id: review, approval: { role: finance } }
- { id: a, call: note.add }
- { id: b, call: note.add, if: now > timestamp(input.id) }
- { id: c, call: note.add, if: steps.copy }
- { id: d, call: note.add, if: has(steps.marker) }
- { id: e, call: note.add, with: { text: 'Paid at ${{ now }}' } }";
    let expected = [("a", true), ("b", false), ("c", false), ("d", false)];
    let expected = expected.map(|(id, is_known)| (id, false, is_known));
    assert_eq!(covers(&plan("", steps)), expected);
}

#[test]
fn a_result_is_used_if_more_than_has_reads_it() {
    let plan = full_plan();
    let used = plan.steps.iter().filter(|step| step.result_is_used);
    assert_eq!(
        Vec::from_iter(used.map(|step| &step.id)),
        ["found", "deadline", "vouchers"]
    );
}

#[test]
fn a_broken_workflow_leaves_the_settings_and_the_catalogue() {
    let parts = |sources| {
        let checked = check(&sources);
        (
            checked.settings.is_some(),
            checked.catalogue.is_some(),
            checked.plans.is_some(),
        )
    };
    assert_eq!(parts(project("", CANCEL)), (true, true, false));
    assert_eq!(
        parts(project(&tool("read", &["timeout: 0s"]), GET)),
        (true, false, false)
    );
    assert_eq!(
        parts(with_settings("lock_timeout: 0s")),
        (false, true, false)
    );
}

#[test]
fn restoring_gives_the_same_plan() {
    let plan = full_plan();
    let catalogue = Catalogue::restore(&plan.catalogue.source).unwrap();
    let restored = Plan::restore(&plan.source, catalogue).unwrap();
    assert_eq!(outline(&restored), outline(&plan));

    // The journal keeps a time as text, and only the type check knows to read it back.
    let input = Value::map([("leaving", true.into())]);
    let steps = Value::map([("deadline", "2027-01-03T10:00:00Z".into())]);
    let scope = Scope::at(Time::default())
        .with("input", &input)
        .with("steps", &steps);
    let condition = restored.steps[restored.index["close"]].condition.as_ref();
    assert_eq!(condition.unwrap().holds(&scope), Ok(true));
}

#[test]
fn restoring_applies_no_rule_but_drops_nothing() {
    let catalogue = Catalogue::restore(&TOOLS.replace("method: POST", "method: GET")).unwrap();
    let restore =
        |steps: &str| Plan::restore(&format!("{HEADING}steps:\n{steps}"), catalogue.clone());
    assert!(restore(CANCEL).is_ok());
    assert!(restore("- { id: a-b, gate: input.nope, max: 3 }").is_ok());
    for keys in [
        "gate: true, confirm: {}",
        "gate: true, workflow: other",
        "gate: true, if: 1 +",
        "gate: true, refusal: '${{ ( }}'",
        "gate: true, needs: [b]",
        "call: note.add, gate: false",
        "call: note.add, with: { text: '${{ ( }}' }",
        "call: note.add, undo: { call: order.get }",
        "call: gone",
    ] {
        assert!(
            restore(&format!("- {{ id: a, {keys} }}")).is_err(),
            "{keys}"
        );
    }
    assert_eq!(
        Catalogue::restore(&requiring("{ hold: false }"))
            .unwrap_err()
            .to_string(),
        "this version cannot read the tools kept in the journal: line 6: `hold` is not a key of a requirement"
    );
}

#[test]
fn mermaid_shows_kinds_conditions_and_branches() {
    insta::assert_snapshot!(full_plan().mermaid());
}

#[test]
fn mermaid_keeps_text_as_text() {
    let chart = plan(
        "",
        "- id: a\n  let: |\n    '\"]<b>%%{x}%%`#1;' +\n    'é'\n",
    )
    .mermaid();
    let label = "a<br>let '#34;#93;#60;b#62;#37;#37;#123;x#125;#37;#37;#96;#35;1#59;' + 'é'";
    assert_eq!(chart, format!("flowchart TD\n    s0(\"{label}\")\n"));
}

#[test]
fn a_function_has_no_backend_and_no_header() {
    let tool = full_plan().catalogue.tools["points.add"].clone();
    assert!(matches!(&tool.transport, Transport::Function(name) if name == "add_points"));
    assert_eq!(
        (tool.backend(), &tool.idempotency().unwrap().header),
        (None, &None)
    );
}

#[test]
fn pauses_reminders_and_escalations_are_kept() {
    let plan = full_plan();
    let kind = |id: &str| &plan.steps[plan.index[id]].kind;
    let (StepKind::Approval(approval), StepKind::Limit(limit)) = (kind("review"), kind("monthly"))
    else {
        panic!("{plan:?}");
    };
    let (role, after) = ("head".to_owned(), Duration::from_hours(24));
    assert_eq!(approval.escalation, Some(Escalation { role, after }));
    assert_eq!(approval.remind, Some(Duration::from_hours(4)));
    assert_eq!(approval.approvers.escalate_to, None);
    let requires = &plan.catalogue.tools["voucher.issue"]
        .write_rules()
        .unwrap()
        .requires;
    let demand = requires[1].or_approved_by.as_ref().unwrap();
    assert_eq!(demand.escalate_to.as_deref(), Some("head"));
    assert!(requires[2].limit.as_ref().unwrap().pauses && !limit.pauses);
}

#[test]
fn a_field_keeps_its_schema_as_written() {
    let input = &full_plan().input;
    let schemas: interlock_core::Map = input.schemas().collect();
    let schema = schemas["leaving"].to_string();
    assert_eq!(schema, r#"{"default":false,"type":"boolean"}"#);
}
