//! Loads `interlock.yaml`.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{duration, every, if_given};
use crate::expr::is_word;
use crate::grammar::{self, SETTINGS};
use crate::report::Report;
use crate::rules::{bad_name, repeated_key, wrong_value, yaml_syntax};
use crate::yaml::Node;
use crate::{Backend, EnvPart, EnvText, Settings};

const DEFAULT_LOCK_TIMEOUT: Duration = Duration::from_hours(24);

pub(crate) fn settings(report: &mut Report) -> (Node, Option<Settings>) {
    let tree = grammar::read(report, &SETTINGS);
    let backends = tree.get("backends").map_or(&[][..], Node::entries).iter();
    let backends = backends.map(|(name, node)| Some((name.to_string(), backend(report, node)?)));
    let settings = every(backends).zip(if_given(&tree, "lock_timeout", duration));
    let settings = settings.map(|(backends, lock_timeout)| Settings {
        backends,
        lock_timeout: lock_timeout.unwrap_or(DEFAULT_LOCK_TIMEOUT),
    });
    (tree, settings)
}

fn backend(report: &mut Report, node: &Node) -> Option<Backend> {
    let url = node.get("url").and_then(|node| url(report, node));
    let headers = if_given(node, "headers", |node| headers(report, node));
    Some(Backend {
        url: url?,
        headers: headers?.unwrap_or_default(),
    })
}

fn url(report: &mut Report, node: &Node) -> Option<EnvText> {
    let url = env_text(report, node)?;
    let written = node.text()?;
    let after_scheme = ["http://", "https://"].map(|scheme| written.strip_prefix(scheme));
    let has_host = |rest: &&str| !rest.is_empty() && !rest.starts_with('/');
    let begins_well = written.starts_with("${{") || after_scheme.iter().flatten().any(has_host);
    let is_stray = |part: &EnvPart| matches!(part, EnvPart::Text(t) if t.contains([' ', '?', '#']));
    if !begins_well || url.parts.iter().any(is_stray) {
        let help =
            "begin it with `https://` or `http://` and a host, and leave out spaces, `?` and `#`";
        wrong_value::report(report, node, "`url` is not a server's address", help);
    }
    Some(url)
}

fn headers(report: &mut Report, node: &Node) -> Option<BTreeMap<String, EnvText>> {
    repeated_key::check_headers(report, node);
    every(node.entries().iter().map(|(name, value)| {
        bad_name::check_header(report, name, value.key.clone());
        Some((name.to_string(), env_text(report, value)?))
    }))
}

/// No message here quotes the value, which may be a secret.
fn env_text(report: &mut Report, node: &Node) -> Option<EnvText> {
    let text = node.text()?;
    yaml_syntax::check_cut_text(report, node);
    if text.contains(char::is_control) {
        let message = "this value holds a line break or another control character";
        wrong_value::report(report, node, message, "write it on one line");
    }
    let parts = env_parts(text);
    if parts.is_none() {
        let message = "`${{ }}` can only read the environment here";
        wrong_value::report(report, node, message, "write it as `${{ env.NAME }}`");
    }
    Some(EnvText { parts: parts? })
}

fn env_parts(mut text: &str) -> Option<Vec<EnvPart>> {
    let literal = |text: &str| (!text.is_empty()).then(|| EnvPart::Text(text.to_owned()));
    let mut parts = Vec::new();
    while let Some((before, rest)) = text.split_once("${{") {
        let (inside, after) = rest.split_once("}}")?;
        let name = inside.trim().strip_prefix("env.");
        let name = name.filter(|name| is_word(name))?;
        parts.extend(literal(before));
        parts.push(EnvPart::Variable(name.to_owned()));
        text = after;
    }
    parts.extend(literal(text));
    Some(parts)
}
