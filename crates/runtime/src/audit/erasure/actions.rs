//! The actions that name a customer, and what stays of them.

use std::collections::{BTreeMap, BTreeSet};

use interlock_dag::{Actor, Pause};

use crate::{Action, Error, Journal};

const NOBODY: &str = "(erased)";

/// By number, and whether the customer is the caller that it pauses. A revoked token has no key
/// left, so every action is read.
pub(super) async fn naming(journal: &Journal, subject: &str) -> Result<BTreeMap<u64, bool>, Error> {
    let (mut found, mut pauses) = (BTreeMap::new(), Vec::new());
    let (mut own_tokens, mut other_tokens) = (BTreeSet::new(), BTreeSet::new());
    for number in 1..=journal.last_action().await? {
        match journal.action(number).await?.action {
            Action::TokenCreated { grant } => {
                let name = Actor::plain_name(&grant.name);
                if grant.customer.iter().any(|it| it.subject == subject) {
                    found.insert(number, false);
                    own_tokens.insert(name);
                } else {
                    other_tokens.insert(name);
                }
            }
            Action::Paused { pause, comment } | Action::Unpaused { pause, comment } => {
                pauses.push((number, pause, comment.unwrap_or_default().to_lowercase()));
            }
            _ => {}
        }
    }
    // A name that others' tokens have too is an agent's, and not this customer's.
    let mut names = &own_tokens - &other_tokens;
    names.insert(Actor::plain_name(subject));
    for (number, pause, comment) in pauses {
        let is_caller =
            matches!(pause, Pause::Caller(name) if names.contains(&Actor::plain_name(&name)));
        if is_caller || names.iter().any(|name| mentions(&comment, name)) {
            found.insert(number, is_caller);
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
