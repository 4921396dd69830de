//! Made-up values in place of personal ones. One value has one stand-in wherever it appears, so
//! what was equal stays equal.

use std::collections::{BTreeMap, BTreeSet};

use interlock_core::{Decimal, Time, Value};

use super::personal::{Personal, Secret};

/// Each plays the case once. Values that are left untried stay, and are reported.
const MAX_TRIALS: usize = 300;
/// A shorter value is looked for in other text only as a word of its own.
const DISTINCTIVE_BYTES: usize = 4;

impl Personal {
    fn texts(&self) -> impl Iterator<Item = &String> {
        self.0.keys().filter_map(|secret| match secret {
            Secret::Text(text) => Some(text),
            Secret::Flag(_) => None,
        })
    }

    /// Only those that appear in `values`.
    pub fn within(mut self, values: &[Value]) -> Self {
        let mut finder = StandIns::default();
        self.texts()
            .for_each(|real| finder.insert(real.clone(), String::new()));
        let mut seen = BTreeSet::new();
        for value in values {
            finder.replace(value, None, &mut |real| seen.extend([real.to_owned()]));
        }
        (self.0).retain(|it, _| !matches!(it, Secret::Text(real) if !seen.contains(real)));
        self
    }

    /// Tries all at once, and halves whatever changes the outcome.
    pub fn stand_ins(&self, mut passes: impl FnMut(&StandIns) -> bool) -> StandIns {
        let mut counts = BTreeMap::<String, usize>::new();
        let made_up = self.texts().map(|real| {
            let count = counts.entry(made_up(real, 0)).or_default();
            let mut candidates = (*count + 1..).map(|number| (number, made_up(real, number)));
            let fresh = candidates.find(|(_, it)| !self.0.contains_key(&Secret::Text(it.clone())));
            let (number, stand_in) = fresh.unwrap_or_default();
            *count = number;
            (real.clone(), stand_in)
        });
        let all = Vec::from_iter(made_up);
        let (mut taken, mut untried) = (StandIns::default(), vec![&all[..]]);
        for _ in 0..MAX_TRIALS {
            let Some(some) = untried.pop() else { break };
            let mut trial = taken.clone();
            (some.iter().cloned()).for_each(|(real, stand_in)| trial.insert(real, stand_in));
            if passes(&trial) {
                taken = trial;
            } else if some.len() > 1 {
                untried.extend(<[_; 2]>::from(some.split_at(some.len() / 2)));
            }
        }
        // A case that passes with either value tells nothing by the one that it has.
        let flags = self.0.keys().filter_map(|secret| match secret {
            Secret::Flag(key) => Some(key),
            Secret::Text(_) => None,
        });
        for key in flags.take(MAX_TRIALS) {
            let mut trial = taken.clone();
            let is_free = [true, false].into_iter().all(|value| {
                trial.flags.insert(key.clone(), value);
                passes(&trial)
            });
            if is_free {
                taken = trial;
            }
        }
        taken
    }

    /// The fields that have only stand-ins, and the others.
    pub fn fields(&self, stand_ins: &StandIns) -> (Vec<String>, Vec<String>) {
        let fields = |is_replaced: bool| {
            let values = self.0.iter();
            let values = values.filter(|(real, _)| stand_ins.hides(real) == is_replaced);
            BTreeSet::from_iter(values.flat_map(|(_, fields)| fields).cloned())
        };
        let kept = fields(false);
        let replaced = fields(true).difference(&kept).cloned().collect();
        (replaced, kept.into_iter().collect())
    }
}

#[derive(Clone, Default)]
pub(super) struct StandIns {
    by_real: BTreeMap<String, String>,
    lengths: BTreeSet<usize>,
    /// What the booleans under each of these keys become.
    flags: BTreeMap<String, bool>,
}

impl StandIns {
    fn insert(&mut self, real: String, stand_in: String) {
        self.lengths.insert(real.len());
        self.by_real.insert(real, stand_in);
    }

    fn hides(&self, secret: &Secret) -> bool {
        match secret {
            Secret::Text(real) => self.by_real.contains_key(real),
            Secret::Flag(key) => self.flags.contains_key(key),
        }
    }

    pub fn put_in(&self, value: &Value) -> Value {
        self.replace(value, None, &mut |_| ())
    }

    fn replace(&self, value: &Value, flag: Option<bool>, met: &mut impl FnMut(&str)) -> Value {
        match value {
            Value::Null => Value::Null,
            Value::Bool(real) => flag.unwrap_or(*real).into(),
            Value::Text(text) => self.replace_in_text(text, met).into(),
            Value::Number(_) | Value::WideNumber(_) => {
                let stand_in = self.whole(&value.canonical().to_text(), met);
                let number = stand_in.and_then(|digits| Value::parse(digits.as_bytes()).ok());
                number.unwrap_or(value.clone())
            }
            Value::List(items) => {
                Value::list(items.iter().map(|item| self.replace(item, flag, met)))
            }
            Value::Map(fields) => Value::map(fields.iter().map(|(key, inner)| {
                let flag = self.flags.get(key).copied();
                let key = self.whole(key, met).unwrap_or(key).to_owned();
                (key, self.replace(inner, flag, met))
            })),
        }
    }

    fn whole(&self, text: &str, met: &mut impl FnMut(&str)) -> Option<&str> {
        let stand_in = self.by_real.get(text)?;
        met(text);
        Some(stand_in)
    }

    /// A refusal or an argument may quote a value among other words.
    fn replace_in_text(&self, text: &str, met: &mut impl FnMut(&str)) -> String {
        let is_word = |letter: char| letter.is_ascii_alphanumeric();
        let (mut replaced, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let opens_a_word = !text[..text.len() - rest.len()].ends_with(is_word);
            let found = self.lengths.range(..=rest.len()).rev().find_map(|length| {
                let (head, tail) = rest.split_at_checked(*length)?;
                let stands_out =
                    *length >= DISTINCTIVE_BYTES || opens_a_word && !tail.starts_with(is_word);
                Some((self.whole(Some(head).filter(|_| stands_out)?, met)?, tail))
            });
            let (head, tail) = found.unwrap_or(rest.split_at(first.len_utf8()));
            replaced += head;
            rest = tail;
        }
        replaced
    }
}

/// Has the shape of `real`, so that it passes the same patterns, and counts with its last places.
fn made_up(real: &str, mut number: usize) -> String {
    let is_time = |text: &str| text.parse::<Time>().is_ok();
    let day = || Time::from_millis(number as i64 * 86_400_000).to_string();
    if is_time(real) {
        return day();
    } else if is_time(&format!("{real}T00:00:00Z")) {
        return day().chars().take(real.len()).collect();
    }
    let is_number = real.parse::<Decimal>().is_ok();
    let mut letters = Vec::from_iter(real.chars());
    for letter in letters.iter_mut().rev().filter(|it| it.is_alphanumeric()) {
        let alphabet: &[u8] = match *letter {
            _ if letter.is_numeric() && is_number => b"123456789",
            _ if letter.is_numeric() => b"0123456789",
            _ if letter.is_uppercase() => b"XYZABCDEFGHIJKLMNOPQRSTUVW",
            _ => b"xyzabcdefghijklmnopqrstuvw",
        };
        *letter = alphabet[number % alphabet.len()].into();
        number /= alphabet.len();
    }
    letters.extend(
        (number > 0)
            .then(|| number.to_string())
            .iter()
            .flat_map(|it| it.chars()),
    );
    String::from_iter(letters)
}
