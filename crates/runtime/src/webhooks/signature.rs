//! Whether a delivery comes from whoever holds a webhook's secret, and was made just now.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use hmac::{Hmac, KeyInit, Mac};
use interlock_core::Time;
use interlock_spec::{SignatureScheme, Webhook, filled};
use sha2::Sha256;

use crate::Host;

const MAX_HEADER_BYTES: usize = 4 << 10;

pub(super) struct Sender {
    pub settings: Arc<Webhook>,
    keys: Vec<Hmac<Sha256>>,
}

/// What a delivery's headers say of it.
struct Claim<'a> {
    id: Option<&'a str>,
    /// As it was sent, since that is what was signed.
    seconds: &'a str,
    signatures: Vec<Vec<u8>>,
}

impl Sender {
    pub fn new(settings: &Arc<Webhook>, host: &Host) -> Result<Self, String> {
        let keys = settings.secrets.iter().map(|secret| {
            let text = host.fill(secret)?;
            let key = match settings.scheme {
                // Its `whsec_` is part of the key, and what follows is not decoded.
                SignatureScheme::Stripe => text.into_bytes(),
                SignatureScheme::Standard => {
                    filled::signing_key(&text).map_err(|it| it.to_string())?
                }
            };
            Hmac::new_from_slice(&key).map_err(|error| error.to_string())
        });
        Ok(Self {
            keys: keys.collect::<Result<_, _>>()?,
            settings: settings.clone(),
        })
    }

    /// Gives the event's id, where the scheme has that in a header.
    pub fn verify<'a>(
        &self,
        headers: &[(&str, &'a str)],
        body: &[u8],
        now: Time,
    ) -> Result<Option<&'a str>, &'static str> {
        let claim = match self.settings.scheme {
            SignatureScheme::Stripe => stripe(headers)
                .ok_or("send one header Stripe-Signature of up to 4 KiB, with one `t=`")?,
            SignatureScheme::Standard => standard(headers).ok_or(
                "send one each of the headers webhook-id, webhook-timestamp and webhook-signature, of up to 4 KiB",
            )?,
        };
        if !self.keys.iter().any(|key| claim.is_signed_with(key, body)) {
            return Err(
                "no `v1` signature matches; check the secret, and that the body arrives byte for byte",
            );
        }
        let off_by = |seconds: u64| seconds.abs_diff(now.millis().unsigned_abs() / 1_000);
        match claim.seconds.parse().map(off_by) {
            Ok(seconds) if seconds <= self.settings.tolerance.as_secs() => Ok(claim.id),
            _ => Err("the timestamp is further from now than `tolerance`; check both clocks"),
        }
    }
}

impl Claim<'_> {
    fn is_signed_with(&self, key: &Hmac<Sha256>, body: &[u8]) -> bool {
        let mut mac = key.clone();
        for part in self.id.into_iter().chain([self.seconds]) {
            mac.update(part.as_bytes());
            mac.update(b".");
        }
        mac.update(body);
        // `verify_slice` takes the same time wherever the bytes differ.
        let mut signatures = self.signatures.iter();
        signatures.any(|signature| mac.clone().verify_slice(signature).is_ok())
    }
}

/// Schemes other than `v1` are passed over, here and below, so that none can be chosen for its weakness.
fn stripe<'a>(headers: &[(&str, &'a str)]) -> Option<Claim<'a>> {
    let parts = header(headers, "stripe-signature")?
        .split(',')
        .map(str::trim);
    let signatures = parts.clone().filter_map(|part| part.strip_prefix("v1="));
    Some(Claim {
        id: None,
        seconds: only(parts.filter_map(|part| part.strip_prefix("t=")))?,
        signatures: signatures
            .filter_map(|text| hex::decode(text).ok())
            .collect(),
    })
}

fn standard<'a>(headers: &[(&str, &'a str)]) -> Option<Claim<'a>> {
    let parts = header(headers, "webhook-signature")?.split(' ');
    let signatures = parts.filter_map(|part| part.strip_prefix("v1,"));
    Some(Claim {
        id: Some(header(headers, "webhook-id")?),
        seconds: header(headers, "webhook-timestamp")?,
        signatures: signatures
            .filter_map(|text| BASE64_STANDARD.decode(text).ok())
            .collect(),
    })
}

fn header<'a>(headers: &[(&str, &'a str)], name: &str) -> Option<&'a str> {
    let named = headers
        .iter()
        .filter(|(it, _)| it.eq_ignore_ascii_case(name));
    only(named.map(|(_, value)| *value)).filter(|value| value.len() <= MAX_HEADER_BYTES)
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}
