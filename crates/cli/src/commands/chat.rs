//! `chat`: a line in, an answer out. The store is free while the customer types.

use std::collections::BTreeSet;
use std::io::{self, BufRead, IsTerminal, Read};

use interlock_freeform::{is_no, is_stop, is_yes};
use interlock_runtime::{
    AnswerKind, ConversationId, ConversationView, NewConversation, OpenConfirmation, TurnView,
};
use interlock_server::Client;
use interlock_server::wire::{CustomerDecision, Message, ProposalDecision};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::link::Need;
use super::{Context, Outcome, skills};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::{self, Page};

/// Past the longest message, so that the engine's error tells the limit.
const MAX_LINE_BYTES: u64 = 1 << 20;

struct Chat<'a> {
    way: Way<'a>,
    id: ConversationId,
    /// What the customer is being asked about.
    asking: Option<OpenConfirmation>,
    notes_told: BTreeSet<String>,
}

#[derive(Clone, Copy)]
struct Way<'a> {
    context: &'a Context,
    /// In place of the project's store or server.
    api: Option<&'a Client>,
}

pub async fn chat(context: &Context, api: Option<&Client>, new: &NewConversation) -> Outcome {
    let way = Way { context, api };
    let opened: ConversationView = way.post(&["conversations"], new).await?;
    if api.is_none() && context.server.is_none() {
        skills::warn_of_skipped(&context.folders.read_project()?);
    }
    let mut chat = Chat {
        way,
        id: opened.id,
        asking: None,
        notes_told: BTreeSet::new(),
    };
    let is_typed = io::stdin().is_terminal();
    if is_typed {
        print::to_stderr(&print::chat::welcome(&opened));
    }
    chat.send("news", &()).await?;
    loop {
        if is_typed {
            print::to_stderr(&Page::of_question("> "));
        }
        let Some(line) = read_line()? else {
            return Ok(Exit::Done);
        };
        match chat.hear(line.trim_start_matches('\u{feff}').trim()).await {
            Ok(()) => {}
            Err(failure) if is_typed => drop(failure.report()),
            // The lines that follow would answer questions that were never asked.
            Err(failure) => return Err(failure),
        }
    }
}

impl Chat<'_> {
    async fn hear(&mut self, line: &str) -> Result<(), Failure> {
        if let Some(OpenConfirmation {
            run, confirmation, ..
        }) = self.asking.take()
        {
            let decision = match is_yes(line) {
                true => CustomerDecision::Agree,
                false => CustomerDecision::Decline,
            };
            let digest = confirmation.digest;
            self.send(
                "confirmation",
                &ProposalDecision {
                    run,
                    decision,
                    digest,
                },
            )
            .await?;
            // Anything else, such as "make it 20", is a no and the next message in one.
            if line.is_empty() || is_yes(line) || is_no(line) || is_stop(line) {
                return Ok(());
            }
        }
        let (skill, text) = match line.strip_prefix('/') {
            Some(rest) => {
                let (skill, text) = rest.split_once(' ').unwrap_or((rest, rest));
                (Some(skill.to_owned()), text.to_owned())
            }
            None if line.is_empty() => return self.send("news", &()).await,
            None => (None, line.to_owned()),
        };
        self.send("messages", &Message { text, skill }).await
    }

    async fn send(&mut self, verb: &str, body: &impl Serialize) -> Result<(), Failure> {
        let path = ["conversations", &self.id.to_string(), verb];
        let turn: TurnView = self.way.post(&path, body).await?;
        let has_failed = turn.answer.iter().any(|it| it.kind == AnswerKind::Fallback);
        for note in &turn.notes {
            if self.notes_told.insert(note.clone()) || has_failed {
                print::to_stderr(&Page::of_line(format!("note: {note}")));
            }
        }
        self.asking = turn.confirmations.last().cloned();
        let is_silent = turn.answer.is_none() && turn.news.is_empty() && self.asking.is_none();
        let page = match self.way.context.json {
            _ if is_silent => Page::default(),
            true => Page::of_line(print::json_line(&turn)?),
            false => print::chat::turn(&turn, self.asking.as_ref()),
        };
        print::to_stdout(&page).map(drop)
    }
}

impl Way<'_> {
    async fn post<T: DeserializeOwned>(
        self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T, Failure> {
        match self.api {
            Some(api) => Ok(api.post(path, body).await?),
            None => self.context.post(Need::Starting, path, body).await,
        }
    }
}

fn read_line() -> Result<Option<String>, Failure> {
    let mut line = String::new();
    let read = io::stdin().lock().take(MAX_LINE_BYTES).read_line(&mut line);
    let count = read.map_err(Failure::io("read the message as UTF-8 text"))?;
    Ok((count > 0).then_some(line))
}
