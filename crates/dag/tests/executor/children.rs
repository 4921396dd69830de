//! Child workflows: values, locks, approvals, limits, sessions, pauses and undo across them.

use interlock_dag::{Event, Pause, Status};

use crate::bench::*;
use crate::until::{DAYS, HIGH, LOW, calm};

const REFUND: &str = r#"
name: refund
version: 1.0.0
input: { order: { type: string }, sum: { type: number, maximum: 300 }, why: { type: string, default: none } }
steps:
- { id: order, call: order, with: { id: "${{ input.order }}" }, refusal: Not found. }
- { id: owner, gate: steps.order.owner == caller.subject, refuse_as: order }
- { id: daily, limit: { per: "${{ caller.subject }}", max: 500, sum: "${{ input.sum }}", then: pause } }
- { id: pay, call: pay, with: { id: "${{ input.order }}", amount: "${{ input.sum }}" } }
output: { receipt: "${{ steps.pay.receipt }}", why: "${{ input.why }}" }"#;
const HOLD: &str = r#"
name: hold
version: 1.0.0
child_only: true
input: { id: { type: string } }
steps:
- { id: put, call: keyed, with: "${{ input }}", undo: { call: reverse, with: { id: "${{ input.id }}" } } }"#;
const HOLD_IT: &str = "\n- { id: hold, workflow: hold, with: { id: h } }";
const REFUND_IT: &str = r#"
- { id: refund, workflow: refund, with: { order: "${{ input.id }}", sum: "${{ input.amount }}" } }"#;
const NO: &str = "\n- { id: never, gate: 'false' }";

fn unbegun(steps: &[&str], amount: u32) -> Bench {
    Bench::with_children(TOOLS, steps, &[REFUND, HOLD], amount, false)
}

fn family(steps: &[&str], amount: u32) -> Bench {
    unbegun(steps, amount).begun()
}

fn each(list: &str, workflow: &str) -> String {
    let with = "with: { id: '${{ item }}' }";
    format!("\n- {{ id: all, for_each: \"{list}\", max: 3, workflow: {workflow}, {with} }}")
}

/// A workflow whose input is `id`.
fn kid(steps: &[&str]) -> String {
    let input = "input: { id: { type: string, maxLength: 30 } }";
    format!(
        "name: kid\nversion: 1.0.0\n{input}\nsteps:{}",
        steps.concat()
    )
}

fn with_kid(steps: &[&str], kid: &str) -> Bench {
    Bench::with_children(TOOLS, steps, &[kid], 1, false).begun()
}

fn with_key(step: &str, key: &str) -> String {
    step.replacen("{ id:", &format!("{{ {key}, id:"), 1)
}

fn ids_sent_to(bench: &Bench, tool: &str) -> Vec<String> {
    let sent = bench.sent.iter().filter(|it| it.tool.name == tool);
    sent.map(|it| it.args.get("id").unwrap().to_text())
        .collect()
}

#[test]
fn a_child_sees_only_its_own_input_and_steps_and_gives_its_output() {
    let own_order = "\n- { id: order, let: \"'not the child\\\\'s'\" }";
    let output = "\noutput: [ '${{ steps.refund }}', '${{ steps.order }}' ]";
    let mut bench = family(&[own_order, REFUND_IT, output], 40);
    assert_eq!(bench.serve().calls(), "order pay");
    assert_eq!(bench.sent[1].args, json(r#"{"id": "A1", "amount": 40}"#));
    let expected = json(r#"[{"receipt": "r1", "why": "none"}, "not the child's"]"#);
    assert_eq!(bench.run.view().output, expected);
}

#[test]
fn input_that_the_child_refuses_fails_the_run_before_any_of_its_steps() {
    let mut bench = family(&[REFUND_IT], 301);
    assert_eq!(bench.serve().outcome(), "failed expression refund:input");
    assert_eq!(bench.calls(), "");
}

#[test]
fn a_childs_lock_is_taken_before_its_parents_first_read() {
    let bench = family(&[ORDER, HOLD_IT, REFUND_IT], 1);
    assert_eq!(bench.asking_for(), ["order"]);
    let locks = Vec::from_iter(bench.run.locks());
    assert_eq!(locks, ["order:A1", "order:h", "order:u1"]);
}

#[test]
fn a_parents_card_shows_and_approves_the_writes_of_its_children() {
    let mut bench = family(&[ORDER, REVIEW, HOLD_IT, REFUND_IT], 250);
    let card = bench.serve().card("review");
    let shown = Vec::from_iter(card.writes.iter().map(|it| it.args.to_string()));
    assert_eq!(shown, [r#"{"id":"h"}"#, r#"{"amount":250,"id":"A1"}"#]);
    assert_eq!(bench.approve("review").serve().outcome(), "completed");

    let mut unapproved = family(&[REFUND_IT], 250);
    assert_eq!(unapproved.serve().outcome(), "refused interlock refund.pay");
}

#[test]
fn a_skipped_child_runs_no_step_and_is_on_no_card() {
    let refund = with_key(REFUND_IT, "if: input.amount > 5");
    let output = "\noutput: ${{ has(steps.refund) }}";
    let mut bench = family(&[ORDER, REVIEW, HOLD_IT, &refund, output], 5);
    assert_eq!(bench.serve().card("review").writes.len(), 1);
    bench.approve("review").serve();
    assert_eq!(bench.calls(), "order order keyed");
    assert_eq!(bench.run.view().output, json("false"));
}

#[test]
fn the_clock_is_read_once_for_a_childs_condition_and_input() {
    let twice = r#"
name: twice
version: 1.0.0
input: { at: { type: string } }
steps:
- { id: one, call: tell, with: { id: "${{ input.at }}" } }
- { id: two, call: tell, with: { id: "${{ input.at }}" } }"#;
    let step = r#"
- { id: c, if: "now < timestamp('2027-01-01T00:00:05Z')", workflow: twice, with: { at: "${{ string(now) }}" } }"#;
    let mut bench = Bench::with_children(TOOLS, &[step], &[twice], 1, false).begun();
    bench.now = bench.now + seconds(10);
    let told = ids_sent_to(bench.serve(), "tell");
    assert!(told.len() == 2 && told[0] == told[1], "{told:?}");
}

#[test]
fn a_childs_write_is_undone_when_a_later_child_is_refused() {
    let mut bench = family(&[ORDER, HOLD_IT, REFUND_IT], 1);
    bench.serve_until("pay").reply("pay", answered(422, "{}"));
    assert_eq!(bench.serve().outcome(), "failed tool refund.pay");
    assert_eq!(ids_sent_to(&bench, "reverse"), ["h"]);
}

#[test]
fn nothing_is_undone_after_a_child_that_commits() {
    let mut bench = family(
        &[ORDER, HOLD_IT, &with_key(REFUND_IT, "commit: true"), NO],
        1,
    );
    assert_eq!(bench.serve().standing(), ["hold.put", "refund.pay"]);
    let mut without = family(&[ORDER, HOLD_IT, REFUND_IT, NO], 1);
    assert_eq!(without.serve().standing(), ["refund.pay"]);
}

#[test]
fn a_childs_limit_is_its_own_workflows_budget_and_pauses_that_workflow() {
    let mut bench = unbegun(&[REFUND_IT], 40);
    bench.used = 470.into();
    let mut bench = bench.begun();
    assert_eq!(bench.serve().outcome(), "refused limit refund.daily");
    assert_eq!(
        Vec::from_iter(&bench.setup.paused),
        [&Pause::Workflow("refund".into())]
    );

    let mut bench = family(&[REFUND_IT], 40);
    let spent = bench
        .serve()
        .journal
        .iter()
        .find_map(|(_, event)| match event {
            Event::BudgetSpent(hold) => Some(hold.budget.rule.clone()),
            _ => None,
        });
    assert_eq!(spent.unwrap(), ["workflow", "refund", "daily"]);
}

#[test]
fn a_pause_on_a_child_holds_its_writes_and_no_others() {
    let pause = Pause::Workflow("refund".into());
    let mut bench = family(&[ORDER, HOLD_IT, REFUND_IT], 1);
    assert!(bench.run.pausable_by().contains(&pause));
    assert_eq!(bench.pause(pause).serve().calls(), "order keyed order");
    assert_eq!(bench.run.status(), Status::Waiting);
    assert_eq!(bench.unpause().serve().outcome(), "completed");
}

#[test]
fn a_child_takes_part_in_its_session_only_if_it_writes() {
    let jealous = HOLD.replace("child_only: true", "child_only: true\nexcludes: [refund]");
    let outcome = |condition: &str| {
        let hold = with_key(HOLD_IT, &format!("if: '{condition}'"));
        let children = [REFUND, &jealous];
        let mut bench =
            Bench::with_children(TOOLS, &[ORDER, &hold, REFUND_IT], &children, 1, false).begun();
        bench.serve().outcome()
    };
    assert_eq!(outcome("true"), "refused excluded refund.pay");
    assert_eq!(outcome("false"), "completed");

    let mut bench = family(&[ORDER, HOLD_IT, REFUND_IT], 1);
    bench
        .serve_until("pay")
        .reply("pay", answered(422, "{}"))
        .serve();
    let counts = ["child_claimed", "child_returned", "session_returned"].map(|it| bench.count(it));
    assert_eq!(counts, [2, 1, 0]);
}

#[test]
fn a_parents_refusal_speaks_for_the_child_and_refuse_as_still_hides_the_gate() {
    let told = |step: &str| {
        let mut bench = family(&[step], 1);
        bench.order = r#"{"owner": "u2", "left": 400}"#;
        let reason = bench.serve().run.view().reason.unwrap();
        format!("{} {}", bench.outcome(), reason.message)
    };
    assert_eq!(told(REFUND_IT), "refused tool refund.order Not found.");
    let own_words = with_key(REFUND_IT, "refusal: 'Not for ${{ input.id }}.'");
    assert_eq!(told(&own_words), "refused tool refund.order Not for A1.");
}

#[test]
fn for_each_runs_the_child_once_an_item_in_turn_and_undoes_in_reverse() {
    let each = |list| each(list, "hold");
    let output = "\noutput: ${{ steps.all }}";
    let mut bench = family(&[ORDER, REVIEW, &each("['a', input.id]"), output], 1);
    assert_eq!(bench.serve().card("review").writes.len(), 2);
    assert_eq!(
        ids_sent_to(bench.approve("review").serve(), "keyed"),
        ["a", "A1"]
    );
    assert_eq!(bench.run.view().output, json("[null, null]"));

    let mut bench = family(&[ORDER, &each("['a', 'b']"), NO], 1);
    assert_eq!(ids_sent_to(bench.serve(), "reverse"), ["b", "a"]);

    let mut bench = family(&[ORDER, &each("['a', 'b', 'c', 'd']")], 1);
    assert_eq!(bench.serve().outcome(), "failed expression all:items");
    assert_eq!(bench.calls(), "order");
}

#[test]
fn values_pass_through_a_child_of_a_child_and_its_own_item_is_its_own() {
    let middle = r#"
name: middle
version: 1.0.0
child_only: true
input: { ids: { type: array, items: { type: string } }, tag: { type: string, optional: true } }
steps:
- { id: tag, let: "has(input.tag) ? input.tag : '-'" }
- { id: tell, for_each: input.ids, max: 2, call: tell, with: { id: "${{ item }}" } }
- { id: each, for_each: input.ids, max: 2, workflow: hold, with: { id: "${{ item + steps.tag }}" } }"#;
    let step = r#"
- { id: m, for_each: "['x', 'y']", max: 2, workflow: middle, with: { ids: [ "${{ item }}1", "${{ item }}2" ] } }"#;
    let mut bench = Bench::with_children(TOOLS, &[ORDER, step], &[middle, HOLD], 1, false).begun();
    assert_eq!(
        ids_sent_to(bench.serve(), "keyed"),
        ["x1-", "x2-", "y1-", "y2-"]
    );
    assert_eq!(ids_sent_to(&bench, "tell"), ["x1", "x2", "y1", "y2"]);
    let keys = bench
        .sent
        .iter()
        .filter_map(|it| Some(it.write.clone()?.key));
    assert_eq!(std::collections::BTreeSet::from_iter(keys).len(), 4);
}

#[test]
fn a_dry_run_lists_the_writes_of_children() {
    let after = "\n- { id: hold, workflow: hold, with: { id: '${{ steps.refund.receipt }}' } }";
    let mut bench =
        Bench::with_children(TOOLS, &[REFUND_IT, after], &[REFUND, HOLD], 1, true).begun();
    assert_eq!(bench.serve().calls(), "order");
    let listed = bench.journal.iter().filter_map(|(_, event)| match event {
        Event::WriteSimulated(write) => Some(format!("{} {:?}", write.site, write.unknown_args)),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(listed),
        ["refund.pay []", "hold.put [\"id\"]"]
    );
}

#[test]
fn a_child_waits_for_its_own_event_and_the_write_after_it_reads_anew() {
    let step = "\n- { id: wait, workflow: kid, with: { id: other } }";
    let mut bench = with_kid(&[ORDER, step, PAY], &kid(&[&calm(DAYS)]));
    bench.risk = HIGH;
    assert!(bench.serve().run.locks().is_empty());
    bench.risk = LOW;
    bench.now = bench.now + seconds(60);
    assert!(bench.event("risk:A1", 1).is_err());
    bench.event("risk:other", 2).unwrap();
    assert_eq!(bench.serve().outcome(), "completed");
    assert_eq!(bench.calls(), "order risk risk order risk pay");
}

#[test]
fn a_card_leaves_out_children_that_will_not_run_whatever_their_own_conditions() {
    let put = call("put", "keyed", "if: steps.risk.level == 'low'");
    let kid = kid(&[&call("risk", "risk", ""), &put]);
    let listed = |step: &str| {
        let mut bench = with_kid(&[ORDER, REVIEW, step], &kid);
        bench.serve().card("review").writes.len()
    };
    assert_eq!(listed(&each("['a']", "kid")), 1);
    assert_eq!(listed(&with_key(&each("['a']", "kid"), "if: 'false'")), 0);
}

#[test]
fn nobody_is_asked_and_nothing_is_sent_for_items_that_a_child_cannot_take() {
    let kid = kid(&[&call("risk", "risk", ""), &call("put", "keyed", "")]);
    let long = each(&format!("['a', '{}']", "b".repeat(31)), "kid");
    for (steps, place) in [
        ([REVIEW, &each("['a', 'b', 'c', 'd']", "kid")], "all:items"),
        ([REVIEW, &long], "all[1]:input"),
        (["", &long], "all[1]:input"),
    ] {
        let mut bench = with_kid(&[ORDER, steps[0], steps[1]], &kid);
        assert_eq!(
            bench.serve().outcome(),
            format!("failed expression {place}")
        );
        assert_eq!(bench.calls(), "order");
    }
}

#[test]
fn a_wait_does_not_move_the_time_that_a_child_was_given() {
    let asks = "\n- { id: review, approval: { role: finance } }";
    let in_time = "\n- { id: in_time, gate: now < timestamp(input.id) }";
    let kid = kid(&[
        asks,
        in_time,
        "\n- { id: put, call: keyed, with: { id: h } }",
    ]);
    let step = r#"
- { id: c, workflow: kid, with: { id: "${{ string(now + duration('60s')) }}" } }"#;
    let mut bench = with_kid(&[step], &kid);
    bench.serve().now = bench.now + seconds(61);
    bench.approve("c.review").serve();
    assert_eq!(bench.outcome(), "refused gate c.in_time");
}

#[test]
fn a_child_that_could_write_alone_spends_its_limit_only_by_writing() {
    let limit = "\n- { id: once, limit: { per: all, max: 1 } }";
    let step = "\n- { id: c, workflow: kid, with: { id: a } }";
    let write = call("own", "keyed", "");
    let spent = |kid: String| {
        let mut bench = with_kid(&[&write, step, &call("last", "keyed", "")], &kid);
        bench.serve().count("budget_spent")
    };
    assert_eq!(
        spent(kid(&[limit, &call("put", "keyed", "if: 'false'")])),
        0
    );
    assert_eq!(spent(kid(&[limit, &call("put", "keyed", "")])), 1);
    assert_eq!(spent(kid(&[&call("put", "keyed", ""), limit])), 1);
    assert_eq!(spent(kid(&[limit])), 1);
}

#[test]
fn nobody_is_asked_where_a_later_child_is_excluded() {
    let jealous = format!("{HOLD}\nexcludes: [refund]");
    let steps = [ORDER, REVIEW, PAY, HOLD_IT];
    let mut bench = Bench::with_children(TOOLS, &steps, &[REFUND, &jealous], 1, false);
    let alone = unbegun(&[REFUND_IT], 1);
    bench
        .session
        .claim(alone.run.plan().member("refund").unwrap());
    assert_eq!(bench.begun().serve().outcome(), "refused excluded hold.put");
}

#[test]
fn copies_that_are_not_needed_cost_one_record_and_no_lock() {
    let mut bench = family(&[ORDER, &each("['a']", "hold")], 1);
    assert_eq!(bench.serve().count("step_skipped"), 1);
    let shown = Vec::from_iter(bench.run.steps().into_iter().skip(2).map(|it| it.id));
    assert_eq!(
        shown.join(" "),
        "all:items all[0]:input all[0].put all[0] all"
    );

    let bench = family(&[ORDER, &with_key(HOLD_IT, "if: input.amount > 1")], 1);
    assert!(bench.run.locks().is_empty());
}

#[test]
fn an_edit_that_skips_a_child_does_not_skip_the_approval_that_it_had_asked() {
    let asks = kid(&["\n- { id: review, approval: { role: finance } }"]);
    let step = "\n- { id: c, if: input.amount == 1, workflow: kid, with: { id: a } }";
    let mut bench = with_kid(&[ORDER, step, PAY], &asks);
    let (card, input) = (
        bench.serve().card("c.review"),
        r#"{"id": "A1", "amount": 2}"#,
    );
    bench.edit(&card, person("eve", "finance"), input).unwrap();
    assert_eq!(bench.serve().run.status(), Status::Waiting);
    assert_eq!(bench.approve("c.review").serve().outcome(), "completed");
}

#[test]
fn a_dry_run_lists_one_copy_for_a_list_that_it_cannot_know() {
    let steps = [REFUND_IT, &each("[steps.refund.receipt]", "hold")];
    let mut bench = Bench::with_children(TOOLS, &steps, &[REFUND, HOLD], 1, true).begun();
    assert_eq!(bench.serve().count("write_simulated"), 2);
}

#[test]
fn a_child_that_fresh_facts_skip_gives_its_limit_back() {
    let kid = kid(&["\n- { id: once, limit: { per: all, max: 1 } }"]);
    let step = "\n- { id: c, if: steps.order.left > 100, workflow: kid, with: { id: a } }";
    let mut bench = with_kid(&[ORDER, step, REVIEW, PAY], &kid);
    bench.serve().order = r#"{"owner": "u1", "left": 60}"#;
    bench.approve("review").serve().approve("review").serve();
    assert_eq!(bench.outcome(), "completed");
    let is_the_childs = |(_, event): &(_, Event)| matches!(event, Event::BudgetSpent(hold) if hold.budget.rule[1] == "kid");
    assert!(!bench.journal.iter().any(is_the_childs));
}

#[test]
fn a_later_wait_that_fresh_facts_skip_no_longer_excuses_the_one_before() {
    let second = call("second", "order", "until: result.left > 0");
    let child = "\n- { id: c, workflow: kid, with: { id: A1 } }";
    let asks = "\n- { id: review, approval: { role: finance, expires: 2h } }";
    for later in [child, &second] {
        let later = with_key(later, "if: steps.order.left > 100");
        let steps = [ORDER, &calm("expires: 10m"), &later, asks, PAY];
        let mut bench = with_kid(&steps, &kid(&[&second]));
        bench.serve().now = bench.now + seconds(HOUR);
        (bench.risk, bench.order) = (HIGH, r#"{"owner": "u1", "left": 60}"#);
        bench.approve("review").serve();
        assert_eq!(bench.outcome(), "refused expired calm");
    }
}
