//! Use cases and workers, over a store and adapters that are passed in.
//!
//! [`Runtime`] reads, asks the core for a decision, and carries it out. It holds no rules of its
//! own, and no state that a crash could lose.

mod adapter;
mod backlog;
mod calls;
mod census;
mod claim;
mod evidence;
mod follow;
mod freezes;
mod grants;
mod keeper;
mod keyed;
mod ledger;
mod notices;
mod operations;
mod paging;
mod places;
mod profiles;
mod propose;
mod records;
mod restore;
mod retention;
pub mod router;
mod running;
mod runtime;
mod scheduler;
mod sign_in;
mod store;
mod targets;
mod ways_out;
mod worker;

pub use adapter::{Adapter, Reading, Subject, checkup};
pub use backlog::BacklogLimits;
pub use calls::Call;
pub use census::{Census, Waiting};
pub use claim::Claim;
pub use ledger::{Extension, LogStore, Unlogged};
pub use notices::{Channel, Channels};
pub use places::{Place, Places};
pub use propose::Proposed;
pub use runtime::{Adapters, Runtime, Setup, Watcher};
pub use store::{
    ConnectionName, Decision, Due, GrantQuery, OperationQuery, Order, RecordQuery, Store,
    StoreError,
};
