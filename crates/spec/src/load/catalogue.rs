//! Loads `tools.yaml`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::compiler::Compiler;
use super::http::http;
use super::script::script;
use super::write_rules::write_rules;
use super::{count, duration, if_given, owned};
use crate::expr::Type;
use crate::grammar::{self, TOOLS};
use crate::report::Report;
use crate::rules::{
    bad_name, exposed_folder, key_argument, missing_key, pointless_key, unknown_tool,
    unsent_argument, wrong_arguments, wrong_effect,
};
use crate::yaml::Node;
use crate::{Catalogue, Fields, Mcp, Retry, Tool, ToolEffect, Transport};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_RETRY: Retry = Retry {
    attempts: 3,
    backoff: Duration::from_millis(200),
};

/// The tools as a check sees them, which may be before they are all right.
#[derive(Default)]
pub(crate) struct Toolbox {
    pub path: String,
    pub tree: Node,
    /// `None` for a tool with an error: a call to it is neither judged nor blamed.
    pub tools: BTreeMap<String, Option<Arc<Tool>>>,
    /// False if the file could not be read, so that any name may be a tool's.
    pub is_complete: bool,
}

impl Toolbox {
    pub fn of(catalogue: &Catalogue) -> Self {
        let tools = catalogue.tools.iter();
        Self {
            tools: tools.map(|(k, v)| (k.clone(), Some(v.clone()))).collect(),
            is_complete: true,
            ..Self::default()
        }
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Tool>> {
        self.tools.get(name)?.as_ref()
    }

    /// The tool that this node's `call` names.
    pub(super) fn called(&self, report: &mut Report, node: &Node) -> Option<Arc<Tool>> {
        let name = node.get("call")?;
        unknown_tool::check(report, name, self);
        self.get(name.text()?).cloned()
    }
}

pub(super) fn result_type(tool: Option<&Tool>) -> Type {
    let output = tool.and_then(|tool| tool.output.as_ref());
    output.map_or(Type::Any, Fields::ty)
}

pub(crate) fn catalogue(report: &mut Report) -> (Toolbox, Option<Arc<Catalogue>>) {
    let tree = grammar::read(report, &TOOLS);
    let mut toolbox = Toolbox {
        path: report.path().to_owned(),
        tools: tree.keys().map(|name| (name.to_owned(), None)).collect(),
        is_complete: !tree.is_broken(),
        tree: tree.clone(),
    };
    // Writes refer to reads, so they come last.
    let mut entries: Vec<_> = tree.entries().iter().collect();
    entries.sort_by_key(|(_, node)| node.text_of("effect") != Some("read"));
    for (name, node) in entries {
        let tool = tool(&mut Compiler::new(report), name, node, &toolbox);
        toolbox.tools.insert(name.to_string(), tool.map(Arc::new));
    }
    exposed_folder::check(report, &tree);
    let tools = toolbox.tools.iter();
    let tools = tools.map(|(name, tool)| Some((name.clone(), tool.clone()?)));
    let catalogue = tools.collect::<Option<_>>().map(|tools| {
        let source = report.text().to_string();
        Arc::new(Catalogue { source, tools })
    });
    for (name, node) in tree.entries() {
        if !report.faults().spare(node) {
            toolbox.tools.insert(name.to_string(), None);
        }
    }
    (toolbox, catalogue)
}

fn tool(compiler: &mut Compiler, name: &str, node: &Node, toolbox: &Toolbox) -> Option<Tool> {
    missing_key::check_transport(compiler.report, name, node);
    bad_name::check_label(compiler.report, "tool", name, node.key.clone());
    missing_key::check_write(compiler.report, name, node);
    pointless_key::check_tool(compiler.report, node);
    key_argument::check(compiler.report, node);
    wrong_effect::check_method(compiler.report, node);
    let input = if_given(node, "input", |node| compiler.fields(node));
    let input = input.map(Option::unwrap_or_default);
    let output = if_given(node, "output", |node| compiler.fields(node));
    let (takes, gives) = (input.as_ref(), output.as_ref().and_then(Option::as_ref));
    let transport = match node.has("http") {
        true => http(compiler, node, takes, gives).map(Transport::Http),
        false => other_transport(compiler.report, node),
    };
    if let (Some(Transport::Http(http)), Some(input)) = (&transport, &input) {
        wrong_arguments::check_path(compiler.report, node, http, input);
        missing_key::check_key_is_sent(compiler.report, node, http);
    }
    let effect = match node.text_of("effect")? {
        "read" => ToolEffect::Read,
        "notify" => ToolEffect::Notify,
        _ => ToolEffect::Write(write_rules(compiler, node, takes, gives, toolbox)?.into()),
    };
    let tool = Tool {
        name: name.to_owned(),
        description: owned(node.text_of("description")),
        effect,
        transport: transport?,
        input: input?,
        output: output?,
        timeout: if_given(node, "timeout", duration)?.unwrap_or(DEFAULT_TIMEOUT),
        retry: if_given(node, "retry", retry)?.unwrap_or(DEFAULT_RETRY),
    };
    unsent_argument::check(compiler.report, node, &tool);
    Some(tool)
}

fn other_transport(report: &mut Report, tool: &Node) -> Option<Transport> {
    if let Some(node) = tool.get("script") {
        return script(report, node).map(Transport::Script);
    }
    if let Some(node) = tool.get("mcp") {
        return Some(Transport::Mcp(Mcp {
            server: owned(node.text_of("server"))?,
            tool: owned(node.text_of("tool"))?,
        }));
    }
    let function = tool.get("function")?;
    bad_name::check_label(report, "function", function.text()?, function.place());
    owned(function.text()).map(Transport::Function)
}

fn retry(node: &Node) -> Option<Retry> {
    Some(Retry {
        attempts: if_given(node, "attempts", count)?.unwrap_or(DEFAULT_RETRY.attempts),
        backoff: if_given(node, "backoff", duration)?.unwrap_or(DEFAULT_RETRY.backoff),
    })
}
