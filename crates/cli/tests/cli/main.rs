//! Drives the built binary against the built-in shop, as a person or a script would.

#![cfg(test)]

mod approvals;
mod bad_input;
mod desk;
mod first_steps;
mod processes;
mod project;
mod recovery;
mod runs;
mod terminal;
