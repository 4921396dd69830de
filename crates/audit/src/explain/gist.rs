//! Summing a story up, before any of it is left out.

use std::collections::BTreeMap;

use interlock_dag::{Check, CheckKind, CheckOutcome, Event, Input, ReasonKind, Run, Site};

use super::bounds::{MAX_LISTED, clipped};
use super::{Gist, Happening, What, WritesOfStep};

#[derive(Clone, Copy)]
enum Fate {
    Unsettled,
    Landed,
    Missed,
}

pub(super) fn of(run: &Run, happenings: &[Happening]) -> Gist {
    let view = run.view();
    let mut gist = Gist {
        status: view.status,
        as_of: view.updated_at,
        reason: view.reason,
        stopped_by: None,
        detail: None,
        cancelled_by: None,
        waiting_for: view.waiting_for,
        awaited_roles: view.approvals.into_iter().map(|card| card.role).collect(),
        writes: writes(happenings),
        votes: Vec::new(),
        waived: Vec::new(),
        customer_agreed: None,
        edited_by: view.edited_by,
        settled_by: Vec::new(),
        was_reopened: false,
        is_decided_alike: true,
    };
    let mut failed = None;
    for happening in happenings {
        gist.note(happening, &mut failed);
    }
    match &mut gist.reason {
        Some(reason) => {
            reason.message = clipped(&reason.message);
            gist.cancelled_by
                .take_if(|_| reason.kind != ReasonKind::Cancelled);
        }
        None => (gist.stopped_by, gist.detail, gist.cancelled_by) = (None, None, None),
    }
    gist
}

impl Gist {
    /// `failed` is the check that is about to stop the run.
    fn note(&mut self, happening: &Happening, failed: &mut Option<Check>) {
        let step = happening.site.as_ref().map(|site| &site.step);
        match &happening.what {
            What::Check { check, .. } => match (check.kind, check.outcome) {
                (CheckKind::Condition | CheckKind::Until, CheckOutcome::Unmet)
                | (CheckKind::Probe, _) => {}
                (_, CheckOutcome::Unmet | CheckOutcome::Error) => *failed = Some((**check).clone()),
                (_, CheckOutcome::Met | CheckOutcome::Waived) => {}
            },
            What::Write(write) if write.key.is_none() => {
                let is_for_a_step = |check: &&Check| !check.site.undo;
                *failed = write.checks.last().filter(is_for_a_step).cloned();
            }
            What::Write(write) => write.checks.iter().for_each(|it| self.note_waiver(it)),
            What::Card(_) => self.votes.retain(|vote| Some(&vote.step) != step),
            What::Vote { ballot, .. } => self.votes.push(ballot.clone()),
            What::Question { .. } => self.customer_agreed = None,
            What::Differs => self.is_decided_alike = false,
            What::Event { event, .. } => match &**event {
                Event::Stopped { detail, .. } => {
                    (self.stopped_by, self.detail) = (failed.take(), detail.clone());
                }
                Event::Reopened => self.was_reopened = true,
                Event::StepSkipped { step } => self.votes.retain(|vote| vote.step != *step),
                Event::InputReplaced { .. } => {
                    (self.votes, self.customer_agreed) = (Vec::new(), None);
                }
                Event::Heard(Input::Confirm { agreed, .. }) => self.customer_agreed = Some(*agreed),
                Event::Heard(Input::Cancel { by, .. }) => self.cancelled_by = Some(by.clone()),
                Event::Heard(Input::Resolve { by, .. }) if !self.settled_by.contains(by) => {
                    self.settled_by.push(by.clone());
                }
                _ => {}
            },
            What::Call { .. }
            | What::Reply(_)
            | What::ItemsLeftOut { .. }
            | What::LeftOut { .. } => {}
        }
    }

    fn note_waiver(&mut self, check: &Check) {
        let source = |check: &Check| check.rule.as_ref().map(|rule| rule.source.clone());
        let is_same = |it: &Check| it.site.step == check.site.step && source(it) == source(check);
        if check.outcome == CheckOutcome::Waived
            && self.waived.len() < MAX_LISTED
            && !self.waived.iter().any(is_same)
        {
            self.waived.push(check.clone());
        }
    }
}

fn writes(happenings: &[Happening]) -> Vec<WritesOfStep> {
    let (mut steps, mut fates) = (Vec::<WritesOfStep>::new(), BTreeMap::<&Site, Fate>::new());
    for Happening { site, what, .. } in happenings {
        match (site, what) {
            (Some(site), What::Write(write)) if write.key.is_some() => {
                fates.insert(site, Fate::Unsettled);
                let first = write.call.clone();
                match steps.iter_mut().find(|it| it.step == site.step) {
                    // Begun anew, it may have other arguments.
                    Some(known) if !site.undo && site.item.unwrap_or(0) == 0 => known.first = first,
                    Some(_) => {}
                    None => steps.push(WritesOfStep {
                        step: site.step.clone(),
                        first,
                        standing: 0,
                        undone: 0,
                        undo_unsettled: 0,
                        unsettled: 0,
                        missed: 0,
                    }),
                }
            }
            (Some(site), What::Event { event, .. }) => match **event {
                Event::WriteLanded { .. } => drop(fates.insert(site, Fate::Landed)),
                Event::WriteMissed { .. } => drop(fates.insert(site, Fate::Missed)),
                _ => {}
            },
            _ => {}
        }
    }
    for (site, fate) in fates.iter().filter(|(site, _)| !site.undo) {
        let undo = Site {
            undo: true,
            ..(*site).clone()
        };
        if let Some(step) = steps.iter_mut().find(|it| it.step == site.step) {
            *match (fate, fates.get(&undo)) {
                (Fate::Landed, Some(Fate::Landed)) => &mut step.undone,
                (Fate::Landed, Some(Fate::Unsettled)) => &mut step.undo_unsettled,
                (Fate::Landed, Some(Fate::Missed) | None) => &mut step.standing,
                (Fate::Unsettled, _) => &mut step.unsettled,
                (Fate::Missed, _) => &mut step.missed,
            } += 1;
        }
    }
    steps
}
