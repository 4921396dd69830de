//! One finding of the check, and how a terminal shows it.

use std::collections::BTreeSet;
use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use crate::grammar::veiled;
use crate::include::Extent;
use crate::rules::{Rule, Weight, too_large};
use crate::yaml::{Span, normalised};
use crate::{SkillFile, SourceFile, Sources};

/// A longer path is shown by its two ends.
const PATH_ENDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Such as `E040`. `explain` says more about it.
    pub code: &'static str,
    pub message: String,
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The mend.
    pub help: Option<String>,
    /// The ids of the steps on the path that shows the fault. Empty where order is not at issue.
    pub path: Vec<String>,
    #[serde(skip)]
    pub(crate) span: Span,
    #[serde(skip)]
    label: Option<String>,
    #[serde(skip)]
    related: Vec<Related>,
    /// The file and offset of a fault in a child. `span` is then the step that leads there.
    #[serde(skip)]
    in_child: Option<(String, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Related {
    file: String,
    span: Span,
    label: String,
}

impl Diagnostic {
    pub(crate) fn new(rule: &Rule, file: &str, span: Span, message: &str) -> Self {
        Self {
            severity: match rule.weight {
                Weight::Unreadable | Weight::Error => Severity::Error,
                Weight::Warning => Severity::Warning,
            },
            code: rule.code,
            message: printable(message),
            file: file.to_owned(),
            line: 1,
            column: 1,
            help: None,
            path: Vec::new(),
            span,
            label: None,
            related: Vec::new(),
            in_child: None,
        }
    }

    /// For a file whose text the caller could not get, as when it is too large or not UTF-8.
    pub fn unreadable(path: impl AsRef<str>, cause: impl fmt::Display) -> Self {
        let message = format!("this file cannot be read: {cause}");
        let mut diagnostic = Self::new(&too_large::RULE, path.as_ref(), 0..0, &message);
        diagnostic.help("it must be readable UTF-8 text of at most 1 MiB");
        diagnostic
    }

    pub(crate) fn unreadable_skill(path: &str, cause: &str) -> Self {
        let message = format!("this cannot be read: {cause}");
        let mut diagnostic = Self::new(&too_large::RULE, path, 0..0, &message);
        diagnostic.help("a SKILL.md is UTF-8 text of at most 1 MiB, in a folder that can be read");
        diagnostic
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn help(&mut self, help: impl AsRef<str>) -> &mut Self {
        self.help = Some(printable(help.as_ref()));
        self
    }

    /// Words beside the carets.
    pub(crate) fn label(&mut self, label: impl AsRef<str>) -> &mut Self {
        self.label = Some(printable(label.as_ref()));
        self
    }

    /// Points at a second place in the same file.
    pub(crate) fn also(&mut self, span: Span, label: impl AsRef<str>) -> &mut Self {
        self.also_in(&self.file.clone(), span, label)
    }

    pub(crate) fn also_in(&mut self, file: &str, span: Span, label: impl AsRef<str>) -> &mut Self {
        let (file, label) = (file.to_owned(), printable(label.as_ref()));
        self.related.push(Related { file, span, label });
        self
    }

    pub(crate) fn path(&mut self, path: Vec<String>) -> &mut Self {
        self.path = path;
        self
    }

    /// Turns its spans in a child's text into places in that child's file.
    pub(crate) fn locate(&mut self, extent: &Extent) {
        for related in self.related.iter_mut().filter(|it| it.file == self.file) {
            let (file, span) = extent.locate(&related.span);
            (related.file, related.span) = (file.to_owned(), span);
        }
        if let Some(step) = extent.step_to(&self.span) {
            let (file, span) = extent.locate(&std::mem::replace(&mut self.span, step));
            let label = self.label.replace("in this child".to_owned());
            self.in_child = Some((file.to_owned(), span.start));
            let (file, label) = (file.to_owned(), label.unwrap_or_else(|| "here".to_owned()));
            self.related.insert(0, Related { file, span, label });
        }
    }

    /// Drops what parents repeat of their children's own findings.
    pub(crate) fn drop_echoes(found: &mut Vec<Self>) {
        let own = found.iter().filter(|one| one.in_child.is_none());
        let own =
            BTreeSet::from_iter(own.map(|one| (one.code, (one.file.clone(), one.span.start))));
        found.retain(|one| (one.in_child.clone()).is_none_or(|at| !own.contains(&(one.code, at))));
    }

    /// The message with its source lines, without a final line break.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        self.render_with(sources, &[], colour)
    }

    /// As `render`, for a finding that may be about a skill.
    pub fn render_with(&self, sources: &Sources, skills: &[SkillFile], colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code));
        let mut files = vec![&self.file];
        for related in &self.related {
            if !files.contains(&&related.file) {
                files.push(&related.file);
            }
        }
        for file in files {
            let mut known = sources
                .files()
                .chain(skills.iter().map(|skill| &skill.file));
            let source = known.find(|source| source.path == *file);
            group = self.show_file(group, file, source, *file == sources.settings.path);
        }
        if self.path.len() > 1 {
            group = group.element(Level::NOTE.with_name("path").message(self.arrows()));
        }
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = match colour {
            true => Renderer::styled(),
            false => Renderer::plain(),
        };
        renderer.render(&[group])
    }

    fn show_file<'a>(
        &'a self,
        group: Group<'a>,
        file: &str,
        source: Option<&SourceFile>,
        is_secret: bool,
    ) -> Group<'a> {
        let mut text = source.map_or(String::new(), |source| normalised(&source.text));
        if is_secret {
            text = veiled(&text);
        }
        let own = (file == self.file).then_some((AnnotationKind::Primary, &self.span));
        let own = own.map(|(kind, span)| (kind, span, self.label.as_deref()));
        let related = self.related.iter().filter(|related| related.file == file);
        let related = related.map(|at| (AnnotationKind::Context, &at.span, Some(&*at.label)));
        let marks: Vec<_> = (own.into_iter().chain(related))
            .filter(|(_, span, _)| span.end > 0 && text.get((*span).clone()).is_some())
            .map(|(kind, span, label)| kind.span(span.clone()).label(label))
            .collect();
        if marks.is_empty() {
            return group.element(Origin::path(printable(file)));
        }
        let snippet = Snippet::source(without_hidden_controls(&text));
        group.element(snippet.path(printable(file)).annotations(marks))
    }

    fn arrows(&self) -> String {
        let mut ids: Vec<&str> = self.path.iter().map(String::as_str).collect();
        if ids.len() > 2 * PATH_ENDS + 1 {
            ids.splice(PATH_ENDS..ids.len() - PATH_ENDS, ["…"]);
        }
        printable(&ids.join(" → "))
    }
}

/// One line, for logs: `file:line:column: message [code]`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line, column) = (printable(&self.file), self.line, self.column);
        write!(
            f,
            "{file}:{line}:{column}: {} [{}]",
            self.message, self.code
        )
    }
}

/// Text from a file must not be able to steer the terminal.
fn printable(text: &str) -> String {
    annotate_snippets::normalize_untrusted_str(text).replace(char::is_control, " ")
}

/// The renderer makes ASCII controls visible but lets C1 controls through. `¿` is as long as one.
fn without_hidden_controls(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && !letter.is_ascii(),
        "¿",
    )
}
