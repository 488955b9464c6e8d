//! Agents that call agents: the registry, workspaces, and the record of each call.
//!
//! A [`Release`] is registered and published. A [`Workspace`] pins it in an [`Installation`], whose
//! accepted permissions are grants. Each call is an [`Invocation`], and what the agent does during
//! one has an [`Origin`].

mod call;
mod card;
mod ending;
mod install;
mod installation;
mod invocation;
mod origin;
mod permission;
mod registry;
mod release;
mod trace;
mod traceparent;
mod tree;
mod version;
mod wire;
mod workspace;

pub use self::{
    call::{Accepted, CallLimits, CallRequest, Route},
    card::{Card, Protocol, Skill, card_url, is_plain_url},
    ending::{Cancellation, Outcome, Output, close_orphans, end, renew},
    install::InstallationChange,
    installation::{InstallRequest, Installation, InstallationStatus, UpgradeRequest},
    invocation::{Invocation, InvocationFilter, InvocationStatus, RefusedCall},
    origin::{Callee, Origin},
    permission::Permission,
    registry::{Agent, AgentFilter, Registration, Shift},
    release::{AgentLimits, Hosting, Listing, Release, ReleaseStatus, ReleaseView, Source},
    trace::{TraceItem, TraceKind},
    traceparent::Traceparent,
    tree::{Budget, Tree},
    version::check as check_version,
    wire::{InvocationReport, InvocationRequest, PageFilter, Publication, StatusChange},
    workspace::{Members, Pin, Workspace, WorkspaceRequest},
};
use crate::{Reason, reason::invalid};

/// How the name of each MCP tool that calls an installed agent begins.
pub const TOOL_PREFIX: &str = "onceward_agent_";
/// The JSON values in a message, in an event, and in a result that is put together from events.
pub const MAX_VALUES: usize = 100_000;
const MAX_ID_BYTES: usize = 64;

/// The name under which an installed agent holds grants and acts. No configured name has a slash.
pub fn holder(workspace: &str, agent: &str) -> String {
    format!("{workspace}/{agent}")
}

/// The workspace and the agent, if `name` is an installed agent's.
pub fn split_holder(name: &str) -> Option<(&str, &str)> {
    name.split_once('/').filter(|(workspace, agent)| is_id(workspace) && is_id(agent))
}

/// Ids go into paths, headers, tool names and Cedar literals, and need no quoting in any.
fn is_id(id: &str) -> bool {
    id.len() <= MAX_ID_BYTES
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

pub fn check_id(field: &str, id: &str) -> Result<(), Reason> {
    let rule = "an id is a letter or digit, then at most 63 of a-z A-Z 0-9 - _ .";
    if is_id(id) { Ok(()) } else { Err(invalid(field, rule)) }
}

display_as_in_json!(ReleaseStatus, InstallationStatus, InvocationStatus, Protocol);
