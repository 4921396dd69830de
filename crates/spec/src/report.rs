//! Gathers the findings of one file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use crate::expr::suggestion;
use crate::include::Extent;
use crate::rules::too_large::{self, MAX_ERRORS};
use crate::rules::{Rule, Weight, yaml_syntax};
use crate::yaml::{Node, Span, normalised};
use crate::{Diagnostic, in_any_copy};

pub(crate) struct Report {
    path: String,
    text: Rc<str>,
    found: Vec<Diagnostic>,
    faults: Faults,
    /// The text of each scalar that holds expressions, by where it begins.
    scalars: BTreeMap<usize, String>,
    extent: Extent,
}

/// Where errors were found. A rule asks this so as not to report one cause twice.
#[derive(Clone, Default)]
pub(crate) struct Faults(BTreeSet<usize>);

impl Faults {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_within(&self, span: &Span) -> bool {
        self.0.range(span.clone()).next().is_some()
    }

    /// Whether no error points into this node or at its key.
    pub fn spare(&self, node: &Node) -> bool {
        !node.is_broken() && !self.is_within(&node.key) && !self.is_within(&node.span)
    }
}

impl Report {
    pub fn new(path: &str, text: &str) -> Self {
        let text = normalised(text);
        Self {
            path: path.to_owned(),
            extent: Extent::of(path, &text),
            text: text.into(),
            found: Vec::new(),
            faults: Faults::default(),
            scalars: BTreeMap::new(),
        }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> Rc<str> {
        self.text.clone()
    }

    pub fn faults(&self) -> &Faults {
        &self.faults
    }

    pub fn extent(&self) -> &Extent {
        &self.extent
    }

    /// Lets findings point into a child's text, at its spans plus the offset that this gives.
    pub fn include(&mut self, named_at: Span, child: &Rc<Extent>) -> usize {
        self.extent.include(named_at, child)
    }

    pub fn add(&mut self, rule: &Rule, span: Span, message: impl AsRef<str>) -> &mut Diagnostic {
        if rule.weight != Weight::Warning {
            self.faults.0.insert(span.start);
        }
        self.found
            .push_mut(Diagnostic::new(rule, &self.path, span, message.as_ref()))
    }

    /// The likely mend for an unknown name. The search is too slow to make for a flood of them.
    pub fn suggest<'a>(
        &self,
        word: &str,
        things: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> String {
        match self.found.len() <= MAX_ERRORS {
            true => suggestion(word, things, known),
            false => format!("name one of the {things}"),
        }
    }

    /// Lets `within` find its way back into this scalar.
    pub fn remember(&mut self, scalar: &Span, text: &str) {
        self.scalars.insert(scalar.start, text.to_owned());
    }

    /// Where a part of a scalar's text stands in the file, despite quotes and folded lines.
    pub fn within(&self, scalar: &Span, part: &Range<usize>) -> Span {
        self.align(scalar, part).unwrap_or(scalar.clone())
    }

    fn align(&self, scalar: &Span, part: &Range<usize>) -> Option<Span> {
        let mut written = self.text.get(scalar.clone())?.char_indices();
        let letters = self.scalars.get(&scalar.start)?.char_indices();
        let letters = letters.take_while(|(at, _)| *at < part.end);
        let mut found: Option<Span> = None;
        for (at, letter) in letters.filter(|(_, letter)| !letter.is_whitespace()) {
            let start = scalar.start + written.find(|(_, other)| *other == letter)?.0;
            if at >= part.start {
                found = Some(found.map_or(start, |span| span.start)..start + letter.len_utf8());
            }
        }
        found
    }

    /// The findings in the file's order. An alias, or the copies of a child, can draw the same one
    /// again; it is given once.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let mut found = std::mem::take(&mut self.found);
        let mut seen = BTreeSet::new();
        let gist = |message: &str| match self.extent.has_children() {
            true => in_any_copy(message),
            false => message.to_owned(),
        };
        found.retain(|one| seen.insert((one.span.start, one.code, gist(&one.message))));
        found.iter_mut().for_each(|one| one.locate(&self.extent));
        found.sort_by_key(|one| one.span.start);
        let mut letters = self.text.char_indices().peekable();
        let (mut line, mut column) = (1, 1);
        for one in &mut found {
            while let Some((_, letter)) = letters.next_if(|(at, _)| *at < one.span.start) {
                (line, column) = match letter {
                    '\n' => (line + 1, 1),
                    _ => (line, column + 1),
                };
            }
            (one.line, one.column) = (line, column);
        }
        yaml_syntax::blame_odd_spaces(&self.text, &mut found);
        found
    }

    /// As `finish`, with a last word in place of any errors past the limit.
    pub fn finish_briefly(self) -> Vec<Diagnostic> {
        let mut found = self.finish();
        let errors = found.iter().enumerate().filter(|(_, one)| one.is_error());
        if let Some(cut) = errors.map(|(at, _)| at).nth(MAX_ERRORS) {
            let rest = found.split_off(cut);
            found.extend(too_large::findings(&rest));
        }
        found
    }
}
