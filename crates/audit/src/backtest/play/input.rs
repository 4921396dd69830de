//! What the caller gave. The record has the defaults of its day filled in, so a value that equals
//! its default may have been given or left out.

use interlock_core::{Map, Value};
use interlock_spec::Plan;

/// Leaves out each value that `old` would have filled in and `new` would not, and names those that
/// `new` still has a field for.
pub(super) fn input_as_given(recorded: &Value, old: &Plan, new: &Plan) -> (Value, Vec<String>) {
    let defaults = |plan: &Plan| {
        let mut defaults = Map::new();
        plan.input.fill_defaults(&mut defaults);
        defaults
    };
    let (old_defaults, new_defaults) = (defaults(old), defaults(new));
    let fields = recorded.as_map().into_iter().flatten();
    let (left_out, given): (Vec<_>, Vec<_>) = fields.partition(|(name, value)| {
        old_defaults.get(*name) == Some(value) && new_defaults.get(*name) != Some(value)
    });
    let left_out = left_out.into_iter().map(|(name, _)| name.clone());
    (
        Value::map(given.into_iter().map(|(name, value)| (name, value.clone()))),
        (left_out.filter(|name| new.input.names().any(|known| known == name))).collect(),
    )
}
