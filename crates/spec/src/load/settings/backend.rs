//! Loads an entry of `backends`.

use std::collections::BTreeMap;
use std::time::Duration;

use super::oauth2::oauth2;
use super::{address, env_text};
use crate::load::{duration, every, if_given};
use crate::report::Report;
use crate::rules::{bad_name, out_of_range, pointless_key, repeated_key, wrong_value};
use crate::yaml::Node;
use crate::{Backend, EnvText};

pub(super) fn backend(report: &mut Report, node: &Node) -> Option<Backend> {
    pointless_key::check_backend(report, node);
    let url = node.get("url").and_then(|n| address::backend(report, n));
    let headers = if_given(node, "headers", |node| headers(report, node));
    let oauth2 = if_given(node, "oauth2", |node| oauth2(report, node));
    let spacing = if_given(node, "rate", |node| spacing(report, node));
    Some(Backend {
        url: url?,
        headers: headers?.unwrap_or_default(),
        oauth2: oauth2?,
        spacing: spacing?,
        outage: if_given(node, "outage", duration)?,
    })
}

fn headers(report: &mut Report, node: &Node) -> Option<BTreeMap<String, EnvText>> {
    repeated_key::check_headers(report, node);
    every(node.entries().iter().map(|(name, value)| {
        bad_name::check_header(report, name, value.key.clone());
        Some((name.to_string(), env_text(report, value)?))
    }))
}

fn spacing(report: &mut Report, node: &Node) -> Option<Duration> {
    let Some((calls, period)) = rate(node.text()?) else {
        let help =
            "write a whole number of calls and their time, as in `25/s`, `600/m` or `40/10s`";
        wrong_value::report(report, node, "`rate` is not a rate", help);
        return None;
    };
    let spacing = period.checked_div(calls).unwrap_or(Duration::MAX);
    out_of_range::check_rate(report, node, spacing);
    Some(spacing)
}

fn rate(text: &str) -> Option<(u32, Duration)> {
    let (calls, period) = text.split_once('/')?;
    let period = period.trim();
    let one = if period.starts_with(char::is_alphabetic) {
        "1"
    } else {
        ""
    };
    let period = humantime::parse_duration(&format!("{one}{period}")).ok()?;
    Some((calls.trim().parse().ok()?, period))
}
