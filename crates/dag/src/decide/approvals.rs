//! Asking people, and counting what they say.

use interlock_core::{Digest, Value};
use interlock_spec::{Approval, Covered, StepIndex};

use super::{Decider, Denied, Flow};
use crate::state::{Card, CardState};
use crate::{ApprovalAsked, CardWrite, Event, ReasonKind, Site, Verdict, Vote};

impl Decider<'_> {
    /// Works the card out from today's facts. Votes count only if it is the card they were cast on.
    pub(super) fn seek_approval(&mut self, index: StepIndex, approval: &Approval) -> Flow {
        let step = self.plan.steps[index].id.clone();
        let show = approval
            .show
            .as_ref()
            .map_or(Ok(Value::Map(Default::default())), |show| {
                self.weigh(&step, self.fill(&step, show)?)
            })?;
        let mut writes = Vec::new();
        for covered in &approval.covers {
            writes.extend(self.card_writes(*covered)?);
        }
        let digest = self.digest(&step, &writes, &show);
        let earlier = self.run.cards.get(&index);
        match earlier
            .filter(|card| card.asked.digest == digest)
            .map(|card| card.state)
        {
            Some(CardState::Granted) => self.emit(Event::StepDone {
                step,
                value: true.into(),
            }),
            Some(CardState::Open) => self.emit(Event::ApprovalKept { step }),
            Some(CardState::Withdrawn) | None => {
                // Nobody is asked for a write that `excludes` has ruled out already.
                if let Some(write) = writes.first() {
                    self.check_session(&write.site.step)?;
                }
                self.emit(Event::ApprovalAsked(ApprovalAsked {
                    id: self.run.id.approval(&step),
                    step,
                    digest,
                    role: approval.approvers.role.clone(),
                    count: approval.approvers.count,
                    expires_at: earlier.map_or(self.run.now + approval.expires, |card| {
                        card.asked.expires_at
                    }),
                    show,
                    writes,
                }));
            }
        }
        Ok(())
    }

    fn card_writes(&self, covered: Covered) -> Flow<Vec<CardWrite>> {
        let step = &self.plan.steps[covered.step];
        let Some(call) = step.write() else {
            return Ok(Vec::new());
        };
        if let Some(condition) = step
            .condition
            .as_ref()
            .filter(|_| covered.condition_is_known)
            && !self.test(&step.id, condition)?
        {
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

    fn digest(&self, step: &str, writes: &[CardWrite], show: &Value) -> Digest {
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
        Digest::of(head.into_iter().chain(writes))
    }

    pub(super) fn admit_vote(&self, vote: &Vote) -> Result<(), Denied> {
        let card = self.card_for(vote).ok_or(Denied::ApprovalClosed)?;
        let caller = &self.run.start.caller;
        let approves = vote.verdict == Verdict::Approve;
        if self.run.now >= card.asked.expires_at {
            Err(Denied::ApprovalExpired(card.asked.expires_at))
        } else if !vote.by.roles.contains(&card.asked.role) {
            Err(Denied::WrongRole(card.asked.role.clone()))
        } else if approves && (vote.by.is(&caller.actor.name) || vote.by.is(&caller.subject)) {
            Err(Denied::OwnRequest(vote.by.name.clone()))
        } else if vote.digest != card.asked.digest {
            Err(Denied::WrongDigest)
        } else if approves
            && card
                .approvers
                .iter()
                .any(|approver| approver.is(&vote.by.name))
        {
            Err(Denied::SecondVote(vote.by.name.clone()))
        } else {
            Ok(())
        }
    }

    pub(super) fn hear_vote(&mut self, vote: &Vote) -> Flow {
        let Some(card) = self.card_for(vote) else {
            return Ok(());
        };
        let step = card.asked.step.clone();
        match vote.verdict {
            Verdict::Reject => {
                return Err(self.refuse(
                    ReasonKind::Rejected,
                    &step,
                    "This request was not approved.",
                    None,
                ));
            }
            Verdict::Approve if card.approvers.len() >= card.asked.count as usize => {
                self.emit(Event::ApprovalGranted { step })
            }
            Verdict::Approve => {}
        }
        Ok(())
    }

    fn card_for(&self, vote: &Vote) -> Option<&Card> {
        self.run
            .open_cards()
            .find(|card| card.asked.id == vote.approval)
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
