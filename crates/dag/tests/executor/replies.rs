//! A 2xx that a tool judges by its conditions, and picks its result from.

use interlock_dag::{Doubt, Event, Reply};

use crate::bench::*;

const JUDGED: &str = "
look:
  effect: read
  http: &http
    backend: shop
    method: POST
    path: /graphql
    error_if: \"'no' in reply.says || reply.data.id != args.id\"
    fail_if: \"'who' in reply.says\"
    retry_if: \"'busy' in reply.says\"
    unknown_if: \"'broke' in reply.says\"
    result: { left: '${{ reply.data.cents / 100.0 }}', note: '${{ reply.data.note }}' }
  input: &id { id: { type: string } }
  output: &left { left: { type: number }, note: { default: none } }
tell:
  effect: notify
  http: { backend: shop, method: POST, path: /tell, error_if: '!reply.ok' }
  input: *id
take:
  effect: write
  http: *http
  input: *id
  output: *left
  lock: all
  requires: []
guarded:
  effect: write
  http: *http
  probe: { call: look, with: { id: '${{ args.id }}' }, applied: result.left == 0, settle: 5s }
  input: *id
  lock: all
  requires: [{ call: look, same: [id], holds: result.left > 1 }]
";

fn calling(tools: &[&str]) -> Bench {
    let steps = Vec::from_iter(tools.iter().map(|it| call(it, it, "refusal: Declined.")));
    let gate = "\n- { id: seen, gate: \"steps.look.left == 2.5 && steps.look.note == 'none'\" }";
    let mut steps = Vec::from_iter(steps.iter().map(String::as_str));
    if tools[0] == "look" {
        steps.insert(1, gate);
    }
    Bench::new(JUDGED, &steps, 1, false).begun()
}

fn saying(words: &str) -> Reply {
    let words = Vec::from_iter(words.split_whitespace());
    let data = r#"{"id": "A1", "cents": 250}"#;
    answered(
        200,
        &format!(r#"{{"says": {words:?}, "data": {data}, "left": 0}}"#),
    )
}

/// The outcome, and how many requests it took, when each gets this reply.
fn always(tool: &str, reply: &Reply) -> (String, usize) {
    let mut bench = calling(&[tool]);
    while !bench.serve_until(tool).requests().is_empty() {
        bench.reply(tool, reply.clone());
    }
    (bench.outcome(), bench.sent.len())
}

#[test]
fn the_safest_of_the_true_conditions_counts() {
    for (words, write, read) in [
        ("", ("completed", 1), ("completed", 1)),
        ("no", ("refused tool take", 1), ("refused tool look", 1)),
        ("no who", ("failed tool take", 1), ("failed tool look", 1)),
        (
            "no who busy",
            ("failed tool take", 3),
            ("failed tool look", 3),
        ),
        (
            "no who busy broke",
            ("in_doubt", 1),
            ("failed tool look", 3),
        ),
    ] {
        for (tool, (outcome, sent)) in [("take", write), ("look", read)] {
            let expected = (outcome.into(), sent);
            assert_eq!(always(tool, &saying(words)), expected, "{tool} {words}");
        }
    }
}

#[test]
fn a_condition_sees_the_arguments() {
    let other = answered(200, r#"{"says": [], "data": {"id": "B2", "cents": 250}}"#);
    assert_eq!(always("look", &other).0, "refused tool look");
}

#[test]
fn a_reply_that_cannot_be_judged_is_never_a_pass_nor_a_refusal() {
    let unsaid = answered(200, r#"{"data": {"id": "A1", "cents": 250}}"#);
    for reply in [unsaid, answered(204, ""), unreadable()] {
        assert_eq!(always("take", &reply), ("in_doubt".into(), 1));
        assert_eq!(always("look", &reply), ("failed tool look".into(), 1));
        assert_eq!(always("tell", &reply), ("failed tool tell".into(), 1));
    }
}

#[test]
fn only_a_judged_success_counts_as_accepted() {
    let unpickable = answered(200, r#"{"says": [], "data": {"id": "A1"}}"#);
    for (reply, expected) in [
        (unpickable, Doubt::ResultUnknown),
        (unreadable(), Doubt::Unanswered),
    ] {
        let mut bench = calling(&["take"]);
        let mut events = bench.reply("take", reply).journal.iter();
        let doubt = events.find_map(|(_, event)| match event {
            Event::WriteDoubted { doubt, .. } => Some(*doubt),
            _ => None,
        });
        assert_eq!(doubt, Some(expected));
    }
}

#[test]
fn rules_and_probes_see_the_picked_result() {
    let mut bench = calling(&["look", "guarded"]);
    bench
        .reply("look", saying(""))
        .reply("guarded", saying("broke"));
    // The body's own `left` is 0, which would pass for "it landed".
    assert_eq!(bench.reply("look", saying("")).outcome(), "running");
    let emptied = answered(200, r#"{"says": [], "data": {"id": "A1", "cents": 0}}"#);
    bench.wake_at_deadline().reply("look", emptied);
    assert_eq!(bench.outcome(), "completed");
    assert_eq!(bench.calls(), "look guarded look look");
}

#[test]
fn only_a_listed_status_is_told_to_the_customer_as_a_refusal() {
    for (list, status, ending) in [
        ("[]", 404, "failed"),
        ("[404]", 400, "failed"),
        ("[404]", 404, "refused"),
    ] {
        let tools = JUDGED.replace(
            "path: /graphql",
            &format!("path: /graphql\n    rejections: {list}"),
        );
        for tool in ["look", "take"] {
            let mut bench =
                Bench::new(&tools, &[&call("it", tool, "refusal: No.")], 1, false).begun();
            bench.reply(tool, answered(status, ""));
            assert_eq!(bench.outcome(), format!("{ending} tool it"));
        }
    }
}
