//! The progress bar of the embedding model's download.

use std::sync::OnceLock;

use indicatif::{DecimalBytes, ProgressBar};
use interlock_runtime::{Host, Progress};

use super::{Page, progress, to_stderr};

/// Says so on standard error when the host fetches the model, with a bar if that is a terminal.
pub fn showing_download(host: Host) -> Host {
    let bar = OnceLock::new();
    host.with_progress(move |progress| match progress {
        Progress::Fetching { done, total } => bar.get_or_init(|| begin(total)).set_position(done),
        Progress::Ended => bar
            .get()
            .into_iter()
            .for_each(ProgressBar::finish_and_clear),
    })
}

fn begin(total: u64) -> ProgressBar {
    let size = DecimalBytes(total);
    to_stderr(&Page::of_line(format!(
        "Fetching the embedding model for routing, once: {size}. It then takes some seconds to read the skills' examples. INTERLOCK_EMBEDDING=none does without."
    )));
    progress::of_bytes(Some(total))
}
