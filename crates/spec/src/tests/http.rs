//! The keys of `http` that shape a request and read its reply.

use interlock_core::Value;

use crate::testing::*;
use crate::yaml::normalised;
use crate::{Catalogue, Sources, check};

const WRITE: [&str; 2] = ["lock: 'a:${{ args.id }}'", "requires: []"];

fn json(text: &str) -> Value {
    Value::parse(text.as_bytes()).unwrap()
}

#[test]
fn each_key_sees_only_its_own_names() {
    for (keys, found) in [
        ("send: { a: '${{ args.id }}', b: '${{ call.key }}' }", ""),
        ("send: { a: '${{ now }}' }", "E021"),
        ("send: { a: '${{ caller.subject }}' }", "E021"),
        ("send: { a: '${{ args.di }}' }", "E022"),
        ("send: { a: args.id }", "E026"),
        ("result: '${{ reply.data }}'", ""),
        ("result: reply.data", "E026"),
        ("result: '${{ args.id }}'", "E021"),
        ("result: { at: '${{ now }}' }", "E021"),
        ("error_if: reply.id != args.id", ""),
        ("retry_if: timestamp(reply.at) < now", "E021"),
        ("unknown_if: result.late", "E021"),
        ("fail_if: args.id", "E024"),
    ] {
        assert_eq!(tool_codes(&sending("write", keys, &WRITE)), found, "{keys}");
    }
    let read = sending("read", "send: ['${{ args.id }}', '${{ call.key }}']", &[]);
    assert_eq!(tool_codes(&read), "E021");
}

#[test]
fn a_form_or_a_query_is_made_of_plain_fields() {
    for (method, keys, found) in [
        ("POST", "send: [1]", ""),
        ("POST", "body: form, send: [1]", "E024"),
        ("DELETE", "send: '${{ args.id }}'", "E024"),
        ("DELETE", "send: '${{ args }}', body: form", ""),
        ("DELETE", "body: json", "E008"),
        ("POST", "body: form, send: { a: [{ 'b[c]': 1 }] }", "E006"),
        ("POST", "body: xml", "E006"),
    ] {
        let tool = sending("write", keys, &WRITE).replace("POST", method);
        assert_eq!(tool_codes(&tool), found, "{method} {keys}");
    }
}

#[test]
fn the_key_of_an_idempotent_write_goes_somewhere() {
    let keyed = [WRITE[0], WRITE[1], "idempotency: { lifetime: 1h }"];
    for (keys, found) in [
        ("send: { key: 'k-${{ call.key }}' }", ""),
        ("send: { key: '${{ has(call.key) }}' }", "E005"),
        ("send: { key: fixed }", "E005"),
        ("body: json", "E005"),
    ] {
        assert_eq!(tool_codes(&sending("write", keys, &keyed)), found, "{keys}");
    }
}

#[test]
fn a_result_that_is_written_out_gives_the_output() {
    let output = ["output: { n: { type: number } }"];
    for (result, found) in [
        ("{ n: '${{ reply.a }}' }", ""),
        ("'${{ reply.a }}'", ""),
        ("{ m: '${{ reply.a }}' }", "E024"),
        ("{ n: 'a${{ reply.a }}' }", "E024"),
    ] {
        let tool = sending("read", &format!("result: {result}"), &output);
        assert_eq!(tool_codes(&tool), found, "{result}");
    }
}

#[test]
fn an_absent_argument_leaves_its_field_out_but_no_item_or_text() {
    let payload = |send: &str| {
        let text = tool("notify", &[]).replace("/t", &format!("/t, send: {send}"));
        let catalogue = Catalogue::restore(&text).unwrap();
        let http = catalogue.tools["t"].http().unwrap();
        http.payload(&json(r#"{"id": "A"}"#), None).ok()
    };
    assert_eq!(
        payload("{ a: '${{ args.note }}', b: [{ c: '${{ args.note }}', d: '${{ args.id }}' }] }"),
        Some(json(r#"{"b": [{"d": "A"}]}"#))
    );
    assert_eq!(payload("{ a: ['${{ args.note }}', 1] }"), None);
    assert_eq!(payload("{ a: 'Note: ${{ args.note }}' }"), None);
}

#[test]
fn the_manuals_examples_pass_the_check() {
    let page = normalised(include_str!("../../../../docs/http.md"));
    let blocks = page.split("```yaml\n").skip(1);
    let tools = String::from_iter(blocks.map(|rest| rest.split_once("```").unwrap().0));
    let settings = "backends: { shop: &a { url: 'https://a.example' }, payments: *a }";
    let checked = check(&Sources {
        tools: Some(file("tools.yaml", &tools)),
        ..with_settings(settings)
    });
    assert_eq!(checked.diagnostics, []);
    assert_eq!(checked.catalogue.unwrap().tools.len(), 3);
}
