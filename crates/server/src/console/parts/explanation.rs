//! An explanation on a page: in the console, and as one file that needs nothing else.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use interlock_audit::Explanation;
use interlock_core::RunId;
use interlock_spec::Language;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::text::{marked, shown, value};
use crate::console::words::{self, Chapter, Datum, Outline, Part, Point, in_utc, say};

const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/explanation.css"),
);

/// It lets the page do nothing but use that one style sheet.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let style = BASE64_STANDARD.encode(Sha256::digest(STYLE));
    format!("default-src 'none'; style-src 'sha256-{style}'; base-uri 'none'; form-action 'none'")
});

/// A whole HTML document, with no script and nothing to fetch.
pub fn explanation_page(explanation: &Explanation, language: Language) -> String {
    let (outline, run) = (words::outline(explanation, language), explanation.run);
    let page = html! {
        (DOCTYPE)
        html lang=(words::tag(language)) {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(*POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (say!(language, "Run {run}, explained", "运行 {run} 的说明")) " · Interlock" }
                style { (PreEscaped(STYLE)) }
            }
            body { main.sheet { (heading(&outline, run)) (chapters(&outline)) } }
        }
    };
    page.0
}

pub fn heading(outline: &Outline, run: RunId) -> Markup {
    html! {
        div {
            h1 {
                (marked(&outline.title))
                @if let Some((status, word)) = &outline.status { " " span.badge.(status) { (word) } }
            }
            p.id.muted { (run) }
        }
    }
}

pub fn chapters(outline: &Outline) -> Markup {
    let status = outline
        .status
        .as_ref()
        .map(|(status, _)| status.to_string());
    html! {
        section.chapter.gist.(status.unwrap_or_default()) { (chapter(&outline.summary)) }
        @for it in &outline.chapters { section.chapter { (chapter(it)) } }
    }
}

/// The time is given where it has moved on by a second.
fn chapter(chapter: &Chapter) -> Markup {
    let second = |point: &Point| point.at.map(|at| at.to_the_second());
    html! {
        h2 { (chapter.heading) }
        @for together in chapter.points.chunk_by(|one, other| second(one) == second(other)) {
            @let at = together.first().and_then(second);
            @if let Some(at) = at { h3 { time datetime=(at) { (in_utc(at)) } } }
            ol.points.timed[at.is_some()] {
                @for it in together {
                    li.superseded[it.superseded.is_some()] {
                        @if at.is_some() { code.step { (marked(&it.step)) } }
                        (point(it))
                    }
                }
            }
        }
    }
}

fn point(point: &Point) -> Markup {
    let are_data =
        |one: &Part, other: &Part| matches!((one, other), (Part::Datum(_), Part::Datum(_)));
    html! {
        div.point data-tone=(point.tone) {
            p.claim {
                (marked(&point.sentence))
                @if let Some(word) = &point.superseded { " " span.badge { (word) } }
            }
            @for together in point.parts.chunk_by(are_data) {
                @if let [Part::Datum(_), ..] = together {
                    dl.values { @for it in together { (part(it)) } }
                } @else {
                    @for it in together { (part(it)) }
                }
            }
        }
    }
}

fn part(part: &Part) -> Markup {
    match part {
        Part::Note(note) => html! { p.muted { (marked(note)) } },
        Part::Rule(rule) => html! { code.formula { (marked(rule)) } },
        Part::Datum(it) => datum(it),
        Part::Speech(text) => html! { blockquote { (shown(text)) } },
        Part::Point(inner) => point(inner),
    }
}

fn datum(datum: &Datum) -> Markup {
    html! {
        dt {
            @match &datum.gloss {
                Some(gloss) => { code { (marked(&datum.label)) } " " span.hint { (marked(gloss)) } },
                None => (marked(&datum.label)),
            }
        }
        dd {
            (value(&datum.value))
            @if let Some(cut) = &datum.cut { p.hint { (cut) } }
        }
    }
}
