//! A seeded simulator. Real engines run on simulated time, against a simulated store, network and
//! shop, under random rules and careless people. An auditor then judges what the shop saw.
//!
//! Read `simulation` first. docs/simulator.md says what is real, and what is assumed.

mod auditor;
mod clock;
mod dice;
mod evidence;
mod faults;
mod fleet;
mod network;
mod outcomes;
mod panics;
mod people;
mod process;
mod rules;
mod settling;
mod shop;
mod simulation;
mod store;
mod tally;
mod weather;
mod world;

pub use auditor::{Breach, Finding};
pub use faults::{Fault, USUAL_SIZE};
pub use simulation::{Options, Report, simulate};
pub use tally::{Allowance, Counts, Outcome, Tally};

/// The command that plays this world again.
pub fn command_for(seed: u64, size: usize) -> String {
    format!("cargo run -p interlock-sim -- --seeds {seed} --size {size} --keep target/worlds")
}
