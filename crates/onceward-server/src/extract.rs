//! The parts of a request, each refused with a problem document when it is wrong.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{FromRequest, FromRequestParts, Path, Query, RawPathParams, Request},
    http::{HeaderMap, header::AUTHORIZATION, request::Parts},
};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use onceward_core::{Code, Reason, Uuid, json, rules::Principal};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::time::{Instant, timeout};
use utoipa::{IntoParams, ToSchema};

use crate::{
    console,
    lobby::Visit,
    problem::{Refusal, Reply},
    routes::App,
};

pub(crate) const MAX_BODY_BYTES: usize = 256 * 1024;
const MAX_NAME_BYTES: usize = 128;
const BODY_LIMIT: Duration = Duration::from_secs(10);

/// Who is asking, if within their limits. Handlers take it first, so that nothing else of a refused
/// request is read.
pub(crate) struct Caller(pub(crate) Principal);

impl FromRequestParts<App> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Reply<Self> {
        let principal = identify(app, &parts.headers).await?;
        // Before the store is asked anything, so that a flood does not reach it.
        let place = app.gate.admit(&principal, Instant::now())?;
        if let Some(visit) = parts.extensions.remove::<Arc<Visit>>() {
            visit.seat(place);
        }
        app.agents.check_caller(&principal).await?;
        Ok(Self(principal))
    }
}

/// Who the token, or the console's session, names. That may no longer hold, which `check_caller` says.
pub(crate) async fn identify(app: &App, headers: &HeaderMap) -> Result<Principal, Reason> {
    if !headers.contains_key(AUTHORIZATION) && headers.contains_key(console::PROOF) {
        return console::identify(app, headers).await;
    }
    let token = bearer_token(headers)?;
    if let Some(installed_agent) = app.agents.identify(token).await? {
        Ok(installed_agent)
    } else if let Some(task) = app.runtime.prover(token).await? {
        Ok(task)
    } else {
        app.credentials.authenticate(token).await
    }
}

fn bearer_token(headers: &HeaderMap) -> Result<&str, Reason> {
    let refuse = |why| Code::Unauthenticated.because(why);
    let mut values = headers.get_all(AUTHORIZATION).iter();
    let value = values.next().ok_or_else(|| refuse("the request has no Authorization header"))?;
    if values.next().is_some() {
        return Err(refuse("the request has more than one Authorization header"));
    }
    match value.to_str().ok().and_then(|text| text.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(refuse("the Authorization header is not `Bearer <token>`")),
    }
}

/// The id of what the path names.
#[derive(IntoParams)]
#[into_params(names("id"), parameter_in = Path)]
pub(crate) struct Id(pub(crate) Uuid);

impl FromRequestParts<App> for Id {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Reply<Self> {
        let Ok(Path(id)) = Path::from_request_parts(parts, app).await else {
            return Err(Code::NotFound.because("the id in the path is not a UUID").into());
        };
        Ok(Self(id))
    }
}

/// The names in a path.
pub(crate) struct Names<T>(pub(crate) T);

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Names<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Reply<Self> {
        let is_name = |name: &str| {
            name.len() <= MAX_NAME_BYTES && name.bytes().all(|it| it.is_ascii_graphic())
        };
        let raw = RawPathParams::from_request_parts(parts, app).await;
        match Path::from_request_parts(parts, app).await {
            Ok(Path(names)) if raw.is_ok_and(|raw| raw.iter().all(|(_, name)| is_name(name))) => {
                Ok(Self(names))
            }
            _ => Err(Code::NotFound.because("the path has something that is no name or id").into()),
        }
    }
}

/// The query of a list.
pub(crate) struct Filter<T>(pub(crate) T);

impl<T: DeserializeOwned> FromRequestParts<App> for Filter<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Reply<Self> {
        let Query(filter) = Query::try_from_uri(&parts.uri)
            .map_err(|rejection| Code::InvalidRequest.because(rejection.body_text()))?;
        Ok(Self(filter))
    }
}

/// A body of strict JSON, whatever its `Content-Type` says.
pub(crate) struct Strict<T>(pub(crate) T);

impl<T: DeserializeOwned> FromRequest<App> for Strict<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &App) -> Reply<Self> {
        Ok(Self(object(&read(request.into_body()).await?)?))
    }
}

/// The same, where no body at all stands for `{}`.
pub(crate) struct Optional<T>(pub(crate) T);

impl<T: DeserializeOwned> FromRequest<App> for Optional<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &App) -> Reply<Self> {
        let body = read(request.into_body()).await?;
        Ok(Self(object(if body.is_empty() { b"{}" } else { &body })?))
    }
}

/// `{}`, or no body at all.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Empty {}

impl FromRequest<App> for Empty {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &App) -> Reply<Self> {
        Ok(Optional::from_request(request, app).await?.0)
    }
}

/// Serde would also take a struct's fields from an array, by position.
pub(crate) fn object<T: DeserializeOwned>(body: &[u8]) -> Result<T, Reason> {
    let parsed = json::parse(body)?;
    if body.trim_ascii_end().ends_with(b"}") {
        return Ok(parsed);
    }
    Err(Code::InvalidRequest.because("the body must be a JSON object"))
}

pub(crate) async fn read(body: Body) -> Result<Bytes, Reason> {
    read_up_to(body, MAX_BODY_BYTES).await
}

pub(crate) async fn read_up_to(body: Body, max_bytes: usize) -> Result<Bytes, Reason> {
    let too_large = || Code::BodyTooLarge.because(format!("a body has at most {max_bytes} bytes"));
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(too_large());
    }
    match timeout(BODY_LIMIT, Limited::new(body, max_bytes).collect()).await {
        Ok(Ok(whole)) => Ok(whole.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err(Code::MalformedJson.because(format!("the body broke off: {error}"))),
        Err(_) => Err(Code::RequestTimeout.because(format!("the body took over {BODY_LIMIT:?}"))),
    }
}
