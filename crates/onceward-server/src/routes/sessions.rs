//! `/v1/sessions`, but for its WebSocket.

use axum::{Json, extract::State, http::StatusCode, response::IntoResponse};
use onceward_core::{
    api::Page,
    profiles::{
        session::{Relayed, Sent, Session, SessionRequest},
        wire::{Cursor, Frames, ProfileFilter},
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
        .routes(routes!(open_session, list_sessions))
        .routes(routes!(get_session))
        .routes(routes!(cancel_session))
        .routes(routes!(send_frame, read_frames))
}

/// Open a session
///
/// Participants then connect a WebSocket to `/v1/sessions/{id}/socket`, or use `/frames`.
#[utoipa::path(
    post, path = "/v1/sessions", tag = "sessions",
    request_body = SessionRequest,
    responses(
        (status = CREATED, body = Session, description = "The session."),
        (status = FORBIDDEN, description = "The caller may not lend that grant to those participants."),
        (status = NOT_FOUND, description = "The caller can see no such grant."),
        (status = CONFLICT, description = "The grant has ended."),
    ),
)]
async fn open_session(
    Caller(caller): Caller,
    State(app): State<App>,
    Strict(request): Strict<SessionRequest>,
) -> Reply<impl IntoResponse> {
    Ok((StatusCode::CREATED, Json(app.runtime.open_session(&caller, request).await?)))
}

/// List sessions
#[utoipa::path(
    get, path = "/v1/sessions", tag = "sessions", params(ProfileFilter),
    responses((status = OK, body = Page<Session>, description = "One page, newest first.")),
)]
async fn list_sessions(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(filter): Filter<ProfileFilter>,
) -> Reply<Json<Page<Session>>> {
    Ok(Json(app.runtime.sessions(&caller, filter).await?))
}

/// Read a session
#[utoipa::path(
    get, path = "/v1/sessions/{id}", tag = "sessions", params(Id),
    responses((status = OK, body = Session, description = "The session, without its frames.")),
)]
async fn get_session(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
) -> Reply<Json<Session>> {
    Ok(Json(app.runtime.session(&caller, id).await?))
}

/// Cancel a session
#[utoipa::path(
    post, path = "/v1/sessions/{id}/cancel", tag = "sessions", params(Id),
    request_body = Empty,
    responses(
        (status = OK, body = Session, description = "The session, canceled now or earlier."),
        (status = FORBIDDEN, description = "The caller may not cancel it."),
        (status = CONFLICT, description = "It has ended in another way."),
    ),
)]
async fn cancel_session(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    _: Empty,
) -> Reply<Json<Session>> {
    Ok(Json(app.runtime.cancel_session(&caller, id).await?))
}

/// Send a frame
#[utoipa::path(
    post, path = "/v1/sessions/{id}/frames", tag = "sessions", params(Id),
    request_body = Sent,
    responses(
        (status = OK, body = Relayed, description = "The frame, in its place in the session's order."),
        (status = FORBIDDEN, description = "The caller is no participant, or has not signed its vote."),
        (status = CONFLICT, description = "The session's state refuses it."),
    ),
)]
async fn send_frame(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(sent): Strict<Sent>,
) -> Reply<Json<Relayed>> {
    Ok(Json(app.runtime.send_frame(&caller, id, sent).await?))
}

/// Read frames
#[utoipa::path(
    get, path = "/v1/sessions/{id}/frames", tag = "sessions", params(Id, Cursor, Wait),
    responses(
        (status = OK, body = Frames, description = "The frames that follow `after`, and where the caller stands."),
        (status = FORBIDDEN, description = "The caller is no participant."),
        (status = CONFLICT, description = "`after` is beyond the latest frame."),
    ),
)]
async fn read_frames(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Filter(Cursor { after }): Filter<Cursor>,
    wait: Wait,
) -> Reply<impl IntoResponse> {
    Ok((wait, Json(app.runtime.frames(&caller, id, after.into(), wait.duration()).await?)))
}
