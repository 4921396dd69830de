//! Checking an ID token, as OpenID Connect Core 3.1.3.7 asks.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation, decode, decode_header};
use serde::Deserialize;
use serde_json::Value;

use super::SsoFault;

pub struct Expected<'a> {
    pub issuer: &'a str,
    pub client_id: &'a str,
    pub nonce: &'a str,
}

/// Gives its claims.
pub fn verify(token: &str, keys: &[Value], expected: &Expected) -> Result<Value, SsoFault> {
    let untrusted = |problem: &str| SsoFault::Untrusted(format!("the ID token {problem}"));
    let header = decode_header(token).map_err(|_| untrusted("is malformed or unsigned"))?;
    if header.alg.family() == AlgorithmFamily::Hmac {
        return Err(untrusted(
            "is signed with a shared secret; have the provider use RS256 or ES256",
        ));
    }
    let mut validation = Validation::new(header.alg);
    validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
    validation.set_issuer(&[expected.issuer]);
    validation.set_audience(&[expected.client_id]);
    validation.validate_nbf = true;

    // A set may hold keys of kinds that are not known here, beside the one that is needed.
    let keys = keys.iter().filter_map(|key| Jwk::deserialize(key).ok());
    let mut outcomes = keys
        .filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
        .filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption))
        .filter_map(|key| DecodingKey::from_jwk(&key).ok())
        .filter(|key| key.family() == header.alg.family())
        .map(|key| decode::<Value>(token, &key, &validation).map_err(|error| error.into_kind()));
    let signed = outcomes.find(|outcome| !matches!(outcome, Err(ErrorKind::InvalidSignature)));
    let claims =
        match signed.ok_or_else(|| untrusted("is not signed by a key of the provider's"))? {
            Ok(data) => data.claims,
            Err(kind) => return Err(untrusted(&complaint(&kind))),
        };

    let has_other_audiences = claims["aud"].as_array().is_some_and(|all| all.len() > 1);
    if (has_other_audiences || !claims["azp"].is_null()) && claims["azp"] != expected.client_id {
        return Err(untrusted("was given to another client"));
    }
    if claims["nonce"] != expected.nonce {
        return Err(untrusted("belongs to another sign-in"));
    }
    Ok(claims)
}

fn complaint(kind: &ErrorKind) -> String {
    match kind {
        ErrorKind::ExpiredSignature => "has expired; check this server's clock".to_owned(),
        ErrorKind::ImmatureSignature => "is not good yet; check this server's clock".to_owned(),
        ErrorKind::InvalidIssuer => "names another issuer".to_owned(),
        ErrorKind::InvalidAudience => "is meant for another client".to_owned(),
        ErrorKind::MissingRequiredClaim(claim) => format!("lacks the claim `{claim}`"),
        _ => "is malformed".to_owned(),
    }
}
