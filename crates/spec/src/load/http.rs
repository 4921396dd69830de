//! Loads a tool's `http`.

use super::owned;
use crate::report::Report;
use crate::rules::wrong_value;
use crate::yaml::Node;
use crate::{Http, Method, PathPart};

pub(super) fn http(report: &mut Report, node: &Node) -> Option<Http> {
    let path = node.get("path")?;
    let parts = path_parts(path.text()?).map_err(|help| {
        wrong_value::report(report, path, "this is not a path that can be sent", help);
    });
    Some(Http {
        backend: owned(node.text_of("backend"))?,
        method: match node.text_of("method")? {
            "GET" => Method::Get,
            "POST" => Method::Post,
            "PUT" => Method::Put,
            "PATCH" => Method::Patch,
            "DELETE" => Method::Delete,
            _ => return None,
        },
        path: parts.ok()?,
    })
}

/// Fails with the mend.
fn path_parts(text: &str) -> Result<Vec<PathPart>, &'static str> {
    let (path, query) = text.split_once('?').unwrap_or((text, ""));
    let is_dots = |part: &str| matches!(&*part.to_lowercase().replace("%2e", "."), "." | "..");
    let is_stray = |letter: char| letter.is_whitespace() || letter.is_control();
    if !text.starts_with('/') {
        Err("begin it with `/`; the server's address belongs in interlock.yaml")
    } else if text.contains("${{") {
        Err("a path takes no expressions: write `{name}` for the argument of that name")
    } else if text.contains(is_stray) || text.contains(['#', '\\']) {
        Err("percent-encode spaces, `#` and `\\`, as in `%20`")
    } else if path.split('/').any(is_dots) {
        Err("leave out `.` and `..`, which would lead to another path")
    } else if query.contains(['{', '}']) {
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
