//! Parameters, bodies and replies.

use insta::assert_snapshot;

use crate::rig::*;

#[test]
fn parameters_come_from_the_path_and_the_operation_in_any_style() {
    let draft = draft(
        "paths:
  /shops/{shop-id}/orders/{id}/{undeclared}:
    parameters:
      - { name: shop-id, in: path, schema: { type: integer } }
      - { name: limit, in: query, required: true, schema: { type: string } }
    get:
      operationId: getOrder
      parameters:
        - $ref: '#/components/parameters/a~1b'
        - { name: id, in: path, schema: { type: string, nullable: true } }
        - { name: id, in: query, schema: { type: integer } }
        - { name: tag, in: query, schema: { type: array, items: { type: string } } }
        - { name: fields, in: query, explode: false, schema: { type: array } }
        - { name: expand, in: query, style: deepObject, schema: { type: array, items: { type: string } } }
        - { name: page, in: query, style: deepObject, schema: { properties: { size: { type: integer } } } }
        - { name: filter, in: query, content: { application/json: {} } }
        - { name: X-Trace, in: header }
components:
  parameters:
    a/b: { name: limit, in: query, description: 'How many. At most 9.', schema: { type: integer, default: 5 } }",
    );
    assert_snapshot!(draft.yaml);
}

#[test]
fn the_path_keeps_a_name_that_the_body_has_too() {
    let draft = draft(
        "paths:
  /orders/{id}:
    put:
      parameters:
        - { name: reason, in: query, required: true, schema: { type: string } }
        - { name: notify, in: query, schema: { type: boolean } }
      requestBody:
        content:
          application/json; charset=utf-8:
            schema:
              required: [id, created]
              properties:
                id: { type: integer }
                reason: { type: string, default: none }
                created: { type: string, readOnly: true }
      responses: { 204: { description: Done } }",
    );
    assert_snapshot!(draft.yaml);
}

#[test]
fn forms_lists_and_bodies_without_fields() {
    let draft = draft(
        "paths:
  /refunds:
    post:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            encoding: { metadata: { style: deepObject } }
            schema:
              properties:
                amount: { type: integer }
                metadata: { type: object }
                repeated: { type: array }
    put:
      requestBody: { content: { application/json: { schema: { type: array, items: { type: string } } } } }
      responses:
        2XX: { content: { application/hal+json: { schema: { items: { properties: { id: { type: string } } } } } } }",
    );
    assert_snapshot!(draft.yaml);
}

#[test]
fn a_reply_has_only_the_fields_that_every_success_has() {
    let object = |field| {
        format!(
            "{{ content: {{ application/json: {{ schema: {{ required: [{field}], properties: {{ {field}: {{ type: string }} }} }} }} }} }}"
        )
    };
    let (id, job) = (object("id"), object("job"));
    let either = operation(
        "post",
        &format!("{{ responses: {{ 200: {id}, 202: {job} }} }}"),
    );
    assert!(either.yaml.contains(
        "id: { type: string, optional: true }\n    job: { type: string, optional: true }"
    ));
    for other in ["204: {}", "202: { $ref: '#/nowhere' }"] {
        let draft = operation(
            "post",
            &format!("{{ responses: {{ 200: {id}, {other} }} }}"),
        );
        assert!(
            draft.yaml.contains("effect") && !draft.yaml.contains("output"),
            "{draft:?}"
        );
    }
}

#[test]
fn what_cannot_be_expressed_is_left_out_with_the_reason() {
    let body = |media, schema| {
        format!("{{ requestBody: {{ content: {{ {media}: {{ schema: {schema} }} }} }} }}")
    };
    let needing = |more| format!("{{ parameters: [{{ name: a, required: true, {more} }}] }}");
    let reply = |media| {
        format!(
            "{{ responses: {{ 200: {{ content: {{ '{media}': {{ schema: {{ type: string }} }} }} }} }} }}"
        )
    };
    for (method, written, why) in [
        ("head", "{}".to_owned(), "cannot send HEAD"),
        ("post", "{ $ref: other.yaml }".to_owned(), "is a `$ref`"),
        (
            "post",
            body("multipart/form-data", "{}"),
            "body is `multipart/form-data`",
        ),
        (
            "patch",
            body("application/json-patch+json", "{}"),
            "json-patch",
        ),
        (
            "post",
            body("application/json", "{ $ref: 'http://localhost/a.json' }"),
            "is not fetched",
        ),
        (
            "post",
            body("application/json", "{ $ref: '#/gone' }"),
            "leads nowhere",
        ),
        (
            "delete",
            body("application/json", "{ required: [ids] }"),
            "cannot send with DELETE",
        ),
        (
            "post",
            body(
                "application/x-www-form-urlencoded",
                "{ required: [a], properties: { a: { type: array } } }",
            ),
            "requires `a`, in a style",
        ),
        (
            "post",
            body(
                "application/json",
                "{ required: ['${{ a }}'], properties: { '${{ a }}': {} } }",
            ),
            "cannot be an argument's",
        ),
        ("get", needing("in: cookie"), "a cookie"),
        (
            "get",
            needing("in: query, schema: { type: object }"),
            "no plain value",
        ),
        (
            "post",
            needing("in: query, schema: { type: array }"),
            "no plain value",
        ),
        ("post", needing("in: body"), "no place that OpenAPI 3 has"),
        (
            "get",
            reply("application/pdf"),
            "reply is `application/pdf`",
        ),
        ("post", reply("*/*"), "text or a file"),
        ("post", "{ responses: { 303: {} } }".to_owned(), "redirect"),
    ] {
        let draft = operation(method, &written);
        assert_eq!(draft.yaml, "");
        assert!(why_left_out(&draft).contains(why), "{draft:?}");
    }
    for (paths, why) in [
        ("/a/../things: { get: {} }", "would fail the check"),
        ("'/a/{b': { get: {} }", "leaves a `{` open"),
        ("/a: { $ref: a.yaml }", "is not fetched"),
        ("/a: { $ref: '#/paths/~1a' }", "in a circle"),
        (
            "'/{a}': { get: { parameters: [{ name: a, in: path, style: matrix }] } }",
            "no plain value",
        ),
    ] {
        let draft = draft(&format!("paths: {{ {paths} }}"));
        assert!(why_left_out(&draft).contains(why), "{draft:?}");
    }
}
