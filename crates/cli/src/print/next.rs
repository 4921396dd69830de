//! What holds a run up, and the commands that move it on.

use interlock_core::Value;
use interlock_dag::{DoubtView, Outage, Pause, RunView, Status, Wait};

use super::page::name;
use super::run::Occasion;
use super::{Page, card, confirmation};

pub fn steps(page: &mut Page, run: &RunView, occasion: &Occasion) {
    let id = run.id.to_string();
    let mut next = Next {
        page,
        run,
        id: &id,
        occasion,
    };
    next.confirmation();
    next.approvals();
    match (&run.in_doubt, run.deadline) {
        (Some(doubt), _) => next.doubt(doubt),
        (None, Some(at)) if at <= occasion.now => {
            next.resume(format!("Its deadline passed at {at}. To fire it:"));
        }
        (None, _) => next.wait(),
    }
    next.standing_writes();
    if run.can_retry {
        let purpose = match run.waiting_for {
            Some(Wait::Outage(_)) => "To try at once:",
            _ => "To have the engine try again:",
        };
        next.offer(purpose, &["retry"], &[]);
    }
}

struct Next<'a> {
    page: &'a mut Page,
    run: &'a RunView,
    id: &'a str,
    occasion: &'a Occasion<'a>,
}

impl Next<'_> {
    fn confirmation(&mut self) {
        let (run, Occasion { reader, now, .. }) = (self.run, self.occasion);
        let Some(asked) = &run.confirmation else {
            return;
        };
        self.page.gap();
        self.page.nest("", &confirmation::card(run, asked, *now));
        if !reader.is(&run.caller) && !self.occasion.hints.is_from_afar() {
            let caller = name(&run.caller);
            return (self.page)
                .heading(format!("Only {caller} can pass on the customer's answer."));
        }
        let digest = asked.digest.to_string();
        let flags = [("--digest", &*digest), ("--as", &run.caller)];
        self.offer("If the customer agrees:", &["confirm"], &flags);
        self.offer("If they decline:", &["confirm", "--decline"], &flags);
    }

    fn approvals(&mut self) {
        let Occasion { reader, hints, now } = self.occasion;
        for approval in &self.run.approvals {
            self.page.gap();
            self.page.nest("", &card::card(approval, *now));
            if approval.expires_at > *now {
                self.page.gap();
                self.page.nest("", &card::commands(approval, reader, hints));
            }
        }
    }

    fn wait(&mut self) {
        match &self.run.waiting_for {
            _ if self.run.status.has_ended() => {}
            Some(Wait::Timer(at)) => self.resume(format!("It waits until {at}. From then on:")),
            Some(Wait::Until {
                step,
                tool,
                expires_at,
            }) => {
                let next = self.run.deadline.unwrap_or(self.occasion.now);
                self.resume(format!(
                    "It reads {tool} until the condition of `{step}` is met, up to {expires_at}. \
                     The next read is due at {next}. A server makes it; without one, from then on:"
                ));
            }
            Some(Wait::Outage(outage)) => self.outage(outage),
            Some(Wait::Run(ahead)) => {
                let ahead = ahead.to_string();
                self.page.command(
                    "It waits for a lock that another run holds. To see what that run needs:",
                    self.occasion.hints.command(&["runs", "show", &ahead], &[]),
                );
            }
            None if self.run.status == Status::Running => {
                self.resume("It has not finished. If nothing is driving it:".to_owned());
            }
            Some(Wait::Pause(Pause::OldCatalogue)) => self.page.heading(
                "It reached its write on a node whose tools.yaml is not the store's current one. A server with the current file goes on with it; do not start it anew.",
            ),
            Some(Wait::Pause(pause)) => match self.occasion.hints.unpause(pause) {
                Some(unpause) => {
                    let purpose = format!("It waits because {pause} is paused. To end that:");
                    self.page.command(purpose, unpause);
                }
                None => self.resume("The engine was stopping. To drive it on:".to_owned()),
            },
            Some(Wait::Approval | Wait::Confirmation) | None => {}
        }
    }

    fn outage(&mut self, outage: &Outage) {
        let Outage {
            backend,
            since,
            until,
        } = outage;
        self.page.heading(format!(
            "It waits for the backend `{backend}`, which has been down since {since}. It keeps trying until {until}."
        ));
        if let Some(at) = self.run.deadline {
            self.resume(format!(
                "A server takes it up at {at}. Without one, from then on:"
            ));
        }
    }

    fn doubt(&mut self, doubt: &DoubtView) {
        let page = &mut *self.page;
        page.heading("This write may or may not have landed. Look for it in the backend.");
        page.fact("write", format!("{} at {}", doubt.tool, doubt.site));
        page.value(4, &doubt.args);
        page.fact("sent", doubt.sent_at.to_string());
        if doubt.key_was_sent {
            page.fact("key", &doubt.key);
        }
        page.fact("cause", &doubt.cause);

        let digest = doubt.digest.to_string();
        let digest = ("--digest", digest.as_str());
        let (mut purpose, mut flags) = (
            "If it is there:",
            vec![digest, ("--comment", "it is there")],
        );
        if doubt.needs_result {
            purpose = "If it is there, save what the backend would have replied as result.json:";
            flags.insert(0, ("--result", "result.json"));
        }
        self.offer(purpose, &["resolve", "--applied"], &flags);
        self.offer(
            "If it is not, and can no longer arrive:",
            &["resolve", "--not-applied"],
            &[digest, ("--comment", "it is not there")],
        );
    }

    fn standing_writes(&mut self) {
        if self.run.standing_writes.is_empty() {
            return;
        }
        self.page
            .heading("These writes landed and were not undone:");
        for write in &self.run.standing_writes {
            self.page
                .line(format!("  {} at {}", write.tool, write.step));
            if write.args != Value::Null {
                self.page.value(4, &write.args);
            }
        }
        if self.run.needs_attention {
            self.offer("Once they are dealt with:", &["ack"], &[]);
        } else {
            self.page.line("They have been acknowledged.");
        }
    }

    fn resume(&mut self, purpose: String) {
        let command = self.occasion.hints.command(&["resume"], &[]);
        self.page.command(purpose, command);
    }

    /// `words` is a verb of `runs`, and any switches.
    fn offer(&mut self, purpose: &str, words: &[&str], flags: &[(&str, &str)]) {
        let (verb, switches) = words.split_at(1);
        let words = [&["runs"], verb, &[self.id], switches].concat();
        let command = self.occasion.hints.command(&words, flags);
        self.page.command(purpose, command);
    }
}
