//! An MCP server that does with each call what a test tells it, over HTTP or as a child process.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, Write};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::scripted::{read_request, response};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Stdio,
    Http,
}

#[derive(Clone, Debug)]
pub enum Act {
    /// The response's `"result": …` or `"error": …`.
    Says(String),
    Dies,
    Hangs,
    Status(u16),
}

pub fn result(members: &str) -> Act {
    Act::Says(format!(r#""result": {{{members}}}"#))
}

#[derive(Default)]
pub struct Books {
    /// For the next calls. After them, each gets `{"amount": 1}`.
    pub acts: VecDeque<Act>,
    pub calls: Vec<String>,
    /// The answer to `tools/list`, by its cursor. The first page has the empty one.
    pub pages: BTreeMap<&'static str, Act>,
    pub greetings: Vec<Value>,
    /// Of the last child, as it told us.
    pub environment: BTreeMap<String, String>,
    pub children: usize,
    /// Sessions up to this number are forgotten, as after a restart.
    pub forgotten: usize,
    pub greeting: Option<Act>,
}

pub struct McpServer {
    pub books: Arc<Mutex<Books>>,
    /// Its entry in `mcp_servers`.
    pub settings: Value,
}

impl McpServer {
    pub async fn start(way: Way) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, books) = (
            listener.local_addr().unwrap(),
            Arc::<Mutex<Books>>::default(),
        );
        let shared = books.clone();
        tokio::spawn(async move {
            loop {
                let stream = BufReader::new(listener.accept().await.unwrap().0);
                match way {
                    Way::Stdio => tokio::spawn(serve_child(stream, shared.clone())),
                    Way::Http => tokio::spawn(serve_post(stream, shared.clone())),
                };
            }
        });
        let settings = match way {
            Way::Stdio => json!({
                "command": [std::env::current_exe().unwrap(), "--ignored", "--exact", "mcp_server::child"],
                "env": { "RELAY": address.to_string(), "TOKEN": "${{ env.TOKEN }}" },
            }),
            Way::Http => json!({
                "url": format!("http://{address}/mcp"),
                "headers": { "Authorization": "Bearer ${{ env.TOKEN }}" },
            }),
        };
        Self { books, settings }
    }
}

/// `None` for a notification.
fn hear(text: &str, session: Option<usize>, books: &Mutex<Books>) -> Option<Act> {
    let (message, mut books) = (
        serde_json::from_str::<Value>(text).unwrap(),
        books.lock().unwrap(),
    );
    let act = match message["method"].as_str().unwrap() {
        "initialize" => {
            books.greetings.push(message["params"].clone());
            books.greeting.clone().unwrap_or(result(
                r#""protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}"#,
            ))
        }
        _ if session.is_some_and(|session| session <= books.forgotten) => Act::Status(404),
        "tools/call" => {
            books.calls.push(text.to_owned());
            let usual = result(r#""content": [], "structuredContent": {"amount": 1}"#);
            books.acts.pop_front().unwrap_or(usual)
        }
        "tools/list" => books.pages[message["params"]["cursor"].as_str().unwrap_or("")].clone(),
        _ => result(""),
    };
    let id = message.get("id")?;
    Some(match act {
        Act::Says(said) => Act::Says(format!(r#"{{"jsonrpc": "2.0", "id": {id}, {said}}}"#)),
        other => other,
    })
}

async fn serve_post(mut stream: BufReader<TcpStream>, books: Arc<Mutex<Books>>) {
    let request = read_request(&mut stream).await;
    let Some((head, body)) = request
        .split_once("\r\n\r\n")
        .filter(|_| request.starts_with("POST"))
    else {
        return;
    };
    let session = head
        .lines()
        .find_map(|it| it.strip_prefix("mcp-session-id: "));
    assert_eq!(
        session.is_some(),
        head.contains("mcp-protocol-version: 2025-06-18")
    );
    let act = hear(body, session.map(|it| it.parse().unwrap()), &books);
    let sessions = books.lock().unwrap().greetings.len();
    let headers = format!("content-type: text/event-stream\r\nmcp-session-id: {sessions}\r\n");
    // An event with an id invites a client to resume the stream.
    let opening = "id: 1\nretry: 1\ndata:\n\n";
    let reply = match act {
        None => response(202, "", ""),
        Some(Act::Says(said)) => response(200, &headers, &format!("{opening}data: {said}\n\n")),
        Some(Act::Dies) => response(200, &headers, opening),
        Some(Act::Hangs) => std::future::pending().await,
        Some(Act::Status(status)) => response(status, "", ""),
    };
    drop(stream.write_all(reply.as_bytes()).await);
}

async fn serve_child(stream: BufReader<TcpStream>, books: Arc<Mutex<Books>>) {
    let mut lines = stream.lines();
    let Ok(Some(environment)) = lines.next_line().await else {
        return;
    };
    let session = {
        let mut books = books.lock().unwrap();
        books.environment = serde_json::from_str(&environment).unwrap();
        books.children += 1;
        books.greetings.len() + 1
    };
    while let Ok(Some(line)) = lines.next_line().await {
        match hear(&line, Some(session), &books) {
            Some(Act::Says(said)) => {
                drop(lines.get_mut().write_all((said + "\n").as_bytes()).await)
            }
            Some(Act::Dies | Act::Status(_)) => break,
            Some(Act::Hangs) | None => {}
        }
    }
    books.lock().unwrap().children -= 1;
}

/// Relays its standard input and output to the test that started it. It outlives its input.
#[test]
#[ignore = "it is the child process of the MCP tests"]
fn child() {
    let Ok(address) = std::env::var("RELAY") else {
        return;
    };
    let mut relay = std::net::TcpStream::connect(address).unwrap();
    let replies = io::BufReader::new(relay.try_clone().unwrap());
    writeln!(relay, "{}", json!(BTreeMap::from_iter(std::env::vars()))).unwrap();
    writeln!(
        io::stderr(),
        "my token is {}",
        std::env::var("TOKEN").unwrap()
    )
    .unwrap();
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            drop(relay.write_all((line + "\n").as_bytes()));
        }
    });
    for line in replies.lines().map_while(Result::ok) {
        writeln!(io::stdout(), "\n{line}").unwrap();
    }
}
