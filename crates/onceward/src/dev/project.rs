//! The two folders of a starter project.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{self, Path, PathBuf},
};

use onceward_core::Digest;
use serde_json::json;
use uuid::Uuid;

use super::repository;
use crate::{ServerError, config, files::state_home};

/// Holds the name of the private folder. It is written last, so it also says that all is there.
const MARKER: &str = ".onceward-dev";
const TEMPLATE: &str = include_str!("onceward.yaml");

pub(super) struct Project {
    /// Where an agent works: the configuration, and the agent's own token.
    pub(super) folder: PathBuf,
    /// What would let an agent skip review: people's tokens, store, signing key and repository.
    pub(super) private: PathBuf,
}

impl Project {
    pub(super) fn open_or_create(folder: &Path) -> Result<Self, ServerError> {
        let failed =
            |error| ServerError::Other(format!("cannot use {}: {error}", folder.display()));
        let folder = path::absolute(folder).map_err(failed)?;
        let state = state_folder()?;
        if state.starts_with(&folder) {
            return Err(ServerError::Usage(format!(
                "people's tokens go in {}, which is inside the project; choose another --dir",
                state.display()
            )));
        }
        let project =
            |id: Uuid| Self { folder: folder.clone(), private: state.join(id.to_string()) };
        let marked = fs::read_to_string(folder.join(MARKER)).ok();
        match marked.and_then(|id| id.trim().parse().ok()) {
            Some(id) => project(id).check_whole(),
            None if is_missing_or_empty(&folder).map_err(failed)? => {
                let id = Uuid::now_v7();
                project(id).create(id).map_err(failed)
            }
            None => Err(ServerError::Usage(format!(
                "{} is not empty, and is not a finished starter project; choose another --dir, \
                 or run `onceward serve` for a configuration of your own",
                folder.display()
            ))),
        }
    }

    pub(super) fn config(&self) -> PathBuf {
        self.folder.join(config::FILE_NAME)
    }

    pub(super) fn repository(&self) -> PathBuf {
        self.private.join("shop.git")
    }

    /// Remembers the rules that are being served, and says whether the last run's were others.
    pub(super) fn note_rules(&self, digest: Digest) -> io::Result<bool> {
        let (note, digest) = (self.private.join("last-served"), digest.to_string());
        let has_changed = note.exists() && fs::read_to_string(&note)? != digest;
        fs::write(note, digest).map(|()| has_changed)
    }

    fn check_whole(self) -> Result<Self, ServerError> {
        match [self.config(), self.repository()].iter().find(|part| !part.exists()) {
            None => Ok(self),
            Some(part) => Err(ServerError::Usage(format!(
                "the starter project in {} has lost {}; put that back, or choose another --dir",
                self.folder.display(),
                part.display()
            ))),
        }
    }

    /// The private folder comes first, so that a missing `git` leaves the project's untouched.
    fn create(self, id: Uuid) -> io::Result<Self> {
        let mut owner_only = DirBuilder::new();
        owner_only.recursive(true).mode(0o700).create(&self.private).map_err(|error| {
            let private = self.private.display();
            io::Error::other(format!("cannot create {private}: {error}; set XDG_STATE_HOME"))
        })?;
        repository::create(&self.repository())?;
        write_token(&self.private.join("ops.token"))?;
        write_token(&self.private.join("reviewer.token"))?;

        // The template has the path inside double quotes, where YAML takes JSON's escapes.
        let quoted = json!(self.private.to_string_lossy()).to_string();
        let template = TEMPLATE.replace("$PRIVATE", quoted.get(1..quoted.len() - 1).unwrap_or(""));
        fs::create_dir_all(&self.folder)?;
        write_token(&self.folder.join("deployer.token"))?;
        fs::write(self.folder.join(".gitignore"), "*.token\n")?;
        fs::write(self.config(), template)?;
        fs::write(self.folder.join(MARKER), format!("{id}\n"))?;
        Ok(self)
    }
}

fn state_folder() -> Result<PathBuf, ServerError> {
    let remedy = "there is nowhere to keep people's tokens; set HOME or XDG_STATE_HOME";
    state_home()
        .map(|state| state.join("onceward/dev"))
        .ok_or_else(|| ServerError::Usage(remedy.into()))
}

fn is_missing_or_empty(folder: &Path) -> io::Result<bool> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        entries => Ok(entries?.next().is_none()),
    }
}

fn write_token(path: &Path) -> io::Result<()> {
    let mut token = [0; 32];
    getrandom::fill(&mut token).map_err(io::Error::other)?;
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    writeln!(file, "{}", hex::encode(token))
}
