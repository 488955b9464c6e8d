//! The kinds of task that the rules about order and data flow speak of.

use crate::builtin::Builtin;
use crate::syntax::{Target, Tool, Verb};

/// What a task does. A call of a workflow does all that the workflow's tasks do, so that no rule
/// can be escaped by moving a task into another file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conduct {
    pub(super) executes: bool,
    /// A `fetch` or a `notify`.
    pub(super) uses_network: bool,
    pub(super) writes_files: bool,
    /// It can change or tell something outside the run.
    pub(super) is_outward: bool,
    /// Its output is written by someone else.
    pub(super) is_source: bool,
}

impl Conduct {
    pub(super) fn of(verb: &Verb) -> Self {
        let server = Self { is_outward: true, is_source: true, ..Self::default() };
        match verb {
            Verb::Exec(_) => Self { executes: true, ..server },
            Verb::Invoke(invoke) => match &invoke.target.value {
                Target::Tool(Tool::Builtin(builtin)) => Self::of_builtin(*builtin),
                Target::Tool(Tool::Mcp { .. }) => server,
                Target::Workflow(_) | Target::Invalid => Self::default(),
            },
            Verb::Agent(agent) => {
                let tools = agent.tool_set();
                let builtins = Builtin::ALL.iter().copied().filter(|it| tools.allows(it.id()));
                let servers = if tools.reaches("mcp:") { server } else { Self::default() };
                // The format's rule about order names the two builtins, and not an agent with them.
                Self {
                    uses_network: false,
                    ..builtins.map(Self::of_builtin).fold(servers, Self::or)
                }
            }
            Verb::Infer(_) | Verb::Invalid => Self::default(),
        }
    }

    fn of_builtin(builtin: Builtin) -> Self {
        use Builtin::*;
        let uses_network = matches!(builtin, Fetch | Notify);
        let writes_files = matches!(
            builtin,
            Chart
                | Edit
                | ImageCompose
                | ImageFx
                | ImageGenerate
                | RemoveFile
                | TtsGenerate
                | Write
        );
        let (is_outward, is_source) = (uses_network || writes_files, builtin == Fetch);
        Self { executes: false, uses_network, writes_files, is_outward, is_source }
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            executes: self.executes || other.executes,
            uses_network: self.uses_network || other.uses_network,
            writes_files: self.writes_files || other.writes_files,
            is_outward: self.is_outward || other.is_outward,
            is_source: self.is_source || other.is_source,
        }
    }
}
