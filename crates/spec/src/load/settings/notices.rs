//! Loads `callbacks` and `chat`.

use std::collections::{BTreeMap, BTreeSet};

use super::env_text::credential;
use super::{address, by_name, filled, names};
use crate::load::if_given;
use crate::report::Report;
use crate::rules::{bad_name, missing_key, out_of_range, pointless_key, wrong_value};
use crate::yaml::Node;
use crate::{Callback, CallbackEvent, Chat, ChatKind, EnvPart, EnvText, Language};

pub(super) fn callbacks(report: &mut Report, tree: &Node) -> Option<BTreeMap<String, Callback>> {
    check_names(report, tree, "callbacks", "callback");
    by_name(report, tree, "callbacks", callback)
}

pub(super) fn chats(report: &mut Report, tree: &Node) -> Option<BTreeMap<String, Chat>> {
    check_names(report, tree, "chat", "chat");
    missing_key::check_console(report, tree);
    by_name(report, tree, "chat", chat)
}

pub(super) fn check_names(report: &mut Report, tree: &Node, key: &str, kind: &str) {
    out_of_range::check_receivers(report, &format!("{kind}s"), tree.entries_of(key));
    for (name, node) in tree.entries_of(key) {
        bad_name::check_receiver(report, kind, name, node.key.clone());
    }
}

fn callback(report: &mut Report, node: &Node) -> Option<Callback> {
    let url = node.get("url").and_then(|n| address::hook(report, n));
    let secret = node.get("secret").and_then(|n| signing_key(report, n));
    let events = selection(report, node, "events");
    let workflows = selection(report, node, "workflows");
    let events = events?;
    let is_wanted = |event: &CallbackEvent| {
        events
            .as_ref()
            .is_none_or(|names| names.contains(event.name()))
    };
    Some(Callback {
        url: url?,
        secret: secret?,
        events: CallbackEvent::ALL.into_iter().filter(is_wanted).collect(),
        workflows: workflows?,
    })
}

pub(super) fn signing_key(report: &mut Report, node: &Node) -> Option<EnvText> {
    let secret = credential(report, node)?;
    if let [EnvPart::Text(text)] = &secret.parts[..]
        && !text.trim().is_empty()
        && let Err(fault) = filled::signing_key(text)
    {
        wrong_value::report(report, node, fault.message, fault.help);
    }
    Some(secret)
}

fn chat(report: &mut Report, node: &Node) -> Option<Chat> {
    pointless_key::check_chat(report, node);
    let url = node.get("url").and_then(|n| address::hook(report, n));
    let secret = if_given(node, "secret", |n| credential(report, n));
    let roles = selection(report, node, "roles");
    Some(Chat {
        kind: match node.text_of("kind")? {
            "slack" => ChatKind::Slack,
            "feishu" => ChatKind::Feishu,
            "dingtalk" => ChatKind::DingTalk,
            _ => return None,
        },
        url: url?,
        secret: secret?,
        roles: roles?,
        language: match node.get("language").map_or(Some("en"), Node::text)? {
            "en" => Language::English,
            "zh" => Language::Chinese,
            _ => return None,
        },
    })
}

/// A list that stands for all when it is left out.
fn selection(report: &mut Report, node: &Node, key: &str) -> Option<Option<BTreeSet<String>>> {
    if_given(node, key, |list| {
        if !list.is_broken() && list.items().is_empty() {
            let help = "name at least one, or leave the key out to mean all";
            wrong_value::report(report, list, &format!("`{key}` is empty"), help);
        }
        names(list)
    })
}
