//! The executor alone: no disk, network or model. Every test also replays its own journal.
#![cfg(test)]

mod agents;
mod bench;
mod bounds;
mod cannot_write;
mod loading;
mod permissions;
mod proposals;
mod random;
mod routing;
mod without_a_model;
