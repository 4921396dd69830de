//! Showing a person a card, and taking their yes in place of `--digest`.

use std::io::{self, IsTerminal, Read};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::Context;
use crate::failure::Failure;
use crate::print::{self, Page};

/// A script may leave standard input open, and never write to it.
const WAITS_FOR_A_PIPE: Duration = Duration::from_millis(500);

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// `show` is the command that prints the card.
pub fn need_terminal(context: &Context, show: &[&str]) -> Result<(), Failure> {
    if can_ask() {
        return Ok(());
    }
    let show = context.hints.command(show, &[]);
    Err(Failure::Usage(format!(
        "without a terminal, --digest is needed; it is on the card, which this shows: {show}"
    )))
}

/// `otherwise` says what any other answer leaves undone.
pub fn need_yes(card: &Page, question: &str, otherwise: &str) -> Result<(), Failure> {
    print::to_stderr(card);
    print::to_stderr(&Page::of_question(&format!("{question} [y/N] ")));
    let mut answer = String::new();
    let read = io::stdin().read_line(&mut answer);
    read.map_err(Failure::io("read the answer"))?;
    match is_yes(&answer) {
        true => Ok(()),
        false => Err(Failure::Usage(format!(
            "{otherwise}, since the answer was not yes"
        ))),
    }
}

/// For a command that goes ahead where it cannot ask, but not against an answer.
pub fn heed_piped_answer(otherwise: &str) -> Result<(), Failure> {
    if io::stdin().is_terminal() {
        return Ok(());
    }
    let (sender, given) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = [0; 64];
        let length = io::stdin().read(&mut bytes).unwrap_or_default();
        sender.send(String::from_utf8_lossy(&bytes[..length]).into_owned())
    });
    let given = given.recv_timeout(WAITS_FOR_A_PIPE).unwrap_or_default();
    match given.lines().next().is_none_or(is_yes) {
        true => Ok(()),
        false => Err(Failure::Usage(format!(
            "{otherwise}, since standard input did not say yes; with --yes it is not read"
        ))),
    }
}

fn is_yes(answer: &str) -> bool {
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
