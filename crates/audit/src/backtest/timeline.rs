//! All runs on one clock. Runs overlap, and a limit must see each draw at its own time, so a run is
//! kept from its start to its last input and moved on whenever its turn comes.

use std::collections::{BTreeMap, HashMap};

use interlock_core::{RunId, Time};

use super::disturbed::Disturbed;
use super::files::Baseline;
use super::history::History;
use super::ledger::{Ledger, SessionKey};
use super::play::{Play, Recalled, Scene};
use super::survey::Extent;
use super::{Assumption, Backtest, Candidate, Change, Survey, Versions};

pub(super) struct Timeline<'a> {
    candidate: &'a Candidate,
    baseline: Option<Baseline>,
    extent: Extent,
    /// How many of each session's runs are yet to finish.
    sessions: HashMap<SessionKey, usize>,
    recorded: Ledger,
    ledgers: Sides<Ledger>,
    due: BTreeMap<(Time, RunId), Box<Live>>,
    disturbed: Disturbed,
    report: Backtest,
}

struct Live {
    history: History,
    recalled: Recalled,
    plays: Sides<Play>,
    /// The last run that had written otherwise under one of its locks while it was at work.
    despite: Option<RunId>,
}

/// One for each set of files that is played.
struct Sides<T> {
    candidate: T,
    baseline: Option<T>,
}

impl<T> Sides<T> {
    fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.candidate).chain(&self.baseline)
    }

    fn with<'a, U>(
        &'a mut self,
        other: &'a mut Sides<U>,
    ) -> impl Iterator<Item = (&'a mut T, &'a mut U)> {
        let baselines = self.baseline.as_mut().zip(other.baseline.as_mut());
        std::iter::once((&mut self.candidate, &mut other.candidate)).chain(baselines)
    }
}

impl Live {
    fn locks(&self) -> impl Iterator<Item = &String> {
        (self.history.trail.locks.iter()).chain(&self.plays.candidate.trail().locks)
    }

    /// Whether, by the edit's doing, what it has written so far is not what it had by then.
    fn has_written_otherwise(&self) -> bool {
        let (play, history) = (&self.plays.candidate, &self.history);
        if play.is_unknown() {
            let mut writes = play.trail().writes.iter();
            return writes.any(|write| !history.trail.tried.contains(&write.key));
        }
        let (own, recorded) = (
            play.trail().footprint(),
            history.beats[self.recalled.heard - 1].footprint,
        );
        let before_the_edit = self
            .plays
            .baseline
            .as_ref()
            .map(|it| it.trail().footprint());
        own != recorded && before_the_edit != Some(own)
    }
}

impl<'a> Timeline<'a> {
    pub fn new(survey: Survey, candidate: &'a Candidate) -> Self {
        Self {
            report: Backtest {
                filter: survey.extent.filter.clone(),
                not_played: survey.not_played,
                ..Backtest::default()
            },
            candidate,
            ledgers: Sides {
                candidate: Ledger::default(),
                baseline: survey.baseline.as_ref().map(|_| Ledger::default()),
            },
            baseline: survey.baseline,
            extent: survey.extent,
            sessions: survey.sessions,
            recorded: Ledger::default(),
            due: BTreeMap::new(),
            disturbed: Disturbed::default(),
        }
    }

    /// In the order of their ids, which is that of their starts.
    pub fn admit(&mut self, history: History) {
        let (now, start) = (history.id.started_at(), &history.start);
        self.advance(Some(now));
        self.every_ledger().for_each(|ledger| ledger.sweep(now));
        let Some(plan) = self.candidate.plan_for(start) else {
            let lacking = &mut self.report.not_played.no_workflow;
            *lacking.entry(start.workflow.clone()).or_default() += 1;
            return self.leave(SessionKey::of(&start.caller.session));
        };
        self.report.count_version(Versions {
            workflow: start.workflow.clone(),
            recorded: start.version.clone(),
            played: plan.version.clone(),
            canary: (self.candidate.canary(&start.workflow)).map(|it| it.version.clone()),
            runs: 1,
        });
        let before_the_edit = self.baseline.as_ref().map(|baseline| {
            (baseline.plan_for(start, plan, self.candidate)).unwrap_or(&history.plan)
        });
        let live = Live {
            plays: Sides {
                candidate: Play::new(&history, plan.clone()),
                baseline: before_the_edit.map(|plan| Play::new(&history, plan.clone())),
            },
            despite: None,
            recalled: Recalled::new(&history),
            history,
        };
        self.schedule(Box::new(live));
    }

    pub fn finish(mut self) -> Backtest {
        self.advance(None);
        self.report
    }

    fn advance(&mut self, until: Option<Time>) {
        while let Some(first) = self.due.first_entry()
            && until.is_none_or(|until| first.key().0 < until)
        {
            let ((now, _), mut live) = first.remove_entry();
            let has_timer = |play: &Play| self.timer(&live, play) == Some(now);
            let is_a_timer = live.plays.iter().any(has_timer);
            let was_over = live.plays.candidate.is_over();
            let Live {
                history,
                recalled,
                plays,
                ..
            } = &mut *live;
            if !is_a_timer {
                recalled.hear_next(history, &mut self.recorded);
            }
            for (play, ledger) in plays.with(&mut self.ledgers) {
                let scene = &mut Scene {
                    history,
                    recalled,
                    ledger,
                    recorded: &self.recorded,
                    extent: &self.extent,
                    candidate: self.candidate,
                };
                if !is_a_timer {
                    play.hear_beat(scene);
                } else if play.timer(history, recalled.heard, self.extent.made_at) == Some(now) {
                    play.wake(scene, now);
                }
            }
            let id = live.history.id;
            if !was_over {
                live.despite = self.disturbed.by(id, live.locks()).or(live.despite);
            }
            (self.disturbed).note(id, live.locks(), live.has_written_otherwise());
            self.schedule(live);
        }
    }

    fn timer(&self, live: &Live, play: &Play) -> Option<Time> {
        play.timer(&live.history, live.recalled.heard, self.extent.made_at)
    }

    fn schedule(&mut self, live: Box<Live>) {
        let beat = live.history.beats.get(live.recalled.heard).map(|it| it.at);
        let timers = live.plays.iter().filter_map(|play| self.timer(&live, play));
        match timers.chain(beat).min() {
            Some(at) => _ = self.due.insert((at, live.history.id), live),
            None => self.judge(*live),
        }
    }

    fn judge(&mut self, live: Live) {
        self.leave(live.recalled.session);
        let (history, mut ending) = (live.history, live.plays.candidate.finish());
        let before_the_edit = live.plays.baseline.map(Play::finish);
        let is_known = before_the_edit.is_some_and(|it| ending.outcome.is_like(&it.outcome));
        let is_as_recorded = ending.outcome.is_like(&history.outcome);
        if let despite @ Some(_) = live.despite {
            ending.assumes.insert(Assumption::SameFacts { despite });
        }
        // What changes this run might have changed those that drew beside it.
        if !is_as_recorded {
            let limits = ending.shared_limits.into_iter();
            (ending.assumes).extend(limits.map(|limit| Assumption::OthersAsRecorded { limit }));
        }
        if is_known && !is_as_recorded {
            let change = Change::new(&history, ending.outcome, ending.assumes);
            return self.report.already_different.push(change);
        }
        for assumption in &ending.assumes {
            self.report.count_assumption(history.id, assumption);
        }
        if !is_as_recorded {
            (self.report).add(Change::new(&history, ending.outcome, ending.assumes));
        }
    }

    fn every_ledger(&mut self) -> impl Iterator<Item = &mut Ledger> {
        let Sides {
            candidate,
            baseline,
        } = &mut self.ledgers;
        [candidate, &mut self.recorded].into_iter().chain(baseline)
    }

    fn leave(&mut self, session: SessionKey) {
        match self.sessions.get_mut(&session) {
            Some(runs) if *runs > 1 => *runs -= 1,
            _ => {
                self.sessions.remove(&session);
                self.every_ledger()
                    .for_each(|ledger| ledger.forget(session));
            }
        }
    }
}
