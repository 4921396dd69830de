//! One attempt at one notice, and what then becomes of it.

use std::time::Duration;

use interlock_core::Time;

use super::CallbackBody;
use super::destination::Line;
use super::endpoint::{Failure, FailureKind};
use super::outbox::{Notice, Terms};
use super::topic::{self, Topic};
use crate::{Error, Journal};

/// After each failure in turn, and up to a tenth more, so that a backlog spreads out.
const PAUSES: [Duration; 10] = [
    Duration::from_secs(5),
    Duration::from_mins(1),
    Duration::from_mins(5),
    Duration::from_mins(30),
    Duration::from_hours(2),
    Duration::from_hours(5),
    Duration::from_hours(10),
    Duration::from_hours(14),
    Duration::from_hours(20),
    Duration::from_hours(24),
];
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);
/// How long a busy destination is sent nothing at all.
const SHORTEST_REST: Duration = Duration::from_secs(5);
const LONGEST_REST: Duration = Duration::from_mins(10);

enum Attempt {
    Made(Result<(), Failure>),
    /// Its card has closed, or today's settings no longer ask for it.
    Needless,
}

/// Gives the time before which the destination is to be sent nothing more, if there is one.
pub(super) async fn deliver(
    journal: &Journal,
    line: &Line,
    notice: &Notice,
) -> Result<Option<Time>, Error> {
    let sent = match attempt(journal, line, &notice.terms).await {
        Ok(Attempt::Made(sent)) => sent,
        Ok(Attempt::Needless) | Err(Error::Erased { .. } | Error::Archived { .. }) => {
            notice.remove(journal).await?;
            notice.queue.count("dropped");
            return Ok(None);
        }
        // One damaged run must not stop the rest. The error itself may quote its data.
        Err(Error::Unreadable(_) | Error::UnknownRun(_)) => {
            Err(Failure::new(FailureKind::Final, "its run cannot be read"))
        }
        Err(error) => return Err(error),
    };
    let (now, mut rest) = (journal.now(), line.gap());
    match sent {
        Ok(()) => {
            notice.remove(journal).await?;
            notice.queue.count("delivered");
        }
        Err(failure) => {
            let asked = failure.retry_at.map_or(Duration::ZERO, |at| at.since(now));
            if failure.kind == FailureKind::Busy {
                rest = asked.clamp(SHORTEST_REST, LONGEST_REST);
            }
            fail(journal, notice, &failure, asked).await?;
        }
    }
    Ok((!rest.is_zero()).then(|| now + rest))
}

async fn attempt(journal: &Journal, line: &Line, terms: &Terms) -> Result<Attempt, Error> {
    let length = match terms.topic {
        Topic::Run { length, .. } => length,
        Topic::Card { .. } => usize::MAX,
    };
    let history = journal.load_first(terms.run, length).await?;
    let run = &history.run;
    // Nobody hears of what a crash could still take back.
    journal.store.sync().await?;
    let now = journal.now();
    Ok(match (line, terms.topic) {
        (Line::Callback(receiver), Topic::Run { event, .. })
            if topic::is_for(&receiver.settings, event, run) =>
        {
            let body = serde_json::to_string(&CallbackBody {
                event,
                timestamp: run.updated_at(),
                data: journal.masked(&history, run.view()),
            })?;
            Attempt::Made(receiver.send(&terms.id, body, now).await)
        }
        (Line::Chat(room), Topic::Card { approval, news }) => {
            let mut open = run.view_at(now).approvals.into_iter();
            match open.find(|card| card.id == approval && news.is_for(&room.settings, card)) {
                Some(card) => Attempt::Made(room.send(news, &card, now).await),
                None => Attempt::Needless,
            }
        }
        (Line::Callback(_) | Line::Chat(_), _) => Attempt::Needless,
    })
}

async fn fail(
    journal: &Journal,
    notice: &Notice,
    Failure { cause, kind, .. }: &Failure,
    asked: Duration,
) -> Result<(), Error> {
    let Notice { queue, terms } = notice;
    let Some(pause) = (PAUSES.get(terms.failures)).filter(|_| *kind != FailureKind::Final) else {
        return (queue.give_up(journal, std::slice::from_ref(notice), cause)).await;
    };
    let pause = pause.mul_f64(rand::random_range(1.0..1.1));
    let next = journal.now() + pause.max(asked.min(LONGEST_RETRY_AFTER));
    notice.put_off(journal, next).await?;
    tracing::warn!(destination = queue.destination(), notice = terms.id, run = %terms.run, cause, %next, "a notice will be sent again");
    queue.count("retried");
    Ok(())
}
