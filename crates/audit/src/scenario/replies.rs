//! Choosing a case's reply to a call.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::Time;
use interlock_dag::{Body, Event, Reply, Request};
use interlock_spec::{Case, CaseReply, Replies, Says};

use super::Mismatch;

const CAUSE: &str = "as the case says";

/// A reply, and where it stands: whether among the case's own, under which tool, and at which place.
#[derive(Clone, Copy)]
pub(super) struct Choice<'c> {
    pub reply: &'c CaseReply,
    place: (bool, &'c str, usize),
}

pub(super) struct Backend<'c> {
    case: &'c Case,
    given: BTreeMap<(bool, &'c str, usize), u32>,
    /// That of the next reply, from 1.
    pub number: u32,
    /// The steps that `after` no longer waits for.
    passed: BTreeSet<String>,
    /// How many calls each step makes.
    items: BTreeMap<String, usize>,
}

impl<'c> Backend<'c> {
    pub fn new(case: &'c Case) -> Self {
        Self {
            case,
            given: BTreeMap::new(),
            number: 1,
            passed: BTreeSet::new(),
            items: BTreeMap::new(),
        }
    }

    pub fn see(&mut self, event: &Event) {
        match event {
            Event::CallsPrepared { step, calls, .. } => {
                self.items.insert(step.clone(), calls.len());
            }
            Event::WriteBegan { site, .. }
                if self.items.get(&site.step) == Some(&(site.item.unwrap_or(0) + 1)) =>
            {
                self.pass(&site.step)
            }
            Event::ApprovalGranted { step } => self.pass(step),
            _ => {}
        }
    }

    pub fn pass(&mut self, step: &str) {
        self.passed.insert(step.to_owned());
    }

    pub fn choose(&self, request: &Request) -> Option<Choice<'c>> {
        (self.choose_among(&self.case.replies, true, request))
            .or_else(|| self.choose_among(&self.case.shared_replies, false, request))
    }

    /// Each `after` begins a stretch of the list. In the latest that has been reached, replies are
    /// given in turn, and the last goes on being given.
    fn choose_among(
        &self,
        replies: &'c Replies,
        is_own: bool,
        request: &Request,
    ) -> Option<Choice<'c>> {
        let (tool, list) = replies.get_key_value(&request.tool.name)?;
        let (mut stretch, mut is_reached) = (Vec::new(), true);
        for (index, reply) in list.iter().enumerate() {
            let mut wanted = reply.when.iter();
            if !wanted.all(|(name, value)| request.args.get(name) == Some(value)) {
                continue;
            }
            if let Some(step) = &reply.after {
                is_reached = self.passed.contains(step);
                stretch.retain(|_| !is_reached);
            }
            if is_reached && reply.number.is_none_or(|number| number == self.number) {
                let place = (is_own, tool.as_str(), index);
                stretch.push(Choice { reply, place });
            }
        }
        let has_turns = |it: &&Choice| self.given.get(&it.place).unwrap_or(&0) < &it.reply.times;
        stretch.iter().find(has_turns).or(stretch.last()).copied()
    }

    pub fn give(&mut self, choice: Choice<'c>, now: Time) -> Reply {
        *self.given.entry(choice.place).or_default() += 1;
        self.number += 1;
        let cause = CAUSE.to_owned();
        match &choice.reply.says {
            Says::Answer {
                status,
                result,
                retry_after,
            } => Reply::Answered {
                status: *status,
                body: Body::Picked(result.clone().unwrap_or_default()),
                retry_at: retry_after.map(|span| now + span),
            },
            Says::Raw {
                status,
                body,
                retry_after,
            } => Reply::Answered {
                status: *status,
                body: Body::Json(body.clone()),
                retry_at: retry_after.map(|span| now + span),
            },
            Says::Unreadable => Reply::Answered {
                status: 200,
                body: Body::Unreadable { cause },
                retry_at: None,
            },
            Says::Lost => Reply::Lost { cause },
            Says::NotSent => Reply::NotSent { cause },
            Says::Unsendable => Reply::Unsendable { cause },
            Says::Declined => Reply::Declined { cause },
        }
    }

    /// The case's own replies that no call asked for. It has not tested what they were written for.
    pub fn left_over(&self) -> Vec<Mismatch> {
        let mut left = Vec::new();
        for (tool, list) in &self.case.replies {
            for (index, reply) in list.iter().enumerate() {
                if !self.given.contains_key(&(true, tool, index)) {
                    let what = format!("a reply of {tool}");
                    let expected = "a call that it answers";
                    left.push(Mismatch::new(reply.line, what, expected, "no such call"));
                }
            }
        }
        left
    }
}
