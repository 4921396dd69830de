//! Writing YAML that reads back as the very same values.

use interlock_core::Value;

const WIDTH: usize = 110;

/// Unlike a `Value`, it keeps its keys in the order in which people read them.
#[derive(Clone, PartialEq)]
pub(super) enum Yaml {
    /// The case's own words: names, times and numbers.
    Word(Value),
    /// What the run was given or gave, and so may be personal.
    Data(Value),
    List(Vec<Yaml>),
    Keys(Vec<(String, Yaml)>),
}

impl Yaml {
    pub fn word(word: impl ToString) -> Self {
        Self::Word(word.to_string().into())
    }

    pub fn words(words: &[String]) -> Self {
        Self::List(words.iter().map(Self::word).collect())
    }

    /// Without the keys that have nothing.
    pub fn keys<'k>(entries: impl IntoIterator<Item = (&'k str, Option<Yaml>)>) -> Self {
        let entries = entries.into_iter();
        Self::Keys(Vec::from_iter(
            entries.filter_map(|(key, value)| Some((key.to_owned(), value?))),
        ))
    }

    pub fn if_any(self) -> Option<Self> {
        let is_empty = match &self {
            Self::List(items) => items.is_empty(),
            Self::Keys(entries) => entries.is_empty(),
            Self::Word(_) | Self::Data(_) => false,
        };
        (!is_empty).then_some(self)
    }

    pub fn for_each_datum(&mut self, visit: &mut impl FnMut(&mut Value)) {
        match self {
            Self::Word(_) => {}
            Self::Data(value) => visit(value),
            Self::List(items) => items.iter_mut().for_each(|it| it.for_each_datum(visit)),
            Self::Keys(entries) => entries
                .iter_mut()
                .for_each(|(_, it)| it.for_each_datum(visit)),
        }
    }

    pub fn text(&self) -> String {
        let lines = self.opened().lines(0);
        lines.into_iter().map(|line| line + "\n").collect()
    }

    /// With only scalars left as values.
    fn opened(&self) -> Self {
        let open = |value: &Value| Self::Word(value.clone()).opened();
        match self {
            Self::Word(value) | Self::Data(value) => match value {
                Value::List(items) => Self::List(items.iter().map(open).collect()),
                Value::Map(map) => {
                    Self::Keys(map.iter().map(|(k, v)| (k.clone(), open(v))).collect())
                }
                scalar => Self::Word(scalar.clone()),
            },
            Self::List(items) => Self::List(items.iter().map(Self::opened).collect()),
            Self::Keys(all) => {
                Self::Keys(all.iter().map(|(k, v)| (k.clone(), v.opened())).collect())
            }
        }
    }

    fn on_one_line(&self) -> String {
        match self {
            Self::Word(Value::Text(text)) | Self::Data(Value::Text(text)) => scalar(text),
            Self::Word(value) | Self::Data(value) => value.to_string(),
            Self::List(items) => {
                format!(
                    "[{}]",
                    Vec::from_iter(items.iter().map(Self::on_one_line)).join(", ")
                )
            }
            Self::Keys(entries) if entries.is_empty() => "{}".into(),
            Self::Keys(entries) => {
                let entry = |(key, value): &(String, Self)| {
                    format!("{}: {}", scalar(key), value.on_one_line())
                };
                format!(
                    "{{ {} }}",
                    Vec::from_iter(entries.iter().map(entry)).join(", ")
                )
            }
        }
    }

    /// One line, if it fits in what is left of it and is not a list of mappings.
    fn in_brief(&self, taken: usize) -> Option<String> {
        let line = self.on_one_line();
        let is_brief = match self {
            Self::Word(_) | Self::Data(_) => true,
            _ if line.len() == 2 => true,
            _ => taken + line.chars().count() <= WIDTH && !line.contains("[{"),
        };
        is_brief.then_some(line)
    }

    /// `indent` is only counted: the caller adds it.
    fn lines(&self, indent: usize) -> Vec<String> {
        let mut lines = Vec::new();
        match self {
            Self::Word(_) | Self::Data(_) => lines.push(self.on_one_line()),
            Self::Keys(entries) if entries.is_empty() => lines.push(self.on_one_line()),
            Self::List(items) if items.is_empty() => lines.push(self.on_one_line()),
            Self::List(items) => {
                for item in items {
                    let inner = item.lines(indent + 2).into_iter().enumerate();
                    lines.extend(
                        inner.map(|(n, it)| format!("{}{it}", if n == 0 { "- " } else { "  " })),
                    );
                }
            }
            Self::Keys(entries) => {
                for (key, value) in entries {
                    let key = scalar(key);
                    match value.in_brief(indent + key.len() + 2) {
                        Some(line) => lines.push(format!("{key}: {line}")),
                        None => {
                            lines.push(format!("{key}:"));
                            lines
                                .extend(value.lines(indent + 2).iter().map(|it| format!("  {it}")));
                        }
                    }
                }
            }
        }
        lines
    }
}

/// On one line, whatever the names hold.
pub(super) fn list_of(names: &[String]) -> String {
    Vec::from_iter(names.iter().map(|name| scalar(name))).join(", ")
}

/// Bare only where no reader of YAML could take it for anything else.
fn scalar(text: &str) -> String {
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_bare = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|it| it.is_alphanumeric() || " _-./".contains(it))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_bare {
        return text.to_owned();
    }
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => "\\n".into(),
        '\'' => letter.into(),
        _ if letter.escape_debug().len() > 1 => format!("\\U{:08X}", u32::from(letter)),
        _ => letter.into(),
    });
    format!("\"{}\"", String::from_iter(escaped))
}
