//! What looks like a place for an idempotency key, and the headers that are new on each call.

use crate::names;
use crate::yaml::{Yaml, scalar};

/// How the name of such a header ends.
const PER_CALL: [&str; 5] = [
    "nonce",
    "signature",
    "timestamp",
    "if_match",
    "if_none_match",
];

pub(crate) enum KeyCarrier {
    Header { name: String, is_required: bool },
    Argument { name: String, is_required: bool },
}

pub(crate) fn names_a_key(name: &str) -> bool {
    name.to_lowercase().contains("idempoten")
}

/// Many backends drop a call whose request id they have seen.
pub(crate) fn header_carries_key(name: &str) -> bool {
    names_a_key(name) || names::word(name).replace('_', "").ends_with("requestid")
}

pub(crate) fn is_per_call(header: &str) -> bool {
    header_carries_key(header)
        || PER_CALL
            .iter()
            .any(|end| names::word(header).ends_with(end))
}

impl KeyCarrier {
    /// A required header can be sent in no other way.
    pub fn rank(&self) -> (bool, bool) {
        match self {
            Self::Header { name, is_required } => (*is_required, names_a_key(name)),
            Self::Argument { .. } => (false, true),
        }
    }

    pub fn write(&self, yaml: &mut Yaml, transport: &str) {
        let entry = |key, name, lifetime| {
            format!(
                "idempotency: {{ {key}: {}, lifetime: {lifetime} }}",
                scalar(name)
            )
        };
        let advice = "If a repeat with the same key is dropped, say for how long, and a lost reply can be asked for again";
        match self {
            // No attempt fits into this lifetime, so nothing rests on what the header may mean.
            Self::Header {
                name,
                is_required: true,
            } => {
                let note = "The API requires this header. With `lifetime: 1ms` it is sent, but never relied on.";
                yaml.comment(2, note);
                yaml.comment(2, &format!("{advice}."));
                yaml.line(2, &entry("header", name, "1ms"));
            }
            Self::Header { name, .. } => {
                yaml.comment(2, &format!("{advice}:"));
                yaml.comment(2, &entry("header", name, "HOW_LONG"));
            }
            Self::Argument { name, .. } if transport == "http" => {
                let how = format!(
                    "Move `{name}` from `input` to `http.send` then, with the expression `call.key`"
                );
                yaml.comment(2, &format!("{advice}. {how}:"));
                yaml.comment(2, "idempotency: { lifetime: HOW_LONG }");
            }
            Self::Argument { name, is_required } => {
                let more = if *is_required {
                    ". Take the argument out of `input` then"
                } else {
                    ""
                };
                yaml.comment(2, &format!("{advice}{more}:"));
                yaml.comment(2, &entry("argument", name, "HOW_LONG"));
            }
        }
    }
}
