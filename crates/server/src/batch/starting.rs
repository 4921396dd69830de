//! Starting rows, a few at a time, and knowing when to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use interlock_batch::{Outcome, Row, Standing};
use interlock_core::{RunId, Value};
use interlock_dag::{RunView, Status};

use super::{Batch, Halt, Job, Progress};
use crate::wire::NewRun;
use crate::{Client, ClientError};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const WAITS_WHILE_BUSY: Duration = Duration::from_mins(10);
const WAITS_WHILE_AWAY: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
enum Errand {
    /// With a key that has a run, this drives it on.
    Start,
    Retry(RunId),
}

struct Setback {
    error: ClientError,
    /// One of its attempts may have made a run.
    may_have_started: bool,
}

impl Batch<'_> {
    /// Starts each row that has no run, and drives on each run that has not ended. Once `stop` is
    /// set it begins no further row, and hears out those that it has begun.
    pub async fn run(&mut self, stop: &AtomicBool, mut tell: impl FnMut(Progress)) -> Option<Halt> {
        let (api, job) = (self.api, self.job);
        let errands = (self.outcomes.iter().enumerate())
            .filter_map(|(index, it)| Some((index, job.errand(it)?)));
        let mut errands = Vec::from_iter(errands).into_iter();
        let mut progress = Progress {
            due: errands.len(),
            ..Progress::default()
        };
        let (mut under_way, mut halt) = (FuturesUnordered::new(), None);
        loop {
            tell(progress);
            if halt.is_none() && stop.load(Ordering::Relaxed) {
                halt = Some(Halt::Asked);
            }
            if halt.is_none() && errands.len() > 0 && progress.failures >= job.max_failures.get() {
                halt = Some(Halt::TooManyFailures);
            }
            while halt.is_none()
                && under_way.len() < job.concurrency.get()
                && let Some((index, errand)) = errands.next()
            {
                let (row, before) = (&self.rows[index], self.outcomes[index].status);
                if !job.is_dry {
                    self.outcomes[index].status = Standing::Unknown;
                }
                self.begun.push(index);
                under_way.push(async move {
                    (index, before, job.persist(api, row, errand, stop).await)
                });
            }
            let Some((index, before, answer)) = under_way.next().await else {
                return halt;
            };
            let outcome = &mut self.outcomes[index];
            let has_failed = match answer {
                Ok(run) => {
                    outcome.status = Standing::Run(run.status);
                    let is_news = outcome.status != before || job.retries;
                    let has_failed =
                        is_news && matches!(run.status, Status::Failed | Status::InDoubt);
                    outcome.run = Some(if job.is_dry { run } else { without_data(run) });
                    has_failed
                }
                Err(Setback {
                    error,
                    may_have_started,
                }) => {
                    let is_unknown = may_have_started && !job.is_dry;
                    outcome.status = if is_unknown {
                        Standing::Unknown
                    } else {
                        before
                    };
                    outcome.problem = Some(error.to_string());
                    if patience_with(&error).is_some() && !stop.load(Ordering::Relaxed) {
                        halt.get_or_insert(Halt::NoServer(error.to_string()));
                    }
                    true
                }
            };
            progress.done += 1;
            progress.failures += usize::from(has_failed);
        }
    }
}

impl Job {
    fn errand(&self, outcome: &Outcome) -> Option<Errand> {
        match &outcome.run {
            None => Some(Errand::Start),
            Some(_) if self.is_dry => None,
            Some(run) if self.retries && run.can_retry => Some(Errand::Retry(run.id)),
            Some(run) => (!run.status.has_ended()).then_some(Errand::Start),
        }
    }

    /// The row's key makes it safe to ask again, whatever became of the last request.
    async fn persist(
        &self,
        api: &Client,
        row: &Row,
        mut errand: Errand,
        stop: &AtomicBool,
    ) -> Result<RunView, Setback> {
        let (began, mut pause, mut may_have_started) = (Instant::now(), FIRST_PAUSE, false);
        loop {
            let error = match self.send(api, row, errand).await {
                Ok(run) => return Ok(run),
                Err(error) => error,
            };
            may_have_started |= match &error {
                ClientError::Problem(problem) => problem.status == 500,
                ClientError::ReplyLost(_) | ClientError::BrokenOff(_) => true,
                ClientError::Unreachable(_) | ClientError::Unsendable(_) => false,
            };
            let goes_on = patience_with(&error).is_some_and(|most| began.elapsed() < most);
            if !goes_on || stop.load(Ordering::Relaxed) {
                return Err(Setback {
                    error,
                    may_have_started,
                });
            }
            if may_have_started {
                errand = Errand::Start;
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn send(&self, api: &Client, row: &Row, errand: Errand) -> Result<RunView, ClientError> {
        let request = NewRun {
            workflow: self.workflow.clone(),
            input: row.input.clone(),
            subject: row.subject.clone(),
            session: row.session.clone(),
            tier: row.tier.clone(),
            key: Some(row.key.clone()),
            proposed: false,
            batch: Some(self.name.clone()),
        };
        match errand {
            _ if self.is_dry => api.post(&["dry-runs"], &request).await,
            Errand::Start => api.order(&["runs"], &request).await,
            Errand::Retry(id) => api.order(&["runs", &id.to_string(), "retry"], &()).await,
        }
    }
}

/// For how long it is worth asking again, if it is.
fn patience_with(error: &ClientError) -> Option<Duration> {
    match error {
        ClientError::Problem(problem) if problem.status == 429 => Some(WAITS_WHILE_BUSY),
        ClientError::Problem(problem)
            if problem.is_of_request_or_settings() || problem.status == 500 =>
        {
            None
        }
        ClientError::Unsendable(_) => None,
        _ => Some(WAITS_WHILE_AWAY),
    }
}

/// The answer to a command is not masked, and must not reach the results if the server then goes.
fn without_data(run: RunView) -> RunView {
    RunView {
        reason: None,
        output: Value::Null,
        approvals: Vec::new(),
        confirmation: None,
        standing_writes: Vec::new(),
        in_doubt: None,
        caller: String::new(),
        subject: String::new(),
        session: String::new(),
        ..run
    }
}
