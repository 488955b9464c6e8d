//! The MCP endpoint, for a program that passes messages on without reading their arguments.

use std::time::Duration;

use onceward_core::agents::TOOL_PREFIX;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use serde_json::Value;

use crate::{Client, Error, agents::INVOCATION_LIMIT};

/// More than the server holds a call for, and less than MCP clients wait.
const REPLY_LIMIT: Duration = Duration::from_secs(50);

/// What MCP over HTTP repeats in headers, for gateways that do not read bodies.
pub struct McpHeaders<'a> {
    pub protocol_version: Option<&'a str>,
    pub method: &'a str,
    /// The tool or task that the request is about.
    pub name: Option<&'a str>,
}

impl McpHeaders<'_> {
    /// Such a call lasts as long as the agent takes, and is not safe to repeat.
    pub fn calls_an_agent(&self) -> bool {
        self.name.is_some_and(|name| name.starts_with(TOOL_PREFIX))
    }
}

impl Client {
    /// Sends one JSON-RPC request as it is, and gives the reply, which may be a JSON-RPC error.
    pub async fn mcp(&self, headers: McpHeaders<'_>, message: Vec<u8>) -> Result<Value, Error> {
        let mut request = (self.http.post(format!("{}/mcp", self.url())))
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json, text/event-stream");
        let limit = if headers.calls_an_agent() { INVOCATION_LIMIT } else { REPLY_LIMIT };
        let McpHeaders { protocol_version, method, name } = headers;
        for (header, text) in [
            ("mcp-protocol-version", protocol_version),
            ("mcp-method", Some(method)),
            ("mcp-name", name),
        ] {
            // Text that cannot be a header names nothing real, and the server will say so.
            if let Some(Ok(value)) = text.map(HeaderValue::from_str) {
                request = request.header(header, value);
            }
        }
        let reply = self.receive(request.body(message).timeout(limit)).await?;
        let message = serde_json::from_slice::<Value>(&reply.body).ok();
        message.filter(|it| it.get("jsonrpc").is_some()).ok_or_else(|| self.refusal(&reply))
    }
}
