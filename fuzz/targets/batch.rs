//! Any bytes as a batch's file of CSV or JSON Lines.

#![no_main]

use std::collections::BTreeSet;
use std::sync::LazyLock;

use interlock_batch::{Options, Sheet};
use interlock_core::Value;

static FIELDS: LazyLock<Value> = LazyLock::new(|| {
    let json = r#"{"order_id": {"type": "string"}, "amount": {"type": "number"},
        "currency": {"enum": ["USD", "EUR"], "optional": true}, "zip": {"type": "string", "optional": true},
        "reason": {"type": ["string", "null"], "optional": true}, "urgent": {"type": "boolean", "optional": true},
        "day": {"type": "string", "format": "date", "optional": true}, "tags": {"type": "array", "optional": true},
        "address": {"type": "object", "properties": {"floor": {"type": "integer"}}, "optional": true}}"#;
    Value::parse(json.as_bytes()).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let sheet = read(bytes);
    assert_eq!(sheet.rows.len(), sheet.numbers.len());
    assert!(sheet.numbers.is_sorted_by(|one, next| one < next));
    if !sheet.faults.is_empty() || sheet.rows.is_empty() {
        return;
    }
    let keys = BTreeSet::from_iter(sheet.rows.iter().map(|row| &row.key));
    assert_eq!(keys.len(), sheet.rows.len(), "two rows share a key");

    let as_lines = Vec::from_iter(
        sheet
            .rows
            .iter()
            .map(|row| serde_json::to_string(row).unwrap()),
    );
    let again = Sheet::read(
        as_lines.join("\n").as_bytes(),
        FIELDS.as_map().unwrap(),
        &Options::default(),
    );
    assert_eq!(
        (&again.faults, &again.rows),
        (&sheet.faults, &sheet.rows),
        "as JSON Lines"
    );

    // A file that is saved again must give the same keys, or its rows would be paid again.
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains(['\r', '\u{feff}'])
    {
        let text = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        for saved in [read(text.as_bytes()), read(&utf16)] {
            assert_eq!(
                (&saved.faults, &saved.rows),
                (&sheet.faults, &sheet.rows),
                "saved again"
            );
        }
    }
});

fn read(bytes: &[u8]) -> Sheet {
    let options = Options {
        key: Some("refund-{order_id}".parse().unwrap()),
        ..Options::default()
    };
    Sheet::read(bytes, FIELDS.as_map().unwrap(), &options)
}
