//! Whether an argument that is known only by its type can suit a field.

use serde_json::Value as Json;

use super::FieldError;
use super::errors::{child, fault, missing, unknown};
use crate::expr::Type;

/// `wanted` is the type of `schema`, which alone says whether other fields are refused.
pub(super) fn mismatches(
    path: &str,
    given: &Type,
    wanted: &Type,
    schema: &Json,
) -> Vec<FieldError> {
    match (given, wanted) {
        (Type::List(given), Type::List(wanted)) => {
            mismatches(&format!("{path}[…]"), given, wanted, &schema["items"])
        }
        (Type::Object(given), Type::Object(wanted)) => {
            let closed =
                schema["additionalProperties"] == false && schema["patternProperties"].is_null();
            let mut errors = Vec::new();
            for (name, member) in given.iter().filter(|(_, member)| !member.optional) {
                match wanted.get(name) {
                    Some(field) => errors.extend(mismatches(
                        &child(path, name),
                        &member.ty,
                        &field.ty,
                        &schema["properties"][name],
                    )),
                    None if closed => {
                        errors.push(unknown(path, name, wanted.keys().map(String::as_str)))
                    }
                    None => {}
                }
            }
            let absent = wanted
                .iter()
                .filter(|(name, field)| !field.optional && !given.contains_key(*name));
            errors.extend(absent.map(|(name, _)| missing(path, name)));
            errors
        }
        _ if given.fits(wanted) => Vec::new(),
        _ => vec![fault(
            path,
            format!("must be {wanted}, but this is {given}"),
        )],
    }
}
