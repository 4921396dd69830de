//! The calls that a job and an operator make, and what is read of their replies.

use std::net::SocketAddr;

use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderValue};
use hyper::http::request::Builder;
use hyper::{Request, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Outcome;
use crate::http::Connection;
use crate::workload::{Change, WORKFLOW};

#[derive(Debug, Deserialize)]
pub struct Run {
    pub id: String,
    pub status: String,
    pub subject: String,
    pub reason: serde_json::Value,
    pub output: Option<Output>,
    pub approvals: Vec<Card>,
}

#[derive(Debug, Deserialize)]
pub struct Output {
    pub order_id: String,
}

#[derive(Debug, Deserialize)]
pub struct Card {
    id: String,
    digest: String,
    pub subject: String,
}

#[derive(Deserialize)]
pub struct Inbox {
    pub items: Vec<Card>,
    pub next: Option<String>,
}

pub struct Client {
    connection: Connection,
    host: HeaderValue,
    authorization: HeaderValue,
}

impl Client {
    pub async fn connect(address: SocketAddr, token: &str) -> Outcome<Self> {
        Ok(Self {
            connection: Connection::open(address).await?,
            host: address.to_string().try_into()?,
            authorization: format!("Bearer {token}").try_into()?,
        })
    }

    pub async fn start(&mut self, change: &Change) -> Outcome<Run> {
        let request = Request::post("/v1/runs?wait=300").header("idempotency-key", &change.key);
        let body = format!(
            r#"{{"workflow":"{WORKFLOW}","subject":"{}","input":{}}}"#,
            change.customer, change.input
        );
        self.call(request, body).await
    }

    pub async fn inbox(&mut self, limit: u64, cursor: Option<&str>) -> Outcome<Inbox> {
        let cursor = cursor.map_or(String::new(), |cursor| format!("&cursor={cursor}"));
        let request = Request::get(format!("/v1/approvals?limit={limit}{cursor}"));
        self.call(request, String::new()).await
    }

    pub async fn approve(&mut self, card: &Card) -> Outcome<Run> {
        let request = Request::post(format!("/v1/approvals/{}/decision?wait=300", card.id));
        let body = format!(r#"{{"decision":"approve","digest":"{}"}}"#, card.digest);
        self.call(request, body).await
    }

    async fn call<T: DeserializeOwned>(&mut self, request: Builder, body: String) -> Outcome<T> {
        let request = request
            .header(HOST, &self.host)
            .header(AUTHORIZATION, &self.authorization)
            .header(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let reply = self.connection.send(request.body(body)?).await?;
        if reply.status() != StatusCode::OK {
            let problem = String::from_utf8_lossy(reply.body());
            return Err(format!("the server answered {}: {problem}", reply.status()).into());
        }
        Ok(serde_json::from_slice(reply.body())?)
    }
}
