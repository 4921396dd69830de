//! What one cell means.

use interlock_batch::{DateOrder, DecimalMark, Options};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{begins, read};

/// The first cell's value, or the first fault.
fn first(schema: &str, separator: char, cells: &[&str], options: &Options) -> String {
    let rows = cells
        .iter()
        .zip(1..)
        .map(|(cell, key)| format!("{key}|c|\"{}\"\n", cell.replace('"', "\"\"")));
    let file =
        format!("key|subject|it\n{}", String::from_iter(rows)).replace('|', &separator.to_string());
    let sheet = read(&format!(r#"{{"it": {schema}}}"#), file, options);
    match sheet.faults.first() {
        Some(fault) => fault.to_string().replace("row 2, column `it`: ", "! "),
        None => sheet.rows[0]
            .input
            .get("it")
            .map_or("absent".into(), ToString::to_string),
    }
}

fn number(separator: char, cells: &[&str], decimal: Option<DecimalMark>) -> String {
    let options = Options {
        decimal,
        ..Options::default()
    };
    first(r#"{"type": "number"}"#, separator, cells, &options)
}

fn one(schema: &str, cell: &str) -> String {
    first(schema, ',', &[cell], &Options::default())
}

#[test]
fn a_number_with_one_reading_is_read_exactly() {
    for (cell, value) in [
        ("0.10", "0.10"),
        ("-3", "-3"),
        ("−3", "-3"),
        (".5", "0.5"),
        ("0.125", "0.125"),
        ("１２．５０", "12.50"),
        ("－１，２３４．５", "-1234.5"),
        ("1,234.50", "1234.50"),
        ("1,234,567", "1234567"),
        ("1.234,5", "1234.5"),
        ("12,5", "12.5"),
        ("0,125", "0.125"),
        ("1234,567", "1234.567"),
        ("1\u{a0}234,5", "1234.5"),
        ("1'234.5", "1234.5"),
        ("1.25E+01", "12.5"),
        (
            "12345678901234567890.12345678",
            "12345678901234567890.12345678",
        ),
    ] {
        assert_eq!(number(',', &[cell], None), value);
    }
}

#[test]
fn a_number_with_two_readings_is_refused_until_the_option_settles_it() {
    for (separator, cells, point, comma) in [
        (',', &["1,234"][..], "1234", "1.234"),
        (',', &["1.200", "15"], "1.200", "1200"),
        (';', &["1.234"], "1.234", "1234"),
        ('\t', &["1.234", "7"], "1.234", "1234"),
    ] {
        let fault = format!("! `{}` could be {point} or {comma};", cells[0]);
        begins(number(separator, cells, None), &fault);
        assert_eq!(number(separator, cells, Some(DecimalMark::Point)), point);
        assert_eq!(number(separator, cells, Some(DecimalMark::Comma)), comma);
    }
    begins(number(',', &["1,234", "2.50"], None), "! `1,234` could be");
    begins(number(',', &["1.234", "2,50"], None), "! `1.234` could be");
    assert_eq!(number(';', &["1.234", "2.50"], None), "1.234");
    begins(
        number(',', &["1,23", "2.50"], None),
        "! `1,23` is written for a decimal comma",
    );
    begins(
        number(';', &["2.50"], Some(DecimalMark::Comma)),
        "! `2.50` is not a number with",
    );
}

#[test]
fn another_column_does_not_settle_a_number() {
    let fields = r#"{"amount": {"type": "number"}, "weight": {"type": "number"}}"#;
    let file = "key,subject,amount,weight\nk,c,1.200,2.5";
    let sheet = read(fields, file, &Options::default());
    begins(
        sheet.faults[0].to_string(),
        "row 2, column `amount`: `1.200` could be",
    );
}

#[test]
fn what_is_no_number_is_refused() {
    for cell in [
        "$", "$5€", "($5)", "-$-5", "2²", "(5)", "5%", "NaN", "1,2,3", "1_000", "12 34", "1.", "-",
        "5-",
    ] {
        begins(number(',', &[cell], None), "! it is not a number");
    }
    begins(
        number(',', &["($5)"], None),
        "! it is not a number; if its brackets",
    );
    begins(
        number(',', &[&format!("0.{}", "1".repeat(30))], None),
        "! it has more than 28",
    );
    begins(
        number(',', &["1.23457E+11"], None),
        "! `1.23457E+11` is a long number",
    );
}

#[test]
fn text_stays_text_unless_a_spreadsheet_has_spoilt_it() {
    let text = r#"{"type": "string"}"#;
    for cell in [
        "02108",
        "12345678901234567890123456789012",
        "1.50",
        "true",
        "12e34",
        "=1+1",
    ] {
        assert_eq!(one(text, cell), format!("\"{cell}\""));
        assert_eq!(
            one(r#"{"type": ["integer", "string"]}"#, cell),
            format!("\"{cell}\"")
        );
    }
    for cell in [
        "1.23457E+11",
        "1,23457E+11",
        "4E+15",
        "#N/A",
        "#####",
        "a\0",
    ] {
        begins(one(text, cell), "! ");
    }
}

#[test]
fn the_schema_says_what_a_cell_is() {
    for (schema, cell, value) in [
        (r#"{"type": "boolean"}"#, "TRUE", "true"),
        (r#"{"type": "boolean"}"#, "no", "false"),
        (r#"{"enum": [1, 2]}"#, "2", "2"),
        (r#"{"enum": ["USD", "Café"]}"#, "CAFE\u{301}", r#""Café""#),
        (r#"{"enum": ["m", "M"]}"#, "M", r#""M""#),
        (
            r##"{"$ref": "#/$defs/n", "$defs": {"n": {"type": "integer"}}}"##,
            "2",
            "2",
        ),
        (r#"{"type": "array"}"#, r#"["01", 1.10]"#, r#"["01",1.10]"#),
        (r#"{"type": "string", "optional": true}"#, " ", "absent"),
        (r#"{"type": ["number", "null"]}"#, "", "null"),
    ] {
        assert_eq!(one(schema, cell), value);
    }
    begins(
        one(r#"{"type": "array"}"#, "a, b"),
        "! it must be JSON for a list",
    );
    begins(
        one(r#"{"type": "boolean"}"#, "maybe"),
        "! it must be true or false",
    );
}

#[test]
fn a_date_is_never_guessed() {
    let date = |cell, dates| {
        let options = Options {
            dates,
            ..Options::default()
        };
        first(
            r#"{"type": "string", "format": "date"}"#,
            ',',
            &[cell],
            &options,
        )
    };
    for cell in [
        "2027-01-31",
        "2027/1/31",
        "31.01.2027",
        "1/31/2027",
        "31 Jan 2027",
        "January 31, 2027",
        "2027年1月31日",
    ] {
        assert_eq!(date(cell, None), r#""2027-01-31""#, "{cell}");
    }
    begins(date("01/02/2027", None), "! the day and the month");
    assert_eq!(
        date("01/02/2027", Some(DateOrder::DayFirst)),
        r#""2027-02-01""#
    );
    assert_eq!(
        date("01/02/2027", Some(DateOrder::MonthFirst)),
        r#""2027-01-02""#
    );
    begins(
        date("1/31/2027", Some(DateOrder::DayFirst)),
        "! it is not a date that is day-first",
    );
    for cell in ["01/02/27", "27-01-02", "46418", "2027-02-30"] {
        begins(date(cell, None), "! it is not a date");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_amount_is_read_as_it_was_meant_or_refused(
        thousands in 0..2_000u32, units in 0..1_000u32, fraction in "([0-9]{1,3})?", has_commas: bool, is_grouped: bool,
    ) {
        let (mark, between, separator) = if has_commas { (',', '.', ';') } else { ('.', ',', ',') };
        let whole = thousands * 1_000 + units;
        let digits = match is_grouped && (1..1_000).contains(&thousands) {
            true => format!("{thousands}{between}{units:03}"),
            false => whole.to_string(),
        };
        let cell = format!("{digits}{mark}{fraction}");
        let read = number(separator, &[cell.trim_end_matches(mark)], None);
        let meant = format!("{whole}.{fraction}");
        prop_assert!(read == meant.trim_end_matches('.') || read.contains("could be"), "{cell}: {read}");
    }
}
