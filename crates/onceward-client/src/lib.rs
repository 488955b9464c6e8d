//! A typed client for Onceward's HTTP API.
//!
//! No library retries a request or follows a redirect. One that was turned away for load is sent
//! again. Only [`Client::propose`] repeats one that may have arrived, and then the same bytes under
//! the same key. An [`Error`] says whether the server may have acted.

mod agents;
mod error;
mod ledger;
mod mcp;
mod profiles;
mod proposal;
mod routes;
mod transport;

pub use error::{Error, SetupError};
pub use ledger::LogPages;
pub use mcp::McpHeaders;
pub use proposal::{FrozenProposal, ProposeError};
pub use transport::{Client, Settings};
