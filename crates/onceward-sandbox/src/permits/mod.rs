//! The one matcher. The static check, the sinks and the operating system's boundary all take their
//! answers from here, so they cannot disagree about what a grant means. It does no I/O.

mod blocklist;
mod code;
mod environment;
mod floor;
mod glob;
mod host;
mod location;
mod program;
#[cfg(test)]
mod tests;
mod tool;
mod wildcard;

use std::fmt;

pub use self::blocklist::{blocked_argv, blocked_line};
pub use self::code::judge_fetched_code;
pub use self::environment::{BASE_VARIABLES, VariableName, why_withheld};
pub use self::floor::{is_public, judge_port};
pub use self::glob::{PathGlob, PathGrants};
pub use self::host::{Host, HostGrant};
pub use self::location::{Anchor, Location};
pub use self::program::Programs;
pub use self::tool::{ToolGlob, ToolSet};
use crate::verdict::{Plane, Verdict};

/// The longest entry of a block, in bytes. It bounds the cost of one match.
pub const MAX_ENTRY_BYTES: usize = 1024;

/// One `permits:` block. Whatever it leaves out is denied; the default is the empty block, `{}`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Permits {
    pub read: PathGrants,
    pub write: PathGrants,
    pub hosts: Vec<HostGrant>,
    pub programs: Programs,
    pub tools: ToolSet,
    pub env: Vec<VariableName>,
    /// The file has no block. It then grants nothing, but pure tools need no entry.
    pub absent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    Read,
    Write,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
        })
    }
}

/// Why a piece of text cannot be an entry of a block.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EntryError {
    #[error("it is empty")]
    Empty,
    #[error("it is longer than {MAX_ENTRY_BYTES} bytes")]
    TooLong,
    #[error("it holds a NUL character")]
    Nul,
    #[error("it is not a bare host name or address")]
    NotAHost,
    #[error("a host cannot hold a wildcard")]
    WildcardHost,
    #[error("it is not a public host")]
    BelowFloor,
    #[error("it is not a variable's name")]
    NotAName,
    #[error("{0}")]
    Withheld(&'static str),
}

/// What is asked of every entry, whatever its kind.
pub fn check_entry(entry: &str) -> Result<(), EntryError> {
    match entry.len() {
        0 => Err(EntryError::Empty),
        length if length > MAX_ENTRY_BYTES => Err(EntryError::TooLong),
        _ if entry.contains('\0') => Err(EntryError::Nul),
        _ => Ok(()),
    }
}

impl Permits {
    /// The permits of a file that has no block.
    pub fn absent() -> Self {
        Self { absent: true, ..Self::default() }
    }

    pub fn paths(&self, access: Access) -> &PathGrants {
        match access {
            Access::Read => &self.read,
            Access::Write => &self.write,
        }
    }

    pub fn judge_path(&self, access: Access, location: &Location) -> Verdict {
        let grant = self.paths(access).covering(location);
        self.conclude(Plane::Fs, location, format_args!("fs.{access}"), grant)
    }

    /// Whether `pattern` may be searched for: a read grant covers all that it can match, or its
    /// literal leading directory. Each path found must still be readable in its own right.
    pub fn judge_search(&self, pattern: &PathGlob) -> Verdict {
        let grant = self.read.enclosing(pattern).or_else(|| self.read.covering(pattern.prefix()));
        self.conclude(Plane::Fs, pattern, "fs.read", grant)
    }

    pub fn judge_tool(&self, id: &str) -> Verdict {
        self.conclude(Plane::Tool, id, "tools", self.tools.granting(id))
    }

    /// For a call that touches nothing outside the run. A block that is present must still list it.
    pub fn judge_pure_tool(&self, id: &str) -> Verdict {
        if self.absent {
            return Verdict::allow(Plane::Tool, id, format!("`{id}` touches nothing"));
        }
        self.judge_tool(id)
    }

    /// Whether a child process may inherit the variable `name`, beyond [`BASE_VARIABLES`].
    pub fn judge_variable(&self, name: &str) -> Verdict {
        let grant = self.env.iter().map(VariableName::as_str).find(|granted| *granted == name);
        self.conclude(Plane::Env, name, "env", grant)
    }

    /// The verdict on `gate`, given the entry of `list` that grants it, if any.
    fn conclude(
        &self,
        plane: Plane,
        gate: impl fmt::Display,
        list: impl fmt::Display,
        grant: Option<impl fmt::Display>,
    ) -> Verdict {
        match grant {
            Some(grant) => {
                Verdict::allow(plane, &gate, format!("permits.{list} grants `{gate}` as `{grant}`"))
            }
            None if self.absent => {
                let why =
                    format!("`{gate}` needs permits.{list}, and there is no `permits:` block");
                Verdict::deny(plane, &gate, why)
            }
            None => Verdict::deny(plane, &gate, format!("`{gate}` is outside permits.{list}")),
        }
    }
}
