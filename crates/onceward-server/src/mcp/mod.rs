//! `POST /mcp`: the runtime as MCP tools.
//!
//! There are no sessions. Each request gets a handler of its own, which knows only its caller, so
//! any node serves any request.

mod agents;
mod arguments;
mod catalog;
mod description;
mod handler;
mod outcome;
mod profiles;
mod reading;

use std::sync::{Arc, OnceLock};

use axum::{
    body::Body,
    extract::{Request, State},
    response::IntoResponse,
};
use onceward_core::{Code, Reason, json, scope::Input};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use self::handler::Handler;
use crate::{
    calling::Carried,
    extract::{self, Caller},
    problem::Reply,
    routes::App,
};

/// The only web pages that may call. Clients that are not browsers send no `Origin`.
const ORIGINS: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

pub(crate) async fn answer(
    carried: Carried,
    Caller(caller): Caller,
    State(app): State<App>,
    request: Request,
) -> Reply<impl IntoResponse> {
    let (head, body) = request.into_parts();
    let body = extract::read(body).await?;
    let (arguments, overload) = (strict_arguments(&body), Arc::new(OnceLock::new()));
    // rmcp runs the handler in a task of its own, which would outlive a caller who hangs up.
    let hung_up = CancellationToken::new();
    let _until_the_reply = hung_up.clone().drop_guard();
    let handler = Handler {
        runtime: app.runtime.clone(),
        agents: app.agents.clone(),
        caller,
        carried: carried.without_visit(),
        hung_up,
        arguments,
        overload: overload.clone(),
    };
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_allowed_origins(ORIGINS)
        // A page that rebinds a name to this host has neither a token nor an allowed `Origin`.
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config);
    let response = service.handle(Request::from_parts(head, Body::from(body))).await;
    overload.get().map_or(Ok(response), |reason| Err(reason.clone().into()))
}

/// Reads a call's arguments as they were written, since rmcp drops duplicates and rounds numbers.
fn strict_arguments(message: &[u8]) -> Result<Input, Reason> {
    #[derive(Deserialize)]
    struct Message {
        params: Params,
    }
    #[derive(Deserialize)]
    struct Params {
        arguments: Option<Box<RawValue>>,
    }

    let Message { params } = serde_json::from_slice(message)
        .map_err(|error| Code::MalformedJson.because(error.to_string()))?;
    let Some(arguments) = params.arguments else { return Ok(Input::new()) };
    json::parse(arguments.get().as_bytes())
}
