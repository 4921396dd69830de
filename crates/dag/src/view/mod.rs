//! A run as people see it. These shapes are the API's: add to them, never change them.

mod card;
mod confirmation;
mod grounds;
mod run;
mod steps;

pub use card::{ApprovalView, CardView, CastVote, Change, Claim, EditView, FactView, ShownWrite};
pub use confirmation::ConfirmationView;
pub use grounds::{Ground, GroundKind, Reading};
pub use run::{DoubtView, DryRunView, RunView, StandingWrite};
pub use steps::{Progress, StepView};
