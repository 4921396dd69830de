//! The JSON Schema keywords that a field may use.

use crate::expr::closest;

/// What a keyword's value must be.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Schema,
    Schemas,
    NamedSchemas,
    Number,
    Positive,
    Count,
    Flag,
    Text,
    Names,
    NamedNames,
    Values,
    Anything,
    Types,
    Pattern,
    Format,
    Reference,
}

#[rustfmt::skip]
pub(super) const KEYWORDS: &[(Operand, &[&str])] = &[
    (Operand::Schema, &["items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties"]),
    (Operand::Schemas, &["allOf", "anyOf", "oneOf", "prefixItems"]),
    (Operand::NamedSchemas, &["properties", "patternProperties", "dependentSchemas", "$defs"]),
    (Operand::Number, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
    (Operand::Positive, &["multipleOf"]),
    (Operand::Count, &["minLength", "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties"]),
    (Operand::Flag, &["optional", "sensitive", "keep", "uniqueItems", "deprecated", "readOnly", "writeOnly"]),
    (Operand::Text, &["title", "description", "$comment"]),
    (Operand::Names, &["required"]),
    (Operand::NamedNames, &["dependentRequired"]),
    (Operand::Values, &["enum", "examples"]),
    (Operand::Anything, &["const", "default"]),
    (Operand::Types, &["type"]),
    (Operand::Pattern, &["pattern"]),
    (Operand::Format, &["format"]),
    (Operand::Reference, &["$ref"]),
];

pub(super) fn keyword_help(key: &str) -> Option<String> {
    let likely = match key {
        "nullable" => {
            return Some(
                "write `type: [string, \"null\"]`, with the type that you need".to_owned(),
            );
        }
        "min" => "minimum",
        "max" => "maximum",
        "regex" => "pattern",
        "definitions" => "$defs",
        _ => closest(
            key,
            KEYWORDS.iter().flat_map(|(_, names)| names.iter().copied()),
        )?,
    };
    Some(format!("did you mean `{likely}`?"))
}
