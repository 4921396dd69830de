//! What a commit gives reason to tell, and who wants to hear it.

use interlock_core::{ApprovalId, Time};
use interlock_dag::{ApprovalView, Event, Run, Status};
use interlock_spec::{Callback, CallbackEvent, Chat};
use serde::{Deserialize, Serialize};

/// A stored format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Topic {
    Run {
        event: CallbackEvent,
        /// How many events the run then had.
        length: usize,
    },
    Card {
        approval: ApprovalId,
        news: News,
    },
}

/// A room hears only the first of these that one commit has for it about one card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum News {
    Escalated,
    Opened,
    Reminded,
}

/// One commit of a run.
pub(crate) struct Change<'a> {
    pub before: Status,
    /// As it is afterwards, like `length`.
    pub run: &'a Run,
    pub events: &'a [(Time, Event)],
    pub length: usize,
}

impl Topic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run { event, .. } => event.name(),
            Self::Card { news, .. } => match news {
                News::Escalated => "approval.escalated",
                News::Opened => "approval.opened",
                News::Reminded => "approval.reminded",
            },
        }
    }
}

impl News {
    pub fn roles(self, card: &ApprovalView) -> impl Iterator<Item = &String> {
        let first = (self != Self::Escalated).then_some(&card.role);
        first.into_iter().chain(&card.escalated_to)
    }

    pub fn is_for(self, chat: &Chat, card: &ApprovalView) -> bool {
        let heard = chat.roles.as_ref();
        heard.is_none_or(|heard| self.roles(card).any(|role| heard.contains(role)))
    }
}

pub(super) fn is_for(callback: &Callback, event: CallbackEvent, run: &Run) -> bool {
    let workflows = callback.workflows.as_ref();
    callback.events.contains(&event)
        && workflows.is_none_or(|names| names.contains(&run.start().workflow))
}

impl Change<'_> {
    pub(super) fn for_callback(&self, callback: &Callback) -> Option<Topic> {
        let event = (self.arrival()).filter(|event| is_for(callback, *event, self.run))?;
        let length = self.length;
        Some(Topic::Run { event, length })
    }

    /// A run can leave a status and be back in it by the end of one commit, as on a retry.
    fn arrival(&self) -> Option<CallbackEvent> {
        let status = self.run.status();
        let (arrival, is_cause): (_, fn(&Event) -> bool) = match status {
            Status::Running => return None,
            // Each try through an outage would be news.
            Status::Waiting if self.run.is_parked_again() && !self.asks_someone() => return None,
            Status::Waiting => (CallbackEvent::Waiting, |event| {
                matches!(
                    event,
                    Event::Parked(_) | Event::ApprovalAsked(_) | Event::ConfirmationAsked(_)
                )
            }),
            Status::InDoubt => (CallbackEvent::InDoubt, |event| {
                matches!(event, Event::WriteDoubted { .. })
            }),
            Status::Completed | Status::Refused | Status::Failed | Status::Cancelled => {
                (CallbackEvent::Ended, |event| {
                    matches!(event, Event::Ended { .. })
                })
            }
        };
        let is_anew = self.events.iter().any(|(_, event)| is_cause(event));
        (status != self.before || is_anew).then_some(arrival)
    }

    fn asks_someone(&self) -> bool {
        let mut events = self.events.iter().map(|(_, event)| event);
        events.any(|it| matches!(it, Event::ApprovalAsked(_) | Event::ConfirmationAsked(_)))
    }

    pub(super) fn for_chat(&self, chat: &Chat) -> impl Iterator<Item = Topic> {
        let cards = self.run.approvals(self.run.updated_at());
        cards.filter_map(|card| {
            let all = self.events.iter().filter_map(|(_, event)| news_in(event));
            let wanted = all.filter(|(step, news)| **step == card.step && news.is_for(chat, &card));
            Some(Topic::Card {
                approval: card.id,
                news: wanted.map(|(_, news)| news).min()?,
            })
        })
    }
}

fn news_in(event: &Event) -> Option<(&String, News)> {
    match event {
        Event::ApprovalAsked(asked) => Some((&asked.step, News::Opened)),
        Event::ApprovalReminded { step } => Some((step, News::Reminded)),
        Event::ApprovalEscalated { step, .. } => Some((step, News::Escalated)),
        _ => None,
    }
}
