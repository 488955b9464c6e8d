//! Confinement by the operating system. Only Linux has it; elsewhere every start is refused.

#[cfg(not(target_os = "linux"))]
mod elsewhere;
#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux mounts files"))]
mod lone;
mod reach;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;

#[cfg(not(target_os = "linux"))]
use self::elsewhere as system;
#[cfg(target_os = "linux")]
use self::linux as system;
pub(crate) use self::lone::{Occupant, is_placeholder, with_occupant};
pub use self::reach::{Reach, SYSTEM_PATHS, reach};
pub(crate) use self::system::{Jail, probe, set_apart};
pub use self::system::{capabilities, confine, exit_like};
use crate::permits::Host;
use crate::process::Error;

/// A directory of the process's own, in memory, which is gone when the process is.
pub const TMPDIR: &str = "/dev/tmp";

/// What differs between the kernels that can hold a process to its permits.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    pub landlock_abi: i32,
    /// Whether a child can rename or link a file into another directory.
    pub moves_files: bool,
    /// Whether a child can listen on Unix sockets of its own, and not only make connected pairs.
    pub has_own_sockets: bool,
}

/// A command that needs no more judging.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub argv: Vec<OsString>,
    /// The whole environment, but for the variables that name the proxy and [`TMPDIR`].
    pub env: BTreeMap<String, OsString>,
    /// Absolute, and with no link in it.
    pub cwd: PathBuf,
    /// Leaves `TMPDIR` as `env` has it.
    pub own_tmpdir: bool,
}

/// What [`confine`] adds to the permits.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Reached at its usual address, with or without the proxy, whatever the floor says.
    pub runtime: Option<Endpoint>,
    /// Files that can be read and run.
    pub readable: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub host: Host,
    pub port: u16,
}

impl Endpoint {
    /// The host and port of an HTTP or HTTPS URL.
    pub fn of(url: &url::Url) -> Option<Self> {
        Some(Self { host: Host::of(url)?, port: url.port_or_known_default()? })
    }
}

impl Launch {
    pub(crate) fn program(&self) -> &OsStr {
        self.argv.first().map_or(OsStr::new(""), OsString::as_os_str)
    }

    pub(crate) fn not_started(&self, cause: impl Into<io::Error>) -> Error {
        Error::cannot(format!("start `{}`", self.program().display()), cause)
    }
}
