//! What a backtest found.

use std::collections::BTreeMap;

use interlock_core::RunId;
use serde::Serialize;

use super::{Assumption, Change, Direction, Measure, Rule, Sum};
use crate::ExportFilter;

const EXAMPLES: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Backtest {
    pub filter: ExportFilter,
    pub played: u64,
    pub not_played: NotPlayed,
    pub versions: Vec<Versions>,
    /// Of the changed runs whose outcome is known, but for those that only have less oversight.
    pub sums: Vec<Sum>,
    pub rules: Vec<Group>,
    /// Over all that were played: a run that did not change may rest on one too.
    pub assumed: Vec<Caveat>,
    /// Those whose status changes, oldest first.
    pub changed: Vec<Change>,
    /// Those that keep their status, and change in their writes or in who is asked.
    pub same_status: Vec<Change>,
    /// They go otherwise than recorded, but just as under the last files that history ran.
    pub already_different: Vec<Change>,
}

#[derive(Debug, Default, Serialize)]
pub struct NotPlayed {
    pub erased: u64,
    /// By archive.
    pub archived: BTreeMap<String, u64>,
    /// By workflow, where the project has none of that name.
    pub no_workflow: BTreeMap<String, u64>,
}

/// How many runs of one version were played under which.
#[derive(Debug, Serialize)]
pub struct Versions {
    pub workflow: String,
    pub recorded: String,
    pub played: String,
    /// The project's canary, if it has one.
    pub canary: Option<String>,
    pub runs: u64,
}

/// The runs that one rule turns one way.
#[derive(Debug, Serialize)]
pub struct Group {
    pub direction: Direction,
    pub workflow: String,
    pub rule: Rule,
    pub runs: usize,
    pub sums: Vec<Sum>,
    pub examples: Vec<RunId>,
}

#[derive(Debug, Serialize)]
pub struct Caveat {
    #[serde(flatten)]
    pub assumption: Assumption,
    pub runs: u64,
    pub examples: Vec<RunId>,
}

impl Group {
    pub fn has(&self, change: &Change) -> bool {
        (self.direction, &self.workflow, &self.rule)
            == (change.direction, &change.workflow, &change.rule)
    }
}

impl Backtest {
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.changed.iter().chain(&self.same_status)
    }

    /// A run of a workflow that is gone could not have been started.
    pub fn finds_a_change(&self) -> bool {
        self.changes().next().is_some() || !self.not_played.no_workflow.is_empty()
    }

    /// It played some runs, and all that anybody still can: an erased one is gone for good.
    pub fn is_conclusive(&self) -> bool {
        self.played > 0 && self.not_played.archived.is_empty()
    }

    pub(super) fn add(&mut self, change: Change) {
        match change.before == change.after {
            true => self.same_status.push(change),
            false => self.changed.push(change),
        }
    }

    pub(super) fn count_version(&mut self, one: Versions) {
        let is_same = |it: &&mut Versions| {
            (&it.workflow, &it.recorded, &it.played) == (&one.workflow, &one.recorded, &one.played)
        };
        self.played += one.runs;
        match self.versions.iter_mut().find(is_same) {
            Some(known) => known.runs += one.runs,
            None => self.versions.push(one),
        }
    }

    pub(super) fn count_assumption(&mut self, run: RunId, assumption: &Assumption) {
        let assumption = match assumption {
            Assumption::SameFacts { .. } => &Assumption::SameFacts { despite: None },
            other => other,
        };
        let place = (self.assumed).binary_search_by(|it| it.assumption.cmp(assumption));
        let place = place.unwrap_or_else(|place| {
            let caveat = Caveat {
                assumption: assumption.clone(),
                runs: 0,
                examples: Vec::new(),
            };
            self.assumed.insert(place, caveat);
            place
        });
        let caveat = &mut self.assumed[place];
        caveat.runs += 1;
        if caveat.examples.len() < EXAMPLES {
            caveat.examples.push(run);
        }
    }

    pub(super) fn summed_by(mut self, measure: &Measure) -> Self {
        self.changed.sort_unstable_by_key(|change| change.run);
        self.same_status.sort_unstable_by_key(|change| change.run);
        self.already_different.sort_unstable_by_key(|it| it.run);
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for change in self.changes() {
            let key = (change.direction, &change.workflow, &change.rule);
            groups.entry(key).or_default().push(change);
        }
        let groups = groups.into_iter();
        let groups = groups.map(|((direction, workflow, rule), changes)| Group {
            direction,
            workflow: workflow.clone(),
            rule: rule.clone(),
            runs: changes.len(),
            examples: changes.iter().take(EXAMPLES).map(|it| it.run).collect(),
            sums: measure.sums(changes),
        });
        self.rules = groups.collect();
        let counts =
            |it: &&Change| !matches!(it.direction, Direction::Unknown | Direction::LessOversight);
        self.sums = measure.sums(self.changes().filter(counts));
        self
    }
}
