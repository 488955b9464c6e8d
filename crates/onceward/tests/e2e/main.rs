//! Tests of the built program, against real stores and targets.

// Tells clippy that the helpers, too, may fail a test by panicking.
#![cfg(test)]

mod agents;
mod api;
mod campaign;
mod cli;
mod config;
mod console;
mod deploy;
mod dev;
mod git;
mod harness;
mod http;
mod identity;
mod kubernetes;
mod ledger;
mod manual;
mod mcp;
mod nodes;
mod profiles;
mod serve;
mod team;
mod upstream;
mod workflow;
