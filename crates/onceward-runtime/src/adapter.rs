//! What the runtime needs from a kind of target.

pub mod checkup;

use std::any::Any;

use async_trait::async_trait;
use onceward_core::{
    Code, Reason, Uuid,
    operation::{Attempt, Draft, Operation, Plan, Report, Sighting},
    scope::{Input, Target},
};
use serde_json::Value;

use self::checkup::{Brief, Findings};
use crate::Claim;

/// One configured connection.
///
/// For each attempt the runtime calls [`read`](Self::read), [`plan`](Self::plan),
/// [`prepare`](Self::prepare), makes the claim, and calls [`send`](Self::send). Only `send` may
/// change the target. Every call has a deadline, at which its future is dropped.
///
/// All that an adapter returns is stored and shown, so it holds no credential and stays small.
#[async_trait]
pub trait Adapter: Send + Sync {
    /// Where requests go, without credentials. An operation is reconciled and observed only while
    /// this equals the endpoint in its plan.
    fn endpoint(&self) -> &str;

    /// Where the target is found by name, as text that no other target of any connection shares.
    fn address(&self, subject: Subject<'_>) -> String;

    /// On one node, operations in the same lane take turns from read to reply. Targets that share
    /// a per-attempt guard share a lane, so that they do not outrun each other.
    fn lane(&self, subject: Subject<'_>) -> String {
        self.address(subject)
    }

    /// Reads the target as it is now.
    ///
    /// `TARGET_UNREACHABLE` is tried again until the proposal expires; any other error denies it.
    async fn read(&self, subject: Subject<'_>) -> Result<Reading, Reason>;

    /// Plans `operation` against `reading`, without I/O. The input has passed its schema, and the
    /// rules of compensation are the core's. An error denies the operation.
    fn plan(
        &self,
        operation: &Operation,
        options: &Value,
        reading: &Reading,
    ) -> Result<Plan, Reason>;

    /// Stands in for [`plan`](Self::plan) when `operation` compensates `original`, for an adapter
    /// that can restore more than the value.
    fn plan_compensation(
        &self,
        operation: &Operation,
        _original: &Operation,
        options: &Value,
        reading: &Reading,
    ) -> Result<Plan, Reason> {
        self.plan(operation, options, reading)
    }

    /// Fills in the blanks of `plan.request`, and changes nothing else about it. `attempt` is fresh
    /// and unguessable. The draft may never be claimed. Errors count as for [`read`](Self::read).
    async fn prepare(
        &self,
        operation: &Operation,
        plan: &Plan,
        reading: &Reading,
        attempt: Uuid,
    ) -> Result<Draft, Reason>;

    /// Transmits the claimed attempt once. It has no error, because after the first byte a failure
    /// is a finding: unknown, unless something proves otherwise.
    async fn send(&self, claim: Claim) -> Report;

    /// Reads the target's own evidence about an attempt that may have been sent, perhaps by a
    /// process that is gone. An unknown finding says which evidence is missing, in words that stay
    /// the same while the facts do. It also follows an attempt that the target accepted.
    async fn reconcile(&self, operation: &Operation, attempt: &Attempt) -> Report;

    /// Plans and prepares, as attempt `id` of `fence`, a request that has the precondition of
    /// `attempt` and changes nothing else. The plan's change is a `Barrier`. The result goes to
    /// [`send`](Self::send) and [`reconcile`](Self::reconcile) like any other. Only types whose
    /// assurance says so are fenced.
    async fn fence(
        &self,
        fenced: &Operation,
        _attempt: &Attempt,
        _fence: &Operation,
        _id: Uuid,
    ) -> Result<(Plan, Draft), Reason> {
        Err(Code::NotFenceable.because(format!("{} has no fence", fenced.operation)))
    }

    /// Looks at what has become of a committed operation: pending, converged, degraded or
    /// superseded. Superseded is final. Only types whose behavior says so are observed.
    async fn observe(&self, operation: &Operation) -> Result<Sighting, Reason> {
        Err(Code::TargetUnsupported.because(format!("{} is not observed", operation.operation)))
    }

    /// Tests the connection for an operator. It changes neither a target nor anything that a
    /// running node uses. What it has noted by its deadline stands.
    async fn examine(&self, _brief: &Brief<'_>, findings: &mut Findings) {
        findings.unchecked("connection", "this kind of connection has no test");
    }
}

/// What an adapter is asked about.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The type of operation.
    pub kind: &'a str,
    pub target: &'a Target,
    /// Absent when a caller is only looking at its targets.
    pub input: Option<&'a Input>,
    /// The enrollment's.
    pub options: &'a Value,
}

/// A target at one moment.
pub struct Reading {
    /// Its native identity, as text that no other object of any connection shares.
    pub slot: String,
    /// The value that operations change.
    pub value: Value,
    /// Native facts for an agent that is deciding what to propose.
    pub native: Value,
    /// How far its last change has got, where that means something.
    pub rollout: Option<String>,
    /// Whatever else the adapter wants back in `plan` and `prepare`. Never stored.
    pub private: Box<dyn Any + Send + Sync>,
}
