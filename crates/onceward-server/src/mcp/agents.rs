//! Installed agents, as tools.

use a2a::{Part, PartContent, StreamResponse};
use onceward_core::{
    Code, Digest, Reason,
    agents::{InvocationStatus, Release, Route, TOOL_PREFIX, holder},
    profiles::mandate::Cause,
};
use onceward_runtime::router::Ending;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};

use super::catalog;
use crate::calling;

const MAX_DESCRIPTION_CHARS: usize = 1500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    message: Option<String>,
    data: Option<Value>,
    task_id: Option<String>,
    context_id: Option<String>,
    cause: Option<Value>,
}

impl Arguments {
    pub(super) fn request(self) -> Result<a2a::SendMessageRequest, Reason> {
        let parts = self.message.map(Part::text).into_iter().chain(self.data.map(Part::data));
        let parts = Vec::from_iter(parts);
        if parts.is_empty() {
            return Err(Code::MissingInput.because("give `message`, `data` or both"));
        }
        let metadata = self.cause.map(|cause| json!({ Cause::METADATA_KEY: cause }));
        calling::message(json!({
            "parts": parts, "taskId": self.task_id, "contextId": self.context_id,
            "metadata": metadata,
        }))
    }
}

/// It depends on the two ids alone, so no installation gives a name a new meaning.
pub(super) fn tool_name(Route { workspace, agent, .. }: &Route) -> String {
    let name = format!("{TOOL_PREFIX}{workspace}_{agent}");
    let is_plain = |id: &String| !id.contains(['_', '.']);
    if is_plain(workspace) && is_plain(agent) && name.len() <= catalog::MAX_NAME_CHARS {
        return name;
    }
    catalog::disambiguated(&name, Digest::of_bytes(holder(workspace, agent)))
}

pub(super) fn tool(route: &Route, Release { listing, .. }: &Release) -> Tool {
    let skills =
        listing.skills.iter().map(|skill| format!(" Skill {}: {}", skill.name, skill.description));
    let said = format!("{}{}", listing.description, String::from_iter(skills));
    let description = format!(
        "Calls the agent {} {} in workspace {}. It may act, and a failed call may have acted too, \
         so do not repeat one blindly. Its publisher says: {said:.MAX_DESCRIPTION_CHARS$}",
        route.agent, listing.version, route.workspace,
    );
    let schema = json!({
        "type": "object", "additionalProperties": false,
        "properties": {
            "message": { "type": "string", "description": "What to tell the agent." },
            "data": { "type": "object", "description": "Structured input, if it takes any." },
            "taskId": { "type": "string", "description": "To answer a task that has paused." },
            "contextId": { "type": "string", "description": "To continue a conversation." },
            "cause": {
                "type": "object", "required": ["mandate"], "additionalProperties": false,
                "description": "To call under a mandate of yours, and answer one of its events.",
                "properties": { "mandate": { "type": "string" }, "event": { "type": "integer" } },
            },
        },
    });
    let annotations = ToolAnnotations::new().read_only(false).destructive(true).open_world(true);
    Tool::new(tool_name(route), description, rmcp::model::object(schema))
        .with_annotations(annotations)
}

pub(super) fn result(Ending { invocation, result }: Ending) -> CallToolResult {
    let (task, trace) = (invocation.task_id, invocation.trace_id);
    let note = match &invocation.reason {
        None => format!("DONE. Trace {trace}."),
        Some(reason) if invocation.status == InvocationStatus::Paused => {
            format!("PAUSED, not done: {}. Call again with taskId {task}.", reason.message)
        }
        Some(reason) => {
            format!("NOT DONE. {reason}. It may have acted in part; trace {trace} shows how.")
        }
    };
    let parts = match &result {
        Some(StreamResponse::Message(message)) => Vec::from_iter(&message.parts),
        Some(StreamResponse::Task(task)) => {
            let made = task.artifacts.iter().flatten().flat_map(|artifact| &artifact.parts);
            made.chain(task.status.message.iter().flat_map(|message| &message.parts)).collect()
        }
        _ => Vec::new(),
    };
    let texts = parts.into_iter().map(|part| match &part.content {
        PartContent::Text(text) | PartContent::Url(text) => text.clone(),
        PartContent::Data(data) => data.to_string(),
        PartContent::Raw(bytes) => {
            format!("(a file of {} bytes, in the structured content)", bytes.len())
        }
    });
    let content = texts.chain([note]).map(ContentBlock::text).collect();
    let mut answer = match invocation.status {
        InvocationStatus::Succeeded | InvocationStatus::Paused => CallToolResult::success(content),
        _ => CallToolResult::error(content),
    };
    answer.structured_content = Some(json!(invocation.report(result.map(|result| json!(result)))));
    answer
}
