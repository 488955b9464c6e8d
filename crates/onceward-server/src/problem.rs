//! Errors as RFC 9457 problem documents.

use axum::{
    Json,
    http::{
        StatusCode,
        header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use onceward_core::{Code, Reason, agents::InvocationReport, api::Problem};

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

/// A request that was refused. A refused *operation* is stored, and is no error.
pub(crate) struct Refusal(Reason, Option<Box<InvocationReport>>);

pub(crate) type Reply<T> = Result<T, Refusal>;

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self(reason, None)
    }
}

impl Refusal {
    /// For a call that was made, and did not succeed.
    pub(crate) fn of_invocation(reason: Reason, report: InvocationReport) -> Self {
        Self(reason, Some(report.into()))
    }
}

pub(crate) fn status_of(code: Code) -> StatusCode {
    match code {
        Code::MalformedJson => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::Forbidden
        | Code::SelfApproval
        | Code::SelfRenewal
        | Code::DelegationForbidden
        | Code::MandateImmutable
        | Code::NotSubscribed
        | Code::SignatureRequired
        | Code::SignatureInvalid
        | Code::GrantTooWide
        | Code::PermissionNotAccepted => StatusCode::FORBIDDEN,
        Code::NotFound | Code::AgentNotInstalled => StatusCode::NOT_FOUND,
        Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        Code::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        Code::BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::InvalidRequest
        | Code::MissingInput
        | Code::InvalidInput
        | Code::InvalidCard
        | Code::InvalidEvent
        | Code::ProtocolUnsupported
        | Code::AddressRefused => StatusCode::UNPROCESSABLE_ENTITY,
        Code::AgentUnavailable
        | Code::AgentFailed
        | Code::AgentProtocolError
        | Code::AgentReplyTooLarge
        | Code::InvocationInterrupted => StatusCode::BAD_GATEWAY,
        Code::InvocationTimedOut => StatusCode::GATEWAY_TIMEOUT,
        Code::LedgerHalted => StatusCode::INTERNAL_SERVER_ERROR,
        Code::RateLimited | Code::TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
        Code::ConfigurationStale
        | Code::StoreUnavailable
        | Code::IssuerUnavailable
        | Code::BacklogFull => StatusCode::SERVICE_UNAVAILABLE,
        // Every other code says that the state of what it concerns stands in the way.
        _ => StatusCode::CONFLICT,
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(Reason { code, message, operation_id }, report) = self;
        let status = status_of(code);
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, r#"Bearer realm="onceward""#)]),
            StatusCode::TOO_MANY_REQUESTS => Some([(RETRY_AFTER, "1")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(RETRY_AFTER, "2")]),
            _ => None,
        };
        let problem = Problem {
            kind: "about:blank".into(),
            title: status.canonical_reason().unwrap_or_default().into(),
            status: status.as_u16(),
            code,
            detail: message,
            next_step: code.next_step().into(),
            operation_id,
            invocation_id: report.as_ref().map(|report| report.invocation_id),
            trace_id: report.as_ref().map(|report| report.trace_id),
            result: report.and_then(|report| report.result),
        };
        (status, advice, [(CONTENT_TYPE, MEDIA_TYPE)], Json(problem)).into_response()
    }
}
