//! The shape of a CSV file.

use interlock_batch::{MAX_FAULTS, MAX_FILE_BYTES, MAX_ROWS, Options};

use crate::{REFUND, begins, keyed, read, told};

const PLAIN: &str = "subject,order_id,amount\nc-1,007,12.50\nZoë,\"A, 2\",1200\n";
const MEANT: &str = r#"r-007 c-1 {"amount":12.50,"order_id":"007"}
r-A, 2 Zoë {"amount":1200,"order_id":"A, 2"}"#;

fn refunds(file: impl AsRef<[u8]>) -> String {
    told(REFUND, file, &keyed("r-{order_id}"))
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    for file in [
        PLAIN.to_owned(),
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace('\n', ",,\n"),
        PLAIN.replace('\n', "\n\n  \n,,\n"),
        PLAIN.trim_end().to_owned(),
        format!("Refunds, \"March\"\nSubject:,all\n\n{PLAIN}"),
        format!("{PLAIN}Total,,1212.5\n"),
        "subject,order_id,amount\nc-1,007,$12.50\nZoë,\"A, 2\",$1200\nTotal,,\"$1,212.50\"".into(),
        format!("{PLAIN}合计,,\"1,212.50\"\n,,\n"),
        "subject;order_id;amount\nc-1;007;12,50\nZoë;A, 2;1200".into(),
        "subject\torder_id\tamount\nc-1\t007\t12.50\nZoë\tA, 2\t1 200".into(),
        "sep=|\nsubject|order_id|amount\nc-1|007|12.50\nZoë|A, 2|1200".into(),
        "Amount , Order ID, SUBJECT\n 12.50, \"007\" ,\u{a0}c-1\n1200, \"A, 2\", Zoë".into(),
        "subject,orderId,amount,Name\nc-1,\"=\"\"007\"\"\",12.50,Total\nZoë,\"A, 2\",1200,\"a\nb\""
            .into(),
    ] {
        assert_eq!(refunds(&file), MEANT, "{file}");
    }
    let units = format!("\u{feff}{PLAIN}");
    assert_eq!(
        refunds(Vec::from_iter(
            units.encode_utf16().flat_map(u16::to_le_bytes)
        )),
        MEANT
    );
}

#[test]
fn rows_are_numbered_as_a_spreadsheet_shows_them() {
    let file =
        "sep=,\r\nTitle\r\n\r\nsubject,order_id,amount\r\nc,\"a\r\n\r\nb\",1\r\n\r\n\r\nc,d,2\r\n";
    assert_eq!(read(REFUND, file, &keyed("{amount}")).numbers, [4, 7]);
}

#[test]
fn a_row_that_would_be_misread_is_refused() {
    for (rows, fault) in [
        ("c,a,1,234,", "row 2: it has 5 cells"),
        ("c,a,1,x\nc,b,12", "row 3: it has only 3 of 4 cells"),
        ("c,a,1,\"open\nc,b,2,x", "row 2: a cell begins with a quote"),
        (
            "c,a,1,\"open\nc,b,2,\"x\"",
            "row 2: a cell begins with a quote",
        ),
        (
            "c,a,1,x\nsubject,order_id,amount,note",
            "row 3: it has headings, and so has row 1",
        ),
        (
            "c,a,1,x\nc,b,2,x\nc,a,3,x",
            "row 4, column `order_id`: it has the key of row 2",
        ),
        (
            "c,07,1,x\nc,7,1,x",
            "row 3, column `order_id`: it has the key of row 2",
        ),
        (
            "c,a,1,x\norder_id,subject,amount,x",
            "row 3: it has headings",
        ),
        (
            "c,a,1,x\nc,b,2,\"\nc,d,3,\"",
            "row 3, column `note`: its quotes hold",
        ),
        (
            "\",a,1,x\n\",b,2,x",
            "row 2, column `subject`: its quotes hold",
        ),
        (
            "c,a,1,\"late\nc,b,2,x\nc,d,3,12\"",
            "row 2, column `note`: its quotes hold",
        ),
        (
            "c,a,1,234.50",
            "row 2, column `amount`: it and `note` may be one number",
        ),
        (
            "c,a,5,\nc,b,$1,200",
            "row 3, column `amount`: it and `note`",
        ),
        (
            "c,a,5,x\nc,b,12,50",
            "row 3, column `amount`: it and `note`",
        ),
        (",,$,\nc,a,1,x", "row 2: it has only signs"),
        ("c,,1,x", "row 2, column `order_id`: it is empty"),
    ] {
        begins(
            refunds(format!("subject,order_id,amount,note\n{rows}")),
            fault,
        );
    }
}

#[test]
fn cells_that_only_resemble_a_slip_are_read() {
    for rows in [
        "c,a,1,101\nc,b,2,7",
        "c,a,1,234.50\nc,b,2.50,80",
        "c,a,1.0,234.50\nc,b,2,",
        "c,a,1,\"Sorry,\nit was late, wet, torn, and cold\"\nc,b,2,",
        "{6F9619FF-8B86},a,1,\nc,b,2,",
    ] {
        let file = format!("subject,order_id,amount,note\n{rows}");
        let sheet = read(REFUND, file, &keyed("{order_id}"));
        assert_eq!(
            (sheet.rows.len(), &sheet.faults[..]),
            (2, &[][..]),
            "{rows}"
        );
    }
}

#[test]
fn no_row_above_the_headings_is_lost() {
    for (above, fault) in [
        ("c,z,5", "row 1: it looks like data"),
        ("c,z,five", "row 1: it looks like data"),
        ("c,z,,late", "row 1: it looks like data"),
        (
            "order_id,amount\nz,5",
            "row 1: it has headings, and so has row 3",
        ),
        (
            "order_id;amount\nz;5",
            "row 1: it has headings, and so has row 3",
        ),
    ] {
        begins(refunds(format!("{above}\n{PLAIN}")), fault);
    }
    let titled = read(REFUND, format!("March\n{PLAIN}"), &keyed("{order_id}"));
    assert_eq!(titled.notes, ["row 1 is above the headings, and is no run"]);
}

#[test]
fn a_customer_called_total_is_never_dropped() {
    let last = |row: &str| {
        let file = format!("subject,order_id,amount,note\nc,a,10,late\nc,b,10,late\n{row}");
        let sheet = read(REFUND, file, &keyed("{order_id}"));
        (sheet.rows.len(), sheet.faults.len())
    };
    for row in ["Total Wine,d,20,", "Total,d,20,late"] {
        assert_eq!(last(row), (2, 1), "{row}");
    }
    for row in ["Total Wine,d,20,late", "Total,d,7,late"] {
        assert_eq!(last(row), (3, 0), "{row}");
    }
}

#[test]
fn a_row_of_totals_never_becomes_a_run_even_where_it_would_be_valid() {
    let options = Options {
        subject: Some("c".parse().unwrap()),
        ..keyed("{order_id}")
    };
    let last = |row: &str| {
        read(
            REFUND,
            format!("order_id,amount,name\na,1,Al\nb,2,Bo\n{row}"),
            &options,
        )
    };
    for row in [
        "Total,3,",
        "Grand total,3.00,all",
        "TOTAL (2):,3,",
        ",3,Sum",
    ] {
        let sheet = last(row);
        assert_eq!((sheet.rows.len(), &sheet.faults[..]), (2, &[][..]), "{row}");
        assert!(
            sheet
                .notes
                .iter()
                .any(|it| it.starts_with("row 4 has the totals"))
        );
    }
    for row in ["Total,4,", "Subtotal,3,\nc,1,Cy", "2 orders,3,"] {
        begins(
            last(row).faults[0].to_string(),
            "row 4: it looks like a row of totals",
        );
    }
    for row in ["c,3,Cy", "c,3,Total", "total-1,3,Cy"] {
        assert_eq!(last(row).rows.len(), 3, "{row}");
    }
}

#[test]
fn a_row_that_only_speaks_of_a_total_is_never_dropped() {
    let fields = REFUND.replacen('{', r#"{"kind": {"type": "string"},"#, 1);
    let sheet = |row: &str| {
        read(
            &fields,
            format!("subject,order_id,amount,kind\nc,a,5,part\n{row}"),
            &keyed("{order_id}"),
        )
    };
    let whole = sheet("c,b,5,total");
    assert_eq!((whole.rows.len(), whole.faults.len()), (2, 0));
    for row in ["c,,5,total", "Total,b,5,part"] {
        assert_eq!(sheet(row).faults.len(), 1, "{row}");
    }
}

#[test]
fn a_file_that_is_no_table_is_told_why() {
    for (file, fault) in [
        (&b"PK\x03\x04\x14\0"[..], "it is a workbook"),
        (b"subject,order_id,amount\nZo\xeb,a,1", "it is not UTF-8"),
        (b" \n", "it is empty"),
        (b"c-1,a,1\n", "none of its first 50 rows has the headings"),
    ] {
        begins(refunds(file), fault);
    }
    assert_eq!(refunds("subject,order_id,amount\n"), "");
}

#[test]
fn the_limits_hold() {
    begins(refunds(vec![b'a'; MAX_FILE_BYTES + 1]), "it is larger than");
    let rows: String = (0..=MAX_ROWS).map(|it| format!("{it}\n")).collect();
    let options = Options {
        subject: Some("c".parse().unwrap()),
        ..Options::default()
    };
    begins(
        told("{}", format!("key\n{rows}"), &options),
        "it has more than the limit of 100000 rows",
    );
    let long = "x".repeat(1 << 20);
    begins(
        refunds(format!("{PLAIN}{long},a,1")),
        "row 4: it is larger than",
    );
    let wrong = format!("{PLAIN}{}", "c,a\n".repeat(5_000));
    assert_eq!(
        read(REFUND, wrong, &keyed("{order_id}")).faults.len(),
        MAX_FAULTS
    );
}
