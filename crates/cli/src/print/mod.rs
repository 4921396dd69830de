//! All that reaches standard output or standard error.

mod backtest;
pub mod batch;
pub mod card;
pub mod chat;
pub mod confirmation;
mod diagnostics;
mod download;
mod dry_run;
pub mod erased;
mod explanation;
pub mod hints;
pub mod import;
mod next;
mod page;
pub mod progress;
pub mod review;
pub mod rows;
pub mod run;
pub mod scenarios;
mod table;
mod timeline;
mod trace;
mod usage;

use std::io::{self, ErrorKind, IsTerminal, Write};

use clap::error::ContextValue;
use serde::Serialize;

pub use backtest::backtest;
pub use diagnostics::{all_findings, findings};
pub use download::showing_download;
pub use dry_run::dry_run;
pub use explanation::explanation;
pub use interlock_server::words::count;
pub use page::{Page, name};
pub use table::{Row, Table};
pub use trace::trace;
pub use usage::skill_usage;

use crate::failure::Failure;
use crate::folders::is_address;

/// A reader that has gone, as `head` does, is no failure: the exit code still tells of the run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Listening,
    Gone,
}

pub fn to_stdout(page: &Page) -> Result<Reader, Failure> {
    write_out(page.as_str().as_bytes())
}

/// As it is, but for a terminal, which gets it as safe to print.
pub fn file_to_stdout(bytes: &[u8]) -> Result<Reader, Failure> {
    match io::stdout().is_terminal() {
        true => to_stdout(&Page::of_lines(
            String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}'),
        )),
        false => write_out(bytes),
    }
}

fn write_out(bytes: &[u8]) -> Result<Reader, Failure> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(bytes);
    match written.and_then(|()| stdout.flush()) {
        Ok(()) => Ok(Reader::Listening),
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(Reader::Gone),
        Err(cause) => Err(Failure::io("print the result")(cause)),
    }
}

/// A failure here has nowhere to be told.
pub fn to_stderr(page: &Page) {
    drop(io::stderr().write_all(page.as_str().as_bytes()));
}

/// Straight from the value to text: by way of `serde_json::Value`, decimals would become floats.
pub fn json(value: &impl Serialize) -> Result<Page, Failure> {
    let text = serde_json::to_string_pretty(value).map_err(unprintable)?;
    Ok(Page::of_lines(&text))
}

pub fn json_line(value: &impl Serialize) -> Result<String, Failure> {
    serde_json::to_string(value).map_err(unprintable)
}

fn unprintable(cause: serde_json::Error) -> Failure {
    Failure::io("print the result")(cause.into())
}

/// A usage error repeats the word at fault, whose line breaks are not the program's own, and
/// which may be a database's URL.
pub fn usage(mut error: clap::Error) -> Page {
    let typed = error.context().filter_map(|(kind, value)| match value {
        ContextValue::String(word) if may_hold_password(word) => Some((kind, "…".to_owned())),
        ContextValue::String(word) => Some((kind, interlock_server::words::visible(word))),
        _ => None,
    });
    for (kind, word) in typed.collect::<Vec<_>>() {
        error.insert(kind, ContextValue::String(word));
    }
    Page::of_lines(&error.to_string())
}

fn may_hold_password(word: &str) -> bool {
    word.contains("password=") || is_address(word) && word.contains('@')
}

pub fn has_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
