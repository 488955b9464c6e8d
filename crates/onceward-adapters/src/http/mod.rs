//! Operations on any HTTP API, declared in the configuration.
//!
//! Onceward knows nothing of such an API but what a declaration says, so a reply proves only what
//! a rule says that it proves, and everything else is unknown.

mod adapter;
mod blanks;
mod check;
mod checkup;
mod connection;
mod declaration;
mod declared;
mod exchange;
mod request;
mod shape;
mod verdict;

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use onceward_core::{rules::Declaration, scope::Mistake};
use onceward_runtime::Adapter;

pub use self::{connection::Connection, declared::Declared};

/// One API, and how to reach it.
pub struct Settings {
    /// Every request's path goes after this.
    pub url: String,
    pub headers: BTreeMap<String, Header>,
    pub ca_file: Option<PathBuf>,
    /// How long the runtime lets an exchange take.
    pub timeout: Duration,
}

/// The value of a header that goes with every request.
pub enum Header {
    /// Shown to reviewers, as part of the request.
    Text(String),
    /// Added as the request leaves, and never stored.
    Secret(String),
}

/// Checks the `operations` that are declared on `connection`, and makes no request. A mistake's
/// path starts at the name of an operation.
pub fn serve(
    connection: Connection,
    operations: BTreeMap<String, Declared>,
) -> Result<(impl Adapter + use<>, Vec<Declaration>), Mistake> {
    let declare = |(name, declared): (&String, &Declared)| {
        check::check(name, declared, &operations, &connection)
            .and_then(|()| declaration::declare(name, declared, &operations))
            .map_err(|mistake| mistake.within(&[name]))
    };
    let declarations = operations.iter().map(declare).collect::<Result<_, _>>()?;
    Ok((adapter::HttpAdapter { connection, operations }, declarations))
}
