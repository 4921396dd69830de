//! A private copy of the shipped project, with a shop of its own.

use std::fs;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread::sleep;
use std::time::Duration;

use interlock_shop::{Action, Shop};
use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

const BINARY: &str = env!("CARGO_BIN_EXE_interlock");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub struct Desk {
    pub shop: Shop,
    folder: TempDir,
    pub runtime: Runtime,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self::empty();
        fs::create_dir(desk.path("workflows")).unwrap();
        let workflows = ["address-update", "cancel-order", "invoice-update", "refund"];
        let workflows = workflows.map(|name| format!("workflows/{name}.yaml"));
        let shared = ["interlock.yaml", "tools.yaml"].map(String::from);
        for file in workflows.iter().chain(&shared) {
            fs::copy(Path::new(ROOT).join(file), desk.path(file)).unwrap();
        }
        desk.point_at_the_shop("interlock.yaml");
        desk
    }

    /// With the shipped skills too. There is no home folder, so no model is fetched.
    pub fn with_skills() -> Self {
        let desk = Self::new();
        std::os::unix::fs::symlink(Path::new(ROOT).join("skills"), desk.path("skills")).unwrap();
        desk
    }

    pub fn empty() -> Self {
        let runtime = Runtime::new().unwrap();
        Self {
            shop: runtime.block_on(Shop::start(0)).unwrap(),
            folder: TempDir::new().unwrap(),
            runtime,
        }
    }

    pub fn point_at_the_shop(&self, settings: &str) {
        self.edit(settings, "http://127.0.0.1:7411", &self.shop.url());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "{file} lacks {old}");
        fs::write(self.path(file), text.replace(old, new)).unwrap();
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.prepare(BINARY);
        command.arg0("interlock").args(shlex::split(line).unwrap());
        command
    }

    pub fn cli(&self, line: &str) -> Said {
        self.command(line).output().unwrap().into()
    }

    pub fn typing(&self, line: &str, typed: &str) -> Said {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(typed.as_bytes())
            .unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Gives a real shell a line that the program printed.
    pub fn paste(&self, line: &str) -> Said {
        let mut shell = self.prepare("/bin/sh");
        shell.env("PATH", Path::new(BINARY).parent().unwrap());
        shell.args(["-c", line]).output().unwrap().into()
    }

    fn prepare(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.folder.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        command.stderr(Stdio::piped());
        command
    }

    pub fn runs(&self) -> Vec<Value> {
        self.cli("runs list --json").exits(0).items()
    }

    pub fn only_run(&self) -> Value {
        let [run] = self.runs().try_into().unwrap();
        run
    }

    /// `flags` are those of `token create`.
    pub fn token(&self, name: &str, flags: &str) -> String {
        let made = self.cli(&format!("token create {name} {flags}")).exits(0);
        made.out.trim().to_owned()
    }

    /// How many of these reached the shop, whatever became of them.
    pub fn asked(&self, action: Action) -> usize {
        let requests = self.shop.requests().into_iter();
        requests.filter(|one| one.action == Some(action)).count()
    }

    /// How many of these the shop carried out.
    pub fn done(&self, action: Action) -> usize {
        let ledger = self.shop.ledger();
        ledger.iter().filter(|one| one.action == action).count()
    }
}

pub fn run(workflow: &str, input: &str) -> String {
    let input = shlex::try_quote(input).unwrap();
    format!("run {workflow} --subject c-100 --as agent --input {input}")
}

pub fn refund(order: &str, amount: &str) -> String {
    run(
        "refund",
        &format!(r#"{{"order_id":"{order}","amount":{amount}}}"#),
    )
}

pub fn change_address(order: &str, street: &str) -> String {
    let address = json!({"recipient": "前台", "street": street, "city": "Salem",
                         "region": "OR", "postal_code": "97302", "country": "US"});
    let input = json!({"order_id": order, "address": address});
    run("address-update", &input.to_string())
}

pub fn approve(run: &Value) -> String {
    let [id, digest, role] = ["id", "digest", "role"].map(|key| text(&run["approvals"][0][key]));
    format!("approvals approve {id} --digest {digest} --role {role} --as desk")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn wait_until(mut condition: impl FnMut() -> bool) {
    for _ in 0..6_000 {
        if condition() {
            return;
        }
        sleep(Duration::from_millis(20));
    }
    panic!("it never happened");
}

#[derive(Debug)]
pub struct Said {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Said {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Said {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn complains(self, words: &str) -> Self {
        assert!(self.err.contains(words), "no `{words}` in: {}", self.err);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    pub fn items(&self) -> Vec<Value> {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The commands that it offers.
    pub fn hints(&self) -> Vec<&str> {
        let lines = self.out.lines().map(str::trim);
        lines
            .filter(|line| line.starts_with("interlock "))
            .collect()
    }

    #[track_caller]
    pub fn hint(&self, words: &str) -> &str {
        let hint = self.hints().into_iter().find(|line| line.contains(words));
        hint.unwrap_or_else(|| panic!("no `{words}` is offered in: {}", self.out))
    }

    /// Standard output, without what differs from one run to the next.
    pub fn steady(&self) -> String {
        let filters = [
            (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[id]"),
            (r"[0-9a-f]{64}", "[digest]"),
            (r"\d{4}-\d\d-\d\dT[0-9:.]+Z", "[time]"),
            (r"\d{4}-\d\d-\d\d \(UTC\)\n", ""),
            (r"\d\d:\d\d:\d\d\.\d{3}", "[clock]"),
            (r"within \d.*", "within [span]"),
            (r"system user [^)]+", "system user [user]"),
            (r"(answered \{.{12}).*…", "$1…"),
        ];
        filters.iter().fold(self.out.clone(), |out, (pattern, by)| {
            Regex::new(pattern).unwrap().replace_all(&out, *by).into()
        })
    }
}
