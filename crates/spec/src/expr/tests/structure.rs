use super::*;

fn joined(words: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", words.into_iter().collect::<Vec<_>>().join(", "))
}

/// Budgets are stored under these. A change here resets every budget in every store.
#[test]
fn the_canonical_form_is_pinned() {
    let forms = r#"
        ((input . a))+1*( 2.50 ) => (input.a + (1 * 2.50))
        input['a']["b c"][0] == 'it\'s "é"\n' => (input.a["b c"][0] == "it's \"é\"\n")
        a && (b && c) || !d => ((a && b && c) || (!d))
        -a - -1 in [1, 0x2,] ? {'k': null} : true => ((((-a) - -1) in [1,2]) ? {"k":null} : true)
        has(a.b) != a.round( 2 ) => (has(a.b) != round(a,2))
        a.map(x, x > 1, x).existsOne(y, y) => a.map(x,(x > 1),x).exists_one(y,y)
    "#;
    table(forms, |text| parsed(text).canonical().to_owned());
}

#[test]
fn references_know_their_guards() {
    let uses = "
        steps.a.x + steps['b'] + now + size(input) => [steps.a, steps['b'], now whole, input whole]
        has(steps.a) && steps.a.x && steps.b => [steps.a tested, steps.a guarded, steps.b]
        steps.a.x && has(steps.a) => [steps.a, steps.a tested]
        has(steps.a) || steps.a.x => [steps.a tested, steps.a]
        !has(steps.a) || steps.a.x => [steps.a tested, steps.a guarded]
        has(steps.a) ? steps.a : steps.a => [steps.a tested, steps.a guarded, steps.a]
        !has(steps.a) ? steps.a : steps.a => [steps.a tested, steps.a, steps.a guarded]
        (has(steps.a) || true) && steps.a => [steps.a tested, steps.a]
        !(has(steps.a) && true) || steps.a => [steps.a tested, steps.a guarded]
        has(steps.a.x) => [steps.a]
        item.all(item, item.x) && [1].all(steps, steps.a) => [item whole]
        [{}].all(steps, has(steps.a)) && steps.a => [steps.a]
    ";
    table(uses, |text| {
        joined(parsed(text).references().iter().map(|found| {
            let marks = [
                (found.field.is_none(), " whole"),
                (found.only_has, " tested"),
                (found.guarded, " guarded"),
            ];
            let marks: String = marks
                .iter()
                .filter(|(is, _)| *is)
                .map(|(_, mark)| *mark)
                .collect();
            format!("{}{marks}", &text[found.range.clone()])
        }))
    });
    let expr = parsed("has(steps['a']) ? steps.b : [now].map(item, item)");
    assert_eq!(joined(expr.steps().clone()), "[a, b]");
    assert!(expr.uses("now") && !expr.uses("item"));
}

#[test]
fn what_a_true_condition_proves() {
    let proofs = "
        has(steps.a) && (has(steps.b) && has(input.c)) => [a, b]
        has(steps.a) && x || has(steps.b) && has(steps.a) => [a]
        !has(steps.a) => []
        !(!has(steps.a) || x) => [a]
    ";
    table(proofs, |text| joined(parsed(text).proves_present()));
    table(
        "a>1 && (b && (c||d)) => [(a > 1), (c || d), b]\n a||b => [(a || b)]",
        |text| joined(parsed(text).conjuncts()),
    );
}

#[test]
fn readings_are_the_longest_plain_paths() {
    let readings = |text: &str| {
        let found = parsed(text).readings(&scope()).into_iter();
        let shown: Vec<_> = found
            .map(|(path, value)| format!("{path}={value}"))
            .collect();
        format!("[{}]", shown.join(" "))
    };
    table(
        r#"input.extra.z < input.amount && input['amount'] > 0 => [input.extra.z=1 input.amount=30.20]
        true || input.count > 1 ? input.id : {'a': [input.status]} => [input.count=3 input.id="A1" input.status="shipped"]
        input.tags[input.count].size() => [input.tags=["b","a"] input.count=3]
        input.id.startsWith(input.status) => [input.id="A1" input.status="shipped"]
        input.tags.exists(t, t == input.id) => [input.tags=["b","a"] input.id="A1"]
        [{'id': 1}].all(input, input.id > 0) => []
        has(input.secret) && has(input.extra.z) => []
        input.note == steps.a.b || input.count.x => []
        timestamp(input.placed) < now => [input.placed="2027-01-01T18:00:00+08:00"]"#,
        readings,
    );
}
