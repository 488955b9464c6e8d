//! A fence is an operation that uses up the precondition of an attempt in doubt, so that the
//! attempt can no longer land. It can apply only where that attempt still could, and changes
//! nothing that the target acts on, so it takes no slot and no budget, and passes a freeze.

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::{
    Attempt, Change, Commit, Enrolled, Finding, Lifecycle, Operation, Proposal, Source, Verdict,
    transition::Transition,
};
use crate::{
    Code, Reason, Snapshot, Span, Writes,
    grant::Spend,
    rules::{Assurance, Behavior, Principal, Role, Rules, Tenant},
    scope::Input,
};

const TYPE: &str = "onceward.fence.v1";
/// Whoever asked is waiting, and should hear soon if the target cannot be reached.
const LIFETIME: Span = Span::seconds(60);

/// What a fence does once it commits.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Barrier {
    pub attempt: Uuid,
    /// Whether it also proves that the attempt had not applied before.
    pub conclusive: bool,
}

impl From<Barrier> for Change {
    fn from(barrier: Barrier) -> Self {
        Self { before: json!(null), after: json!(barrier) }
    }
}

impl Operation {
    /// The attempt that a fence would stop.
    pub fn attempt_to_fence(&self) -> Result<&Attempt, Reason> {
        self.check_unknown()?;
        self.attempt_in_doubt().filter(|_| self.assurance.fence.is_some()).ok_or_else(|| {
            let message = format!("operation {} sent no precondition to use up", self.id);
            Code::NotFenceable.because(message).about(self.id)
        })
    }

    /// The caller's fence for this operation, before any decision.
    pub fn fence(&self, id: Uuid, caller: &Principal, rules: &Rules) -> Result<Self, Reason> {
        let tenant = rules.tenant(&caller.tenant)?;
        self.check_fencer(&caller.name, tenant)?;
        let input = Input::from_iter([("fencesOperationId".into(), json!(self.id))]);
        let proposal =
            Proposal::new(TYPE.into(), self.target.clone(), input, format!("fence:{id}"));
        let unspent = |enrolled| Enrolled { spends: Spend::new(), ..enrolled };
        let assurance = Assurance {
            compensation_restores: None,
            compensation_leaves: None,
            fence: None,
            ..self.assurance.clone()
        };
        Ok(Self {
            fences: Some(self.id),
            connection: self.connection.clone(),
            enrollment: self.enrollment.clone().map(unspent),
            ..proposal.bare([id, self.trace_id], caller, Behavior::ACTS, assurance)
        })
    }

    fn check_fencer(&self, name: &str, tenant: &Tenant) -> Result<(), Reason> {
        let enrolled = tenant.enrollment(&self.operation, &self.target);
        if !tenant.has_role(name, Role::Admin) && enrolled.is_none_or(|(_, e)| e.owner != name) {
            let message = "an operation is fenced by an admin or by its enrollment's owner";
            return Err(Code::Forbidden.because(message));
        }
        self.attempt_to_fence().map(drop)
    }
}

impl Transition {
    pub(super) fn check_fence(
        &mut self,
        tenant: &Tenant,
        fenced: Option<&Operation>,
    ) -> Result<(), Reason> {
        let fenced = fenced.ok_or_else(|| Code::NotFound.because("it names no operation"))?;
        self.operation.expires_at.get_or_insert(self.operation.created_at + LIFETIME);
        fenced.check_fencer(&self.operation.actor, tenant)
    }
}

/// Tells the snapshot's operation of a `fence` that has committed. A conclusive one is evidence like
/// any other; the rest only free the slot.
pub fn heed_fence(snapshot: Snapshot, fence: &Operation) -> Writes {
    Transition::on_stored(snapshot, |transition| {
        let names_it = fence.fences == Some(transition.operation.id);
        let planned = fence.command.as_ref().map(|command| &command.plan.change.after);
        let barrier = planned.filter(|_| names_it && fence.state.commit == Commit::Committed);
        let Some(Ok(Barrier { attempt, conclusive })) = barrier.map(Barrier::deserialize) else {
            return;
        };
        if conclusive && transition.operation.state.lifecycle == Lifecycle::Unknown {
            let message =
                format!("fence {} came first, so it did not apply and never can", fence.id);
            let verdict =
                Verdict::Rejected { reason: Code::Fenced.because(message).about(fence.id) };
            let finding = Finding { verdict, evidence: json!({ "fence": fence.id }) };
            transition.settle(attempt, Source::History { due: None }, finding.into());
        }
        transition.vacate(Some(fence.id));
    })
}
