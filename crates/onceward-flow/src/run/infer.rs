//! The `infer` verb, and what it shares with `agent`: asking a model, and reading its answer.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use onceward_sandbox::files::FileError;
use onceward_sandbox::model::{self, Ending, ModelError, Reply, Request, Thinking};
use onceward_sandbox::permits::Host;
use serde_json::{Value, json};
use url::Url;

use super::tools::fetch::is_transient;
use super::tools::files::with_files;
use super::{Category, Failure, Step};
use crate::syntax;

/// For all the image files of one call.
const MAX_IMAGE_BYTES: usize = 20 << 20;

/// The verb's fields, rendered.
#[derive(Default)]
pub(crate) struct Call {
    pub(crate) model: String,
    pub(crate) prompt: String,
    pub(crate) system: Option<String>,
    pub(crate) temperature: Option<f64>,
    pub(crate) max_tokens: Option<u64>,
    /// The verb's `schema`, or the task's `returns` as one.
    pub(crate) schema: Option<Value>,
    pub(crate) thinking: Option<syntax::Thinking>,
    pub(crate) vision: Vec<Image>,
}

pub(crate) enum Image {
    File(String),
    Url(String),
}

pub(crate) async fn run(step: &Step, call: Call) -> Result<Value, Failure> {
    let Call { model, prompt, system, temperature, max_tokens, schema, thinking, vision } = call;
    let thinking = (thinking.filter(|thinking| thinking.enabled))
        .map(|thinking| Thinking { budget_tokens: thinking.budget_tokens });
    let (mut images, mut room) = (Vec::new(), MAX_IMAGE_BYTES);
    for image in vision {
        images.push(match image {
            Image::File(path) => load_image(step, path, &mut room).await?,
            Image::Url(url) => link_image(step, &url)?,
        });
    }
    let request = Request {
        model,
        system,
        prompt,
        images,
        temperature,
        max_tokens,
        schema,
        thinking,
        ..Request::default()
    };
    answer(&ask(step, &request).await?, request.schema.as_ref())
}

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

fn bad_image(why: impl std::fmt::Display) -> Failure {
    provider_failure(format!("cannot show the model an image: {why}"))
}

async fn load_image(step: &Step, path: String, room: &mut usize) -> Result<model::Image, Failure> {
    let not_an_image = bad_image(format!("`{path}` is not a PNG, JPEG, GIF or WebP file"));
    let content = with_files(step, move |files, _| {
        files.read(&path).map_err(|error| match error {
            FileError::Sink(error) => error.into(),
            FileError::Io { .. } => bad_image(error),
        })
    });
    let content = content.await?;
    *room = room.checked_sub(content.len()).ok_or_else(|| {
        bad_image(format!("together they pass the limit of {} MiB", MAX_IMAGE_BYTES >> 20))
    })?;
    let media_type = match content.as_slice() {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => return Err(not_an_image),
    };
    Ok(model::Image::Inline { media_type, base64: STANDARD.encode(content) })
}

/// The provider fetches it, so a public host needs no grant. The floor holds all the same, since a
/// provider may run on this network.
fn link_image(step: &Step, url: &str) -> Result<model::Image, Failure> {
    let url = Url::parse(url).map_err(|error| bad_image(format!("bad URL: {error}")))?;
    if !Host::of(&url).is_some_and(|host| host.is_public()) {
        step.boundary().judge_url(&url).enforce(step)?;
    }
    Ok(model::Image::Url(url.into()))
}
