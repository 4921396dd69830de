//! Asking people, and the time that they have.

use std::collections::BTreeSet;

use interlock_core::{Digest, Value};
use interlock_spec::{Approval, Covered, StepIndex, Template};

use super::{Decider, Flow};
use crate::state::{Card, CardState};
use crate::{ApprovalAsked, CardWrite, Event, ReasonKind, Site};

impl Decider<'_> {
    /// Works the card out from today's facts. Votes count only if it is the card they were cast on.
    pub(super) fn seek_approval(
        &mut self,
        index: StepIndex,
        approval: &Approval,
        applies: bool,
    ) -> Flow {
        let step = self.plan.steps[index].id.clone();
        let show = self.shown(&step, approval.show.as_ref(), applies)?;
        let writes = self.covered_writes(index, &approval.covers)?;
        let waives = self.run.rules_waived_by(&approval.approvers.role, &writes);
        let earlier = self.run.cards.get(&index);
        let still_stands = |card: &&Card| {
            let waived = card.asked.waives.as_ref();
            waived.is_none_or(|waived| waives.is_subset(waived))
                && card.asked.digest == self.digest(&step, &writes, &show, waived)
        };
        match earlier.filter(still_stands).map(|card| card.state) {
            Some(CardState::Granted) => self.emit(Event::StepDone {
                step,
                value: true.into(),
            }),
            Some(CardState::Open) => self.emit(Event::ApprovalKept { step }),
            Some(CardState::Withdrawn) | None => {
                self.check_sessions_of(&writes)?;
                let waives = self.run.notes_waivers.then_some(waives);
                self.emit(Event::ApprovalAsked(ApprovalAsked {
                    id: self.run.id.approval(&step),
                    digest: self.digest(&step, &writes, &show, waives.as_ref()),
                    step,
                    role: approval.approvers.role.clone(),
                    count: approval.approvers.count,
                    expires_at: earlier.map_or(self.run.now + approval.expires, |card| {
                        card.asked.expires_at
                    }),
                    show,
                    writes,
                    waives,
                }));
            }
        }
        Ok(())
    }

    pub(super) fn shown(&self, step: &str, show: Option<&Template>, applies: bool) -> Flow<Value> {
        match show.map(|show| self.fill(step, show)) {
            // Asked only because of an edit, it may name steps that the same `if` has skipped.
            Some(Err(_)) if !applies => Ok(Value::Map(Default::default())),
            Some(show) => self.weigh(step, show?),
            None => Ok(Value::Map(Default::default())),
        }
    }

    pub(super) fn covered_writes(&self, at: StepIndex, covers: &[Covered]) -> Flow<Vec<CardWrite>> {
        self.foresee_passages(at, "")?;
        let mut writes = Vec::new();
        for covered in covers {
            writes.extend(self.card_writes(covered)?);
        }
        Ok(writes)
    }

    /// Past a condition that is not known, one that errs shows nothing: it may never be reached.
    fn is_ruled_out(&self, covered: &Covered) -> Flow<bool> {
        let (step, mut is_reached) = (&self.plan.steps[covered.step], true);
        for (condition, is_known) in step.conditions().zip(&covered.known_conditions) {
            match is_known.then(|| self.test(&step.id, condition)) {
                Some(Ok(false)) => return Ok(true),
                Some(Err(halt)) if is_reached => return Err(halt),
                Some(Ok(true)) => {}
                Some(Err(_)) | None => is_reached = false,
            }
        }
        Ok(false)
    }

    fn card_writes(&self, covered: &Covered) -> Flow<Vec<CardWrite>> {
        let step = &self.plan.steps[covered.step];
        let Some(call) = step.write() else {
            return Ok(Vec::new());
        };
        if self.is_ruled_out(covered)? {
            return Ok(Vec::new());
        }
        let undo = call.undo.as_ref().filter(|_| covered.undo);
        let (tool, with) = undo.map_or((&call.tool, &call.with), |undo| (&undo.tool, &undo.with));
        let calls = self
            .prepare(&step.id, call, tool, with)?
            .into_iter()
            .enumerate();
        let site = |number| Site {
            undo: covered.undo,
            ..self.run.site(covered.step, number)
        };
        Ok(calls
            .map(|(number, prepared)| CardWrite {
                site: site(number),
                tool: tool.name.clone(),
                args: prepared.args,
            })
            .collect())
    }

    fn digest(
        &self,
        step: &str,
        writes: &[CardWrite],
        show: &Value,
        waives: Option<&BTreeSet<String>>,
    ) -> Digest {
        // An edit may change what the card does not list, and no vote from before it may count.
        let edits = Some(self.run.editors.len()).filter(|edits| *edits > 0);
        let edits = edits.map(|edits| edits.to_string());
        let waives = waives.into_iter().flatten().cloned();
        self.digest_of(step, writes, show, edits.into_iter().chain(waives))
    }

    pub(super) fn digest_of(
        &self,
        step: &str,
        writes: &[CardWrite],
        show: &Value,
        rest: impl IntoIterator<Item = String>,
    ) -> Digest {
        let head = [
            self.run.id.to_string(),
            step.to_owned(),
            show.canonical().to_string(),
        ];
        let writes = writes.iter().flat_map(|write| {
            [
                write.site.to_string(),
                write.tool.clone(),
                write.args.canonical().to_string(),
            ]
        });
        Digest::of(head.into_iter().chain(writes).chain(rest))
    }

    pub(super) fn nudge_approvers(&mut self) {
        let (now, mut nudges) = (self.run.now, Vec::new());
        for card in self.run.open_cards() {
            let step = || card.asked.step.clone();
            if card.next_reminder().is_some_and(|at| at <= now) {
                nudges.push(Event::ApprovalReminded { step: step() });
            }
            if let Some((_, role)) = card.next_escalation().filter(|(at, _)| *at <= now) {
                nudges.push(Event::ApprovalEscalated {
                    step: step(),
                    role: role.clone(),
                });
            }
        }
        nudges.into_iter().for_each(|nudge| self.emit(nudge));
    }

    pub(super) fn expire_approvals(&self) -> Flow {
        match self
            .run
            .expiring_cards()
            .find(|(_, card)| card.asked.expires_at <= self.run.now)
        {
            None => Ok(()),
            Some((_, card)) => {
                let detail = (card.state == CardState::Granted).then(|| {
                    "it was granted, but expired before the write could be made".to_owned()
                });
                Err(self.refuse(
                    ReasonKind::Expired,
                    &card.asked.step,
                    "This request was not approved in time.",
                    detail,
                ))
            }
        }
    }
}
