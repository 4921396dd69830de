//! The first reading of an export: what it covers, and which files were in force at its end.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::BufRead;

use interlock_core::{Digest, RunId, Time, Value};
use interlock_dag::shared::BudgetId;
use interlock_dag::{Definitions, Event};

use super::NotPlayed;
use super::files::Baseline;
use super::history::start_of;
use super::ledger::SessionKey;
use crate::{ExportFilter, ExportReader, Flaw, Stream, StreamName};

pub struct Survey {
    pub(super) extent: Extent,
    pub(super) not_played: NotPlayed,
    /// `None` where the files never changed, so that history is its own baseline.
    pub(super) baseline: Option<Baseline>,
    /// How many runs each session has, if it has several.
    pub(super) sessions: HashMap<SessionKey, usize>,
}

/// How much of what happened the export can tell.
pub(super) struct Extent {
    pub made_at: Time,
    pub filter: ExportFilter,
    is_an_archive: bool,
    /// When the last run that is erased or archived began.
    last_gap: Option<Time>,
}

#[derive(Default)]
struct Seen {
    /// The last run of each workflow and version.
    last_runs: BTreeMap<(String, String), (RunId, Definitions)>,
    last_catalogue: Option<(Time, Digest)>,
    workflows: HashSet<Digest>,
    catalogues: HashSet<Digest>,
    sessions: Vec<SessionKey>,
}

impl Survey {
    pub fn of(export: impl BufRead) -> Result<Self, Flaw> {
        let mut reader = ExportReader::open(export)?;
        let (mut seen, mut not_played) = (Seen::default(), NotPlayed::default());
        let mut last_gap = None;
        while let Some(stream) = reader.next_stream()? {
            let StreamName::Run(id) = stream.name else {
                continue;
            };
            match &stream.archive {
                Some(archive) => *not_played.archived.entry(archive.clone()).or_default() += 1,
                None if stream.is_erased() => not_played.erased += 1,
                None => {
                    seen.note(id, &stream)?;
                    continue;
                }
            }
            last_gap = Some(id.started_at());
        }
        let names = HashSet::<&String>::from_iter(seen.last_runs.keys().map(|(name, _)| name));
        let changed = seen.catalogues.len() > 1 || seen.workflows.len() > names.len();
        let catalogue = seen.last_catalogue.filter(|_| changed);
        seen.sessions.sort_unstable();
        let sessions = seen.sessions.chunk_by(PartialEq::eq);
        Ok(Self {
            baseline: catalogue.map(|(_, catalogue)| {
                Baseline::new(seen.last_runs, catalogue, &mut reader.definitions)
            }),
            sessions: (sessions.filter(|runs| runs.len() > 1))
                .map(|runs| (runs[0], runs.len()))
                .collect(),
            extent: Extent {
                made_at: reader.header.at,
                filter: reader.header.filter,
                is_an_archive: reader.header.archive.is_some(),
                last_gap,
            },
            not_played,
        })
    }
}

impl Seen {
    fn note(&mut self, id: RunId, stream: &Stream) -> Result<(), Flaw> {
        let start = start_of(stream)?;
        for entry in stream.entries().filter(|it| it.kind == "setup_seen") {
            if let Event::SetupSeen(setup) = entry.parse()? {
                self.catalogues.insert(setup.catalogue);
                if self.last_catalogue.is_none_or(|(at, _)| at <= entry.at) {
                    self.last_catalogue = Some((entry.at, setup.catalogue));
                }
            }
        }
        self.workflows.insert(start.definitions.workflow);
        self.sessions.push(SessionKey::of(&start.caller.session));
        (self.last_runs).insert((start.workflow, start.version), (id, start.definitions));
        Ok(())
    }
}

impl Extent {
    /// A session has no end, and need not be one customer's.
    pub fn covers_sessions(&self) -> bool {
        self.filter.is_whole() && !self.is_an_archive && self.last_gap.is_none()
    }

    /// Whether it has every run that could have drawn on this budget between these times.
    pub fn covers(&self, budget: &BudgetId, since: Option<Time>, now: Time) -> bool {
        let ExportFilter {
            since: first,
            until,
            workflow,
            subject,
        } = &self.filter;
        let is_a_steps = budget.rule.first().is_some_and(|kind| kind == "workflow");
        !self.is_an_archive
            && first.is_none_or(|first| since >= Some(first))
            && self.last_gap.is_none_or(|gap| since > Some(gap))
            && until.is_none_or(|until| now < until)
            && (workflow.is_none() || is_a_steps)
            && (subject.as_deref()).is_none_or(|subject| budget.per == Value::from(subject))
    }
}
