//! A run's explanation at a terminal. The console tells it in the same words.

use interlock_audit::Explanation;
use interlock_server::words::{self, Chapter, Datum, Part, Point};
use interlock_spec::Language;

use super::Page;
use super::page::quoted;

/// A longer value gets a line for each field.
const MAX_INLINE_CHARS: usize = 72;

pub fn explanation(explanation: &Explanation) -> Page {
    let outline = words::outline(explanation, Language::English);
    let status = outline.status.iter().map(|(_, word)| format!(": {word}"));
    let mut page = Page::of_line(format!("{}{}", outline.title, String::from_iter(status)));
    for it in [&outline.summary].into_iter().chain(&outline.chapters) {
        chapter(&mut page, it);
    }
    page
}

fn chapter(page: &mut Page, chapter: &Chapter) {
    page.heading(&chapter.heading);
    let mut last_second = None;
    for it in &chapter.points {
        let second = it.at.map(|at| at.to_the_second());
        if let Some(second) = second.filter(|_| second != last_second) {
            page.heading(format!("  {}", words::in_utc(second)));
        }
        last_second = second;
        point(page, 2, it);
    }
}

fn point(page: &mut Page, indent: usize, point: &Point) {
    let step = (!point.step.is_empty()).then(|| format!("[{}] ", point.step));
    let superseded = point.superseded.as_ref().map(|word| format!(" ({word})"));
    let (step, superseded) = (step.unwrap_or_default(), superseded.unwrap_or_default());
    page.line(format!(
        "{:indent$}- {step}{}{superseded}",
        "", point.sentence
    ));
    let indent = indent + 4;
    for part in &point.parts {
        match part {
            Part::Note(text) | Part::Rule(text) => page.line(format!("{:indent$}{text}", "")),
            Part::Speech(text) => {
                page.line(format!("{:indent$}{}", "", quoted(&text.as_str().into())))
            }
            Part::Datum(it) => datum(page, indent, it),
            Part::Point(inner) => self::point(page, indent, inner),
        }
    }
}

fn datum(page: &mut Page, indent: usize, datum: &Datum) {
    let (indent, label) = match &datum.gloss {
        Some(gloss) => (indent + 2, format!("{} ({gloss})", datum.label)),
        None => (indent, datum.label.clone()),
    };
    let inline = quoted(&datum.value);
    if inline.chars().count() <= MAX_INLINE_CHARS {
        page.line(format!("{:indent$}{label}: {inline}", ""));
    } else {
        page.line(format!("{:indent$}{label}:", ""));
        page.value(indent + 2, &datum.value);
    }
    if let Some(cut) = &datum.cut {
        page.line(format!("{:indent$}  {cut}", ""));
    }
}
