//! What the tests share.

use std::sync::Arc;

use interlock_core::Value;
use interlock_import::{Draft, Effect, Options, Source};
use interlock_spec::{Catalogue, Checked, SourceFile, Sources, check};

const SETTINGS: &str = "backends: { api: { url: 'http://localhost' } }
mcp_servers: { bank: { command: [bank] } }";

/// `rest` is YAML, without `openapi`.
pub fn source(rest: &str) -> Source {
    Source::openapi(format!("openapi: 3.0.3\n{rest}").as_bytes()).unwrap()
}

pub fn draft(rest: &str) -> Draft {
    draft_with(&source(rest), &Options::default())
}

pub fn draft_with(source: &Source, options: &Options) -> Draft {
    let draft = source.draft(options).unwrap();
    finished(&draft);
    draft
}

/// Of a document whose one operation is `method` at `/things`.
pub fn operation(method: &str, operation: &str) -> Draft {
    draft(&format!(
        "paths: {{ /things: {{ {method}: {operation} }} }}"
    ))
}

pub fn only(names: &[&str]) -> Options {
    Options {
        only: names.iter().map(|name| name.to_string()).collect(),
        ..Options::default()
    }
}

pub fn drafted(draft: &Draft) -> Vec<&str> {
    let kept = draft.operations.iter().filter(|it| it.left_out.is_none());
    kept.map(|it| it.name.as_str()).collect()
}

pub fn why_left_out(draft: &Draft) -> &str {
    let why = draft
        .operations
        .iter()
        .find_map(|it| it.left_out.as_deref());
    why.unwrap_or_else(|| panic!("nothing was left out of:\n{}", draft.yaml))
}

pub fn json(text: &str) -> Value {
    Value::parse(text.as_bytes()).unwrap()
}

pub fn checked(settings: &str, tools: &str) -> Checked {
    let file = |text: &str| SourceFile {
        text: text.to_owned(),
        ..SourceFile::default()
    };
    check(&Sources {
        settings: file(settings),
        tools: Some(file(tools)),
        workflows: Vec::new(),
    })
}

/// Sees that the draft lacks only each write's `lock` and `requires`, and loads it with them.
pub fn finished(draft: &Draft) -> Arc<Catalogue> {
    let settings = draft.settings.as_deref().unwrap_or(SETTINGS);
    let kept = draft.operations.iter().filter(|it| it.left_out.is_none());
    let writes = kept.filter(|it| it.effect == Effect::Write);
    let owed = writes.flat_map(|it| {
        ["lock", "requires"].map(|key| format!("the write `{}` has no `{key}`", it.name))
    });
    let found = checked(settings, &draft.yaml).diagnostics.into_iter();
    assert_eq!(
        Vec::from_iter(found.map(|it| it.message)),
        Vec::from_iter(owed),
        "{settings}\n{}",
        draft.yaml
    );
    let rules = "\n  effect: write\n  lock: all\n  requires: []\n";
    let checked = checked(settings, &draft.yaml.replace("\n  effect: write\n", rules));
    assert_eq!(checked.diagnostics, [], "{}", draft.yaml);
    checked.catalogue.unwrap()
}
