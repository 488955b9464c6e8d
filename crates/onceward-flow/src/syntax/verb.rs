//! The four things that a task can do.

use std::fmt;

use indexmap::IndexMap;
use onceward_sandbox::permits::ToolSet;
use serde_json::Value;

use crate::builtin::Builtin;
use crate::diagnostic::Spanned;
use crate::expr::{Data, Template};

#[derive(Debug)]
pub(crate) enum Verb {
    Exec(Exec),
    Invoke(Invoke),
    Infer(Infer),
    Agent(Agent),
    Invalid,
}

#[derive(Debug)]
pub(crate) struct Exec {
    pub(crate) program: Program,
    pub(crate) cwd: Option<Template>,
    pub(crate) env: IndexMap<String, Template>,
    pub(crate) stdin: Option<Template>,
    pub(crate) capture: Capture,
    pub(crate) decode: Decode,
}

#[derive(Debug)]
pub(crate) enum Program {
    /// Empty only if an error has been reported.
    Command(Vec<Template>),
    Shell(Template),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Capture {
    #[default]
    Stdout,
    Stderr,
    Combined,
    Structured,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Decode {
    #[default]
    Text,
    Json,
    Jsonl,
    Bytes,
}

#[derive(Debug)]
pub(crate) struct Invoke {
    pub(crate) target: Spanned<Target>,
    /// Each with the span of its name.
    pub(crate) args: IndexMap<String, Spanned<Data>>,
}

#[derive(Debug)]
pub(crate) enum Target {
    Tool(Tool),
    /// A literal path, relative to the calling file.
    Workflow(String),
    Invalid,
}

/// The server whose tools are Onceward's own operations. It is no process.
pub(crate) const GOVERNED: &str = "onceward";

/// Displays as its id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tool {
    Builtin(Builtin),
    Mcp { server: String, tool: String },
}

#[derive(Debug)]
pub(crate) struct Infer {
    pub(crate) prompt: Template,
    pub(crate) system: Option<Template>,
    pub(crate) model: Option<Template>,
    /// A number, or a template that is to give one. So are the other numeric fields.
    pub(crate) temperature: Option<Data>,
    pub(crate) max_tokens: Option<Data>,
    /// A JSON Schema, known to be valid.
    pub(crate) schema: Option<Spanned<Value>>,
    pub(crate) thinking: Option<Thinking>,
    pub(crate) vision: Vec<Image>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Thinking {
    pub(crate) enabled: bool,
    pub(crate) budget_tokens: Option<u64>,
}

#[derive(Debug)]
pub(crate) enum Image {
    File(Template),
    Url(Template),
}

#[derive(Debug)]
pub(crate) struct Agent {
    pub(crate) prompt: Template,
    pub(crate) system: Option<Template>,
    pub(crate) model: Option<Template>,
    /// Tool globs, in the order written.
    pub(crate) tools: Vec<Spanned<String>>,
    /// Literal paths. Their texts are in [`crate::Checked::skills`].
    pub(crate) skills: Vec<Spanned<String>>,
    pub(crate) max_turns: Option<Data>,
    pub(crate) max_tokens_total: Option<Data>,
    pub(crate) temperature: Option<Data>,
    pub(crate) schema: Option<Spanned<Value>>,
}

impl Verb {
    /// Every template in the verb's fields.
    pub(crate) fn templates(&self) -> Vec<&Template> {
        let mut all = Vec::new();
        match self {
            Self::Exec(exec) => {
                match &exec.program {
                    Program::Command(words) => all.extend(words),
                    Program::Shell(line) => all.push(line),
                }
                all.extend(exec.cwd.iter().chain(exec.env.values()).chain(&exec.stdin));
            }
            Self::Invoke(invoke) => {
                all.extend(invoke.args.values().flat_map(|arg| arg.templates()))
            }
            Self::Infer(infer) => {
                all.extend([&infer.prompt].into_iter().chain(&infer.system).chain(&infer.model));
                let numbers = infer.temperature.iter().chain(&infer.max_tokens);
                all.extend(numbers.flat_map(Data::templates));
                all.extend(infer.vision.iter().map(|(Image::File(at) | Image::Url(at))| at));
            }
            Self::Agent(agent) => {
                all.extend([&agent.prompt].into_iter().chain(&agent.system).chain(&agent.model));
                let numbers = [&agent.temperature, &agent.max_turns, &agent.max_tokens_total];
                all.extend(numbers.into_iter().flatten().flat_map(Data::templates));
            }
            Self::Invalid => {}
        }
        all
    }

    pub(crate) fn asks_a_model(&self) -> bool {
        matches!(self, Self::Infer(_) | Self::Agent(_))
    }

    pub(crate) fn schema(&self) -> Option<&Spanned<Value>> {
        match self {
            Self::Infer(Infer { schema, .. }) | Self::Agent(Agent { schema, .. }) => {
                schema.as_ref()
            }
            _ => None,
        }
    }

    /// The builtin that this verb invokes, and the call.
    pub(crate) fn builtin(&self) -> Option<(Builtin, &Invoke)> {
        let Self::Invoke(invoke) = self else { return None };
        match invoke.target.value {
            Target::Tool(Tool::Builtin(builtin)) => Some((builtin, invoke)),
            _ => None,
        }
    }
}

impl Agent {
    pub(crate) fn tool_set(&self) -> ToolSet {
        self.tools.iter().filter_map(|entry| entry.parse().ok()).collect()
    }
}

impl Invoke {
    pub(crate) fn arg(&self, name: &str) -> Option<&Data> {
        self.args.get(name).map(|arg| &arg.value)
    }
}

impl Tool {
    pub(crate) fn parse(id: &str) -> Option<Self> {
        if let Some(builtin) = Builtin::from_id(id) {
            return Some(Self::Builtin(builtin));
        }
        let (server, tool) = id.strip_prefix("mcp:")?.split_once('/')?;
        let well_formed = server.starts_with(|first| first != '-')
            && server.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
            && !tool.is_empty()
            && tool.bytes().all(|b| b.is_ascii_alphanumeric() || b"_/-".contains(&b));
        well_formed.then(|| Self::Mcp { server: server.to_owned(), tool: tool.to_owned() })
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(builtin) => f.write_str(builtin.id()),
            Self::Mcp { server, tool } => write!(f, "mcp:{server}/{tool}"),
        }
    }
}
