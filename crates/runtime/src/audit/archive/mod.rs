//! Moving old history out of the store, a file at a time.

mod batch;
mod draft;
mod file;
mod moving;

use std::time::Duration;

use interlock_core::Time;
use interlock_dag::Actor;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::batch::Batch;
pub(super) use self::file::Archive;
pub(crate) use self::file::Shelf;
use crate::request::check_actor;
use crate::{Engine, Error};

const DAY: Duration = Duration::from_hours(24);
const LOOKS_EVERY: Duration = Duration::from_secs(10);
const WAITS_AFTER_A_FAILURE: Duration = Duration::from_mins(10);

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ArchiveOrder {
    /// Only what has had no event since this time moves.
    pub before: Time,
    /// Counts what would move, and changes nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// What was moved, or would be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Archival {
    pub runs: usize,
    pub conversations: usize,
    /// How many are as old, and stay: those that are open, need attention, owe a notice or are damaged.
    pub left: usize,
    /// On the server's machine.
    pub folder: String,
    /// The new files in that folder.
    pub archives: Vec<String>,
}

impl Engine {
    /// Runs go on meanwhile. After an error, the files that were finished stay.
    pub async fn archive(&self, order: &ArchiveOrder, by: Actor) -> Result<Archival, Error> {
        check_actor(&by)?;
        if order.before > self.journal().now() + DAY {
            return Err(Error::BadText {
                what: "time",
                problem: format!(
                    "{} is in the future; give one that has passed",
                    order.before
                ),
            });
        }
        self.archive_as(order, Some(by)).await
    }

    pub(super) fn shelf(&self) -> Shelf {
        Shelf::of(&self.context.loaded().project)
    }

    async fn archive_as(&self, order: &ArchiveOrder, by: Option<Actor>) -> Result<Archival, Error> {
        let folder = self.shelf().folder(self.journal())?;
        let mut all = Archival {
            folder: folder.display().to_string(),
            ..Archival::default()
        };
        let mut after = Some(String::new());
        while let Some(start) = after {
            let (engine, order, by) = (self.clone(), order.clone(), by.clone());
            let work = async move || engine.archive_next(&order, &start, by.as_ref()).await;
            let (batch, archive) = self.journal().in_turn(work).await?;
            let (runs, conversations) = batch.counts();
            (all.runs, all.conversations) = (all.runs + runs, all.conversations + conversations);
            all.left += batch.left;
            all.archives.extend(archive);
            after = batch.more_after;
        }
        Ok(all)
    }

    async fn archive_next(
        &self,
        order: &ArchiveOrder,
        after: &str,
        by: Option<&Actor>,
    ) -> Result<(Batch, Option<String>), Error> {
        let (journal, shelf) = (self.journal(), self.shelf());
        journal.finish_moving(&shelf).await?;
        while !self.is_draining() {
            let batch = Batch::choose(self, order.before, after).await?;
            if order.dry_run || batch.members.is_empty() {
                return Ok((batch, None));
            }
            if let Some(name) = journal.move_out(&batch, &shelf, by).await? {
                return Ok((batch, Some(name)));
            }
        }
        Err(Error::ShuttingDown)
    }

    /// Once a day, so that there are few files, or as often as `archive.after` if that is shorter.
    pub(crate) async fn archive_for_ever(&self) -> Result<(), Error> {
        let mut done = None;
        loop {
            let after = self.context.loaded().project.settings.archive.after;
            let before = after.map(|after| {
                let latest = (self.journal().now() - after).millis();
                Time::from_millis(latest - latest % (after.min(DAY).as_millis() as i64).max(1))
            });
            if let Some(before) = before.filter(|before| done != Some(*before)) {
                let dry_run = false;
                match self
                    .archive_as(&ArchiveOrder { before, dry_run }, None)
                    .await
                {
                    Ok(_) | Err(Error::ShuttingDown) => done = Some(before),
                    Err(error) => {
                        self.journal().put_off(Err(error)).await?;
                        tokio::time::sleep(WAITS_AFTER_A_FAILURE).await;
                    }
                }
            }
            tokio::time::sleep(LOOKS_EVERY).await;
        }
    }
}
