//! Signs beside amounts.

use interlock_batch::Options;

use crate::{begins, read};

const BARE: &str = r#"{"amount": {"type": "number"}}"#;
const WITH_CURRENCY: &str =
    r#"{"amount": {"type": "number"}, "currency": {"type": "string", "default": "USD"}}"#;

/// The amounts, or the first fault.
fn amounts(fields: &str, headings: &str, rows: &[&str]) -> String {
    let rows = rows
        .iter()
        .zip(1..)
        .map(|(row, key)| format!("\n{key};c;{row}"));
    let file = format!("key;subject;{headings}{}", String::from_iter(rows));
    let sheet = read(fields, file, &Options::default());
    let amounts = sheet
        .rows
        .iter()
        .map(|it| it.input.get("amount").unwrap().to_string());
    match sheet.faults.first() {
        Some(fault) => fault.to_string(),
        None => Vec::from_iter(amounts).join(" "),
    }
}

#[test]
fn a_sign_that_says_nothing_new_is_let_go() {
    for rows in [
        ["$12.50", "-$1,200.00"],
        ["12,50\u{a0}€", "-1.200,00 €"],
        ["￥１２．５０", "¥ -1200.00"],
    ] {
        assert_eq!(amounts(BARE, "amount", &rows), "12.50 -1200.00");
    }
    let rows = ["$1;", "2 €;eur", "CHF 3;CHF", "4;GBP", "$5;CAD"];
    assert_eq!(
        amounts(WITH_CURRENCY, "amount;currency", &rows),
        "1 2 3 4 5"
    );
    assert_eq!(amounts(BARE, "Amount (€)", &["1", "2 €"]), "1 2");
    let sheet = read(BARE, "key,subject,amount\nk,c,£5", &Options::default());
    assert_eq!(
        sheet.notes,
        ["the column `amount` is in `£`, and the workflow gets only its numbers"]
    );
}

#[test]
fn a_sign_that_could_mean_another_amount_is_refused() {
    let (whole, cents) = (
        BARE.replace("number", "integer"),
        BARE.replace("amount", "amount_cents"),
    );
    for (fields, headings, rows, fault) in [
        (
            BARE,
            "amount",
            &["$1", "€2"][..],
            "it is in `€`, and row 2 is in `$`",
        ),
        (
            BARE,
            "amount",
            &["1", "€2"],
            "it is in `€`, and row 2 has no",
        ),
        (BARE, "amount", &["$1", "R$2"], "it is in `R$`, and row 2"),
        (BARE, "amount", &["5 PCS"], "it has `PCS` beside"),
        (BARE, "Amount ($)", &["€1"], "it is in `€`, and its heading"),
        (
            BARE,
            "amount;Currency",
            &["$1;EUR"],
            "it is in `$`, and the row's currency is `EUR`",
        ),
        (
            WITH_CURRENCY,
            "amount;currency",
            &["$1;EUR"],
            "it is in `$`, and the row's",
        ),
        (
            WITH_CURRENCY,
            "amount;currency",
            &["1 USD;EUR"],
            "it is in `USD`, and the row's",
        ),
        (
            WITH_CURRENCY,
            "Amount ($);currency",
            &["1;EUR"],
            "it is in `$`, and the row's",
        ),
        (
            WITH_CURRENCY,
            "amount",
            &["€1"],
            "it is in `€`, and the row's currency is `USD`",
        ),
        (
            &whole,
            "amount",
            &["$12.00"],
            "it is in `$`, and its field may count cents",
        ),
        (
            &cents,
            "amount_cents",
            &["$12.00"],
            "it is in `$`, and its field may count cents",
        ),
    ] {
        let (row, column) = (rows.len() + 1, headings.split(';').next().unwrap());
        begins(
            amounts(fields, headings, rows),
            &format!("row {row}, column `{column}`: {fault}"),
        );
    }
}
