//! `nika:fetch`.

mod request;

use onceward_sandbox::http::{HttpError, Response, StatusCode};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::request::Part;
use super::data::only_output;
use crate::builtin::RUNNABLE_FETCH_MODES;
use crate::expr::bytes;
use crate::page;
use crate::run::{Args, Category, Failure, Step, parse_args};

/// How much of a failed response is kept in the error's details.
const MAX_EXCERPT_CHARS: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fetch {
    url: String,
    method: Option<String>,
    #[serde(default)]
    headers: Map<String, Value>,
    mode: Option<String>,
    jq: Option<String>,
    body: Option<Value>,
    form: Option<Map<String, Value>>,
    multipart: Option<Vec<Part>>,
}

enum Mode {
    Raw,
    Page(page::Format),
    Jq(String),
}

pub(crate) async fn fetch(step: &Step, args: Args) -> Result<Value, Failure> {
    if let Some(name) = ["traverse", "selector"].into_iter().find(|name| args.contains_key(*name)) {
        return Err(Failure::bad_arguments(format!(
            "Onceward does not run `nika:fetch` with `{name}`"
        )));
    }
    let fetch: Fetch = parse_args("nika:fetch", args)?;
    let mode = fetch.mode()?;
    let only_reads = fetch.method()?.is_safe();
    let request = fetch.into_request(step).await?;
    let response = step.services().http.send(step.boundary(), step, request).await;
    let response = response.map_err(|error| unanswered(error, only_reads, failed))?;
    require_success(step, &response, failed)?;
    mode.read(step, response).await
}

fn failed(why: String) -> Failure {
    Failure::builtin("fetch", 1, why)
}

impl Fetch {
    fn mode(&self) -> Result<Mode, Failure> {
        let why = match (self.mode.as_deref().unwrap_or("markdown"), &self.jq) {
            ("raw", None) => return Ok(Mode::Raw),
            ("text", None) => return Ok(Mode::Page(page::Format::Text)),
            ("markdown", None) => return Ok(Mode::Page(page::Format::Markdown)),
            ("jq", Some(program)) => return Ok(Mode::Jq(program.clone())),
            (mode, _) if RUNNABLE_FETCH_MODES.contains(&mode) => {
                "`mode: jq` and the `jq` argument go together".to_owned()
            }
            (mode, _) => format!(
                "Onceward does not run `nika:fetch` in mode `{mode}`, only in {}",
                RUNNABLE_FETCH_MODES.join(", ")
            ),
        };
        Err(Failure::bad_arguments(why))
    }
}

impl Mode {
    async fn read(self, step: &Step, response: Response) -> Result<Value, Failure> {
        let (text, is_valid) = response.text();
        match self {
            Self::Raw if !is_valid => Ok(bytes::to_value(&response.body)),
            Self::Page(format) if response.is_html() => {
                step.services().worker.render(format, &text).await.map(Into::into).map_err(failed)
            }
            Self::Raw | Self::Page(_) => Ok(text.into()),
            Self::Jq(program) => {
                let input = serde_json::from_str(&text)
                    .map_err(|error| failed(format!("the response is not JSON: {error}")))?;
                only_output(step, &program, &input).await.map_err(failed)
            }
        }
    }
}

/// A request that changes something and may have arrived is not transient: no `retry` sends it
/// again unless it names the code.
pub(super) fn unanswered(
    error: HttpError,
    only_reads: bool,
    failed: fn(String) -> Failure,
) -> Failure {
    let network = |why| failed(why).category(Category::Network);
    match error {
        HttpError::Sink(error) => error.into(),
        HttpError::Invalid(why) => Failure::bad_arguments(why),
        HttpError::NotSent(why) => network(why).transient(true),
        HttpError::Lost(why) if only_reads => network(why).transient(true),
        HttpError::Lost(why) => {
            network(format!("{why}; it may have acted on the request")).unsettled(true)
        }
        HttpError::TooLarge | HttpError::Redirect(_) => failed(error.to_string()).unsettled(true),
    }
}

pub(super) fn require_success(
    step: &Step,
    response: &Response,
    failed: fn(String) -> Failure,
) -> Result<(), Failure> {
    let status = response.status;
    if status.is_success() {
        return Ok(());
    }
    let body: String = step.mask(&response.text().0).chars().take(MAX_EXCERPT_CHARS).collect();
    Err(failed(format!("the server answered HTTP {status}"))
        .transient(is_transient(status))
        .details(json!({ "status_code": status.as_u16(), "body": body })))
}

pub(crate) fn is_transient(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 429)
}
