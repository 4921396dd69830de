//! Taking turns at the entities that a run writes to. A run never waits while it holds a lock: to
//! get one more that is taken, it gives up all and queues for the whole set.

use std::collections::BTreeSet;

use interlock_core::{Map, Value};
use interlock_spec::{Arguments, Call, Template, Tool};

use super::evaluate::fault;
use super::stop::fail;
use super::{Decider, Flow, Halt};
use crate::shared::{Answer, Question, Turn};
use crate::{Event, ReasonKind};

const MAX_QUEUE: usize = 1_000;
const MAX_TAKINGS: u32 = 20;

type LockNames = BTreeSet<String>;

fn with_undo(call: &Call) -> impl Iterator<Item = (&Tool, &Arguments)> {
    let undo = call.undo.iter().map(|undo| (&*undo.tool, &undo.with));
    std::iter::once((&*call.tool, &call.with)).chain(undo)
}

impl Decider<'_> {
    /// Today's `lock` is taken as well, or runs from before and after an edit would not take turns.
    pub(super) fn locks_of(&self, step: &str, tool: &Tool, args: &Value) -> Flow<LockNames> {
        let mut names = LockNames::new();
        for rules in self.versions(tool).filter_map(Tool::write_rules) {
            let value = rules
                .lock
                .evaluate_canonical(&self.run.tool_scope(args))
                .map_err(fault(step))?;
            let listed = value.as_list().unwrap_or(std::slice::from_ref(&value));
            if listed.is_empty() || listed.contains(&Value::Null) {
                return Err(fail(
                    ReasonKind::Expression,
                    Some(step),
                    format!("the `lock` of {} names no entity", tool.name),
                ));
            }
            names.extend(listed.iter().map(Value::to_text));
        }
        Ok(names)
    }

    /// As `ask_for_locks`. It comes before every move, so it works the locks out only when it must.
    pub(super) fn ask_for_known_locks(&mut self) -> Flow<bool> {
        if self.has_foreseen_locks {
            return Ok(false);
        }
        let has_asked = self.ask_for_locks(self.known_locks())?;
        let mut writes = self.plan.steps.iter().filter_map(|step| step.write());
        self.has_foreseen_locks = !has_asked && !writes.any(|call| self.lock_may_use_steps(call));
        Ok(has_asked)
    }

    fn lock_may_use_steps(&self, call: &Call) -> bool {
        let mut arguments =
            with_undo(call).flat_map(|(tool, with)| self.lock_arguments(tool, with));
        call.for_each.is_some() || arguments.any(|(_, template)| !template.steps().is_empty())
    }

    fn lock_arguments<'w>(
        &self,
        tool: &Tool,
        with: &'w Arguments,
    ) -> impl Iterator<Item = (&'w String, &'w Template)> {
        with.iter().filter(move |(name, _)| {
            (self.versions(tool).filter_map(Tool::write_rules))
                .any(|rules| rules.lock_arguments.contains(*name))
        })
    }

    /// The locks of writes to come, and of their undos, as far as they can be told yet. One that
    /// fails to evaluate is left for its write to report, since that may yet be skipped.
    pub(super) fn known_locks(&self) -> LockNames {
        let mut names = LockNames::new();
        // A step that has begun was given its locks, and keeps them until the run lets all go.
        let has_locks =
            |index: &usize| !self.run.items(*index).is_empty() && !self.run.locks.names.is_empty();
        for step in self
            .run
            .unfinished_writes()
            .filter(|index| !has_locks(index))
            .map(|index| &self.plan.steps[index])
            .filter(|step| !self.is_never_reached(step))
        {
            let Some(call) = step.write() else { continue };
            for (tool, with) in with_undo(call) {
                names.extend(
                    self.foresee_locks(&step.id, call, tool, with)
                        .unwrap_or_default(),
                );
            }
        }
        names
    }

    fn foresee_locks(
        &self,
        step: &str,
        call: &Call,
        tool: &Tool,
        with: &Arguments,
    ) -> Option<LockNames> {
        let needed = Vec::from_iter(self.lock_arguments(tool, with));
        if !needed
            .iter()
            .all(|(_, template)| self.have_settled(template.steps()))
        {
            return None;
        }
        let locks_for = |item: Option<&Value>| {
            let scope = item
                .into_iter()
                .fold(self.run.scope(), |scope, item| scope.with("item", item));
            let mut args = Map::new();
            for (name, template) in &needed {
                args.extend(
                    tool.input
                        .argument(name, template, &scope)
                        .ok()?
                        .map(|value| ((*name).clone(), value)),
                );
            }
            tool.input.fill_defaults(&mut args);
            self.locks_of(step, tool, &args.into()).ok()
        };
        // A lock that does not depend on the item is known before the list is.
        locks_for(None).or_else(|| {
            call.for_each
                .as_ref()
                .filter(|for_each| self.have_settled(for_each.items.steps()))?;
            Some(
                self.items_of(step, call.for_each.as_ref())
                    .ok()?
                    .iter()
                    .filter_map(|item| locks_for(Some(item)))
                    .flatten()
                    .collect(),
            )
        })
    }

    fn have_settled(&self, steps: &BTreeSet<String>) -> bool {
        steps.iter().all(|step| {
            self.run
                .index_of(step)
                .is_some_and(|index| self.run.steps[index].is_settled())
        })
    }

    /// False if all are held already. Otherwise they are now taken or queued for.
    pub(super) fn ask_for_locks(&mut self, mut locks: LockNames) -> Flow<bool> {
        if locks.is_subset(&self.run.locks.names) {
            return Ok(false);
        }
        if self.run.locks.takings >= MAX_TAKINGS {
            return Err(self.fail_at_lock(
                ReasonKind::Expression,
                "the value of its `lock` changes each time that it is read",
            ));
        }
        locks.extend(self.run.locks.names.iter().cloned());
        let turn = self.turn(&locks)?;
        // A dry run changes nothing, so it need not sit behind a run that is getting on.
        if self.is_ours(turn) || (self.run.start.dry_run && !turn.stalled) {
            self.emit(Event::LocksTaken { locks });
        } else if turn.longest_queue >= MAX_QUEUE {
            return Err(self.fail_at_lock(
                ReasonKind::Limit,
                &format!("{MAX_QUEUE} runs are already waiting for its lock"),
            ));
        } else {
            self.release_locks();
            self.emit(Event::LocksQueued { locks });
        }
        Ok(true)
    }

    /// For a run in the queue. False while it is another's turn.
    pub(super) fn take_turn(&mut self) -> Flow<bool> {
        let locks = self.run.locks.names.clone();
        if self
            .run
            .lock_deadline()
            .is_some_and(|deadline| deadline <= self.run.now)
        {
            self.release_locks();
            return Err(self.fail_at_lock(
                ReasonKind::Expired,
                "its turn at the lock did not come within `lock_timeout`",
            ));
        }
        let ours = self.is_ours(self.turn(&locks)?);
        if ours {
            self.emit(Event::LocksTaken { locks });
        }
        Ok(ours)
    }

    fn turn(&self, locks: &LockNames) -> Flow<Turn> {
        let known = self
            .run
            .answers
            .iter()
            .any(|answer| matches!(answer, Answer::Turn(_)));
        if known {
            Ok(self.run.locks.turn)
        } else {
            Err(Halt::Ask(Question::Turn {
                locks: locks.clone(),
            }))
        }
    }

    fn is_ours(&self, turn: Turn) -> bool {
        turn.behind.is_none() && turn.free_at <= self.run.now
    }

    pub(super) fn release_locks(&mut self) {
        if !self.run.locks.names.is_empty() {
            self.emit(Event::LocksReleased {
                locks: self.run.locks.names.clone(),
                free_at: self.run.visible_at,
            });
        }
    }

    fn fail_at_lock(&self, kind: ReasonKind, problem: &str) -> Halt {
        let step = self
            .run
            .unfinished_writes()
            .next()
            .map(|index| self.plan.steps[index].id.as_str());
        fail(kind, step, format!("the write was not made: {problem}"))
    }
}
