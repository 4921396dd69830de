//! The engine against real HTTP servers on loopback. The backend's ledger is the judge.
#![cfg(test)]

mod durability;
mod fragile_store;
mod http;
mod released;
mod requests;
mod rig;
mod scripted;
mod sharing;
mod shipped;
mod sweep;
