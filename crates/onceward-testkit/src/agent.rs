//! An A2A 1.0 agent for the faults that no real one makes on request.

use std::{
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    task::{Context, Poll},
};

use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response};
use http_body_util::BodyExt;
use hyper::body::Frame;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use crate::{
    Answer, eventually,
    server::{Reply, Server},
    unique,
};

const PREFIX: &str = "/teams/blue";

/// It lives under a path prefix. The first word of a message says what it does:
///
/// | Word | Does |
/// |---|---|
/// | `echo` | completes, with the message's text in two chunks of one artifact |
/// | `say` | answers with a message, and no task |
/// | `wait` | works until [`Self::release`], then does the same as `echo`, or as `ask` if that follows |
/// | `flood` | sends chunks of 64 KiB for as long as they are taken |
/// | `heavy` | sends chunks of 30,000 JSON values for as long as they are taken |
/// | `ask`, `fail` | ends in INPUT_REQUIRED or FAILED |
/// | `cut` | stops cleanly after its artifact, still working |
/// | `error`, `garbage`, `busy`, `redirect` | a JSON-RPC error, no JSON, HTTP 503 or HTTP 307 |
/// | `drop` | closes the connection |
pub struct FaultyAgent {
    server: Server,
    state: Arc<State>,
}

#[derive(Clone, Debug)]
pub struct AgentRequest {
    pub headers: HeaderMap,
    pub body: Value,
}

struct State {
    card: Mutex<Value>,
    proof: Mutex<String>,
    requests: Mutex<Vec<AgentRequest>>,
    flooded: AtomicUsize,
    released: watch::Sender<bool>,
}

impl FaultyAgent {
    pub fn start() -> Self {
        let state = Arc::new(State {
            card: Mutex::default(),
            proof: Mutex::default(),
            requests: Mutex::default(),
            flooded: AtomicUsize::new(0),
            released: watch::Sender::new(false),
        });
        let shared = state.clone();
        let agent = Self {
            server: Server::start(None, move |request| shared.clone().handle(request)),
            state,
        };
        *agent.state.card.lock() = json!({
            "name": "Faulty", "description": "Breaks on request.", "version": "1.0.0",
            "supportedInterfaces": [{ "url": agent.url(), "protocolBinding": "JSONRPC", "protocolVersion": "1.0" }],
            "capabilities": { "streaming": true },
            "defaultInputModes": ["text/plain"], "defaultOutputModes": ["text/plain"],
            "skills": [{ "id": "echo", "name": "Echo", "description": "Repeats.", "tags": ["testing"] }],
        });
        agent
    }

    pub fn url(&self) -> String {
        format!("{}{PREFIX}", self.server.origin())
    }

    /// Gives the card as it then is.
    pub fn edit_card(&self, edit: impl FnOnce(&mut Value)) -> Value {
        let mut card = self.state.card.lock();
        edit(&mut card);
        card.clone()
    }

    pub fn prove(&self, text: &str) {
        *self.state.proof.lock() = text.into();
    }

    pub fn release(&self) {
        self.state.released.send_replace(true);
    }

    /// How many chunks of `flood` have been taken.
    pub fn flooded(&self) -> usize {
        self.state.flooded.load(Ordering::Relaxed)
    }

    pub async fn stop(&self) {
        self.server.stop().await;
    }

    /// The JSON-RPC requests so far whose method starts with `method`.
    pub fn requests(&self, method: &str) -> Vec<AgentRequest> {
        let is_wanted = |it: &&AgentRequest| {
            it.body["method"].as_str().is_some_and(|it| it.starts_with(method))
        };
        self.state.requests.lock().iter().filter(is_wanted).cloned().collect()
    }

    /// Waits for the request that an invocation makes.
    pub async fn request_of(&self, invocation: &str) -> AgentRequest {
        let find = async || {
            self.requests("Send")
                .into_iter()
                .find(|it| it.header("onceward-invocation") == invocation)
        };
        eventually("the agent is called", find).await
    }
}

impl AgentRequest {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().expect("a header is text"))
    }

    pub fn credential(&self) -> &str {
        self.header("authorization").trim_start_matches("Bearer ")
    }
}

impl State {
    async fn handle(self: Arc<Self>, request: Request<Bytes>) -> Reply {
        let plain = |status, text: String| Some(Answer::status(status).body(text).response());
        if request.method() == Method::GET {
            return match request.uri().path().strip_prefix(PREFIX) {
                Some("/.well-known/agent-card.json") => plain(200, self.card.lock().to_string()),
                Some("/.well-known/onceward-challenge") => plain(200, self.proof.lock().clone()),
                _ => plain(404, String::new()),
            };
        }
        let body: Value = serde_json::from_slice(request.body()).ok()?;
        self.requests
            .lock()
            .push(AgentRequest { headers: request.headers().clone(), body: body.clone() });
        let message = &body["params"]["message"];
        let text = message["parts"][0]["text"].as_str().unwrap_or("cancel").to_owned();
        let task = message["taskId"].as_str().map_or_else(|| unique("upstream-task"), String::from);
        let context =
            message.get("contextId").cloned().unwrap_or_else(|| unique("upstream-context").into());
        let turn = Turn { id: body["id"].clone(), task, context, text };
        match turn.word() {
            "drop" => None,
            "garbage" => plain(200, format!("<html>{}</html>", turn.text)),
            "busy" => plain(503, turn.text),
            "redirect" => {
                Response::builder().status(307).header("location", PREFIX).body(<_>::default()).ok()
            }
            "error" => {
                let error = json!({ "code": -32603, "message": turn.text });
                plain(200, json!({ "jsonrpc": "2.0", "id": turn.id, "error": error }).to_string())
            }
            "say" => plain(200, turn.reply(json!({ "message": turn.message() }))),
            _ if body["method"] == "SendStreamingMessage" => {
                let (sender, receiver) = mpsc::channel(1);
                tokio::spawn(async move { self.stream(&turn, &sender).await });
                Response::builder()
                    .header("content-type", "text/event-stream")
                    .body(Events(receiver).boxed())
                    .ok()
            }
            word => {
                self.pause_for(word).await;
                let artifacts = json!([{ "artifactId": "a", "parts": [{ "text": turn.text }] }]);
                let task = json!({ "id": turn.task, "contextId": turn.context, "status": turn.last_status(), "artifacts": artifacts });
                plain(200, turn.reply(json!({ "task": task })))
            }
        }
    }

    async fn pause_for(&self, word: &str) {
        _ = self.released.subscribe().wait_for(|released| *released || word != "wait").await;
    }

    async fn stream(&self, turn: &Turn, sender: &mpsc::Sender<Bytes>) -> Option<()> {
        let send = async |result| {
            sender.send(format!("data: {}\r\n\r\n", turn.reply(result)).into()).await.ok()
        };
        let chunk = |text: &str, append: bool| {
            let artifact = json!({ "artifactId": "a", "parts": [{ "text": text }] });
            json!({ "artifactUpdate": { "taskId": turn.task, "contextId": turn.context, "artifact": artifact, "append": append } })
        };
        let working = json!({ "state": "TASK_STATE_WORKING" });
        send(json!({ "task": { "id": turn.task, "contextId": turn.context, "status": working } }))
            .await?;
        self.pause_for(turn.word()).await;
        while turn.word() == "flood" {
            send(chunk(&"x".repeat(64 << 10), true)).await?;
            self.flooded.fetch_add(1, Ordering::Relaxed);
        }
        while turn.word() == "heavy" {
            let mut update = chunk("", true);
            update["artifactUpdate"]["metadata"] = json!({ "zeros": vec![0; 30_000] });
            send(update).await?;
        }
        let (first, rest) = turn.text.split_at(turn.word().len());
        send(chunk(first, false)).await?;
        send(chunk(rest, true)).await?;
        let update =
            json!({ "taskId": turn.task, "contextId": turn.context, "status": turn.last_status() });
        send(json!({ "statusUpdate": update })).await
    }
}

struct Turn {
    id: Value,
    task: String,
    context: Value,
    text: String,
}

impl Turn {
    fn word(&self) -> &str {
        self.text.split(' ').next().unwrap_or_default()
    }

    fn reply(&self, result: Value) -> String {
        json!({ "jsonrpc": "2.0", "id": self.id, "result": result }).to_string()
    }

    fn message(&self) -> Value {
        json!({ "messageId": "m", "role": "ROLE_AGENT", "contextId": self.context, "parts": [{ "text": self.text }] })
    }

    fn last_status(&self) -> Value {
        match if self.text == "wait ask" { "ask" } else { self.word() } {
            "ask" => json!({ "state": "TASK_STATE_INPUT_REQUIRED", "message": self.message() }),
            "fail" => json!({ "state": "TASK_STATE_FAILED", "message": self.message() }),
            "cut" => json!({ "state": "TASK_STATE_WORKING" }),
            "cancel" => json!({ "state": "TASK_STATE_CANCELED" }),
            _ => json!({ "state": "TASK_STATE_COMPLETED" }),
        }
    }
}

struct Events(mpsc::Receiver<Bytes>);

impl hyper::body::Body for Events {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        self.0.poll_recv(context).map(|bytes| bytes.map(Frame::data).map(Ok))
    }
}
