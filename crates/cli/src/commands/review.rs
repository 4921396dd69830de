//! `approvals review`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use interlock_batch::{Ballot, Review, ReviewedCard};
use interlock_core::ApprovalId;
use interlock_dag::{RunView, Verdict};
use interlock_runtime::{Page, RunFilter};
use interlock_server::ClientError;
use interlock_server::wire::{Ballots, Decisions, OneBatch};
use serde::Serialize;

use super::link::{Link, Need};
use super::{Context, Outcome, question};
use crate::args::ReviewArgs;
use crate::exit::Exit;
use crate::failure::Failure;
use crate::new_file::NewFile;
use crate::print::{self, count, progress};

/// Few enough that a proxy in front of the server waits for them.
const VOTES_PER_CALL: usize = 64;
const MAX_SAVED_BYTES: u64 = 128 << 20;

#[derive(Default, Serialize)]
struct Voting {
    votes: Vec<Ballot>,
    /// Open cards that came after the showing.
    unseen: Vec<ApprovalId>,
}

pub async fn review(context: &Context, args: ReviewArgs) -> Outcome {
    let verdict =
        (args.approve.then_some(Verdict::Approve)).or(args.reject.then_some(Verdict::Reject));
    let batch = OneBatch {
        batch: args.batch.clone(),
    };
    let mut review = match &args.seen {
        Some(path) => saved(path, &args.batch)?,
        None if verdict.is_some() && !question::can_ask() => {
            return Err(Failure::Usage(
                "without a terminal, --seen is needed; show the cards with --save FILE, and then vote with --seen FILE".to_owned(),
            ));
        }
        None => context.get(&["batches", "review"], &batch).await?,
    };
    if review.cards.is_empty() && args.seen.is_none() {
        need_runs(context, &args.batch).await?;
    }
    review.leave_out_named(&args.except).map_err(|stray| {
        Failure::Usage(format!(
            "--except {stray} names none of these cards, so nothing was done; give the whole of a card's id, its run, its customer or an argument"
        ))
    })?;
    let Some(verdict) = verdict else {
        return show(context, &review, &args);
    };
    if review.cards.is_empty() {
        return Err(Failure::Usage(format!(
            "the batch {} has no card to vote on",
            args.batch
        )));
    }
    if args.seen.is_none() {
        let verb = if args.approve { "Approve" } else { "Reject" };
        let asked = format!("{verb} {}?", count(review.cards.len(), "card"));
        question::need_yes(&print::review::review(&review), &asked, "no vote was cast")?;
    }

    let (link, mut voting) = (
        Link::open(context, Need::Steering).await?,
        Voting::default(),
    );
    let broke_off = voting
        .cast(&link, &review, verdict, args.why.comment)
        .await
        .err();
    link.idle().await;
    drop(link);
    let broke_off = broke_off.map(Failure::from);
    if voting.votes.is_empty()
        && let Some(failure) = broke_off
    {
        return Err(failure);
    }
    let printed = context.print(&voting, || {
        print::review::ballots(&voting.votes, &voting.unseen)
    });
    if let Err(failure) = printed {
        failure.report();
    }
    Ok(voting
        .exit()
        .max(broke_off.map_or(Exit::Done, |failure| failure.report())))
}

/// A mistyped name must not pass for a batch with nothing left to decide.
async fn need_runs(context: &Context, batch: &str) -> Result<(), Failure> {
    let filter = RunFilter {
        batch: Some(batch.to_owned()),
        limit: Some(1),
        ..RunFilter::default()
    };
    let runs: Page<RunView> = context.get(&["runs"], &filter).await?;
    match runs.items.is_empty() && runs.next.is_none() {
        true => Err(Failure::Usage(format!(
            "no run is of a batch called {batch}; its name is its --name, or else its file's without the extension"
        ))),
        false => Ok(()),
    }
}

fn show(context: &Context, review: &Review, args: &ReviewArgs) -> Outcome {
    if let Some(path) = &args.save {
        NewFile::at(path)?.keep_with(print::json_line(review)?.as_bytes())?;
    }
    context.print(review, || {
        let mut page = print::review::review(review);
        if let Some(first) = review.cards.first() {
            let saved = args.save.as_ref().map(|path| path.to_string_lossy());
            let mut flags = match &saved {
                Some(path) => vec![("--seen", &**path)],
                None => args.except.iter().map(|id| ("--except", &**id)).collect(),
            };
            flags.extend(print::card::voter(&first.approval, &context.actor));
            let words = ["approvals", "review", &review.batch, "--approve"];
            let purpose = "To approve them (or --reject them), less any that --except ID names:";
            page.command(
                purpose,
                context.hints.for_approving().command(&words, &flags),
            );
        }
        page
    })
}

fn saved(path: &Path, batch: &str) -> Result<Review, Failure> {
    let unfit = |problem: String| Failure::Usage(format!("--seen {} {problem}", path.display()));
    let file = File::open(path).map_err(|cause| unfit(format!("cannot be read: {cause}")))?;
    let review: Review = serde_json::from_reader(BufReader::new(file.take(MAX_SAVED_BYTES)))
        .map_err(|_| {
            unfit("is not as `approvals review --save` wrote it; save the cards again".to_owned())
        })?;
    match review.batch == batch {
        true => Ok(review),
        false => Err(unfit(format!(
            "has the cards of the batch {}",
            review.batch
        ))),
    }
}

impl Voting {
    async fn cast(
        &mut self,
        link: &Link,
        review: &Review,
        decision: Verdict,
        comment: Option<String>,
    ) -> Result<(), ClientError> {
        let seen = Vec::from_iter(review.cards.iter().map(ReviewedCard::seen));
        let bar = progress::of_streams(Some(seen.len() as u64));
        for cards in seen.chunks(VOTES_PER_CALL) {
            let votes = Decisions {
                decision,
                cards: cards.to_vec(),
                comment: comment.clone(),
            };
            let ballots: Ballots = link
                .api
                .post_and_wait(&["batches", "decisions"], &votes)
                .await?;
            self.votes.extend(ballots.items);
            bar.inc(cards.len() as u64);
        }
        let batch = OneBatch {
            batch: review.batch.clone(),
        };
        let now: Review = link.api.get(&["batches", "review"], &batch).await?;
        self.unseen = now.arrived_since(seen.iter().chain(&review.left_out));
        Ok(())
    }

    fn exit(&self) -> Exit {
        let exits = self
            .votes
            .iter()
            .map(|ballot| ballot.status.map_or(Exit::Usage, Exit::from));
        let unseen = (!self.unseen.is_empty()).then_some(Exit::Waiting);
        exits.chain(unseen).max().unwrap_or(Exit::Done)
    }
}
