use super::*;

/// Each finding as its kind, the text under its carets, and its help or else its message.
fn finds(lines: &str) {
    let env = env();
    table(lines, |text| {
        let findings =
            Expr::parse(text).map_or_else(|findings| findings, |expr| expr.check(&env).findings);
        let shown = findings.into_iter().map(|finding| {
            let words = finding.help.unwrap_or(finding.message);
            format!("{:?} <{}> {words}", finding.kind, &text[finding.range])
        });
        Some(shown.collect::<Vec<_>>().join(" | "))
            .filter(|all| !all.is_empty())
            .unwrap_or("nothing".into())
    });
}

#[test]
fn syntax_errors_name_the_mend() {
    finds(
        r"
        input.id = 'a' => Syntax <=> to compare, write `==`
        'é' == input.id and true => Syntax <and> write `&&`
        input.id === 'a' => Syntax <=> to compare, write `==`
        input.id == “a” => Syntax <“> use straight quotes
        input.id == 'a => Syntax <'> end it with `'` on the same line
        size(input.tags > 1 => Syntax <(> this `(` is never closed
        input.count > => Syntax <>> the expression ends too soon
        ${{ true }} => Syntax <${{> remove the `${{` and its `}}`
        true // why && false => Syntax <//> put a `#` comment above it; to divide, use one `/`
        input.id.matches('\d') => Syntax <'> write a backslash twice, or begin the string with `r`, as in r'\d+'
        input.id.matches('(') => Syntax <'('> this pattern is not valid: unclosed group
        has(input) => Syntax <has(input)> write `has(a.b)`; for a computed key, write `key in a`
        input.tags.all(true) => Syntax <all> write `list.all(x, …)`
        {'a': 1, 'a': 2} => Syntax <'a'> keep one
        1e400 => Syntax <1e400> put it in quotes inside `decimal()`, which takes 28 digits
        1e40 => Syntax <1e40> this number does not fit in 28 digits
        duration('soon') => Syntax <'soon'> the string is not a duration such as `90s`, `1h30m` or `30d`
    ",
    );
}

#[test]
fn unknown_names_are_all_found_and_pointed_at() {
    finds("
        'é😀' + input. secrit + inptu.id => UnknownField <secrit> did you mean `secret`? | UnknownName <inptu> did you mean `input`?
        amount > 1 => UnknownName <amount> did you mean `input.amount`?
        input.items.all(i, i.prize > 0) => UnknownField <prize> did you mean `price`?
        has(input.noet) || 'noet' in input => UnknownField <noet> did you mean `note`? | UnknownField <'noet'> did you mean `note`?
        input['amuont'] => UnknownField <'amuont'> did you mean `amount`?
        input.tags.length => UnknownField <length> write `size(input.tags)`
        input.extra.anything.at_all => nothing
        input.id.startswith('a') => UnknownFunction <startswith> did you mean `startsWith`?
        len(nope) => UnknownFunction <len> did you mean `size`? | UnknownName <nope> the names are `input`, `steps`, `now`
        steps.ordre => UnknownStep <ordre> did you mean `order`?
        steps.risk-check => UnknownStep <risk> a name with a hyphen goes in brackets: `['risk-check']` | UnknownName <check> the names are `input`, `steps`, `now`
        steps['risk-check'].level => nothing
        steps[input.id] || 'order' in steps => UnknownStep <steps> write `steps.ID` | UnknownStep <steps> write `steps.ID`
    ");
}

#[test]
fn comparisons_that_are_never_equal() {
    finds(
        r#"
        input.id != 600 => NeverEqual <input.id != 600> for an id, write `'600'`; for an amount, read the string with `decimal(x)`
        input.count == input.id => NeverEqual <input.count == input.id> for an id, write `string(input.count)`; for an amount, read the string with `decimal(x)`
        input.status == 'shiped' => NeverEqual <'shiped'> did you mean `'shipped'`?
        'lost' != input.status => NeverEqual <'lost'> it is one of `"pending"`, `"shipped"`
        input.status in ['pending', 'shiped'] => NeverEqual <'shiped'> did you mean `'shipped'`?
        input.count in [1, '2'] => NeverEqual <'2'> write the number without quotes, or read the string with `decimal(x)`
        input.count in input.tags => NeverEqual <input.count in input.tags> for an id, write `string(input.count)`; for an amount, read the string with `decimal(x)`
        (true ? 'low' : 'high') == 'hihg' => NeverEqual <'hihg'> did you mean `'high'`?
        input.id == null => NeverEqual <input.id == null> to test whether a field is there, write `has(a.b)`
        input.placed == now => NeverEqual <input.placed == now> read the string with `timestamp(x)`
        input.note == null || input.note == 'a' || input.count == input.amount || input.status == input.id || 1 == 2 => nothing
    "#,
    );
}

#[test]
fn wrong_operands() {
    finds("
        now - input.placed => WrongType <now - input.placed> read the string with `timestamp(x)`
        (input.count + 1) / 2 => WrongType <(input.count + 1) / 2> write `decimal(input.count + 1)` to keep the fraction, or `int((input.count + 1) / 2)` to drop it
        int(input.count / 2) + input.count / 2.0 + input.extra.z / 2 => nothing
        sum(input.tags) => WrongType <sum(input.tags)> it can be used as `sum(list of numbers)`
        round() => WrongType <round()> it can be used as `round(number)`, `round(number, number)`
        input.tags.contains('a') => WrongType <input.tags.contains('a')> write `x in list`
        input.id && true => WrongType <input.id> compare it with something, or test for a field with `has`
        input.id.all(c, true) => WrongType <input.id> `input.id` is a string, but a list or an object is needed here
        {1: 2} => WrongType <1> `1` is an integer, but a string is needed here
    ");
}

#[test]
fn a_condition_must_be_a_boolean() {
    let findings = Expr::parse_at(" input.amount\n", 7..9)
        .unwrap()
        .check_as(&env(), &Type::Bool)
        .findings;
    let [finding] = findings.as_slice() else {
        panic!("{findings:?}")
    };
    assert_eq!(
        finding.message,
        "`input.amount` is a number, but a boolean is needed here"
    );
    assert_eq!((&finding.origin, &finding.range), (&(7..9), &(1..13)));
}

#[test]
fn only_a_path_through_an_optional_field_may_be_absent() {
    let absent = [
        "input.note",
        "input.id",
        "has(input.note) ? input.note : ''",
    ]
    .map(|text| parsed(text).check(&env()).may_be_absent);
    assert_eq!(absent, [true, false, false]);
}
