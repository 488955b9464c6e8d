//! The `infer` verb.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use onceward_sandbox::files::FileError;
use onceward_sandbox::model::{self, Request, Thinking};
use onceward_sandbox::permits::Host;
use serde_json::Value;
use url::Url;

use super::model::{answer, ask, provider_failure};
use super::tools::files::with_files;
use super::{Failure, Step};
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
