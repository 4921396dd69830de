//! From a JSON Schema, in the dialect of OpenAPI 3.0 or of 3.1, to a shape.

use std::ptr;

use super::{BOUNDS, Direction, KINDS, Kind, Shape};
use crate::references::References;
use crate::tree::Tree;

/// Levels of fields and items. Below the last that is read, a value may be anything.
const MAX_LEVELS: usize = 5;
/// A further level is read only if the whole then has at most this many parts.
const MAX_PARTS: usize = 80;
const MAX_VALUES: usize = 300;
const MAX_NESTING: usize = 64;
const MAX_WORK: usize = 100_000;
const MAX_WORK_FOR_DETAIL: usize = 10_000;

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub references: References<'a>,
    /// Without it only the first level is read, which is enough to tell whether a tool can be drafted.
    pub in_detail: bool,
}

impl<'a> Reader<'a> {
    /// As deep as a person would still read.
    pub fn shape(self, schema: &'a Tree, direction: Direction) -> Result<Shape<'a>, String> {
        let read = |levels, work| {
            let mut walk = Walk {
                references: self.references,
                direction,
                work_ends_at: self.references.work.done() + work,
                trail: Vec::new(),
            };
            walk.schema(schema, levels)
        };
        let mut shape = read(1, MAX_WORK)?;
        for levels in (2..=MAX_LEVELS).filter(|_| self.in_detail) {
            match read(levels, MAX_WORK_FOR_DETAIL) {
                Ok(deeper) if (shape.size() + 1..=MAX_PARTS).contains(&deeper.size()) => {
                    shape = deeper;
                }
                _ => break,
            }
        }
        Ok(shape)
    }
}

struct Walk<'a> {
    references: References<'a>,
    direction: Direction,
    work_ends_at: usize,
    /// The schemas that are being read, each with the levels that were left.
    trail: Vec<(&'a Tree, usize)>,
}

impl<'a> Walk<'a> {
    fn schema(&mut self, schema: &'a Tree, levels: usize) -> Result<Shape<'a>, String> {
        self.spend(1 + schema.entries().len())?;
        let met = self.trail.iter().rfind(|(it, _)| ptr::eq(*it, schema));
        let levels = match met {
            // As when a pet is one of its kinds, and each kind is a pet: it adds nothing.
            Some((_, then)) if *then == levels => return Ok(Shape::default()),
            Some(_) => 0,
            None => levels,
        };
        if self.trail.len() >= MAX_NESTING {
            return Err(format!(
                "its schemas nest deeper than the limit of {MAX_NESTING}"
            ));
        }
        self.trail.push((schema, levels));
        let shape = self.combined(schema, levels);
        self.trail.pop();
        shape
    }

    fn spend(&self, keys: usize) -> Result<(), String> {
        let work = self.references.work;
        work.add(keys);
        match work.done() > self.work_ends_at || work.is_spent() {
            true => Err(
                "with each `$ref` written out, one of its schemas passes the limit of 100,000 keys"
                    .to_owned(),
            ),
            false => Ok(()),
        }
    }

    fn combined(&mut self, schema: &'a Tree, levels: usize) -> Result<Shape<'a>, String> {
        let mut shape = self.own(schema, levels)?;
        for (keyword, operand) in schema.entries() {
            match (keyword.as_str(), operand) {
                ("$ref", Tree::Text(reference)) => {
                    shape = shape.and(self.schema(self.references.target(reference)?, levels)?);
                }
                ("allOf", Tree::List(parts)) => {
                    for part in parts {
                        shape = shape.and(self.schema(part, levels)?);
                    }
                }
                ("oneOf" | "anyOf", Tree::List(forms)) => {
                    let forms = forms.iter().map(|form| self.schema(form, levels));
                    let forms = forms.collect::<Result<Vec<_>, _>>()?;
                    shape = shape.and(forms.into_iter().reduce(Shape::or).unwrap_or_default());
                }
                _ => {}
            }
        }
        if schema.is_set("nullable") && !shape.kinds.is_empty() {
            shape.kinds.insert(Kind::Null);
        }
        if shape.is_cut {
            (shape.fields, shape.items) = Default::default();
        }
        shape.values.take_if(|values| values.len() > MAX_VALUES);
        Ok(shape)
    }

    fn own(&mut self, schema: &'a Tree, levels: usize) -> Result<Shape<'a>, String> {
        let mut shape = Shape::default();
        for (keyword, operand) in schema.entries() {
            self.spend(operand.items().len())?;
            match keyword.as_str() {
                "type" => shape.kinds = kinds(operand).into_iter().collect(),
                "enum" if operand.items().len() <= MAX_VALUES => {
                    shape.values = Some(operand.items().iter().collect());
                }
                "const" => shape.values = Some(vec![operand]),
                "additionalProperties" => shape.is_closed = *operand == Tree::Bool(false),
                "description" => shape.description = operand.text(),
                "readOnly" if self.direction == Direction::Sent => {
                    shape.is_absent = *operand == Tree::Bool(true);
                }
                "writeOnly" if self.direction == Direction::Received => {
                    shape.is_absent = *operand == Tree::Bool(true);
                }
                "properties" | "items" | "required" if levels == 0 => shape.is_cut = true,
                "required" => {
                    shape.required = operand.items().iter().filter_map(Tree::text).collect()
                }
                "properties" => {
                    for (name, field) in operand.entries() {
                        shape.fields.insert(name, self.schema(field, levels - 1)?);
                    }
                }
                "items" if !schema.has("prefixItems") => {
                    shape.items = Some(Box::new(self.schema(operand, levels - 1)?));
                }
                _ => shape.bounds.extend(bound(schema, keyword, operand)),
            }
        }
        if !schema.has("type") {
            let implied = [("properties", Kind::Object), ("items", Kind::Array)];
            let implied = implied
                .into_iter()
                .filter(|(keyword, _)| schema.has(keyword));
            shape.kinds.extend(implied.map(|(_, kind)| kind));
        }
        Ok(shape)
    }
}

/// None if one of them is unknown, so that it stands for any.
fn kinds(names: &Tree) -> Vec<Kind> {
    let names = match names {
        Tree::List(names) => names,
        name => std::slice::from_ref(name),
    };
    let kind = |name: &Tree| match name {
        Tree::Null => Some(Kind::Null),
        _ => (KINDS.iter().find(|(known, _)| Some(*known) == name.text())).map(|(_, kind)| *kind),
    };
    names
        .iter()
        .map(kind)
        .collect::<Option<_>>()
        .unwrap_or_default()
}

/// In OpenAPI 3.0, `exclusiveMinimum` is a flag on `minimum`.
fn bound<'a>(schema: &Tree, keyword: &str, operand: &'a Tree) -> Option<(&'static str, &'a Tree)> {
    let keyword = match keyword {
        "minimum" if schema.says_true("exclusiveMinimum") => "exclusiveMinimum",
        "maximum" if schema.says_true("exclusiveMaximum") => "exclusiveMaximum",
        other => other,
    };
    let (keyword, _) = BOUNDS.iter().find(|(known, _)| *known == keyword)?;
    let is_flag =
        keyword.starts_with("exclusive") && matches!(operand.text(), Some("true" | "false"));
    operand
        .text()
        .filter(|_| !is_flag)
        .map(|_| (*keyword, operand))
}
