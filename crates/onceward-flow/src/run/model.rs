//! Asking a model and reading its answer, for `infer` and `agent` alike.

use onceward_sandbox::model::{Ending, ModelError, Reply, Request};
use serde_json::{Value, json};

use super::tools::fetch::is_transient;
use super::{Category, Failure, Step};

/// One call to the model, counted.
pub(super) async fn ask(step: &Step, request: &Request) -> Result<Reply, Failure> {
    let reply = step.services().models.complete(request).await.map_err(|error| {
        let failure = provider_failure(&error);
        match error {
            ModelError::Unanswered(_) => failure.transient(true),
            ModelError::Status { status, .. } => failure
                .transient(is_transient(status))
                .details(json!({ "status_code": status.as_u16() })),
            ModelError::Setup(_) | ModelError::Malformed(_) => failure,
        }
    })?;
    if let Some(usage) = reply.usage {
        step.spent(&request.model, usage.input_tokens, usage.output_tokens)?;
    }
    if reply.ending == Ending::Declined {
        let failure = provider_failure("the model or its provider declined to answer");
        return Err(failure.details(json!({ "partial_output": reply.text })));
    }
    Ok(reply)
}

pub(super) fn provider_failure(why: impl std::fmt::Display) -> Failure {
    Failure::new("NIKA-INFER-001", Category::Provider, why)
}

/// The reply's text or, under a schema, the value that it holds.
pub(super) fn answer(reply: &Reply, schema: Option<&Value>) -> Result<Value, Failure> {
    let explained = |mut failure: Failure| {
        if reply.ending == Ending::OutOfTokens {
            failure.message.push_str("; the model ran into its limit on tokens");
        }
        failure
    };
    if reply.text.trim().is_empty() {
        return Err(explained(Failure::new(
            "NIKA-INFER-004",
            Category::Provider,
            "the answer is empty",
        )));
    }
    schema.map_or_else(
        || Ok(reply.text.as_str().into()),
        |it| parse(&reply.text, it).map_err(explained),
    )
}

/// Models fence their JSON, and leave the quotes off a lone string.
pub(super) fn parse(text: &str, schema: &Value) -> Result<Value, Failure> {
    let text = text.trim();
    let fenced = text.strip_prefix("```").and_then(|text| text.strip_suffix("```"));
    let parsed = serde_json::from_str(fenced.map_or(text, |text| text.trim_start_matches("json")));
    (parsed.map_err(|error| misfit(format!("the answer is not JSON: {error}"))))
        .and_then(|value| fit(value, schema))
        .or_else(|failure| fit(text.into(), schema).map_err(|_| failure))
        .map_err(|failure| failure.details(json!({ "partial_output": text })))
}

pub(super) fn fit(value: Value, schema: &Value) -> Result<Value, Failure> {
    let validator = jsonschema::draft202012::new(schema)
        .map_err(|error| misfit(format!("the schema cannot be used: {error}")))?;
    if let Err(error) = validator.validate(&value) {
        let (place, why) = (error.instance_path(), error.masked());
        return Err(misfit(format!("the answer does not fit its schema at `#{place}`: {why}")));
    }
    Ok(value)
}

fn misfit(why: String) -> Failure {
    Failure::new("NIKA-INFER-002", Category::Validation, why)
}
