//! An order, and its form in JSON.

use interlock_core::{Decimal, Time, Value};
use serde::{Serialize, Serializer};

use crate::Risk;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Order {
    pub id: String,
    pub customer_id: String,
    pub status: Status,
    pub placed_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<Time>,
    pub address: Value,
    pub phone: String,
    pub invoice: Value,
    pub lines: Vec<Line>,
    #[serde(serialize_with = "exact")]
    pub paid: Decimal,
    #[serde(serialize_with = "exact")]
    pub refunded: Decimal,
    /// Only the warehouse's route tells this.
    #[serde(skip)]
    pub stage: Stage,
    /// Only the risk route tells this.
    #[serde(skip)]
    pub risk: Risk,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    pub sku: String,
    pub quantity: i64,
    #[serde(serialize_with = "exact")]
    pub price: Decimal,
    /// How many are back on the shelf.
    pub restocked: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pending,
    Shipped,
    Completed,
    Cancelled,
}

/// How far the warehouse has got with an order's parcel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Queued,
    Held,
    Packed,
}

/// An order as a list shows it.
#[derive(Serialize)]
pub(crate) struct Summary<'a> {
    id: &'a str,
    status: Status,
    placed_at: Time,
    #[serde(serialize_with = "exact")]
    paid: Decimal,
}

impl Order {
    pub(crate) fn summary(&self) -> Summary<'_> {
        Summary {
            id: &self.id,
            status: self.status,
            placed_at: self.placed_at,
            paid: self.paid,
        }
    }
}

fn exact<S: Serializer>(amount: &Decimal, serializer: S) -> Result<S::Ok, S::Error> {
    Value::from(*amount).serialize(serializer)
}
