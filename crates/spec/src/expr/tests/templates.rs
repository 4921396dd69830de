use super::*;

fn text(scalar: &str) -> Source {
    Source::Text(scalar.to_owned(), 0..0)
}

fn template(scalar: &str) -> Template {
    Template::compile(&text(scalar)).unwrap()
}

#[test]
fn alone_it_keeps_its_type_and_in_text_it_is_text() {
    let cases = r#"
        ${{ input.amount }} => 30.20
        é ${{input.amount}} of ${{ input.tags }}}} => "é 30.20 of [\"b\",\"a\"]}}"
        ${{ input.id }}${{ input.count }} => "A13"
        ${{ {'a': {'b': '}}'}}}} => {"a":{"b":"}}"}}
        it's ${{ '${{' }} ${{ "\"}}" }} ${{ r'\' }} => "it's ${{ \"}} \\"
        ${ x } {{ y }} => "${ x } {{ y }}"
    "#;
    table(cases, |scalar| {
        template(scalar).evaluate(&scope()).unwrap().to_string()
    });
    assert_eq!(template("${{ 1 }}\n").evaluate(&scope()), Ok(json("1")));
}

#[test]
fn text_from_data_is_never_evaluated() {
    let data = Value::from("${{ input.secret }}");
    let value = template("note: ${{ item }}").evaluate(&scope().with("item", &data));
    assert_eq!(value, Ok("note: ${{ input.secret }}".into()));
}

#[test]
fn findings_lead_back_to_their_scalar() {
    let places = |findings: Vec<Finding>| {
        findings
            .into_iter()
            .map(|found| (found.origin.start, found.range))
            .collect::<Vec<_>>()
    };
    let entry = |key: &str, scalar: &str, at: usize| {
        (
            key.to_owned(),
            at..at,
            Source::Text(scalar.to_owned(), at + 1..at + 1),
        )
    };
    let broken = Source::Map(vec![
        entry("k${{ x }}", "a ${{ x", 10),
        entry("b", "${{ = }} ${{ }}", 20),
    ]);
    assert_eq!(
        places(Template::compile(&broken).unwrap_err()),
        [(10, 1..4), (11, 2..5), (21, 4..5), (21, 13..13)]
    );

    let misspelt = Source::List(vec![Source::Map(vec![entry(
        "a",
        "é ${{ input.idd }} ${{ steps.order }}",
        30,
    )])]);
    let misspelt = Template::compile(&misspelt).unwrap();
    assert_eq!(places(misspelt.check(&env()).findings), [(31, 13..16)]);
    assert_eq!(
        (
            misspelt.references()[1].origin.start,
            misspelt.references()[1].range.clone()
        ),
        (31, 24..35)
    );
    assert!(misspelt.steps().contains("order") && misspelt.uses("input"));
}

#[test]
fn only_a_bare_path_may_be_absent() {
    let optional = |scalar| template(scalar).evaluate_optional(&scope()).map_err(drop);
    assert_eq!(optional("${{ input.note }}"), Ok(None));
    assert_eq!(optional("${{ input.note.deeper }}"), Ok(None));
    assert_eq!(
        optional("${{ input.extra.nothing }}"),
        Ok(Some(Value::Null))
    );
    for scalar in [
        "${{ input.note + '' }}",
        "a ${{ input.note }}",
        "${{ input.id.x }}",
        "${{ item }}",
    ] {
        assert_eq!(optional(scalar), Err(()), "{scalar}");
    }
}

#[test]
fn equal_numbers_name_one_lock() {
    let locks = [
        "o:${{ input.amount }}",
        "${{ 'o:' + string(input.amount) }}",
        "${{ input.amount }}",
    ];
    let locks = Template::compile(&Source::List(locks.map(text).to_vec())).unwrap();
    assert_eq!(
        locks.evaluate_canonical(&scope()).unwrap().to_string(),
        r#"["o:30.2","o:30.2",30.2]"#
    );
}

/// Budgets are stored under this.
#[test]
fn the_canonical_form_is_pinned() {
    let list = Source::List(vec![
        text("${{input['id']}}"),
        Source::Literal(json("1.0")),
        text("x"),
    ]);
    let map = Source::Map(vec![
        ("z".into(), 0..0, list),
        ("a".into(), 0..0, text("o:${{ (item) }}!")),
    ]);
    assert_eq!(
        Template::compile(&map).unwrap().canonical(),
        r#"{"a":@text("o:",item,"!"),"z":[input.id,1.0,"x"]}"#
    );
}
