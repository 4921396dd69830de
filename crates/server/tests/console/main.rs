//! The console over loopback, as a browser without script sees it. tests/browser has the rest.

#![allow(clippy::unwrap_used, clippy::panic)]

mod access;
mod batches;
mod browser;
mod cards;
mod conversations;
mod guard;
mod lists;
mod provider;
mod rig;
mod single_sign_on;
