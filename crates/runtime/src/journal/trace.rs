//! A conversation with all that happened in it.

use interlock_core::{ConversationId, Time};
use interlock_freeform::Event;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Journal;
use crate::conversations::Record;
use crate::{ConversationView, Error};

/// It holds what tools gave before permissions, so it is for operators and auditors and never for
/// the host.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Trace {
    pub conversation: ConversationView,
    pub events: Vec<TraceEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TraceEntry {
    pub seq: usize,
    pub at: Time,
    pub kind: String,
    /// As the journal holds it.
    #[schema(value_type = Value)]
    pub event: Event,
}

impl Journal {
    pub(crate) async fn trace(&self, id: ConversationId) -> Result<Trace, Error> {
        let record = Record::load(self, id).await?;
        self.store.sync().await?;
        let entry = |(seq, (at, event)): (usize, (Time, Event))| TraceEntry {
            seq,
            at,
            kind: event.kind().to_owned(),
            event,
        };
        Ok(Trace {
            conversation: (&record.conversation).into(),
            events: record.events.into_iter().enumerate().map(entry).collect(),
        })
    }
}
