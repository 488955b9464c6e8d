//! `/v1/operations`.

use axum::{
    Json,
    extract::State,
    http::{
        StatusCode,
        header::{CONTENT_TYPE, LOCATION},
    },
    response::IntoResponse,
};
use onceward_core::{
    api::{Justification, OperationFilter, OperationView, Page},
    operation::{CommitRequest, Endorsement, Proposal},
    profiles::wire::Receipts,
};
use onceward_evidence::Envelope;
use onceward_runtime::Proposed;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{Caller, Empty, Filter, Id, Strict},
    prefer::Wait,
    problem::Reply,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(propose, list_operations))
        .routes(routes!(get_operation))
        .routes(routes!(approve))
        .routes(routes!(reject))
        .routes(routes!(commit))
        .routes(routes!(get_receipts))
        .routes(routes!(reconcile))
        .routes(routes!(get_evidence))
}

/// Propose an operation
///
/// Neither 200 nor 202 means that anything changed: read `next`. A well-formed proposal that is
/// refused is stored as a DENIED operation.
#[utoipa::path(
    post, path = "/v1/operations", tag = "operations", params(Wait), request_body = Proposal,
    responses(
        (status = ACCEPTED, body = OperationView, headers(("Location")), description = "A new operation."),
        (status = OK, body = OperationView, headers(("Location")), description = "The operation that the same request made earlier."),
        (status = FORBIDDEN, description = "The caller may not break the glass."),
        (status = CONFLICT, description = "The key belongs to a different request."),
    ),
)]
async fn propose(
    Caller(caller): Caller,
    State(app): State<App>,
    wait: Wait,
    Strict(proposal): Strict<Proposal>,
) -> Reply<impl IntoResponse> {
    let Proposed { operation, is_new } =
        app.runtime.propose(&caller, proposal, wait.duration()).await?;
    let status = if is_new { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, wait, located(operation)))
}

/// List operations
#[utoipa::path(
    get, path = "/v1/operations", tag = "operations", params(OperationFilter),
    responses((status = OK, body = Page<OperationView>, description = "One page, newest first.")),
)]
async fn list_operations(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(filter): Filter<OperationFilter>,
) -> Reply<Json<Page<OperationView>>> {
    Ok(Json(app.runtime.operations(&caller, filter).await?))
}

/// Read an operation
#[utoipa::path(
    get, path = "/v1/operations/{id}", tag = "operations", params(Id, Wait),
    responses((status = OK, body = OperationView, description = "The operation.")),
)]
async fn get_operation(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    wait: Wait,
) -> Reply<impl IntoResponse> {
    Ok((wait, Json(app.runtime.operation(&caller, id, wait.duration()).await?)))
}

/// Approve exactly what was shown
///
/// With `standing`, the approval also counts for a bounded run of like operations.
#[utoipa::path(
    post, path = "/v1/operations/{id}/approve", tag = "operations", params(Id, Wait),
    request_body = Endorsement,
    responses(
        (status = OK, body = OperationView, description = "The operation, with the approval."),
        (status = FORBIDDEN, description = "The caller may not review it, or has not signed it."),
        (status = CONFLICT, description = "It differs from what was shown, or takes no such approval now."),
    ),
)]
async fn approve(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    wait: Wait,
    Strict(given): Strict<Endorsement>,
) -> Reply<impl IntoResponse> {
    Ok((wait, Json(app.runtime.approve(&caller, id, given, wait.duration()).await?)))
}

/// Reject an operation that awaits approval
#[utoipa::path(
    post, path = "/v1/operations/{id}/reject", tag = "operations", params(Id),
    request_body = Justification,
    responses(
        (status = OK, body = OperationView, description = "The operation, now DENIED."),
        (status = FORBIDDEN, description = "The caller may not review it."),
        (status = CONFLICT, description = "Its review is over."),
    ),
)]
async fn reject(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(Justification { reason }): Strict<Justification>,
) -> Reply<Json<OperationView>> {
    Ok(Json(app.runtime.reject(&caller, id, reason).await?))
}

/// Commit a staged operation that is prepared
///
/// Only its actor may. Committing it again changes nothing.
#[utoipa::path(
    post, path = "/v1/operations/{id}/commit", tag = "operations", params(Id, Wait),
    request_body = CommitRequest,
    responses(
        (status = OK, body = OperationView, description = "The operation. Read `next`."),
        (status = FORBIDDEN, description = "The caller is not its actor."),
        (status = CONFLICT, description = "It is not prepared, has lapsed, or is another action."),
    ),
)]
async fn commit(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    wait: Wait,
    Strict(request): Strict<CommitRequest>,
) -> Reply<impl IntoResponse> {
    Ok((wait, Json(app.runtime.commit(&caller, id, request, wait.duration()).await?)))
}

/// Get a settled operation's signed receipts
#[utoipa::path(
    get, path = "/v1/operations/{id}/receipts", tag = "operations", params(Id),
    responses(
        (status = OK, body = Receipts, description = "The receipts."),
        (status = CONFLICT, description = "It has not settled, or retention has removed its content."),
    ),
)]
async fn get_receipts(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
) -> Reply<Json<Receipts>> {
    Ok(Json(app.runtime.receipts(&caller, id).await?))
}

/// Queue a reading of the target
///
/// This only reads. It causes no resend that the operation's type would not make by itself.
#[utoipa::path(
    post, path = "/v1/operations/{id}/reconcile", tag = "operations", params(Id),
    request_body = Empty,
    responses(
        (status = ACCEPTED, body = OperationView, headers(("Location")), description = "The operation as it stands."),
    ),
)]
async fn reconcile(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    _: Empty,
) -> Reply<impl IntoResponse> {
    Ok((StatusCode::ACCEPTED, located(app.runtime.request_check(&caller, id).await?)))
}

/// Export an operation's signed evidence
#[utoipa::path(
    get, path = "/v1/operations/{id}/evidence", tag = "operations", params(Id),
    responses((status = OK, body = Envelope, description = "The envelope.")),
)]
async fn get_evidence(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
) -> Reply<Json<Envelope>> {
    Ok(Json(app.runtime.evidence(&caller, id).await?))
}

pub(super) fn located(view: OperationView) -> impl IntoResponse {
    // `Json` writes each fragment to a `BytesMut`, which is slow for the commonest reply.
    let mut body = Vec::with_capacity(8 * 1024);
    let written = serde_json::to_writer(&mut body, &view).map(|()| body);
    let location = [(LOCATION, format!("/v1/operations/{}", view.operation.id))];
    let reply = written.map(|body| (location, [(CONTENT_TYPE, "application/json")], body));
    reply.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
