//! `/v1/tasks` and `/v1/queues`.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header::LOCATION},
    response::{IntoResponse, Response},
};
use onceward_core::{
    api::Page,
    profiles::{
        task::{Task, TaskRequest},
        wire::{
            Assignment, CheckpointRequest, Completion, LeaseRenewal, LeaseRequest, ProfileFilter,
            Setback,
        },
    },
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::App;
use crate::{
    extract::{Caller, Empty, Filter, Id, Names, Optional, Strict},
    prefer::Wait,
    problem::Reply,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_task, list_tasks))
        .routes(routes!(get_task))
        .routes(routes!(cancel_task))
        .routes(routes!(lease))
        .routes(routes!(renew_lease))
        .routes(routes!(checkpoint))
        .routes(routes!(complete_task))
        .routes(routes!(fail_attempt))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Queue {
    queue: String,
}

/// Queue a task
#[utoipa::path(
    post, path = "/v1/tasks", tag = "tasks",
    request_body = TaskRequest,
    responses(
        (status = ACCEPTED, body = Task, description = "A new task."),
        (status = OK, body = Task, description = "The task that the same request made earlier."),
        (status = FORBIDDEN, description = "The caller may not lend that grant to those workers."),
        (status = NOT_FOUND, description = "The caller can see no such grant."),
        (status = CONFLICT, description = "The key is taken, the grant has ended, or it cannot pay the price."),
    ),
)]
async fn create_task(
    Caller(caller): Caller,
    State(app): State<App>,
    Strict(request): Strict<TaskRequest>,
) -> Reply<impl IntoResponse> {
    let (task, is_new) = app.runtime.create_task(&caller, request).await?;
    let status = if is_new { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, [(LOCATION, format!("/v1/tasks/{}", task.id))], Json(task)))
}

/// List tasks
#[utoipa::path(
    get, path = "/v1/tasks", tag = "tasks", params(ProfileFilter),
    responses((status = OK, body = Page<Task>, description = "One page, newest first.")),
)]
async fn list_tasks(
    Caller(caller): Caller,
    State(app): State<App>,
    Filter(filter): Filter<ProfileFilter>,
) -> Reply<Json<Page<Task>>> {
    Ok(Json(app.runtime.tasks(&caller, filter).await?))
}

/// Read a task
///
/// A wait lasts until it has settled.
#[utoipa::path(
    get, path = "/v1/tasks/{id}", tag = "tasks", params(Id, Wait),
    responses((status = OK, body = Task, description = "The task.")),
)]
async fn get_task(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    wait: Wait,
) -> Reply<impl IntoResponse> {
    Ok((wait, Json(app.runtime.task(&caller, id, wait.duration()).await?)))
}

/// Cancel a task
#[utoipa::path(
    post, path = "/v1/tasks/{id}/cancel", tag = "tasks", params(Id),
    request_body = Empty,
    responses(
        (status = OK, body = Task, description = "The task, canceled now or earlier."),
        (status = FORBIDDEN, description = "The caller may not cancel it."),
        (status = CONFLICT, description = "It has settled in another way."),
    ),
)]
async fn cancel_task(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    _: Empty,
) -> Reply<Json<Task>> {
    Ok(Json(app.runtime.cancel_task(&caller, id).await?))
}

/// Lease the task that has been ready for longest
#[utoipa::path(
    post, path = "/v1/queues/{queue}/lease", tag = "tasks", params(Queue, Wait),
    request_body = LeaseRequest,
    responses(
        (status = OK, body = Assignment, description = "The lease."),
        (status = NO_CONTENT, description = "There is no work for the caller."),
        (status = FORBIDDEN, description = "The caller is not among the workers of the task named."),
        (status = CONFLICT, description = "The work is frozen, or the task named cannot be had."),
    ),
)]
async fn lease(
    Caller(caller): Caller,
    State(app): State<App>,
    Names(Queue { queue }): Names<Queue>,
    wait: Wait,
    Optional(request): Optional<LeaseRequest>,
) -> Reply<Response> {
    Ok(match app.runtime.lease(&caller, &queue, request, wait.duration()).await? {
        Some(assignment) => (wait, Json(assignment)).into_response(),
        None => (StatusCode::NO_CONTENT, wait, ()).into_response(),
    })
}

/// Renew a lease
#[utoipa::path(
    post, path = "/v1/tasks/{id}/renew", tag = "tasks", params(Id),
    request_body = LeaseRenewal,
    responses(
        (status = OK, body = Task, description = "The task."),
        (status = CONFLICT, description = "The lease is not the newest live one."),
    ),
)]
async fn renew_lease(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(said): Strict<LeaseRenewal>,
) -> Reply<Json<Task>> {
    Ok(Json(app.runtime.report(&caller, id, said.into()).await?))
}

/// Record a checkpoint
#[utoipa::path(
    post, path = "/v1/tasks/{id}/checkpoints", tag = "tasks", params(Id),
    request_body = CheckpointRequest,
    responses(
        (status = OK, body = Task, description = "The task."),
        (status = CONFLICT, description = "The lease is not the newest live one."),
    ),
)]
async fn checkpoint(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(said): Strict<CheckpointRequest>,
) -> Reply<Json<Task>> {
    Ok(Json(app.runtime.report(&caller, id, said.into()).await?))
}

/// Complete a task
#[utoipa::path(
    post, path = "/v1/tasks/{id}/complete", tag = "tasks", params(Id),
    request_body = Completion,
    responses(
        (status = OK, body = Task, description = "The task."),
        (status = CONFLICT, description = "The lease is not the newest live one."),
    ),
)]
async fn complete_task(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(said): Strict<Completion>,
) -> Reply<Json<Task>> {
    Ok(Json(app.runtime.report(&caller, id, said.into()).await?))
}

/// End an attempt in failure
///
/// The task's retry policy says whether there is another.
#[utoipa::path(
    post, path = "/v1/tasks/{id}/fail", tag = "tasks", params(Id),
    request_body = Setback,
    responses(
        (status = OK, body = Task, description = "The task."),
        (status = CONFLICT, description = "The lease is not the newest live one."),
    ),
)]
async fn fail_attempt(
    Caller(caller): Caller,
    State(app): State<App>,
    Id(id): Id,
    Strict(said): Strict<Setback>,
) -> Reply<Json<Task>> {
    Ok(Json(app.runtime.report(&caller, id, said.into()).await?))
}
