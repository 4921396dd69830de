//! Names as messages show them.

const LONGEST_NAME: usize = 60;
const MOST_LISTED: usize = 12;

/// The candidate that `word` is most likely a slip for.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = shortened(word).to_lowercase();
    let allowed = (word.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

/// Cut to a readable length, with control characters spelt out.
pub(crate) fn shortened(name: &str) -> String {
    let mut short = String::new();
    for letter in name.chars().take(LONGEST_NAME) {
        match letter {
            '\'' | '"' | '\\' => short.push(letter),
            _ => short.extend(letter.escape_debug()),
        }
    }
    if name.chars().nth(LONGEST_NAME).is_some() {
        short.push('…');
    }
    short
}

/// "`a`, `b`, `c`", cut short if there are many.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(MOST_LISTED);
    let mut shown: Vec<_> = first
        .map(|name| format!("`{}`", shortened(name.as_ref())))
        .collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

/// The likely mend for an unknown `word`, or else the `things` there are to choose from.
pub(crate) fn suggestion<'a>(
    word: &str,
    things: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    let candidates: Vec<_> = candidates.into_iter().collect();
    match closest(word, candidates.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if candidates.is_empty() => format!("there are no {things} here"),
        None => format!("the {things} are {}", listed(candidates)),
    }
}
