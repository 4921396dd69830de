//! The open approvals, soonest to expire first. Each role and workflow has a lane that is already
//! in that order, so a page costs the same however long the queue is.

use std::collections::BTreeMap;

use interlock_core::{ApprovalId, RunId, Time};
use interlock_dag::{Actor, ApprovalView, CardView, Denied};
use interlock_store::Order;

use super::Journal;
use super::page::{self, Page, Visible, fits, shows};
use crate::index::CardEntry;
use crate::{Error, keys};

/// Claims, and the roles within a batch, are judged on the run itself, so a page may have to pass over some cards.
const MAX_PASSED_OVER: usize = 200;
const MAX_SEARCHED_RUNS: usize = 20_000;

#[derive(Clone, Debug, Default)]
pub struct InboxFilter {
    /// Cards that one of these roles may decide. `None` for all cards.
    pub roles: Option<Vec<String>>,
    pub workflow: Option<String>,
    /// As for runs.
    pub search: Option<String>,
    pub batch: Option<String>,
    pub claim: ClaimFilter,
    pub cursor: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ClaimFilter {
    #[default]
    Any,
    Unclaimed,
    By(String),
}

/// Runs, by the position of a card of theirs.
type Candidates = BTreeMap<String, RunId>;

impl Journal {
    pub async fn inbox(&self, filter: &InboxFilter) -> Result<Page<ApprovalView>, Error> {
        self.inbox_within(filter, None).await
    }

    pub async fn card(&self, id: ApprovalId) -> Result<CardView, Error> {
        let (run, now) = (
            self.history(self.run_of_approval(id).await?).await?.run,
            self.now(),
        );
        Ok(run.card(id, now).ok_or(Denied::ApprovalClosed)?)
    }

    pub(crate) async fn inbox_within(
        &self,
        filter: &InboxFilter,
        visible: Visible<'_>,
    ) -> Result<Page<ApprovalView>, Error> {
        let (size, now) = (page::size(filter.limit)?, self.now());
        let after = filter
            .cursor_position()?
            .max(keys::past(&keys::sortable(now)));
        let reach = size
            + if filter.claim == ClaimFilter::Any && filter.batch.is_none() {
                0
            } else {
                MAX_PASSED_OVER
            };
        let candidates = match (&filter.search, &filter.claim) {
            (Some(term), _) => self.cards_found_by(term, &after).await?,
            (None, ClaimFilter::By(name)) => {
                let lane = keys::claimed_by(&self.secret, name);
                self.heads(vec![lane], &after, reach + 1).await?
            }
            (None, _) if let Some(name) = &filter.batch => {
                let lane = keys::batch_cards(&self.secret, name);
                self.heads(vec![lane], &after, reach + 1).await?
            }
            (None, _) => {
                self.heads(self.lanes(filter, visible).await?, &after, reach + 1)
                    .await?
            }
        };
        let (mut items, mut last, mut next, mut read) = (Vec::new(), None, None, 0);
        for (examined, (position, run)) in candidates.into_iter().enumerate() {
            if items.len() == size || examined == reach || read >= page::MAX_READ_BYTES {
                next = last;
                break;
            }
            let history = self.load(run).await?;
            read += history.stored_bytes;
            let cards = self.masked(&history, history.run.view_at(now)).approvals;
            items.extend(cards.into_iter().filter(|card| {
                position_of(card) == position
                    && shows(visible, &card.workflow)
                    && filter.admits(card)
            }));
            last = Some(position);
        }
        self.store.sync().await?;
        Ok(Page { items, next })
    }

    async fn lanes(
        &self,
        filter: &InboxFilter,
        visible: Visible<'_>,
    ) -> Result<Vec<String>, Error> {
        let (mut lanes, mut cards) = (Vec::new(), self.walk(keys::INBOX));
        while let Some((_, card)) = cards.next_value::<CardEntry>().await? {
            let lane = keys::lane(&card.role, &card.workflow);
            cards.skip(&lane);
            if shows(visible, &card.workflow)
                && fits(&filter.workflow, &card.workflow)
                && filter.has_role(&card.role)
            {
                lanes.push(lane);
            }
        }
        Ok(lanes)
    }

    /// The first `count` of all the lanes' cards are among the first `count` of each.
    async fn heads(
        &self,
        lanes: Vec<String>,
        after: &str,
        count: usize,
    ) -> Result<Candidates, Error> {
        let mut heads = Candidates::new();
        for lane in lanes {
            let after = Some(format!("{lane}{after}"));
            let mut cards = self.walk(&lane).between(after, None, Order::Ascending);
            for _ in 0..count {
                let Some((key, card)) = cards.next_value::<CardEntry>().await? else {
                    break;
                };
                heads.insert(key[lane.len()..].to_owned(), card.run);
            }
        }
        Ok(heads)
    }

    async fn cards_found_by(&self, term: &str, after: &str) -> Result<Candidates, Error> {
        let runs = self.walk(&self.found_by(term).await?);
        let (mut runs, mut found) = (
            runs.between(None, None, Order::Descending),
            Candidates::new(),
        );
        for _ in 0..MAX_SEARCHED_RUNS {
            let Some(id) = runs.next_run().await? else {
                break;
            };
            if (self.summary(id).await?).is_some_and(|run| !run.status.has_ended()) {
                let cards = self.load(id).await?.run.view().approvals;
                found.extend(cards.iter().map(|card| (position_of(card), id)));
            }
        }
        found.retain(|position, _| position.as_str() > after);
        Ok(found)
    }
}

impl InboxFilter {
    fn cursor_position(&self) -> Result<String, Error> {
        let parse = |cursor: &str| {
            let (expires_at, approval) = cursor.split_once('.')?;
            let expires_at = Time::from_millis(expires_at.parse().ok()?);
            Some(keys::card_position(expires_at, approval.parse().ok()?))
        };
        let position = self.cursor.as_deref().map_or(Some(String::new()), parse);
        position.ok_or_else(page::bad_cursor)
    }

    fn has_role(&self, role: &String) -> bool {
        self.roles.as_ref().is_none_or(|roles| roles.contains(role))
    }

    fn admits(&self, card: &ApprovalView) -> bool {
        let claimant = card
            .claim
            .as_ref()
            .map(|claim| Actor::plain_name(&claim.by));
        let mut roles = card.escalated_to.iter().chain([&card.role]);
        fits(&self.workflow, &card.workflow)
            && (self.batch.is_none() || self.batch == card.batch)
            && roles.any(|role| self.has_role(role))
            && match &self.claim {
                ClaimFilter::Any => true,
                ClaimFilter::Unclaimed => claimant.is_none(),
                ClaimFilter::By(name) => claimant == Some(Actor::plain_name(name)),
            }
    }
}

fn position_of(card: &ApprovalView) -> String {
    keys::card_position(card.expires_at, card.id)
}
