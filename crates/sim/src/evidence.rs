//! What was asked of the engine, what it answered and what it sent, as seen from outside.

use std::ops::Range;

use interlock_runtime::{ApprovalId, Digest, Pause, RunId, Seal, Status};

use crate::clock::Millis;
use crate::shop::Write;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// A ticket's number is its place here.
    pub tickets: Vec<Ticket>,
    pub pauses: Vec<PauseSpan>,
    /// When a node was stalled, cut off or dead, and so may have left a write's outcome unknown.
    pub interruptions: Vec<Range<Millis>>,
    /// The comments of the commands that the engine said it had taken. No two are alike.
    pub acknowledged_comments: Vec<String>,
    /// When a node first said that the tightened rules were in force.
    pub tightened_at: Option<Millis>,
    /// The last that a node said it had made.
    pub seal: Option<Seal>,
    /// Errors of the engine that no fault accounts for.
    pub breakdowns: Vec<String>,
}

/// One thing that a caller wanted done, however often they asked, and all that came of it.
#[derive(Clone, Debug, Default)]
pub struct Ticket {
    pub number: usize,
    pub began_at: Millis,
    pub workflow: usize,
    pub caller: String,
    pub subject: String,
    pub session: String,
    pub key: Option<String>,
    pub is_proposed: bool,
    pub order: i64,
    pub amount: i64,
    pub lines: Vec<String>,

    pub told: Vec<(RunId, Status)>,
    pub cards: Vec<Card>,
    pub votes: Vec<Ballot>,
    pub edits: Vec<Amendment>,
    pub may_have_agreed: bool,
    /// The engine took a cancellation, a rejection or the customer's no.
    pub was_stopped: bool,
    pub attempts: Vec<Attempt>,
    pub doubts: Vec<Doubt>,
}

/// An approval, as an operator was first shown it under this digest.
#[derive(Clone, Debug)]
pub struct Card {
    pub id: ApprovalId,
    pub digest: Digest,
    pub step: String,
    pub writes: Vec<Write>,
    pub seen_at: Millis,
}

#[derive(Clone, Debug)]
pub struct Ballot {
    pub digest: Digest,
    pub name: String,
    pub role: String,
    pub cast_at: Millis,
    /// It is no vote to approve, or the engine denied it. One with no answer may have counted.
    pub is_void: bool,
}

#[derive(Clone, Debug)]
pub struct Amendment {
    pub amount: i64,
    pub name: String,
    pub acknowledged_at: Option<Millis>,
}

/// One time that the engine gave a write to the network.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub write: Write,
    pub handed_at: Millis,
    /// It can still land.
    pub is_in_flight: bool,
    /// The engine was told for certain whether it landed.
    pub is_answered: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub write: Write,
    pub began_at: Millis,
}

#[derive(Clone, Debug)]
pub struct PauseSpan {
    pub pause: Pause,
    /// From its acknowledgement until someone first asked to end it.
    pub in_force: Range<Millis>,
}
