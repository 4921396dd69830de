use super::*;
use crate::expr::{Env, Source};

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn fields(schemas: &str) -> Fields {
    let (fields, findings) = Fields::compile(json(schemas).as_map().unwrap());
    assert_eq!(findings, []);
    fields
}

fn shown(errors: &[FieldError]) -> Vec<String> {
    errors.iter().map(ToString::to_string).collect()
}

/// What is wrong with `value` as the field `x`.
fn problems(schema: &str, value: &str) -> String {
    let accepted =
        fields(&format!(r#"{{"x": {schema}}}"#)).accept(&json(&format!(r#"{{"x": {value}}}"#)));
    shown(&accepted.err().unwrap_or_default()).join("; ")
}

const ORDER: &str = r#"{
    "id": {"type": "string"},
    "speed": {"enum": ["slow", "fast"], "default": "slow"},
    "note": {"type": "string", "optional": true},
    "lines": {"type": "array", "items": {"type": "object", "additionalProperties": false, "required": ["sku"],
        "properties": {"sku": {"type": "string"}, "count": {"type": "integer"}}}}}"#;

#[test]
fn defaults_are_filled_in() {
    let order = fields(ORDER);
    assert_eq!(
        order.accept(&json(r#"{"id": "A", "lines": []}"#)),
        Ok(json(r#"{"id": "A", "lines": [], "speed": "slow"}"#))
    );
    assert_eq!(order.required().collect::<Vec<_>>(), ["id", "lines"]);
    assert!(order.may_omit("note") && !order.may_omit("other"));
}

#[test]
fn every_fault_is_named_by_its_path_and_no_value_is_quoted() {
    let input = json(
        r#"{"di": "A", "speed": "hunter2", "note": null, "lines": [{"sku": "a"}, {"sky": "hunter2", "count": 1.5}]}"#,
    );
    let mut errors = shown(&fields(ORDER).accept(&input).unwrap_err());
    errors.sort();
    assert_eq!(
        errors,
        [
            "`di` is not a known field; did you mean `id`?",
            "`id` is required, but is missing",
            "`lines[1].count` must be an integer, but has a fraction",
            "`lines[1].sku` is required, but is missing",
            "`lines[1].sky` is not a known field; did you mean `sku`?",
            "`note` must be a string, but is null",
            "`speed` must be one of `\"slow\"`, `\"fast\"`",
        ]
    );
    assert_eq!(
        shown(&fields(ORDER).accept(&json("[]")).unwrap_err()),
        ["`input` must be an object, but is a list"]
    );
}

#[test]
fn numbers_are_judged_exactly() {
    for (schema, good, bad, problem) in [
        (
            r#"{"multipleOf": 0.01}"#,
            "19.99",
            "19.991",
            "must be a multiple of 0.01",
        ),
        (
            r#"{"multipleOf": 0.01}"#,
            "0.07",
            "0.0700000000000000000001",
            "must be a multiple of 0.01",
        ),
        (
            r#"{"type": "number", "maximum": 100}"#,
            "100.00",
            "100.00000000000000001",
            "must be at most 100",
        ),
        (
            r#"{"minimum": 0.10000000000000000001}"#,
            "0.10000000000000000001",
            "0.1",
            "must be at least 0.10000000000000000001",
        ),
        (
            r#"{"exclusiveMinimum": 0}"#,
            "1e-28",
            "-0.0",
            "must be more than 0",
        ),
        (
            r#"{"exclusiveMaximum": 1}"#,
            "0.99999999999999999999",
            "1.0",
            "must be less than 1",
        ),
        (
            r#"{"type": "integer"}"#,
            "2.0",
            "2.00000000000000000001",
            "must be an integer, but has a fraction",
        ),
        (
            r#"{"type": ["integer", "null"]}"#,
            "1e25",
            "2.00000000000000000001",
            "must be null or an integer, but has a fraction",
        ),
        (
            r#"{"const": 1}"#,
            "1.0",
            "1.00000000000000000001",
            "must be `1`",
        ),
        (
            r#"{"uniqueItems": true}"#,
            "[1, 1.00000000000000000001]",
            "[1, 1.0]",
            "must not hold the same item twice",
        ),
        (
            r#"{"anyOf": [{"maximum": 1}, {"enum": [5]}]}"#,
            "5.0",
            "1.00000000000000000001",
            "fits none of the forms that its schema allows",
        ),
        (
            r##"{"$ref": "#/$defs/m", "$defs": {"m": {"maximum": 1}}}"##,
            "1",
            "1.00000000000000000001",
            "must be at most 1",
        ),
        (
            r#"{"type": "number"}"#,
            "1e28",
            "1e400",
            "is a number that does not fit in 28 digits",
        ),
    ] {
        assert_eq!(problems(schema, good), "", "{schema}");
        assert_eq!(problems(schema, bad), format!("`x` {problem}"), "{schema}");
    }
    assert_eq!(
        problems("{}", r#"{"a": [1, 1e400]}"#),
        "`x.a[1]` is a number that does not fit in 28 digits"
    );
}

#[test]
fn formats_and_patterns_are_enforced() {
    for pattern in [r#""^[0-9]{5}$""#, r#""^\\d+$""#, r#""^12345$""#] {
        let schema = format!(r#"{{"type": "string", "pattern": {pattern}}}"#);
        assert_eq!(problems(&schema, r#""12345""#), "");
        for bad in [r#""12345\n""#, r#""١٢٣٤٥""#] {
            assert!(
                problems(&schema, bad).starts_with("`x` must match the pattern `^"),
                "{pattern} {bad}"
            );
        }
    }
    assert_eq!(
        problems(r#"{"format": "email"}"#, r#""nobody""#),
        "`x` must be a valid `email`"
    );
    assert_eq!(
        problems(r#"{"maxLength": 2}"#, r#""é😀x""#),
        "`x` must have at most 2 characters"
    );
}

#[test]
fn a_reply_keeps_other_fields_and_its_keys_are_not_quoted() {
    let output = fields(
        r#"{"rate": {"type": "number"}, "cards": {"type": "object", "additionalProperties": {"properties": {"left": {"minimum": 0}}}}}"#,
    );
    let reply = json(r#"{"rate": 1e400, "cards": {}, "other": 1}"#);
    assert_eq!(output.accept_reply(&reply), Ok(reply));
    let errors = output.accept_reply(&json(r#"{"rate": 1, "cards": {"4111": {"left": -1e400}}}"#));
    assert_eq!(
        shown(&errors.unwrap_err()),
        ["`cards.*.left` is a number that does not fit in 28 digits"]
    );
}

#[test]
fn errors_are_few_short_and_printable() {
    let input =
        Value::map((0..1000).map(|n| (format!("\u{1b}{n}{}", "x".repeat(500)), Value::Null)));
    let errors = shown(&Fields::default().accept(&input).unwrap_err());
    assert_eq!(errors.len(), 20);
    assert!(errors[19].ends_with("(there are more faults than these)"));
    assert!(
        errors
            .iter()
            .all(|error| error.len() < 200 && !error.contains('\u{1b}'))
    );
}

#[test]
fn a_faulty_schema_is_a_finding_and_accepts_nothing() {
    for (schema, path, words) in [
        (
            r#"{"properties": {"zip": {"minLenght": 1}}}"#,
            "x/properties/zip/minLenght",
            "did you mean `minLength`?",
        ),
        (r#""integer""#, "x", "write `{ type: integer }`"),
        (
            r#"{"anyOf": [{}, {"type": "strnig"}]}"#,
            "x/anyOf/1/type",
            "did you mean `string`?",
        ),
        (
            r#"{"type": ["string", null]}"#,
            "x/type",
            "put it in quotes",
        ),
        (r#"{"maximum": "5"}"#, "x/maximum", "must be a number"),
        (r#"{"multipleOf": 0}"#, "x/multipleOf", "above zero"),
        (r#"{"required": true}"#, "x/required", "is required unless"),
        (
            r#"{"format": "emial"}"#,
            "x/format",
            "did you mean `email`?",
        ),
        (
            r#"{"pattern": "(?=a)"}"#,
            "x/pattern",
            "without look-around",
        ),
        (
            r#"{"$ref": "other.json"}"#,
            "x/$ref",
            "this field's own `$defs`",
        ),
        (
            r#"{"items": {"optional": true}}"#,
            "x/items/optional",
            "only on a top-level field",
        ),
        (
            r#"{"type": "string", "default": 1}"#,
            "x/default",
            "must be a string",
        ),
    ] {
        let (fields, findings) =
            Fields::compile(json(&format!(r#"{{"x": {schema}}}"#)).as_map().unwrap());
        let [finding] = findings.as_slice() else {
            panic!("{schema}: {findings:?}")
        };
        assert_eq!(finding.path.join("/"), path);
        assert!(
            format!(
                "{} {}",
                finding.message,
                finding.help.clone().unwrap_or_default()
            )
            .contains(words),
            "{finding:?}"
        );
        assert!(fields.accept(&json(r#"{"x": "a"}"#)).is_err(), "{schema}");
    }
}

#[test]
fn a_schema_that_names_itself_ends() {
    let tree = r##"{"type": "array", "items": {"$ref": "#"}}"##;
    assert_eq!(
        problems(tree, "[[[]], [1]]"),
        "`x[1][0]` must be a list, but is a number"
    );
    let any_json = r##"{"anyOf": [{"type": "number"}, {"type": "array", "items": {"$ref": "#"}},
        {"type": "object", "additionalProperties": {"$ref": "#"}}]}"##;
    assert_eq!(problems(any_json, r#"{"a": [{"b": 1}]}"#), "");
    let links: Vec<_> = (0..500)
        .map(|n| format!(r##""p{n}": {{"$ref": "#"}}"##))
        .collect();
    let node = format!(
        r#"{{"type": "object", "properties": {{{}}}}}"#,
        links.join(",")
    );
    assert_eq!(
        problems(&node, r#"{"p1": {"p2": 1}}"#),
        "`x.p1.p2` must be an object, but is a number"
    );
}

/// `$defs` that are each `link`, with `NEXT` standing for a `$ref` to the one after.
fn chain(length: usize, link: &str) -> String {
    let define = |n: usize| {
        let next = format!(r##"{{"$ref": "#/$defs/d{}"}}"##, n + 1);
        format!(r#""d{n}": {},"#, link.replace("NEXT", &next))
    };
    let defs: String = (0..length).map(define).collect();
    format!(r##"{{"$ref": "#/$defs/d0", "$defs": {{{defs} "d{length}": {{"maximum": 1}}}}}}"##)
}

#[test]
fn a_schema_is_limited_with_its_references_written_out() {
    let doubling = r#"{"allOf": [NEXT, NEXT]}"#;
    assert!(problems(&chain(11, doubling), "2").starts_with("`x` must be at most 1"));
    assert_eq!(problems(&chain(98, "NEXT"), "2"), "`x` must be at most 1");
    let (large, endless) = ("the limit of 10,000 parts", "leads back to itself");
    for (schema, expected) in [
        (&*chain(30, doubling), large),
        (
            &chain(30, r#"{"properties": {"a": NEXT, "b": NEXT}}"#),
            large,
        ),
        (&chain(30, r#"{"if": NEXT, "then": NEXT}"#), large),
        (
            r##"{"items": {"$ref": "#"}, "contains": {"$ref": "#"}}"##,
            large,
        ),
        (&chain(5000, "NEXT"), "the limit of 100 levels"),
        (r##"{"$ref": "#"}"##, endless),
        (
            r##"{"items": {"$ref": "#/$defs/a"}, "$defs": {"a": {"not": {"$ref": "#/$defs/a"}}}}"##,
            endless,
        ),
        (
            r##"{"$ref": "#/$defs/%61", "$defs": {"%61": {}, "a": {"$ref": "#"}}}"##,
            "own `$defs`",
        ),
    ] {
        let (_, findings) = Fields::compile(&Map::from([("x".to_owned(), json(schema))]));
        assert!(findings[0].message.contains(expected), "{findings:?}");
    }
}

#[test]
fn schemas_give_types() {
    let ty = |schema: &str| {
        fields(&format!(r#"{{"x": {schema}}}"#))
            .field_ty("x")
            .cloned()
            .unwrap()
    };
    assert_eq!(ty(r#"{"type": "object"}"#), Type::map(Type::Any));
    assert_eq!(
        ty(r#"{"type": "object", "additionalProperties": {"type": "number"}}"#),
        Type::map(Type::Number)
    );
    assert_eq!(
        ty(r#"{"properties": {"a": {"type": "boolean"}}, "required": ["a"]}"#),
        Type::object([("a", Type::Bool)])
    );
    assert_eq!(
        ty(r#"{"oneOf": [{"type": "string"}, {"type": "null"}]}"#).to_string(),
        "a string or null"
    );
}

#[test]
fn arguments_are_checked_before_a_run() {
    let text = |scalar: &str| Source::Text(scalar.to_owned(), 0..0);
    let check = |field: &str, source: Source| {
        let argument = Template::compile(&source).unwrap();
        shown(&fields(ORDER).check_argument(field, &argument, &argument.check(&Env::default()).ty))
    };
    assert_eq!(check("id", text("${{ now }}")), [""; 0]);
    assert_eq!(
        check("id", text("${{ 1 + 1 }}")),
        ["`id` must be a string, but this is an integer"]
    );
    assert_eq!(
        check("speed", text("quick")),
        ["`speed` must be one of `\"slow\"`, `\"fast\"`"]
    );
    let line = Source::Map(vec![
        ("sky".into(), 0..0, text("${{ 'a' }}")),
        ("count".into(), 0..0, text("${{ true }}")),
    ]);
    assert_eq!(
        check("lines", Source::List(vec![line])),
        [
            "`lines[…].count` must be an integer, but this is a boolean",
            "`lines[…].sky` is not a known field; did you mean `sku`?",
            "`lines[…].sku` is required, but is missing",
        ]
    );
}
