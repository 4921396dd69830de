//! Loads `skills` and `model`.

use super::env_text::{credential, env_text};
use super::{address, names};
use crate::load::{count, duration, every, if_given, owned};
use crate::report::Report;
use crate::rules::{bad_name, missing_key, out_of_range, pointless_key, wrong_value};
use crate::yaml::Node;
use crate::{Embedding, EnvPart, EnvText, Model, ModelKind, SkillSettings};

const MAX_TOKENS: u32 = 1024;
const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(60);

pub(super) fn skills(report: &mut Report, settings: &Node) -> Option<SkillSettings> {
    let Some(node) = settings.get("skills") else {
        return Some(SkillSettings::default());
    };
    missing_key::check_model(report, settings, node);
    out_of_range::check_receivers(report, "libraries", node.entries_of("libraries"));
    for (name, library) in node.entries_of("libraries") {
        bad_name::check_library(report, name, library.key.clone());
    }
    let by_name = |key| {
        let entries = node.entries_of(key).iter();
        every(entries.map(|(name, value)| Some((name.to_string(), owned(value.text())?))))
    };
    let embedding = if_given(node, "embedding", |node| embedding(report, node));
    Some(SkillSettings {
        libraries: by_name("libraries")?,
        versions: by_name("versions")?,
        persona: owned(node.text_of("persona").map(str::trim)),
        constraints: if_given(node, "constraints", names)?.unwrap_or_default(),
        legacy_prompt: owned(node.text_of("legacy_prompt").map(str::trim)),
        embedding: embedding?.unwrap_or_default(),
        route_with_model: node.text_of("route_with_model") == Some("true"),
    })
}

fn embedding(report: &mut Report, node: &Node) -> Option<Embedding> {
    match node.text() {
        Some("standard") => Some(Embedding::Standard),
        Some("none") => Some(Embedding::None),
        Some(_) => {
            let message = "`embedding` must be `standard`, `none` or a folder";
            wrong_value::report(
                report,
                node,
                message,
                "write a folder as `{ folder: PATH }`",
            );
            None
        }
        None => owned(node.text_of("folder")).map(Embedding::Folder),
    }
}

pub(super) fn model(report: &mut Report, node: &Node) -> Option<Model> {
    pointless_key::check_model(report, node);
    let url = if_given(node, "url", |node| address::backend(report, node));
    let key = if_given(node, "key", |node| credential(report, node));
    let name = node.get("name").and_then(|node| {
        if node.text()?.trim().is_empty() {
            wrong_value::report(report, node, "`name` is empty", "give the model's name");
        }
        env_text(report, node)
    });
    let (kind, address) = match node.text_of("kind")? {
        "openai" => (ModelKind::OpenAi, "https://api.openai.com/v1"),
        _ => (ModelKind::Anthropic, "https://api.anthropic.com/v1"),
    };
    let parts = vec![EnvPart::Text(address.to_owned())];
    Some(Model {
        kind,
        url: url?.unwrap_or(EnvText { parts }),
        name: name?,
        key: key?,
        max_tokens: if_given(node, "max_tokens", count)?.unwrap_or(MAX_TOKENS),
        timeout: if_given(node, "timeout", duration)?.unwrap_or(TIMEOUT),
        calls_by_schema: node.text_of("calls") == Some("schema"),
    })
}
