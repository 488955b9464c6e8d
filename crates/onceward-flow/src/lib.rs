//! The workflow language: parse, check, infer and run.

mod authority;
mod builtin;
mod check;
mod code;
mod diagnostic;
mod expr;
mod graph;
mod jq;
mod page;
mod radius;
pub mod run;
mod suggest;
mod syntax;
pub mod trace;
mod types;
pub mod worker;
mod yaml;

pub use self::check::{Checked, Files, Findings, Report, Unrunnable, check, check_permits};
pub use self::code::Code;
pub use self::diagnostic::{Diagnostic, Severity, Span};
pub use self::radius::{Entries, List, Radius, Unknown};
pub use self::yaml::MAX_SOURCE_BYTES;
