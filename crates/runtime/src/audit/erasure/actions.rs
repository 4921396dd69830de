//! The actions that name a customer, and what stays of them.

use std::collections::BTreeMap;

use interlock_dag::{Actor, Pause};

use crate::{Action, Error, Journal};

const NOBODY: &str = "(erased)";

/// By number, and whether the customer is the caller that it pauses. A revoked token has no key
/// left, so every action is read.
pub(super) async fn naming(journal: &Journal, subject: &str) -> Result<BTreeMap<u64, bool>, Error> {
    let mut found = BTreeMap::new();
    for number in 1..=journal.last_action().await? {
        match journal.action(number).await?.action {
            Action::TokenCreated { grant }
                if grant.customer.iter().any(|it| it.subject == subject) =>
            {
                found.insert(number, false);
            }
            Action::Paused { pause, comment } | Action::Unpaused { pause, comment } => {
                let is_caller = matches!(pause, Pause::Caller(name)
                    if Actor::plain_name(&name) == Actor::plain_name(subject));
                if is_caller || comment.is_some_and(|comment| mentions(&comment, subject)) {
                    found.insert(number, is_caller);
                }
            }
            _ => {}
        }
    }
    Ok(found)
}

/// As a word of its own. Chinese has no spaces, so only ASCII makes a longer word of it.
fn mentions(text: &str, subject: &str) -> bool {
    let joins = |letter: char| letter.is_ascii_alphanumeric();
    text.match_indices(subject).any(|(at, _)| {
        !text[..at].ends_with(joins) && !text[at + subject.len()..].starts_with(joins)
    })
}

/// A customer's token is likely to be named after them.
pub(super) fn strip(action: &mut Action, is_caller: bool) {
    match action {
        Action::TokenCreated { grant } => {
            let subjects = grant.customer.iter_mut().map(|it| &mut it.subject);
            (subjects.chain([&mut grant.name])).for_each(|name| NOBODY.clone_into(name));
        }
        Action::Paused { pause, comment } | Action::Unpaused { pause, comment } => {
            *comment = None;
            if is_caller {
                *pause = Pause::Caller(NOBODY.to_owned());
            }
        }
        _ => {}
    }
}
