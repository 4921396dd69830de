//! The address changes that are asked for, and the tally of those that came out right.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::Outcome;
use crate::api::Run;

pub const WORKFLOW: &str = "change-address";
/// A customer's id is their order's behind this, so the stub needs no table of orders.
pub const OWNER_OF: &str = "owner-of-";

/// An order's id begins with the name of its kind, which is how the stub tells them apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A new order, which is changed at once.
    Plain,
    /// A new order, whose run waits for approval.
    Risky,
    /// The same order each time.
    Hot,
    /// The same order each time, whose writes the stub is slow to answer.
    Slow,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Risky => "risky",
            Self::Hot => "hot",
            Self::Slow => "slow",
        }
    }
}

pub struct Change {
    kind: Kind,
    pub key: String,
    pub customer: String,
    pub input: String,
}

pub struct Workload {
    /// In every order and key, so that none repeats one in a store that was used before.
    pub tag: String,
    asked: AtomicU64,
    completed: AtomicU64,
    held: AtomicU64,
    approved: AtomicU64,
}

impl Workload {
    pub fn new() -> Outcome<Self> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?;
        Ok(Self {
            tag: format!("{:x}", now.as_millis()),
            asked: 0.into(),
            completed: 0.into(),
            held: 0.into(),
            approved: 0.into(),
        })
    }

    pub fn next(&self, kind: Kind) -> Change {
        let (tag, number) = (&self.tag, self.asked.fetch_add(1, Relaxed));
        let order = match kind {
            Kind::Plain | Kind::Risky => format!("{}-{tag}-{number}", kind.name()),
            Kind::Hot | Kind::Slow => format!("{}-{tag}", kind.name()),
        };
        Change {
            kind,
            key: format!("request-{tag}-{number}"),
            customer: format!("{OWNER_OF}{order}"),
            input: format!(r#"{{"order_id":"{order}","address":"{number} Mill Lane, Leeds"}}"#),
        }
    }

    pub fn accept(&self, change: &Change, run: &Run) -> Outcome {
        if change.kind == Kind::Risky {
            let waits = run.status == "waiting" && run.approvals.len() == 1;
            count_if(waits && run.subject == change.customer, &self.held, run)
        } else {
            count_if(has_served(run, &change.customer), &self.completed, run)
        }
    }

    pub fn accept_approved(&self, customer: &str, run: &Run) -> Outcome {
        count_if(has_served(run, customer), &self.approved, run)
    }

    pub fn ended(&self) -> u64 {
        self.completed.load(Relaxed) + self.approved()
    }

    /// Runs that came to wait, whether or not they still do.
    pub fn held(&self) -> u64 {
        self.held.load(Relaxed)
    }

    pub fn approved(&self) -> u64 {
        self.approved.load(Relaxed)
    }
}

fn has_served(run: &Run, customer: &str) -> bool {
    let changed = run.output.as_ref().map(|output| output.order_id.as_str());
    run.status == "completed" && changed == customer.strip_prefix(OWNER_OF)
}

fn count_if(is_right: bool, count: &AtomicU64, run: &Run) -> Outcome {
    if !is_right {
        let (id, status, reason) = (&run.id, &run.status, &run.reason);
        return Err(format!("run {id} is not as expected: {status}, reason {reason}").into());
    }
    count.fetch_add(1, Relaxed);
    Ok(())
}
