//! The callbacks and chats of the settings in force, with their environment read.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use interlock_core::{Secret, Time};
use interlock_spec::{Callback, Chat, Settings};

use super::callback::Receiver;
use super::chat::Room;
use super::outbox::{Notice, Queue};
use super::topic::Change;
use crate::{Host, keys};

const CALLBACKS_AT_ONCE: usize = 8;

/// A queue is named for the address as the settings spell it. So a command that lacks the server's
/// environment owes to the same queue, and an edited address begins another.
pub(crate) struct Destinations(BTreeMap<Queue, Destination>);

pub(super) struct Destination {
    audience: Audience,
    /// Notices are owed to one that cannot be used all the same, and wait until it can.
    pub line: Result<Arc<Line>, String>,
}

enum Audience {
    Callback(Callback),
    Chat(Chat),
}

/// A destination that can be sent to.
pub(super) enum Line {
    Callback(Receiver),
    Chat(Room),
}

impl Destinations {
    pub fn new(settings: &Settings, host: &Host, secret: &Secret) -> Self {
        let callbacks = settings.callbacks.iter().map(|(name, callback)| {
            let queue = keys::outbox(secret, &format!("callbacks.{name}"), &callback.url);
            let line = Receiver::resolve(callback, host).map(Line::Callback);
            (queue, Audience::Callback(callback.clone()), line)
        });
        let chats = settings.chats.iter().map(|(name, chat)| {
            let queue = keys::outbox(secret, &format!("chat.{name}"), &chat.url);
            let line = Room::resolve(chat, settings.public_url.as_ref(), host).map(Line::Chat);
            (queue, Audience::Chat(chat.clone()), line)
        });
        let all = callbacks.chain(chats).map(|(queue, audience, line)| {
            let line = line.map(Arc::new);
            (Queue(queue), Destination { audience, line })
        });
        Self(all.collect())
    }

    pub(super) fn get(&self, queue: &Queue) -> Option<&Destination> {
        self.0.get(queue)
    }

    pub fn owed_for(&self, change: &Change, now: Time) -> Vec<Notice> {
        let mut owed = Vec::new();
        for (queue, destination) in &self.0 {
            let notice = |topic| Notice::new(queue, change.run.id(), topic, now);
            match &destination.audience {
                Audience::Callback(it) => owed.extend(change.for_callback(it).map(notice)),
                Audience::Chat(it) => owed.extend(change.for_chat(it).map(notice)),
            }
        }
        owed
    }

    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(queue, destination)| {
            let (name, problem) = (queue.destination(), destination.line.as_ref().err()?);
            Some(format!("`{name}` cannot be used: {problem}"))
        })
    }
}

impl Line {
    pub fn most_at_once(&self) -> usize {
        match self {
            Self::Callback(_) => CALLBACKS_AT_ONCE,
            Self::Chat(_) => 1,
        }
    }

    /// From the end of one attempt to the start of the next.
    pub fn gap(&self) -> Duration {
        match self {
            Self::Callback(_) => Duration::ZERO,
            Self::Chat(room) => room.gap(),
        }
    }
}
