//! Loads a backend's `oauth2`.

use std::collections::BTreeMap;

use super::env_text::credential;
use super::oidc::scope_names;
use super::{address, env_text};
use crate::load::{every, if_given};
use crate::report::Report;
use crate::rules::{bad_name, missing_key, pointless_key};
use crate::yaml::Node;
use crate::{EnvText, OAuth2};

pub(super) fn oauth2(report: &mut Report, node: &Node) -> Option<OAuth2> {
    missing_key::check_oauth2(report, node);
    let token_url = (node.get("token_url")).and_then(|n| address::token_endpoint(report, n));
    let client_id = node.get("client_id").and_then(|n| credential(report, n));
    let client_secret = if_given(node, "client_secret", |n| credential(report, n));
    let refresh_token = if_given(node, "refresh_token", |n| credential(report, n));
    let scopes = if_given(node, "scopes", |list| scope_names(report, list));
    let params = if_given(node, "params", |node| params(report, node));
    let header = if_given(node, "header", |node| {
        bad_name::check_header(report, node.text()?, node.place());
        node.text().map(str::to_owned)
    });
    Some(OAuth2 {
        token_url: token_url?,
        client_id: client_id?,
        client_secret: client_secret?,
        refresh_token: refresh_token?,
        scopes: scopes?.unwrap_or_default(),
        params: params?.unwrap_or_default(),
        authenticates_in_body: node.text_of("client_auth") == Some("body"),
        header: header?,
    })
}

fn params(report: &mut Report, node: &Node) -> Option<BTreeMap<String, EnvText>> {
    pointless_key::check_token_params(report, node);
    let fields = node.entries().iter();
    every(fields.map(|(name, value)| Some((name.to_string(), env_text(report, value)?))))
}
