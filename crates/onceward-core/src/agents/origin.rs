//! The invocation in whose name an installed agent acts.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Installation, Invocation, InvocationStatus, Release, Workspace, holder};
use crate::{
    Code, Reads, Reason, Time,
    profiles::mandate::{Cause, Mandate},
    record::{Kind, RecordKey, Records},
    rules::{Principal, Tenant},
};

/// **The caller names nothing trusted**: this comes from a credential that the router signed.
#[derive(Clone, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub invocation_id: Uuid,
    pub trace_id: Uuid,
    /// The invocations that led to that one, root first.
    pub ancestors: Vec<Uuid>,
    /// Who called each of those, and then who called the agent.
    pub callers: Vec<String>,
    pub workspace_id: String,
    /// The workspace's owner.
    pub owner: String,
    #[serde(flatten)]
    pub callee: Callee,
    /// Whom each of the ancestors called.
    pub above: Vec<Callee>,
    /// Present if the first call was made under a mandate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
}

/// An installed version of an agent, at work on one task.
#[derive(Clone, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Callee {
    pub installation_id: Uuid,
    pub agent_id: String,
    pub version: String,
    pub task_id: Uuid,
}

impl Callee {
    fn keys(&self, tenant: &str) -> [RecordKey; 3] {
        [
            Invocation::key(tenant, self.task_id),
            Installation::key(tenant, self.installation_id),
            Release::key_of(tenant, &self.agent_id, &self.version),
        ]
    }

    /// Whichever turn of a task is canceled, its first turn is too.
    fn check_stands<'a>(&self, records: &'a Records) -> Result<&'a Installation, Reason> {
        let Self { installation_id, agent_id, version, task_id } = self;
        let first_turn: &Invocation = records.get(task_id).ok_or_else(unrecorded)?;
        if first_turn.status == InvocationStatus::Canceled {
            let message = format!("invocation {task_id} was canceled");
            return Err(Code::InvocationCanceled.because(message));
        }
        let installation: &Installation = records.get(installation_id).ok_or_else(unrecorded)?;
        installation.check_enabled()?;
        let release = records.get::<Release>(Release::name_of(agent_id, version));
        release.ok_or_else(unrecorded)?.check_published().map(|()| installation)
    }
}

impl Origin {
    pub fn principal(self, tenant: String) -> Principal {
        let name = holder(&self.workspace_id, &self.callee.agent_id);
        Principal { tenant, name, origin: Some(self.into()), under: None }
    }

    /// Root first.
    pub(super) fn lineage(&self) -> impl Iterator<Item = Uuid> {
        self.ancestors.iter().copied().chain([self.invocation_id])
    }

    /// Root first.
    pub(super) fn callees(&self) -> impl Iterator<Item = &Callee> {
        self.above.iter().chain([&self.callee])
    }

    /// The root, which keeps the tree's accounts, any mandate, which keeps a feed, and all that the
    /// checks below rely on.
    pub fn reads(&self, tenant: &str) -> Reads {
        let mut lineage = self.lineage().map(|id| Invocation::key(tenant, id));
        let mandate = self.cause.as_ref().map(|cause| Mandate::key(tenant, cause.mandate));
        let records = Vec::from_iter(lineage.next().into_iter().chain(mandate));
        let relied_on = lineage.chain(self.callees().flat_map(|callee| callee.keys(tenant)));
        let mut consults = BTreeSet::from_iter(relied_on);
        consults.insert(Workspace::key(tenant, &self.workspace_id));
        consults.retain(|key| !records.contains(key));
        Reads { records, consults: Vec::from_iter(consults), ..Reads::default() }
    }

    pub(crate) fn root<'a>(&self, records: &'a Records) -> Result<&'a Invocation, Reason> {
        self.lineage().next().and_then(|id| records.get(id)).ok_or_else(unrecorded)
    }

    /// Succeeds if `name` may work on the tasks that the agent queues.
    pub(crate) fn check_worker(&self, name: &str, records: &Records) -> Result<(), Reason> {
        let Installation { agent_id, workspace_id, workers, .. } =
            records.get(self.callee.installation_id).ok_or_else(unrecorded)?;
        if workers.contains(name) {
            return Ok(());
        }
        Err(Code::DelegationForbidden
            .because(format!("{name} is not a worker of {agent_id} in workspace {workspace_id}")))
    }

    /// The two who answer for the whole tree: its first caller, and the workspace's owner.
    pub(crate) fn sponsors(&self) -> impl Iterator<Item = &String> {
        self.callers.first().into_iter().chain([&self.owner])
    }

    /// Succeeds while the credential may be used: as long as its invocation and every one above it
    /// run. Judging them all is how an end reaches every descendant at once.
    pub fn check_running(
        &self,
        records: &Records,
        tenant: &Tenant,
        now: Time,
    ) -> Result<(), Reason> {
        for id in self.lineage() {
            let Invocation { status, deadline, lease_expires_at, .. } =
                records.get(id).ok_or_else(unrecorded)?;
            let state = match status {
                InvocationStatus::Running if *deadline <= now => "out of time".into(),
                InvocationStatus::Running if *lease_expires_at <= now => "orphaned".into(),
                InvocationStatus::Running => continue,
                ended => ended.to_string(),
            };
            return Err(Code::InvocationEnded.because(format!("invocation {id} is over: {state}")));
        }
        if let Some(cause) = &self.cause {
            records.get::<Mandate>(cause.mandate).ok_or_else(unrecorded)?.check_live(now)?;
        }
        self.check_stands(records, tenant)
    }

    /// Succeeds if what was proposed in it may still be claimed. A review may outlast the
    /// invocation, but not its cancellation, nor the standing of anyone behind it.
    pub(crate) fn check_stands(&self, records: &Records, tenant: &Tenant) -> Result<(), Reason> {
        self.above.iter().try_for_each(|callee| callee.check_stands(records).map(drop))?;
        // The grants are now those that were accepted for the other version.
        let Installation { agent_id, version, .. } = self.callee.check_stands(records)?;
        if *version != self.callee.version {
            let message = format!("{agent_id} has since been moved to version {version}");
            return Err(Code::InstallationDisabled.because(message));
        }
        let workspace: &Workspace = records.get(&self.workspace_id).ok_or_else(unrecorded)?;
        match self.callers.first() {
            Some(first) if tenant.identity(first).is_none() => Err(Code::IdentityRemoved
                .because(format!("{first}, who made the first call, is no longer registered"))),
            Some(first) if !workspace.admits(first, tenant) => Err(Code::Forbidden
                .because(format!("{first}, who made the first call, has left the workspace"))),
            _ => Ok(()),
        }
    }
}

impl Principal {
    /// Everyone who is behind a call that it makes, root first.
    pub(crate) fn callers(&self) -> Vec<String> {
        let above = self.origin.iter().flat_map(|origin| &origin.callers);
        above.chain([&self.name]).cloned().collect()
    }
}

/// Only a restore loses a record.
fn unrecorded() -> Reason {
    Code::InvocationEnded.because("the invocation is not on record")
}
