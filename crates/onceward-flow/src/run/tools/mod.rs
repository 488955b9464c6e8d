//! The one door to every tool, for a task and for a model alike.

mod control;
mod data;
pub(super) mod fetch;
pub(super) mod files;
pub(super) mod mcp;
mod notify;
mod prompt;

use onceward_sandbox::Verdict;
use onceward_sandbox::permits::ToolSet;
use serde_json::Value;

use super::{Args, Category, Failure, Step, governed};
use crate::builtin::Builtin;
use crate::syntax::{GOVERNED, Target, Tool, Verb};
use crate::trace::{Event, Kind};

pub(super) async fn call(step: &Step, tool: &Tool, args: Args) -> Result<Value, Failure> {
    admit(step, tool, &args)?;
    match tool {
        Tool::Builtin(builtin) => call_builtin(step, *builtin, args).await,
        Tool::Mcp { server, tool } if server == GOVERNED => governed::call(step, tool, args).await,
        Tool::Mcp { server, tool } => mcp::call(step, server, tool, args).await,
    }
}

pub(super) async fn call_by_model(step: &Step, id: &str, args: Args) -> Result<Value, Failure> {
    let tool = Tool::parse(id).ok_or_else(|| unavailable(format!("there is no tool `{id}`")))?;
    match &tool {
        Tool::Mcp { server, tool: operation } if server == GOVERNED => {
            admit(step, &tool, &args)?;
            governed::call_by_model(step, operation, args).await
        }
        _ => call(step, &tool, args).await,
    }
}

pub(super) fn judge(step: &Step, id: &str) -> Verdict {
    match Builtin::from_id(id).is_some_and(Builtin::is_pure) {
        true => step.boundary().judge_pure_tool(id),
        false => step.boundary().judge_tool(id),
    }
}

/// The MCP server that `verb` calls.
pub(super) fn server(verb: &Verb) -> Option<&str> {
    let Verb::Invoke(invoke) = verb else { return None };
    let Target::Tool(Tool::Mcp { server, .. }) = &invoke.target.value else { return None };
    Some(server)
}

/// The MCP servers that an agent's `list` names in full, and does not exclude.
pub(super) fn named_servers(list: &ToolSet) -> impl Iterator<Item = String> {
    list.grants().filter_map(|glob| {
        let server = glob.to_string().strip_prefix("mcp:")?.split_once('/')?.0.to_owned();
        (!server.contains('*') && list.reaches(&format!("mcp:{server}/"))).then_some(server)
    })
}

pub(super) fn is_governed(verb: &Verb) -> bool {
    server(verb) == Some(GOVERNED)
}

fn admit(step: &Step, tool: &Tool, args: &Args) -> Result<(), Failure> {
    let id = tool.to_string();
    judge(step, &id).enforce(step)?;
    let event = Event::about(Kind::TOOL_INVOKED, step.unit()).fact("attempt", step.attempt());
    step.frame().record(event.fact("effect", has_effect(tool, args)).field("tool", id))?;
    // A builtin's sink gives a verdict of its own, which makes this durable.
    if matches!(tool, Tool::Mcp { .. }) { step.frame().sync() } else { Ok(()) }
}

/// Whether doing it twice might differ from doing it once. A server's word for that is not taken.
fn has_effect(tool: &Tool, args: &Args) -> bool {
    match tool {
        Tool::Builtin(Builtin::Read | Builtin::Glob | Builtin::Grep) => false,
        Tool::Builtin(Builtin::Fetch) => {
            let method = args.get("method").and_then(Value::as_str).unwrap_or("GET");
            !["GET", "HEAD"].iter().any(|safe| safe.eq_ignore_ascii_case(method))
        }
        Tool::Builtin(builtin) => !builtin.is_pure(),
        Tool::Mcp { .. } => true,
    }
}

async fn call_builtin(step: &Step, builtin: Builtin, args: Args) -> Result<Value, Failure> {
    match builtin {
        Builtin::Assert => control::assert(args),
        Builtin::Emit => control::emit(step, args),
        Builtin::Inspect => control::inspect(step, &args),
        Builtin::Log => control::log(step, args),
        Builtin::Prompt => prompt::prompt(step, args).await,
        Builtin::Wait => control::wait(step, args).await,
        Builtin::Done => Err(Failure::builtin("done", 1, "only an agent can call `nika:done`")),

        Builtin::Convert => data::convert(step, args).await,
        Builtin::Date => data::date(step, args).await,
        Builtin::Hash => data::hash(step, args).await,
        Builtin::Jq => data::jq(step, args).await,
        Builtin::JsonDiff => data::json_diff(step, args).await,
        Builtin::JsonMergePatch => data::json_merge_patch(step, args).await,
        Builtin::Uuid => data::uuid(step, args).await,
        Builtin::Validate => data::validate(step, args).await,

        Builtin::Edit => files::edit(step, args).await,
        Builtin::Glob => files::glob(step, args).await,
        Builtin::Grep => files::grep(step, args).await,
        Builtin::Read => files::read(step, args).await,
        Builtin::RemoveFile => files::remove_file(step, args).await,
        Builtin::Write => files::write(step, args).await,
        Builtin::Fetch => fetch::fetch(step, args).await,
        Builtin::Notify => notify::notify(step, args).await,

        Builtin::Chart
        | Builtin::Compose
        | Builtin::Decide
        | Builtin::ImageCompose
        | Builtin::ImageFx
        | Builtin::ImageGenerate
        | Builtin::TtsGenerate => {
            Err(unavailable(format!("Onceward does not run `{}`", builtin.id())))
        }
    }
}

fn unavailable(message: String) -> Failure {
    Failure::new("NIKA-INVOKE-001", Category::Validation, message)
}
