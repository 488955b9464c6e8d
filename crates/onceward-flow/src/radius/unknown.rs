//! What cannot be known before the run.

use std::fmt;

use onceward_sandbox::permits::Access;

/// Displays as a clause about one task.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unknown {
    /// The name of the called workflow that has the task, if it is not in the file itself.
    pub(crate) child: Option<String>,
    pub(crate) task: String,
    pub(crate) gap: Gap,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    Computed(Target),
    /// From an input that has a default.
    Replaceable(Target),
    /// An agent's model decides.
    Chosen(Target),
    Shell,
    /// What a program does once it has started.
    Process,
    /// What an MCP server does with a call.
    Server,
    /// A call of a workflow that could not be read.
    Child,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Path(Access),
    Host,
    Program,
}

impl Gap {
    /// Whether any grant for such a target could turn out to be needed.
    pub(crate) fn may_use(&self, target: Target) -> bool {
        match self {
            Self::Computed(own) | Self::Replaceable(own) | Self::Chosen(own) => *own == target,
            Self::Process | Self::Server => target != Target::Program,
            Self::Shell | Self::Child => true,
        }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task `{}`", self.task)?;
        if let Some(child) = &self.child {
            write!(f, " of `{child}`")?;
        }
        match &self.gap {
            Gap::Computed(target) => write!(f, ": {target} is computed"),
            Gap::Replaceable(target) => {
                write!(f, ": {target} comes from an input, and only its default is known")
            }
            Gap::Chosen(target) => write!(f, ": the model chooses {target}"),
            Gap::Shell => f.write_str(": a `shell` line can start any program; prefer a `command`"),
            Gap::Process => f.write_str(": the files and hosts that its program uses"),
            Gap::Server => f.write_str(": what the MCP server does with a call"),
            Gap::Child => f.write_str(": the workflow that it calls could not be read"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(access) => write!(f, "the path to {access}"),
            Self::Host => f.write_str("the host"),
            Self::Program => f.write_str("the program"),
        }
    }
}
