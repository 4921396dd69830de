//! Holds a setting whose variables have been read to the rules that `check` has for one written out.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use url::Url;

use super::address;
pub use super::address::is_loopback;
use crate::{EnvPart, EnvText};

/// It never quotes the value, which may be a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}; {help}")]
pub struct Fault {
    pub(super) message: &'static str,
    pub(super) help: &'static str,
}

/// The `url` of a callback or a chat.
pub fn hook_url(text: &str) -> Result<Url, Fault> {
    url(text, address::judge_hook)
}

/// `server.url`.
pub fn console_url(text: &str) -> Result<Url, Fault> {
    url(text, address::judge_console)
}

/// `oauth2.token_url`.
pub fn token_url(text: &str) -> Result<Url, Fault> {
    url(text, address::judge_token_endpoint)
}

fn url(text: &str, judge: fn(&EnvText) -> Result<(), Fault>) -> Result<Url, Fault> {
    let parts = vec![EnvPart::Text(text.to_owned())];
    judge(&EnvText { parts })?;
    let url = Url::parse(text).ok();
    // The parser would drop a line break without a word.
    url.filter(|_| !text.contains(char::is_control))
        .ok_or(Fault {
            message: "`url` holds a line break or another control character",
            help: "write it on one line",
        })
}

/// The bytes of a callback's `secret`, which has the form that Standard Webhooks gives it.
pub fn signing_key(text: &str) -> Result<Vec<u8>, Fault> {
    let encoded = text.strip_prefix("whsec_");
    let key = encoded.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
    key.filter(|key| (24..=64).contains(&key.len()))
        .ok_or(Fault {
            message: "`secret` is not `whsec_` and 24 to 64 bytes in base64",
            help: "make one with `echo whsec_$(openssl rand -base64 32)`",
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signing_key_has_its_prefix_and_a_length_within_bounds() {
        let encoded = |bytes| BASE64_STANDARD.encode(vec![7; bytes]);
        for (bytes, is_sound) in [(23, false), (24, true), (64, true), (65, false)] {
            let key = signing_key(&format!("whsec_{}", encoded(bytes)));
            assert_eq!(key.ok(), is_sound.then(|| vec![7; bytes]));
        }
        assert!(signing_key(&encoded(32)).is_err());
    }

    #[test]
    fn an_address_from_the_environment_is_judged_as_one_written_out() {
        assert!(hook_url("https://a.example/b?c=d").is_ok());
        assert!(console_url("https://a.example:8443").is_ok());
        assert!(console_url("https://a.example/b").is_err());
        for text in [
            "ftp://a.example",
            "a.example",
            "https://a.example#b",
            "https://a\n.example",
            "https://a.example/b c",
        ] {
            assert!(hook_url(text).is_err(), "{text}");
            assert!(console_url(text).is_err(), "{text}");
        }
    }
}
