//! The MCP methods, each answered from the runtime.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use onceward_core::{
    Code, Reason,
    agents::TOOL_PREFIX,
    api::{Me, OperationView},
    operation::Next,
    rules::{Offer, Principal},
};
use onceward_runtime::{
    Proposed, Runtime,
    router::{AgentRouter, Delivery},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams,
        CreateTaskResult, GetTaskParams, GetTaskResult, Implementation, JsonObject,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use serde_json::json;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::{
    agents,
    arguments::Arguments,
    catalog::{Catalog, OWN_PREFIX},
    outcome::{self, Outcome},
    profiles::{self, COMMIT},
    reading::{self, FOLLOW, Follow, GRANTS, TARGETS, Targets},
};
use crate::calling::Carried;

/// Many clients give up on a call after 60 seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// Short, since nobody may know that there is something to review until the model says so.
const REVIEW_WAIT: Duration = Duration::from_secs(3);
const REVIEW_POLL: Duration = Duration::from_millis(500);

const INSTRUCTIONS: &str = "These tools act on real systems through Onceward, which checks each \
    call against your grants and may hold it for a person to approve. Each result ends with a \
    note. DONE: it happened. PENDING: it has not happened yet; tell your user, then follow it. \
    REFUSED: read the rule, and do not look for a way around it. UNKNOWN: it may have happened, so \
    never try it again.";

#[derive(Clone)]
pub(super) struct Handler {
    pub(super) runtime: Arc<Runtime>,
    pub(super) agents: Arc<AgentRouter>,
    pub(super) caller: Principal,
    pub(super) carried: Carried,
    pub(super) hung_up: CancellationToken,
    /// The request's arguments, read as strict JSON, if it is a call.
    pub(super) arguments: Result<JsonObject, Reason>,
    /// Set if the call was turned away for load, which HTTP says with its status and `Retry-After`.
    pub(super) overload: Arc<OnceLock<Reason>>,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tasks().build())
            .with_server_info(Implementation::new("onceward", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let catalog = self.catalog().await.map_err(protocol_error)?;
        let routes = self.agents.open_routes(&self.caller).await.map_err(protocol_error)?;
        let agents = routes.iter().map(|(route, release)| agents::tool(route, release));
        let profiles =
            profiles::tools(&self.runtime, &self.caller).await.map_err(protocol_error)?;
        Ok(ListToolsResult::with_all_items(
            catalog.listed().chain(reading::tools()).chain(profiles).chain(agents).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let takes_tasks = context.client_capabilities().is_some_and(|has| has.supports_tasks());
        let call = self.call(&request.name, takes_tasks);
        match call.await {
            Ok(Some(response)) => Ok(response),
            Ok(None) => {
                let message = format!("there is no tool called {:?}", request.name);
                Err(ErrorData::invalid_params(message, None))
            }
            Err(reason) => {
                if reason.code.is_overload() {
                    self.overload.get_or_init(|| reason.clone());
                }
                let tool = &*request.name;
                let adds_up = tool.starts_with(TOOL_PREFIX) || profiles::ADD_UP.contains(&tool);
                Ok(outcome::refusal(&reason, !adds_up).into())
            }
        }
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        let view = self.task(&request.task_id).await?;
        let catalog = self.catalog().await.map_err(protocol_error)?;
        Ok(GetTaskResult::new(followed(view, &catalog).task()))
    }

    /// An acknowledgement would let the client believe that the operation will not run.
    async fn cancel_task(
        &self,
        request: CancelTaskParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        let OperationView { operation, next, .. } = self.task(&request.task_id).await?;
        let (id, lifecycle) = (operation.id, operation.state.lifecycle);
        let why = match next {
            Next::AskPerson => {
                format!("it runs if it is approved, unless an approver runs `onceward reject {id}`")
            }
            _ => format!("it is already {lifecycle}"),
        };
        Err(ErrorData::invalid_params(format!("operation {id} was not cancelled: {why}"), None))
    }
}

impl Handler {
    /// Gives nothing if there is no such tool.
    async fn call(
        &self,
        tool: &str,
        takes_tasks: bool,
    ) -> Result<Option<CallToolResponse>, Reason> {
        let arguments = self.arguments.clone()?;
        Ok(Some(match tool {
            GRANTS => self.grants().await?.into(),
            TARGETS => self.targets(reading::parse(arguments)?).await?.into(),
            FOLLOW => self.follow(reading::parse(arguments)?).await?.into(),
            COMMIT => self.commit(reading::parse(arguments)?).await?.into(),
            _ if tool.starts_with(TOOL_PREFIX) => return self.invoke(tool, arguments).await,
            _ if tool.starts_with(OWN_PREFIX) => {
                let answer = profiles::call(&self.runtime, &self.caller, tool, arguments).await?;
                return Ok(answer.map(|answer| CallToolResult::structured(answer).into()));
            }
            _ => match self.catalog().await?.get(tool) {
                Some(offer) => self.propose(offer, arguments, takes_tasks).await?,
                None => return Ok(None),
            },
        }))
    }

    async fn propose(
        &self,
        offer: &Offer<'_>,
        arguments: JsonObject,
        takes_tasks: bool,
    ) -> Result<CallToolResponse, Reason> {
        let deadline = Instant::now() + LONGEST_WAIT;
        let call = Arguments::of(offer).call(arguments)?;
        let Proposed { operation: view, is_new } =
            self.runtime.call(&self.caller, call, LONGEST_WAIT).await?;
        let outcome = |view| Outcome { view, offer: Some(offer), attached: !is_new };
        if takes_tasks && view.next == Next::AskPerson {
            return Ok(CallToolResponse::Task(CreateTaskResult::new(outcome(view).task().task)));
        }
        Ok(outcome(self.await_review(view, REVIEW_WAIT, deadline).await).result().into())
    }

    /// Finds an agent whether or not it is listed, so that a refusal has its proper code.
    async fn invoke(
        &self,
        tool: &str,
        arguments: JsonObject,
    ) -> Result<Option<CallToolResponse>, Reason> {
        let mut routes = self.agents.routes(&self.caller).await?.into_iter();
        let Some(route) = routes.find(|route| agents::tool_name(route) == tool) else {
            return Ok(None);
        };
        let request = reading::parse::<agents::Arguments>(arguments)?.request()?;
        let call =
            self.agents.invoke(self.carried.outgoing(route, request, Delivery::Whole)).await?;
        let ending = self.hung_up.run_until_cancelled(call.ending()).await;
        let ending =
            ending.ok_or_else(|| Code::InvocationCanceled.because("its caller hung up"))?;
        Ok(Some(agents::result(ending?).into()))
    }

    async fn follow(&self, asked: Follow) -> Result<CallToolResult, Reason> {
        let wait = capped_wait(asked.wait_seconds);
        let deadline = Instant::now() + wait;
        let view = self.runtime.operation(&self.caller, asked.operation_id, wait).await?;
        let view = self.await_review(view, wait, deadline).await;
        Ok(followed(view, &self.catalog().await?).result())
    }

    /// A keyless call's key is the server's own making, so the operation's id stands for it.
    async fn commit(
        &self,
        Follow { operation_id: id, .. }: Follow,
    ) -> Result<CallToolResult, Reason> {
        let prepared = self.runtime.operation(&self.caller, id, Duration::ZERO).await?.operation;
        let request = prepared.commit_request();
        let view = self.runtime.commit(&self.caller, id, request, LONGEST_WAIT).await?;
        Ok(followed(view, &self.catalog().await?).result())
    }

    /// Waits for a person for as long as `patience`, and for what they set off until `deadline`.
    async fn await_review(
        &self,
        mut view: OperationView,
        patience: Duration,
        deadline: Instant,
    ) -> OperationView {
        let given_up = deadline.min(Instant::now() + patience);
        while view.next == Next::AskPerson && Instant::now() < given_up {
            sleep(REVIEW_POLL).await;
            let left = deadline.saturating_duration_since(Instant::now());
            match self.runtime.operation(&self.caller, view.operation.id, left).await {
                Ok(newer) => view = newer,
                // The caller needs the operation's id more than it needs this error.
                Err(_) => break,
            }
        }
        view
    }

    async fn grants(&self) -> Result<CallToolResult, Reason> {
        let Me { tenant, name, owner, grants, .. } = self.runtime.me(&self.caller).await?;
        let shown = json!({ "tenant": tenant, "name": name, "owner": owner, "grants": grants });
        Ok(CallToolResult::structured(shown))
    }

    async fn targets(&self, asked: Targets) -> Result<CallToolResult, Reason> {
        let page = self.runtime.targets(&self.caller, asked.into()).await?;
        Ok(CallToolResult::structured(json!(page)))
    }

    /// A task is its operation, under the same id.
    async fn task(&self, id: &str) -> Result<OperationView, ErrorData> {
        let id = id.parse().map_err(|_| ErrorData::invalid_params("a task id is a UUID", None))?;
        self.runtime.operation(&self.caller, id, Duration::ZERO).await.map_err(protocol_error)
    }

    async fn catalog(&self) -> Result<Catalog<'_>, Reason> {
        self.runtime.offers(&self.caller).await.map(Catalog::new)
    }
}

pub(super) fn capped_wait(seconds: Option<u64>) -> Duration {
    seconds.map_or(LONGEST_WAIT, Duration::from_secs).min(LONGEST_WAIT)
}

fn followed<'a>(view: OperationView, catalog: &'a Catalog<'a>) -> Outcome<'a> {
    Outcome { offer: catalog.of_type(&view.operation.operation), view, attached: false }
}

fn protocol_error(reason: Reason) -> ErrorData {
    match reason.code {
        Code::NotFound => ErrorData::invalid_params(reason.to_string(), None),
        _ => ErrorData::internal_error(reason.to_string(), None),
    }
}
