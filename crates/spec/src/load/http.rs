//! Loads a tool's `http`.

use super::compiler::Compiler;
use super::{count, every, if_given, owned};
use crate::expr::{Env, Type};
use crate::report::Report;
use crate::rules::{
    forgotten_braces, spliced_query, unknown_name, wrong_effect, wrong_type, wrong_value,
};
use crate::yaml::Node;
use crate::{Encoding, Fields, Http, Method, PathPart, Reading, Setback, Template};

pub(super) fn http(
    compiler: &mut Compiler,
    tool: &Node,
    input: Option<&Fields>,
    output: Option<&Fields>,
) -> Option<Http> {
    let node = tool.get("http")?;
    let env = Env::default().with("args", input.map_or(Type::Any, Fields::ty));
    let encoding = match node.text_of("body") {
        Some("form") => Encoding::Form,
        _ => Encoding::Json,
    };
    let method = node.text_of("method").and_then(method);
    let path = node.get("path").and_then(|path| {
        let parts = path_parts(path.text()?, method.is_some_and(Method::has_body));
        let parts = parts.map_err(|help| {
            let message = "this is not a path that can be sent";
            wrong_value::report(compiler.report, path, message, help);
        });
        parts.ok()
    });
    let send = if_given(node, "send", |written| {
        let (send, ty) = send(compiler, tool, written, &env)?;
        if encoding == Encoding::Form || !method?.has_body() {
            wrong_type::check_fields_to_send(compiler.report, written, &ty);
        }
        Some(Box::new(send))
    });
    if let Some(fields) = node.get("send").filter(|_| encoding == Encoding::Form) {
        wrong_value::check_form_keys(compiler.report, fields);
    }
    let reading = reading(compiler, node, &env, output);
    let rejections = if_given(node, "rejections", |list| rejections(compiler.report, list));
    Some(Http {
        backend: owned(node.text_of("backend"))?,
        method: method?,
        path: path?,
        encoding,
        send: send?,
        rejections: rejections?,
        reading: Some(Box::new(reading?))
            .filter(|it| it.result.is_some() || !it.conditions.is_empty()),
    })
}

fn rejections(report: &mut Report, list: &Node) -> Option<Box<[u16]>> {
    let statuses: Option<Vec<u16>> = every(list.items().iter().map(|node| {
        let status = u16::try_from(count(node)?).ok().filter(|it| *it < 500)?;
        if !Http::can_be_a_rejection(status) {
            let message = format!("{status} cannot be a rejection");
            let help = "list only 4xx, and none of 401, 403, 408, 409, 425 and 429, which have their own meanings";
            wrong_value::report(report, node, &message, help);
        }
        Some(status)
    }));
    statuses.map(Vec::into_boxed_slice)
}

fn method(name: &str) -> Option<Method> {
    Some(match name {
        "GET" => Method::Get,
        "POST" => Method::Post,
        "PUT" => Method::Put,
        "PATCH" => Method::Patch,
        "DELETE" => Method::Delete,
        _ => return None,
    })
}

fn send(compiler: &mut Compiler, tool: &Node, node: &Node, env: &Env) -> Option<(Template, Type)> {
    let env = match tool.text_of("effect") {
        Some("write") => (env.clone()).with("call", Type::object([("key", Type::String)])),
        _ => env.clone(),
    };
    let (send, checked) = compiler.prose(node, &env)?;
    let why = "`send` cannot use `now`: a second attempt must have the same bytes";
    let help = "take the time as an argument";
    unknown_name::check_timeless(compiler.report, send.references(), why, help);
    let Some(query) = spliced_query::graphql_in(tool) else {
        let is_mistaken = forgotten_braces::check(compiler.report, node, &env);
        return Some((send, if is_mistaken { Type::Any } else { checked.ty }));
    };
    spliced_query::check(compiler.report, query, &send);
    wrong_effect::check_graphql(compiler.report, tool, query);
    // In the query, `{ id }` is GraphQL's own.
    for (_, other) in node.entries().iter().filter(|(key, _)| &**key != "query") {
        forgotten_braces::check(compiler.report, other, &env);
    }
    Some((send, checked.ty))
}

fn reading(
    compiler: &mut Compiler,
    node: &Node,
    env: &Env,
    output: Option<&Fields>,
) -> Option<Reading> {
    let why = "what a reply means cannot depend on `now`";
    let help = "compare times in a `gate`, or in a write's `requires`";
    let env = env.clone().with("reply", Type::Any);
    let given = (Setback::SAFEST_FIRST.into_iter())
        .filter_map(|setback| Some((setback, node.get(setback.key())?)));
    let conditions = every(given.map(|(setback, node)| {
        let condition = compiler.condition(node, &env)?;
        unknown_name::check_timeless(compiler.report, condition.references(), why, help);
        Some((setback, condition))
    }));
    let result = if_given(node, "result", |node| {
        let env = Env::default().with("reply", Type::Any);
        let (result, checked) = compiler.template(node, &env)?;
        unknown_name::check_timeless(compiler.report, result.references(), why, help);
        wrong_type::check_reply(compiler.report, node, &checked.ty, output);
        Some(result)
    });
    Some(Reading {
        conditions: conditions?,
        result: result?,
    })
}

/// Fails with the mend.
fn path_parts(text: &str, has_body: bool) -> Result<Vec<PathPart>, &'static str> {
    let (path, query) = text.split_once('?').unwrap_or((text, ""));
    let is_dots = |part: &str| matches!(&*part.to_lowercase().replace("%2e", "."), "." | "..");
    let is_stray = |letter: char| letter.is_whitespace() || letter.is_control();
    let has_open_name = |pair: &str| pair.split('=').next().is_some_and(|it| it.contains('{'));
    if !text.starts_with('/') {
        Err("begin it with `/`; the server's address belongs in interlock.yaml")
    } else if text.contains("${{") {
        Err("a path takes no expressions: write `{name}` for the argument of that name")
    } else if text.contains(is_stray) || text.contains(['#', '\\']) {
        Err("percent-encode spaces, `#` and `\\`, as in `%20`")
    } else if path.split('/').any(is_dots) {
        Err("leave out `.` and `..`, which would lead to another path")
    } else if has_body && query.split('&').any(has_open_name) {
        Err("in the query an argument can only be a value, as in `?reason={reason}`")
    } else if !has_body && query.contains(['{', '}']) {
        Err("leave arguments out of the query: with GET or DELETE they are added to it for you")
    } else {
        placeholders(text).ok_or("put each argument's name between `{` and `}`")
    }
}

fn placeholders(mut text: &str) -> Option<Vec<PathPart>> {
    let mut parts = Vec::new();
    loop {
        let (fixed, rest) = text.split_at(text.find(['{', '}']).unwrap_or(text.len()));
        if !fixed.is_empty() {
            parts.push(PathPart::Text(fixed.to_owned()));
        }
        if rest.is_empty() {
            return Some(parts);
        }
        let (name, after) = rest.strip_prefix('{')?.split_once('}')?;
        if name.is_empty() || name.contains('{') {
            return None;
        }
        parts.push(PathPart::Argument(name.to_owned()));
        text = after;
    }
}
