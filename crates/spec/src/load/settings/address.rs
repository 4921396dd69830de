//! Loads the addresses in `interlock.yaml`. No message quotes one, since it may hold a token.

use url::{Host, Url};

use super::env_text;
use super::filled::Fault;
use crate::report::Report;
use crate::rules::wrong_value;
use crate::yaml::Node;
use crate::{EnvPart, EnvText};

pub(super) fn backend(report: &mut Report, node: &Node) -> Option<EnvText> {
    let url = env_text(report, node)?;
    if !is_address(&url, &[' ', '?', '#']) {
        let help =
            "begin it with `https://` or `http://` and a host, and leave out spaces, `?` and `#`";
        wrong_value::report(report, node, "`url` is not a server's address", help);
    }
    Some(url)
}

/// Of a callback or a chat.
pub(super) fn hook(report: &mut Report, node: &Node) -> Option<EnvText> {
    judged(report, node, judge_hook)
}

pub(super) fn judge_hook(url: &EnvText) -> Result<(), Fault> {
    let is_sound = is_address(url, &[' ', '#']) && may_pass(url, |_| true);
    is_sound.then_some(()).ok_or(Fault {
        message: "`url` is not an address to post to",
        help: "begin it with `https://` or `http://` and a host, and leave out spaces and `#`",
    })
}

pub(super) fn console(report: &mut Report, node: &Node) -> Option<EnvText> {
    judged(report, node, judge_console)
}

pub(super) fn judge_console(url: &EnvText) -> Result<(), Fault> {
    let is_origin = |url: &Url| url.path() == "/" && !has_user(url);
    let is_sound = is_address(url, &[' ', '?', '#']) && may_pass(url, is_origin);
    is_sound.then_some(()).ok_or(Fault {
        message: "`url` is not the address of a whole site",
        help: "give `https://` or `http://`, a host and perhaps a port, and nothing more",
    })
}

pub(super) fn issuer(report: &mut Report, node: &Node) -> Option<EnvText> {
    let url = env_text(report, node)?;
    if !is_address(&url, &[' ', '?', '#']) || !may_pass(&url, is_private) {
        let help = "begin it with `https://` and a host, and leave out spaces, `?` and `#`; \
            `http://` is for `localhost`, `127.0.0.1` and `[::1]`";
        wrong_value::report(report, node, "`issuer` is not a provider's address", help);
    }
    Some(url)
}

pub(super) fn token_endpoint(report: &mut Report, node: &Node) -> Option<EnvText> {
    judged(report, node, judge_token_endpoint)
}

pub(super) fn judge_token_endpoint(url: &EnvText) -> Result<(), Fault> {
    let is_sound = is_address(url, &[' ', '#']) && may_pass(url, is_private);
    is_sound.then_some(()).ok_or(Fault {
        message: "`token_url` is not an address that a secret may be sent to",
        help: "begin it with `https://` and a host, and leave out a user, spaces and `#`; \
            `http://` is for `localhost`, `127.0.0.1` and `[::1]`",
    })
}

fn judged(
    report: &mut Report,
    node: &Node,
    judge: fn(&EnvText) -> Result<(), Fault>,
) -> Option<EnvText> {
    let url = env_text(report, node)?;
    if let Err(fault) = judge(&url) {
        wrong_value::report(report, node, fault.message, fault.help);
    }
    Some(url)
}

fn is_address(url: &EnvText, strays: &[char]) -> bool {
    let begins_well = match url.parts.first() {
        Some(EnvPart::Text(text)) => {
            let rest = text
                .strip_prefix("https://")
                .or(text.strip_prefix("http://"));
            let is_followed = url.parts.len() > 1;
            rest.is_some_and(|rest| (is_followed || !rest.is_empty()) && !rest.starts_with('/'))
        }
        Some(EnvPart::Variable(_)) => true,
        None => false,
    };
    let is_stray = |part: &EnvPart| matches!(part, EnvPart::Text(text) if text.contains(strays));
    begins_well && !url.parts.iter().any(is_stray)
}

/// Tries it with a port, or a part of a host or path, in place of each variable. One that begins
/// with a variable cannot be judged until the environment is read.
fn may_pass(url: &EnvText, test: impl Fn(&Url) -> bool) -> bool {
    let mut text = String::new();
    for part in &url.parts {
        text += match part {
            EnvPart::Text(fixed) => fixed,
            EnvPart::Variable(_) if text.is_empty() => return true,
            EnvPart::Variable(_) if text.ends_with(':') => "1",
            EnvPart::Variable(_) => "a",
        };
    }
    Url::parse(&text).is_ok_and(|url| test(&url))
}

fn is_private(url: &Url) -> bool {
    (url.scheme() == "https" || is_loopback(url)) && !has_user(url)
}

fn has_user(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

pub fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}
