//! Listing and searching runs.

use interlock_core::{RunId, Time};
use interlock_dag::{RunView, Status};
use interlock_store::Order;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::page::{self, MAX_EXAMINED, Page, Visible, fits, shows};
use super::{Journal, Walk};
use crate::index::Summary;
use crate::{Error, keys};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RunFilter {
    pub status: Option<Status>,
    pub workflow: Option<String>,
    pub version: Option<String>,
    /// Who started it.
    pub caller: Option<String>,
    /// The customer that it is for.
    pub subject: Option<String>,
    /// The whole of a run's id, of its customer, or of an id in its input, such as an order's.
    pub search: Option<String>,
    /// The name of the batch that started it.
    pub batch: Option<String>,
    /// Only runs in doubt, or with a standing write that nobody has acknowledged.
    pub attention: bool,
    /// Started at this time or later.
    pub since: Option<Time>,
    /// Started before this time.
    pub until: Option<Time>,
    #[param(inline)]
    pub order: RunOrder,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    #[param(minimum = 1, maximum = 500, default = 50)]
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunOrder {
    #[default]
    Newest,
    Oldest,
}

impl Journal {
    pub async fn runs(&self, filter: &RunFilter) -> Result<Page<RunView>, Error> {
        self.runs_within(filter, None).await
    }

    pub(crate) async fn runs_within(
        &self,
        filter: &RunFilter,
        visible: Visible<'_>,
    ) -> Result<Page<RunView>, Error> {
        let size = page::size(filter.limit)?;
        let caller = (filter.caller.as_ref()).map(|name| keys::person(&self.secret, name));
        let batch = (filter.batch.as_ref()).map(|name| keys::batch(&self.secret, name));
        let (mut candidates, mut items) = (self.candidates(filter).await?, Vec::new());
        let (mut examined, mut last, mut read) = (0, None, 0);
        let next = loop {
            let Some(id) = candidates.next_run().await? else {
                break None;
            };
            if items.len() == size || examined == MAX_EXAMINED || read >= page::MAX_READ_BYTES {
                break last.map(|id: RunId| id.to_string());
            }
            (examined, last) = (examined + 1, Some(id));
            let is_wanted = |summary: Summary| {
                shows(visible, &summary.workflow)
                    && fits(&filter.workflow, &summary.workflow)
                    && fits(&filter.version, &summary.version)
                    && fits(&filter.status, &summary.status)
                    && fits(&caller, &summary.caller)
            };
            if self.summary(id).await?.is_some_and(is_wanted)
                && self.is_in(batch.as_deref(), id).await?
            {
                let (run, history) = match self.load(id).await {
                    Ok(history) => {
                        read += history.stored_bytes;
                        (history.run.view_at(self.now()), Some(history))
                    }
                    Err(error) if error.is_gone() => (
                        self.view_of_gone(id, filter.subject.as_deref()).await?,
                        None,
                    ),
                    Err(error) => return Err(error),
                };
                items.extend(filter.admits(&run).then(|| match history {
                    Some(history) => self.masked(&history, run),
                    None => run,
                }));
            }
        };
        self.store.sync().await?;
        Ok(Page { items, next })
    }

    async fn is_in(&self, index: Option<&str>, id: RunId) -> Result<bool, Error> {
        Ok(match index {
            Some(index) => self.store.get(&format!("{index}{id}")).await?.is_some(),
            None => true,
        })
    }

    /// The narrowest index that holds every run that the filter can admit.
    async fn candidates(&self, filter: &RunFilter) -> Result<Walk<'_>, Error> {
        let prefix = match (&filter.search, &filter.subject, filter.status) {
            (Some(term), _, _) => self.found_by(term).await?,
            (None, Some(subject), _) => keys::found_by(&self.secret, subject),
            _ if filter.attention => keys::ATTENTION.to_owned(),
            _ if let Some(name) = &filter.batch => keys::batch(&self.secret, name),
            (None, None, Some(status)) => keys::with_status(status),
            (None, None, None) => keys::RUNS.to_owned(),
        };
        let cursor = filter
            .cursor
            .as_deref()
            .map(str::parse::<RunId>)
            .transpose();
        let cursor = cursor.map_err(|_| page::bad_cursor())?;
        let (mut low, mut high) = (
            filter.since.map(RunId::first_at),
            filter.until.map(RunId::first_at),
        );
        let order = match filter.order {
            RunOrder::Oldest => {
                low = low.max(cursor);
                Order::Ascending
            }
            RunOrder::Newest => {
                high = high.into_iter().chain(cursor).min();
                Order::Descending
            }
        };
        let index = prefix.trim_end_matches(|letter| letter != '/');
        let key = |id: RunId| format!("{index}{id}");
        Ok(self
            .walk(&prefix)
            .between(low.map(key), high.map(key), order))
    }

    /// The prefix of the keys of the runs that a search finds. An order's id may be a UUID too.
    pub(super) async fn found_by(&self, term: &str) -> Result<String, Error> {
        Ok(match term.trim().parse() {
            Ok(id) if self.summary(id).await?.is_some() => keys::run(id),
            _ => keys::found_by(&self.secret, term),
        })
    }
}

impl RunFilter {
    /// What a summary cannot tell, and the status again, since the run may have moved.
    fn admits(&self, run: &RunView) -> bool {
        fits(&self.subject, &run.subject)
            && fits(&self.status, &run.status)
            && (run.needs_attention || !self.attention)
    }
}
