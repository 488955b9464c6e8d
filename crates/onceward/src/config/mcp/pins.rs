//! The file, beside a configuration, that holds the accepted definition of each enrolled tool.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use onceward_adapters::mcp::Definition;
use serde::{Deserialize, Serialize};

use crate::config::{
    ConfigError,
    error::Place,
    files::{MAX_FILE_MIB, read_text},
};
use crate::files::Draft;

const VERSION: u32 = 1;

pub(crate) struct Pins {
    path: PathBuf,
    contents: Contents,
    is_changed: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    version: u32,
    /// By tenant, then by type of operation.
    tenants: BTreeMap<String, BTreeMap<String, Definition>>,
}

impl Pins {
    /// **Fail closed**: a damaged file is an error, since starting afresh would accept any change.
    pub(crate) fn beside(configuration: &Path) -> Result<Self, ConfigError> {
        let path = configuration.with_extension("tools.json");
        let damaged = |place, why: &str| {
            let message = format!("{why}; restore it, or remove it to pin every tool as it is now");
            ConfigError::new(&path, place, &[], message)
        };
        let contents = match read_text(&path) {
            Ok(text) => serde_json::from_str(&text).map_err(|error| {
                let why = error.to_string();
                damaged(Some(Place::from(&error)), why.split(" at line ").next().unwrap_or(&why))
            })?,
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                Contents { version: VERSION, tenants: BTreeMap::new() }
            }
            Err(error) => return Err(damaged(None, &format!("cannot be read: {error}"))),
        };
        if contents.version != VERSION {
            return Err(damaged(None, &format!("this release reads only version {VERSION}")));
        }
        Ok(Self { path, contents, is_changed: false })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn get(&self, tenant: &str, operation: &str) -> Option<&Definition> {
        self.contents.tenants.get(tenant)?.get(operation)
    }

    pub(crate) fn set(&mut self, tenant: &str, operation: String, definition: Definition) {
        self.contents.tenants.entry(tenant.into()).or_default().insert(operation, definition);
        self.is_changed = true;
    }

    /// Replaces the file in one step, if any pin was set.
    pub(crate) fn save(&self) -> Result<(), ConfigError> {
        let saved = if self.is_changed { self.write() } else { Ok(()) };
        saved.map_err(|error| {
            let remedy = "run `onceward tools accept` where it can be, and deploy the file";
            ConfigError::new(&self.path, None, &[], format!("cannot be written: {error}; {remedy}"))
        })
    }

    fn write(&self) -> io::Result<()> {
        let text = serde_json::to_string_pretty(&self.contents)? + "\n";
        if text.len() as u64 > MAX_FILE_MIB << 20 {
            return Err(io::Error::other(format!("it would be larger than {MAX_FILE_MIB} MiB")));
        }
        let behind_links = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let mut draft = Draft::public(&behind_links)?;
        draft.append(text)?;
        draft.replace().map(drop)
    }
}
