//! The limits on one evaluation: its work, and the size of what it gives.

use interlock_core::{RESERVED_KEY_PREFIX, Value, json_len};

use super::val::{Outcome, Val};

const MAX_STEPS: usize = 2_000_000;
const BYTES_PER_STEP: usize = 32;
const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 96;

#[derive(Debug, Default)]
pub(super) struct Meter {
    steps: usize,
}

impl Meter {
    pub fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            return Err(format!("it takes more than the limit of {MAX_STEPS} steps"));
        }
        Ok(())
    }

    pub fn read_text(&mut self, bytes: usize) -> Outcome<()> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Call it before making the text.
    pub fn make_text(&mut self, bytes: usize) -> Outcome<()> {
        within_size(bytes)?;
        self.read_text(bytes)
    }

    /// The value as it leaves an expression, if it is within the limits.
    pub fn export(&mut self, value: &Val) -> Outcome<Value> {
        let mut bytes = 0;
        self.measure(value, 0, &mut bytes)?;
        self.read_text(bytes)?;
        value.to_json()
    }

    /// Counts bytes of JSON, and stops at the limit: shared parts can make a value exponentially large.
    fn measure(&mut self, value: &Val, depth: usize, bytes: &mut usize) -> Outcome<()> {
        let Some(len) = value.list_len().or(value.map_len()) else {
            self.spend(value.steps())?;
            *bytes += json_len(&value.to_json()?);
            return within_size(*bytes);
        };
        let depth = deeper(depth)?;
        *bytes += "[]".len() + len.saturating_sub(1);
        for item in value.items() {
            self.measure(&item, depth, bytes)?;
        }
        for (key, item) in value.entries() {
            if key.starts_with(RESERVED_KEY_PREFIX) {
                return Err(format!("a key may not begin with `{RESERVED_KEY_PREFIX}`"));
            }
            *bytes += json_len(key) + ":".len();
            self.measure(&item, depth, bytes)?;
        }
        within_size(*bytes)
    }
}

fn within_size(bytes: usize) -> Outcome<()> {
    if bytes > MAX_BYTES {
        return Err(format!(
            "the result is larger than the limit of {} MiB",
            MAX_BYTES >> 20
        ));
    }
    Ok(())
}

/// The depth of what is inside a list or object that is itself at `depth`.
pub(super) fn deeper(depth: usize) -> Outcome<usize> {
    if depth >= MAX_DEPTH {
        return Err(format!(
            "a value is nested deeper than the limit of {MAX_DEPTH} levels"
        ));
    }
    Ok(depth + 1)
}
