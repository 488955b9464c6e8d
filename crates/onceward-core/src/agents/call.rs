//! Whether a call may be made. Its record is durable before any agent hears of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::{
    Budget, Hosting, Installation, Invocation, InvocationStatus, Origin, RefusedCall, Release,
    Traceparent, Tree, Workspace, holder,
};
use crate::{
    Code, GrantKey, Reads, Reason, Snapshot, Span, Writes,
    grant::{Spend, check_live},
    ledger::Head,
    profiles::mandate::Cause,
    record::{Kind, Records},
    rules::{Principal, Rules, Tenant},
};

const MAX_REFUSALS_KEPT: usize = 16;
const MAX_CONTEXT_BYTES: usize = 128;

/// The first four hold for each invocation, and the rest for a whole tree.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct CallLimits {
    /// A child also ends no later than its parent.
    pub timeout: Span,
    pub input_bytes: u64,
    pub output_bytes: u64,
    pub fan_out: u32,
    pub depth: u32,
    pub invocations: u32,
    pub tree_bytes: u64,
    pub commits: u64,
}

impl Default for CallLimits {
    fn default() -> Self {
        Self {
            timeout: Span::seconds(300),
            input_bytes: 1 << 20,
            output_bytes: 8 << 20,
            fan_out: 32,
            depth: 8,
            invocations: 128,
            tree_bytes: 512 << 20,
            commits: 100,
        }
    }
}

/// A caller, and the installed agent that it addresses.
#[derive(Clone, Debug)]
pub struct Route {
    pub caller: Principal,
    pub workspace: String,
    pub agent: String,
}

#[derive(Clone, Debug)]
pub struct CallRequest {
    pub route: Route,
    pub id: Uuid,
    /// For a root. A child is in its parent's.
    pub trace_id: Uuid,
    pub traceparent: Option<Traceparent>,
    pub input_bytes: u64,
    pub timeout: Option<Span>,
    pub budget: Option<Budget>,
    /// As the caller named it. A child has its parent's.
    pub cause: Option<Cause>,
    /// The paused task that this answers.
    pub task: Option<Uuid>,
    pub context: Option<String>,
    pub limits: CallLimits,
    pub lease: Span,
}

pub struct Accepted {
    pub invocation: Invocation,
    pub hosting: Hosting,
    /// The agent's id for the task that this continues.
    pub agent_task: Option<String>,
}

impl Route {
    /// What the methods below need, going by the records that have been read so far.
    pub fn reads(&self, task: Option<Uuid>, known: &Records) -> Reads {
        let Principal { tenant, name, origin, .. } = &self.caller;
        let mut reads = origin.as_ref().map(|from| from.reads(tenant)).unwrap_or_default();
        if let Some(origin) = origin {
            reads.records.push(Invocation::key(tenant, origin.invocation_id));
            reads.grants = GrantKey::HeldBy { tenant: tenant.clone(), holder: name.clone() };
        }
        reads.consults.push(Workspace::key(tenant, &self.workspace));
        let workspace = known.get::<Workspace>(&self.workspace);
        if let Some(pin) = workspace.and_then(|it| it.installed.get(&self.agent)) {
            reads.consults.push(Installation::key(tenant, pin.installation));
            reads.consults.push(Release::key_of(tenant, &self.agent, &pin.version));
        }
        let latest = task.and_then(|first| known.get::<Invocation>(first)?.latest_turn);
        reads.records.extend(task.into_iter().chain(latest).map(|id| Invocation::key(tenant, id)));
        reads
    }

    /// The agent, if the caller may address it. It may be disabled or suspended.
    pub fn find<'a>(
        &self,
        snapshot: &'a Snapshot,
        tenant: &Tenant,
    ) -> Result<(&'a Installation, &'a Release), Reason> {
        let (Self { caller, workspace, agent }, records) = (self, &snapshot.records);
        let found = Workspace::entered(records, workspace, caller, tenant)?;
        if caller.origin.is_some() && !Self::may_call(snapshot, tenant, agent) {
            let message = format!("{} has no accepted permission to call {agent}", caller.name);
            return Err(Code::PermissionNotAccepted.because(message));
        }
        let pinned = found.installed.get(agent).and_then(|pin| {
            records.get(pin.installation).zip(records.get(Release::name_of(agent, &pin.version)))
        });
        let message = || format!("{agent} is not installed in workspace {workspace}");
        pinned.ok_or_else(|| Code::AgentNotInstalled.because(message()))
    }

    /// The agent, if the caller may call it now.
    pub fn resolve<'a>(
        &self,
        snapshot: &'a Snapshot,
        tenant: &Tenant,
    ) -> Result<(&'a Installation, &'a Release), Reason> {
        let (installation, release) = self.find(snapshot, tenant)?;
        installation.check_enabled().and_then(|()| release.check_published())?;
        Ok((installation, release))
    }

    /// Grants to call are never delegated, so each is a whole chain.
    fn may_call(snapshot: &Snapshot, tenant: &Tenant, agent: &String) -> bool {
        let mut allowing = snapshot.grants.iter().filter(|grant| grant.terms.calls.contains(agent));
        allowing.any(|grant| check_live(std::slice::from_ref(grant), tenant, snapshot.now).is_ok())
    }

    /// The latest turn of the task `id`. A task exists only for those who started it, so an agent
    /// that serves two people cannot reach one's tasks in the other's name.
    pub fn task<'a>(&self, records: &'a Records, id: Uuid) -> Result<&'a Invocation, Reason> {
        let is_ours = |first: &&Invocation| {
            (first.task_id, first.holder()) == (id, holder(&self.workspace, &self.agent))
                && first.callers == self.caller.callers()
        };
        let first = records.get::<Invocation>(id).filter(is_ours);
        let latest = first.and_then(|first| records.get(first.latest_turn.unwrap_or(id)));
        latest.ok_or_else(|| Code::NotFound.because("you have no task with that id at this agent"))
    }
}

impl CallRequest {
    pub fn reads(&self, known: &Snapshot) -> Reads {
        let mut reads = self.route.reads(self.task, &known.records);
        let tenant = &self.route.caller.tenant;
        reads.consults.extend(self.opener().map(|id| Invocation::key(tenant, id)));
        if let (Some(cause), None) = (&self.cause, &self.route.caller.origin) {
            cause.add_to(&mut reads, tenant, &known.records);
        }
        reads
    }

    /// A context that the router named has the id of the invocation that began it.
    fn opener(&self) -> Option<Uuid> {
        self.context.as_ref()?.parse().ok()
    }

    /// A refusal writes only a note on the parent, if there is one.
    pub fn decide(&self, rules: &Rules, snapshot: &Snapshot) -> (Writes, Result<Accepted, Reason>) {
        let (mut writes, mut changed) = (Writes::default(), Changed::new(&snapshot.records));
        let answer = self.accept(rules, snapshot, &mut changed, &mut writes);
        if let Err(reason) = &answer {
            changed = Changed::new(&snapshot.records);
            let parent =
                self.route.caller.origin.as_ref().and_then(|it| changed.get(it.invocation_id));
            let has_room = |it: &&mut Invocation| {
                it.is_running() && it.refused_calls.len() < MAX_REFUSALS_KEPT
            };
            if let Some(parent) = parent.filter(has_room) {
                let refused = RefusedCall { agent_id: self.route.agent.clone(), code: reason.code };
                parent.record(snapshot.now, "call_refused", None, json!(refused), &mut writes);
                parent.refused_calls.push(refused);
            }
        }
        writes.records.extend(changed.copies.into_values().map(Into::into));
        (writes, answer)
    }

    fn accept(
        &self,
        rules: &Rules,
        snapshot: &Snapshot,
        changed: &mut Changed<'_>,
        writes: &mut Writes,
    ) -> Result<Accepted, Reason> {
        rules.check_active(snapshot.configuration)?;
        let (Route { caller, workspace, agent }, Snapshot { now, records, .. }) =
            (&self.route, snapshot);
        let (tenant, origin) = (rules.tenant(&caller.tenant)?, caller.origin.as_deref());
        origin.map_or(Ok(()), |origin| origin.check_running(records, tenant, *now))?;
        let (installation, release) = self.route.resolve(snapshot, tenant)?;
        let owner = &Workspace::entered(records, workspace, caller, tenant)?.owner;

        let mut parties = caller.callers();
        parties.push(holder(workspace, agent));
        if let Some(freeze) =
            snapshot.freezes.iter().find(|it| it.stops_call(&caller.tenant, &parties))
        {
            return Err(freeze.refusal(&caller.tenant));
        }
        let cause = self.cause(rules, snapshot)?;
        let own = release.listing.limits;
        let input_limit = own.input_bytes.unwrap_or(u64::MAX).min(self.limits.input_bytes);
        if self.input_bytes > input_limit {
            let message = format!("a message to {agent} has at most {input_limit} bytes");
            return Err(Code::BodyTooLarge.because(message));
        }
        let paused = self.task.map(|task| self.paused_turn(records, task, release)).transpose()?;
        let mandate = |cause: &Option<Cause>| cause.as_ref().map(|cause| cause.mandate);
        if paused.is_some_and(|turn| mandate(&turn.cause) != mandate(&cause)) {
            let message = "a pause is answered under the mandate of its task, and under no other";
            return Err(Code::InvalidInput.because(message));
        }
        let parent = origin.and_then(|origin| records.get::<Invocation>(origin.invocation_id));
        let timeout =
            [own.timeout, self.timeout].into_iter().flatten().fold(self.limits.timeout, Span::min);
        let trace_id = origin.map_or(self.trace_id, |origin| origin.trace_id);
        let outer =
            parent.map_or(self.traceparent, |parent| Traceparent::parse(&parent.traceparent));

        let mut invocation = Invocation {
            id: self.id,
            tenant: caller.tenant.clone(),
            trace_id,
            ancestors: origin.into_iter().flat_map(Origin::lineage).collect(),
            callers: caller.callers(),
            above: origin.into_iter().flat_map(Origin::callees).cloned().collect(),
            cause,
            traceparent: Traceparent::of_hop(outer, trace_id, self.id).to_string(),
            workspace_id: workspace.clone(),
            owner: owner.clone(),
            installation_id: installation.id,
            agent_id: agent.clone(),
            version: installation.version.clone(),
            release_id: installation.release_id,
            card_digest: installation.card_digest,
            task_id: self.task.unwrap_or(self.id),
            context_id: self.context_id(paused)?,
            latest_turn: None,
            agent_task_id: None,
            agent_context_id: paused.and_then(|turn| turn.agent_context_id.clone()),
            status: InvocationStatus::Running,
            reason: None,
            input_bytes: self.input_bytes,
            output_limit: own.output_bytes.unwrap_or(u64::MAX).min(self.limits.output_bytes),
            output_bytes: None,
            chunks: None,
            children: 0,
            refused_calls: Vec::new(),
            tree: None,
            started_at: *now,
            deadline: parent.map_or(*now + timeout, |parent| parent.deadline.min(*now + timeout)),
            lease_expires_at: *now + self.lease,
            ended_at: None,
            head: Head::default(),
        };
        if paused.is_none() && self.context.is_some() {
            let opener = self.opener().and_then(|id| records.get(id));
            invocation.agent_context_id = Some(invocation.continued_context(opener));
        }
        self.join_tree(&mut invocation, changed)?;
        if let Some(first) = self.task.and_then(|first| changed.get(first)) {
            first.latest_turn = Some(self.id);
        }
        let data = json!({
            "origin": invocation.origin(), "release": invocation.release_id,
            "cardDigest": invocation.card_digest, "task": invocation.task_id,
            "inputBytes": invocation.input_bytes, "deadline": invocation.deadline,
        });
        invocation.record(*now, "invoked", Some(&caller.name), data, writes);
        if let (Some(cause), None) = (&invocation.cause, origin) {
            cause.note(&invocation, snapshot, writes);
        }
        writes.records.push(invocation.clone().into());
        let agent_task = paused.and_then(|turn| turn.agent_task_id.clone());
        Ok(Accepted { invocation, hosting: release.hosting.clone(), agent_task })
    }

    /// An agent may pass its message on as it came, but cannot leave or change its mandate.
    fn cause(&self, rules: &Rules, snapshot: &Snapshot) -> Result<Option<Cause>, Reason> {
        let (caller, named) = (&self.route.caller, self.cause.as_ref());
        let cause = match &caller.origin {
            Some(origin) => origin.cause.clone(),
            None => named.map(|named| named.confirmed(rules, snapshot, caller)).transpose()?,
        };
        if named.is_some_and(|named| cause.as_ref().is_none_or(|it| it.mandate != named.mandate)) {
            let message = "only the first call of a trace names a mandate";
            return Err(Code::InvalidInput.because(message));
        }
        cause.iter().try_for_each(|cause| cause.check_call(snapshot)).map(|()| cause)
    }

    /// Each pause is answered once, and by the version that paused.
    fn paused_turn<'a>(
        &self,
        records: &'a Records,
        task: Uuid,
        release: &Release,
    ) -> Result<&'a Invocation, Reason> {
        let turn = self.route.task(records, task)?;
        let why = if turn.status != InvocationStatus::Paused {
            format!("is not waiting for input: its status is {}", turn.status)
        } else if turn.release_id != release.listing.id {
            format!("was paused by version {}, which is no longer installed", turn.version)
        } else {
            return Ok(turn);
        };
        Err(Code::InvocationEnded.because(format!("task {task} {why}")))
    }

    fn context_id(&self, paused: Option<&Invocation>) -> Result<String, Reason> {
        let flawed = |why| Err(Code::InvalidInput.because(format!("contextId: {why}")));
        match (&self.context, paused) {
            (Some(given), Some(turn)) if *given != turn.context_id => {
                flawed("it is not the task's")
            }
            (_, Some(turn)) => Ok(turn.context_id.clone()),
            (Some(given), None) if given.len() > MAX_CONTEXT_BYTES => {
                flawed("it is over 128 bytes")
            }
            (given, None) => Ok(given.clone().unwrap_or_else(|| self.id.to_string())),
        }
    }

    /// Charges the invocation to its tree, and cuts its output limit to what the tree has left.
    fn join_tree(
        &self,
        invocation: &mut Invocation,
        changed: &mut Changed<'_>,
    ) -> Result<(), Reason> {
        let CallLimits { depth, fan_out, invocations, tree_bytes, commits, .. } = self.limits;
        let exceeded = |limit: String| Err(Code::CallLimitExceeded.because(limit));
        if let Some(parent) = invocation.ancestors.last().and_then(|id| changed.get(*id)) {
            if self.budget.is_some() {
                return Err(super::invalid("budget", "only the first call of a trace sets one"));
            } else if invocation.ancestors.len() >= depth as usize {
                return exceeded(format!("calls nest at most {depth} deep"));
            } else if parent.children >= fan_out {
                return exceeded(format!("an invocation makes at most {fan_out} calls"));
            }
            parent.children += 1;
        }
        let root = invocation.ancestors.first().and_then(|id| changed.get(*id));
        let tree =
            root.map_or(&mut invocation.tree, |root| &mut root.tree).get_or_insert_with(|| {
                let mut budget = self.budget.clone().unwrap_or_default();
                budget.commits = Some(budget.commits.unwrap_or(commits).min(commits));
                Tree { budget, invocations: 0, tasks: 0, bytes: 0, commits: 0, spend: Spend::new() }
            });
        let left = tree_bytes.saturating_sub(tree.bytes).saturating_sub(self.input_bytes);
        if tree.invocations >= invocations {
            return exceeded(format!("a trace has at most {invocations} invocations"));
        } else if left == 0 {
            return exceeded(format!("a trace carries at most {tree_bytes} bytes"));
        }
        invocation.output_limit = invocation.output_limit.min(left);
        tree.invocations += 1;
        tree.bytes += self.input_bytes + invocation.output_limit;
        Ok(())
    }
}

/// Copies of stored invocations, to change. One may be both the root and the parent.
struct Changed<'a> {
    stored: &'a Records,
    copies: BTreeMap<Uuid, Invocation>,
}

impl<'a> Changed<'a> {
    fn new(stored: &'a Records) -> Self {
        Self { stored, copies: BTreeMap::new() }
    }

    fn get(&mut self, id: Uuid) -> Option<&mut Invocation> {
        let stored: &Invocation = self.stored.get(id)?;
        Some(self.copies.entry(id).or_insert_with(|| stored.clone()))
    }
}
