//! Everything that is made to go wrong, and how often.

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::dice::Dice;

/// Requests in a world. At this size, compiling its files is a small part of its cost.
pub const USUAL_SIZE: usize = 500;
const CERTAIN: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Fault {
    CrashBeforeAppend,
    CrashAfterAppend,
    CrashInSync,
    CrashAfterSync,
    CrashBeforeSend,
    CrashAfterSend,
    UnsyncedCommitsLost,
    FrameTorn,
    SyncFailed,
    SyncSlow,
    CommitSlow,
    ConnectionToStoreLost,
    NewsLost,
    NewsRepeated,
    NodeGoneForGood,
    NodeStalled,
    NodeStalledBeforeSend,
    ClockSteppedForward,
    ClockSteppedBack,

    ConnectionRefused,
    RequestLost,
    RequestLate,
    RequestRepeated,
    ReplyLost,
    ReplyLate,
    ReplyGarbled,
    Throttled,
    ErrorBeforeApplying,
    ErrorAfterApplying,
    WriteDeclined,
    BackendDown,

    CallDropped,
    KeyRepeated,
    KeyReused,
    RaceOnOneOrder,
    OrderOfAnother,
    StaleDigest,
    DoubleVote,
    SelfApproval,
    VoteInWrongRole,
    VoteLate,
    InputEdited,
    RunCancelled,
    RunRetried,
    WritesPaused,
    RulesTightened,
}

impl Fault {
    /// In a million of the occasions on which it can strike.
    fn usual_rate(self) -> usize {
        match self {
            Self::CrashBeforeAppend | Self::CrashAfterAppend => 300,
            Self::CrashInSync | Self::CrashAfterSync | Self::SyncSlow => 1_200,
            Self::SyncFailed => 600,
            Self::CrashBeforeSend | Self::CrashAfterSend => 2_500,
            Self::CommitSlow => 1_000,
            Self::ConnectionToStoreLost => 150,
            Self::NodeStalledBeforeSend => 3_000,
            // Each second.
            Self::NodeStalled => 12_000,
            Self::BackendDown => 30_000,
            Self::ClockSteppedForward | Self::ClockSteppedBack => 30_000,
            Self::WritesPaused | Self::RulesTightened => 60_000,
            // It follows from a crash, and is only counted.
            Self::UnsyncedCommitsLost => 0,
            // At each crash while a frame is being written.
            Self::FrameTorn => 500_000,
            // At each death of a node but the first.
            Self::NodeGoneForGood => 100_000,
            Self::NewsLost | Self::NewsRepeated => 200_000,
            Self::ConnectionRefused
            | Self::RequestLost
            | Self::RequestLate
            | Self::RequestRepeated
            | Self::ReplyLost
            | Self::ReplyLate
            | Self::Throttled
            | Self::ErrorBeforeApplying
            | Self::ErrorAfterApplying
            | Self::WriteDeclined => 25_000,
            Self::ReplyGarbled => 8_000,
            Self::CallDropped | Self::KeyReused | Self::OrderOfAnother => 40_000,
            Self::RunCancelled | Self::VoteLate => 50_000,
            Self::KeyRepeated
            | Self::StaleDigest
            | Self::DoubleVote
            | Self::SelfApproval
            | Self::VoteInWrongRole
            | Self::InputEdited => 120_000,
            Self::RaceOnOneOrder | Self::RunRetried => 300_000,
        }
    }

    fn is_of_nodes(self) -> bool {
        self <= Self::ClockSteppedBack
    }

    /// The auditor must allow for a clock that stepped, so most worlds do without.
    fn percent_of_worlds(self) -> usize {
        match self {
            Self::ClockSteppedForward | Self::ClockSteppedBack => 25,
            Self::RulesTightened => 30,
            Self::FrameTorn => 100,
            _ => 70,
        }
    }
}

/// One world's rates. Each leaves some faults out, so that the common do not mask the rare.
pub struct Rates(Vec<usize>);

impl Rates {
    pub fn draw(dice: &Dice, size: usize) -> Self {
        // Or a small world would seldom see a crash.
        let boost = (USUAL_SIZE / size.max(1)).clamp(1, 4);
        let rate = |fault: Fault| {
            let boost = if fault.is_of_nodes() { boost } else { 1 };
            let rate = fault.usual_rate() * boost * dice.pick([1, 2, 2, 4]) / 2;
            match dice.percent(fault.percent_of_worlds()) {
                true => rate.min(CERTAIN * 3 / 4),
                false => 0,
            }
        };
        Self(Fault::iter().map(rate).collect())
    }

    pub fn roll(&self, fault: Fault, dice: &Dice) -> bool {
        dice.below(CERTAIN) < self.0[fault as usize]
    }
}
