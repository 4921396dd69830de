//! Any text as a template, and as a string inside one.

#![no_main]

use std::sync::LazyLock;

use interlock_core::{Time, Value};
use interlock_spec::{Scope, Template, fuzzing};

const SECRET: &str = "hunter2";
/// The seeds name these fields.
static INPUT: LazyLock<Value> = LazyLock::new(|| {
    let json = r#"{"id": "A1", "order_id": "${{ 1 }}", "amount": 30.20, "count": 3, "tags": ["b", "a"],
        "secret": "hunter2", "status": "shipped", "placed": "2027-01-01T18:00:00+08:00",
        "extra": {"z": 1, "a": "600", "nothing": null, "wide": 0.1234567890123456789012345678901, "vast": 1e400},
        "items": [{"sku": "x", "price": 11.85}, {"sku": "y", "price": 18.35}]}"#;
    Value::parse(json.as_bytes()).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    a_quoted_string_is_only_data(text);
    let Some(template) = compile(text) else {
        return;
    };
    let value = match evaluate(&template) {
        Ok(value) => value,
        Err(error) => return assert!(text.contains(SECRET) || !error.contains(SECRET), "{error}"),
    };
    if !text.contains("${{") {
        return assert_eq!(value, text.into());
    }
    // The line break that ends a block scalar is dropped after a lone expression.
    if !text.ends_with('\n') {
        let enclosed = evaluate(&compile(&format!("<{text}>")).unwrap());
        assert_eq!(enclosed, Ok(format!("<{}>", value.to_text()).into()));
    }
    // Budgets and `same` go by the canonical form, so it must mean what the text does. That of
    // joined text is no expression, and its brackets may pass the limit.
    if let Some(again) = compile(&format!("${{{{ {} }}}}", template.canonical())) {
        assert_eq!(evaluate(&again), Ok(value), "{}", template.canonical());
    }
});

fn a_quoted_string_is_only_data(text: &str) {
    let quoted = serde_json::to_string(text).unwrap();
    if quoted.len() < 8 << 10 {
        let template = compile(&format!("<${{{{ {quoted} }}}}>")).expect("a string is refused");
        assert_eq!(evaluate(&template), Ok(format!("<{text}>").into()));
    }
}

fn compile(text: &str) -> Option<Template> {
    let (template, places) = fuzzing::template(text);
    assert!(
        template.is_some() || !places.is_empty(),
        "it is refused without a word"
    );
    for place in places {
        assert!(
            text.get(place.clone()).is_some(),
            "a finding points at {place:?}"
        );
    }
    template
}

fn evaluate(template: &Template) -> Result<Value, String> {
    let scope = Scope::at(Time::from_millis(1_800_000_000_000)).with("input", &INPUT);
    template.evaluate(&scope).map_err(|error| error.to_string())
}
