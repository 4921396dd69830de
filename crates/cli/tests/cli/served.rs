//! A running `interlock serve`, and calls to its API.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Child;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::header::HeaderMap;
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};

use crate::desk::{Desk, Said, text};

const LOG: &str = "server.log";

pub struct Served<'a> {
    desk: &'a Desk,
    process: Child,
    client: Client,
    pub url: String,
    /// What it printed on starting.
    pub welcome: Box<dyn Iterator<Item = String> + Send + Sync>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Desk {
    pub fn serve(&self) -> Served<'_> {
        self.serve_by("serve --listen 127.0.0.1:0")
    }

    pub fn serve_by(&self, line: &str) -> Served<'_> {
        let mut command = self.command(line);
        command.stderr(File::create(self.path(LOG)).unwrap());
        let mut process = command.env("TMPDIR", self.path("")).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let first = lines.next().unwrap_or_else(|| panic!("{}", self.log()));
        let first = first.unwrap();
        let url = first.split(' ').find(|word| word.starts_with("http://"));
        let client = Client::builder().no_proxy().tls_certs_only([]);
        let client = client.redirect(reqwest::redirect::Policy::none());
        Served {
            desk: self,
            process,
            client: client.build().unwrap(),
            url: url.unwrap().to_owned(),
            welcome: Box::new(lines.map(Result::unwrap)),
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path(LOG)).unwrap()
    }
}

impl Served<'_> {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn send(&self, request: RequestBuilder) -> Reply {
        self.desk.runtime.block_on(async {
            let response = request.send().await.unwrap();
            Reply {
                status: response.status().as_u16(),
                headers: response.headers().clone(),
                body: response.text().await.unwrap(),
            }
        })
    }

    pub fn get(&self, token: &str, path: &str) -> Reply {
        self.send(self.request(Method::GET, path).bearer_auth(token))
    }

    pub fn post(&self, token: &str, path: &str, body: impl ToString) -> Reply {
        let request = self.request(Method::POST, path).bearer_auth(token);
        self.send(request.body(body.to_string()))
    }

    pub fn refund(&self, token: &str, order: &str, amount: u32) -> Value {
        let reply = self.post(token, "/v1/runs?wait=60", new_refund(order, amount));
        reply.is(200).json()
    }

    /// `fields` go beside the digest of the run's open card.
    pub fn on_card(&self, token: &str, run: &Value, verb: &str, mut fields: Value) -> Reply {
        let card = &run["approvals"][0];
        fields["digest"] = card["digest"].clone();
        let path = format!("/v1/approvals/{}/{verb}?wait=60", text(&card["id"]));
        self.post(token, &path, fields)
    }

    pub fn decide(&self, token: &str, run: &Value, decision: &str) -> Reply {
        self.on_card(token, run, "decision", json!({"decision": decision}))
    }

    pub fn latest(&self, token: &str, run: &Value) -> Value {
        let path = format!("/v1/runs/{}?wait=60", text(&run["id"]));
        self.get(token, &path).is(200).json()
    }

    /// A command with `--server`, from a folder that is no project.
    pub fn remotely(&self, token: &str, line: &str) -> Said {
        let mut command = self.desk.command(&format!("{line} --server {}", self.url));
        command.env("INTERLOCK_TOKEN", token).current_dir("/");
        command.output().unwrap().into()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.process.id() as i32), signal).unwrap();
    }

    pub fn exit_code(mut self) -> Option<i32> {
        self.process.wait().unwrap().code()
    }
}

/// As `kill -9`.
impl Drop for Served<'_> {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}

pub fn new_refund(order: &str, amount: u32) -> Value {
    json!({"workflow": "refund", "subject": "c-100", "input": {"order_id": order, "amount": amount}})
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    #[track_caller]
    pub fn fails(self, status: u16, code: &str, words: &str) -> Self {
        assert_eq!(
            self.headers["content-type"], "application/problem+json",
            "{}",
            self.body
        );
        let problem = self.json();
        assert_eq!(
            (&problem["status"], text(&problem["code"])),
            (&json!(status), code),
            "{problem}"
        );
        assert!(text(&problem["detail"]).contains(words), "{problem}");
        self.is(status)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// One field of each item of a page.
    pub fn each(&self, field: &str) -> Vec<Value> {
        let items = self.json()["items"].as_array().unwrap().clone();
        items.iter().map(|item| item[field].clone()).collect()
    }
}
