//! A run's events in plain words. Locks, budgets and other bookkeeping are left to `runs history`.

use std::time::{Duration, UNIX_EPOCH};

use interlock_core::{Time, Value};
use interlock_dag::{Actor, Body, Event, Input, Reply, Resolution, StepView, Verdict, Wait};
use interlock_runtime::{HistoryEntry, HistoryView};

use super::page::{name, quoted};
use super::{Page, count, run};

/// Reads and replies are cut to this many characters. What a write sent is never cut.
const GLIMPSE: usize = 100;

pub fn timeline(history: &HistoryView) -> Page {
    let mut teller = Teller {
        steps: &history.steps,
        at: Time::default(),
        reply: None,
        entries: Vec::new(),
    };
    for HistoryEntry { at, event, .. } in &history.events {
        teller.at = *at;
        teller.event(event);
    }
    lay_out(&teller.entries)
}

fn lay_out(entries: &[Entry]) -> Page {
    let widths = entries.iter().map(|entry| entry.step.chars().count());
    let width = widths.max().unwrap_or_default();
    let (mut page, mut last_day) = (Page::default(), String::new());
    for Entry { at, step, text } in entries {
        let moment = UNIX_EPOCH + Duration::from_millis(at.millis().unsigned_abs());
        let moment = humantime::format_rfc3339_millis(moment).to_string();
        let (day, clock) = moment
            .trim_end_matches('Z')
            .split_once('T')
            .unwrap_or_default();
        if day != last_day {
            page.line(format!("{day} (UTC)"));
            day.clone_into(&mut last_day);
        }
        page.line(format!("  {clock}  {step:width$}  {text}"));
    }
    page
}

struct Entry {
    at: Time,
    step: String,
    text: String,
}

struct Teller<'a> {
    steps: &'a [StepView],
    at: Time,
    /// The input that the present events follow from, if it is a reply.
    reply: Option<&'a Reply>,
    entries: Vec<Entry>,
}

impl<'a> Teller<'a> {
    fn event(&mut self, event: &'a Event) {
        match event {
            Event::Heard(input) => self.input(input),
            Event::StepDone { step, value } => self.step_done(step, value),
            Event::StepSkipped { step } => self.tell(step, "skipped"),
            Event::Refreshed { steps } if !steps.is_empty() => {
                self.tell("", "checking again, on fresh facts");
            }
            Event::CallsPrepared { step, tool, calls } if self.kind_of(step) != "write" => {
                for call in calls {
                    self.tell(step, format!("called {tool} {}", glimpse(&call.args)));
                }
            }
            Event::RecheckAsked { site, tool, .. } => {
                self.tell(site, format!("called {tool} again, for the interlock"));
            }
            Event::ProbeAsked { site, tool, .. } => {
                self.tell(
                    site,
                    format!("called {tool} to see whether the write landed"),
                );
            }
            Event::CallAnswered { site, tool, .. } => {
                self.tell(site, format!("{tool} answered{}", self.reply_body()));
            }
            Event::CallRetried {
                site, cause, at, ..
            } => {
                self.tell(site, format!("{cause}; trying again at {at}"));
            }
            Event::CallFailed { site, cause, .. } => {
                self.tell(site, format!("{cause}{}", self.reply_body()));
            }

            Event::WriteBegan {
                site, tool, args, ..
            } => {
                self.tell(site, format!("sending the write {tool} {}", quoted(args)));
            }
            Event::WriteResent { site, .. } => {
                self.tell(site, "sending it again, with the same key")
            }
            Event::WriteLanded {
                site,
                result: Value::Null,
                ..
            } => self.tell(site, "landed"),
            Event::WriteLanded { site, result, .. } => {
                self.tell(site, format!("landed {}", glimpse(result)));
            }
            Event::WriteMissed { site, cause } => {
                self.tell(site, format!("did not land: {cause}{}", self.reply_body()));
            }
            Event::WriteUnsettled { site, cause, .. } => {
                self.tell(site, format!("may have landed: {cause}"));
            }
            Event::WriteDoubted { site, cause, .. } => {
                self.tell(site, format!("in doubt: {cause}"))
            }

            Event::ApprovalAsked(asked) => {
                let (approvals, role) =
                    (count(asked.count as usize, "approval"), name(&asked.role));
                self.tell(
                    &asked.step,
                    format!("asked for {approvals} by the role {role}"),
                );
            }
            Event::ApprovalGranted { step } => self.tell(step, "granted"),
            Event::ApprovalReminded { step } => self.tell(step, "still open, so a reminder is due"),
            Event::ApprovalEscalated { step, role } => {
                self.tell(step, format!("now open to the role {} too", name(role)))
            }
            Event::InputReplaced { input } => self.tell(
                "",
                format!("checking everything again, with {}", quoted(input)),
            ),
            Event::PausedByLimit(pause) => {
                self.tell("", format!("reached a limit, which paused {pause}"))
            }
            Event::Parked(Wait::Pause(pause)) => {
                self.tell("", format!("waiting while {pause} is paused"))
            }
            Event::Parked(Wait::Timer(at)) => self.tell("", format!("waiting until {at}")),
            Event::Parked(Wait::Run(ahead)) => self.tell("", format!("waiting behind run {ahead}")),

            Event::Stopped { reason, detail, .. } => {
                let step = reason.step.as_deref().unwrap_or_default();
                self.tell(step, format!("stopped: {}", reason.message));
                if let Some(detail) = detail {
                    self.tell(step, format!("because {detail}"));
                }
            }
            Event::UndoPrepared { site, tool, .. } => {
                self.tell(site, format!("undoing, with {tool}"))
            }
            Event::UndoAbandoned { cause } => self.tell("", format!("gave up undoing: {cause}")),
            Event::Ended { status, .. } => self.tell("", run::status(*status)),

            Event::SetupSeen(_)
            | Event::StepAssumed { .. }
            | Event::Refreshed { .. }
            | Event::CallsPrepared { .. }
            | Event::WriteSimulated(_)
            | Event::ApprovalKept { .. }
            | Event::BudgetHeld { .. }
            | Event::BudgetSpent(_)
            | Event::BudgetReturned(_)
            | Event::SessionClaimed
            | Event::SessionReturned
            | Event::LocksQueued { .. }
            | Event::LocksTaken { .. }
            | Event::LocksReleased { .. }
            | Event::Deferred { .. }
            | Event::Parked(Wait::Approval)
            | Event::Unparked
            | Event::Reopened => {}
        }
    }

    fn input(&mut self, input: &'a Input) {
        self.reply = None;
        let text = match input {
            Input::Reply { reply, .. } => return self.reply = Some(reply),
            Input::Wake | Input::Answer(_) => return,
            Input::Start(start) => {
                let by = person(&start.caller.actor);
                format!("{by} started it with {}", glimpse(&start.input))
            }
            Input::Restart => "taken up again, after its process stopped".to_owned(),
            Input::Vote(vote) => {
                let deed = match vote.verdict {
                    Verdict::Approve => "approved",
                    Verdict::Reject => "rejected",
                };
                remark(&vote.by, deed, vote.comment.as_deref())
            }
            Input::Resolve {
                by,
                resolution,
                comment,
                ..
            } => {
                let deed = match resolution {
                    Resolution::Applied { .. } => "found that the write landed",
                    Resolution::NotApplied => "found that the write did not land",
                };
                remark(by, deed, Some(comment))
            }
            Input::Edit(edit) => remark(&edit.by, "edited its input", edit.comment.as_deref()),
            Input::Claim { by, .. } => remark(by, "claimed the card", None),
            Input::Release { by, .. } => remark(by, "gave up the card", None),
            Input::Cancel { by, comment } => remark(by, "cancelled it", comment.as_deref()),
            Input::Retry { by: Some(by) } => remark(by, "asked for another try", None),
            Input::Retry { by: None } => "the engine tried again".to_owned(),
            Input::Acknowledge { by, comment } => {
                remark(by, "acknowledged its standing writes", comment.as_deref())
            }
        };
        self.tell("", text);
    }

    fn step_done(&mut self, step: &str, value: &Value) {
        let text = match self.kind_of(step) {
            "gate" => "passed".to_owned(),
            "let" => format!("is {}", glimpse(value)),
            "limit" => "within the limit".to_owned(),
            "approval" => "the card is unchanged, so its approval stands".to_owned(),
            _ => return,
        };
        self.tell(step, text);
    }

    fn kind_of(&self, id: &str) -> &'a str {
        let step = self.steps.iter().find(|step| step.id == id);
        step.map_or("", |step| &step.kind)
    }

    fn reply_body(&self) -> String {
        match self.reply {
            Some(Reply::Answered {
                body: Body::Json(body),
                ..
            }) => format!(" {}", glimpse(body)),
            _ => String::new(),
        }
    }

    fn tell(&mut self, step: impl ToString, text: impl Into<String>) {
        self.entries.push(Entry {
            at: self.at,
            step: step.to_string(),
            text: text.into(),
        });
    }
}

fn remark(by: &Actor, deed: &str, comment: Option<&str>) -> String {
    let comment = comment.map(|comment| format!(": {}", quoted(&comment.into())));
    format!("{} {deed}{}", person(by), comment.unwrap_or_default())
}

fn person(actor: &Actor) -> String {
    match actor
        .asserted_by
        .as_ref()
        .filter(|user| **user != actor.name)
    {
        Some(user) => format!("{} (system user {})", name(&actor.name), name(user)),
        None => name(&actor.name),
    }
}

fn glimpse(value: &Value) -> String {
    let mut text = quoted(value);
    if let Some((cut, _)) = text.char_indices().nth(GLIMPSE) {
        text.replace_range(cut.., "…");
    }
    text
}
