//! The tools of MCP servers.

use std::sync::Arc;

use onceward_sandbox::mcp::{Caller, McpError, Tool};
use serde_json::Value;

use crate::run::{Args, Category, Failure, Step};

pub(crate) async fn call(
    step: &Step,
    server: &str,
    tool: &str,
    args: Args,
) -> Result<Value, Failure> {
    let result = step.services().mcp.call(&caller(step), server, tool, args).await;
    result.map_err(|error| failure(&format!("`mcp:{server}/{tool}`"), error))
}

pub(crate) async fn list(step: &Step, server: &str) -> Result<Vec<Tool>, Failure> {
    let tools = step.services().mcp.tools(&caller(step), server).await;
    tools.map_err(|error| failure(&format!("`mcp:{server}`"), error))
}

fn caller(step: &Step) -> Caller<'_> {
    let launcher = step.services().launcher;
    Caller { boundary: step.boundary(), witness: Arc::new(step.clone()), launcher }
}

fn failure(subject: &str, error: McpError) -> Failure {
    let is_lost = matches!(error, McpError::Lost(_));
    let (code, is_transient) = match error {
        McpError::Sink(error) => return error.into(),
        McpError::Setup(_) => ("NIKA-MCP-001", false),
        McpError::Unreachable(_) => ("NIKA-MCP-001", true),
        McpError::Failed(_) | McpError::Lost(_) => ("NIKA-MCP-002", false),
        McpError::UnknownTool => {
            return Failure::new(
                "NIKA-INVOKE-001",
                Category::Validation,
                format!("{subject}: {error}"),
            );
        }
    };
    Failure::new(code, Category::Tool, format!("{subject}: {error}"))
        .transient(is_transient)
        .unsettled(is_lost)
}
