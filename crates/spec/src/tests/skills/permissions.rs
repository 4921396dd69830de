//! `permissions` bounds a skill, and grants it nothing.

use super::*;

#[test]
fn they_bound_its_tools() {
    table(
        &[
            ("[read:order, write:support.page]", ""),
            ("read:order.* write:support", ""),
            ("{ read: [order], write: support }", ""),
            ("[read: order, write: support]", ""),
            ("[read:order]", "E066:5"),
            ("[read:order, read:support]", "E066:5"),
            ("[read:ord, write:support]", "E066:5 W012:6"),
            ("[read:*, write:*, require_approval:support]", "E066:6"),
            ("[read:*, write:*, require_approval:ordr]", "E066:6"),
            ("[read:*, write:*, network:none]", "E066:6"),
            ("[read:*, write:*, read:order:own]", "E066:6"),
            ("", "E066:5 E066:5 E066:6"),
        ],
        |list| {
            of_keys(&format!(
                "tools: [order.get, support.page]\npermissions: {list}"
            ))
        },
    );
    assert!(
        loaded(of_keys("permissions: [read:order]"))
            .tools
            .is_empty()
    );
}

#[test]
fn they_bound_its_workflow() {
    const NOTE: &str = "- { id: note, call: note.add }\n";
    const UNDONE: &str = "- { id: note, call: note.add, undo: { call: note.drop } }\n";
    const DROP: &str = "note.drop: { effect: write, function: drop, lock: all, requires: [] }\n";
    const ASK: &str = "- { id: ask, approval: { role: lead } }\n";
    const MAY_ASK: &str = "- { id: ask, if: input.amount > 5, approval: { role: lead } }\n";
    for (steps, list, expected) in [
        (NOTE, "write:note", ""),
        (NOTE, "write:example", ""),
        (NOTE, "read:note, write:order", "E066:6"),
        (UNDONE, "write:note.add", "E066:6"),
        (NOTE, "write:note, require_approval:note.add", "E066:6"),
        (NOTE, "require_approval:example", "E066:6"),
        (
            &format!("{MAY_ASK}{NOTE}"),
            "require_approval:note",
            "E066:6",
        ),
        (&format!("{ASK}{NOTE}"), "require_approval:note", ""),
        (&format!("{ASK}{UNDONE}"), "require_approval:note", "E066:6"),
    ] {
        let file = skill("a", &format!("workflow: example\npermissions: [{list}]"));
        let checked = skills_in(&project(DROP, steps), &[file]);
        assert_eq!(places(&checked), expected, "{steps}{list}");
        assert_eq!(
            checked.skills.is_empty(),
            !expected.is_empty(),
            "{steps}{list}"
        );
    }
}
