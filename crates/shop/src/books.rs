//! The orders and the ledger, and what each action does to them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use axum::http::StatusCode;
use interlock_core::Value;
use serde::Serialize;

use crate::coupon::Coupon;
use crate::reply::Reply;
use crate::{Action, MAX_KEPT, Order, Stage, Status, risk};

const MAX_LISTED: usize = 20;

/// A write, ticket or transfer that took effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    /// Counts from 1. The ids of refunds and tickets end in it.
    pub number: u64,
    pub action: Action,
    /// Empty for a transfer that names none.
    pub order_id: String,
    pub body: Value,
}

#[derive(Debug, Default)]
pub(crate) struct Books {
    pub orders: BTreeMap<String, Order>,
    pub coupons: Vec<Coupon>,
    pub ledger: VecDeque<Entry>,
}

impl Books {
    /// The order is the one in the path, or else the body's `order_id`. An error changes nothing.
    pub fn perform(
        &mut self,
        action: Action,
        id: Option<&str>,
        body: &Value,
    ) -> Result<Reply, Reply> {
        let number = self.ledger.back().map_or(1, |last| last.number + 1);
        let id = id.or_else(|| body.get("order_id")?.as_str());
        let order = find(&mut self.orders, id);
        let reply = match action {
            Action::Orders => return Ok(Reply::ok(&Vec::from_iter(self.orders.values()))),
            Action::Ledger => return Ok(Reply::ok(&self.ledger)),
            Action::Query => return Ok(Reply::ok(order?)),
            Action::List => return Ok(self.orders_of(id.unwrap_or_default())),
            Action::Coupon => return self.coupon(id.unwrap_or_default()),
            Action::Parcel => return Ok(Reply::field("stage", order?.stage)),
            Action::Risk => {
                return Ok(Reply::field(
                    "level",
                    risk::assess(order?, body.get("address")),
                ));
            }
            Action::Ticket => order.map(|_| Reply::field("ticket_id", format!("t-{number}")))?,
            Action::Transfer => Reply::field("ticket_id", format!("t-{number}")),
            Action::Address => set(&mut order?.address, "address", object(body, "address")?),
            Action::Invoice => set(&mut order?.invoice, "invoice", object(body, "invoice")?),
            Action::Refund => refund(order?, body, number)?,
            Action::Cancel => set(&mut order?.status, "status", Status::Cancelled),
            Action::Hold => set(&mut order?.stage, "stage", Stage::Held),
            Action::Release => set(&mut order?.stage, "stage", Stage::Queued),
            Action::Restock => move_stock(order?, body, i64::checked_add)?,
            Action::Unstock => move_stock(order?, body, i64::checked_sub)?,
        };
        let entry = Entry {
            number,
            action,
            order_id: id.unwrap_or_default().into(),
            body: body.clone(),
        };
        keep(&mut self.ledger, entry);
        Ok(reply)
    }

    fn orders_of(&self, customer: &str) -> Reply {
        let own = |order: &&Order| order.customer_id == customer;
        let mut orders: Vec<_> = self.orders.values().filter(own).collect();
        orders.sort_by_key(|order| Reverse((order.placed_at, &order.id)));
        let newest = orders.into_iter().take(MAX_LISTED).map(Order::summary);
        Reply::field("orders", Vec::from_iter(newest))
    }

    fn coupon(&self, code: &str) -> Result<Reply, Reply> {
        let mut coupons = self.coupons.iter();
        let found = coupons.find(|coupon| coupon.code.eq_ignore_ascii_case(code));
        let missing = || Reply::error(StatusCode::NOT_FOUND, "no such coupon");
        found.map(Reply::ok).ok_or_else(missing)
    }
}

/// Appends to a bounded log, and gives back what fell off its other end.
pub(crate) fn keep<T>(log: &mut VecDeque<T>, item: T) -> Option<T> {
    log.push_back(item);
    (log.len() > MAX_KEPT).then(|| log.pop_front())?
}

fn find<'a>(
    orders: &'a mut BTreeMap<String, Order>,
    id: Option<&str>,
) -> Result<&'a mut Order, Reply> {
    let id = id.ok_or_else(|| Reply::bad_field("order_id", "a string"))?;
    let missing = || Reply::error(StatusCode::NOT_FOUND, "no such order");
    orders.get_mut(id).ok_or_else(missing)
}

fn object(body: &Value, name: &str) -> Result<Value, Reply> {
    let value = body.get(name).filter(|value| value.as_map().is_some());
    value
        .cloned()
        .ok_or_else(|| Reply::bad_field(name, "an object"))
}

fn set<T: Serialize>(field: &mut T, name: &str, value: T) -> Reply {
    *field = value;
    Reply::field(name, field)
}

fn refund(order: &mut Order, body: &Value, number: u64) -> Result<Reply, Reply> {
    let amount = body.get("amount").and_then(Value::as_number);
    order.refunded = amount
        .and_then(|amount| order.refunded.checked_add(amount))
        .ok_or_else(|| Reply::bad_field("amount", "a number of at most 28 digits"))?;
    Ok(Reply::field("refund_id", format!("r-{number}")))
}

fn move_stock(
    order: &mut Order,
    body: &Value,
    apply: fn(i64, i64) -> Option<i64>,
) -> Result<Reply, Reply> {
    let sku = body.get("sku").and_then(Value::as_str);
    let mut lines = order.lines.iter_mut();
    let line = lines
        .find(|line| Some(line.sku.as_str()) == sku)
        .ok_or_else(|| Reply::bad_field("sku", "that of a line of the order"))?;
    let restocked = body
        .get("quantity")
        .and_then(Value::as_number)
        .filter(|quantity| quantity.is_integer())
        .and_then(|quantity| apply(line.restocked, quantity.try_into().ok()?))
        .ok_or_else(|| Reply::bad_field("quantity", "a whole number"))?;
    Ok(set(&mut line.restocked, "restocked", restocked))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_log_drops_its_oldest_item() {
        let mut log = VecDeque::new();
        let dropped: Vec<_> = (0..MAX_KEPT + 2)
            .filter_map(|n| keep(&mut log, n))
            .collect();
        assert_eq!((dropped, log.len()), (vec![0, 1], MAX_KEPT));
    }
}
