//! An agent with a loop of its own meets the same rules.

use interlock_freeform::*;

use crate::bench::*;

fn agent(tier: &str) -> Bench {
    Bench::on(shelf(MODEL, &[]), tier, Channel::Agent)
}

fn ask(bench: &mut Bench, name: &str, args: &str) -> Answer {
    bench.hear(Input::Call(call(name, args))).answer()
}

#[test]
fn it_is_offered_its_tiers_reads_and_workflows_and_no_write() {
    let names = |tier| {
        let shelf = shelf("", &[]);
        let offers = shelf.offers_to_an_agent(tier).into_iter();
        Vec::from_iter(offers.map(|it| it.spec.name)).join(" ")
    };
    let built_in = "load_skill read_reference list_proposals";
    let reads = "team_tell order_get_2 order_get";
    assert_eq!(
        names("customer"),
        format!("{reads} order_list propose_pay {built_in}")
    );
    assert_eq!(names("guest"), format!("{reads} {built_in}"));
    let mut guest = agent("guest");
    assert_eq!(
        ask(&mut guest, "propose_pay", PAYMENT).kind,
        AnswerKind::Declined
    );
    assert_eq!(
        ask(&mut guest, "order_pay", "{}").kind,
        AnswerKind::Fallback
    );
    assert_eq!(
        guest.denials(),
        ["unknown_tool propose_pay", "tool order.pay"]
    );
}

#[test]
fn its_results_are_filtered_and_its_proposals_listed() {
    let mut bench = agent("customer");
    assert!(
        ask(&mut bench, "load_skill", r#"{"name": "refund"}"#)
            .text
            .contains("BODY OF refund")
    );
    bench.hear(Input::Call(call("order_get", r#"{"order_id": "o-1"}"#)));
    assert_eq!(
        bench.tool_gives(order_of("me")).answer().text,
        r#"{"phone":"***42","status":"sent"}"#
    );
    bench.hear(Input::Call(call("propose_pay", PAYMENT)));
    bench.hear(Input::RunSeen(news(1, Standing::AwaitsApproval)));
    assert!(
        ask(&mut bench, "list_proposals", "{}")
            .text
            .contains(r#""standing":"awaits_approval""#)
    );
    assert!(bench.sent.is_empty());
    assert_eq!(
        Vec::from_iter(bench.state.tally.triggers.keys()),
        ["orders", "refund"]
    );
}
