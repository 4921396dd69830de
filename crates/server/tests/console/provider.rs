//! An OpenID provider that says whatever a test tells it to.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::State;
use axum::http::HeaderMap;
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::rig::serve;

#[derive(Default)]
pub struct Script {
    pub metadata: Value,
    pub keys: Vec<Value>,
    pub id_token: String,
    pub userinfo: Value,
    /// The last request for a token: its form, with its `authorization` header.
    pub asked: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
pub struct Provider(Arc<Mutex<Script>>);

impl Provider {
    /// Gives its issuer too.
    pub async fn start() -> (Self, String) {
        let provider = Self::default();
        let issuer = serve(|url| {
            provider.script().metadata = json!({
                "issuer": url,
                "authorization_endpoint": format!("{url}/authorize?tenant=1"),
                "token_endpoint": format!("{url}/token"),
                "jwks_uri": format!("{url}/keys"),
                "userinfo_endpoint": format!("{url}/userinfo"),
            });
            let says = |part: fn(&Script) -> Value| {
                get(async move |State(it): State<Self>| Json(part(&it.script())))
            };
            Router::new()
                .route(
                    "/.well-known/openid-configuration",
                    says(|it| it.metadata.clone()),
                )
                .route("/keys", says(|it| json!({ "keys": it.keys })))
                .route("/userinfo", says(|it| it.userinfo.clone()))
                .route("/token", post(token))
                .with_state(provider.clone())
        });
        let issuer = issuer.await;
        provider.script().keys = vec![json!({"kty": "unheard of"}), public_key(1)];
        (provider, issuer)
    }

    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap()
    }
}

async fn token(
    State(provider): State<Provider>,
    headers: HeaderMap,
    Form(form): Form<BTreeMap<String, String>>,
) -> Json<Value> {
    let mut script = provider.script();
    let header = headers
        .get("authorization")
        .map(|value| value.to_str().unwrap().to_owned());
    script.asked = form;
    script
        .asked
        .extend(header.map(|value| ("authorization".to_owned(), value)));
    Json(json!({"id_token": script.id_token, "access_token": "access", "token_type": "Bearer"}))
}

/// An Ed25519 key in PKCS #8, whose seed is this byte over and over.
fn private_key(seed: u8) -> EncodingKey {
    let head = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
    EncodingKey::from_ed_der(&[&head[..], &[seed; 32]].concat())
}

pub fn public_key(seed: u8) -> Value {
    json!(Jwk::from_encoding_key(&private_key(seed), Algorithm::EdDSA).unwrap())
}

pub fn signed(claims: &Value, seed: u8) -> String {
    jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), claims, &private_key(seed)).unwrap()
}

pub fn unsigned(claims: &Value) -> String {
    let parts = [json!({"alg": "none"}), claims.clone()];
    let [header, claims] = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    format!("{header}.{claims}.")
}
