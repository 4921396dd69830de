//! Finding runs in an export, for someone who has no store and no run's id.

use std::io::BufRead;

use interlock_core::{RunId, Time, Value};
use interlock_dag::{Event, Input, Run, Status, apply};
use serde::Serialize;

use crate::{Erased, ExportReader, Flaw, Stream, StreamName};

/// What the export does not have of an erased or archived run is `None`.
#[derive(Debug, Serialize)]
pub struct ListedRun {
    pub id: RunId,
    pub started_at: Time,
    pub workflow: Option<String>,
    pub status: Option<Status>,
    pub subject: Option<String>,
    pub erased: bool,
    pub archive: Option<String>,
    /// Its input, and the arguments and results of its writes.
    #[serde(skip)]
    values: Vec<Value>,
}

impl ListedRun {
    /// By the start of its id, or by its customer or any whole value, in either letter case.
    pub fn is_found_by(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let subject = self.subject.as_deref().map(Value::from);
        self.id.to_string().starts_with(&text)
            || self.values.iter().chain(&subject).any(|it| has(it, &text))
    }
}

fn has(value: &Value, text: &str) -> bool {
    match value {
        Value::List(items) => items.iter().any(|item| has(item, text)),
        Value::Map(fields) => fields.values().any(|inner| has(inner, text)),
        Value::Null | Value::Bool(_) => false,
        Value::Text(_) | Value::Number(_) | Value::WideNumber(_) => {
            value.to_text().to_lowercase() == text
        }
    }
}

impl<R: BufRead> ExportReader<R> {
    /// Oldest first. As with its streams, a changed line is told only at the end.
    pub fn next_run(&mut self) -> Result<Option<ListedRun>, Flaw> {
        while let Some(stream) = self.next_stream()? {
            if let StreamName::Run(id) = stream.name {
                return self.list(id, &stream).map(Some);
            }
        }
        Ok(None)
    }

    fn list(&mut self, id: RunId, stream: &Stream) -> Result<ListedRun, Flaw> {
        let mut listed = ListedRun {
            id,
            started_at: id.started_at(),
            workflow: None,
            status: None,
            subject: None,
            erased: stream.is_erased(),
            archive: stream.archive.clone(),
            values: Vec::new(),
        };
        if let Some(last) = stream.entries().next_back().filter(|_| listed.erased) {
            if let Some(kept) = last.parse::<Erased>()?.run {
                (listed.workflow, listed.status) = (Some(kept.workflow), Some(kept.status));
                let writes = kept.writes.into_iter().flat_map(|it| [it.args, it.result]);
                listed.values.extend(writes.chain([kept.input]));
            }
        } else if listed.archive.is_none() {
            self.fill(&mut listed, stream)?;
        }
        Ok(listed)
    }

    fn fill(&mut self, listed: &mut ListedRun, stream: &Stream) -> Result<(), Flaw> {
        let events = stream.events::<Event>()?;
        let Some((_, Event::Heard(Input::Start(start)))) = events.first() else {
            return Err(Flaw::at(stream.line, "its first record is not a start"));
        };
        let plan = (self.definitions.plan(start.definitions))
            .map_err(|problem| Flaw::at(stream.line, problem))?;
        let mut run = Run::new(listed.id, plan, (**start).clone());
        listed.values.push(start.input.clone());
        for (at, event) in &events {
            apply(&mut run, *at, event);
            if let Event::InputReplaced { input: value }
            | Event::WriteBegan { args: value, .. }
            | Event::WriteLanded { result: value, .. } = event
            {
                listed.values.push(value.clone());
            }
        }
        listed.workflow = Some(start.workflow.clone());
        listed.subject = Some(start.caller.subject.clone());
        listed.status = Some(run.status());
        Ok(())
    }
}
