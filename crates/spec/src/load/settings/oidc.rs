//! Loads `oidc`.

use super::env_text::credential;
use super::{address, names};
use crate::Oidc;
use crate::load::{if_given, owned};
use crate::report::Report;
use crate::rules::{missing_key, wrong_value};
use crate::yaml::Node;

const DEFAULT_SCOPES: [&str; 3] = ["openid", "profile", "email"];

pub(super) fn oidc(report: &mut Report, node: &Node) -> Option<Oidc> {
    missing_key::check_oidc(report, node);
    let issuer = node.get("issuer").and_then(|n| address::issuer(report, n));
    let client_id = node.get("client_id").and_then(|n| credential(report, n));
    let client_secret = if_given(node, "client_secret", |n| credential(report, n));
    let scopes = if_given(node, "scopes", |list| scopes(report, list));
    let claim = |key, default| owned(node.get(key).map_or(Some(default), Node::text));
    let roles = |key| if_given(node, key, names).map(Option::unwrap_or_default);
    Some(Oidc {
        issuer: issuer?,
        client_id: client_id?,
        client_secret: client_secret?,
        scopes: scopes?.unwrap_or_else(|| DEFAULT_SCOPES.map(str::to_owned).into()),
        name_claim: claim("name_claim", "email")?,
        roles_claim: claim("roles_claim", "roles")?,
        operate: roles("operate")?,
        audit: roles("audit")?,
        admin: roles("admin")?,
    })
}

pub(super) fn scope_names(report: &mut Report, list: &Node) -> Option<Vec<String>> {
    for scope in list.items() {
        if scope
            .text()
            .is_some_and(|text| text.contains(char::is_whitespace))
        {
            let help = "put a comma between two scopes";
            wrong_value::report(report, scope, "a scope is one word", help);
        }
    }
    names(list)
}

fn scopes(report: &mut Report, list: &Node) -> Option<Vec<String>> {
    let scopes = scope_names(report, list)?;
    if report.faults().spare(list) && !scopes.iter().any(|scope| scope == "openid") {
        let help = "add it: without it the provider does not say who signed in";
        wrong_value::report(report, list, "`scopes` must include `openid`", help);
    }
    Some(scopes)
}
