//! The fields of a form or a query.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use url::form_urlencoded;

use super::Problem;

#[derive(Clone, Default)]
pub struct Params(Arc<BTreeMap<String, String>>);

impl Params {
    pub fn parse(bytes: &[u8]) -> Self {
        // A browser sends each line end of a text box as CRLF.
        let pairs = form_urlencoded::parse(bytes);
        let pairs = pairs.map(|(name, value)| (name.into_owned(), value.replace("\r\n", "\n")));
        Self(Arc::new(pairs.collect()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Empty if it was not sent.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    /// Trimmed, and `None` if nothing is left.
    pub fn filled(&self, name: &str) -> Option<String> {
        let text = self.text(name).trim();
        (!text.is_empty()).then(|| text.to_owned())
    }

    /// For a field that the page itself filled in.
    pub fn parsed<T: FromStr>(&self, name: &'static str) -> Result<T, Problem> {
        self.text(name).parse().map_err(|_| Problem::BadParam(name))
    }
}
