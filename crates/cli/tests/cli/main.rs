//! Drives the built binary against the built-in shop, as a person or a script would.

#![cfg(test)]

mod api;
mod approvals;
mod audit;
mod backtest;
mod backups;
mod bad_input;
mod batches;
mod chat;
mod completions;
mod confirmations;
mod controls;
mod desk;
mod explaining;
mod field_reports;
mod first_steps;
mod importing;
mod masking;
mod mcp;
mod postgres;
mod processes;
mod project;
mod recovery;
mod reviews;
mod routing;
mod runs;
mod scenarios;
mod served;
mod serving;
mod skill_files;
mod terminal;
mod upkeep;
mod watching;
mod webhooks;
