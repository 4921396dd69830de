//! A run's timeline at a terminal. The console tells it in the same words.

use std::time::{Duration, UNIX_EPOCH};

use interlock_runtime::HistoryView;
use interlock_server::words::{self, Entry};
use interlock_spec::Language;

use super::Page;

pub fn timeline(history: &HistoryView) -> Page {
    let entries = words::timeline(history, Language::English);
    let widths = entries.iter().map(|entry| entry.step.chars().count());
    let width = widths.max().unwrap_or_default();
    let (mut page, mut last_day) = (Page::default(), String::new());
    for entry @ Entry {
        at, step, sentence, ..
    } in &entries
    {
        let moment = UNIX_EPOCH + Duration::from_millis(at.millis().unsigned_abs());
        let moment = humantime::format_rfc3339_millis(moment).to_string();
        let (day, clock) = moment
            .trim_end_matches('Z')
            .split_once('T')
            .unwrap_or_default();
        if day != last_day {
            page.line(format!("{day} (UTC)"));
            day.clone_into(&mut last_day);
        }
        let data = entry.glimpse().unwrap_or_default();
        page.line(format!("  {clock}  {step:width$}  {sentence} {data}"));
    }
    page
}
