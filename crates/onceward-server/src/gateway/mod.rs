//! Each installed agent as an A2A 1.0 endpoint, over JSON-RPC.

mod card;
mod encode;

use a2a::{JsonRpcRequest, SendMessageRequest, error_code, methods};
use axum::{
    Json, Router,
    body::Body,
    extract::State,
    http::HeaderMap,
    response::{IntoResponse, Response, sse::Event},
    routing::{get, post},
};
use futures_util::StreamExt;
use onceward_core::{
    Code, Reason,
    agents::{Invocation, Route},
};
use onceward_runtime::router::{Call, Delivery};
use serde::Deserialize;
use serde_json::{Value, json};

use self::encode::Fault;
use crate::{
    calling::{self, Carried, Step},
    extract::{Caller, Names},
    problem::Reply,
    routes::App,
};

const AGENT: &str = "/v1/workspaces/{workspace}/agents/{agent}";
const CARD: &str = ".well-known/agent-card.json";

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route(&format!("{AGENT}/a2a"), post(answer))
        .route(&format!("{AGENT}/a2a/"), post(answer))
        .route(&format!("{AGENT}/a2a/{CARD}"), get(card::serve))
        // The official JavaScript client looks here, unless the URL that it is given ends in a slash.
        .route(&format!("{AGENT}/{CARD}"), get(card::serve))
}

async fn answer(
    carried: Carried,
    Caller(caller): Caller,
    State(app): State<App>,
    Names((workspace, agent)): Names<(String, String)>,
    headers: HeaderMap,
    body: Body,
) -> Reply<Response> {
    let request = match parse(&calling::read(&app, body).await?) {
        Ok(request) => request,
        Err(fault) => return fault.respond(a2a::JsonRpcId::Null),
    };
    let (id, route) = (request.id.clone(), Route { caller, workspace, agent });
    let answered = async {
        check_version(&headers, &request.method)?;
        Exchange { app, route, carried, request }.run().await
    };
    answered.await.or_else(|fault| fault.respond(id))
}

fn parse(body: &[u8]) -> Result<JsonRpcRequest, Fault> {
    let document: Value =
        serde_json::from_slice(body).map_err(|why| Fault::rpc(error_code::PARSE_ERROR, why))?;
    let request = JsonRpcRequest::deserialize(&document)
        .ok()
        .filter(|it| it.jsonrpc == "2.0" && document.is_object());
    request.ok_or_else(|| {
        Fault::rpc(error_code::INVALID_REQUEST, "expected one JSON-RPC 2.0 request with an id")
    })
}

/// With no header the standard assumes 0.3, but a method of 1.0 leaves no doubt.
fn check_version(headers: &HeaderMap, method: &str) -> Result<(), Fault> {
    let is_current = match headers.get(a2a::SVC_PARAM_VERSION).map(|value| value.as_bytes()) {
        Some(version) if !version.is_empty() => version == b"1.0" || version.starts_with(b"1.0."),
        _ => !method.contains('/'),
    };
    let refusal = || Fault::rpc(error_code::VERSION_NOT_SUPPORTED, "this endpoint speaks A2A 1.0");
    is_current.then_some(()).ok_or_else(refusal)
}

struct Exchange {
    app: App,
    route: Route,
    carried: Carried,
    request: JsonRpcRequest,
}

impl Exchange {
    async fn run(self) -> Result<Response, Fault> {
        let task = match self.request.method.as_str() {
            methods::SEND_MESSAGE => return self.send().await,
            methods::SEND_STREAMING_MESSAGE => return self.stream().await,
            methods::GET_TASK => self.task().await?,
            methods::CANCEL_TASK => self.cancel().await?,
            other => return Err(Fault::unserved(other)),
        };
        Ok(Json(encode::reply(self.request.id, Ok(json!(encode::task(&task))))).into_response())
    }

    fn message(&self) -> Result<SendMessageRequest, Fault> {
        let params = self.request.params.as_ref().unwrap_or(&Value::Null);
        let missing = || Code::MissingInput.because("params.message: there is none");
        calling::check_nothing_is_lost(
            params.get("message").ok_or_else(missing)?,
            "params.message",
        )?;
        let request: SendMessageRequest = serde_path_to_error::deserialize(params)
            .map_err(|why| Code::InvalidInput.because(format!("params.{why}")))?;
        if request
            .configuration
            .as_ref()
            .is_some_and(|it| it.task_push_notification_config.is_some())
        {
            return Err(Fault::unserved(methods::CREATE_PUSH_CONFIG));
        }
        Ok(request)
    }

    async fn call(&self, request: SendMessageRequest, delivery: Delivery) -> Result<Call, Fault> {
        let task = request.message.task_id.clone().filter(|id| !id.is_empty());
        let made = self
            .app
            .agents
            .invoke(self.carried.outgoing(self.route.clone(), request, delivery))
            .await;
        made.map_err(
            |reason| if task.is_some() { Fault::about_task(reason) } else { reason.into() },
        )
    }

    async fn send(self) -> Result<Response, Fault> {
        let request = self.message()?;
        let at_once =
            request.configuration.as_ref().is_some_and(|it| it.return_immediately == Some(true));
        let call =
            self.call(request, if at_once { Delivery::Detached } else { Delivery::Whole }).await?;
        let begun = call.invocation.clone();
        let answer = match at_once {
            true => Ok(json!({ "task": encode::task(&begun) })),
            false => encode::ending(&begun, call.ending().await, false),
        };
        Ok((calling::ids(&begun), Json(encode::reply(self.request.id, answer))).into_response())
    }

    async fn stream(self) -> Result<Response, Fault> {
        let call = self.call(self.message()?, Delivery::Stream).await?;
        let (id, begun, mut has_task) = (self.request.id, call.invocation.clone(), false);
        Ok(self.carried.stream(call, |steps| {
            steps.map(move |step| {
                let answer = match step {
                    Step::Event(event) => Ok(json!(event)),
                    Step::End(ending) => encode::ending(&begun, ending.map(|it| *it), has_task),
                };
                has_task = true;
                Event::default().data(json!(encode::reply(id.clone(), answer)).to_string())
            })
        }))
    }

    async fn task(&self) -> Result<Invocation, Fault> {
        let id = self.request.params.as_ref().and_then(|params| params.get("id")?.as_str());
        let id = id.ok_or_else(|| Code::MissingInput.because("params.id: there is none"))?;
        let found: Result<_, Reason> = match id.parse() {
            Ok(id) => self.app.agents.task(&self.route, id).await,
            Err(_) => Err(Code::NotFound.because("no task has that id")),
        };
        found.map_err(Fault::about_task)
    }

    async fn cancel(&self) -> Result<Invocation, Fault> {
        let canceled = self.app.agents.cancel(&self.route.caller, self.task().await?.id).await;
        canceled.map_err(|reason| match reason.code {
            Code::InvocationEnded => Fault::refusal(error_code::TASK_NOT_CANCELABLE, &reason, None),
            _ => reason.into(),
        })
    }
}
