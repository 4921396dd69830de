//! A run as people see it. These shapes are the API's: add to them, never change them.

mod calls;
mod card;
mod carried;
mod check;
mod confirmation;
mod grounds;
mod run;
mod steps;

pub use calls::OpenCall;
pub use card::{ApprovalView, CardView, CastVote, Change, Claim, EditView, FactView, ShownWrite};
pub use carried::Carried;
pub use check::{
    ApprovalCheck, Check, CheckKind, CheckOutcome, Excerpt, LimitCheck, ReadCheck, RuleCheck, Seen,
};
pub use confirmation::ConfirmationView;
pub use grounds::{Ground, GroundKind, Reading};
pub use run::{DoubtView, DryRunView, RunView, StandingWrite};
pub use steps::{Progress, StepView};
