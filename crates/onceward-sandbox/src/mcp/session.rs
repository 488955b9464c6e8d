//! rmcp's client, with everything switched off that would send a call again.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientCapabilities, ClientConfig,
    Implementation, ProtocolVersion,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, Peer, RunningService,
};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransport, StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{DynamicTransportError, Transport};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::config::Location;
use super::program::{LatestCaller, Running};
use super::{Caller, McpError, Tool};
use crate::http::client::{once_only, root_cause};

const MAX_MESSAGE_BYTES: usize = 16 << 20;
const MAX_PAGES: usize = 50;
/// For starting and shaking hands, and again for listing tools.
const SETUP_LIMIT: Duration = Duration::from_secs(60);
const CALL_LIMIT: Duration = Duration::from_secs(3600);
const CLOSE_LIMIT: Duration = Duration::from_secs(2);

type Client = RunningService<RoleClient, ClientConfig>;

/// Serves any number of calls at once. It offers the server no sampling, elicitation or roots.
pub(super) struct Session {
    peer: Peer<RoleClient>,
    client: Mutex<Option<Client>>,
    program: Mutex<Option<Running>>,
    witness: Arc<LatestCaller>,
    /// The tools that the server last listed.
    listed: Mutex<HashSet<String>>,
    is_broken: AtomicBool,
}

impl Session {
    pub(super) async fn open(location: &Location, caller: &Caller<'_>) -> Result<Self, McpError> {
        let preferred_versions = vec![ProtocolVersion::LATEST];
        let either = ClientLifecycleMode::Auto { preferred_versions, legacy_version: None };
        let open = async {
            match Self::greet(location, caller, either).await {
                // Some older servers answer the newer greeting with an HTTP error, or by exiting.
                Err(McpError::Unreachable(_)) => {
                    Self::greet(location, caller, ClientLifecycleMode::Initialize).await
                }
                opened => opened,
            }
        };
        timeout(SETUP_LIMIT, open).await.map_err(|_| McpError::Unreachable(silent(SETUP_LIMIT)))?
    }

    async fn greet(
        location: &Location,
        caller: &Caller<'_>,
        mode: ClientLifecycleMode,
    ) -> Result<Self, McpError> {
        let witness = Arc::new(LatestCaller(Arc::clone(&caller.witness).into()));
        let (client, program) = match location {
            Location::Program(program) => {
                let (running, output, input) = program.start(caller, Arc::clone(&witness)).await?;
                let pipes = AsyncRwTransport::new_client(output, input);
                (
                    shake_hands(pipes.with_max_line_length(MAX_MESSAGE_BYTES), mode).await,
                    Some(running),
                )
            }
            Location::Remote { url, headers } => {
                let http =
                    once_only().build().map_err(|it| McpError::Unreachable(root_cause(it)))?;
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .custom_headers(headers.clone())
                    .max_json_response_size(MAX_MESSAGE_BYTES)
                    .max_sse_event_size(MAX_MESSAGE_BYTES)
                    .reinit_on_expired_session(false);
                (
                    shake_hands(StreamableHttpClientTransport::with_client(http, config), mode)
                        .await,
                    None,
                )
            }
        };
        match client {
            Ok(client) => Ok(Self {
                peer: client.peer().clone(),
                client: Some(client).into(),
                program: program.into(),
                witness,
                listed: Mutex::default(),
                is_broken: false.into(),
            }),
            Err(why) => Err(McpError::Unreachable(ending(program).await.unwrap_or(why))),
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        !self.is_broken.load(Ordering::Relaxed) && !self.peer.is_transport_closed()
    }

    pub(super) fn serve(&self, caller: &Caller<'_>) {
        *self.witness.0.lock() = Arc::clone(&caller.witness);
    }

    pub(super) async fn list(&self) -> Result<Vec<Tool>, McpError> {
        let tools =
            match timeout(SETUP_LIMIT, self.peer.list_all_tools_with_max_pages(MAX_PAGES)).await {
                Ok(Ok(tools)) => tools.items,
                Ok(Err(error)) => return Err(McpError::Unreachable(self.broken_by(error).await)),
                Err(_) => return Err(McpError::Unreachable(silent(SETUP_LIMIT))),
            };
        *self.listed.lock() = tools.iter().map(|tool| tool.name.to_string()).collect();
        let tool = |tool: rmcp::model::Tool| Tool {
            name: tool.name.into_owned(),
            description: tool.description.unwrap_or_default().into_owned(),
            schema: Arc::unwrap_or_clone(tool.input_schema).into(),
        };
        Ok(tools.into_iter().map(tool).collect())
    }

    pub(super) async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
    ) -> Result<Value, McpError> {
        let is_listed = self.listed.lock().contains(tool);
        if !is_listed && !self.list().await?.iter().any(|listed| listed.name == tool) {
            return Err(McpError::UnknownTool);
        }
        // rmcp's `call_tool` would call again when the server asks for input.
        let params = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        match timeout(CALL_LIMIT, self.peer.call_tool_once(params)).await {
            Ok(Ok(CallToolResponse::Complete(result))) => output(result),
            Ok(Ok(_)) => {
                Err(McpError::Failed("it wants more input, which a run cannot give".into()))
            }
            Ok(Err(ServiceError::McpError(error))) => Err(McpError::Failed(error.message.into())),
            Ok(Err(error)) => Err(McpError::Lost(self.broken_by(error).await)),
            Err(_) => Err(McpError::Lost(silent(CALL_LIMIT))),
        }
    }

    pub(super) async fn close(&self) {
        let (client, program) = (self.client.lock().take(), self.program.lock().take());
        if let Some(mut client) = client {
            _ = client.close_with_timeout(CLOSE_LIMIT).await;
        }
        ending(program).await;
    }

    /// Leaves the next call to a new session, and says what went wrong with this one.
    async fn broken_by(&self, error: ServiceError) -> String {
        self.is_broken.store(true, Ordering::Relaxed);
        match error {
            ServiceError::TransportClosed => {
                let program = self.program.lock().take();
                ending(program).await.unwrap_or_else(|| "the session ended".into())
            }
            ServiceError::TransportSend(error) => describe(error),
            other => other.to_string(),
        }
    }
}

async fn shake_hands(
    transport: impl Transport<RoleClient> + 'static,
    mode: ClientLifecycleMode,
) -> Result<Client, String> {
    let identity = Implementation::new("onceward", env!("CARGO_PKG_VERSION"));
    let client = ClientConfig::new(ClientCapabilities::default(), identity)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    client.serve_with_lifecycle(transport, mode).await.map_err(|error| match error {
        ClientInitializeError::TransportError { error, .. } => describe(error),
        other => other.to_string(),
    })
}

async fn ending(program: Option<Running>) -> Option<String> {
    program?.ending().await
}

/// Without the server's URL, which can hold a key.
fn describe(DynamicTransportError { error, .. }: DynamicTransportError) -> String {
    match error.downcast::<StreamableHttpError<reqwest::Error>>().map(|error| *error) {
        Ok(StreamableHttpError::Client(error)) => root_cause(error),
        Ok(error) => error.to_string(),
        Err(error) => error.to_string(),
    }
}

fn silent(limit: Duration) -> String {
    format!("it did not answer in {limit:?}")
}

fn output(result: CallToolResult) -> Result<Value, McpError> {
    let texts = result.content.iter().map(|block| Some(block.as_text()?.text.as_str()));
    let text = texts.collect::<Option<Vec<_>>>().map(|texts| texts.join("\n"));
    if result.is_error == Some(true) {
        return Err(McpError::Failed(text.unwrap_or_else(|| "it gave no reason in words".into())));
    }
    Ok(result
        .structured_content
        .or(text.map(Value::String))
        .unwrap_or_else(|| json!(result.content)))
}
