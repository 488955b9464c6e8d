//! The router's link to agents: A2A 1.0 or 0.3, over JSON-RPC.

mod legacy;
mod network;
mod reply;

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Duration,
};

use a2a::{JsonRpcId, JsonRpcRequest, SendMessageRequest, methods};
use async_trait::async_trait;
use http::{HeaderValue, Method, header::ACCEPT};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use ipnet::IpNet;
use onceward_core::{Code, Reason, agents::Protocol};
use onceward_runtime::router::{AgentLink, Hop, Replies};
use reqwest::{Client, RequestBuilder, Response};
use serde_json::{Value, json};

use self::{network::Networks, reply::Asked};
use crate::client;

/// For a card or a proof. Connecting, for any request, may take half of it.
const FETCH_LIMIT: Duration = Duration::from_secs(10);

pub struct A2aLink {
    networks: Networks,
    ca_file: Option<PathBuf>,
    /// Each is made when it is first needed, since loading the system's roots is slow and can fail.
    plain: OnceLock<Result<Client, String>>,
    secure: OnceLock<Result<Client, String>>,
}

impl A2aLink {
    /// With `ca_file`, agents' certificates must come from the authorities in it.
    pub fn new(allowed: Vec<IpNet>, ca_file: Option<&Path>) -> Result<Self, String> {
        client::once_only_builder(ca_file, FETCH_LIMIT).map(|_| Self {
            networks: Networks(allowed.into()),
            ca_file: ca_file.map(Into::into),
            plain: OnceLock::new(),
            secure: OnceLock::new(),
        })
    }

    fn request(&self, method: Method, url: &str) -> Result<RequestBuilder, Reason> {
        let url = self.networks.check_url(url)?;
        let is_secure = url.scheme() == "https";
        let client = if is_secure { &self.secure } else { &self.plain }.get_or_init(|| {
            let builder = client::once_only_builder(self.ca_file.as_deref(), FETCH_LIMIT)?;
            let builder = if is_secure { builder } else { builder.tls_certs_only([]) };
            builder
                .dns_resolver(self.networks.clone())
                .build()
                .map_err(|it| client::root_cause(&it))
        });
        let unusable = |why| Code::AgentUnavailable.because(format!("TLS cannot be set up: {why}"));
        Ok(client.as_ref().map_err(unusable)?.request(method, url))
    }

    /// `methods` has the name in 1.0, then that in 0.3.
    async fn call(
        &self,
        hop: Hop<'_>,
        methods: [&str; 2],
        mut params: Value,
        stream: bool,
    ) -> Result<Replies, Reason> {
        let Hop { invocation, hosting, credential, public_url, passed } = hop;
        if let Some((params, tenant)) = params.as_object_mut().zip(hosting.tenant.clone()) {
            params.insert("tenant".into(), tenant.into());
        }
        let [current, older] = methods;
        let (method, extensions) = match hosting.protocol {
            Protocol::Current => (current, "a2a-extensions"),
            Protocol::Legacy => {
                legacy::downgrade(&mut params);
                (older, "x-a2a-extensions")
            }
        };
        let id = JsonRpcId::from(invocation.id.to_string());
        let optional = [
            ("tracestate", passed.tracestate.as_deref()),
            (extensions, passed.extensions.as_deref()),
            ("onceward-url", public_url),
        ];
        let request = (self.request(Method::POST, &hosting.endpoint)?.bearer_auth(credential))
            .header(ACCEPT, if stream { "text/event-stream" } else { "application/json" })
            .header("a2a-version", hosting.protocol.to_string())
            .header("traceparent", &invocation.traceparent)
            .header("onceward-workspace", &invocation.workspace_id)
            .header("onceward-invocation", invocation.id.to_string())
            .json(&JsonRpcRequest::new(id.clone(), method, Some(params)));
        let given = optional
            .into_iter()
            .filter_map(|(name, text)| Some((name, HeaderValue::from_str(text?).ok()?)));
        let request = given.fold(request, |request, (name, value)| request.header(name, value));
        let asked = Asked { id, protocol: hosting.protocol, max_bytes: invocation.output_limit };
        asked.replies(exchange(request).await?).await
    }
}

#[async_trait]
impl AgentLink for A2aLink {
    fn check_address(&self, url: &str) -> Result<(), Reason> {
        self.networks.check_url(url).map(drop)
    }

    async fn fetch(&self, url: &str, max_bytes: usize) -> Result<Vec<u8>, Reason> {
        let request = self.request(Method::GET, url)?.header("a2a-version", a2a::VERSION);
        let unread = |why: &str| Code::AgentUnavailable.because(format!("{url}: {why}"));
        let response =
            exchange(request.timeout(FETCH_LIMIT)).await.map_err(|why| match why.code {
                Code::AddressRefused => why,
                _ => unread(&why.message),
            })?;
        match response.status() {
            status if status.is_success() => {}
            status if status.is_redirection() => {
                return Err(unread("it redirects, and no redirect is followed"));
            }
            status => return Err(unread(&format!("it answered HTTP {status}"))),
        }
        match Limited::new(http::Response::from(response).into_body(), max_bytes).collect().await {
            Ok(whole) => Ok(whole.to_bytes().into()),
            Err(error) if error.is::<LengthLimitError>() => {
                Err(Code::InvalidCard.because(format!("{url} has over {max_bytes} bytes")))
            }
            Err(_) => Err(unread("its reply broke off")),
        }
    }

    async fn send(
        &self,
        hop: Hop<'_>,
        mut request: SendMessageRequest,
        stream: bool,
    ) -> Result<Replies, Reason> {
        // The router waits for the end itself, and the agent calls no address of the caller's.
        request.tenant = None;
        request.configuration = Some(a2a::SendMessageConfiguration {
            accepted_output_modes: request
                .configuration
                .as_mut()
                .and_then(|it| it.accepted_output_modes.take()),
            history_length: request.configuration.as_ref().and_then(|it| it.history_length),
            task_push_notification_config: None,
            return_immediately: None,
        });
        let methods = match stream {
            true => [methods::SEND_STREAMING_MESSAGE, "message/stream"],
            false => [methods::SEND_MESSAGE, "message/send"],
        };
        self.call(hop, methods, json!(request), stream).await
    }

    async fn cancel(&self, hop: Hop<'_>, task: &str) -> Result<(), Reason> {
        self.call(hop, [methods::CANCEL_TASK, "tasks/cancel"], json!({ "id": task }), false)
            .await
            .map(drop)
    }
}

/// No error names the agent's address.
async fn exchange(request: RequestBuilder) -> Result<Response, Reason> {
    request.send().await.map_err(|error| {
        if let Some(refusal) =
            client::causes(&error).find_map(|cause| cause.downcast_ref::<Reason>())
        {
            return refusal.clone();
        }
        let error = error.without_url();
        match client::failure(&error).code {
            Code::NotSent => {
                tracing::warn!(cause = client::root_cause(&error), "cannot connect to an agent");
                Code::AgentUnavailable
                    .because("no connection to the agent could be made; the node's log says why")
            }
            Code::ReplyMalformed => reply::malformed("is not HTTP"),
            _ => Code::InvocationInterrupted
                .because("the connection to the agent ended before its reply"),
        }
    })
}
