//! Loads `interlock.yaml`.

mod address;
mod backend;
mod env_text;
pub mod filled;
mod mcp;
mod notices;
mod oauth2;
mod oidc;
mod skills;
mod webhooks;

use std::collections::BTreeMap;

use super::{count, duration, every, if_given, owned};
use crate::grammar::{self, SETTINGS};
use crate::report::Report;
use crate::rules::{missing_key, pointless_key};
use crate::yaml::Node;
use crate::{ArchiveSettings, Canary, Rollout, Settings};
use backend::backend;
use env_text::env_text;
pub(crate) use webhooks::event_env;

pub(crate) fn settings(report: &mut Report) -> (Node, Option<Settings>) {
    let tree = grammar::read(report, &SETTINGS);
    let settings = load(report, &tree);
    (tree, settings)
}

fn load(report: &mut Report, tree: &Node) -> Option<Settings> {
    let backends = by_name(report, tree, "backends", backend);
    let mcp_servers = by_name(report, tree, "mcp_servers", mcp::server);
    let versions = by_name(report, tree, "versions", rollout);
    let server = tree.get("server").cloned().unwrap_or_default();
    let public_url = if_given(&server, "url", |node| address::console(report, node));
    let oidc = if_given(tree, "oidc", |node| oidc::oidc(report, node));
    let callbacks = notices::callbacks(report, tree);
    let chats = notices::chats(report, tree);
    let webhooks = webhooks::webhooks(report, tree);
    let max_live_runs = if_given(&server, "max_live_runs", |n| count(n)?.try_into().ok());
    let model = if_given(tree, "model", |node| skills::model(report, node));
    let skills = skills::skills(report, tree);
    let archive = tree.get("archive").cloned().unwrap_or_default();
    let default = Settings::default();
    Some(Settings {
        backends: backends?,
        mcp_servers: mcp_servers?,
        lock_timeout: if_given(tree, "lock_timeout", duration)?.unwrap_or(default.lock_timeout),
        versions: versions?,
        public_url: public_url?,
        max_live_runs: max_live_runs?.unwrap_or(default.max_live_runs),
        oidc: oidc?,
        callbacks: callbacks?,
        chats: chats?,
        webhooks: webhooks?,
        skills: skills?,
        model: model?,
        archive: ArchiveSettings {
            after: if_given(&archive, "after", duration)?,
            folder: owned(archive.text_of("folder")),
        },
    })
}

/// Each entry under this key.
fn by_name<T>(
    report: &mut Report,
    tree: &Node,
    key: &str,
    load: fn(&mut Report, &Node) -> Option<T>,
) -> Option<BTreeMap<String, T>> {
    let entries = tree.entries_of(key).iter();
    every(entries.map(|(name, node)| Some((name.to_string(), load(report, node)?))))
}

fn names<C: FromIterator<String>>(list: &Node) -> Option<C> {
    every(list.items().iter().map(|name| owned(name.text())))
}

fn rollout(report: &mut Report, node: &Node) -> Option<Rollout> {
    missing_key::check_rollout(report, node);
    pointless_key::check_rollout(report, node);
    let canary = if_given(node, "canary", |version| {
        Some(Canary {
            version: owned(version.text())?,
            share: count(node.get("share")?)?,
        })
    });
    Some(Rollout {
        stable: owned(node.text_of("stable"))?,
        canary: canary?,
    })
}
