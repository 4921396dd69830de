//! Judges a world by the shop's ledger, by what people were told, and by the rules as plain data.
//! It evaluates no expression and applies no event. Only `journal` runs code of the product.

mod acknowledged;
mod approvals;
pub mod journal;
mod limits;
pub mod progress;
mod writes;

use std::collections::BTreeMap;
use std::fmt;

use interlock_runtime::{RunId, RunView};
use strum::IntoStaticStr;

use crate::clock::Millis;
use crate::evidence::{Evidence, Ticket};
use crate::rules::{Rules, Stage, Tool};
use crate::shop::{Landing, WriteId};

/// How long after its intent a write may leave, as docs/architecture.md has it.
const SEND_WITHIN: Millis = 3_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Breach {
    WriteTwice,
    WriteNotAskedFor,
    RequiresFalse,
    ApprovalMissing,
    ConsentMissing,
    WriteUnderPause,
    LimitPassed,
    ExcludesBroken,
    AcknowledgedLost,
    KeyWithTwoRuns,
    OutcomeUntrue,
    Stuck,
    DoubtWithoutCause,
    JournalUnsound,
    ReplayDiffers,
    Breakdown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub breach: Breach,
    pub detail: String,
}

impl Finding {
    pub(crate) fn new(breach: Breach, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { breach, detail }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", <&str>::from(self.breach), self.detail)
    }
}

pub struct Case<'a> {
    pub rules: &'a Rules,
    pub ledger: &'a [Landing],
    pub evidence: &'a Evidence,
    /// As the store has them after every node was killed.
    pub runs: &'a BTreeMap<RunId, RunView>,
    /// The sum of the clock's steps. Any span that an engine measured may be off by this much.
    pub clock_error: Millis,
}

/// A line of the ledger, with what the rules and the evidence say of it.
struct Line<'a> {
    landing: &'a Landing,
    id: &'a WriteId,
    tool: &'a Tool,
    ticket: &'a Ticket,
    /// Its own stage and all before it, those of a parent too.
    path: Vec<&'a Stage>,
}

impl Line<'_> {
    fn finding(&self, breach: Breach, problem: impl fmt::Display) -> Finding {
        let (write, at) = (&self.landing.write, self.landing.at);
        Finding::new(breach, format!("{write} landed at {at} ms, and {problem}"))
    }
}

impl Case<'_> {
    pub fn judge(&self) -> Vec<Finding> {
        let breakdowns = self.evidence.breakdowns.iter();
        let mut findings = Vec::from_iter(breakdowns.map(|it| Finding::new(Breach::Breakdown, it)));
        let mut lines = Vec::new();
        for landing in self.ledger {
            match self.line_of(landing) {
                Some(line) => lines.push(line),
                None => findings.push(Finding::new(
                    Breach::WriteNotAskedFor,
                    format!("{} is of no request", landing.write),
                )),
            }
        }
        findings.extend(writes::once_each(&lines));
        findings.extend(writes::as_asked(&lines));
        findings.extend(writes::requires_hold(self, &lines));
        findings.extend(writes::pauses_hold(self));
        findings.extend(approvals::are_exact(self, &lines));
        findings.extend(limits::are_kept(self, &lines));
        findings.extend(limits::excludes_hold(self, &lines));
        findings.extend(acknowledged::runs_stand(self, &lines));
        findings.extend(acknowledged::keys_hold(self));
        findings.extend(progress::doubts_have_causes(self));
        findings
    }

    fn line_of<'a>(&'a self, landing: &'a Landing) -> Option<Line<'a>> {
        let id = &landing.write.id;
        Some(Line {
            landing,
            id,
            tool: self.rules.tool(&id.tool)?,
            ticket: self.evidence.tickets.get(id.ticket)?,
            path: [self.rules.path_to(&id.step), self.rules.path_to(&id.via)].concat(),
        })
    }
}
