//! Showing a person a card, and taking their yes in place of `--digest`.

use std::io::{self, IsTerminal};

use super::Context;
use crate::failure::Failure;
use crate::print::{self, Page};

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
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Failure::Usage(format!(
            "{otherwise}, since the answer was not yes"
        ))),
    }
}
