//! What the OpenAPI document says beyond each handler's own description.

use onceward_core::{Code, api::Problem};
use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        self, Content, ObjectBuilder, Ref, ResponseBuilder, Type,
        path::{Operation, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

use crate::problem;

const SCHEME: &str = "bearer";

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Onceward",
        description = "Reviewed, at-most-once, signed changes to production."
    ),
    components(schemas(Problem))
)]
pub(crate) struct Frame;

/// Marks every route of `document` as needing a token.
pub(crate) fn require_token(document: &mut openapi::OpenApi) {
    let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme(SCHEME, scheme);
    for (_, operation) in operations(document) {
        operation.security = Some(vec![SecurityRequirement::new(SCHEME, [""; 0])]);
    }
}

/// Adds the errors that follow from the shape of each route, and gives those that a handler
/// declares their body.
pub(crate) fn describe_problems(document: &mut openapi::OpenApi) {
    let content = Content::new(Some(Ref::from_schema_name(Problem::name())));
    for (path, operation) in operations(document) {
        let (guarded, has_body) = (operation.security.is_some(), operation.request_body.is_some());
        let has_query = operation.parameters.iter().flatten().any(|parameter| {
            matches!(parameter, openapi::RefOr::T(it) if it.parameter_in == ParameterIn::Query)
        });
        let implied = [
            (guarded, Code::Unauthenticated, "The token is missing or not accepted."),
            (guarded, Code::RateLimited, "The caller is over a limit; see `Retry-After`."),
            (guarded, Code::StoreUnavailable, "This node cannot answer now; see `Retry-After`."),
            (path.contains('{'), Code::NotFound, "The caller can see nothing with that id."),
            (has_query, Code::InvalidRequest, "A parameter is unknown or wrong."),
            (has_body, Code::MalformedJson, "The body is not strict JSON."),
            (has_body, Code::RequestTimeout, "The body came too slowly."),
            (has_body, Code::BodyTooLarge, "The body is too large."),
            (has_body, Code::InvalidRequest, "A field is unknown, missing or wrong."),
        ];
        let responses = &mut operation.responses.responses;
        for (_, code, description) in implied.into_iter().filter(|(applies, ..)| *applies) {
            let response = ResponseBuilder::new().description(description);
            responses.insert(problem::status_of(code).as_str().into(), response.into());
        }
        for (status, response) in responses {
            if let (false, openapi::RefOr::T(response)) = (status.starts_with('2'), response) {
                response.content.insert(problem::MEDIA_TYPE.into(), content.clone().into());
            }
        }
    }
}

/// A handler declares the JSON in each event's `data`, but a stream's schema is of the whole event.
pub(crate) fn describe_events(document: &mut openapi::OpenApi) {
    let text = || ObjectBuilder::new().schema_type(Type::String);
    for (_, operation) in operations(document) {
        for response in operation.responses.responses.values_mut() {
            if let openapi::RefOr::T(response) = response
                && let Some(openapi::RefOr::T(stream)) =
                    response.content.get_mut("text/event-stream")
            {
                let data = text()
                    .content_media_type("application/json")
                    .content_schema(stream.schema.take());
                let event = ObjectBuilder::new().property("event", text()).property("data", data);
                stream.schema = Some(event.required("event").required("data").into());
            }
        }
    }
}

fn operations(document: &mut openapi::OpenApi) -> impl Iterator<Item = (&str, &mut Operation)> {
    document.paths.paths.iter_mut().flat_map(|(path, item)| {
        let methods = [&mut item.get, &mut item.post, &mut item.patch, &mut item.delete];
        methods.into_iter().flatten().map(|operation| (path.as_str(), operation))
    })
}
