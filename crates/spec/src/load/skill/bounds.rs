//! Loads what a skill demands of the rest of the project: `permissions` and `compatible_with`.

use semver::VersionReq;

use super::cues::{Reader, is_map};
use super::words::{is_null, one_or_many, split};
use crate::report::Report;
use crate::rules::{too_large, unenforceable};
use crate::yaml::{Node, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    ApprovedWrite,
}

pub(crate) struct Permission {
    pub access: Access,
    pub pattern: String,
    pub at: Span,
}

/// The versions of a workflow or skill that this one works with.
pub(crate) struct Range {
    pub name: String,
    pub versions: VersionReq,
    pub at: Span,
}

/// YAML reads `read: order`, with a space, as a key and a value. It means the same.
pub(super) fn permissions(report: &mut Report, node: &Node) -> Vec<Permission> {
    let mut written = Vec::new();
    for entry in one_or_many(node) {
        let before = written.len();
        written.extend(split(report, entry));
        for (access, patterns) in entry.entries() {
            for pattern in one_or_many(patterns) {
                let names = split(report, pattern);
                if names.is_empty() {
                    unenforceable::unknown(report, access, patterns.key.clone());
                }
                let names = names.into_iter();
                written.extend(names.map(|(name, at)| (format!("{access}:{name}"), at)));
            }
        }
        if written.len() == before && !is_map(entry) {
            unenforceable::unknown(report, "", entry.place());
        }
    }
    too_large::cut_names(report, "permissions", &mut written, |(_, at)| at.clone());
    let permissions = written.into_iter().filter_map(|(text, at)| {
        let permission = permission(&text, at.clone());
        if permission.is_none() {
            unenforceable::unknown(report, &text, at);
        }
        permission
    });
    permissions.collect()
}

fn permission(text: &str, at: Span) -> Option<Permission> {
    let (access, pattern) = text.split_once(':')?;
    let access = match access {
        "read" => Access::Read,
        "write" => Access::Write,
        "require_approval" => Access::ApprovedWrite,
        _ => return None,
    };
    // What follows a second colon, or stands in parentheses, would narrow it in some unknown way.
    let is_name = !pattern.is_empty() && !pattern.contains([':', '(']);
    is_name.then(|| Permission {
        access,
        pattern: pattern.to_owned(),
        at,
    })
}

pub(super) fn ranges(reader: &mut Reader, node: &Node) -> Vec<Range> {
    const HELP: &str = "give a range for its workflow or a skill, as in `{ refund: '^1.2' }`";
    let mut ranges = Vec::new();
    for entry in one_or_many(node) {
        if !is_map(entry) {
            reader.doubt(entry, "`compatible_with` takes names with ranges", HELP);
        }
        for (name, range) in entry.entries() {
            let text = range.text().filter(|_| !is_null(range));
            match text.and_then(|text| VersionReq::parse(text).ok()) {
                Some(versions) => ranges.push(Range {
                    name: name.to_string(),
                    versions,
                    at: range.key.clone(),
                }),
                None => reader.doubt(range, "this is not a range of versions", HELP),
            }
        }
    }
    too_large::cut_names(reader.report, "compatible_with", &mut ranges, |range| {
        range.at.clone()
    });
    ranges
}
