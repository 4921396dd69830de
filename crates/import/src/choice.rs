//! What a document or server offers, and which of it the user has chosen.

use crate::openapi::Route;
use crate::tree::Tree;
use crate::{Error, Options};

pub(crate) struct Offer<'a> {
    pub name: String,
    /// Its `operationId`, or its name on the MCP server.
    pub id: Option<&'a str>,
    pub summary: Option<String>,
    pub tags: Vec<&'a str>,
    pub is_deprecated: bool,
    pub standing: Standing,
    pub definition: Definition<'a>,
}

pub(crate) enum Standing {
    PlainlyReads,
    /// It is offered as a read, but for this reason it may be none.
    Doubted(String),
    Writes,
}

pub(crate) enum Definition<'a> {
    Http(Route<'a>),
    Mcp(&'a Tree),
}

impl Offer<'_> {
    pub fn is_named_in(&self, names: &[String]) -> bool {
        names
            .iter()
            .any(|name| *name == self.name || Some(name.as_str()) == self.id)
    }

    fn matches(&self, pattern: &str) -> bool {
        let path = match &self.definition {
            Definition::Http(route) => Some(route.path),
            Definition::Mcp(_) => None,
        };
        let labels = [Some(self.name.as_str()), self.id, path]
            .into_iter()
            .flatten();
        let mut labels = labels.chain(self.tags.iter().copied());
        labels.any(|label| fits(pattern, label))
    }
}

/// A mistyped name must not pass for one that chose nothing.
pub(crate) fn choose<'a>(
    mut offers: Vec<Offer<'a>>,
    options: &Options,
) -> Result<Vec<Offer<'a>>, Error> {
    let only = &options.only;
    if let Some(idle) = only
        .iter()
        .find(|it| !offers.iter().any(|offer| offer.matches(it)))
    {
        return Err(Error::NoMatch(idle.clone()));
    }
    offers.retain(|offer| only.is_empty() || only.iter().any(|it| offer.matches(it)));
    let is_idle = |name| {
        !offers
            .iter()
            .any(|it| it.is_named_in(std::slice::from_ref(name)))
    };
    match options.reads.iter().find(|name| is_idle(name)) {
        Some(idle) => Err(Error::NoSuchRead(idle.clone())),
        None => Ok(offers),
    }
}

/// `*` stands for any text.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    let rest = middle
        .split('*')
        .fold(inner, |rest, part| Some(rest?.split_once(part)?.1));
    rest.is_some()
}
