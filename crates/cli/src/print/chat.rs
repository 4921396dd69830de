//! A conversation at the terminal.

use interlock_runtime::{ConversationView, OpenConfirmation, TurnView};

use super::page::name;
use super::{Page, confirmation};

pub fn welcome(conversation: &ConversationView) -> Page {
    let mut page = Page::of_line(format!(
        "Conversation {}, for {} ({}).",
        conversation.id,
        name(&conversation.subject),
        name(&conversation.tier)
    ));
    page.line("An empty line asks for news, /NAME chooses a skill, and Ctrl-D ends it.");
    page
}

/// Every line of an answer has a margin, so that a model cannot draw a card of its own.
pub fn turn(turn: &TurnView, asking: Option<&OpenConfirmation>) -> Page {
    let mut page = Page::default();
    for answer in turn.news.iter().chain(&turn.answer) {
        page.nest("  ", &Page::of_lines(&answer.text));
    }
    if let Some(asking) = asking {
        let language = turn.language;
        page.line(language.pick("┌ To confirm", "┌ 请确认"));
        page.nest(
            "│ ",
            &confirmation::request(&asking.workflow, &asking.confirmation, language),
        );
        page.line(language.pick("└ Go ahead? [y/N]", "└ 确认办理吗？[是/否]"));
    }
    page
}
