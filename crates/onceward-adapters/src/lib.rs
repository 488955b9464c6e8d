//! The kinds of target that Onceward can change, and the link to agents.

pub mod agents;
mod client;
pub mod git;
pub mod http;
pub mod kubernetes;
pub mod mcp;
pub mod slot;
