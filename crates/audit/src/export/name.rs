//! The names of streams, in the order in which an export has them.

use std::fmt;
use std::str::FromStr;

use interlock_core::{ConversationId, Digest, RunId};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Each kind comes after those that it can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StreamName {
    Definition(Digest),
    Action(u64),
    Conversation(ConversationId),
    Run(RunId),
}

impl fmt::Display for StreamName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Definition(digest) => write!(f, "definition/{digest}"),
            Self::Action(number) => write!(f, "action/{number}"),
            Self::Conversation(id) => write!(f, "conversation/{id}"),
            Self::Run(id) => write!(f, "run/{id}"),
        }
    }
}

impl FromStr for StreamName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = match text.split_once('/') {
            Some(("definition", digest)) => digest.parse().ok().map(Self::Definition),
            Some(("action", number)) => number.parse().ok().map(Self::Action),
            Some(("conversation", id)) => id.parse().ok().map(Self::Conversation),
            Some(("run", id)) => id.parse().ok().map(Self::Run),
            _ => None,
        };
        name.ok_or("not the name of a stream")
    }
}

impl Serialize for StreamName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for StreamName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(serde::de::Error::custom)
    }
}
