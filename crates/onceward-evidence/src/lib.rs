//! Signed evidence bundles, the Merkle log, and their offline verification.

mod bundle;
mod envelope;
mod jwt;
mod keys;
pub mod log;
mod verify;

pub use bundle::{Bundle, GrantRecord};
pub use envelope::Envelope;
pub use jwt::Jwt;
pub use keys::{InvalidKey, KeySet, SigningKey};
pub use verify::{Flaw, Verified, verify};
