//! Reading an export's lines, and checking that each follows from those before it.

use std::io::{self, BufRead, ErrorKind, Read};
use std::ops::Range;

use interlock_core::Digest;
use serde::Deserialize;

use super::format::{LINE_START, LINK_BYTES, link_of, next_digest};
use super::{EXPORT_FORMAT, Flaw, Header, Kind};

/// The store's limit on a record, and room for what is around it.
const MAX_LINE_BYTES: u64 = 33 << 20;
const CUT_OFF: &str = "the file ends here, before its closing seal: it was cut off";

/// Line ends, empty lines and a byte-order mark are no part of what is signed.
pub(crate) struct Lines<R> {
    input: R,
    text: String,
    json: Range<usize>,
    pub number: u64,
    /// Of all the lines before this one.
    pub digest_before: Digest,
    digest: Digest,
    /// The first line whose link is wrong. Reading can go on past it.
    pub broken: Option<Flaw>,
}

impl<R: BufRead> Lines<R> {
    pub fn open(input: R) -> Result<(Self, Header), Flaw> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let mut lines = Self {
            input,
            text: String::new(),
            json: 0..0,
            number: 0,
            digest_before: Digest::default(),
            digest: Digest::default(),
            broken: None,
        };
        if !lines.read()? {
            return Err(Flaw::at(1, "the file is empty"));
        }
        if lines.take_apart()? != Kind::Export {
            return Err(lines.flaw("the file's first line is missing"));
        }
        match lines.parse()? {
            Versioned {
                format: EXPORT_FORMAT,
            } => {
                let header = lines.parse()?;
                Ok((lines, header))
            }
            Versioned { format } => Err(lines.flaw(format!(
                "the export has format {format}, and this version reads {EXPORT_FORMAT}; upgrade Interlock"
            ))),
        }
    }

    pub fn next(&mut self) -> Result<Kind, Flaw> {
        match self.read()? {
            true => self.take_apart(),
            false => Err(self.flaw(CUT_OFF)),
        }
    }

    /// After the closing seal.
    pub fn finish(&mut self) -> Result<(), Flaw> {
        match self.read()? {
            true => Err(self.flaw("something follows the closing seal; one file is one export")),
            false => self.check_links(),
        }
    }

    pub fn check_links(&self) -> Result<(), Flaw> {
        self.broken.clone().map_or(Ok(()), Err)
    }

    /// The value under the line's kind.
    pub fn json(&self) -> &str {
        &self.text[self.json.clone()]
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Flaw> {
        serde_json::from_str(self.json())
            .map_err(|cause| self.flaw(format!("it cannot be read: {cause}")))
    }

    /// Whatever is wrong after a wrong link may be so because of it, so that one is told.
    pub fn flaw(&self, problem: impl ToString) -> Flaw {
        (self.broken.clone()).unwrap_or_else(|| Flaw::at(self.number, problem))
    }

    /// False at the end of the file.
    fn read(&mut self) -> Result<bool, Flaw> {
        loop {
            self.text.clear();
            self.number += 1;
            let mut limited = self.input.by_ref().take(MAX_LINE_BYTES);
            match read_line(&mut limited, &mut self.text) {
                Ok(0) => return Ok(false),
                Ok(_) if limited.limit() == 0 => {
                    return Err(self.flaw("it is longer than the limit of 33 MiB"));
                }
                Ok(_) if self.text.trim_start_matches('\u{feff}').trim().is_empty() => {}
                Ok(_) => return Ok(true),
                Err(cause) if cause.kind() == ErrorKind::InvalidData => {
                    return Err(self.flaw(
                        "it is not UTF-8. Unpack a compressed file first, and make an export with --output where the shell would write UTF-16",
                    ));
                }
                Err(cause) => return Err(self.flaw(format!("it cannot be read: {cause}"))),
            }
        }
    }

    fn take_apart(&mut self) -> Result<Kind, Flaw> {
        let line = self.text.trim_ascii_end();
        let Some((link, rest, kind, json)) = parts_of(line) else {
            return Err(self.flaw(
                "it is not a line of an export: it was changed, cut short or formatted anew, or the file is something else",
            ));
        };
        self.json = line.len() - 1 - json.len()..line.len() - 1;
        if self.broken.is_none() {
            self.digest_before = self.digest;
            self.digest = next_digest(self.digest, rest.as_bytes());
            if link.as_bytes() != link_of(self.digest) {
                let problem = "it does not follow from the lines before it: it was changed, formatted anew, moved or repeated, or a line before it was dropped";
                self.broken = Some(self.flaw(problem));
            }
        }
        Ok(kind)
    }
}

/// As `BufRead::read_line`, which takes ten times as long to find the line's end.
fn read_line(input: &mut impl BufRead, text: &mut String) -> io::Result<usize> {
    let waiting = input.fill_buf()?;
    let Some(end) = memchr::memchr(b'\n', waiting) else {
        return input.read_line(text);
    };
    text.push_str(str::from_utf8(&waiting[..=end]).map_err(|_| ErrorKind::InvalidData)?);
    input.consume(end + 1);
    Ok(end + 1)
}

fn parts_of(line: &str) -> Option<(&str, &str, Kind, &str)> {
    let line = line.trim_start_matches('\u{feff}');
    let (link, rest) = line
        .strip_prefix(LINE_START)?
        .split_at_checked(2 * LINK_BYTES)?;
    let rest = rest.strip_prefix("\",")?;
    let (kind, json) = rest.strip_prefix('"')?.split_once('"')?;
    let json = json.strip_prefix(':')?.strip_suffix('}')?;
    Some((link, rest, kind.parse().ok()?, json))
}
