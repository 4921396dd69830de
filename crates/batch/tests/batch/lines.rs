//! JSON Lines.

use interlock_batch::Options;

use crate::{REFUND, begins, keyed, read, told};

const LINE: &str =
    r#"{"input": {"order_id": "007", "amount": 0.10}, "subject": "c", "key": 7, "session": "s"}"#;

#[test]
fn a_line_is_a_row_with_its_digits() {
    let sheet = read(
        REFUND,
        format!("\u{feff}\r\n \r\n{LINE}\r\n"),
        &Options::default(),
    );
    let row = &sheet.rows[0];
    assert_eq!(
        (sheet.numbers[0], &*row.key, row.session.as_deref()),
        (3, "7", Some("s"))
    );
    assert_eq!(row.input.to_string(), r#"{"amount":0.10,"order_id":"007"}"#);
    let unkeyed = LINE.replace(r#""key": 7,"#, "");
    begins(
        told(REFUND, &unkeyed, &keyed("{subject}-{order_id}")),
        "c-007 c ",
    );
    begins(
        told(REFUND, &unkeyed, &Options::default()),
        "row 1: it has no `key`",
    );
    begins(
        told(REFUND, LINE, &keyed("{order_id}")),
        "row 1: it has a `key`, and --key",
    );
}

#[test]
fn each_bad_line_is_named() {
    for (file, fault) in [
        (format!("[{LINE}]"), "it is one JSON array"),
        (format!("// refunds\n{LINE}"), "row 1: it is not valid JSON"),
        (format!("{LINE}\n{LINE}"), "row 2: it has the key of row 1"),
        (
            LINE.replace("session", "sesion"),
            "row 1: `sesion` is not known",
        ),
        (
            LINE.replace("order_id", "amount"),
            "row 1: `input.amount` is given twice",
        ),
    ] {
        begins(told(REFUND, file, &Options::default()), fault);
    }
}
