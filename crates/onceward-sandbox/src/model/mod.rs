//! The model sink. Providers are the operator's choice, so `net.http` does not govern this traffic.

mod anthropic;
mod conversation;
mod mock;
mod openai;
mod provider;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use reqwest::Client;
use serde_json::Value;
use tokio::sync::OnceCell;

pub use self::conversation::{
    Ending, Image, Reply, Request, Thinking, Tool, ToolCall, ToolResult, Turn, Usage,
};
use self::provider::{Dialect, Endpoint, PROVIDERS};
use crate::http::client::{once_only, read_body, root_cause};

const MAX_REPLY_BYTES: usize = 16 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(600);
/// How much of a provider's complaint is passed on.
const MAX_COMPLAINT_CHARS: usize = 2000;

/// The providers that the operator has set up. Cheap to clone; the default has only `mock`.
#[derive(Clone, Default)]
pub struct Models {
    endpoints: Arc<HashMap<&'static str, Result<Endpoint, String>>>,
    client: Arc<OnceCell<Client>>,
}

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// Nothing was sent.
    #[error("{0}")]
    Setup(String),
    #[error("the provider gave no reply: {0}")]
    Unanswered(String),
    #[error("the provider answered HTTP {status}: {complaint}")]
    Status { status: StatusCode, complaint: String },
    #[error("the provider's reply {0}")]
    Malformed(String),
}

impl Models {
    /// Reads each provider's key and base URL. What is wrong with one shows when it is used.
    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Self {
        let endpoints = PROVIDERS.iter().map(|it| (it.name, it.endpoint(&variable))).collect();
        Self { endpoints: Arc::new(endpoints), client: Arc::default() }
    }

    /// Whether `model`, as `<provider>/<name>`, could be asked. Sends nothing.
    pub fn check(&self, model: &str) -> Result<(), ModelError> {
        self.route(model).map(drop)
    }

    /// Asks once.
    pub async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let Some((endpoint, name)) = self.route(&request.model)? else {
            return Ok(mock::reply(request));
        };
        let reply = match endpoint.dialect {
            Dialect::Anthropic => {
                anthropic::decode(self.post(endpoint, anthropic::encode(name, request)).await?)
            }
            Dialect::OpenAi(quirks) => {
                openai::decode(self.post(endpoint, openai::encode(name, quirks, request)).await?)
            }
        };
        reply.map_err(|why| {
            ModelError::Malformed(format!("cannot be read: {}", endpoint.mask(&why)))
        })
    }

    /// The endpoint and its name for the model, or `None` for the mock.
    fn route<'a>(&self, model: &'a str) -> Result<Option<(&Endpoint, &'a str)>, ModelError> {
        let unusable =
            |why: &str| ModelError::Setup(format!("cannot use the model `{model}`: {why}"));
        let (provider, name) = (model.split_once('/').filter(|(_, name)| !name.is_empty()))
            .ok_or_else(|| unusable("a model is written `<provider>/<name>`"))?;
        match self.endpoints.get(provider) {
            _ if provider == "mock" => Ok(None),
            Some(Ok(endpoint)) => Ok(Some((endpoint, name))),
            Some(Err(why)) => Err(unusable(why)),
            None => Err(unusable("there is no such provider")),
        }
    }

    async fn post(&self, endpoint: &Endpoint, body: Value) -> Result<Value, ModelError> {
        let unanswered = |error| ModelError::Unanswered(root_cause(error));
        let client =
            self.client.get_or_try_init(|| async { once_only().timeout(TIME_LIMIT).build() });
        let request = client.await.map_err(unanswered)?.post(endpoint.url.clone());
        let response = request.headers(endpoint.headers.clone()).json(&body).send().await;
        let response = response.map_err(unanswered)?;
        let status = response.status();
        let body =
            read_body(response, MAX_REPLY_BYTES).await.map_err(unanswered)?.ok_or_else(|| {
                ModelError::Malformed(format!("passes the limit of {} MiB", MAX_REPLY_BYTES >> 20))
            })?;
        let json = serde_json::from_slice::<Value>(&body);
        // Some gateways report a failure under status 200.
        let said = json.as_ref().ok().and_then(|json| json.pointer("/error/message")?.as_str());
        if !status.is_success() || said.is_some() {
            let complaint = endpoint.mask(said.unwrap_or(&String::from_utf8_lossy(&body)));
            let complaint = complaint.trim().chars().take(MAX_COMPLAINT_CHARS).collect();
            return Err(ModelError::Status { status, complaint });
        }
        json.map_err(|error| ModelError::Malformed(format!("is not JSON: {error}")))
    }
}
