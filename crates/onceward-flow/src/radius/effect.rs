//! The things that a task needs a grant for.

use std::fmt;

use onceward_sandbox::files::STATE_DIRECTORY;
use onceward_sandbox::permits::{Access, Host, HostGrant, Location, PathGlob, check_entry};
use onceward_sandbox::{Permits, Plane, Verdict};

/// The list of a block that grants an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Read,
    Write,
    Hosts,
    Programs,
    Tools,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    Path(Access, Location),
    /// A path, and what the tool finds or makes beneath it.
    Tree(Access, Location),
    Search(PathGlob),
    Host(Host),
    /// The scheme of a URL that is not HTTP.
    Scheme(String),
    Program(String),
    ComputedProgram,
    Shell,
    Tool(String),
    PureTool(String),
    /// An entry of an agent's `tools` that has a wildcard.
    ToolGlob(String),
}

/// How an effect is known, from the weakest claim on the block to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// From an input's default, which a caller may replace.
    Default,
    /// It is visible, but the format leaves the judgement to the run.
    Deferred,
    Written,
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "fs.read",
            Self::Write => "fs.write",
            Self::Hosts => "net.http",
            Self::Programs => "exec",
            Self::Tools => "tools",
        })
    }
}

impl Effect {
    pub(crate) fn judge(&self, permits: &Permits) -> Verdict {
        match self {
            Self::Path(_, path) | Self::Tree(_, path) if self.changes_state() => {
                let why =
                    format!("`{path}` is in `{STATE_DIRECTORY}`, which no grant opens to writing");
                Verdict::deny(Plane::Fs, path, why)
            }
            Self::Path(access, path) | Self::Tree(access, path) => {
                permits.judge_path(*access, path)
            }
            Self::Search(pattern) => permits.judge_search(pattern),
            Self::Host(host) => permits.judge_host(host),
            Self::Scheme(scheme) => {
                Verdict::deny(Plane::Net, scheme, format!("`{scheme}:` is not HTTP or HTTPS"))
            }
            Self::Program(program) => permits.judge_program(program),
            Self::ComputedProgram if permits.programs.is_none() => {
                Verdict::deny(Plane::Exec, "program", "permits.exec grants no program")
            }
            Self::ComputedProgram => Verdict::allow(Plane::Exec, "program", "the run judges it"),
            Self::Shell => permits.judge_shell(""),
            Self::Tool(id) => permits.judge_tool(id),
            Self::PureTool(id) => permits.judge_pure_tool(id),
            Self::ToolGlob(glob) if glob.parse().is_ok_and(|glob| permits.tools.covers(&glob)) => {
                Verdict::allow(Plane::Tool, glob, format!("permits.tools covers `{glob}`"))
            }
            Self::ToolGlob(glob) => {
                Verdict::deny(Plane::Tool, glob, format!("`{glob}` is outside permits.tools"))
            }
        }
    }

    /// The list that it belongs in and its text there, if it has one.
    pub(crate) fn entry(&self) -> Option<(List, String)> {
        Some(match self {
            Self::Path(..) | Self::Tree(..) | Self::Search(_) => {
                let (access, glob) = self.paths()?;
                (if access == Access::Read { List::Read } else { List::Write }, glob.to_string())
            }
            Self::Host(host) => (List::Hosts, host.to_string()),
            Self::Program(program) => (List::Programs, program.clone()),
            Self::Tool(id) | Self::PureTool(id) | Self::ToolGlob(id) => (List::Tools, id.clone()),
            Self::Scheme(_) | Self::ComputedProgram | Self::Shell => return None,
        })
    }

    /// Why nobody is to be advised to grant [`Self::entry`].
    pub(crate) fn objection(&self) -> Option<&'static str> {
        if self.leaves_workspace() {
            return Some("it is outside the workspace");
        }
        if self.changes_state() {
            return Some("it is among the runtime's own files");
        }
        let (_, entry) = self.entry()?;
        let reads_back = match self {
            Self::Host(host) if !host.is_public() => return Some("it is not a public host"),
            Self::Host(host) => entry.parse() == Ok(HostGrant::Exactly(host.clone())),
            _ => self.paths().is_none_or(|(_, glob)| entry.parse() == Ok(glob)),
        };
        let is_writable = reads_back && check_entry(&entry).is_ok() && !entry.contains("${{");
        (!is_writable).then_some("no entry can name exactly that")
    }

    pub(crate) fn leaves_workspace(&self) -> bool {
        self.paths().is_some_and(|(_, glob)| glob.prefix().leaves_workspace())
    }

    fn changes_state(&self) -> bool {
        matches!(self, Self::Path(Access::Write, path) | Self::Tree(Access::Write, path)
            if path.names().iter().any(|name| name.eq_ignore_ascii_case(STATE_DIRECTORY)))
    }

    pub(crate) fn paths(&self) -> Option<(Access, PathGlob)> {
        match self {
            Self::Path(access, path) => Some((*access, PathGlob::exactly(path.clone()))),
            Self::Tree(access, top) => Some((*access, PathGlob::tree(top.clone()))),
            Self::Search(pattern) => Some((Access::Read, pattern.clone())),
            _ => None,
        }
    }
}
