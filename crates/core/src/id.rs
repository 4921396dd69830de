//! Ids of runs, approvals and conversations.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uuid::{Builder, Uuid};

use crate::{Digest, Time};

#[derive(Debug, thiserror::Error)]
#[error("not an id; ids look like 019b76da-a800-7c3e-9f2c-5d41e07a66b1")]
pub struct BadId;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(Uuid);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = BadId;

            fn from_str(text: &str) -> Result<Self, BadId> {
                text.parse().map(Self).map_err(|_| BadId)
            }
        }
    };
}

id! {
    /// A UUIDv7, so ids sort by the time at which their runs began.
    RunId
}

id! {
    /// The same for one step of one run, however often it asks.
    ApprovalId
}

id! {
    /// A UUIDv7, as a run's is.
    ConversationId
}

impl ConversationId {
    pub fn new(at: Time, random: [u8; 10]) -> Self {
        Self(RunId::new(at, random).0)
    }

    pub fn started_at(self) -> Time {
        RunId(self.0).started_at()
    }
}

impl RunId {
    pub fn new(at: Time, random: [u8; 10]) -> Self {
        Self(Builder::from_unix_timestamp_millis(at.millis().unsigned_abs(), &random).into_uuid())
    }

    /// Sorts before the id of every run that began at this time or later.
    pub fn first_at(at: Time) -> Self {
        Self::new(at, [0; 10])
    }

    pub fn started_at(self) -> Time {
        Time::from_millis((self.0.as_u128() >> 80) as i64)
    }

    /// The idempotency key of one write of this run. It is a UUID, the form most backends accept.
    pub fn write_key(self, site: &str) -> String {
        self.derive("write", site).to_string()
    }

    pub fn approval(self, step: &str) -> ApprovalId {
        ApprovalId(self.derive("approval", step))
    }

    fn derive(self, purpose: &str, name: &str) -> Uuid {
        let digest = Digest::of([self.0.as_bytes(), purpose.as_bytes(), name.as_bytes()]);
        Builder::from_random_bytes(std::array::from_fn(|index| digest.as_bytes()[index]))
            .into_uuid()
    }
}
