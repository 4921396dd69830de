//! A SKILL.md that passed the check.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use crate::{Arguments, Expr, Tool};

/// By name. Of a skill with several versions, the one in service.
pub type Skills = BTreeMap<String, Arc<Skill>>;

/// The tier of a customer for whom the host names none.
pub const DEFAULT_TIER: &str = "customer";
/// With those that it needs, no skill takes more places than this.
pub const MAX_LOADED_SKILLS: usize = 5;

#[derive(Debug)]
#[non_exhaustive]
pub struct Skill {
    /// The file's text, which the journal keeps.
    pub source: String,
    /// Of the SKILL.md: from the project's folder, or absolute.
    pub path: String,
    /// `project`, or the name of a library.
    pub origin: String,
    /// The folders between the origin's and the skill's own, such as `orders/returns`.
    pub group: String,
    pub name: String,
    pub description: String,
    pub version: Option<String>,
    /// What follows the frontmatter.
    pub body: String,
    /// The files that may be read on demand, from the skill's folder, such as `references/faq.md`.
    pub references: BTreeSet<String>,
    pub cues: Cues,
    /// `None` for every tier. It is no wider than that of any dependency.
    pub tiers: Option<BTreeSet<String>>,
    /// Only the host may choose it: neither routing nor a model does.
    pub is_by_name_only: bool,
    /// `context: fork`. Of what passes while it leads, other skills see only its answers.
    pub is_apart: bool,
    /// Every skill that it needs, directly or not. None excludes another of them.
    pub dependencies: BTreeSet<String>,
    /// Filled in both ways, and through dependencies.
    pub excludes: BTreeSet<String>,
    /// With one, `tools` is empty.
    pub workflow: Option<String>,
    /// In the file's order.
    pub tools: Vec<Permit>,
    pub deny: BTreeSet<String>,
    pub steps: Vec<String>,
    pub constraints: Constraints,
}

impl Skill {
    pub fn serves(&self, tier: &str) -> bool {
        self.tiers.as_ref().is_none_or(|tiers| tiers.contains(tier))
    }
}

/// What routing goes by, beside the name and description.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Cues {
    pub when_to_use: Option<String>,
    pub core: Vec<String>,
    pub auxiliary: Vec<String>,
    pub examples: Vec<Example>,
    /// Messages that must not match.
    pub counter_examples: Vec<String>,
    /// The higher wins a tie. The default is 0.
    pub priority: i64,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Example {
    pub text: String,
    /// A good answer, for the model to learn from.
    pub reply: Option<String>,
}

/// A tool that is not a write. Nothing else can be called from a conversation.
#[derive(Clone, Debug)]
pub struct Harmless(Arc<Tool>);

impl Harmless {
    pub fn new(tool: &Arc<Tool>) -> Option<Self> {
        tool.write_rules().is_none().then(|| Self(tool.clone()))
    }

    pub fn tool(&self) -> &Arc<Tool> {
        &self.0
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Permit {
    pub tool: Harmless,
    pub by_tier: BTreeMap<String, Terms>,
    /// For the tiers that are not named. Without it they may not call the tool.
    pub any: Option<Terms>,
}

impl Permit {
    pub fn terms(&self, tier: &str) -> Option<&Terms> {
        self.by_tier.get(tier).or(self.any.as_ref())
    }
}

/// How one tier may use one tool. Expressions here see `caller` and `now`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Terms {
    /// Arguments that code fills in, and a model can neither see nor give.
    pub with: Arguments,
    /// Also sees `args`, and for a read, `result`.
    pub holds: Option<Expr>,
    /// Whether `holds` names `result`, and so has to wait for the call.
    pub holds_needs_result: bool,
    /// `None` for every field of `output`, or without `output` the whole reply.
    pub fields: Option<Vec<FieldPath>>,
    pub mask: Vec<Mask>,
}

/// `address.city` as `["address", "city"]`. A path goes through a list to each of its items.
pub type FieldPath = Vec<String>;

#[derive(Debug)]
#[non_exhaustive]
pub struct Mask {
    pub path: FieldPath,
    /// How many of the last characters are left to be seen.
    pub keep_last: usize,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Constraints {
    /// Given to the model, and not enforced.
    pub rules: Vec<String>,
    /// For one turn.
    pub timeout: Duration,
    /// The calls of its tools in one turn.
    pub max_calls: u32,
    /// What the customer is told when it cannot go on.
    pub fallback: Option<Phrase>,
}

impl Default for Constraints {
    fn default() -> Self {
        Self {
            rules: Vec::new(),
            timeout: Duration::from_secs(120),
            max_calls: 8,
            fallback: None,
        }
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Phrase {
    pub text: String,
    /// For a customer who writes Chinese.
    pub chinese: Option<String>,
}
