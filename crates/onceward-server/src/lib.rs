//! The HTTP API, MCP, A2A and the console: decode, authenticate, call the runtime, encode. It holds no rules.

mod calling;
mod console;
mod extract;
mod gateway;
mod identity;
mod limits;
mod listen;
mod lobby;
mod mcp;
mod metrics;
mod openapi;
mod prefer;
mod problem;
mod routes;
mod socket;
mod tls;

pub use identity::{
    Credential, CredentialError, Credentials, Issuer, IssuerToken, JwtMatch, Provider,
};
pub use limits::Limits;
pub use listen::{Front, Node, serve};
pub use metrics::Metrics;
pub use tls::{Tls, TlsError};
