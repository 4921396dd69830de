//! A write's turn and token. The driver gets them before the intent, which leaves no time for it.

use interlock_core::Value;
use interlock_spec::Tool;

use super::Decider;
use super::outcome::{Outcome, classify, refuses_token};
use crate::state::Write;
use crate::{Event, Reply, Site};

impl Decider<'_> {
    /// True if the write must wait for `Input::Cleared`.
    pub(super) fn queue_at_backend(&mut self, site: &Site, tool: &Tool) -> bool {
        let (backend, line) = (tool.backend(), &self.run.line);
        if self.run.start.dry_run
            || !self.run.terms_for(tool).queues_writes
            || line.cleared_at.as_deref() == backend
        {
            return false;
        }
        if let Some(backend) = backend.filter(|_| line.queued_at.as_deref() != backend) {
            self.emit(Event::WriteQueued {
                site: site.clone(),
                backend: backend.to_owned(),
            });
        }
        true
    }

    /// True if the write is to go once more, with a new token.
    pub(super) fn hear_refused_token(&mut self, write: &Write, reply: &Reply) -> bool {
        let is_first = self.run.terms_for(&write.tool).renews_token && !self.run.line.has_new_token;
        if !is_first || !refuses_token(&write.tool, &write.args, reply) {
            return false;
        }
        let site = write.site.clone();
        let cause = format!("{} turned its token down", write.tool.name);
        match write.may_have_landed {
            true => self.emit(Event::WriteUnsettled {
                site: site.clone(),
                cause,
                next_at: self.run.now,
            }),
            false => self.miss(write, &cause),
        }
        self.emit(Event::TokenRefused { site });
        true
    }

    /// As `classify`, but the credentials of a backend with `oauth2` are not in its headers.
    pub(super) fn outcome_of(&self, tool: &Tool, args: &Value, reply: &Reply) -> Outcome {
        match (reply, tool.backend()) {
            (
                Reply::Answered {
                    status: status @ (401 | 403),
                    ..
                },
                Some(backend),
            ) if self.run.terms_for(tool).renews_token => Outcome::OurFault(format!(
                "{} answered {status}; check the `scopes` and `params` in `oauth2` of the backend `{backend}`",
                tool.name
            )),
            _ => classify(tool, args, reply),
        }
    }
}
