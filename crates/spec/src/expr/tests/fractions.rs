use interlock_core::Decimal;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The outcome of `later`, where `steps.x` is a `let` of `named` that was read back from JSON.
fn after_let(named: &str, later: &str) -> String {
    let steps = Value::map([("x", json(&outcome(named)))]);
    match parsed(later).evaluate(&scope().with("steps", &steps)) {
        Ok(value) => value.to_string(),
        Err(error) => error.to_string().split_once("`: ").unwrap().1.to_owned(),
    }
}

/// Takes lines of `named; later => expected`.
fn across_let(lines: &str) {
    table(lines, |text| {
        let (named, later) = text.split_once("; ").unwrap();
        after_let(named, later)
    });
}

#[test]
fn a_quotient_stays_exact_inside_an_expression() {
    let lines = r#"
        round(14.99 / 6 * 3, 2) => 7.50
        floor(25.00 / 3 * 3, 2) => 25.00
        ceil(decimal(2) / 3 * 30.00, 2) => 20.00
        [decimal(2) / 3 * 3 <= 2, 1.0 / 3 == 2.0 / 6, 1.0 / 3 > 0.3333333333333333333333333333] => [true,true,true]
        [25.00 / 3 * 3, 1.0 / 3 + 2.0 / 3, 1.0 / 3 - 4.0 / 3, 2 % (2.0 / 3) == 0] => [25.00,1.0,-1.0,true]
        sum(range(3).map(n, 10.00 / 3)) => 10.00
        [min(1.0 / 3, 1) * 3, max([1.0 / 3, 0]) * 3, abs(-(1.0 / 3)) * 3, int(1.0 / 3 * 3)] => [1.0,1.0,1.0,1]
        [{'a': [1.0 / 3]}.a[0] * 3, decimal(1.0 / 3) * 3, double(1.0 / 3) * 3, [4, 5][1.0 / 3 * 3]] => [1.0,1.0,1.0,5]
        [size(distinct([1.0 / 3, 2.0 / 6, 0.3333333333333333333333333333])), 1.0 / 3 in [2.0 / 6]] => [2,true]
        [-2.0 / 3, string(100.0 / 3)] => [-0.6666666666666666666666666667,"33.33333333333333333333333333"]
        [0.30000000000000004 * 19.99, 0.30000000000000004 > 0.3] => [5.9970000000000007996,true]
        0.30000000000000004 * 0.30000000000000004 => 0.0900000000000000240000000000
        1e20 + 1e-20 - 1e20 => 0.00000000000000000001
    "#;
    table(lines, outcome);
}

#[test]
fn a_quotient_named_by_a_let_step_is_the_same_fraction() {
    across_let(
        "
        14.99 / 6; round(steps.x * 3, 2) => 7.50
        -25.00 / 3; floor(steps.x * 3, 2) => -25.00
        decimal(2) / 3; [steps.x * 3 <= 2, steps.x == 4.0 / 6] => [true,true]
        range(3).map(n, {'due': 10.00 / 3}); sum(steps.x.map(part, part.due)) == 10 => true
        899999.99 * 17.35 / 912.07; round(steps.x * 912.07, 4) => 15614999.8265
        decimal(7) / 4; steps.x * 2 => 3.50
        round(5, 20); steps.x + 1 => 6.00000000000000000000
        0.30000000000000004; [steps.x * 3, steps.x > 0.3] => [0.90000000000000012,true]
    ",
    );
}

#[test]
fn a_number_that_lost_digits_in_a_let_step_takes_no_more_arithmetic() {
    across_let(
        "
        0.30000000000000004 / 3; [round(steps.x, 2) * 3, steps.x > 0.1, steps.x == steps.x] => [0.30,true,true]
        0.30000000000000004 / 3; [-steps.x, double(steps.x) * 2] => [-0.1000000000000000133333333333,0.2000000000000000266666666666]
        0.005 - 1e-20 * 1e-20; [round(steps.x, 2), steps.x < 0.005] => [0.00,true]
    ",
    );
    for named in ["0.30000000000000004 / 3", "1.0 / 3 + 1e-20 * 1e-20"] {
        for later in [
            "steps.x * 3",
            "1 / steps.x",
            "1 - steps.x",
            "steps.x % 1",
            "abs(-steps.x) + 1",
            "sum([min(decimal(steps.x), 1)])",
            &format!("steps.x < {named}"),
        ] {
            let error = after_let(named, later);
            assert!(
                error.ends_with("`round` it first, or multiply before dividing"),
                "{named}; {later}: {error}"
            );
        }
    }
}

#[test]
fn fractions_are_limited() {
    assert_eq!(
        outcome("round(sum(range(1000).map(n, 1.0 / (n + 1))), 4)"),
        "7.4855"
    );
    let error = outcome(&format!("[1.0 / 3]{}", ".map(x, x * x)".repeat(40)));
    assert!(error.contains("the limit of 1,200 digits"), "{error}");
}

/// `above / below` cents, rounded, floored and ceiled.
fn in_whole_cents(above: i64, below: i64) -> String {
    let nearest = above.signum() * ((2 * above.abs() + below) / (2 * below));
    let cents = [
        nearest,
        above.div_euclid(below),
        -(-above).div_euclid(below),
    ];
    Value::list(cents.map(|cents| Decimal::new(cents, 2).into())).to_string()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shares_of_a_price_agree_with_whole_cents(
        cents in -9_999_999..9_999_999_i64,
        parts in 1..25_i64,
        taken in 0..25_i64,
        fee in 0..999_i64,
        fee_parts in 1..7_i64,
    ) {
        let unit = format!("{} / {parts}", Decimal::new(cents, 2));
        let due = format!("steps.x * {taken} - {} / {fee_parts}", Decimal::new(fee, 2));
        let (above, below) = (cents * taken * fee_parts - fee * parts, parts * fee_parts);
        let cut = Decimal::new(above / below, 2);
        let later = format!(
            "[{due}].map(d, [[round(d, 2), floor(d, 2), ceil(d, 2)], d == {cut}, int(d)])[0]"
        );
        let (rounded, whole) = (in_whole_cents(above, below), above / (below * 100));
        let expected = format!("[{rounded},{},{whole}]", above % below == 0);
        prop_assert_eq!(&outcome(&later.replace("steps.x", &unit)), &expected);
        prop_assert_eq!(&after_let(&unit, &later), &expected);
    }

    #[test]
    fn any_quotient_comes_back_whole_or_is_refused(a in any::<i64>(), b in 1..i64::MAX, shifts in (0..63_u32, 0..63_u32)) {
        let (a, b) = (a >> shifts.0, (b >> shifts.1).max(1));
        let back = after_let(&format!("decimal('{a}') / {b}"), &format!("steps.x * {b} == decimal('{a}')"));
        prop_assert!(back == "true" || back.contains("`round` it first"), "{back}");
    }
}
