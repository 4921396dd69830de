//! The ways in which each key may be written.

use super::*;
use crate::check;

#[test]
fn a_file_is_the_same_skill_however_it_was_saved() {
    let text =
        "---\nname: a\ndescription: >\n  Find an\n  order.\ntiers: [agent]\n---\nOne.\nTwo.\n";
    let essence = |text: &str| {
        let skill = loaded(of_text(text));
        format!("{:?}", (&skill.description, &skill.tiers, &skill.body))
    };
    assert_eq!(
        essence(text),
        r#"("Find an order.", Some({"agent"}), "One.\nTwo.")"#
    );
    for saved in [
        format!("\u{feff}{text}"),
        format!("\n\n{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace("---", "--- "),
        text.trim_end().to_owned(),
    ] {
        assert_eq!(essence(&saved), essence(text), "{saved:?}");
    }
    assert_eq!(
        loaded(of_text("---\nname: a\ndescription: b\n---")).body,
        ""
    );
}

#[test]
fn prose_that_yaml_refuses_is_taken_as_typed_and_the_limits_stand() {
    for prose in [
        "Use when: it is late",
        "@home first",
        "`a` and b",
        "[new] orders",
        "\"Late\" orders",
        "Ends in:",
    ] {
        let skill = loaded(of_text(&format!(
            "---\ndescription: {prose}\ntools:\n  order.get:\n    fields: [state]\nhint: [a] [b]\ntiers: [agent]\nname: a\n---\n"
        )));
        assert_eq!(skill.description, prose);
        let terms = skill.tools[0].terms("agent").unwrap();
        assert_eq!(terms.fields, Some(vec![vec!["state".to_owned()]]));
        assert!(!skill.serves("customer"));
    }
    let wrapped = "---\nname: a\ndescription: Use when: it is\n  late: or lost\n---\n";
    assert_eq!(
        loaded(of_text(wrapped)).description,
        "Use when: it is late: or lost"
    );
}

#[test]
fn a_name_inside_a_description_stays_text() {
    for (style, kept) in [
        (">", "Asks for name: other"),
        ("|", "Asks for\nname: other"),
    ] {
        let text = format!("---\nname: a\ndescription: {style}\n  Asks for\n  name: other\n---\n");
        assert_eq!(loaded(of_text(&text)).description, kept);
    }
}

#[test]
fn what_cannot_be_a_skill_is_skipped_and_what_is_only_odd_loads() {
    table(
        &[
            ("", "E060:1"),
            ("# Orders\n", "E060:1"),
            ("---\nname: a\ndescription: b\n", "E060:1"),
            ("---\n---\n", "E060:1"),
            ("---\nname: a\n---\n", "E005:2"),
            ("---\nname: a\ndescription: ' '\n---\n", "E005:3"),
            ("---\nname: \"a\\nb\"\ndescription: b\n---\n", "E011:2"),
            ("---\ndescription: b\nexamples: c\n---\n", "W013:2"),
            (
                "---\nname: Other One\ndescription: b\nexamples: c\n---\n",
                "W013:2",
            ),
            (
                "---\nname: a\ndescription: b\nexamples: order #12\n---\n",
                "W013:4",
            ),
        ],
        of_text,
    );
}

#[test]
fn tools_may_be_text_a_list_or_keys() {
    for keys in [
        "tools: order.get support.page",
        "allowed-tools: order.get, support.page",
        "tools: [order.get, support.page, order.get]",
        "tools: order.get\nallowed-tools: [support.page]",
        "tools: { order.get: {}, support.page: { any: {} } }",
        "tools:\n  - order.get\n  - support.page: {}",
    ] {
        let checked = of_keys(keys);
        assert_eq!(places(&checked), "", "{keys}");
        let skill = loaded(checked);
        assert_eq!(tools_of(&skill), ["order.get", "support.page"]);
        assert!(skill.tools.iter().all(|it| it.terms("guest").is_some()));
    }
    let checked = of_keys("allowed-tools: Bash(git order.get x:*) order.get(a)");
    assert_eq!(places(&checked), "W012:5 W012:5");
    assert!(loaded(checked).tools.is_empty());
}

#[test]
fn each_tier_has_its_own_terms() {
    let skill = loaded(of_keys(
        "metadata:
  own: &own
    with: { id: '${{ caller.subject }}' }
    mask: [home.street, { cards.number: 4 }]
tools:
  customer.get:
    customer: *own
    agent: { <<: *own, holds: has(result.phone) }
  order.get:
    holds: args.id != ''",
    ));
    let [own, order] = &skill.tools[..] else {
        panic!()
    };
    assert!(own.terms("guest").is_none());
    let terms = own.terms("agent").unwrap();
    assert!(terms.holds_needs_result && terms.with.contains_key("id"));
    let masks = terms
        .mask
        .iter()
        .map(|it| (it.path.join("/"), it.keep_last));
    assert_eq!(
        Vec::from_iter(masks),
        [("home/street".into(), 0), ("cards/number".into(), 4)]
    );
    let terms = order.terms("guest").unwrap();
    assert!(terms.holds.is_some() && !terms.holds_needs_result);
}

#[test]
fn cues_have_a_short_form_and_a_long_one() {
    let cues = |keys| {
        let text = format!("---\nname: a\ndescription: b\n{keys}\n---\n");
        format!("{:?}", loaded(of_text(&text)).cues)
    };
    let short = cues(
        "when_to_use: [late, lost]\ntriggers: [parcel]\npriority: -2\nexamples: [1001, { text: hi, reply: Hello. }, { not: bye }]",
    );
    assert_eq!(
        short,
        r#"Cues { when_to_use: Some("late\nlost"), core: ["parcel"], auxiliary: [], examples: [Example { text: "1001", reply: None }, Example { text: "hi", reply: Some("Hello.") }], counter_examples: ["bye"], priority: -2 }"#
    );
    let long = cues(
        "when_to_use: |\n  late\n  lost\ntriggers: { core: parcel, auxiliary: [box] }\npriority: -2\nexamples:\n  match: [1001, { text: hi, reply: Hello. }]\n  not: [bye]",
    );
    assert_eq!(
        long,
        short.replace("auxiliary: []", r#"auxiliary: ["box"]"#)
    );
}

#[test]
fn constraints_are_enforced_from_a_list_too() {
    for keys in [
        "constraints: { rules: [Be kind.], max_calls: 2, timeout: 5s, fallback: { en: Sorry., zh: 抱歉 } }",
        "constraints: [Be kind., max_calls: 2, timeout: 5s, fallback: { en: Sorry., zh: 抱歉 }]",
    ] {
        assert_eq!(
            format!("{:?}", loaded(of_keys(keys)).constraints),
            r#"Constraints { rules: ["Be kind."], timeout: 5s, max_calls: 2, fallback: Some(Phrase { text: "Sorry.", chinese: Some("抱歉") }) }"#
        );
    }
}

#[test]
fn other_hosts_restrictions_are_kept() {
    let skill = loaded(of_keys(
        "context: fork\ndisable-model-invocation: 'True'\ndisallowed-tools: Bash(rm:*) order.*\ndeny: credit",
    ));
    assert!(skill.is_apart && skill.is_by_name_only);
    assert_eq!(
        Vec::from_iter(&skill.deny),
        ["Bash", "credit.grant", "order.cancel", "order.get"]
    );
}

#[test]
fn a_skill_with_a_workflow_has_no_tools() {
    let checked = of_keys("workflow: example\ntools: [order.get]");
    assert_eq!(places(&checked), "W012:6");
    assert!(loaded(checked).tools.is_empty());
}

#[test]
fn limits_are_refused_just_past_them() {
    let steps = |count| format!("steps: [{}]", "a, ".repeat(count));
    let text = |count| format!("steps: {}", "é".repeat(count));
    let tiers = |count| format!("tiers: [{}]", "a, ".repeat(count));
    let (over, huge) = ("E001:5", "x".repeat(1 << 20));
    table(
        &[
            (&steps(2000), ""),
            (&steps(2001), over),
            (&text(8000), ""),
            (&text(8001), over),
            (&tiers(200), ""),
            (&tiers(201), over),
            (&huge, "E001:1"),
        ],
        of_keys,
    );
}

#[test]
fn its_text_and_the_catalogue_give_it_again() {
    let skill = loaded(of_keys(
        "tiers: [agent]\ntools: { order.get: { holds: result.total < 5, mask: [customer] } }",
    ));
    let catalogue = check(&shop()).catalogue.unwrap();
    let restore = |text: &str| {
        let file = crate::SkillFile::new(&skill.path, text);
        crate::restore_skills(&[("a".into(), file)], &catalogue)
    };
    let again = &restore(&skill.source).unwrap()["a"];
    assert_eq!(format!("{again:?}"), format!("{skill:?}"));
    assert!(restore(&skill.source.replace("mask", "masks")).is_err());
}
