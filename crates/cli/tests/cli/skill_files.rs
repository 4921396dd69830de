//! `skills list`, and what `check` says of skills.

use std::fs;

use crate::desk::{Desk, refund};

fn add(desk: &Desk, name: &str, keys: &str) {
    let folder = desk.path("skills/shop").join(name);
    fs::create_dir_all(&folder).unwrap();
    let text =
        format!("---\nname: {name}\ndescription: About {name}.\nexamples: [hi]\n{keys}\n---\n");
    fs::write(folder.join("SKILL.md"), text).unwrap();
}

#[test]
fn a_broken_skill_fails_the_check_and_stops_nothing_else() {
    let desk = Desk::new();
    add(&desk, "money", "workflow: refund");
    assert_eq!(
        desk.cli("check").exits(0).out,
        "Passed: 4 workflows, 1 skill, 0 warnings.\n"
    );

    add(&desk, "staff", "tier: [agent]");
    let shown = desk.cli("check").exits(1).out;
    assert!(shown.contains("5 | tier: [agent]"), "{shown}");
    let found = desk.cli("check --json").exits(1).json();
    assert_eq!(found["diagnostics"][0]["code"], "E061");
    let listed = desk.cli("skills list --json").exits(0);
    let listed = listed.complains("skipped skills/shop/staff/SKILL.md: line 5:");
    let [skill] = listed.items().try_into().unwrap();
    assert_eq!(
        ["name", "description", "path"].map(|key| &skill[key]),
        ["money", "About money.", "skills/shop/money/SKILL.md"]
    );
    assert!(!desk.path(".interlock").exists());
    desk.cli(&refund("o-1005", "5")).exits(0);
}
