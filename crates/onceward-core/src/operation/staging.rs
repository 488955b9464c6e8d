//! High-risk actions: prepared, approved with signatures, and then committed by their actor.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Approval, Binding, Lifecycle, Operation, transition::Transition};
use crate::{
    Code, Digest, Reason, Snapshot, Span, Time, Writes,
    profiles::Bond,
    rules::{Principal, Rules, StagingRule},
    signature::{self, SshKey},
};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Staging {
    /// How long it may wait for its commit, once it is approved.
    pub ttl: Option<Span>,
    /// When that wait ends.
    pub commit_by: Option<Time>,
    pub committed_at: Option<Time>,
    /// The workers who committed it, if its actor is a task.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub committers: BTreeSet<String>,
}

/// Names the one action that was prepared.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CommitRequest {
    pub idempotency_key: String,
    pub command_hash: Digest,
}

impl Operation {
    /// Whether it rests until an approver, or its actor's commit, moves it on.
    pub fn awaits_someone(&self) -> bool {
        matches!(self.state.lifecycle, Lifecycle::AwaitingApproval | Lifecycle::Admitted)
    }

    /// What commits it as it stands. One that has no command yet is refused as unprepared.
    pub fn commit_request(&self) -> CommitRequest {
        let command_hash = self.command_hash.unwrap_or(self.request_digest);
        CommitRequest { idempotency_key: self.idempotency_key.clone(), command_hash }
    }

    /// A session's operation is made by a COMMIT, and needs no second one.
    pub fn is_of_session(&self) -> bool {
        self.under.as_ref().is_some_and(|under| matches!(under.bond, Bond::Session(_)))
    }

    pub(super) fn needs_commit(&self) -> bool {
        self.staging.as_ref().is_some_and(|it| it.committed_at.is_none() && !self.is_of_session())
    }

    /// It holds until the claim, so a commit cannot park a preparation behind a busy target.
    pub(super) fn check_preparation(&self, now: Time) -> Result<(), Reason> {
        match self.staging.as_ref().and_then(|staging| staging.commit_by) {
            Some(end) if end <= now && !self.was_claimed() => {
                Err(Code::PreparationExpired.because(format!("its preparation lapsed at {end}")))
            }
            _ => Ok(()),
        }
    }
}

impl Binding {
    /// What `approver` signs. Both hashes are in it, so it binds the command and this one operation.
    pub fn statement(self, tenant: &str, id: Uuid, approver: &str) -> String {
        let Self { version, command_hash, dispatch_hash } = self;
        format!(
            "onceward approval v1\ntenant: {tenant}\napprover: {approver}\noperation: {id}\n\
             version: {version}\ncommandHash: {command_hash}\ndispatchHash: {dispatch_hash}\n"
        )
    }
}

impl Approval {
    /// Succeeds if one of `keys` signed it for the operation `id`.
    pub fn check_signed(&self, tenant: &str, id: Uuid, keys: &[SshKey]) -> Result<(), Reason> {
        let statement = self.binding().statement(tenant, id, &self.approver);
        signature::check(self.signature.as_deref(), &statement, &self.approver, keys)
    }
}

impl Transition {
    /// Once staged, it stays so, whatever becomes of the rule. One that is claimed is left alone.
    pub(super) fn stage(&mut self, rule: StagingRule, by_policy: bool) {
        let operation = &mut self.operation;
        if (rule.required || by_policy) && !operation.was_claimed() {
            operation.staging.get_or_insert_default();
        }
        if let Some(staging) = operation.staging.as_mut().filter(|it| it.ttl.is_none()) {
            staging.ttl = Some(rule.ttl);
            self.record("staged", None, json!({ "ttl": rule.ttl }));
        }
    }

    pub(super) fn await_commit(&mut self) {
        let operation = &mut self.operation;
        let Some(staging) = &mut operation.staging else { return };
        let end = self.now + staging.ttl.unwrap_or(StagingRule::default().ttl);
        let end = operation.expires_at.map_or(end, |expiry| expiry.min(end));
        staging.commit_by = Some(end);
        (operation.state.lifecycle, operation.waiting) = (Lifecycle::Admitted, None);
        self.operation.next_check_at = self.deadline();
        self.record("prepared", None, json!({ "commitBy": end }));
    }
}

/// Lets a prepared operation go on to its claim. Committing it again changes nothing.
pub fn commit(
    rules: &Rules,
    snapshot: Snapshot,
    original: Option<&Operation>,
    caller: &Principal,
    request: CommitRequest,
) -> (Writes, Result<(), Reason>) {
    let mut transition = match Transition::for_caller(rules, snapshot, caller) {
        Ok(transition) => transition,
        Err(reason) => return (Writes::default(), Err(reason)),
    };
    if transition.operation.awaits_someone()
        && let Err(reason) = transition.pass_guards(rules, original)
    {
        transition.refuse(reason, None);
    }
    let answer = transition.take_commit(caller, &request);
    (transition.finish(), answer)
}

impl Transition {
    fn take_commit(&mut self, caller: &Principal, request: &CommitRequest) -> Result<(), Reason> {
        caller
            .under
            .as_ref()
            .map_or(Ok(()), |under| under.check_current(&self.records, self.now))?;
        let operation = &mut self.operation;
        if operation.actor != caller.name {
            return Err(Code::Forbidden.because("only its actor commits an operation"));
        }
        let Some(staging) = &mut operation.staging else {
            return Err(Code::NotPrepared.because("it is not staged, and needs no commit"));
        };
        let is_same = operation.idempotency_key == request.idempotency_key
            && operation.command_hash.is_none_or(|prepared| prepared == request.command_hash);
        match (operation.state.lifecycle, &operation.reason) {
            _ if !is_same => {
                let message = "idempotencyKey and commandHash are not those of what was prepared";
                Err(Code::PreparationMismatch.because(message))
            }
            _ if staging.committed_at.is_some() => Ok(()),
            (Lifecycle::Admitted, _) => {
                let worker = caller.under.as_ref().map(|under| &under.by);
                staging.committed_at = Some(self.now);
                staging.committers.extend(worker.cloned());
                (operation.state.lifecycle, operation.next_check_at) =
                    (Lifecycle::Revalidating, Some(self.now));
                self.record("commit_requested", Some(&caller.name), json!({ "worker": worker }));
                Ok(())
            }
            (Lifecycle::Denied, Some(reason)) => Err(reason.clone().about(operation.id)),
            (lifecycle, _) => Err(Code::NotPrepared.because(format!("it is {lifecycle}"))),
        }
    }
}
