//! What a customer is asked to agree to. All of it is for their eyes.

use interlock_core::{Digest, Time, Value};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Run, ShownWrite};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Confirmation)]
pub struct ConfirmationView {
    /// The answer names it, and so counts only for what was shown.
    pub digest: Digest,
    /// Null where a proposed run asks before its first step, on its workflow and input alone.
    pub step: Option<String>,
    /// The run's input, as an operator may have edited it.
    pub input: Value,
    pub show: Value,
    /// Those whose arguments are known by now.
    pub writes: Vec<ShownWrite>,
    pub expires_at: Time,
}

impl Run {
    /// Parallel branches may each ask. The customer is shown one question at a time.
    pub(super) fn confirmation(&self, now: Time) -> Option<ConfirmationView> {
        let asked = self.open_confirmations().find(|it| it.expires_at > now)?;
        Some(ConfirmationView {
            digest: asked.digest,
            step: asked.step.clone(),
            input: self.input.clone(),
            show: asked.show.clone(),
            writes: asked.writes.iter().map(ShownWrite::from).collect(),
            expires_at: asked.expires_at,
        })
    }
}
