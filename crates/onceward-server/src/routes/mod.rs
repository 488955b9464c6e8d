//! The routes. A handler's doc comment is its text in the OpenAPI document.

mod agents;
mod caller;
mod events;
mod freezes;
mod grants;
mod invocations;
mod ledger;
mod mandates;
mod operations;
mod public;
mod sessions;
mod tasks;
mod ways_out;
mod workspaces;

use std::sync::Arc;

use axum::{
    Router,
    http::{
        Method,
        header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS},
    },
    middleware,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use onceward_core::Code;
use onceward_runtime::{Runtime, router::AgentRouter};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;

use crate::{
    Credentials, Metrics, Node, console, gateway, limits::Gate, mcp, metrics, openapi,
    problem::Refusal, socket,
};

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) agents: Arc<AgentRouter>,
    pub(crate) credentials: Credentials,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) gate: Gate,
    pub(crate) has_tls: bool,
    document: utoipa::openapi::OpenApi,
}

pub(crate) fn router(node: Node, has_tls: bool) -> Router {
    let Node { runtime, agents, credentials, metrics, limits } = node;
    let mut guarded = OpenApiRouter::with_openapi(openapi::Frame::openapi())
        .merge(agents::routes())
        .merge(workspaces::routes())
        .merge(invocations::routes())
        .merge(tasks::routes())
        .merge(sessions::routes())
        .merge(mandates::routes())
        .merge(events::routes())
        .merge(caller::routes())
        .merge(freezes::routes())
        .merge(ways_out::routes())
        .merge(grants::routes())
        .merge(ledger::routes())
        .merge(operations::routes());
    openapi::require_token(guarded.get_openapi_mut());
    let (router, mut document) = guarded.merge(public::routes()).split_for_parts();
    openapi::describe_problems(&mut document);
    openapi::describe_events(&mut document);
    let gate = Gate::new(limits);
    router
        .merge(gateway::routes())
        .route("/v1/sessions/{id}/socket", get(socket::open))
        .merge(console::routes())
        .route("/metrics", get(metrics::scrape))
        .route("/mcp", post(mcp::answer))
        .fallback(no_such_route)
        .method_not_allowed_fallback(no_such_method)
        .layer(middleware::map_response(forbid_caching))
        .with_state(Arc::new(Shared {
            runtime,
            agents,
            credentials,
            metrics,
            gate,
            has_tls,
            document,
        }))
}

async fn no_such_route() -> Refusal {
    Code::NotFound.because("there is no such route; /openapi.json lists them").into()
}

async fn no_such_method(method: Method) -> Refusal {
    Code::MethodNotAllowed.because(format!("this route does not take {method}")).into()
}

async fn forbid_caching(response: Response) -> impl IntoResponse {
    ([(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff")], response)
}
