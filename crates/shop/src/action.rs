//! What the shop can be asked to do, and where.

use std::fmt;

use axum::routing::MethodFilter;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Orders,
    Ledger,
    Query,
    List,
    Coupon,
    Parcel,
    Risk,
    Ticket,
    Transfer,
    Address,
    Invoice,
    Refund,
    Cancel,
    Hold,
    Release,
    Restock,
    Unstock,
}

const GET: MethodFilter = MethodFilter::GET;
const POST: MethodFilter = MethodFilter::POST;

pub(crate) const ROUTES: [(MethodFilter, &str, Action); 17] = [
    (GET, "/orders", Action::Orders),
    (GET, "/ledger", Action::Ledger),
    (GET, "/orders/{id}", Action::Query),
    (GET, "/orders/{id}/parcel", Action::Parcel),
    (GET, "/customers/{id}/orders", Action::List),
    (GET, "/coupons/{id}", Action::Coupon),
    (POST, "/risk", Action::Risk),
    (POST, "/tickets", Action::Ticket),
    (POST, "/transfers", Action::Transfer),
    (POST, "/orders/{id}/address", Action::Address),
    (POST, "/orders/{id}/invoice", Action::Invoice),
    (POST, "/orders/{id}/refunds", Action::Refund),
    (POST, "/orders/{id}/cancel", Action::Cancel),
    (POST, "/orders/{id}/hold", Action::Hold),
    (POST, "/orders/{id}/release", Action::Release),
    (POST, "/orders/{id}/restock", Action::Restock),
    (POST, "/orders/{id}/unstock", Action::Unstock),
];

impl Action {
    /// Whether it changes an order. Tickets and transfers do not, though the ledger lists them.
    pub fn is_write(self) -> bool {
        !matches!(
            self,
            Self::Orders
                | Self::Ledger
                | Self::Query
                | Self::List
                | Self::Coupon
                | Self::Parcel
                | Self::Risk
                | Self::Ticket
                | Self::Transfer
        )
    }

    /// Invoices stand for the many APIs that have no idempotency keys.
    pub fn honours_keys(self) -> bool {
        self.is_write() && self != Self::Invoice
    }
}

/// The name that `GET /ledger` shows.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
