//! What is done with an export, and with scenarios.

#![cfg(test)]

mod explain;
