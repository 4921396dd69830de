//! What is around every page, and the page as a response.

mod footer;
mod header;

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use interlock_runtime::{Desk, PauseView, RunFilter};
use maud::{DOCTYPE, Markup, html};

use self::footer::{dock, help};
use self::header::header;
use super::widgets;
use crate::console::cookies::Kept;
use crate::console::visit::Visit;
use crate::console::words::{self, Note, say};
use crate::console::{Problem, assets};

/// Counting further would make every page as slow as the backlog is long.
const MAX_COUNTED: usize = 9;

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Inbox,
    Attention,
    Runs,
    Conversations,
    Skills,
    Overview,
    Controls,
}

/// How the script keeps a page up to date. Each text stands for the state that the page shows.
pub enum Watch {
    Not,
    /// Rows change where they are, and new ones come last.
    Rows,
    /// A person may be deciding on it, so they are only told that it has changed.
    Tell(String),
    /// There is nothing to decide yet, so it is loaded again.
    Follow(String),
}

pub struct Screen {
    pub title: String,
    pub section: Option<Section>,
    pub watch: Watch,
    pub problem: Option<Problem>,
    pub body: Markup,
}

/// What every page tells of the whole engine.
#[derive(Default)]
struct Alarms {
    /// Such as `2` or `9+`.
    attention: Option<String>,
    pauses: Vec<PauseView>,
    files_refused: bool,
}

impl Screen {
    pub fn new(title: String, section: Section, body: Markup) -> Self {
        Self {
            title,
            section: Some(section),
            watch: Watch::Not,
            problem: None,
            body,
        }
    }

    pub async fn show(self, visit: &Visit) -> Response {
        let alarms = match &visit.signed_in {
            Some(desk) => Alarms::of(desk).await,
            None => Alarms::default(),
        };
        let note = visit.jar.get(Kept::Note).and_then(|note| note.parse().ok());
        let status = self
            .problem
            .as_ref()
            .map_or(StatusCode::OK, Problem::status);
        let mut response = (status, Html(self.document(visit, &alarms, note).0)).into_response();
        if note.is_some() {
            visit.jar.clear(&mut response, Kept::Note);
        }
        response
    }

    fn document(&self, visit: &Visit, alarms: &Alarms, note: Option<Note>) -> Markup {
        let language = visit.language;
        let (watch, stamp) = match &self.watch {
            Watch::Not => (None, None),
            Watch::Rows => (Some("rows"), None),
            // Loading it again would take a refusal away before it is read.
            Watch::Follow(stamp) if self.problem.is_none() => (Some("follow"), Some(stamp)),
            Watch::Follow(stamp) | Watch::Tell(stamp) => (Some("tell"), Some(stamp)),
        };
        html! {
            (DOCTYPE)
            html lang=(words::tag(language)) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    title { (self.title) " · Interlock" }
                    link rel="icon" href=(assets::ICON.address());
                    link rel="stylesheet" href=(assets::STYLE.address());
                    script type="module" src=(assets::SCRIPT.address()) {}
                }
                body {
                    a.skip href="#main" { (say!(language, "Skip to the content", "跳到正文")) }
                    (header(visit, self.section, alarms))
                    main #main data-here=(visit.here) data-watch=[watch] data-stamp=[stamp] {
                        @if let Some(problem) = &self.problem {
                            (widgets::alert(&problem.tell(language)))
                        } @else if let Some(note) = note {
                            @let tone = if note.is_a_warning() { "warn" } else { "good" };
                            p.notice.(tone) role="status" { (note.tell(language)) }
                        }
                        (self.body)
                    }
                    @if visit.signed_in.is_some() { (dock(visit, alarms)) (help(language)) }
                }
            }
        }
    }
}

impl Alarms {
    /// What cannot be had is left out, so that a page can still tell of the fault.
    async fn of(desk: &Desk) -> Self {
        let filter = RunFilter {
            attention: true,
            limit: Some(MAX_COUNTED),
            ..RunFilter::default()
        };
        let runs = desk
            .runs(filter)
            .await
            .ok()
            .filter(|page| !page.items.is_empty());
        let more = |next: &Option<String>| if next.is_some() { "+" } else { "" };
        Self {
            attention: runs.map(|page| format!("{}{}", page.items.len(), more(&page.next))),
            pauses: desk.pauses().await.unwrap_or_default(),
            files_refused: desk
                .load_findings()
                .is_ok_and(|findings| !findings.is_empty()),
        }
    }
}
