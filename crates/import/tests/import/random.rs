//! Documents made at random from schemas that refer to each other, and from hostile words.

use interlock_core::Value;
use interlock_import::{Options, Source};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::rig::*;

#[rustfmt::skip]
const WORDS: [&str; 37] = [
    "id", "id", "body", "query", "amount", "in", "true", "No", "null", "007", "1e3", "", " a ", "a b", "a: b", "a #b",
    "a, b", "{a}", "page[size]", "*a", "&a", "!a", "- a", "<<", "订单", "a\\\"'", "a\tb", "args.id",
    "${{ env.HOME }}", "a\n  lock: x\n  requires: []", "a\r  effect: read", "a\u{85}b: 1", "a\u{2028}b: 1",
    "\u{202e}\u{feff}\0\u{e0041}", "Idempotency-Key", "$serde_json::private::a", "optional",
];

fn word() -> impl Strategy<Value = &'static str> {
    select(&WORDS[..])
}

fn schema() -> BoxedStrategy<Json> {
    let kind = select(
        &[
            "string", "integer", "number", "boolean", "object", "array", "null", "file",
        ][..],
    );
    let leaf = prop_oneof![
        (kind.clone(), any::<bool>(), word()).prop_map(|(kind, flag, word)| json!({ "type": kind, "nullable": flag, "description": word, "default": word })),
        (kind, vec(word(), 0..3)).prop_map(|(kind, words)| json!({ "type": [kind, "string"], "enum": words })),
        (word(), word()).prop_map(|(a, b)| json!({ "pattern": a, "format": b, "minimum": a, "maxLength": -1, "multipleOf": 0 })),
        (0..3).prop_map(|n| json!({ "$ref": format!("#/s/{n}") })),
        Just(json!({ "type": "string", "format": "password", "readOnly": true })),
        any::<bool>().prop_map(Json::from),
    ];
    let nested = leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            3 => (btree_map(word(), inner.clone(), 0..4), vec(word(), 0..4)).prop_map(|(fields, required)| json!({ "properties": fields, "required": required })),
            1 => inner.clone().prop_map(|items| json!({ "items": items })),
            2 => (select(&["allOf", "oneOf", "anyOf"][..]), vec(inner, 0..3)).prop_map(|(key, parts)| json!({ key: parts })),
        ]
    });
    nested.boxed()
}

fn any_operation() -> impl Strategy<Value = Json> {
    let place = select(&["path", "query", "query", "header"][..]);
    let style = select(&["form", "simple", "deepObject"][..]);
    let parameter = (word(), place, style, prop::bool::weighted(0.2), schema()).prop_map(|(name, place, style, required, schema)| {
        json!({ "name": name, "in": place, "style": style, "required": required, "schema": schema, "description": name })
    });
    let media = select(
        &[
            "application/json",
            "application/json",
            "application/x-www-form-urlencoded",
        ][..],
    );
    (
        word(),
        word(),
        vec(parameter, 0..4),
        media,
        schema(),
        schema(),
    )
        .prop_map(|(id, summary, parameters, media, body, reply)| {
            json!({
                "operationId": id, "summary": summary, "parameters": parameters,
                "requestBody": { "content": { media: { "schema": body } } },
                "responses": { "200": { "content": { "application/json": { "schema": reply } } } },
            })
        })
}

fn document() -> impl Strategy<Value = Json> {
    let path = select(
        &[
            "/a",
            "/a/{id}",
            "/{in}/{a b}/{id}.{id}",
            "/{body}?x=1",
            "/{订单}",
        ][..],
    );
    let methods = btree_map(
        select(&["get", "post", "put", "delete"][..]),
        any_operation(),
        1..3,
    );
    (btree_map(path, methods, 1..3), vec(schema(), 3), word()).prop_map(|(paths, schemas, word)| {
        json!({ "openapi": "3.1.0", "info": { "title": word }, "servers": [{ "url": word }], "paths": paths, "s": schemas })
    })
}

#[test]
fn whatever_is_drafted_lacks_only_lock_and_requires() {
    let (kept, all) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let config = Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    };
    proptest!(config, |(document in document())| {
        let source = Source::openapi(document.to_string().as_bytes()).unwrap();
        let draft = draft_with(&source, &Options::default());
        // The checker's last word would hide a fault in the drafting.
        let mut reasons = draft.operations.iter().filter_map(|it| it.left_out.as_ref());
        prop_assert_eq!(reasons.find(|why| why.contains("would fail the check")), None);
        let settings = draft.settings.clone().unwrap_or_default();
        prop_assert!(!settings.contains("env.HOME"));
        kept.set(kept.get() + drafted(&draft).len());
        all.set(all.get() + draft.operations.len());
    });
    assert!(kept.get() > all.get() / 3, "{kept:?} of {all:?}");
}

#[test]
fn a_value_from_the_document_comes_back_exactly() {
    let schema = json!({ "enum": &WORDS[..] });
    let body = json!({ "content": { "application/json": { "schema": schema } } });
    let document =
        json!({ "openapi": "3.1.0", "paths": { "/a": { "put": { "requestBody": body } } } });
    let source = Source::openapi(document.to_string().as_bytes()).unwrap();
    let catalogue = finished(&source.draft(&Options::default()).unwrap());
    let (_, loaded) = catalogue.tools["put_a"].input.schemas().next().unwrap();
    assert_eq!(
        loaded.get("enum"),
        Some(&Value::list(WORDS[1..].iter().map(|it| Value::from(*it))))
    );
}
