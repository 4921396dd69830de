//! Batches: their rows before they start, and their cards together.

use interlock_batch::{Ballot, Review, Row, RowCheck, Seen};
use interlock_dag::Verdict;
use tokio::task::JoinSet;

use super::Desk;
use crate::Error;
use crate::Scope::{Operate, Start};
use crate::request::check_command;

/// An approval sets a write going, so this many meet the backend together.
const VOTES_AT_ONCE: usize = 16;

impl Desk {
    /// For each row: what is wrong with it, or the run that its key has already. Starts nothing.
    /// Unless `is_dry`, a run that this caller began by itself is from now on its row's for everyone.
    pub async fn check_rows(
        &self,
        workflow: &str,
        batch: &str,
        rows: &[Row],
        is_dry: bool,
    ) -> Result<Vec<RowCheck>, Error> {
        self.need(&[Start])?;
        self.need_workflow(workflow)?;
        (self.engine)
            .check_rows(
                workflow,
                batch,
                rows,
                is_dry,
                &self.principal.actor,
                self.sight(),
            )
            .await
    }

    pub async fn review(&self, batch: &str) -> Result<Review, Error> {
        self.need(&[Operate])?;
        self.engine.journal().review(batch, self.visible()).await
    }

    /// One `vote` on each card. A vote that is turned away keeps no other from counting.
    pub async fn vote_on_each(
        &self,
        cards: &[Seen],
        verdict: Verdict,
        comment: Option<String>,
    ) -> Result<Vec<Ballot>, Error> {
        self.need(&[Operate])?;
        check_command(&self.principal.actor, comment.as_deref())?;
        let (mut voting, mut ballots) = (JoinSet::new(), Vec::new());
        for (index, &seen) in cards.iter().enumerate() {
            if voting.len() == VOTES_AT_ONCE
                && let Some(joined) = voting.join_next().await
            {
                ballots
                    .push(joined.unwrap_or_else(|it| std::panic::resume_unwind(it.into_panic())));
            }
            let (desk, comment) = (self.clone(), comment.clone());
            voting.spawn(async move {
                let vote = desk.vote(seen.approval, seen.digest, verdict, comment);
                let ballot = match vote.await {
                    Ok(run) => Ballot::cast(seen, &run),
                    Err(error) => Ballot::turned_away(seen, error.code(), &error),
                };
                (index, ballot)
            });
        }
        ballots.extend(voting.join_all().await);
        ballots.sort_by_key(|(index, _)| *index);
        Ok(ballots.into_iter().map(|(_, ballot)| ballot).collect())
    }
}
