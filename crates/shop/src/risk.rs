//! The risk service: a rule simple enough to provoke on purpose.

use interlock_core::Value;
use serde::Serialize;

use crate::Order;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
}

/// The higher of the order's own level and that of the new address, if there is one.
pub(crate) fn assess(order: &Order, new_address: Option<&Value>) -> Risk {
    let of_move = new_address.map_or(Risk::Low, |new| of_move(&order.address, new));
    order.risk.max(of_move)
}

fn of_move(old: &Value, new: &Value) -> Risk {
    let street = new.get("street").and_then(Value::as_str);
    if street.is_some_and(|street| street.to_lowercase().contains("po box")) {
        Risk::High
    } else if new.get("region") != old.get("region") {
        Risk::Medium
    } else {
        Risk::Low
    }
}
