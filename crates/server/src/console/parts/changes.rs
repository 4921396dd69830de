//! A write's arguments, whole, each beside the present value where a read has told it.

use std::collections::BTreeSet;

use interlock_core::Value;
use interlock_dag::{Change, EditView};
use interlock_spec::Language;
use maud::{Markup, html};

use super::text::{marked, shown, value};
use crate::console::words::say;

#[derive(Debug, PartialEq)]
struct Row<'a> {
    path: Vec<&'a str>,
    present: Present<'a>,
    /// `None` for a field that the present value has and the new one lacks.
    new: Option<&'a Value>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Present<'a> {
    NotRead,
    Absent,
    Is(&'a Value),
}

impl Row<'_> {
    fn differs(&self) -> bool {
        match self.present {
            Present::NotRead => false,
            Present::Absent => true,
            Present::Is(present) => self.new != Some(present),
        }
    }
}

fn rows(change: &Change) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for (name, new) in change.write.args.as_map().into_iter().flatten() {
        let present = change
            .present
            .get(name)
            .map_or(Present::NotRead, Present::Is);
        add_rows(&mut rows, vec![name], present, Some(new));
    }
    rows.sort_by_key(|row| row.path.len() > 1);
    rows
}

/// Two objects are compared field by field. Anything else is one row.
fn add_rows<'a>(
    rows: &mut Vec<Row<'a>>,
    path: Vec<&'a str>,
    present: Present<'a>,
    new: Option<&'a Value>,
) {
    let (Present::Is(Value::Map(old)), Some(Value::Map(fields))) = (present, new) else {
        return rows.push(Row { path, present, new });
    };
    if fields.is_empty() {
        return rows.push(Row { path, present, new });
    }
    for name in BTreeSet::from_iter(old.keys().chain(fields.keys())) {
        let present = old.get(name).map_or(Present::Absent, Present::Is);
        add_rows(
            rows,
            [&path[..], &[name]].concat(),
            present,
            fields.get(name),
        );
    }
}

pub fn change(language: Language, change: &Change) -> Markup {
    let (now, next) = (
        say!(language, "Now", "当前值"),
        say!(language, "Will be", "将写入"),
    );
    html! {
        div.write {
            h3 {
                code { (change.write.tool) }
                @if change.write.undo {
                    " " span.badge { (say!(language, "only to undo, if the run stops", "仅在运行中止时用于撤销")) }
                }
            }
            @if let Some(description) = &change.description { p.muted { (marked(description)) } }
            (table(language, &rows(change), &now, &next))
        }
    }
}

pub fn input_change(language: Language, edit: &EditView) -> Markup {
    let mut rows = Vec::new();
    add_rows(
        &mut rows,
        Vec::new(),
        Present::Is(&edit.asked_for),
        Some(&edit.now),
    );
    let (before, after) = (
        say!(language, "Asked for", "原请求"),
        say!(language, "Edited to", "修改为"),
    );
    table(language, &rows, &before, &after)
}

fn table(language: Language, rows: &[Row], now: &str, next: &str) -> Markup {
    let compares = rows.iter().any(|row| row.present != Present::NotRead);
    html! {
        table.changes.compares[compares] {
            @if compares {
                thead { tr {
                    th scope="col" { (say!(language, "Field", "字段")) }
                    th scope="col" { (now) }
                    th scope="col" { (next) }
                } }
            }
            tbody {
                @for row in rows {
                    tr.differs[row.differs()] {
                        th scope="row" {
                            @for name in &row.path { span.name { (shown(name)) } }
                            @if row.differs() { span.unsighted { (say!(language, " (changes)", "（有改动）")) } }
                        }
                        @if compares {
                            td.present data-label=(now) {
                                @match row.present {
                                    Present::NotRead => {}
                                    Present::Absent => i.muted { (say!(language, "not there", "无此字段")) },
                                    Present::Is(present) => (value(present)),
                                }
                            }
                        }
                        td.new data-label=(next) {
                            @match row.new {
                                Some(new) => (value(new)),
                                None => i { (say!(language, "left out", "不再包含")) },
                            }
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use interlock_dag::ShownWrite;

    use super::*;

    #[test]
    fn every_new_field_has_a_row_and_so_has_each_that_is_dropped() {
        let json = |text: &str| Value::parse(text.as_bytes()).unwrap();
        let change = Change {
            write: ShownWrite {
                tool: "set".into(),
                args: json(r#"{"id": 1, "none": {}, "to": {"city": "A", "flat": 2, "zip": "9"}}"#),
                undo: false,
            },
            description: None,
            present: json(r#"{"none": {}, "to": {"city": "A", "gate": "B", "zip": 9}}"#),
        };
        let told = |row: &Row| (row.path.join("."), row.new.is_some(), row.differs());
        let wanted = [
            ("id", true, false),
            ("none", true, false),
            ("to.city", true, false),
            ("to.flat", true, true),
            ("to.gate", false, true),
            ("to.zip", true, true),
        ];
        assert_eq!(
            Vec::from_iter(rows(&change).iter().map(told)),
            wanted.map(|(path, is_kept, differs)| (path.to_owned(), is_kept, differs))
        );
    }
}
