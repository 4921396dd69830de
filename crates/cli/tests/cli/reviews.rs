//! `approvals review`.

use interlock_shop::Action;

use crate::batches::write_rows;
use crate::desk::{Desk, text};

const RUN: &str = "run refund --batch night.csv --as job";
const APPROVE: &str = "approvals review night --approve --seen seen.json";

#[test]
fn a_card_that_changed_came_later_or_was_left_out_is_not_approved() {
    let desk = Desk::new();
    let rows = [
        "a,o-1006,201.10",
        "b,o-1006,202.20",
        "c,o-1006,203",
        "d,o-1006,204",
    ];
    write_rows(&desk, &rows[..3]);
    desk.cli(RUN).exits(4).complains("approvals review night");
    let cards = desk.cli("approvals list --batch night --json").items();
    let card = |amount: f64| {
        cards
            .iter()
            .find(|it| it["writes"][0]["args"]["amount"].as_f64() == Some(amount))
            .unwrap()
    };
    let (out, changed) = (text(&card(202.2)["run"]), card(203.0));
    let shown = desk.cli(&format!(
        "approvals review night --except {out} --save seen.json --as ann"
    ));
    assert!(
        shown.out.contains("2 open cards, and 1 more left out") && shown.out.contains("404.10"),
        "{shown:?}"
    );

    let (id, digest) = (text(&changed["id"]), text(&changed["digest"]));
    let input = r#"'{"order_id": "o-1006", "amount": 300}'"#;
    desk.cli(&format!(
        "approvals edit {id} --digest {digest} --input {input} --as bob --role finance"
    ))
    .exits(4);
    write_rows(&desk, &rows);
    desk.cli(RUN).exits(4);

    let told = desk.paste(shown.hint("--approve")).exits(4).out;
    for words in [
        "1 vote of 2 counted",
        "not the digest",
        "on 1 open card that you were not shown",
    ] {
        assert!(told.contains(words), "{told}");
    }
    assert_eq!(desk.done(Action::Refund), 1);
    assert_eq!(desk.cli("approvals list --json").items().len(), 3);
}

#[test]
fn no_vote_counts_unseen_by_the_requester_or_without_the_role() {
    let desk = Desk::new();
    write_rows(&desk, &["a,o-1006,250"]);
    desk.cli(RUN).exits(4);
    desk.cli("approvals review night --approve --as ann --role finance")
        .exits(2)
        .complains("--seen is needed");
    desk.cli("approvals review night --save seen.json").exits(0);
    for flags in [
        "--as job --role finance",
        "--as ann",
        "--as ann --role finance --except o-106",
    ] {
        desk.cli(&format!("{APPROVE} {flags}")).exits(2);
    }
    assert!(desk.shop.ledger().is_empty());
    let (ann, server) = (
        desk.token("ann", "--scope operate --role finance"),
        desk.serve(),
    );
    let approve = APPROVE.replace("seen.json", &desk.path("seen.json").to_string_lossy());
    server.remotely(&ann, &approve).exits(0);
    assert_eq!(desk.done(Action::Refund), 1);
}

#[test]
fn a_mistyped_batch_is_not_one_with_no_cards() {
    let desk = Desk::new();
    write_rows(&desk, &["a,o-1006,1"]);
    desk.cli(RUN).exits(0);
    desk.cli("approvals review night").exits(0);
    (desk.cli("approvals review nihgt").exits(2)).complains("no run is of a batch called nihgt");
}
