//! Progress bars. They are drawn on standard error if that is a terminal, and go when dropped.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn of_bytes(total: Option<u64>) -> ProgressBar {
    match total {
        Some(_) => bar(
            total,
            "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
        ),
        None => bar(None, "{spinner} {decimal_bytes}"),
    }
}

pub fn of_streams(total: Option<u64>) -> ProgressBar {
    match total {
        Some(_) => bar(total, "{wide_bar} {human_pos} of {human_len}, {eta} left"),
        None => bar(None, "{spinner} {human_pos} so far"),
    }
}

pub fn of_rows() -> ProgressBar {
    bar(
        Some(0),
        "{wide_bar} {human_pos} of {human_len}, {msg}, {eta} left",
    )
}

fn bar(total: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    (total.map_or_else(ProgressBar::no_length, ProgressBar::new))
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
