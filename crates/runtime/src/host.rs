//! What the program around the engine supplies: the clock, the environment and function tools.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use interlock_core::{Time, Value};
use interlock_dag::{Reply, Request};
use interlock_embedding::Progress;
use interlock_spec::{EnvPart, EnvText};
use tokio::time::Instant;

use crate::routing::{Memory, Models};
use crate::tools::{Function, KeptGates};
use crate::{Call, ToolError};

pub(crate) type Clock = Arc<dyn Fn() -> Time + Send + Sync>;
type Environment = dyn Fn(&str) -> Option<String> + Send + Sync;
type Randomness = dyn Fn(&mut [u8]) + Send + Sync;
type Network = dyn Fn(Request) -> Pin<Box<dyn Future<Output = Reply> + Send>> + Send + Sync;

#[derive(Clone)]
pub struct Host {
    pub(crate) clock: Clock,
    /// Otherwise a shared store's clock takes the place of this machine's.
    pub(crate) has_own_clock: bool,
    randomness: Arc<Randomness>,
    pub(crate) network: Option<Arc<Network>>,
    pub(crate) env: Arc<Environment>,
    pub(crate) functions: Arc<BTreeMap<String, Function>>,
    pub(crate) on_download: Arc<dyn Fn(Progress) + Send + Sync>,
    pub(crate) models: Arc<Models>,
    pub(crate) routing: Arc<Memory>,
    pub(crate) gates: Arc<KeptGates>,
}

pub(crate) struct EnvValue {
    pub variable: String,
    pub value: String,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            clock: Arc::new(|| SystemTime::now().into()),
            has_own_clock: false,
            randomness: Arc::new(rand::fill),
            network: None,
            env: Arc::new(|name| std::env::var(name).ok()),
            functions: Arc::default(),
            on_download: Arc::new(|_| ()),
            models: Arc::default(),
            routing: Arc::default(),
            gates: Arc::default(),
        }
    }
}

impl Host {
    pub fn with_clock(self, clock: impl Fn() -> Time + Send + Sync + 'static) -> Self {
        Self {
            clock: Arc::new(clock),
            has_own_clock: true,
            ..self
        }
    }

    /// For simulations only: the ids of runs and nodes, and a new store's secret, come from it.
    #[doc(hidden)]
    pub fn with_randomness(self, fill: impl Fn(&mut [u8]) + Send + Sync + 'static) -> Self {
        let randomness = Arc::new(fill);
        Self { randomness, ..self }
    }

    /// For simulations only: it is handed each attempt of an HTTP tool that is still in time.
    #[doc(hidden)]
    pub fn with_network<F>(mut self, send: impl Fn(Request) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        self.network = Some(Arc::new(move |request| Box::pin(send(request))));
        self
    }

    pub(crate) fn random<const BYTES: usize>(&self) -> [u8; BYTES] {
        let mut bytes = [0; BYTES];
        (self.randomness)(&mut bytes);
        bytes
    }

    pub fn with_env(self, env: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Self {
        let env = Arc::new(env);
        Self { env, ..self }
    }

    /// Hears how the download of the embedding model goes.
    pub fn with_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_download = Arc::new(listener);
        self
    }

    /// Supplies the tools that have `function: NAME`.
    pub fn with_function<F>(
        mut self,
        name: &str,
        function: impl Fn(Call) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, ToolError>> + Send + 'static,
    {
        Arc::make_mut(&mut self.functions).insert(name.to_owned(), Function::new(function));
        self
    }

    /// A setting with its `${{ env.NAME }}` read. The error says what to set.
    pub fn fill(&self, text: &EnvText) -> Result<String, String> {
        self.fill_noting(text, &mut Vec::new())
    }

    /// `None` if it is unset or empty.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        // A value read from a file often keeps the file's line end.
        let value = (self.env)(name).map(|value| value.trim().to_owned());
        value.filter(|value| !value.is_empty())
    }

    pub(crate) fn fill_noting(
        &self,
        text: &EnvText,
        read: &mut Vec<EnvValue>,
    ) -> Result<String, String> {
        let mut filled = String::new();
        for part in &text.parts {
            match part {
                EnvPart::Text(text) => filled.push_str(text),
                EnvPart::Variable(variable) => {
                    let value = self.variable(variable);
                    let value =
                        value.ok_or_else(|| format!("set the environment variable {variable}"))?;
                    filled.push_str(&value);
                    read.push(EnvValue {
                        variable: variable.clone(),
                        value,
                    });
                }
            }
        }
        Ok(filled)
    }
}

/// One run's time. If the host's clock is behind the run's last event, it goes on from that event
/// at the usual pace, so a clock that steps back neither repeats a timer nor stalls a retry.
#[derive(Clone)]
pub(crate) struct RunClock {
    host: Host,
    last_event: Time,
    seen: Instant,
}

impl RunClock {
    pub fn new(host: &Host, last_event: Time) -> Self {
        Self {
            host: host.clone(),
            last_event,
            seen: Instant::now(),
        }
    }

    pub fn now(&self) -> Time {
        (self.host.clock)().max(self.last_event + self.seen.elapsed())
    }

    pub fn until(&self, at: Time) -> Duration {
        at.since(self.now())
    }
}
