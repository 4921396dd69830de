//! The file of results.

use interlock_batch::{Dialect, Outcome, Standing, are_results, results_as_csv};

#[test]
fn no_cell_is_run_as_a_formula_or_spoilt_as_a_number() {
    for (key, cell) in [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@A1", "'@A1"),
        ("\t=1", " '=1"),
        ("a;=1", "a;'=1"),
        ("a\n=1", "a =1"),
        ("a,\"=1", "\"a,\"\"'=1\""),
        ("02108", "'02108"),
        ("123456789012", "'123456789012"),
        ("12e3", "'12e3"),
        ("1001", "1001"),
        ("r-退款", "r-退款"),
    ] {
        let outcome = Outcome {
            row: 2,
            key: key.into(),
            subject: "c".into(),
            status: Standing::NotStarted,
            earlier: false,
            problem: None,
            run: None,
        };
        let file = results_as_csv(&[outcome], Dialect::default()).unwrap();
        assert!(are_results(&file));
        let headings = "\u{feff}row,key,subject,status,earlier,run,reason,message";
        assert_eq!(
            String::from_utf8(file).unwrap(),
            format!("{headings}\r\n2,{cell},c,not_started,no,,,\r\n")
        );
    }
    assert!(!are_results(b"key,subject,order_id,amount"));
}

#[test]
fn results_declare_their_separator_if_the_input_did() {
    let sheet = crate::read("{}", "sep=|\nkey|subject", &Default::default());
    let file = results_as_csv(&[], sheet.dialect).unwrap();
    assert!(file.starts_with("\u{feff}sep=|\r\nrow|key|".as_bytes()) && are_results(&file));
}

#[test]
fn results_that_someone_has_added_to_are_theirs() {
    let ours = "row;key;subject;status;earlier;run;reason;message;output.id";
    assert!(are_results(format!("{ours}\n2;;;;;;;;").as_bytes()));
    for added in [";Checked by", "\n2;;;;;;;;;Ann"] {
        assert!(!are_results(format!("{ours}{added}").as_bytes()));
    }
}
