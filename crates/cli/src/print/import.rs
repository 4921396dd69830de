//! What `tools import` found, and what is left for the user to do.

use std::path::Path;

use interlock_import::{Draft, Effect, Operation};

use super::{Page, count};

const WIDEST_COLUMN: usize = 48;

pub fn list(operations: &[Operation]) -> Page {
    let rows = operations.iter().map(|it| {
        let effect = match it.effect {
            Effect::Read => "read",
            Effect::Write => "write",
        };
        let left_out = it.left_out.as_ref().map(|why| format!("Left out: {why}"));
        let said = left_out.or(it.summary.clone()).unwrap_or_default();
        [
            it.name.clone(),
            effect.to_owned(),
            it.origin.clone(),
            it.tags.join(","),
            said,
        ]
    });
    let heading = ["NAME", "EFFECT", "OPERATION", "TAGS", "SUMMARY"].map(String::from);
    let rows = Vec::from_iter([heading].into_iter().chain(rows));
    let width = |column: usize| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max();
        widest.unwrap_or_default().min(WIDEST_COLUMN)
    };
    let has_tags = operations.iter().any(|it| !it.tags.is_empty());
    let columns = (0..5).filter(|column| *column != 3 || has_tags);
    let columns = Vec::from_iter(columns.map(|column| (column, width(column))));
    let mut page = Page::default();
    for row in &rows {
        let cells = columns
            .iter()
            .map(|(column, width)| format!("{:width$}", row[*column]));
        page.line(Vec::from_iter(cells).join("  "));
    }
    page
}

pub fn left_out(draft: &Draft) -> Page {
    let mut page = Page::default();
    for Operation {
        name,
        origin,
        left_out,
        ..
    } in &draft.operations
    {
        if let Some(why) = left_out {
            page.line(format!("Left out {name} ({origin}): {why}."));
        }
    }
    page
}

pub fn summary(draft: &Draft, file: Option<&Path>) -> Page {
    let drafted = |effect| {
        let all = draft.operations.iter();
        all.filter(|it| it.effect == effect && it.left_out.is_none())
            .count()
    };
    let (reads, writes) = (drafted(Effect::Read), drafted(Effect::Write));
    let place = file
        .map(|it| format!(" in {}", it.display()))
        .unwrap_or_default();
    let mut page = Page::of_line(format!(
        "Drafted {} and {}{place}.",
        count(reads, "read"),
        count(writes, "write")
    ));
    if reads > 0 {
        page.line("Look over the reads: they are repeated freely, and no rule guards them.");
    }
    if writes > 0 {
        page.line("Each write fails `interlock check` until you state its `lock` and `requires`.");
    }
    if let Some(settings) = &draft.settings {
        page.heading("interlock.yaml needs this:");
        page.gap();
        page.nest("", &Page::of_lines(settings));
    }
    page
}
