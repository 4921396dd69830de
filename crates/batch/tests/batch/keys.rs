//! Keys, which must outlast a spreadsheet.

use crate::{REFUND, begins, keyed, told};

fn with_tickets(template: &str, tickets: &[&str]) -> String {
    let rows = tickets.iter().map(|it| format!("\n\"{it}\",c,a,1"));
    let file = format!("ticket,subject,order_id,amount{}", String::from_iter(rows));
    told(REFUND, file, &keyed(template))
}

#[test]
fn a_number_or_a_day_in_a_key_is_written_in_one_way() {
    for ticket in [
        "1881",
        "007",
        "2027-01-05",
        "2027-01-05-1",
        "T-1.10",
        "INV-27",
        "USD5",
        "1001-2",
        "12e34",
        "113-1234567-1234567",
        "May",
    ] {
        begins(
            with_tickets("r-{ticket}", &[ticket]),
            &format!("r-{ticket} c"),
        );
    }
    for ticket in [
        "1881.0",
        "1,881",
        "1 881",
        "+1881",
        "$1,881.00",
        "1.10",
        "1/5/2027",
        "05.01.27",
        "2027/01/05",
        "2027-1-5",
        "5-Jan",
        "Jan-27",
        "05. Mai",
        "January 5, 2027",
        "2027年1月5日",
        "2027-01-05 10:30",
        "1/5/2027 1:30 PM",
    ] {
        begins(
            with_tickets("r-{ticket}", &[ticket]),
            "row 2, column `ticket`: it is part of the key",
        );
    }
}

#[test]
fn keys_that_are_nearly_one_are_a_fault() {
    for tickets in [["007", "7"], ["T-1", "t-1"], ["１", "1"]] {
        begins(
            with_tickets("refund.{ticket}", &tickets),
            "row 3, column `ticket`: it has the key of row 2, but for",
        );
    }
    let apart = with_tickets("{ticket}", &["10", "1", "100", "1-0", "101", "11"]);
    assert_eq!(apart.lines().filter(|it| it.contains(" c {")).count(), 6);
}

#[test]
fn a_template_keeps_its_values_apart() {
    for template in ["{order_id}{ticket}", "2027{ticket}"] {
        begins(
            with_tickets(template, &["007"]),
            "--key has nothing between `{ticket}`",
        );
    }
}

#[test]
fn a_days_serial_number_is_no_key() {
    let file = "Order date,subject,order_id,amount\n46392,c,46392,1";
    begins(
        told(REFUND, file, &keyed("{order_date}")),
        "row 2, column `Order date`: it is part of the key",
    );
    begins(told(REFUND, file, &keyed("{order_id}")), "46392 c");
}
