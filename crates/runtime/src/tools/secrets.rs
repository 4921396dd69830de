//! The values that came from the environment, and hiding them in what a backend sends back. A
//! backend may echo a token without its `Bearer`, or a hook's path without its host, so the parts
//! of a value are looked for too.

use interlock_core::Value;
use reqwest::Url;

use crate::host::EnvValue;
use crate::http::HIDDEN;

/// Anything shorter is no credential, and would be found in honest data by chance.
const MIN_SECRET_BYTES: usize = 8;
/// A shorter part of a path is as likely a word, such as `customers`, that honest data has too.
const MIN_PATH_SECRET_BYTES: usize = 16;

/// Longest first, so that no part is hidden before the whole that holds it.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<Secret>);

#[derive(Clone)]
pub(crate) struct Secret {
    /// `None` for one of `oauth2`.
    pub variable: Option<String>,
    text: String,
    /// Worth hiding even in a result, where hiding alters data.
    is_credential: bool,
}

impl Secrets {
    pub fn new(url: &Url, in_url: &[EnvValue], in_headers: &[EnvValue]) -> Self {
        let of_url = in_url.iter().flat_map(|env| url_parts(env, url));
        Self::sorted(of_url.chain(in_headers.iter().flat_map(words)))
    }

    /// From a program's arguments and environment, where a value may be a database's address.
    pub fn of_program(values: &[EnvValue]) -> Self {
        let addresses = values.iter().filter_map(|env| {
            let url = Url::parse(&env.value).ok()?;
            Some(url_parts(env, &url))
        });
        Self::sorted(values.iter().flat_map(words).chain(addresses.flatten()))
    }

    pub fn and(&self, others: &Self) -> Self {
        Self::sorted(self.0.iter().chain(&others.0).cloned())
    }

    /// Values such as a client's id, which a result may rightly hold.
    pub fn and_in_errors(self, values: &[EnvValue]) -> Self {
        let more = values.iter().flat_map(|env| parts(env, &[], |_| false));
        Self::sorted(self.0.into_iter().chain(more))
    }

    pub fn and_tokens<'a>(self, tokens: impl IntoIterator<Item = &'a String>) -> Self {
        let more = tokens.into_iter().map(|text| Secret {
            variable: None,
            text: text.clone(),
            is_credential: text.len() >= MIN_SECRET_BYTES,
        });
        Self::sorted(self.0.into_iter().chain(more))
    }

    fn sorted(secrets: impl Iterator<Item = Secret>) -> Self {
        let mut secrets = Vec::from_iter(secrets);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.text.len()));
        Self(secrets)
    }

    pub fn credentials(&self) -> impl Iterator<Item = &Secret> {
        self.0.iter().filter(|secret| secret.is_credential)
    }

    pub fn hide_in_text(&self, text: &str) -> String {
        (self.0.iter()).fold(text.to_owned(), |text, secret| secret.hide_in_text(&text))
    }

    pub fn hide_in(&self, value: Value) -> Value {
        self.0
            .iter()
            .fold(value, |value, secret| secret.hide_in(&value))
    }
}

fn url_parts(env: &EnvValue, url: &Url) -> Vec<Secret> {
    parts(env, &['/', ':', '@'], |text| {
        let in_userinfo = [url.username(), url.password().unwrap_or_default()].contains(&text);
        (in_userinfo && text.len() >= MIN_SECRET_BYTES)
            || (text.len() >= MIN_PATH_SECRET_BYTES && url.path().contains(text))
    })
}

fn words(env: &EnvValue) -> Vec<Secret> {
    parts(env, &[' ', ';', ',', '\n'], |text| {
        text.len() >= MIN_SECRET_BYTES
    })
}

fn parts(env: &EnvValue, separators: &[char], is_credential: impl Fn(&str) -> bool) -> Vec<Secret> {
    let words = env.value.split(separators);
    // A cookie's or parameter's value may come back without its name.
    let words = words.flat_map(|word| [word, word.split_once('=').map_or("", |(_, value)| value)]);
    let long = words.filter(|word| word.len() >= MIN_SECRET_BYTES && *word != env.value);
    let secret = |text: &str| Secret {
        variable: Some(env.variable.clone()),
        text: text.to_owned(),
        is_credential: is_credential(text),
    };
    long.chain([env.value.as_str()]).map(secret).collect()
}

/// What follows `byte`, if the text begins with it: as it is, or percent-encoded once or twice.
fn after(text: &[u8], byte: u8) -> Option<&[u8]> {
    let encoded = [&b"%"[..], b"%25"].into_iter().find_map(|mark| {
        let (digits, rest) = text.strip_prefix(mark)?.split_at_checked(2)?;
        let value = u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
        (value == byte).then_some(rest)
    });
    encoded.or_else(|| text.strip_prefix(&[byte]))
}

impl Secret {
    /// It may come back in a link, and encoders differ on which characters they spare.
    fn hide_in_text(&self, text: &str) -> String {
        let text = text.replace(&self.text, HIDDEN);
        if !text.contains('%') || self.text.is_empty() {
            return text;
        }
        let (mut hidden, mut rest) = (Vec::new(), text.as_bytes());
        while let Some((first, others)) = rest.split_first() {
            let beyond = self.text.bytes().try_fold(rest, after);
            match beyond {
                Some(_) => hidden.extend(HIDDEN.as_bytes()),
                None => hidden.push(*first),
            }
            rest = beyond.unwrap_or(others);
        }
        String::from_utf8_lossy(&hidden).into_owned()
    }

    pub fn hide_in(&self, value: &Value) -> Value {
        match value {
            Value::Text(text) => self.hide_in_text(text).into(),
            Value::List(items) => Value::list(items.iter().map(|item| self.hide_in(item))),
            Value::Map(entries) => Value::map(
                entries
                    .iter()
                    .map(|(key, item)| (self.hide_in_text(key), self.hide_in(item))),
            ),
            Value::Number(_) | Value::WideNumber(_) if value.to_string().contains(&self.text) => {
                HIDDEN.into()
            }
            Value::Null | Value::Bool(_) | Value::Number(_) | Value::WideNumber(_) => value.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_hidden_however_it_is_percent_encoded() {
        let secrets = Secrets::default().and_tokens([&"ab+c/dé=1234".to_owned()]);
        for form in [
            "ab+c/dé=1234",
            "ab%2Bc%2Fd%C3%A9%3D1234",
            "ab%2bc/dé%3d1234",
            "ab%252Bc%252Fdé%253D1234",
        ] {
            let link = format!("/浙?a=100%&t={form}&b=%2B");
            let hidden = secrets.hide_in(link.into());
            assert_eq!(hidden.to_text(), "/浙?a=100%&t=[hidden]&b=%2B");
        }
        assert_eq!(secrets.hide_in_text("ab%2Bc%2"), "ab%2Bc%2");
    }
}
