//! All runs on one clock. Runs overlap, and a limit must see each draw at its own time, so a run is
//! kept from its start to its last input and moved on whenever its turn comes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use interlock_core::{RunId, Time};
use interlock_spec::Plan;

use super::files::Baseline;
use super::history::History;
use super::ledger::{Ledger, SessionKey};
use super::play::{Play, Recalled, Scene};
use super::survey::Extent;
use super::{After, Assumption, Backtest, Candidate, Change, Survey, Versions};

pub(super) struct Timeline<'a> {
    candidate: &'a Candidate,
    baseline: Option<Baseline>,
    extent: Extent,
    /// How many of each session's runs are yet to finish.
    sessions: HashMap<SessionKey, usize>,
    recorded: Ledger,
    /// Under the candidate, and under the baseline.
    ledgers: [Ledger; 2],
    due: BTreeMap<(Time, RunId), Box<Live>>,
    /// For each lock, the last run under it that would have written otherwise.
    disturbed: HashMap<String, RunId>,
    report: Backtest,
}

struct Live {
    history: History,
    recalled: Recalled,
    /// In the order of the ledgers.
    plays: Vec<Play>,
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
            baseline: survey.baseline,
            extent: survey.extent,
            sessions: survey.sessions,
            recorded: Ledger::default(),
            ledgers: Default::default(),
            due: BTreeMap::new(),
            disturbed: HashMap::new(),
        }
    }

    /// In the order of their ids, which is that of their starts.
    pub fn admit(&mut self, history: History) {
        let (now, start) = (history.id.started_at(), &history.start);
        self.advance(Some(now));
        (self.ledgers.iter_mut().chain([&mut self.recorded])).for_each(|ledger| ledger.sweep(now));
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
        let play = |plan: &Arc<Plan>| Play::new(&history, plan.clone());
        let live = Live {
            plays: std::iter::once(plan)
                .chain(before_the_edit)
                .map(play)
                .collect(),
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
            let sleeper = live.plays.iter().position(has_timer);
            let Live {
                history,
                recalled,
                plays,
            } = &mut *live;
            if sleeper.is_none() {
                recalled.hear_next(history, &mut self.recorded);
            }
            for (place, (play, ledger)) in plays.iter_mut().zip(&mut self.ledgers).enumerate() {
                let scene = &mut Scene {
                    history,
                    recalled,
                    ledger,
                    recorded: &self.recorded,
                    extent: &self.extent,
                    candidate: self.candidate,
                };
                match sleeper {
                    None => play.hear_beat(scene),
                    Some(sleeper) if sleeper == place => play.wake(scene, now),
                    Some(_) => {}
                }
            }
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

    fn judge(
        &mut self,
        Live {
            history,
            recalled,
            plays,
        }: Live,
    ) {
        self.leave(recalled.session);
        let mut endings = plays.into_iter().map(Play::finish);
        let Some(mut ending) = endings.next() else {
            return;
        };
        let before_the_edit = endings.next();
        let is_known = before_the_edit.is_some_and(|it| it.outcome.is_like(&ending.outcome));
        let is_as_recorded = ending.outcome.is_like(&history.outcome);
        let locks = || history.trail.locks.iter().chain(&ending.locks);
        if let Some(earlier) = locks().find_map(|lock| self.disturbed.get(lock)) {
            let despite = Some(*earlier);
            ending.assumes.insert(Assumption::SameFacts { despite });
        }
        if is_known && !is_as_recorded {
            let change = Change::new(&history, ending.outcome, ending.assumes);
            return self.report.already_different.push(change);
        }
        for assumption in &ending.assumes {
            self.report.count_assumption(history.id, assumption);
        }
        if ending.outcome.status != After::Unknown && !ending.outcome.writes_like(&history.outcome)
        {
            (self.disturbed).extend(locks().map(|lock| (lock.clone(), history.id)));
        }
        if !is_as_recorded {
            let change = Change::new(&history, ending.outcome, ending.assumes);
            self.report.changed.push(change);
        }
    }

    fn leave(&mut self, session: SessionKey) {
        match self.sessions.get_mut(&session) {
            Some(runs) if *runs > 1 => *runs -= 1,
            _ => {
                self.sessions.remove(&session);
                let ledgers = self.ledgers.iter_mut().chain([&mut self.recorded]);
                ledgers.for_each(|ledger| ledger.forget(session));
            }
        }
    }
}
