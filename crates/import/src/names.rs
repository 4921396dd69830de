//! Names for tools and arguments.

use std::collections::HashMap;

use heck::ToSnakeCase;
use interlock_core::RESERVED_KEY_PREFIX;

use crate::Error;

/// Leaves room for a number within the 64 characters of a tool's name.
const MAX_STEM: usize = 58;
const MAX_OWN_NAME: usize = 32;
const MAX_FIELD_NAME: usize = 200;

/// `getOrder` becomes `get_order`, and `orders/list-all` becomes `orders.list_all`.
pub(crate) fn of_id(id: &str) -> Option<String> {
    let parts = id.split(['.', '/']).map(word);
    let name = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(".");
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic());
    is_name.then_some(name)
}

/// `GET /orders/{id}` becomes `get_orders_by_id`.
pub(crate) fn of_route(method: &str, path: &str) -> String {
    word(&format!("{method} {}", path.replace('{', " by ")))
}

pub(crate) fn word(text: &str) -> String {
    let ascii = text.replace(|letter: char| !letter.is_ascii(), " ");
    ascii.to_snake_case()
}

/// The nearest name that an expression can use, with `place` before it if it is taken.
pub(crate) fn argument(name: &str, place: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = match is_word(name) {
        true => name.to_owned(),
        false => word(name),
    };
    let mut argument = stem.clone();
    for count in 1.. {
        match count {
            _ if is_word(&argument) && !is_taken(&argument) => break,
            1 => argument = format!("{place}_{stem}"),
            _ => argument = format!("{place}_{stem}_{count}"),
        }
    }
    argument
}

/// Whether an expression can name it after a dot.
pub(crate) fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
        && !["true", "false", "null", "in"].contains(&name)
}

/// A field's name goes to the backend as it is, so one that YAML or a template would act on is lost.
pub(crate) fn is_field(name: &str) -> bool {
    (1..=MAX_FIELD_NAME).contains(&name.len())
        && name != "<<"
        && !name.contains("${{")
        && !name.starts_with(RESERVED_KEY_PREFIX)
}

/// For a backend's name or a prefix, which the user gives.
pub(crate) fn check(name: &str) -> Result<(), Error> {
    let is_sound = name.len() <= MAX_OWN_NAME
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "_.-".contains(it));
    is_sound
        .then_some(())
        .ok_or_else(|| Error::BadName(name.to_owned()))
}

/// Numbers the repeats. It sees all of a document, so a name does not depend on what is chosen.
pub(crate) fn distinct(prefix: &str, wanted: impl Iterator<Item = String>) -> Vec<String> {
    let stem = |name: String| String::from_iter(prefix.chars().chain(name.chars()).take(MAX_STEM));
    let stems = Vec::from_iter(wanted.map(stem));
    let mut uses: HashMap<_, _> = stems.iter().map(|stem| (stem.clone(), 0)).collect();
    let mut name_for = |stem: &String| loop {
        let count = uses.entry(stem.clone()).or_default();
        *count += 1;
        let (is_first, numbered) = (*count == 1, format!("{stem}_{count}"));
        if is_first {
            return stem.clone();
        } else if !uses.contains_key(&numbered) {
            return numbered;
        }
    };
    stems.iter().map(&mut name_for).collect()
}
