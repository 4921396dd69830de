//! OpenID Connect against a provider that misbehaves. tests/browser signs in at a real one.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine as _};
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use crate::browser::{Browser, Reply};
use crate::provider::{Provider, public_key, signed, unsigned};
use crate::rig::Rig;

struct Sso {
    rig: Rig,
    provider: Provider,
    issuer: String,
}

/// A browser that has been sent to the provider, and what it took there.
struct Attempt {
    browser: Browser,
    query: BTreeMap<String, String>,
}

fn settings(more: &str) -> String {
    format!(
        "oidc: {{ issuer: '${{{{ env.ISSUER }}}}', client_id: interlock, client_secret: 'a:b', operate: [finance], {more} }}"
    )
}

impl Sso {
    async fn new(more_settings: &str) -> Self {
        let (provider, issuer) = Provider::start().await;
        let rig = Rig::with(&settings(more_settings), &issuer).await;
        Self {
            rig,
            provider,
            issuer,
        }
    }

    async fn begin(&self, back: &str) -> Attempt {
        let mut browser = self.rig.stranger();
        let reply = browser.get(&format!("/sign-in/sso?back={back}")).await;
        let url = Url::parse(reply.header("location")).unwrap();
        let query = url.query_pairs().into_owned().collect();
        Attempt { browser, query }
    }

    /// Sound claims, but for `changes`, in which null takes one away.
    fn claims(&self, attempt: &Attempt, changes: &Value) -> Value {
        let mut claims = json!({
            "iss": self.issuer, "aud": "interlock", "sub": "1", "exp": get_current_timestamp() + 600,
            "nonce": attempt.query["nonce"], "email": "ann@example.com", "email_verified": true, "roles": ["finance"],
        });
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        claims
    }

    /// Goes through a whole sign-in, and sees that only a redirect comes with a session.
    async fn sign_in(&self, changes: Value, sign: impl Fn(&Value) -> String) -> (Reply, Browser) {
        let mut attempt = self.begin("/runs").await;
        self.provider.script().id_token = sign(&self.claims(&attempt, &changes));
        let reply = attempt.come_back().await;
        assert_eq!(attempt.browser.is_signed_in().await, reply.status == 303);
        (reply, attempt.browser)
    }

    async fn with_claims(&self, changes: Value) -> Reply {
        self.sign_in(changes, |claims| signed(claims, 1)).await.0
    }
}

impl Attempt {
    async fn come_back(&mut self) -> Reply {
        let path = format!(
            "/sign-in/callback?code=the-code&state={}",
            self.query["state"]
        );
        self.browser.get(&path).await
    }
}

#[tokio::test]
async fn the_code_flow_proves_its_verifier_and_leads_back() {
    let sso = Sso::new("").await;
    for (back, wanted) in [("/runs", "/runs"), ("//example.com", "/")] {
        let mut attempt = sso.begin(back).await;
        sso.provider.script().id_token = signed(&sso.claims(&attempt, &json!({})), 1);
        assert_eq!(attempt.come_back().await.header("location"), wanted);
        attempt.browser.get("/").await.says(200, "ann@example.com");
        attempt.come_back().await.says(403, "begun elsewhere");

        let (sent, asked) = (&attempt.query, sso.provider.script().asked.clone());
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&asked["code_verifier"]));
        assert_eq!(
            [
                &sent["code_challenge"],
                &sent["code_challenge_method"],
                &sent["tenant"]
            ],
            [&challenge, "S256", "1"]
        );
        assert!(!sent.values().any(|value| *value == asked["code_verifier"]));
        assert_eq!(
            asked["redirect_uri"],
            format!("{}/sign-in/callback", sso.rig.url)
        );
        assert_eq!(
            asked["authorization"],
            format!("Basic {}", BASE64_STANDARD.encode("interlock:a%3Ab"))
        );
    }
}

#[tokio::test]
async fn a_provider_that_takes_the_secret_only_in_the_form_gets_it_there() {
    let sso = Sso::new("").await;
    sso.provider.script().metadata["token_endpoint_auth_methods_supported"] =
        json!(["client_secret_post"]);
    assert_eq!(sso.with_claims(json!({})).await.status, 303);
    assert_eq!(sso.provider.script().asked["client_secret"], "a:b");
}

#[tokio::test]
async fn an_answer_to_another_browsers_attempt_is_refused() {
    let sso = Sso::new("").await;
    let (mut own, other) = (sso.begin("/").await, sso.begin("/").await);
    sso.provider.script().id_token = signed(&sso.claims(&own, &json!({})), 1);
    let mixed_up = format!(
        "/sign-in/callback?code=c&state={}&iss=https://example.com",
        own.query["state"]
    );
    own.browser
        .clone()
        .get(&mixed_up)
        .await
        .says(403, "another issuer");
    own.query = other.query;
    assert!(
        !own.come_back()
            .await
            .says(403, "begun elsewhere")
            .text
            .contains("the-code")
    );
    assert!(sso.provider.script().asked.is_empty());
}

#[tokio::test]
async fn an_id_token_with_a_wrong_claim_is_refused() {
    let (sso, now) = (Sso::new("").await, get_current_timestamp());
    sso.provider.script().userinfo = json!({"sub": "1"});
    for (changes, told) in [
        (json!({"iss": "https://example.com"}), "another issuer"),
        (json!({"iss": null}), "lacks the claim <code>iss<"),
        (json!({"aud": "other"}), "meant for another client"),
        (json!({"aud": null}), "lacks the claim <code>aud<"),
        (
            json!({"aud": ["interlock", "other"]}),
            "given to another client",
        ),
        (json!({"azp": "other"}), "given to another client"),
        (json!({"exp": now - 600}), "has expired"),
        (json!({"exp": null}), "lacks the claim <code>exp<"),
        (json!({"nbf": now + 600}), "not good yet"),
        (json!({"sub": null}), "lacks the claim <code>sub<"),
        (json!({"nonce": "other"}), "another sign-in"),
        (json!({"nonce": null}), "another sign-in"),
        (json!({"email": null}), "no text in the claim <code>email<"),
        (json!({"email_verified": false}), "not verified"),
        (json!({"email_verified": "false"}), "not verified"),
        (json!({"roles": ["staff"]}), "does not allow"),
    ] {
        sso.with_claims(changes).await.says(403, told);
    }
}

#[tokio::test]
async fn only_the_providers_present_keys_sign() {
    let sso = Sso::new("").await;
    let shared = |claims: &Value| {
        let key = EncodingKey::from_secret(&[7; 64]).unwrap();
        jsonwebtoken::encode(&Header::default(), claims, &key).unwrap()
    };
    let published_secret = json!({"kty": "oct", "k": BASE64_URL_SAFE_NO_PAD.encode([7; 64])});
    sso.provider.script().keys.push(published_secret);
    sso.sign_in(json!({}), shared)
        .await
        .0
        .says(403, "shared secret");
    sso.sign_in(json!({}), unsigned)
        .await
        .0
        .says(403, "unsigned");
    sso.sign_in(json!({}), |claims| signed(claims, 2))
        .await
        .0
        .says(403, "not signed by a key");

    sso.provider.script().keys = vec![public_key(3), public_key(2)];
    assert_eq!(
        sso.sign_in(json!({}), |claims| signed(claims, 2))
            .await
            .0
            .status,
        303
    );
    sso.with_claims(json!({}))
        .await
        .says(403, "not signed by a key");
}

#[tokio::test]
async fn userinfo_fills_in_what_the_token_lacks_for_the_same_person() {
    let sso = Sso::new("roles_claim: realm.roles, name_claim: login").await;
    let userinfo = |sub, is_verified| json!({"sub": sub, "login": "Ann@example.com", "realm": {"roles": "finance"}, "email_verified": is_verified});
    sso.provider.script().userinfo = userinfo("1", true);
    let (_, mut browser) = sso.sign_in(json!({}), |claims| signed(claims, 1)).await;
    browser.get("/").await.says(200, "Ann@example.com");
    sso.provider.script().userinfo = userinfo("2", true);
    sso.with_claims(json!({})).await.says(403, "another person");
    sso.provider.script().userinfo = userinfo("1", false);
    sso.with_claims(json!({})).await.says(403, "not verified");
    sso.provider.script().userinfo = json!({"sub": "1", "filler": "x".repeat(1 << 20)});
    sso.with_claims(json!({}))
        .await
        .says(502, "more than 1 MiB");
}

#[tokio::test]
async fn a_provider_that_is_not_private_or_not_the_issuer_is_not_used() {
    for (field, text, told) in [
        ("issuer", "https://example.com", "another issuer"),
        ("token_endpoint", "http://example.com/token", "not https"),
        ("authorization_endpoint", "javascript:alert(1)", "not https"),
    ] {
        let sso = Sso::new("").await;
        sso.provider.script().metadata[field] = text.into();
        sso.rig.stranger().get("/sign-in/sso").await.says(502, told);
    }

    // It is the test's own provider, by an address that does not count as loopback.
    let (_provider, issuer) = Provider::start().await;
    let rig = Rig::with(
        &settings(""),
        &issuer.replace("127.0.0.1", "[::ffff:127.0.0.1]"),
    )
    .await;
    rig.stranger()
        .get("/sign-in/sso")
        .await
        .says(502, "must be an https address");
}

#[tokio::test]
async fn the_code_is_sent_to_no_host_that_a_request_names() {
    let mut browser = Sso::new("").await.rig.stranger();
    browser.headers.push(("host", "example.com"));
    browser
        .get("/sign-in/sso")
        .await
        .says(502, "set <code>server.url<");
}
