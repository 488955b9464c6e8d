//! Signed evidence bundles, the Merkle log, and their offline verification.

mod approvers;
mod authority;
mod bundle;
mod envelope;
mod jwt;
mod keys;
pub mod log;
mod receipt;
mod verify;

pub use approvers::Approvers;
pub use authority::IssuedMandate;
pub use bundle::{Bundle, GrantRecord};
pub use envelope::Envelope;
pub use jwt::Jwt;
pub use keys::{InvalidKey, KeySet, SigningKey};
pub use receipt::{Execution, Receipt};
pub use verify::{Flaw, Verified, verify};
