//! rmcp's client, in whichever generation of the protocol the server speaks.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use rmcp::{
    RoleClient, ServiceError,
    model::{
        CallToolRequest, CallToolRequestParams, ClientCapabilities, ClientConfig, ClientRequest,
        ErrorCode, ErrorData, Implementation, ListToolsRequest, PaginatedRequestParams,
        ProtocolVersion,
    },
    service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Listed, Listing, Location, link::Fault, wire::Wire};

const MAX_PAGES: usize = 50;

/// Serves any number of requests at once. It offers the server no sampling, elicitation or roots.
pub(super) struct Session {
    client: RunningService<RoleClient, ClientConfig>,
    is_outdated: Arc<AtomicBool>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error("the server answered with the JSON-RPC error {}", .0.code.0)]
    Error(ErrorData),
}

impl Session {
    pub(super) async fn open(location: &Location, call_limit: Duration) -> Result<Self, Failure> {
        let latest = || vec![ProtocolVersion::LATEST];
        let either =
            ClientLifecycleMode::Auto { preferred_versions: latest(), legacy_version: None };
        let wire = Wire::to(location, call_limit)?;
        match Self::greet(wire.clone(), either).await {
            Ok(session) => Ok(session),
            // A slow starter finds both greetings waiting and holds to the newer one, which rmcp
            // has given up on. Starting it again would only take as long again.
            Err(Failure::Error(error)) if error.code == ErrorCode::UNSUPPORTED_PROTOCOL_VERSION => {
                let newer = ClientLifecycleMode::Discover { preferred_versions: latest() };
                Self::greet(wire, newer).await
            }
            // Some older servers answer the newer greeting with an HTTP error, or by exiting.
            Err(_) => {
                drop(wire);
                Self::greet(Wire::to(location, call_limit)?, ClientLifecycleMode::Initialize).await
            }
        }
    }

    async fn greet(wire: Wire, mode: ClientLifecycleMode) -> Result<Self, Failure> {
        let is_outdated = wire.inbox.is_outdated.clone();
        let identity = Implementation::new("onceward", env!("CARGO_PKG_VERSION"));
        let client = ClientConfig::new(ClientCapabilities::default(), identity)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
            .serve_with_lifecycle(wire, mode);
        let client = client.await.map_err(|error| match error {
            ClientInitializeError::TransportError { error, .. } => {
                Fault::within(&*error.error).into()
            }
            ClientInitializeError::JsonRpcError(error) => Failure::Error(error),
            _ => Fault::Malformed("is not a handshake of a known MCP version").into(),
        })?;
        Ok(Self { client, is_outdated })
    }

    /// Whether the server has changed its tools, or failed, since [`Self::list`] last began.
    pub(super) fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }

    pub(super) fn has_handshake(&self) -> bool {
        self.client.peer_info().is_none_or(|server| server.protocol_version.has_initialize())
    }

    pub(super) async fn list(&self) -> Result<Listing, Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Page {
            tools: Vec<Listed>,
            next_cursor: Option<String>,
        }

        self.is_outdated.store(false, Ordering::Relaxed);
        let (mut tools, mut cursor) = (BTreeMap::new(), None);
        for _ in 0..MAX_PAGES {
            let params = PaginatedRequestParams::default().with_cursor(cursor);
            let page = self.request(ListToolsRequest::with_param(params).into()).await?;
            let page = Page::deserialize(page).map_err(|_| Fault::Malformed("lists no tools"))?;
            for tool in page.tools {
                if tools.insert(tool.name.clone(), tool).is_some() {
                    return Err(Fault::Malformed("lists a tool twice").into());
                }
            }
            cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
            if cursor.is_none() {
                return Ok(tools);
            }
        }
        Err(Fault::Malformed("lists tools without end").into())
    }

    /// One request and no more: rmcp's `call_tool` calls again when the server asks for input.
    pub(super) async fn call(&self, params: CallToolRequestParams) -> Result<Value, Failure> {
        self.request(CallToolRequest::new(params).into()).await
    }

    async fn request(&self, request: ClientRequest) -> Result<Value, Failure> {
        match self.client.send_request(request).await {
            Ok(result) => Ok(json!(result)),
            Err(ServiceError::McpError(error)) => Err(Failure::Error(error)),
            Err(ServiceError::TransportSend(error)) => Err(Fault::within(&*error.error).into()),
            Err(_) => Err(Fault::Lost("the session ended".into()).into()),
        }
    }
}
