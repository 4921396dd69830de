use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each must also pass the type check, with a type that its value has.
fn gives(lines: &str) {
    let env = env();
    table(lines, |text| {
        let mut checked = parsed(text).check(&env);
        checked.findings.retain(|it| !it.kind.leaves_the_type());
        assert_eq!(checked.findings, [], "{text}");
        if let Ok(value) = parsed(text).evaluate(&scope()) {
            assert!(
                checked.ty.fits(&Type::of(&value)),
                "{text}: {:?}",
                checked.ty
            );
        }
        outcome(text)
    });
}

fn fails(lines: &str) {
    table(lines, |text| {
        let error = parsed(text).evaluate(&scope()).expect_err(text).to_string();
        assert!(
            !error.contains("hunter2") && !error.contains("30.2"),
            "{error}"
        );
        error.split_once("`: ").unwrap().1.to_owned()
    });
}

#[test]
fn arithmetic_is_exact_and_keeps_its_places() {
    gives(
        "
        0.1 + 0.2 == 0.3 => true
        decimal(0.1) + decimal('0.2') == decimal(0.3) => true
        input.amount => 30.20
        input.amount - 11.85 - 18.35 => 0.00
        sum(input.items.map(i, i.price)) => 30.20
        sum([]) => 0
        [[1, 2, 1.0].count(1), ['a'].count('b')] => [2,0]
        0.00 + 5 => 5.00
        12345678901234567.89 + .01 => 12345678901234567.90
        19.99 * 3 => 59.97
        0 * -1.5 => 0.0
        -(0.0) => 0.0
        2 -1.5 => 0.5
        1.5e3 + 0x10 + 1u => 1517
        input.amount / 2 => 15.10
        decimal(10) / 4 => 2.5
        decimal(1) / 3 => 0.3333333333333333333333333333
        round(input.amount / 3 * 19.99, 2) => 201.23
        round(1.0 / 3 + 1000000, 2) => 1000000.33
        round((100.0 / 3 - 33) * 19.99, 2) => 6.66
        0.00000000000002 * 0.000000000000005 => 0.0000000000000000000000000001
        int(-7 / 2) => -3
        -7 % 2 => -1
        input.amount % 0.25 => 0.20
        abs(-1.50) => 1.50
    ",
    );
}

#[test]
fn halves_round_away_from_zero() {
    gives("
        [round(0.125, 2), round(-0.125, 2), round(2.5), 0.135.round(2)] => [0.13,-0.13,3,0.14]
        [floor(-1.5), ceil(-0.5), floor(1.239, 2), input.amount.ceil(), round(5, 2)] => [-2,0,1.23,31,5.00]
    ");
}

#[test]
fn digits_are_never_lost_silently() {
    fails("
        decimal('79228162514264337593543950335') + 1 => the result does not fit in 28 digits
        1e20 + 1e-20 => the result does not fit in 28 digits
        1e27 - 0.001 => the result does not fit in 28 digits
        1e27 + 1.0 / 3 => the result does not fit in 28 digits
        sum([1e27, 0.001]) => the result does not fit in 28 digits
        1e-15 * 1e-15 => the result does not fit in 28 digits
        12345678901234567890.12 * 12345678.91 => the result does not fit in 28 digits
        input.amount / 0 => it divides by zero
        1 % 0 => it divides by zero
        decimal('1_000') => the string is not a number of up to 28 digits, such as `19.99`
        decimal(input.secret) => the string is not a number of up to 28 digits, such as `19.99`
        decimal('0.1234567890123456789012345678901') => the string is not a number of up to 28 digits, such as `19.99`
        int('1.5') => the string is not a whole number
        uint(-1) => the number is negative
        double('NaN') => the string is not a number
        round(1, -1) => a whole number, zero or more, is needed
    ");
}

#[test]
fn a_wide_number_passes_through_but_takes_no_part() {
    gives("
        [input.extra.wide, string(input.extra.vast)] => [0.1234567890123456789012345678901,\"1e400\"]
        double(input.extra.wide) => 0.1234567890123456789012345679
        input.extra.wide != null => true
    ");
    for text in [
        "W + 1",
        "W > 0",
        "0 == W",
        "W == W",
        "[W] == [W]",
        "W in [1]",
        "decimal(W)",
        "max([W])",
        "distinct([W])",
    ] {
        let error = outcome(&text.replace('W', "input.extra.wide"));
        assert!(
            error.ends_with("`double(x)` gives the nearest that does"),
            "{text}: {error}"
        );
    }
    fails("double(input.extra.vast) => the result does not fit in 28 digits");
}

#[test]
fn different_kinds_are_neither_equal_nor_unequal() {
    fails(
        "
        input.extra.a != 600 => a string cannot be compared with a number
        input.extra.a in ['600', 600] => a string cannot be compared with a number
        [1] == ['1'] => a number cannot be compared with a string
        {'a': [1]} != {'a': {}} => a list cannot be compared with an object
        input.placed < now => `<` cannot take a string and a timestamp
        input.extra.nothing < 1 => `<` cannot take null and a number
        sort([1, 'a']) => a string cannot be compared with a number
        distinct([1, '1']) => a string cannot be compared with a number
    ",
    );
    gives(
        "[input.extra.a == null, input.extra.nothing == null, [1.0] == [1], {'a': 1} == {'b': 1}] => [false,true,true,false]",
    );
}

#[test]
fn an_error_on_the_left_is_not_absorbed() {
    fails(
        "
        input.extra.gone > 1 || true => `gone` is absent; test for it with `has`
        input.extra.gone > 1 && false => `gone` is absent; test for it with `has`
        [0, 1].exists(n, 1.0 / n == 1) => it divides by zero
        input.secret && true => a boolean is needed, but this is a string
        has(input.secret.x) => an object is needed, but this is a string
        input.extra[input.secret] => the object has no such key; test for it with `in`
        input.tags[2] => the list has no item at that index
        input.tags[-1] => a whole number, zero or more, is needed
        {input.secret: 1, 'hunter' + '2': 2} => this key is given twice
        min([]) => the list is empty
        item => `item` is not available here
    ",
    );
    gives(
        "[true || input.extra.gone, false && input.extra.gone, true ? 1 : input.extra.gone] => [true,false,1]",
    );
    let error = parsed("input.count").holds(&scope()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "in `input.count`: a boolean is needed, but this is a number"
    );
}

#[test]
fn lists_objects_and_macros() {
    gives(
        r#"
        input.extra.map(key, key) => ["a","nothing","vast","wide","z"]
        range(4).map(n, n % 2 == 1, n * n) => [1,9]
        input.items.filter(i, i.price > 12)[0].sku => "y"
        [[].all(x, false), [].exists(x, true), [1, 1].exists_one(x, x == 1), [1, 2].existsOne(x, x == 1)] => [true,false,false,true]
        [1].map(input, [2].map(input, input)) => [[2]]
        [size('é😀'), input.tags.size(), size(input.extra)] => [2,2,5]
        ['a' in input.tags, 'q' in input.extra, has(input.note), has(input.extra.nothing)] => [true,false,false,true]
        [input.tags.sort(), [1.0, 2, 1].distinct(), [[1], [2, 3]].flatten(), [1] + [2]] => [["a","b"],[1.0,2],[1,2,3],[1,2]]
        [min(3, 2.5), max(input.tags), max([1, 3, 2])] => [2.5,"b",3]
        {input.id: dyn(1)} => {"A1":1}
    "#,
    );
}

#[test]
fn strings() {
    gives(
        r#"
        'é' + "it's" + '"' + '\n\u00e9' + r'\d' + '''a'b''' => "éit's\"\né\\da'b"
        [' Ab '.trim().lowerAscii(), 'é-a'.upperAscii(), 'a-b-c'.replace('-', '')] => ["ab","é-A","abc"]
        ['a,,b'.split(','), 'ab'.split(''), input.tags.join('+'), input.tags.join()] => [["a","","b"],["a","b"],"b+a","ba"]
        ['abc'.contains('b'), 'abc'.startsWith('b'), 'abc'.endsWith('c'), 'a' < 'b'] => [true,false,true,true]
        ['12'.matches(r'^\d+$'), '12\n'.matches(r'^\d+$'), '١٢'.matches(r'^[\d]+$'), 'xA1'.matches(input.id)] => [true,false,false,true]
        [string(input.amount), int('-12'), int(1.9), bool('true'), double('1e2')] => ["30.20",-12,1,true,100]
    "#,
    );
}

#[test]
fn times_leave_as_text() {
    gives(
        r#"
        [now, now - timestamp(input.placed), duration('-1.5s'), duration('1h30m')] => ["2027-01-03T10:00:00Z","172800s","-1.5s","5400s"]
        now - timestamp(input.placed) <= duration('30d') => true
        {'at': [now + duration('250ms')]}.at[0] > now => true
        max([now, timestamp(input.placed)]) == now => true
        [now.getFullYear(), now.getMonth(), now.getDate(), now.getDayOfMonth(), now.getDayOfWeek(), now.getHours()] => [2027,0,3,2,0,10]
        [duration('2d').getHours(), int(timestamp(86400)), string(timestamp('1969-12-31T00:00:00Z'))] => [48,86400,"1969-12-31T00:00:00Z"]
    "#,
    );
    fails(
        "
        now + duration('3000000d') => the time is outside the years 1 to 9999
        timestamp(input.secret) => the string is not an RFC 3339 time such as `2027-01-03T10:00:00Z`
    ",
    );
}

#[test]
fn a_time_named_by_a_let_step_is_still_a_time() {
    let lets = [
        ("early", "now"),
        ("late", "now + duration('500ms')"),
        ("spans", "[duration('100s'), duration('90s')]"),
        ("both", "{'at': true ? now : null, 'label': string(now)}"),
    ];
    let types = lets.map(|(id, text)| (id, parsed(text).check(&env()).ty));
    let env = env()
        .with("steps", Type::object(types))
        .with("item", Type::Duration);
    let (steps, item) = (
        Value::map(lets.map(|(id, text)| (id, json(&outcome(text))))),
        Value::from("0.000000001s"),
    );
    let uses = r#"
        steps.early < steps.late => true
        steps.early + steps.spans[1] => "2027-01-03T10:01:30Z"
        steps.spans.sort() => ["90s","100s"]
        steps.both.at == now && steps.both.label.endsWith('Z') => true
        item + item => "0.000000002s"
    "#;
    table(uses, |text| {
        let expr = parsed(text);
        assert_eq!(expr.clone().check(&env).findings, []);
        expr.evaluate(&scope().with("steps", &steps).with("item", &item))
            .unwrap()
            .to_string()
    });
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_product_that_fits_is_exact(a in any::<i64>(), b in any::<i64>(), shift in 0..60_u32, places in 0..12_u32) {
        use interlock_core::Decimal;
        let b = b >> shift;
        let text = format!("decimal('{}') * decimal('{}')", Decimal::new(a, places), Decimal::new(b, 2));
        let (mut digits, mut scale) = (i128::from(a) * i128::from(b), places + 2);
        while scale > 0 && digits % 10 == 0 {
            (digits, scale) = (digits / 10, scale - 1);
        }
        let exact = Decimal::try_from_i128_with_scale(digits, scale).ok();
        let product = parsed(&text).evaluate(&scope()).ok();
        let leaves_eight_places = digits.abs() / 10_i128.pow(scale) < 10_i128.pow(20);
        match exact {
            Some(exact) => prop_assert_eq!(product, Some(exact.into())),
            None => prop_assert_eq!(product.is_some(), leaves_eight_places),
        }
    }
}

#[test]
fn a_key_that_the_journal_could_not_read_back_cannot_be_made() {
    fails(
        "{'$serde_json::' + 'private::RawValue': 1} => a key may not begin with `$serde_json::private::`",
    );
}
