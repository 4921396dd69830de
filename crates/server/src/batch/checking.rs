//! Asking the engine about every row, before any starts and once all have.

use std::collections::BTreeMap;

use interlock_batch::{Fault, Options, Outcome, Row, RowCheck, Sheet, Standing};
use interlock_core::{MAX_INPUT_BYTES, Value, json_len};
use interlock_runtime::{MAX_PAGE_ITEMS, VersionView};

use super::{Batch, Checked, Job};
use crate::wire::{RowChecks, Rows, Workflows};
use crate::{Client, ClientError};

impl Job {
    /// Reads the file and checks every row. Starts nothing.
    pub async fn check<'a>(
        &'a self,
        api: &'a Client,
        file: &[u8],
        options: &Options,
    ) -> Result<Checked<'a>, ClientError> {
        let mut sheet = Sheet::read(file, &self.input_fields(api).await?, options);
        if sheet.rows.is_empty() && !sheet.faults.is_empty() || sheet.is_full_of_faults() {
            return Ok(faulty(sheet.faults));
        }
        let checks = self.ask_about(api, &sheet.rows).await?;
        for (index, check) in checks.iter().enumerate() {
            sheet.add_faults(index, &check.faults);
        }
        if !sheet.faults.is_empty() {
            return Ok(faulty(sheet.faults));
        }
        let outcome = |(check, row): (RowCheck, usize)| Outcome {
            row,
            key: check.key,
            subject: check.subject,
            status: (check.run.as_ref())
                .map_or(Standing::NotStarted, |run| Standing::Run(run.status)),
            earlier: check.run.is_some(),
            problem: None,
            run: check.run,
        };
        Ok(Checked::Sound(Batch {
            api,
            job: self,
            outcomes: checks.into_iter().zip(sheet.numbers).map(outcome).collect(),
            rows: sheet.rows,
            begun: Vec::new(),
            notes: sheet.notes,
            dialect: sheet.dialect,
        }))
    }

    /// Of the versions in service. Where two have a field, the one with more customers says what it is.
    async fn input_fields(&self, api: &Client) -> Result<BTreeMap<String, Value>, ClientError> {
        // For the engine's own word on a workflow that is unknown, or not this caller's to start.
        self.ask_once(api, Vec::new()).await?;
        let workflows: Workflows = api.get(&["workflows"], &()).await?;
        let ours = (workflows.items.into_iter()).filter(|it| it.name == self.workflow);
        let mut versions: Vec<VersionView> = ours.flat_map(|it| it.versions).collect();
        versions.retain(|version| version.share > 0);
        versions.sort_by_key(|version| version.share);
        Ok(versions.into_iter().flat_map(|it| it.input).collect())
    }

    async fn ask_about(
        &self,
        api: &Client,
        rows: impl IntoIterator<Item = &Row>,
    ) -> Result<Vec<RowCheck>, ClientError> {
        let (mut checks, mut some, mut bytes) = (Vec::new(), Vec::new(), 0);
        for row in rows {
            let size = json_len(row);
            if some.len() == MAX_PAGE_ITEMS || bytes + size > MAX_INPUT_BYTES {
                checks.extend(self.ask_once(api, std::mem::take(&mut some)).await?);
                bytes = 0;
            }
            bytes += size;
            some.push(row.clone());
        }
        checks.extend(self.ask_once(api, some).await?);
        Ok(checks)
    }

    async fn ask_once(&self, api: &Client, rows: Vec<Row>) -> Result<Vec<RowCheck>, ClientError> {
        let (workflow, batch) = (self.workflow.clone(), self.name.clone());
        let checks = api
            .post(
                &["batches", "check"],
                &Rows {
                    workflow,
                    batch,
                    rows,
                    dry_run: self.is_dry,
                },
            )
            .await;
        checks
            .map(|checks: RowChecks| checks.items)
            .map_err(ClientError::changed_nothing)
    }
}

fn faulty<'a>(mut faults: Vec<Fault>) -> Checked<'a> {
    faults.sort_by_key(|fault| fault.row);
    Checked::Faulty(faults)
}

impl Batch<'_> {
    /// Gives each outcome its run as it now stands. Until then, a run of this go has no data in it.
    pub async fn look_again(&mut self) -> Result<(), ClientError> {
        if self.job.is_dry {
            return Ok(());
        }
        let rows = self.begun.iter().map(|&index| &self.rows[index]);
        let checks = self.job.ask_about(self.api, rows).await?;
        for (&index, check) in self.begun.iter().zip(checks) {
            if let Some(run) = check.run {
                let outcome = &mut self.outcomes[index];
                outcome
                    .problem
                    .take_if(|_| run.status.has_ended() && outcome.status == Standing::Unknown);
                (outcome.status, outcome.run) = (Standing::Run(run.status), Some(run));
            }
        }
        Ok(())
    }
}
