//! One `tools/call`, and whether it has left.

use std::sync::OnceLock;
use std::time::Duration;

use interlock_core::Value;
use interlock_dag::{Reply, Request};
use interlock_spec::Mcp;

use crate::host::RunClock;
use crate::tools::too_late;

pub(super) struct Errand {
    /// Its numbers have their exact digits.
    pub params: Value,
    request: Request,
    clock: RunClock,
    /// Set by the wire as it sends, or by the caller as it gives up: whichever is first.
    has_left: OnceLock<bool>,
}

impl Errand {
    pub fn new(mcp: &Mcp, request: &Request, clock: &RunClock) -> Self {
        let mut arguments = request.args.as_map().cloned().unwrap_or_default();
        let carrier = (request.tool.idempotency()).and_then(|it| it.argument.as_ref());
        if let Some((carrier, terms)) = carrier.zip(request.write.as_ref()) {
            arguments.insert(carrier.clone(), terms.key.as_str().into());
        }
        let meta = request.traceparent.as_deref();
        let meta = meta.map(|parent| ("_meta", Value::map([("traceparent", parent.into())])));
        let params = [
            ("name", mcp.tool.as_str().into()),
            ("arguments", arguments.into()),
        ];
        Self {
            params: Value::map(params.into_iter().chain(meta)),
            request: request.clone(),
            clock: clock.clone(),
            has_left: OnceLock::new(),
        }
    }

    pub fn timeout(&self) -> Duration {
        self.request.tool.timeout
    }

    pub fn is_write(&self) -> bool {
        self.request.write.is_some()
    }

    pub fn clock(&self) -> &RunClock {
        &self.clock
    }

    /// Asked just before its first byte goes.
    pub fn leave(&self) -> Result<(), Reply> {
        too_late(&self.request, &self.clock).map_or(Ok(()), Err)?;
        self.has_left.set(true).map_err(|_| Reply::NotSent {
            cause: "it was given up".to_owned(),
        })
    }

    /// If it has not left by now, it never will.
    pub fn give_up(&self, cause: &str) -> Reply {
        let cause = cause.to_owned();
        match self.has_left.get_or_init(|| false) {
            true => Reply::Lost { cause },
            false => Reply::NotSent { cause },
        }
    }
}
