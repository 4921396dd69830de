//! The engine against real HTTP servers on loopback. The backend's ledger is the judge.
#![cfg(test)]

mod access;
mod audit;
mod backends;
mod batches;
mod cards;
mod confirmations;
mod conversations;
mod desk;
mod durability;
mod fragile_store;
mod functions;
mod gates;
mod http;
mod http_shapes;
mod lab;
mod lists;
mod loading;
mod mcp;
mod mcp_server;
mod notices;
mod pauses;
mod released;
mod requests;
mod rig;
mod routing;
mod scripted;
mod scripts;
mod serving;
mod sharing;
mod shipped;
mod skill_folders;
mod sweep;
mod upkeep;
mod versions;
mod webhooks;
