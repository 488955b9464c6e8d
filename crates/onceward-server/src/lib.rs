//! The HTTP API, MCP and A2A: decode, authenticate, call the runtime, encode. It holds no rules.

mod calling;
mod extract;
mod gateway;
mod identity;
mod limits;
mod listen;
mod lobby;
mod mcp;
mod openapi;
mod prefer;
mod problem;
mod routes;
mod socket;
mod tls;

pub use identity::{Credential, CredentialError, Credentials, Issuer, IssuerToken, JwtMatch};
pub use limits::Limits;
pub use listen::serve;
pub use tls::{Tls, TlsError};
