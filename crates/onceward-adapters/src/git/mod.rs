//! Sets one value in a YAML or JSON file of a Git repository, through the `git` program.
//!
//! The commit is made in a private cache before the claim, the push is conditional on the head that
//! the commit was made on, and only the remote's report or history says what became of it.

mod adapter;
mod cache;
mod checkup;
mod commit;
mod declarations;
mod edit;
mod fence;
mod file;
mod observation;
mod program;
mod push;
mod remote;
mod verdict;

use std::path::PathBuf;

use onceward_runtime::Adapter;
use serde::{Deserialize, Serialize};

pub use self::{declarations::declarations, remote::ConnectError};

/// One repository, and how to reach it.
#[derive(Clone)]
pub struct Settings {
    /// A URL, an scp-style address or an absolute path.
    pub url: String,
    /// A folder of this connection's own. It is created on demand, and rebuilt if deleted.
    pub cache: PathBuf,
    /// A username, and its password or token.
    pub http: Option<(String, String)>,
    pub ssh_key: Option<PathBuf>,
    pub known_hosts: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
}

/// What an enrollment says about its branches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Options {
    /// Nobody can rewind or delete the branch, so a commit that it lacks was never on it.
    pub append_only: bool,
    /// Push a new branch for a pull request, and leave the enrolled one alone.
    pub pull_request: bool,
}

/// Checks the settings. It starts no program and makes no request.
pub fn connect(settings: Settings) -> Result<impl Adapter + use<>, ConnectError> {
    let remote = remote::Remote::new(&settings)?;
    let folder = std::path::absolute(settings.cache.join("mirror.git"))?;
    Ok(adapter::GitAdapter { cache: cache::Cache::new(program::Git { folder, remote }) })
}
