//! A run's timeline on a page.

use maud::{Markup, html};

use super::text::{marked, value};
use super::widgets::moment;
use crate::console::words::Entry;

/// The time is given where it has moved on by a second.
pub fn timeline(entries: &[Entry]) -> Markup {
    let second = |entry: &Entry| entry.at.to_the_second();
    html! {
        @for together in entries.chunk_by(|one, other| second(one) == second(other)) {
            p.when { @if let Some(first) = together.first() { (moment(first.at)) } }
            ol.timeline {
                @for entry in together {
                    li.(entry.tone) {
                        code.step { (entry.step) }
                        div { span.sentence { (marked(&entry.sentence)) } " " (data(entry)) }
                    }
                }
            }
        }
    }
}

fn data(entry: &Entry) -> Markup {
    html! {
        @match (entry.glimpse(), &entry.data) {
            (Some(glimpse), Some(whole)) if glimpse.ends_with('…') => details.data {
                summary { code { (marked(&glimpse)) } }
                (value(whole))
            },
            (Some(glimpse), _) => code.data { (marked(&glimpse)) },
            (None, _) => {}
        }
    }
}
