//! Logs, on standard error.

use std::io;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::failure::Failure;
use crate::print::{self, Page};

#[derive(Clone, Copy)]
pub enum Reader {
    /// Of the demo, whose faults are staged and told in its own words.
    Visitor,
    Person,
    /// Gets JSON, and more of it.
    Machine,
}

pub fn start(reader: Reader) -> Result<(), Failure> {
    let level = match std::env::var_os("INTERLOCK_LOG").filter(|level| !level.is_empty()) {
        None => match reader {
            Reader::Visitor => LevelFilter::ERROR,
            Reader::Person => LevelFilter::WARN,
            Reader::Machine => LevelFilter::INFO,
        },
        Some(level) => level.to_string_lossy().parse().map_err(|_| {
            Failure::Usage("INTERLOCK_LOG must be off, error, warn, info or debug".to_owned())
        })?,
    };
    // HTTP libraries log URLs, which can hold secrets.
    let ours = Targets::new().with_target("interlock", level);
    let lines = tracing_subscriber::fmt::layer()
        .with_ansi(false)
        .with_target(false)
        .with_writer(|| LogLine);
    let lines = match reader {
        Reader::Visitor | Reader::Person => lines.boxed(),
        Reader::Machine => (lines.json().flatten_event(true).with_span_list(false)).boxed(),
    };
    tracing_subscriber::registry().with(ours).with(lines).init();
    Ok(())
}

/// Each event arrives in one write, and leaves as one escaped line.
struct LogLine;

impl io::Write for LogLine {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        print::to_stderr(&Page::of_line(String::from_utf8_lossy(event).trim_end()));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
