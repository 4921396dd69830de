//! Lists at the command line, which needs no project for them.

use std::fs;

use crate::desk::{Desk, change_address, text};

const STREET: &str = "14 Larkspur Lane";

#[test]
fn lists_mask_an_address_that_one_run_shows_even_if_it_was_marked_later() {
    let desk = Desk::new();
    let files = ["tools.yaml", "workflows/address-update.yaml"];
    files
        .iter()
        .for_each(|file| desk.edit(file, "sensitive: true", "sensitive: false"));
    desk.cli(&change_address("o-1001", STREET)).exits(0);
    assert!(desk.cli("runs list --json").out.contains(STREET));
    files
        .iter()
        .for_each(|file| desk.edit(file, "sensitive: false", "sensitive: true"));
    let old = desk.only_run();
    assert_eq!(old["output"]["address"], "[masked]");
    let shown = desk.cli(&format!("runs show {} --json", text(&old["id"])));
    assert_eq!(shown.json()["output"]["address"]["street"], STREET);

    desk.cli("pause --everything").exits(0);
    desk.cli(&change_address("o-1001", STREET)).exits(4);
    desk.cli("unpause --everything").exits(0);
    assert_eq!(
        desk.cli("resume --json").items()[0]["output"]["address"],
        "[masked]"
    );
    fs::write(desk.path("tools.yaml"), "broken: [").unwrap();
    assert_eq!(desk.runs()[1]["output"]["address"], "[masked]");
}
