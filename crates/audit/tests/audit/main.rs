//! What is done with an export, and with scenarios.
#![cfg(test)]

mod backtest;
mod explain;
mod forgery;
mod ledger;
mod scenarios;
mod tampering;
