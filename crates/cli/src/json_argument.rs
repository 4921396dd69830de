//! A flag whose value is JSON, the name of a file, or `-` for standard input.

use interlock_core::{JsonError, MAX_INPUT_BYTES, Value};

use crate::bounded;
use crate::failure::Failure;

/// Well past the limit on input, so that the error can name the largest field.
const MAX_READ_BYTES: u64 = 16 * MAX_INPUT_BYTES as u64;

pub fn read(flag: &str, argument: &str) -> Result<Value, Failure> {
    let in_place = argument.trim_start().starts_with(['{', '[', '"']);
    let (source, bytes) = match argument {
        _ if in_place => (flag.to_owned(), Ok(argument.into())),
        "-" => (
            format!("{flag} from standard input"),
            bounded::stdin(MAX_READ_BYTES),
        ),
        path => (
            format!("{flag} {path}"),
            bounded::file(path.as_ref(), MAX_READ_BYTES),
        ),
    };
    let bytes = bytes.map_err(|cause| {
        Failure::Usage(format!(
            "{source} cannot be read: {cause}; give a JSON object in braces, a file, or - for standard input"
        ))
    })?;
    Value::parse(&bytes).map_err(|error| {
        let problem = match error {
            JsonError::Syntax(_) if bytes.trim_ascii().is_empty() => "it is empty".to_owned(),
            JsonError::Syntax(_) if str::from_utf8(&bytes).is_err() => {
                "it is not UTF-8 text; save it as UTF-8".to_owned()
            }
            JsonError::Syntax(_) => {
                format!("{error}; JSON has double quotes, and no comments, code fences, trailing commas or NaN")
            }
            error => error.to_string(),
        };
        Failure::Usage(format!("{source} cannot be used: {problem}"))
    })
}
