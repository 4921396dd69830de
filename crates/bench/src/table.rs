//! A Markdown table whose rows are printed as they come.

use std::io::{self, Write};
use std::time::Duration;

/// A column's heading, and what this row has in it.
pub type Cell = (&'static str, String);

#[derive(Default)]
pub struct Table {
    has_begun: bool,
}

impl Table {
    pub fn print(&mut self, row: &[Cell]) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let (headings, values): (Vec<_>, Vec<_>) = row.iter().cloned().unzip();
        if !self.has_begun {
            writeln!(out, "\n| {} |", headings.join(" | "))?;
            writeln!(out, "{}|", "|---".repeat(row.len()))?;
            self.has_begun = true;
        }
        writeln!(out, "| {} |", values.join(" | "))
    }
}

pub fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

pub fn rate(per_second: f64) -> String {
    match per_second {
        ..100.0 => format!("{per_second:.1}"),
        _ => count(per_second.round() as u64),
    }
}

pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() * 1e3 {
        ms @ ..10.0 => format!("{ms:.2} ms"),
        ms @ ..100.0 => format!("{ms:.1} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1e3),
    }
}

pub fn memory(bytes: u64) -> String {
    format!("{} MiB", count(bytes >> 20))
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_keep_their_zeros() {
        let counts = [999, 1000, 1_002_030].map(super::count);
        assert_eq!(counts, ["999", "1,000", "1,002,030"]);
    }
}
