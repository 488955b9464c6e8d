//! The rules of Onceward, as pure functions.
//!
//! Nothing here reads a clock, draws a random number or touches the outside world. A decision takes
//! a [`Snapshot`] of stored state, which carries the time, and returns the [`Writes`] to apply in
//! the same transaction. Comments name the invariants of `docs/guarantees.md` in bold where code
//! upholds them.

/// Gives enums the spelling that they have in JSON.
macro_rules! display_as_in_json {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}

pub mod agents;
pub mod api;
mod canonical;
mod digest;
pub mod freeze;
pub mod grant;
pub mod json;
pub mod ledger;
pub mod notice;
pub mod operation;
pub mod policy;
pub mod profiles;
mod reason;
pub mod record;
mod remark;
pub mod rules;
pub mod scope;
pub mod sign_in;
pub mod signature;
pub mod template;
mod time;
mod transaction;
mod visible;

#[cfg(test)]
mod tests;

pub use digest::Digest;
pub use reason::{Code, Reason};
pub use remark::Remark;
pub use time::{Span, Time};
pub use transaction::{GrantKey, OperationKey, Reads, SlotKey, Snapshot, Writes};
pub use uuid::Uuid;
pub use visible::visible;
