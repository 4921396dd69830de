//! A conversation's trace at a terminal. The console tells it in the same words.

use interlock_runtime::Trace;
use interlock_server::words::{self, Detail, Line};
use interlock_spec::Language;

use super::Page;
use super::page::quoted;

/// Of one text or value. `--json` has the rest.
const MAX_DETAIL_CHARS: usize = 2_000;

pub fn trace(trace: &Trace) -> Page {
    let mut page = Page::of_line(format!("Conversation {}", trace.conversation.id));
    for passage in words::trace(trace, Language::English) {
        let at = passage.at.to_the_second();
        page.heading(format!("{}, {at}", passage.title));
        for line in &passage.lines {
            page.fact(&line.topic, format!("{} {}", line.sentence, detail(line)));
        }
    }
    page
}

fn detail(line: &Line) -> String {
    let mut detail = match &line.detail {
        Some(Detail::Text(text)) => quoted(&text.as_str().into()),
        Some(Detail::Data(data)) => quoted(data),
        Some(Detail::Run(run)) => format!("(run {run})"),
        None => String::new(),
    };
    if let Some((cut, _)) = detail.char_indices().nth(MAX_DETAIL_CHARS) {
        detail.replace_range(cut.., "… (--json has the rest)");
    }
    detail
}
