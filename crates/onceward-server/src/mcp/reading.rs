//! Onceward's own tools. They only read: none reviews an operation or issues a grant.

use onceward_core::{Reason, Uuid, api::TargetFilter, json, scope::Target};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

pub(super) const GRANTS: &str = "onceward_grants";
pub(super) const TARGETS: &str = "onceward_targets";
pub(super) const FOLLOW: &str = "onceward_follow";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Targets {
    enrollment: Option<String>,
    target: Option<Target>,
    cursor: Option<u32>,
}

impl From<Targets> for TargetFilter {
    fn from(Targets { enrollment, target, cursor }: Targets) -> Self {
        let target = target.map(|target| json!(target).to_string());
        Self { enrollment, target, cursor, limit: None }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Follow {
    pub(super) operation_id: Uuid,
    pub(super) wait_seconds: Option<u64>,
}

pub(super) fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, Reason> {
    json::parse(Value::from(arguments).to_string().as_bytes())
}

pub(super) fn tools() -> [Tool; 3] {
    let grants = "Shows who you are and your live grants: what each allows, its budget, what it \
        has spent and when it expires.";
    let targets = "Shows the targets that your grants reach, each with its present value and any \
        operation that holds it.";
    let follow = "Waits for an operation that is pending, and gives its outcome and result. It \
        never runs anything again, so it is always safe.";
    let target_filter = json!({
        "enrollment": { "type": "string", "description": "Only the targets of this enrollment." },
        "target": {
            "type": "object", "additionalProperties": { "type": "string" },
            "description": "Only targets with these values. Give one for each `*` to read it.",
        },
        "cursor": { "type": "integer", "description": "The last page's `nextCursor`." },
    });
    let operation = json!({
        "operationId": { "type": "string", "description": "The id that an earlier call gave." },
        "waitSeconds": { "type": "integer", "description": "0 to 20; 20 if it is left out." },
    });
    [
        tool(GRANTS, grants, &json!({}), &[]),
        tool(TARGETS, targets, &target_filter, &[]),
        tool(FOLLOW, follow, &operation, &["operationId"]),
    ]
}

pub(super) fn tool(
    name: &'static str,
    text: &'static str,
    properties: &Value,
    required: &[&str],
) -> Tool {
    let schema = json!({
        "type": "object", "properties": properties, "required": required,
        "additionalProperties": false,
    });
    let annotations = ToolAnnotations::new().read_only(true).open_world(name == TARGETS);
    Tool::new(name, text, rmcp::model::object(schema)).with_annotations(annotations)
}
