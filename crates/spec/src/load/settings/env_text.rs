//! Loads text that may hold `${{ env.NAME }}`.

use crate::expr::is_word;
use crate::report::Report;
use crate::rules::{wrong_value, yaml_syntax};
use crate::yaml::Node;
use crate::{EnvPart, EnvText};

/// No message here quotes the value, which may be a secret.
pub(super) fn env_text(report: &mut Report, node: &Node) -> Option<EnvText> {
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

/// As `env_text`, for a secret or an id.
pub(super) fn credential(report: &mut Report, node: &Node) -> Option<EnvText> {
    if node.text()?.trim().is_empty() {
        let help = "read it from the environment, as `${{ env.NAME }}`";
        wrong_value::report(report, node, "this value is empty", help);
    }
    env_text(report, node)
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
