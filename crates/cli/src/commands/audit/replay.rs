//! `audit replay`.

use std::path::Path;

use interlock_audit::Replayed;

use super::input;
use crate::commands::{Context, Outcome};
use crate::exit::Exit;
use crate::print::{Page, count};

const DIFFERENCES_SHOWN: usize = 10;

pub fn replay(context: &Context, file: &Path) -> Outcome {
    let replayed = interlock_audit::replay(input::open(file)?);
    context.print(&replayed, || tell(&replayed, file))?;
    Ok(match replayed.is_identical() {
        true => Exit::Done,
        false => Exit::Failed,
    })
}

fn tell(replayed: &Replayed, file: &Path) -> Page {
    let mut page = Page::default();
    for it in replayed.differences.iter().take(DIFFERENCES_SHOWN) {
        let field = it.field.iter().map(|field| format!(", field `{field}`"));
        let field = String::from_iter(field);
        let (stream, event, line) = (it.stream, it.event, it.line);
        page.line(format!(
            "{stream}, event {event} (line {line}){field}: {}",
            it.problem
        ));
    }
    let played = format!(
        "{} and {}",
        count(replayed.runs as usize, "run"),
        count(replayed.conversations as usize, "conversation")
    );
    match (replayed.different, &replayed.flaw) {
        (0, None) => page.line(format!("Replayed {played}, with no difference.")),
        (0, Some(_)) => {}
        (different, _) => page.line(format!("Replayed {played}. Not as recorded: {different}.")),
    }
    if replayed.erased > 0 {
        page.line(format!("Erased, and so not replayed: {}.", replayed.erased));
    }
    if replayed.archived > 0 {
        page.line(format!(
            "In archives, to be replayed from those: {}.",
            replayed.archived
        ));
    }
    if let Some(flaw) = &replayed.flaw {
        page.line(format!("Not a sound export. {}, {flaw}", file.display()));
    }
    page
}
