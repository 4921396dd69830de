//! A world's tools and workflows as plain data. The engine is given them as YAML, and the auditor
//! reads them as they are, so it needs neither the checker nor an expression.

mod catalogue;
mod draw;
mod workflows;

use interlock_runtime::{ProjectFiles, SourceFile, Sources};
use serde_json::{Value as Json, json};

use crate::clock::Millis;

pub const ROLES: [&str; 2] = ["finance", "risk"];
pub const READ_TIMEOUT: Millis = 1_000;
/// What tightened rules allow a write that is no undo.
pub const TIGHTENED_MOST: i64 = 120;

#[derive(Debug)]
pub struct Rules {
    pub nodes: usize,
    pub has_shared_store: bool,
    pub lock_timeout: Millis,
    pub outage: Option<Millis>,
    pub tools: Vec<Tool>,
    pub workflows: Vec<Workflow>,
}

/// A write. It takes its amount from an order's balance, or as an undo puts it back.
#[derive(Debug)]
pub struct Tool {
    pub name: String,
    pub is_undo: bool,
    pub timeout: Millis,
    pub attempts: i64,
    pub key_lifetime: Option<Millis>,
    /// It has a probe if it has this.
    pub settle: Option<Millis>,
    pub visible_after: Millis,
    pub gives_receipt: bool,
    pub locks_customer_too: bool,
    pub requires_owner: bool,
    pub requires_balance: bool,
    pub approval: Option<Approvers>,
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug)]
pub struct Approvers {
    pub role: &'static str,
    pub count: usize,
    /// Only larger amounts need them.
    pub above: i64,
}

/// On the sum of one customer's amounts.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub max: i64,
    pub window: Option<Millis>,
    pub pauses: bool,
}

#[derive(Debug)]
pub struct Workflow {
    pub name: String,
    pub excludes: Option<String>,
    pub stages: Vec<Stage>,
}

/// A read, what guards a write, and then that write or a child.
#[derive(Debug)]
pub struct Stage {
    /// No other workflow has it. It is the id of the write's step, and begins those of the others.
    pub id: String,
    /// It runs beside the stages above it, and not after them.
    pub starts_branch: bool,
    pub gate: Gate,
    pub limit: Option<Limit>,
    pub notifies: bool,
    pub approval: Option<Approval>,
    pub waits_for_packing: bool,
    pub for_each_line: bool,
    pub commits: bool,
    pub deed: Deed,
}

#[derive(Clone, Copy, Debug)]
pub enum Gate {
    Right,
    ForgetsOwner,
    MisjudgesBalance,
}

#[derive(Clone, Copy, Debug)]
pub struct Approval {
    pub by: Approvers,
    pub expires: Millis,
}

/// By index among the tools or the workflows.
#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Write { tool: usize, undo: Option<usize> },
    Child(usize),
}

impl Rules {
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// The stage with this id and those that come before it, last first.
    pub fn path_to(&self, id: &str) -> Vec<&Stage> {
        let mut path = Vec::new();
        let workflows = self.workflows.iter();
        let stages = workflows.flat_map(|workflow| &workflow.stages).rev();
        for stage in stages.skip_while(|stage| stage.id != id) {
            path.push(stage);
            if stage.starts_branch {
                break;
            }
        }
        path
    }

    pub fn files(&self, is_tightened: bool) -> ProjectFiles {
        // JSON is YAML.
        let file = |path: String, content: Json| SourceFile {
            path,
            text: format!("{content:#}\n"),
        };
        let mut backend = json!({ "url": "http://shop.invalid" });
        if let Some(outage) = self.outage {
            backend["outage"] = duration(outage);
        }
        let settings = json!({
            "backends": { "shop": backend },
            "lock_timeout": duration(self.lock_timeout),
        });
        let workflows = self.workflows.iter().map(|workflow| {
            let path = format!("workflows/{}.yaml", workflow.name);
            file(path, workflows::describe(self, workflow))
        });
        let tools = catalogue::describe(&self.tools, is_tightened);
        ProjectFiles::check(Sources {
            settings: file("interlock.yaml".into(), settings),
            tools: Some(file("tools.yaml".into(), tools)),
            workflows: workflows.collect(),
        })
    }
}

fn duration(millis: Millis) -> Json {
    format!("{millis}ms").into()
}

impl Limit {
    fn describe(&self, amount: &str) -> Json {
        let mut limit = json!({ "per": "${{ caller.subject }}", "sum": amount, "max": self.max });
        if let Some(window) = self.window {
            limit["window"] = duration(window);
        }
        if self.pauses {
            limit["then"] = "pause".into();
        }
        limit
    }
}
