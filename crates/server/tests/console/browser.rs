//! A client that keeps cookies, follows no redirect, and remembers the last form token that it saw.

use std::collections::BTreeMap;

use cookie::Cookie;
use interlock_dag::RunView;
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, redirect};

use crate::rig::card_of;

#[derive(Clone)]
pub struct Browser {
    client: Client,
    site: String,
    pub cookies: BTreeMap<String, String>,
    pub headers: Vec<(&'static str, &'static str)>,
    pub form_token: String,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Browser {
    pub fn new(site: &str) -> Self {
        let client = Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none());
        Self {
            client: client.build().unwrap(),
            site: site.to_owned(),
            cookies: BTreeMap::new(),
            headers: Vec::new(),
            form_token: String::new(),
        }
    }

    pub async fn get(&mut self, path: &str) -> Reply {
        self.send(self.client.get(format!("{}{path}", self.site)))
            .await
    }

    pub async fn post(&mut self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let fields = [&[("csrf", &*self.form_token)], fields].concat();
        let request = self
            .client
            .post(format!("{}{path}", self.site))
            .form(&fields);
        self.send(request).await
    }

    pub async fn sign_in(&mut self, token: &str, back: &str) -> Reply {
        self.get("/sign-in").await;
        let reply = self
            .post("/sign-in/token", &[("token", token), ("back", back)])
            .await;
        self.get("/sign-in").await;
        reply
    }

    /// On the card as it was when `run` was read.
    pub async fn vote(&mut self, run: &RunView, verdict: &str, comment: &str) -> Reply {
        let digest = run.approvals[0].digest.to_string();
        let fields = [
            ("digest", &*digest),
            ("verdict", verdict),
            ("comment", comment),
        ];
        self.post(&format!("{}/vote", card_of(run)), &fields).await
    }

    pub async fn edit(&mut self, run: &RunView, field: &str, typed: &str) -> Reply {
        let digest = run.approvals[0].digest.to_string();
        let fields = [("digest", &*digest), (field, typed)];
        self.post(&format!("{}/edit/save", card_of(run)), &fields)
            .await
    }

    pub async fn is_signed_in(&mut self) -> bool {
        self.get("/runs").await.status == 200
    }

    async fn send(&mut self, mut request: RequestBuilder) -> Reply {
        let cookies = self
            .cookies
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        request = request.header("cookie", Vec::from_iter(cookies).join("; "));
        for (name, value) in &self.headers {
            request = request.header(*name, *value);
        }
        let response = request.send().await.unwrap();
        let reply = Reply {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().await.unwrap(),
        };
        for cookie in reply.cookies() {
            self.cookies
                .insert(cookie.name().into(), cookie.value().into());
        }
        if let Some(token) = reply.after(r#"name="csrf" value=""#).next() {
            self.form_token = token;
        }
        reply
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    pub fn cookies(&self) -> Vec<Cookie<'_>> {
        let lines = self.headers.get_all("set-cookie").iter();
        lines
            .map(|line| Cookie::parse(line.to_str().unwrap()).unwrap())
            .collect()
    }

    /// The rest of each attribute that begins so.
    pub fn after(&self, start: &str) -> impl Iterator<Item = String> {
        let rests = self.text.split(start).skip(1);
        rests.map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&"))
    }

    #[track_caller]
    pub fn says(&self, status: u16, words: &str) -> &Self {
        let (found, text) = (self.status, &self.text);
        assert!(
            found == status && text.contains(words),
            "not {status} with {words:?}, but {found}: {text}"
        );
        self
    }
}
