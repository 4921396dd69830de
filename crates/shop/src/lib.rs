//! A small shop on loopback, for the demo, for trying commands, and for tests.
//!
//! Like many internal APIs it checks no business rule: it will pay a stranger's order back twice.
//! Its ledger therefore shows exactly what a client let through.

mod action;
mod books;
mod coupon;
mod order;
mod reply;
mod risk;
mod seed;
mod server;
mod state;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::SystemTime;

use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub use action::Action;
pub use books::Entry;
pub use order::{Line, Order, Stage, Status};
pub use risk::Risk;
pub use server::Fault;
pub use state::Request;

/// The port that the shipped `interlock.yaml` names.
pub const DEFAULT_PORT: u16 = 7411;
/// How many of the latest ledger entries, requests and idempotency keys are kept.
pub const MAX_KEPT: usize = 10_000;
pub const MAX_BODY_BYTES: usize = 64 << 10;

/// A running shop. Dropping it stops the server and closes its connections.
#[derive(Debug)]
pub struct Shop {
    address: SocketAddr,
    state: state::Shared,
    server: JoinHandle<()>,
}

impl Shop {
    /// Serves a fresh set of orders on 127.0.0.1. Port 0 takes any free port.
    pub async fn start(port: u16) -> io::Result<Shop> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let state = state::Shared::new(seed::books(SystemTime::now().into()));
        Ok(Shop {
            address: listener.local_addr()?,
            server: tokio::spawn(server::serve(listener, state.clone())),
            state,
        })
    }

    /// Such as `http://127.0.0.1:7411`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Sorted by id.
    pub fn orders(&self) -> Vec<Order> {
        self.state.lock().books.orders.values().cloned().collect()
    }

    pub fn order(&self, id: &str) -> Option<Order> {
        self.state.lock().books.orders.get(id).cloned()
    }

    /// Adds an order, or replaces the one with its id.
    pub fn put_order(&self, order: Order) {
        let orders = &mut self.state.lock().books.orders;
        orders.insert(order.id.clone(), order);
    }

    /// Changes an order as the shop's own staff might, with no ledger entry. False if there is no
    /// such order. `edit` runs with the shop locked, so it must not call the shop.
    pub fn edit_order(&self, id: &str, edit: impl FnOnce(&mut Order)) -> bool {
        let orders = &mut self.state.lock().books.orders;
        orders.get_mut(id).map(edit).is_some()
    }

    /// False if there is no such order.
    pub fn set_risk(&self, id: &str, risk: Risk) -> bool {
        self.edit_order(id, |order| order.risk = risk)
    }

    /// The writes and tickets that took effect, oldest first.
    pub fn ledger(&self) -> Vec<Entry> {
        self.state.lock().books.ledger.iter().cloned().collect()
    }

    /// The requests that arrived, oldest first, whatever became of them.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().requests.iter().cloned().collect()
    }

    /// Queues a fault. Each request for `action` uses up the oldest one.
    pub fn inject(&self, action: Action, fault: Fault) {
        let faults = &mut self.state.lock().faults;
        faults.entry(action).or_default().push_back(fault);
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        self.server.abort();
    }
}
