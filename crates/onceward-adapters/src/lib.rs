//! The kinds of target that Onceward can change, the link to agents, and the ways in which it tells of its work.

pub mod agents;
mod client;
mod depth;
pub mod git;
pub mod http;
pub mod kubernetes;
pub mod mcp;
pub mod notify;
pub mod otlp;
mod secrets;
pub mod slot;
