//! Reading a document, and its limits.

use interlock_import::{Error, MAX_DOCUMENT_BYTES, Options, Source};

use crate::rig::*;

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let drafted = Source::openapi(bytes.as_ref()).and_then(|it| it.draft(&Options::default()));
    drafted.unwrap_err().to_string()
}

#[test]
fn json_and_yaml_give_the_same_however_they_were_saved() {
    let plain = operation("get", "{ summary: Things }").yaml;
    for text in [
        "\u{feff}\r\n{\r\n\t\"openapi\": \"3.1.0\", \"paths\": {\"\\/things\": {\"get\": {\"summary\": \"Things\"}}}}",
        "\u{feff}# A note.\r\n---\r\nopenapi: 3.0\r\nx-a: &a { summary: Things }\r\npaths:\r\n  /things:\r\n    get:\r\n      <<: *a\r\n",
    ] {
        let source = Source::openapi(text.as_bytes()).unwrap();
        assert_eq!(draft_with(&source, &Options::default()).yaml, plain);
    }
}

#[test]
fn what_is_no_usable_document_is_refused_with_the_cause() {
    for (text, words) in [
        (&b"swagger: '2.0'"[..], "Swagger 2.0; convert it"),
        (b"openapi: 4.0.0", "only 3.0 and 3.1"),
        (b" \n", "it is empty"),
        (b"// Exported.\n{}", "JSON: line 1 has a comment"),
        (b"{\n  /* Old. */\n}", "JSON: line 2 has a comment"),
        (
            b"openapi:\xc2\xa03.1.0\ninfo: {}",
            "no-break space (U+00A0) on line 1",
        ),
        (
            b"{\n\"openapi\":\xc2\xa03}",
            "no-break space (U+00A0) on line 2",
        ),
        (b"<html></html>", "no `openapi` key"),
        (b"openapi: 3.1.0", "no operations"),
        (b"{\n\"openapi\": 3,\n}", "JSON: trailing comma at line 3"),
        (b"{\"a\": 1, \"a\": 2}", "`a` is given twice"),
        (b"a: 1\nb: [\n", "as YAML"),
        (b"\xff\xfea\0", "not UTF-8"),
    ] {
        assert!(refusal(text).contains(words), "{}", refusal(text));
    }
}

#[test]
fn size_depth_and_aliases_have_limits() {
    assert!(refusal(vec![b' '; MAX_DOCUMENT_BYTES + 1]).contains("64 MiB"));
    assert!(refusal("{\"a\":".repeat(100_000)).contains("recursion limit"));
    assert!(refusal(format!("a: {}", "[".repeat(100_000))).contains("as YAML"));
    let levels = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    assert!(refusal(format!("a0: &a0 x\n{}", String::from_iter(levels))).contains("as YAML"));
    let paths = Vec::from_iter((0..=20_000).map(|n| format!(r#""/{n}": {{"put": {{}}}}"#)));
    let many = format!(
        r#"{{"openapi": "3.1.0", "paths": {{{}}}}}"#,
        paths.join(",")
    );
    assert!(refusal(many).contains("20,000 operations"));
}

/// `count` operations take `#/s/0`, and each schema is made of the next as `link` says.
fn chained(count: usize, length: usize, link: &str) -> String {
    let schemas = (1..=length).map(|n| link.replace("NEXT", &format!("{{ $ref: '#/s/{n}' }}")));
    let paths =
        (0..count).map(|n| format!("/{n}: {{ put: {{ requestBody: {{ $ref: '#/b' }} }} }}"));
    format!(
        "b: {{ content: {{ application/json: {{ schema: {{ $ref: '#/s/0' }} }} }} }}\ns: [{}, {{}}]\npaths: {{ {} }}",
        Vec::from_iter(schemas).join(","),
        Vec::from_iter(paths).join(",")
    )
}

#[test]
fn references_cannot_multiply_without_end() {
    let doubling = draft(&chained(1, 30, "{ allOf: [NEXT, NEXT] }"));
    assert!(why_left_out(&doubling).contains("100,000 keys"));
    assert!(why_left_out(&draft(&chained(1, 100, "NEXT"))).contains("nest deeper"));
    let wide = draft(&chained(
        1,
        60,
        "{ properties: { a: NEXT, b: NEXT, c: NEXT } }",
    ));
    assert!(
        (30..200).contains(&wide.yaml.matches("type: object").count()),
        "{}",
        wide.yaml
    );

    let heavy = format!(
        "{{ allOf: [NEXT, NEXT], examples: [{}] }}",
        "0,".repeat(2000)
    );
    let error = source(&chained(200, 10, &heavy)).draft(&Options::default());
    assert_eq!(error.unwrap_err(), Error::TooMuchWork);
}

#[test]
fn a_draft_never_outgrows_the_limit_of_a_catalogue() {
    let values = Vec::from_iter((0..100).map(|n| format!("a{n:0999}"))).join(",");
    let large = chained(11, 1, &format!("{{ enum: [{values}] }}"));
    assert_eq!(
        source(&large).draft(&Options::default()).unwrap_err(),
        Error::CatalogueTooLarge
    );
}
