//! Files as people really write and save them.

use interlock_core::Time;

use super::messages::MANY_FAULTS;
use super::{full_project, outline};
use crate::testing::*;
use crate::{Scope, Sources, check};

fn saved(mut sources: Sources, line_end: &str) -> Sources {
    let files = [&mut sources.settings]
        .into_iter()
        .chain(&mut sources.tools);
    for file in files.chain(&mut sources.workflows) {
        file.text = format!("\u{feff}{}", file.text.replace('\n', line_end));
    }
    sources
}

#[test]
fn a_byte_order_mark_and_line_endings_change_nothing() {
    for line_end in ["\r\n", "\r"] {
        let faulty = project("", MANY_FAULTS);
        assert_eq!(
            rendered(&saved(faulty.clone(), line_end)),
            rendered(&faulty)
        );
        let loaded = |sources| outline(&check(&sources).plans.unwrap()["return"]);
        assert_eq!(
            loaded(saved(full_project(), line_end)),
            loaded(full_project())
        );
    }
}

fn output(yaml: &str) -> String {
    let plan = plan("", &format!("{GET}output: {yaml}"));
    let value = plan
        .output
        .as_ref()
        .unwrap()
        .evaluate(&Scope::at(Time::default()));
    value.unwrap().to_string()
}

#[test]
fn scalars_arrive_as_typed() {
    for text in [
        "00544",
        "NO",
        "yes",
        "off",
        "True",
        "1_000",
        "0x1F",
        "0o17",
        "+1",
        ".5",
        "1.",
        ".inf",
        "12:30",
        "2027-01-03",
        "Null",
    ] {
        assert_eq!(output(&format!("[{text}]")), format!("[\"{text}\"]"));
    }
    assert_eq!(
        output("[true, 'true', null, ~, 'null', '5', '']"),
        r#"[true,"true",null,null,"null","5",""]"#
    );
}

#[test]
fn numbers_keep_their_digits() {
    let numbers = "[0,-7,30.20,0.1,12345678901234567.89,0.1234567890123456789012345678901]";
    assert_eq!(output(numbers), numbers);
}

#[test]
fn anchors_and_merges_work() {
    assert_eq!(
        output("[&a { x: 1, y: 2 }, *a, { y: 3, <<: [*a, { x: 4, z: 5 }] }]"),
        r#"[{"x":1,"y":2},{"x":1,"y":2},{"x":1,"y":3,"z":5}]"#
    );
}

#[test]
fn a_fault_behind_an_alias_is_reported_once() {
    assert_eq!(
        codes("- { id: a, gate: &test input.nope }\n- { id: b, gate: *test }"),
        "E022"
    );
}

#[test]
fn absent_and_empty_files_are_empty() {
    for tools in [
        None,
        Some(""),
        Some("# none yet\n"),
        Some("---\n"),
        Some("{}"),
    ] {
        let tools = tools.map(|text| file("tools.yaml", text));
        let checked = check(&Sources {
            tools,
            ..with_settings("")
        });
        assert_eq!(checked.diagnostics, []);
        assert!(checked.catalogue.unwrap().tools.is_empty());
        assert!(checked.plans.unwrap().is_empty());
    }
}
