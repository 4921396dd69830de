//! Loads an entry of `mcp_servers`.

use super::{backend, env_text};
use crate::McpServer;
use crate::expr::is_word;
use crate::load::every;
use crate::load::script::words;
use crate::report::Report;
use crate::rules::{missing_key, pointless_key, wrong_value};
use crate::yaml::Node;

pub(super) fn server(report: &mut Report, node: &Node) -> Option<McpServer> {
    missing_key::check_mcp_server(report, node);
    pointless_key::check_mcp_server(report, node);
    let Some(command) = node.get("command") else {
        return backend(report, node).map(|it| McpServer::Http(it.into()));
    };
    let command = words(report, command)
        .and_then(|words| every(words.iter().map(|word| env_text(report, word))));
    let env = every(node.entries_of("env").iter().map(|(name, value)| {
        if !is_word(name) {
            let help = "name it with ASCII letters, digits and `_`, as in `API_KEY`";
            wrong_value::report(report, value, "no variable can have this name", help);
        }
        Some((name.to_string(), env_text(report, value)?))
    }));
    Some(McpServer::Program {
        command: command?,
        env: env?,
    })
}
