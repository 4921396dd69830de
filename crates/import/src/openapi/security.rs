//! Security schemes as headers, whose secrets come from the environment.

use crate::names;
use crate::references::References;
use crate::tree::Tree;
use crate::yaml::cited;

const MAX_HEADER_NAME: usize = 100;

#[derive(Clone)]
pub(super) struct Header {
    pub name: String,
    /// Made of our own words and of checked names, so it needs no quotes.
    pub value: String,
    pub note: Option<&'static str>,
}

impl Header {
    pub fn plain(header: &str, value: &str) -> Self {
        Self {
            name: header.to_owned(),
            value: value.to_owned(),
            note: None,
        }
    }

    pub fn from_environment(backend: &str, header: &str) -> Option<Self> {
        let word = names::word(header);
        let value = variable(backend, word.strip_prefix("x_").unwrap_or(&word));
        is_token(header).then(|| Self::plain(header, &value))
    }
}

pub(super) fn variable(backend: &str, word: &str) -> String {
    let name = format!("{}_{word}", names::word(backend));
    format!("${{{{ env.{} }}}}", name.to_uppercase())
}

/// All that one entry of `security` asks for.
pub(super) fn credentials(
    way: &Tree,
    backend: &str,
    references: References,
) -> Result<Vec<Header>, String> {
    let schemes = references.root.at("components").at("securitySchemes");
    let one = |name: &String| {
        let scheme = references.follow(schemes.at(name))?;
        credential(scheme, backend).ok_or_else(|| {
            format!(
                "its security scheme {} cannot be met with a header",
                cited(name)
            )
        })
    };
    way.entries().keys().map(one).collect()
}

fn credential(scheme: &Tree, backend: &str) -> Option<Header> {
    let authorization = |kind, word, note| Header {
        note,
        ..Header::plain(
            "Authorization",
            &format!("{kind} {}", variable(backend, word)),
        )
    };
    let detail = scheme
        .text_at("in")
        .or(scheme.text_at("scheme"))
        .unwrap_or_default();
    let name = scheme.text_at("name").unwrap_or_default();
    Some(match (scheme.text_at("type")?, &*detail.to_lowercase()) {
        ("http", "bearer") => authorization("Bearer", "token", None),
        ("http", "basic") => authorization("Basic", "basic", Some("USER:PASSWORD, in base64")),
        ("oauth2" | "openIdConnect", _) => authorization(
            "Bearer",
            "token",
            Some("For tokens that expire, give the backend `oauth2` in place of this."),
        ),
        ("apiKey", "header") => Header::from_environment(backend, name)?,
        ("apiKey", "cookie") if is_token(name) => {
            Header::plain("Cookie", &format!("{name}={}", variable(backend, "cookie")))
        }
        _ => return None,
    })
}

fn is_token(name: &str) -> bool {
    name.len() <= MAX_HEADER_NAME
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
}
