//! `nika:notify`.

use onceward_sandbox::http::{Body, Method, Request};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::fetch::{require_success, unanswered};
use crate::run::{Args, Failure, Step, parse_args};

/// Serialises as the webhook's body.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Notify {
    #[serde(skip_serializing)]
    channel: Option<String>,
    #[serde(skip_serializing)]
    target: String,
    message: String,
    severity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
}

pub(crate) async fn notify(step: &Step, args: Args) -> Result<Value, Failure> {
    let mut notify: Notify = parse_args("nika:notify", args)?;
    if let Some(channel) = notify.channel.as_ref().filter(|channel| *channel != "webhook") {
        let why = format!("there is no channel `{channel}`; only `webhook` is delivered");
        return Err(Failure::builtin("notify", 1, why));
    }
    notify.severity.get_or_insert_with(|| "info".into());
    let body =
        Body::Whole { content: json!(notify).to_string().into(), content_type: "application/json" };
    let send = async {
        // Nothing of the response is kept, so a hook may well be called `notify.php`.
        let request = Request::new(Method::POST, &notify.target)?.admitting_code(true);
        step.services().http.send(step.boundary(), step, request.keeping_method().body(body)?).await
    };
    let response = send.await.map_err(|error| unanswered(error, false, undelivered))?;
    require_success(step, &response, undelivered).map(|()| Value::Null)
}

fn undelivered(why: String) -> Failure {
    Failure::builtin("notify", 2, why)
}
