//! A file of customers' messages, as JSON Lines.

use std::fs::File;
use std::io::{self, Read};

use interlock_runtime::MAX_MESSAGE_CHARS;
use serde::de::DeserializeOwned;

use crate::failure::Failure;

const MAX_FILE_BYTES: usize = 64 << 20;

/// Every line is checked before any is used. `shape` shows a good one.
pub fn read<T: DeserializeOwned>(
    path: &str,
    shape: &str,
    check: impl Fn(&T) -> Result<(), String>,
) -> Result<Vec<T>, Failure> {
    let (name, source): (_, io::Result<Box<dyn Read>>) = match path {
        "-" => ("standard input", Ok(Box::new(io::stdin()))),
        _ => (path, File::open(path).map(|file| Box::new(file) as _)),
    };
    let mut bytes = Vec::new();
    let read = source.and_then(|it| it.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Failure::Usage(format!("{name} cannot be read: {cause}")))?;
    if bytes.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(Failure::Usage(format!(
            "{name} is over the limit of {limit} MiB; split it"
        )));
    }
    let parse = |line: &[u8]| {
        let line = str::from_utf8(line).map_err(|_| "it is not UTF-8 text; save it as UTF-8")?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            return Ok(None);
        }
        let misshapen = |cause: &str| format!("{cause}; each line is an object such as {shape}");
        if !line.starts_with('{') {
            return Err(misshapen("it is not a JSON object"));
        }
        let item = serde_json::from_str(line).map_err(|error| {
            misshapen(&error.to_string().replace(" line 1 column ", " column "))
        })?;
        check(&item).map(|()| Some(item))
    };
    let lines = (1..).zip(bytes.split(|&byte| byte == b'\n'));
    let items = lines.filter_map(|(number, line)| {
        let at_fault = |problem| Failure::Usage(format!("{name}, line {number}: {problem}"));
        parse(line).map_err(at_fault).transpose()
    });
    items.collect()
}

pub fn check_length(text: &str) -> Result<(), String> {
    match text.chars().nth(MAX_MESSAGE_CHARS) {
        Some(_) => Err(format!(
            "the text is over the limit of {MAX_MESSAGE_CHARS} characters; shorten it"
        )),
        None => Ok(()),
    }
}
