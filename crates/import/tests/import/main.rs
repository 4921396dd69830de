//! Drafts from small documents, held against the checker.

#![cfg(test)]

mod adding;
mod choosing;
mod documents;
mod effects;
mod mcp;
mod random;
mod requests;
mod rig;
mod schemas;
mod servers;
