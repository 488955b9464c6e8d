//! The permits matcher, the sinks that obey it, and confinement by the operating system.

pub mod boundary;
pub mod files;
pub mod http;
pub mod mcp;
pub mod model;
pub mod os;
pub mod permits;
pub mod process;
mod proxy;
pub mod verdict;
pub mod worker;

pub use boundary::Boundary;
pub use permits::Permits;
pub use verdict::{Layer, Plane, Refusal, Rule, SinkError, Verdict, Witness};
