//! Calling an installed agent, and reading what came of it.

use axum::{
    Json,
    body::Body,
    extract::State,
    response::{IntoResponse, Response, sse::Event},
};
use futures_util::{Stream, StreamExt, stream};
use onceward_core::{
    Uuid,
    agents::{
        Invocation, InvocationFilter, InvocationReport, InvocationRequest, InvocationStatus, Route,
        TraceItem,
    },
    api::Page,
};
use onceward_runtime::router::{Delivery, Ending, Outgoing};
use serde::Deserialize;
use serde_json::json;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{App, workspaces::Within};
use crate::{
    calling::{self, Carried, Step},
    extract::{self, Caller, Empty, Filter, Id, Names},
    problem::{Refusal, Reply},
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(invoke, list_invocations))
        .routes(routes!(get_invocation))
        .routes(routes!(cancel_invocation))
        .routes(routes!(get_trace))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct TraceFilter {
    cursor: Option<Uuid>,
}

/// Call an installed agent
///
/// The call is made once, and its result is not stored. Hanging up cancels it. A problem document
/// that has an `invocationId` is about a call that was made, so the agent may have acted.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/invocations", tag = "invocations", params(Within),
    request_body = InvocationRequest,
    responses(
        (
            status = OK,
            content((InvocationReport = "application/json"), (InvocationReport = "text/event-stream")),
            description = "It succeeded or paused. In a stream, only the last event says how it ended.",
        ),
        (status = FORBIDDEN, description = "The caller may not call it."),
        (status = CONFLICT, description = "It is disabled, suspended, frozen, over a limit or canceled."),
        (status = BAD_GATEWAY, description = "The agent failed, broke off or could not be reached."),
        (status = GATEWAY_TIMEOUT, description = "The agent did not finish in time."),
    ),
)]
async fn invoke(
    carried: Carried,
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Within { workspace }): Names<Within>,
    body: Body,
) -> Reply<Response> {
    let InvocationRequest { agent_id: agent, input, stream, timeout, budget } =
        extract::object(&calling::read(&app, body).await?)?;
    let delivery = if stream { Delivery::Stream } else { Delivery::Whole };
    let outgoing =
        carried.outgoing(Route { caller, workspace, agent }, calling::message(input)?, delivery);
    let call = app.agents.invoke(Outgoing { timeout, budget, ..outgoing }).await?;
    let (ids, begun) = (calling::ids(&call.invocation), call.invocation.report(None));
    if stream {
        return Ok(carried.stream(call, |steps| events(begun, steps)));
    }
    let Ending { invocation, result } =
        call.ending().await.map_err(|why| Refusal::of_invocation(why, begun))?;
    let report = invocation.report(result.map(|result| json!(result)));
    match invocation.reason.filter(|_| invocation.status != InvocationStatus::Paused) {
        Some(reason) => Err(Refusal::of_invocation(reason, report)),
        None => Ok((ids, Json(report)).into_response()),
    }
}

/// `accepted`, a `chunk` for each of the agent's events, and one that is named for the outcome.
fn events(begun: InvocationReport, steps: impl Stream<Item = Step>) -> impl Stream<Item = Event> {
    let accepted = stream::iter([begun.clone()]);
    let rest = steps.flat_map(move |step| {
        let chunk = |event| InvocationReport { result: Some(json!(event)), ..begun.clone() };
        stream::iter(match step {
            Step::Event(event) => vec![chunk(*event)],
            Step::End(Ok(ending)) => Vec::from_iter(
                ending.result.map(chunk).into_iter().chain([ending.invocation.report(None)]),
            ),
            Step::End(Err(reason)) => {
                vec![InvocationReport {
                    status: InvocationStatus::Interrupted,
                    reason: Some(reason),
                    ..begun.clone()
                }]
            }
        })
    });
    accepted.chain(rest).zip(stream::iter(0..)).map(|(report, sequence)| {
        let name = match report.status {
            InvocationStatus::Running if sequence == 0 => "accepted".into(),
            InvocationStatus::Running => "chunk".into(),
            ended => ended.to_string(),
        };
        let report = InvocationReport { sequence: Some(sequence), ..report };
        Event::default().event(name).data(json!(report).to_string())
    })
}

/// List a workspace's invocations
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/invocations", tag = "invocations",
    params(Within, InvocationFilter),
    responses(
        (status = OK, body = Page<Invocation>, description = "One page, newest first."),
        (status = FORBIDDEN, description = "The caller has no part in the workspace."),
    ),
)]
async fn list_invocations(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Within { workspace }): Names<Within>,
    Filter(filter): Filter<InvocationFilter>,
) -> Reply<Json<Page<Invocation>>> {
    Ok(Json(app.agents.invocations(&caller, &workspace, filter).await?))
}

/// Read an invocation's record
#[utoipa::path(
    get, path = "/v1/invocations/{id}", tag = "invocations", params(Id),
    responses((status = OK, body = Invocation, description = "The record, which has no payload.")),
)]
async fn get_invocation(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
) -> Reply<Json<Invocation>> {
    Ok(Json(app.agents.invocation(&caller, id).await?))
}

/// Cancel an invocation and all beneath it
///
/// Operations that were already claimed run to their true outcome.
#[utoipa::path(
    post, path = "/v1/invocations/{id}/cancel", tag = "invocations", params(Id), request_body = Empty,
    responses(
        (status = OK, body = Invocation, description = "The invocation, canceled now or earlier."),
        (status = FORBIDDEN, description = "The caller may not cancel it."),
        (status = CONFLICT, description = "It has ended in another way."),
    ),
)]
async fn cancel_invocation(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    _: Empty,
) -> Reply<Json<Invocation>> {
    Ok(Json(app.agents.cancel(&caller, id).await?))
}

/// Read a trace
#[utoipa::path(
    get, path = "/v1/traces/{id}", tag = "invocations", params(Id, TraceFilter),
    responses((status = OK, body = Page<TraceItem>, description = "Its invocations and operations, parents first.")),
)]
async fn get_trace(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Filter(TraceFilter { cursor }): Filter<TraceFilter>,
) -> Reply<Json<Page<TraceItem>>> {
    Ok(Json(app.agents.trace(&caller, id, cursor).await?))
}
