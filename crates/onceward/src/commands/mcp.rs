//! `onceward mcp`: the server's MCP endpoint, over standard input and output.
//!
//! Each request is passed on byte for byte, so the server alone judges it. The bridge adds the
//! token and the headers, and answers by itself only when the server does not.

use std::{
    collections::HashMap,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, OnceLock},
};

use clap::Args;
use onceward_client::{Client, Error, McpHeaders};
use rmcp::model::{CallToolResult, ContentBlock, ErrorData};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    task::{AbortHandle, JoinSet},
};

use super::{
    output::{Console, Failure},
    session::{self, connect},
};

/// Far above the server's limit, so that a call which is merely too large is told so.
const MAX_LINE_BYTES: u64 = 64 << 20;
const MAX_IN_FLIGHT: usize = 256;
const VERSION_IN_META: &str = "io.modelcontextprotocol/protocolVersion";

#[derive(Args)]
#[command(after_help = session::ENVIRONMENT)]
pub(crate) struct Bridge {
    /// Read the agent's token from this file
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl Bridge {
    pub(super) async fn run(self) -> ExitCode {
        match self.serve().await {
            Ok(()) => ExitCode::SUCCESS,
            Err(failure) => Console::default().finish(Err(failure)),
        }
    }

    /// Serves until the input ends and every request has its reply.
    async fn serve(self) -> Result<(), Failure> {
        let read_token = || session::token(self.token_file.as_deref());
        let mut token = read_token()?;
        let mut client = connect(Some(&token))?;
        let agreed_version = Arc::new(OnceLock::new());
        let mut input = BufReader::new(rmcp::transport::stdio().0);
        let mut calls = JoinSet::new();
        let mut open = HashMap::<Value, AbortHandle>::new();
        while let Some(line) = next_line(&mut input).await? {
            let message = serde_json::from_slice::<Message>(&line);
            // Hanging up is how HTTP says it.
            let withdrawn = message.as_ref().ok().and_then(Message::withdraws);
            withdrawn.and_then(|id| open.get(id)).inspect(|call| call.abort());
            // The bridge outlives a short-lived token, whose file is then replaced.
            if let Some(renewed) = read_token().ok().filter(|it| *it != token && !it.is_empty()) {
                (client, token) = (connect(Some(&renewed))?, renewed);
            }
            while calls.try_join_next().is_some() {}
            if calls.len() == MAX_IN_FLIGHT {
                calls.join_next().await;
            }
            let (client, agreed_version) = (client.clone(), agreed_version.clone());
            let id = message.as_ref().ok().and_then(|message| message.id.clone());
            let call = calls.spawn(async move {
                if let Some(reply) = relay(&client, &agreed_version, message, line).await {
                    // A client that has stopped reading is about to close the input too.
                    _ = writeln!(io::stdout().lock(), "{reply}");
                }
            });
            open.retain(|_, call| !call.is_finished());
            open.extend(id.map(|id| (id, call)));
        }
        while calls.join_next().await.is_some() {}
        Ok(())
    }
}

async fn next_line(input: &mut (impl AsyncBufReadExt + Unpin)) -> Result<Option<Vec<u8>>, Failure> {
    let fail = |why| Failure::usage(format!("standard input: {why}"), "Send one message a line.");
    let mut line = Vec::new();
    match input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await {
        Ok(0) => Ok(None),
        Ok(length) if length as u64 == MAX_LINE_BYTES => Err(fail("a line is over 64 MiB".into())),
        // Some shells begin what they pipe with a byte-order mark.
        Ok(_) => Ok(Some(line.strip_prefix(b"\xef\xbb\xbf").map(Vec::from).unwrap_or(line))),
        Err(error) => Err(fail(error.to_string())),
    }
}

/// As much of a message as its headers need.
#[derive(Deserialize)]
struct Message {
    id: Option<Value>,
    method: Option<String>,
    params: Option<Params>,
}

#[derive(Default, Deserialize)]
struct Params {
    #[serde(alias = "taskId", alias = "uri")]
    name: Option<String>,
    #[serde(rename = "_meta", default)]
    meta: Value,
    #[serde(rename = "requestId")]
    request: Option<Value>,
}

impl Message {
    fn withdraws(&self) -> Option<&Value> {
        let is_notice = self.method.as_deref() == Some("notifications/cancelled");
        self.params.as_ref().filter(|_| is_notice)?.request.as_ref()
    }
}

/// `agreed_version` is what `initialize` settled on, for clients that do not state it each time.
async fn relay(
    client: &Client,
    agreed_version: &OnceLock<String>,
    message: serde_json::Result<Message>,
    line: Vec<u8>,
) -> Option<Value> {
    let (id, method, params) = match message {
        Ok(Message { id: Some(id), method: Some(method), params }) => (id, method, params),
        // The server keeps no session for a notification to affect, and asks nothing.
        Ok(_) => return None,
        Err(_) if line.trim_ascii().is_empty() => return None,
        Err(error) => {
            // Without its id, the client would wait for a reply until it gives up.
            let (id, error) = match serde_json::from_slice::<Value>(&line) {
                Ok(it) => {
                    (it.get("id").cloned(), ErrorData::invalid_request(error.to_string(), None))
                }
                Err(_) => (None, ErrorData::parse_error(error.to_string(), None)),
            };
            return Some(json!({ "jsonrpc": "2.0", "id": id, "error": error }));
        }
    };
    let Params { name, meta, .. } = params.unwrap_or_default();
    let stated_version = meta.get(VERSION_IN_META).and_then(Value::as_str);
    let agreed = agreed_version.get().filter(|_| method != "initialize").map(String::as_str);
    let protocol_version = stated_version.or(agreed);
    let headers = McpHeaders { protocol_version, method: &method, name: name.as_deref() };
    let calls_an_agent = headers.calls_an_agent();
    Some(match client.mcp(headers, line).await {
        Ok(mut reply) => {
            if let Some(version) = reply.pointer("/result/protocolVersion").and_then(Value::as_str)
            {
                agreed_version.get_or_init(|| version.into());
            }
            // A request that the server could not read is answered without its id.
            reply.as_object_mut()?.insert("id".into(), id);
            reply
        }
        // Clients show a tool's error to the model, and may keep a protocol error from it.
        Err(error) if method == "tools/call" => {
            let mut result =
                CallToolResult::error(vec![ContentBlock::text(advice(&error, calls_an_agent))]);
            result.result_type = result.result_type.filter(|_| stated_version.is_some());
            json!({ "jsonrpc": "2.0", "id": id, "result": result })
        }
        Err(error) => {
            let error = ErrorData::internal_error(format!("Onceward: {error}"), None);
            json!({ "jsonrpc": "2.0", "id": id, "error": error })
        }
    })
}

fn advice(error: &Error, calls_an_agent: bool) -> String {
    let next = match error {
        _ if error.leaves_doubt() && calls_an_agent => {
            "The agent may have acted, so do not repeat the call. Your user can see what it did \
             with `onceward agent invocations`."
        }
        _ if error.leaves_doubt() => {
            "The call may have arrived. Repeating the identical call is safe, and tells you its \
             outcome: do that before any other change, and do not use a new key."
        }
        Error::Problem(problem) => &format!("This call did nothing. {}", problem.next_step),
        _ => {
            "This call did nothing. Ask your user to check that Onceward is running at \
             ONCEWARD_URL. Repeating the identical call is safe."
        }
    };
    format!("Onceward: {error}. {next}")
}
