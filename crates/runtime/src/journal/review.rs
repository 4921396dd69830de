//! The open cards of one batch, together.

use interlock_batch::{MAX_REVIEWED_CARDS, Review, ReviewedCard};
use interlock_core::json_len;
use interlock_store::Order;

use super::Journal;
use super::page::{Visible, shows};
use crate::index::CardEntry;
use crate::{Error, keys};

const MAX_REVIEW_BYTES: usize = 32 << 20;

impl Journal {
    /// They are not masked, since they are shown to be decided.
    pub(crate) async fn review(&self, batch: &str, visible: Visible<'_>) -> Result<Review, Error> {
        let (lane, now) = (keys::batch_cards(&self.secret, batch), self.now());
        let unexpired = format!("{lane}{}", keys::past(&keys::sortable(now)));
        let mut entries = (self.walk(&lane)).between(Some(unexpired), None, Order::Ascending);
        let (mut cards, mut bytes, mut has_more) = (Vec::new(), 0, false);
        while let Some((key, entry)) = entries.next_value::<CardEntry>().await? {
            if !shows(visible, &entry.workflow) {
                continue;
            }
            has_more = cards.len() == MAX_REVIEWED_CARDS || bytes >= MAX_REVIEW_BYTES;
            if has_more {
                break;
            }
            let run = self.load(entry.run).await?.run;
            let here = (run.approvals(now))
                .find(|card| key[lane.len()..] == keys::card_position(card.expires_at, card.id));
            if let Some(card) = here.and_then(|card| run.card(card.id, now)) {
                bytes += json_len(&card.approval);
                cards.push(ReviewedCard::of(card));
            }
        }
        self.store.sync().await?;
        Ok(Review::new(batch, cards, has_more))
    }
}
