//! Who had a say in a run. One that ends as it did has still changed if fewer people would see it.

use std::collections::BTreeMap;

use interlock_dag::Status;

use super::Rule;
use super::trail::{Asking, CallKey, Trail};

#[derive(Clone, Default)]
pub(super) struct Oversight {
    /// The last at each step.
    askings: Vec<Asking>,
    tried: Vec<CallKey>,
    status: Option<Status>,
}

impl Oversight {
    pub fn of(status: Status, trail: &Trail) -> Self {
        let by_step = BTreeMap::from_iter(trail.askings().map(|it| (&it.step, it)));
        Self {
            askings: by_step.into_values().cloned().collect(),
            tried: trail.tried.iter().copied().collect(),
            status: Some(status),
        }
    }

    /// The first say that somebody had in `earlier`, and has not here.
    pub fn lost_since(&self, earlier: &Self) -> Option<Rule> {
        earlier.askings.iter().find_map(|asking| {
            let (was, is) = (earlier.votes(asking.role()), self.votes(asking.role()));
            (is < was && self.comes_to(asking))
                .then(|| Rule::plain(asking.step.as_deref(), self.loss(earlier, asking, was, is)))
        })
    }

    /// Over all its cards. `None` is the customer.
    fn votes(&self, role: Option<&str>) -> u32 {
        let theirs = self.askings.iter().filter(|it| it.role() == role);
        theirs.map(|it| it.votes).sum()
    }

    /// A run that now stops before it would have asked has got past nobody.
    fn comes_to(&self, asking: &Asking) -> bool {
        let is_same = |own: &Asking| own.role() == asking.role() && own.step == asking.step;
        match self.status {
            Some(Status::Completed) => true,
            Some(Status::Waiting) if self.askings.iter().any(is_same) => true,
            _ => self.tried.iter().any(|write| asking.is_about(*write)),
        }
    }

    fn loss(&self, earlier: &Self, asking: &Asking, was: u32, is: u32) -> String {
        let mut roles = self.askings.iter().filter_map(Asking::role);
        let successor = roles.find(|role| earlier.votes(Some(role)) == 0);
        match (asking.role(), is, successor) {
            (None, 0, _) => "would no longer be confirmed by the customer".to_owned(),
            (None, ..) => format!("would need {is} of the customer's confirmations, and not {was}"),
            (Some(role), 0, None) => format!("would no longer be seen by `{role}`"),
            (Some(role), 0, Some(new)) => format!("would be seen by `{new}`, and not by `{role}`"),
            (Some(role), ..) => format!("would need {is} of `{role}` to approve, and not {was}"),
        }
    }
}
