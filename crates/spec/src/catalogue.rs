//! `tools.yaml`, checked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use crate::{Expr, Fields, Http, Reading, Template};

#[derive(Debug)]
#[non_exhaustive]
pub struct Catalogue {
    /// The file's text, which the journal keeps so that a run can outlive edits to it.
    pub source: String,
    pub tools: BTreeMap<String, Arc<Tool>>,
}

impl Catalogue {
    /// That of a project without tools.
    pub fn empty() -> Arc<Self> {
        Arc::new(Self {
            source: String::new(),
            tools: BTreeMap::new(),
        })
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Tool {
    pub name: String,
    pub description: Option<String>,
    pub effect: ToolEffect,
    pub transport: Transport,
    pub input: Fields,
    pub output: Option<Fields>,
    pub timeout: Duration,
    pub retry: Retry,
}

impl Tool {
    pub fn http(&self) -> Option<&Http> {
        match &self.transport {
            Transport::Http(http) => Some(http),
            Transport::Function(_) | Transport::Script(_) | Transport::Mcp(_) => None,
        }
    }

    /// `None` unless it has `http`.
    pub fn backend(&self) -> Option<&str> {
        Some(&self.http()?.backend)
    }

    /// `None` where the body of a 2xx is the result as it stands.
    pub fn reading(&self) -> Option<&Reading> {
        self.http()?.reading.as_deref()
    }

    /// A name for whatever keeps its state and remembers its keys, if that can move.
    pub fn place(&self) -> Option<String> {
        match &self.transport {
            Transport::Http(http) => Some(http.backend.clone()),
            Transport::Function(_) => None,
            Transport::Script(script) => Some(format!("script:{}", script.data.as_ref()?)),
            Transport::Mcp(mcp) => Some(Mcp::place_of(&mcp.server)),
        }
    }

    /// Whether a write's key goes with it.
    pub fn is_given_key(&self) -> bool {
        match &self.transport {
            Transport::Http(http) => self.idempotency().is_some() || http.sends_key(),
            Transport::Mcp(_) => self.idempotency().is_some(),
            Transport::Function(_) | Transport::Script(_) => true,
        }
    }

    pub fn is_notify(&self) -> bool {
        matches!(self.effect, ToolEffect::Notify)
    }

    pub fn idempotency(&self) -> Option<&Idempotency> {
        self.write_rules()?.idempotency.as_ref()
    }

    pub fn probe(&self) -> Option<&Probe> {
        self.write_rules()?.probe.as_ref()
    }

    /// Empty unless it is a write.
    pub fn requires(&self) -> &[Requirement] {
        self.write_rules().map_or(&[], |rules| &rules.requires)
    }

    pub fn write_rules(&self) -> Option<&WriteRules> {
        match &self.effect {
            ToolEffect::Write(rules) => Some(rules),
            ToolEffect::Read | ToolEffect::Notify => None,
        }
    }
}

#[derive(Debug)]
pub enum ToolEffect {
    Read,
    Notify,
    Write(Box<WriteRules>),
}

impl ToolEffect {
    /// As `effect` spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Notify => "notify",
            Self::Write(_) => "write",
        }
    }
}

#[derive(Debug)]
pub enum Transport {
    Http(Http),
    /// The name under which the program that embeds the library supplies it.
    Function(String),
    Script(Script),
    Mcp(Mcp),
}

/// Its paths are from the project's folder, or absolute.
#[derive(Debug)]
#[non_exhaustive]
pub struct Script {
    pub folder: String,
    /// The program, and then its arguments.
    pub run: Vec<String>,
    pub memory_bytes: u64,
    pub data: Option<String>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Mcp {
    pub server: String,
    pub tool: String,
}

impl Mcp {
    /// The `Tool::place` of this server's tools.
    pub fn place_of(server: &str) -> String {
        format!("mcp:{server}")
    }
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Retry {
    /// The first one included.
    pub attempts: u32,
    /// The pause before the second attempt. Each later pause is twice the last.
    pub backoff: Duration,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct WriteRules {
    pub idempotency: Option<Idempotency>,
    pub probe: Option<Probe>,
    /// Over `args` and `caller`. Gives one value or a list.
    pub lock: Template,
    /// The arguments that `lock` reads.
    pub lock_arguments: BTreeSet<String>,
    pub visible_after: Duration,
    pub requires: Vec<Requirement>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Idempotency {
    /// What carries the key, with `http`. Without it, `send` does.
    pub header: Option<String>,
    /// What carries the key, with `mcp`.
    pub argument: Option<String>,
    pub lifetime: Duration,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Probe {
    /// A read.
    pub tool: Arc<Tool>,
    /// Over `args`, `caller` and `call.key`.
    pub with: Arguments,
    /// Over the same and `result`, the read's.
    pub applied: Expr,
    /// Over the same: what stands in for the write's lost reply.
    pub result: Option<Template>,
    pub settle: Duration,
}

pub type Arguments = BTreeMap<String, Template>;

/// Expressions here see `args`, `caller`, `now`, this entry's `result`, and the `as` names so far.
#[derive(Debug)]
#[non_exhaustive]
pub struct Requirement {
    pub read: Option<RequiredRead>,
    pub holds: Option<Expr>,
    pub limit: Option<Limit>,
    pub or_approved_by: Option<Approvers>,
    pub approved_by: Option<Approvers>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct RequiredRead {
    pub tool: String,
    pub same: Vec<String>,
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Approvers {
    pub role: String,
    pub count: u32,
    /// In a tool's demand: the role that an approval may escalate to. `None` on an approval step.
    pub escalate_to: Option<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limit {
    pub per: Template,
    pub max: Template,
    /// What one use costs; 1 without it.
    pub sum: Option<Template>,
    pub window: Option<Duration>,
    /// `then: pause`: a refusal here also pauses the tool, or for a step its workflow.
    pub pauses: bool,
}
