//! The parser's events to a tree. Serde would stop at the first fault, and hide tags and digits.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_saphyr::granit_parser::{self, Event, Parser, ScalarStyle, StrInput};

use super::{Body, Entry, Node, Span};
use crate::report::Report;
use crate::rules::too_large::{self, MAX_ALIAS_BYTES, MAX_DEPTH, MAX_FILE_BYTES};
use crate::rules::{repeated_key, yaml_syntax};

/// A file that cannot be read gives a broken node, and an empty one a blank node.
pub(crate) fn parse(report: &mut Report) -> Node {
    parse_text(report, &report.text())
}

/// As `parse`, for text whose places are those of the report's file.
pub(crate) fn parse_text(report: &mut Report, text: &str) -> Node {
    if text.len() > MAX_FILE_BYTES {
        too_large::file(report);
        return Node::default();
    }
    let mut builder = Builder {
        events: Parser::new_from_str(text),
        report,
        anchors: BTreeMap::new(),
        alias_bytes: 0,
    };
    builder.document().unwrap_or_default()
}

/// Each method gives `None` after a fault that ends the reading.
struct Builder<'a> {
    events: Parser<'a, StrInput<'a>>,
    report: &'a mut Report,
    anchors: BTreeMap<usize, Node>,
    alias_bytes: usize,
}

type Marked<'a> = (Event<'a>, granit_parser::Span);

impl<'a> Builder<'a> {
    fn next(&mut self) -> Option<Marked<'a>> {
        let event = self.events.next()?;
        event
            .map_err(|error| yaml_syntax::unparsed(self.report, &error))
            .ok()
    }

    fn document(&mut self) -> Option<Node> {
        let mut root = None;
        loop {
            let (event, marks) = self.next()?;
            match event {
                Event::StreamEnd { .. } => break,
                Event::DocumentStart { .. } if root.is_some() => {
                    yaml_syntax::second_document(self.report, bytes(&marks));
                    break;
                }
                _ if event.is_node() => root = Some(self.node((event, marks), 0)?),
                _ => {}
            }
        }
        Some(root.unwrap_or_else(|| Node::default().with(scalar("", true))))
    }

    fn node(&mut self, (event, marks): Marked<'a>, depth: usize) -> Option<Node> {
        let start = bytes(&marks);
        if depth > MAX_DEPTH {
            too_large::depth(self.report, start);
            return None;
        }
        let mut node = match &event {
            Event::Alias { anchor_id, .. } => return self.alias(*anchor_id, start, depth),
            Event::SequenceStart { .. } => self.list(start, depth)?,
            Event::MappingStart { .. } => self.map(start, depth)?,
            _ => {
                let (text, style) = event.scalar()?;
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let text = if plain && start.is_empty() { "" } else { text };
                let (key, body) = (start.clone(), scalar(text, plain));
                let span = start;
                Node { key, span, body }
            }
        };
        if event.tag().is_some() {
            node.span = marks.tag_span().map_or(node.span, |tag| bytes(&tag));
            node.body = Body::Broken;
            yaml_syntax::tag(self.report, node.span.clone());
        }
        if let Some(anchor) = event.anchor_id() {
            self.anchors.insert(anchor, node.clone());
        }
        Some(node)
    }

    fn alias(&mut self, anchor: usize, at: Span, depth: usize) -> Option<Node> {
        let Some(node) = self.anchors.get(&anchor) else {
            yaml_syntax::alias_in_its_anchor(self.report, at);
            return None;
        };
        let (size, height) = measure(node);
        self.alias_bytes += size;
        if self.alias_bytes > MAX_ALIAS_BYTES {
            too_large::aliases(self.report, at);
            return None;
        }
        if depth + height > MAX_DEPTH {
            too_large::depth(self.report, at);
            return None;
        }
        let mut node = node.clone();
        node.key = at;
        Some(node)
    }

    fn list(&mut self, start: Span, depth: usize) -> Option<Node> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => break,
                event => items.push(self.node(event, depth + 1)?),
            }
        }
        let (key, span) = extent(start, items.iter());
        let body = Body::List(items.into());
        Some(Node { key, span, body })
    }

    fn map(&mut self, start: Span, depth: usize) -> Option<Node> {
        let mut entries = Vec::new();
        let mut is_whole = true;
        loop {
            let key = match self.next()? {
                (Event::MappingEnd { .. }, _) => break,
                event => self.node(event, depth + 1)?,
            };
            let event = self.next()?;
            let mut value = self.node(event, depth + 1)?;
            value.key = key.key.clone();
            is_whole &= key.text().is_some();
            match key.body {
                Body::Scalar { text, .. } => entries.push((text, value)),
                Body::Broken => {}
                Body::List(_) | Body::Map(_) => yaml_syntax::key_is_not_text(self.report, key.span),
            }
        }
        let (key, span) = extent(start, entries.iter().map(|(_, node)| node));
        let entries = repeated_key::keep_first(self.report, entries);
        let body = match is_whole {
            true => Body::Map(self.merged(entries).into()),
            false => Body::Broken,
        };
        Some(Node { key, span, body })
    }

    /// `<<: *other` brings in the keys that this mapping does not give itself.
    fn merged(&mut self, mut entries: Vec<Entry>) -> Vec<Entry> {
        let Some(place) = entries.iter().position(|(key, _)| &**key == "<<") else {
            return entries;
        };
        let (_, merge) = entries.remove(place);
        let mut taken: BTreeSet<Rc<str>> = entries.iter().map(|(key, _)| key.clone()).collect();
        let sources = match &merge.body {
            Body::List(items) => items,
            _ => std::slice::from_ref(&merge),
        };
        for source in sources {
            if !matches!(source.body, Body::Map(_) | Body::Broken) {
                yaml_syntax::merge_of_no_mapping(self.report, merge.key.clone());
            }
            let fresh = source.entries().iter();
            entries.extend(fresh.filter(|(key, _)| taken.insert(key.clone())).cloned());
        }
        entries
    }
}

fn scalar(text: &str, plain: bool) -> Body {
    let text = text.into();
    Body::Scalar { text, plain }
}

fn bytes(marks: &granit_parser::Span) -> Span {
    marks.byte_range().unwrap_or_default()
}

/// Where a collection begins, and all that it spans.
fn extent<'n>(start: Span, children: impl Iterator<Item = &'n Node> + Clone) -> (Span, Span) {
    let ends = children.clone().map(|node| node.span.end.max(node.key.end));
    let span = start.start..ends.fold(start.end, usize::max);
    let first = children.map(|node| node.key.clone()).next();
    (first.unwrap_or(start), span)
}

/// About how long it would be if written out, and how many levels lie below it.
fn measure(node: &Node) -> (usize, usize) {
    let keyed = node.entries().iter().map(|(key, node)| (key.len(), node));
    let children = keyed.chain(node.items().iter().map(|node| (0, node)));
    let own = 2 + node.text().map_or(0, str::len);
    children.fold((own, 0), |(size, height), (key, child)| {
        let (more, below) = measure(child);
        (size + key + more, height.max(below + 1))
    })
}
