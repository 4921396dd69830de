//! Templates without the YAML around them, which a fuzzer would mostly break.

use std::ops::Range;

use crate::Template;
use crate::expr::{Env, Source, Type};

/// With the bytes of the text that each finding points at. The one name in scope is `input`.
pub fn template(text: &str) -> (Option<Template>, Vec<Range<usize>>) {
    let (template, findings) = match Template::compile(&Source::Text(text.to_owned(), 0..0)) {
        Ok(template) => {
            let checked = template.check(&Env::default().with("input", Type::Any));
            (Some(template), checked.findings)
        }
        Err(findings) => (None, findings),
    };
    (template, findings.into_iter().map(|it| it.range).collect())
}
