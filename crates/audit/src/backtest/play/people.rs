//! What people said. A word counts once, and only for what that person had before them.

use interlock_core::Time;
use interlock_dag::{Edit, Input, Status, Vote};
use interlock_spec::Plan;

use super::{Play, Scene};
use crate::backtest::history::Cue;
use crate::backtest::trail::Asking;
use crate::backtest::{After, Rule};

impl Play {
    /// The first word so far that the run can now take. The executor judges roles and requesters.
    pub(super) fn hear_someone(&mut self, scene: &mut Scene, now: Time) -> bool {
        if self.trail.open().next().is_none() && self.stage.run.status() != Status::InDoubt {
            return false;
        }
        let history = scene.history;
        for (place, beat) in history.beats[..scene.recalled.heard].iter().enumerate() {
            let inputs = match &beat.cue {
                _ if self.used[place] => continue,
                Cue::Word { input, seen } => self.readdress(input, seen, &history.plan),
                Cue::Resolution { input, write }
                    if self.trail.footprint().unsettled == Some(*write) =>
                {
                    vec![for_any_doubt(input.clone())]
                }
                _ => continue,
            };
            if inputs.into_iter().any(|input| self.give(scene, now, input)) {
                self.used[place] = true;
                return true;
            }
        }
        false
    }

    /// The word, for each open asking that it could be meant for.
    fn readdress(&self, word: &Input, seen: &Asking, old: &Plan) -> Vec<Input> {
        let has = |plan: &Plan, asking: &Asking| {
            (asking.step.as_ref()).is_some_and(|step| plan.index.contains_key(step))
        };
        let is_gone = !has(self.stage.run.plan(), seen);
        let succeeds = |open: &&Asking| open.step == seen.step || (is_gone && !has(old, open));
        let open = self.trail.open().filter(succeeds);
        let mut open = Vec::from_iter(open.filter(|open| seen.shows_the_same_as(open)));
        open.sort_by_key(|open| open.role() != seen.role());
        let address = |open: &Asking| {
            let (digest, approval) = (open.digest, open.card.as_ref().map(|(id, _)| *id));
            Some(match word.clone() {
                Input::Vote(vote) => Input::Vote(Vote {
                    approval: approval?,
                    digest,
                    ..vote
                }),
                Input::Edit(edit) => Input::Edit(Edit {
                    approval: approval?,
                    digest,
                    ..edit
                }),
                Input::Confirm { agreed, by, .. } => Input::Confirm { digest, agreed, by },
                _ => return None,
            })
        };
        open.into_iter().filter_map(address).collect()
    }

    /// An asking runs out only if history shows that the same people let it lie for that long.
    /// Otherwise nobody knows what they would have said, and the run stays as it is: waiting.
    pub(super) fn halt_if_nobody_was_asked(&mut self, scene: &mut Scene, by: Option<Time>) {
        let is_unasked = |open: &&Asking| {
            by.is_none_or(|by| open.expires_at <= by) && !scene.history.trail.left_open(open)
        };
        let unasked = self.trail.open().find(is_unasked).map(Rule::of_asking);
        if let Some(rule) = unasked.filter(|_| self.halted.is_none()) {
            self.halt(scene, After::Known(Status::Waiting), rule);
        }
    }
}

/// A doubt's digest covers the step's name and the time.
fn for_any_doubt(mut input: Input) -> Input {
    if let Input::Resolve { digest, .. } = &mut input {
        *digest = None;
    }
    input
}
