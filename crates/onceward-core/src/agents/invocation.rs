//! The record of one call. **The ledger holds metadata**, and so does this: it has no part of the
//! message or the result, nor a digest from which a short one could be guessed.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{Callee, Origin, Tree, holder};
use crate::{
    Code, Digest, Reason, Time, Writes,
    ledger::Head,
    profiles::mandate::Cause,
    record::{Filed, Filing, Records, label},
    rules::{Principal, Tenant},
};

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    pub id: Uuid,
    pub tenant: String,
    pub trace_id: Uuid,
    /// The invocations that led to it, root first.
    pub ancestors: Vec<Uuid>,
    /// Who called each of those, and then who called this.
    pub callers: Vec<String>,
    /// Whom each of the ancestors called.
    pub above: Vec<Callee>,
    /// Present if the first call was made under a mandate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// As it was sent to the agent.
    pub traceparent: String,

    pub workspace_id: String,
    /// The workspace's owner.
    pub owner: String,
    pub installation_id: Uuid,
    pub agent_id: String,
    pub version: String,
    pub release_id: Uuid,
    pub card_digest: Digest,

    /// The A2A task: its own id, or that of the first turn if it answers a pause.
    pub task_id: Uuid,
    pub context_id: String,
    /// On a task's first turn, the latest one after it.
    pub latest_turn: Option<Uuid>,
    /// The agent's own id for a task that it paused.
    pub agent_task_id: Option<String>,
    /// The context as the agent knows it.
    pub agent_context_id: Option<String>,

    pub status: InvocationStatus,
    /// Why it did not succeed, in the router's words and never the agent's.
    pub reason: Option<Reason>,
    pub input_bytes: u64,
    pub output_limit: u64,
    /// Absent until the node that relayed the output has ended the invocation.
    pub output_bytes: Option<u64>,
    pub chunks: Option<u64>,
    /// How many calls the agent has made.
    pub children: u32,
    /// The first few that were refused.
    pub refused_calls: Vec<RefusedCall>,
    /// On a root, what its whole tree may use and has used.
    pub tree: Option<Tree>,

    pub started_at: Time,
    pub deadline: Time,
    /// Its node renews this. Past it, the node counts as dead.
    pub lease_expires_at: Time,
    pub ended_at: Option<Time>,
    pub head: Head,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum InvocationStatus {
    Running,
    Succeeded,
    /// The agent waits for input or authorisation, which another invocation may bring.
    Paused,
    Failed,
    Canceled,
    TimedOut,
    Interrupted,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefusedCall {
    pub agent_id: String,
    pub code: Code,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct InvocationFilter {
    pub agent: Option<String>,
    pub cursor: Option<Uuid>,
    /// 50 by default.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
}

impl Filed for Invocation {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.id.to_string()
    }

    fn filing(&self) -> Filing {
        let callers = self.callers.iter().map(|name| Self::called_by(name));
        Filing {
            folder: Some(self.workspace_id.clone()),
            trace: Some(self.trace_id),
            due_at: self.is_running().then_some(self.lease_expires_at),
            words: Some(callers.chain([Self::of_agent(&self.agent_id)]).collect()),
            ready_at: None,
        }
    }
}

impl Invocation {
    /// The word that finds the invocations which `name` made or led to.
    pub fn called_by(name: &str) -> String {
        label("C", name)
    }

    pub fn of_agent(agent: &str) -> String {
        label("A", agent)
    }

    pub fn is_running(&self) -> bool {
        self.status == InvocationStatus::Running
    }

    pub(crate) fn root_id(&self) -> Uuid {
        self.ancestors.first().copied().unwrap_or(self.id)
    }

    /// The name under which the called agent acts.
    pub fn holder(&self) -> String {
        holder(&self.workspace_id, &self.agent_id)
    }

    /// What its credential says.
    pub fn origin(&self) -> Origin {
        Origin {
            invocation_id: self.id,
            trace_id: self.trace_id,
            ancestors: self.ancestors.clone(),
            callers: self.callers.clone(),
            workspace_id: self.workspace_id.clone(),
            owner: self.owner.clone(),
            callee: Callee {
                installation_id: self.installation_id,
                agent_id: self.agent_id.clone(),
                version: self.version.clone(),
                task_id: self.task_id,
            },
            above: self.above.clone(),
            cause: self.cause.clone(),
        }
    }

    /// What the agent is told when the caller names a context: the agent's own id, if the caller's
    /// `opener` began it. An id that the caller chose is kept apart from every other caller's.
    pub(super) fn continued_context(&self, opener: Option<&Self>) -> String {
        let scope = (&self.installation_id, &self.callers, &self.context_id);
        let opener =
            opener.filter(|it| (&it.installation_id, &it.callers, &it.context_id) == scope);
        opener.and_then(|it| it.agent_context_id.clone()).unwrap_or_else(|| {
            let digest = Digest::of("onceward/context/v1", &scope);
            let bytes = *digest.as_ref().first_chunk().unwrap_or(&[0; 16]);
            uuid::Builder::from_random_bytes(bytes).into_uuid().into()
        })
    }

    /// Overseers see it, and so do the callers behind it, their owners and the workspace's. An
    /// installed agent sees only its present invocation and what that led to.
    pub fn is_visible_to(&self, caller: &Principal, tenant: &Tenant) -> bool {
        match &caller.origin {
            Some(origin) => {
                self.ancestors.iter().chain([&self.id]).any(|id| *id == origin.invocation_id)
            }
            None => tenant
                .sees(&caller.name, self.callers.iter().chain([&self.owner]).map(String::as_str)),
        }
    }

    pub fn visible<'a>(
        records: &'a Records,
        id: Uuid,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<&'a Self, Reason> {
        let found = records.get::<Self>(id).filter(|found| found.is_visible_to(caller, tenant));
        found.ok_or_else(|| Code::NotFound.because("you can see no invocation with that id"))
    }

    pub(super) fn record(
        &mut self,
        now: Time,
        kind: &str,
        by: Option<&str>,
        data: Value,
        writes: &mut Writes,
    ) {
        writes.events.push(self.head.append(&self.tenant, self.id, now, kind, by, data));
    }
}
