//! `check`, `explain` and `graph`.

use crate::desk::{Desk, refund, text};

#[test]
fn a_sound_project_passes_and_draws_its_graphs() {
    let desk = Desk::new();
    assert_eq!(
        desk.cli("check").exits(0).out,
        "Passed: 4 workflows, 0 warnings.\n"
    );
    let graph = desk.cli("graph refund").exits(0).out;
    assert!(
        graph.starts_with("flowchart") && graph.contains("payment.refund"),
        "{graph}"
    );
    desk.cli("graph nothing")
        .exits(2)
        .complains("no workflow `nothing`");
    assert!(!desk.path(".interlock").exists());
}

#[test]
fn an_unsafe_project_fails_its_check_and_runs_nothing() {
    let desk = Desk::new();
    let file = "workflows/address-update.yaml";
    desk.edit(file, "- id: update", "- id: update\n    needs: [twice]");
    let found = desk.cli("check --json").exits(1).json();
    let first = &found["diagnostics"][0];
    assert_eq!(first["file"], file);
    let heading = format!("[{}]: {}", text(&first["code"]), text(&first["message"]));
    let shown = desk.cli("check").exits(1).out;
    assert!(
        shown.contains(&heading) && shown.contains("\nFailed: "),
        "{shown}"
    );
    for line in [&*refund("o-1005", "5"), "graph refund"] {
        assert_eq!(desk.cli(line).exits(2).complains(&heading).out, "");
    }
    assert!(desk.shop.requests().is_empty() && !desk.path(".interlock").exists());

    let code = text(&first["code"]);
    let explained = desk
        .cli(&format!("explain {} --json", code.to_lowercase()))
        .exits(0);
    assert_eq!(
        explained.json()["text"],
        interlock_spec::explain(code).unwrap()
    );
    desk.cli("explain E999")
        .exits(2)
        .complains("no code `E999`");
}

#[test]
fn a_folder_that_is_no_project_says_how_to_make_one() {
    Desk::empty()
        .cli("check")
        .exits(2)
        .complains("interlock init");
}
