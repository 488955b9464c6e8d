//! One person's emergency: an enrolled operation with no grant and no approval, which passes a
//! held slot and a freeze. The enrollment's constraints and the policy's refusals still hold.

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Operation, transition::Transition};
use crate::{
    Code, Reason, Remark, Snapshot, Span, Writes,
    freeze::Freeze,
    rules::{Principal, Role, Rules, Tenant, is_same_person},
};

/// An emergency change that cannot be made at once must not fire when the emergency is over.
pub(super) const LIFETIME: Span = Span::seconds(120);

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct BreakGlass {
    pub reason: String,
    /// What a second person made of it afterwards.
    pub review: Option<Remark>,
}

impl Operation {
    pub fn awaits_acknowledgement(&self) -> bool {
        self.break_glass.as_ref().is_some_and(|broken| broken.review.is_none())
    }

    /// A freeze that comes after the glass was broken is how others stop it.
    pub(super) fn passes(&self, freeze: &Freeze) -> bool {
        self.break_glass.is_some() && freeze.imposed.at <= self.created_at
    }
}

pub(super) fn check_role(name: &str, tenant: &Tenant) -> Result<(), Reason> {
    if tenant.has_role(name, Role::BreakGlass) {
        return Ok(());
    }
    Err(Code::Forbidden.because("only a person with the breakGlass role may break the glass"))
}

impl Transition {
    /// A holder that a break-glass has passed makes no further attempt, which could undo it.
    pub(super) fn check_not_overtaken(&self) -> Result<(), Reason> {
        let mut holds = self.slot.iter().flat_map(|slot| &slot.holds);
        if holds.any(|hold| hold.operation == self.operation.id && hold.overtaken) {
            return Err(
                Code::StaleBaseline.because("a break-glass has written to the target since")
            );
        }
        Ok(())
    }

    /// Marks the other holds, and names what would have stopped any other claim.
    pub(super) fn pass_safeguards(&mut self, rules: &Rules) {
        let operation = &self.operation;
        let holds = self.slot.iter().flat_map(|slot| &slot.holds);
        let holds = holds.filter(|hold| hold.operation != operation.id);
        let holds = holds.map(|hold| hold.reason(&operation.tenant).operation_id);
        let freezes = self.freezes.iter().filter(|freeze| freeze.covers(operation, rules));
        let freezes = Vec::from_iter(freezes.map(|freeze| freeze.id));
        let data = json!({ "holds": Vec::from_iter(holds), "freezes": freezes });
        self.record("safeguards_passed", None, data);
        let id = self.operation.id;
        self.change_own_slot(|slot| {
            slot.holds.iter_mut().for_each(|hold| hold.overtaken |= hold.operation != id);
        });
    }
}

/// Records a second person's review of a break-glass operation.
pub fn acknowledge(
    rules: &Rules,
    snapshot: Snapshot,
    caller: &Principal,
    reason: String,
) -> Result<Writes, Reason> {
    let mut transition = Transition::for_caller(rules, snapshot, caller)?;
    let (tenant, operation) = (rules.tenant(&caller.tenant)?, &mut transition.operation);
    let is_undecided = !operation.was_claimed() && !operation.state.is_settled();
    let Some(BreakGlass { review, .. }) = &mut operation.break_glass else {
        return Err(Code::ReviewClosed.because("no glass was broken for this operation"));
    };
    if is_same_person(&operation.actor, &caller.name) {
        return Err(Code::SelfApproval.because("nobody reviews their own break-glass"));
    }
    if ![Role::Admin, Role::Approver].into_iter().any(|role| tenant.has_role(&caller.name, role)) {
        return Err(Code::Forbidden.because("an admin or an approver reviews a break-glass"));
    }
    if is_undecided && operation.restored_at.is_none() {
        return Err(Code::ReviewClosed.because("it is yet to be sent; a freeze would stop it"));
    }
    if let Some(Remark { by, .. }) = review {
        return Err(Code::ReviewClosed.because(format!("{by} has reviewed it")));
    }
    let data = json!({ "reason": reason });
    *review = Some(Remark::new(&caller.name, transition.now, reason)?);
    transition.record("acknowledged", Some(&caller.name), data);
    Ok(transition.finish())
}
