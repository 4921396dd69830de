//! Which column is which field.

use interlock_batch::{Options, RowFault};

use crate::{REFUND, begins, keyed, read, told};

const MOVE: &str = r#"{"currency": {"type": "string", "default": "USD"},
    "address": {"type": "object", "required": ["zip"], "properties": {"zip": {"type": "string"}, "floor": {"type": "integer"}}}}"#;

#[test]
fn a_field_of_an_object_has_a_column_of_its_own_or_is_in_json() {
    let meant = r#"k c {"address":{"floor":2,"zip":"02108"}}"#;
    for file in [
        "key,subject,address.zip,Address Floor,currency\nk,c,02108,2,",
        r#"key;subject;address
k;c;"{""zip"": ""02108"", ""floor"": 2}""#,
    ] {
        assert_eq!(told(MOVE, file, &Options::default()), meant);
    }
    let free = told(
        r#"{"to": {"type": "object"}}"#,
        "key,subject,to.zip\nk,c,01",
        &Options::default(),
    );
    assert_eq!(free, r#"k c {"to":{"zip":"01"}}"#);
}

#[test]
fn an_unknown_column_is_passed_over_only_where_no_field_could_be_meant() {
    let file = "key,subject,address.zip,address.floor,Ccy\nk,c,1,2,EUR";
    begins(
        told(MOVE, file, &Options::default()),
        "row 1, column `Ccy`: it is no field of the workflow, and may be meant as `currency`",
    );
    let mapped = Options {
        columns: vec![("ccy".into(), "currency".into())],
        ..Options::default()
    };
    assert!(told(MOVE, file, &mapped).ends_with(r#""currency":"EUR"}"#));
    let ignored = Options {
        ignored: vec!["Ccy".into()],
        ..Options::default()
    };
    assert_eq!(
        told(MOVE, file, &ignored),
        r#"k c {"address":{"floor":2,"zip":"1"}}"#
    );

    let sheet = |heading| {
        read(
            REFUND,
            format!("key,subject,order_id,amount,{heading}\nk,c,a,1,x"),
            &Options::default(),
        )
    };
    assert_eq!(
        sheet("Name").notes,
        ["the column `Name` is no field of the workflow, and is not read"]
    );
    assert!(sheet("sesion").faults[0].problem.contains("`session`"));
    assert!(sheet("").faults[0].problem.contains("no heading"));
}

#[test]
fn headings_that_leave_a_doubt_are_refused() {
    for (headings, options, fault) in [
        (
            "subject,order_id,amount",
            Options::default(),
            "there is no column `key`",
        ),
        (
            "key,order_id,amount",
            Options::default(),
            "there is no column `subject`",
        ),
        (
            "key,subject,order_id,sum",
            Options::default(),
            "there is no column `amount`",
        ),
        (
            "key,subject,order_id,Amount (%)",
            Options::default(),
            "there is no column `amount`",
        ),
        (
            "key,subject,order_id,amount,Amount",
            Options::default(),
            "the columns `amount` and `Amount` both",
        ),
        (
            "key,Key,subject,order_id,amount",
            Options::default(),
            "two columns are called `key`",
        ),
        (
            "key,subject,order_id,amount",
            keyed("{order_id}"),
            "there is a column `key`, and --key",
        ),
        (
            "subject,order_id,amount",
            keyed("{ticket}"),
            "--key needs a column `ticket`",
        ),
    ] {
        begins(told(REFUND, headings, &options), &format!("row 1: {fault}"));
    }
}

#[test]
fn a_field_called_subject_is_not_taken_for_the_customer() {
    let mail = r#"{"subject": {"type": "string"}}"#;
    begins(
        told(mail, "key,subject\nk,Hi", &Options::default()),
        "row 1: the workflow has a field `subject`",
    );
    let both = told(
        mail,
        "key,subject,input.subject\nk,c,Hi",
        &Options::default(),
    );
    assert_eq!(both, r#"k c {"subject":"Hi"}"#);
}

#[test]
fn a_key_is_made_from_values_and_not_from_how_they_are_written() {
    let options = Options {
        columns: vec![
            ("Kunde".into(), "subject".into()),
            ("Betrag".into(), "amount".into()),
        ],
        ..keyed("{Ticket}/{subject}/{amount}")
    };
    for amount in ["1200,5", "1.200,50"] {
        let file = format!("ticket;Kunde;order_id;Betrag\nT1;c;a;{amount}");
        assert_eq!(read(REFUND, file, &options).rows[0].key, "T1/c/1200.5");
    }
}

#[test]
fn the_engines_faults_get_their_column_and_repeat_none() {
    let mut sheet = read(
        REFUND,
        "key,subject,Order ID,Amount\nk,c,a,x",
        &Options::default(),
    );
    sheet.add_faults(
        0,
        &[
            RowFault::new("input.amount", "missing"),
            RowFault::new("input.order_id", "short"),
        ],
    );
    assert_eq!(sheet.faults.len(), 2);
    assert_eq!(
        sheet.faults[1].to_string(),
        "row 2, column `Order ID`: short"
    );
}
