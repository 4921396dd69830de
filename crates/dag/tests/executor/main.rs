//! The executor alone: no disk, no network and no sleep. Every test also replays its own journal.
#![cfg(test)]

mod approvals;
mod bench;
mod cards;
mod children;
mod clearance;
mod confirmations;
mod dry_run;
mod edits;
mod fresh_facts;
mod interlock;
mod locks;
mod outages;
mod pauses;
mod random;
mod replies;
mod retry;
mod steps;
mod undo;
mod until;
mod writes;
