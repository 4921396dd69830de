//! MCP, spoken as raw JSON-RPC to the binary. tests/mcp has the official client.

mod confirming;
mod http;
mod stdio;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::desk::{Desk, Said, text};

const CURRENT: &str = "2026-07-28";
const OLDER: &str = "2025-06-18";
const MCP: &str = "mcp --subject c-100";
const REFUND: &str = "propose_refund";

/// A client of `interlock mcp`.
struct Agent {
    process: Child,
    heard: BufReader<ChildStdout>,
}

impl Agent {
    fn start(desk: &Desk, line: &str) -> Self {
        Self::of(desk.command(line))
    }

    fn of(mut command: Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).spawn().unwrap();
        let heard = BufReader::new(process.stdout.take().unwrap());
        Self { process, heard }
    }

    /// Sends a line, and gives the next that comes.
    fn say(&mut self, message: impl ToString) -> Value {
        let input = self.process.stdin.as_mut().unwrap();
        writeln!(input, "{}", message.to_string()).unwrap();
        let mut line = String::new();
        self.heard.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn result(&mut self, message: impl ToString) -> Value {
        let reply = self.say(message);
        assert!(reply["result"].is_object(), "{reply}");
        reply["result"].clone()
    }

    fn hang_up(self) -> Said {
        self.process.wait_with_output().unwrap().into()
    }
}

/// Of the current revision, from a client that cannot elicit.
fn request(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": CURRENT,
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn call(name: &str, arguments: Value) -> Value {
    request("tools/call", json!({"name": name, "arguments": arguments}))
}

fn query(order: &str) -> Value {
    call("order_query", json!({"order_id": order}))
}

fn refund(order: &str, amount: u32) -> Value {
    call(REFUND, json!({"order_id": order, "amount": amount}))
}

fn eliciting(mut request: Value) -> Value {
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({"elicitation": {}});
    request
}

fn retry(request: &Value, asked: &Value, answer: Value) -> Value {
    assert_eq!(asked["resultType"], "input_required", "{asked}");
    let mut request = request.clone();
    request["params"]["requestState"] = asked["requestState"].clone();
    request["params"]["inputResponses"] = json!({"confirmation": answer});
    request
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"agree": true}})
}

fn initialize(capabilities: Value) -> Value {
    let client = json!({"name": "test", "version": "1"});
    let params =
        json!({"protocolVersion": OLDER, "capabilities": capabilities, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params})
}

fn older(mut request: Value) -> Value {
    request["params"].as_object_mut().unwrap().remove("_meta");
    request
}

fn standing(result: &Value) -> &str {
    let standing = result["structuredContent"]["standing"].as_str();
    standing.unwrap_or_else(|| panic!("{result}"))
}

fn texts(result: &Value) -> String {
    let blocks = result["content"].as_array().unwrap().iter();
    Vec::from_iter(blocks.map(|block| text(&block["text"]))).join("\n")
}
