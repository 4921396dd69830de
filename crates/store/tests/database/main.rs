//! What only a shared store must do. `tests/postgres/run` runs these.
#![cfg(test)]

mod helpers;
mod proxy;
mod server;

mod postgres {
    mod copying;
    mod lost_connections;
    mod nodes;
    mod outages;
    mod schema;
    mod tls;
}
