//! The backend. It enforces no rule of the catalogue, so its ledger shows whatever the engine let by.

use std::collections::BTreeMap;
use std::fmt;

use interlock_runtime::Value;

use crate::clock::Millis;
use crate::world::World;
use crate::{Allowance, Outcome};

pub const OPENING_BALANCE: i64 = 400;
const ORDERS_PER_CUSTOMER: i64 = 4;

/// One write of one request, as its arguments tell. It may land once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WriteId {
    pub ticket: usize,
    pub tool: String,
    pub step: String,
    /// In a child: its parent's step, and that step's item.
    pub via: String,
    pub copy: String,
    pub line: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Write {
    pub id: WriteId,
    pub order: i64,
    pub amount: i64,
}

#[derive(Clone, Debug)]
pub struct Landing {
    pub write: Write,
    pub at: Millis,
    visible_at: Millis,
    change: i64,
}

/// A write on its way to the shop.
pub struct Parcel {
    pub write: Write,
    pub key: String,
    /// When the engine gave it to the network.
    pub handed_at: Millis,
}

#[derive(Default)]
pub struct Shop {
    pub ledger: Vec<Landing>,
    /// Places in the ledger.
    by_order: BTreeMap<i64, Vec<usize>>,
    by_id: BTreeMap<WriteId, usize>,
    keys: BTreeMap<String, Millis>,
    packed_at: BTreeMap<i64, Millis>,
    pub down_until: Millis,
}

pub fn owner_of(order: i64) -> String {
    format!("customer{}", order / ORDERS_PER_CUSTOMER)
}

pub fn number_in(args: &Value, name: &str) -> i64 {
    let number = args.get(name).and_then(Value::as_number);
    number.and_then(|it| it.try_into().ok()).unwrap_or(-1)
}

pub fn text_in(args: &Value, name: &str) -> String {
    args.get(name).map(Value::to_text).unwrap_or_default()
}

impl WriteId {
    pub fn of(tool: &str, args: &Value) -> Self {
        Self {
            ticket: number_in(args, "ticket") as usize,
            tool: tool.to_owned(),
            step: text_in(args, "step"),
            via: text_in(args, "via"),
            copy: text_in(args, "copy"),
            line: text_in(args, "line"),
        }
    }

    /// What a write and its undo have in common.
    pub fn site(&self) -> (usize, [&str; 4]) {
        (self.ticket, [&self.via, &self.copy, &self.step, &self.line])
    }
}

impl Write {
    pub fn of(tool: &str, args: &Value) -> Self {
        Self {
            id: WriteId::of(tool, args),
            order: number_in(args, "order"),
            amount: number_in(args, "amount"),
        }
    }
}

pub fn receipt() -> Value {
    Value::map([("receipt", "paid".into())])
}

impl Shop {
    pub fn read(&mut self, world: &World, tool: &str, args: &Value) -> Value {
        let (now, order) = (world.clock.now(), number_in(args, "order"));
        let shows = |it: &&Landing| {
            it.visible_at <= now || world.must_hurry(Allowance::ReadHurriedByClockStep)
        };
        let visible = |place: &usize| Some(&self.ledger[*place]).filter(shows);
        match tool {
            "order.get" => {
                let landings = self.by_order.get(&order).into_iter().flatten();
                let change: i64 = landings.filter_map(visible).map(|it| it.change).sum();
                let balance = (OPENING_BALANCE + change).into();
                Value::map([("owner", owner_of(order).into()), ("balance", balance)])
            }
            "write.find" => {
                let id = WriteId::of(&text_in(args, "tool"), args);
                let found = self.by_id.get(&id).and_then(visible).is_some();
                world.count(match found {
                    true => Outcome::ProbeFoundWrite,
                    false => Outcome::ProbeFoundNothing,
                });
                Value::map([("found", found.into()), ("receipt", "paid".into())])
            }
            "packing.get" => {
                let packing = || now + world.dice.within(-3_000..=7_000);
                let is_packed = *self.packed_at.entry(order).or_insert_with(packing) <= now;
                if !is_packed {
                    world.count(Outcome::UntilMissed);
                }
                Value::map([("packed", is_packed.into())])
            }
            _ => Value::Null,
        }
    }

    pub fn apply(&mut self, world: &World, parcel: &Parcel) {
        let (write, now) = (&parcel.write, world.clock.now());
        let Some(tool) = world.rules.tool(&write.id.tool) else {
            return;
        };
        world.witness(write);
        if let Some(lifetime) = tool.key_lifetime {
            let forgotten_at = self.keys.get(&parcel.key).map(|first| first + lifetime);
            let due_at = parcel.handed_at + tool.timeout;
            if forgotten_at.is_some_and(|at| remembers(world, at, due_at)) {
                return world.count(Outcome::RepeatDroppedByKey);
            }
            self.keys.insert(parcel.key.clone(), now);
        }
        let place = self.ledger.len();
        self.by_order.entry(write.order).or_default().push(place);
        self.by_id.entry(write.id.clone()).or_insert(place);
        self.ledger.push(Landing {
            write: write.clone(),
            at: now,
            visible_at: now + tool.visible_after,
            change: if tool.is_undo { 1 } else { -1 } * write.amount,
        });
    }

    pub fn has(&self, id: &WriteId) -> bool {
        self.by_id.contains_key(id)
    }
}

/// A key is forgotten on the dot, but for two things that no engine can know of: that a request
/// will outlive its timeout, and that its own clock is wrong.
fn remembers(world: &World, forgotten_at: Millis, due_at: Millis) -> bool {
    if world.clock.now() <= forgotten_at {
        return true;
    }
    if due_at > forgotten_at + world.clock.error() {
        return false;
    }
    world.allow(match due_at <= forgotten_at {
        true => Allowance::KeyKeptForLateRequest,
        false => Allowance::KeyKeptForClockStep,
    });
    true
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, amount, order) = (&self.id, self.amount, self.order);
        let (tool, ticket) = (&id.tool, id.ticket);
        let (_, place) = id.site();
        let place = Vec::from_iter(place.into_iter().filter(|it| !it.is_empty())).join(".");
        write!(
            f,
            "{tool} of {amount} on order {order} (ticket {ticket}, {place})"
        )
    }
}
