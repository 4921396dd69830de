//! Text that is safe to print. Nothing else is printed, and every line is escaped as it is added.

use interlock_core::Value;
use interlock_runtime::ProjectFiles;
use interlock_server::words::visible;
pub use interlock_server::words::{name, quoted};
use interlock_spec::{Diagnostic, Sources};

const LABEL_WIDTH: usize = 10;

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn of_line(line: impl AsRef<str>) -> Self {
        let mut page = Self::default();
        page.line(line);
        page
    }

    /// For text whose line breaks are the program's own.
    pub fn of_lines(text: &str) -> Self {
        let mut page = Self::default();
        text.lines().for_each(|line| page.line(line));
        page
    }

    /// With no line end, so that the answer is typed beside it.
    pub fn of_question(question: &str) -> Self {
        Self(visible(question))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.0.push_str(visible(line.as_ref()).trim_end());
        self.0.push('\n');
    }

    /// A line that begins a paragraph.
    pub fn heading(&mut self, line: impl AsRef<str>) {
        self.gap();
        self.line(line);
    }

    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn fact(&mut self, label: &str, text: impl AsRef<str>) {
        self.line(format!("  {label:LABEL_WIDTH$} {}", text.as_ref()));
    }

    /// A command to copy, under what it is for.
    pub fn command(&mut self, purpose: impl AsRef<str>, command: impl AsRef<str>) {
        self.heading(purpose);
        self.line(format!("  {}", command.as_ref()));
    }

    /// Adds another page, with `margin` before each of its lines.
    pub fn nest(&mut self, margin: &'static str, inner: &Page) {
        for line in inner.0.lines() {
            self.0.push_str(format!("{margin}{line}").trim_end());
            self.0.push('\n');
        }
    }

    /// The checker escapes what it quotes, and its colours must get through.
    pub fn diagnostic(&mut self, diagnostic: &Diagnostic, files: &ProjectFiles, colour: bool) {
        self.gap();
        self.0
            .push_str(&diagnostic.render_with(&files.sources, &files.skill_files, colour));
        self.0.push('\n');
    }

    /// As `diagnostic`, for a file that is no part of the project's check.
    pub fn finding(&mut self, diagnostic: &Diagnostic, sources: &Sources, colour: bool) {
        self.gap();
        self.0.push_str(&diagnostic.render(sources, colour));
        self.0.push('\n');
    }

    /// All of a value, a field to a line.
    pub fn value(&mut self, indent: usize, value: &Value) {
        if !self.fields(indent, value) {
            self.line(format!("{:indent$}{}", "", quoted(value)));
        }
    }

    /// False for a value that has none.
    fn fields(&mut self, indent: usize, value: &Value) -> bool {
        let fields = fields_of(value);
        for (name, inner) in &fields {
            if fields_of(inner).is_empty() {
                self.line(format!("{:indent$}{name}: {}", "", quoted(inner)));
            } else {
                self.line(format!("{:indent$}{name}:", ""));
                self.fields(indent + 2, inner);
            }
        }
        !fields.is_empty()
    }
}

fn fields_of(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Map(entries) => entries.iter().map(|(key, at)| (name(key), at)).collect(),
        Value::List(items) if items.iter().any(|item| item.as_map().is_some()) => {
            let numbered = items.iter().enumerate();
            numbered.map(|(n, item)| (format!("[{n}]"), item)).collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_shown_whole_and_its_keys_cannot_pose_as_fields() {
        let json = r#"{"a: 1\nb": "x   y", "to": {"城市": "杭州", "none": {}},
                       "lines": [{"price": 1.50}, 2], "ids": ["1", 1]}"#;
        let mut page = Page::default();
        page.value(0, &Value::parse(json.as_bytes()).unwrap());
        insta::assert_snapshot!(page.as_str(), @r#"
        "a: 1\nb": "x \u0020\u0020y"
        ids: ["1",1]
        lines:
          [0]:
            price: 1.50
          [1]: 2
        to:
          none: {}
          城市: "杭州"
        "#);
    }
}
