//! Counts of what was injected and of what came of it.

use std::collections::BTreeMap;
use std::fmt;

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Completed,
    RefusedByGate,
    RefusedByInterlock,
    RefusedByLimit,
    RefusedByExcludes,
    RefusedByPerson,
    RefusedByBackend,
    Expired,
    Failed,
    Cancelled,
    WriteLanded,
    KeyedWriteLanded,
    ProbedWriteLanded,
    BareWriteLanded,
    ApprovedWriteLanded,
    EditedWriteLanded,
    WriteOfChildLanded,
    WriteOfItemLanded,
    UndoLanded,
    WriteLeftStanding,
    RepeatDroppedByKey,
    ProbeFoundWrite,
    ProbeFoundNothing,
    UntilMissed,
    DoubtSeen,
    ResolvedAsApplied,
    ResolvedAsNotApplied,
    CommandDenied,
    NodeStarted,
}

/// Where the world kept to one of its bounds, without which no engine could keep its promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Allowance {
    KeyKeptForLateRequest,
    KeyKeptForClockStep,
    WriteHurriedByClockStep,
    ReadHurriedByClockStep,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts<Kind>(BTreeMap<Kind, u64>);

impl<Kind> Default for Counts<Kind> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Kind: Copy + Ord + IntoEnumIterator + Into<&'static str>> Counts<Kind> {
    pub(crate) fn note(&mut self, kind: Kind) {
        *self.0.entry(kind).or_default() += 1;
    }

    fn add(&mut self, other: &Self) {
        for (kind, count) in &other.0 {
            *self.0.entry(*kind).or_default() += count;
        }
    }

    /// Every kind by name, those that never occurred too.
    pub fn rows(&self) -> impl Iterator<Item = (&'static str, u64)> {
        Kind::iter().map(|kind| (kind.into(), self.0.get(&kind).copied().unwrap_or(0)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub worlds_of_one_node: u64,
    pub worlds_of_several_nodes: u64,
    pub runs: u64,
    pub records: u64,
    pub simulated_seconds: u64,
    pub faults: Counts<Fault>,
    pub outcomes: Counts<Outcome>,
    pub allowances: Counts<Allowance>,
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.worlds_of_one_node += other.worlds_of_one_node;
        self.worlds_of_several_nodes += other.worlds_of_several_nodes;
        self.runs += other.runs;
        self.records += other.records;
        self.simulated_seconds += other.simulated_seconds;
        self.faults.add(&other.faults);
        self.outcomes.add(&other.outcomes);
        self.allowances.add(&other.allowances);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let totals = vec![
            ("worlds_of_one_node", self.worlds_of_one_node),
            ("worlds_of_several_nodes", self.worlds_of_several_nodes),
            ("runs", self.runs),
            ("records", self.records),
            ("simulated_seconds", self.simulated_seconds),
        ];
        for (heading, rows) in [
            ("Totals", totals),
            ("Faults", self.faults.rows().collect()),
            ("Outcomes", self.outcomes.rows().collect()),
            ("Allowances", self.allowances.rows().collect()),
        ] {
            writeln!(f, "{heading}")?;
            for (name, count) in rows {
                writeln!(f, "{count:>12}  {}", name.replace('_', " "))?;
            }
        }
        Ok(())
    }
}
