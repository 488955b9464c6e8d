//! `/v1/mandates`.

use axum::{Json, extract::State, http::StatusCode, response::IntoResponse};
use onceward_core::{
    Code,
    api::{Justification, Page},
    profiles::{
        mandate::{Activity, Control, Mandate, MandateTerms},
        wire::{After, ComputeReport, Cursor, FeedItem, Inbox, Killed, Notice, ProfileFilter},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{Caller, Empty, Filter, Id, Strict},
    prefer::Wait,
    problem::Reply,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(issue_mandate, list_mandates))
        .routes(routes!(get_mandate, amend_mandate))
        .routes(routes!(renew_mandate))
        .routes(routes!(resume_mandate))
        .routes(routes!(kill_mandate))
        .routes(routes!(read_feed))
        .routes(routes!(read_events))
        .routes(routes!(notify))
        .routes(routes!(escalate))
        .routes(routes!(report_usage))
}

/// Issue a mandate
#[utoipa::path(
    post, path = "/v1/mandates", tag = "mandates",
    request_body = MandateTerms,
    responses(
        (status = CREATED, body = Mandate, description = "The mandate."),
        (status = FORBIDDEN, description = "The caller may not issue it."),
        (status = NOT_FOUND, description = "The caller can see no such parent grant."),
        (status = CONFLICT, description = "The parent grant has ended."),
    ),
)]
async fn issue_mandate(
    Caller(caller): Caller,
    State(app): State<App>,
    Strict(terms): Strict<MandateTerms>,
) -> Reply<impl IntoResponse> {
    Ok((StatusCode::CREATED, Json(app.runtime.issue_mandate(&caller, terms).await?)))
}

/// List mandates
#[utoipa::path(
    get, path = "/v1/mandates", tag = "mandates", params(ProfileFilter),
    responses((status = OK, body = Page<Mandate>, description = "One page, newest first.")),
)]
async fn list_mandates(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(filter): Filter<ProfileFilter>,
) -> Reply<Json<Page<Mandate>>> {
    Ok(Json(app.runtime.mandates(&caller, filter).await?))
}

/// Read a mandate
#[utoipa::path(
    get, path = "/v1/mandates/{id}", tag = "mandates", params(Id),
    responses((status = OK, body = Mandate, description = "The mandate.")),
)]
async fn get_mandate(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
) -> Reply<Json<Mandate>> {
    Ok(Json(app.runtime.mandate(&caller, id).await?))
}

/// Refuse to change a mandate's terms
#[utoipa::path(
    patch, path = "/v1/mandates/{id}", tag = "mandates", params(Id),
    responses((status = FORBIDDEN, description = "Always: kill it and issue another.")),
)]
async fn amend_mandate(Caller(caller): Caller, State(app): State<App>, Id(id): Id) -> Reply<()> {
    app.runtime.mandate(&caller, id).await?;
    Err(Code::MandateImmutable.because("a mandate's terms never change").into())
}

/// Renew a mandate
#[utoipa::path(
    post, path = "/v1/mandates/{id}/renew", tag = "mandates", params(Id),
    request_body = Empty,
    responses(
        (status = OK, body = Mandate, description = "The mandate."),
        (status = FORBIDDEN, description = "The caller may not renew it."),
        (status = CONFLICT, description = "It has ended."),
    ),
)]
async fn renew_mandate(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    _: Empty,
) -> Reply<Json<Mandate>> {
    Ok(Json(app.runtime.control_mandate(&caller, id, Control::Renew).await?))
}

/// End an escalation
#[utoipa::path(
    post, path = "/v1/mandates/{id}/resume", tag = "mandates", params(Id),
    request_body = Justification,
    responses(
        (status = OK, body = Mandate, description = "The mandate."),
        (status = FORBIDDEN, description = "The caller may not resume it."),
        (status = CONFLICT, description = "It has ended."),
    ),
)]
async fn resume_mandate(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(Justification { reason }): Strict<Justification>,
) -> Reply<Json<Mandate>> {
    Ok(Json(app.runtime.control_mandate(&caller, id, Control::Resume(reason)).await?))
}

/// Kill a mandate
///
/// Once this returns, no node claims anything more under it.
#[utoipa::path(
    post, path = "/v1/mandates/{id}/kill", tag = "mandates", params(Id),
    request_body = Justification,
    responses(
        (status = OK, body = Killed, description = "The mandate, and what was already claimed."),
        (status = FORBIDDEN, description = "The caller may not kill it."),
    ),
)]
async fn kill_mandate(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(Justification { reason }): Strict<Justification>,
) -> Reply<Json<Killed>> {
    Ok(Json(app.runtime.kill_mandate(&caller, id, reason).await?))
}

/// Read a mandate's activity feed
#[utoipa::path(
    get, path = "/v1/mandates/{id}/feed", tag = "mandates", params(Id, Cursor),
    responses((status = OK, body = Page<FeedItem>, description = "One page, oldest first.")),
)]
async fn read_feed(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Filter(Cursor { after }): Filter<Cursor>,
) -> Reply<Json<Page<FeedItem>>> {
    Ok(Json(app.runtime.feed(&caller, id, after).await?))
}

/// Read a mandate's events, as its agent
#[utoipa::path(
    get, path = "/v1/mandates/{id}/events", tag = "mandates", params(Id, After, Wait),
    responses(
        (status = OK, body = Inbox, description = "The events that follow `after`."),
        (status = FORBIDDEN, description = "The caller is not its agent, or asks for another type."),
        (status = CONFLICT, description = "It has ended, or its compute is used up."),
    ),
)]
async fn read_events(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Filter(asked): Filter<After>,
    wait: Wait,
) -> Reply<impl IntoResponse> {
    Ok((wait, Json(app.runtime.inbox(&caller, id, asked, wait.duration()).await?)))
}

/// Put a notification in the feed
#[utoipa::path(
    post, path = "/v1/mandates/{id}/notify", tag = "mandates", params(Id),
    request_body = Notice,
    responses(
        (status = OK, body = Mandate, description = "The mandate."),
        (status = FORBIDDEN, description = "The caller is not its agent."),
        (status = CONFLICT, description = "It has ended, is quiet, or is over its limit."),
    ),
)]
async fn notify(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(Notice { text }): Strict<Notice>,
) -> Reply<Json<Mandate>> {
    Ok(Json(app.runtime.note_activity(&caller, id, Activity::Notify(text)).await?))
}

/// Stop the mandate until a person resumes it
#[utoipa::path(
    post, path = "/v1/mandates/{id}/escalate", tag = "mandates", params(Id),
    request_body = Notice,
    responses(
        (status = OK, body = Mandate, description = "The mandate."),
        (status = FORBIDDEN, description = "The caller is not its agent."),
        (status = CONFLICT, description = "It has ended, or is escalated already."),
    ),
)]
async fn escalate(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(Notice { text }): Strict<Notice>,
) -> Reply<Json<Mandate>> {
    Ok(Json(app.runtime.note_activity(&caller, id, Activity::Escalate(text)).await?))
}

/// Report compute that the agent has used
#[utoipa::path(
    post, path = "/v1/mandates/{id}/usage", tag = "mandates", params(Id),
    request_body = ComputeReport,
    responses(
        (status = OK, body = Mandate, description = "The mandate."),
        (status = FORBIDDEN, description = "The caller is not its agent."),
        (status = CONFLICT, description = "It has ended."),
    ),
)]
async fn report_usage(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(ComputeReport { compute }): Strict<ComputeReport>,
) -> Reply<Json<Mandate>> {
    Ok(Json(app.runtime.note_activity(&caller, id, Activity::Used(compute)).await?))
}
