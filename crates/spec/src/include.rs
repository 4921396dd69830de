//! Where a finding is, if it is in the text of a child.
//!
//! A parent's spans go on past its own text, through the text of each child that it runs.

use std::rc::Rc;

use crate::yaml::Span;

/// The files behind one workflow's spans.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extent {
    path: String,
    end: usize,
    included: Vec<Included>,
}

#[derive(Clone, Debug)]
struct Included {
    start: usize,
    /// The `workflow` that names it.
    named_at: Span,
    extent: Rc<Extent>,
}

impl Extent {
    pub fn of(path: &str, text: &str) -> Self {
        let end = text.len() + 1;
        Self {
            path: path.to_owned(),
            end,
            included: Vec::new(),
        }
    }

    /// Gives what is to be added to the child's spans.
    pub fn include(&mut self, named_at: Span, child: &Rc<Self>) -> usize {
        let start = self.end;
        self.end += child.end;
        self.included.push(Included {
            start,
            named_at,
            extent: child.clone(),
        });
        start
    }

    pub fn has_children(&self) -> bool {
        !self.included.is_empty()
    }

    /// The step here that leads to this span, unless the span is here itself.
    pub fn step_to(&self, span: &Span) -> Option<Span> {
        Some(self.part_with(span)?.named_at.clone())
    }

    /// The file that the span is in, and its place there.
    pub fn locate(&self, span: &Span) -> (&str, Span) {
        match self.part_with(span) {
            Some(part) => (part.extent).locate(&(span.start - part.start..span.end - part.start)),
            None => (&self.path, span.clone()),
        }
    }

    fn part_with(&self, span: &Span) -> Option<&Included> {
        self.included.iter().rfind(|part| part.start <= span.start)
    }
}
