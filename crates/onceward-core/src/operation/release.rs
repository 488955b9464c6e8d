//! Giving up an UNKNOWN's target without knowing what happened there. `commit` stays unknown, the
//! budget stays held, and evidence still settles it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Finding, Lifecycle, Operation, transition::Transition};
use crate::{
    Code, Reason, Remark, Snapshot, Span, Time, Writes,
    rules::{Principal, Role, Rules, is_same_person},
};

const SIGNATURES: usize = 2;
const SIGNATURE_LIFETIME: Span = Span::hours(24);

/// When an UNKNOWN stopped holding its slot and counting as concurrent.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Vacated {
    pub at: Time,
    /// The fence that freed the slot; absent if admins released it.
    pub fence: Option<Uuid>,
}

/// What a person can do about an UNKNOWN that still holds its target.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WayOut {
    Fence,
    Release,
}

impl Operation {
    pub fn way_out(&self) -> Option<WayOut> {
        let may_land = (self.attempt_to_fence())
            .is_ok_and(|attempt| !attempt.findings().any(Finding::precondition_is_spent));
        self.holds_as_unknown().then_some(if may_land { WayOut::Fence } else { WayOut::Release })
    }

    pub(super) fn holds_as_unknown(&self) -> bool {
        self.state.lifecycle == Lifecycle::Unknown && self.reserves() && self.vacated.is_none()
    }

    pub(super) fn check_unknown(&self) -> Result<(), Reason> {
        let (id, lifecycle) = (self.id, self.state.lifecycle);
        if lifecycle == Lifecycle::Unknown {
            return Ok(());
        }
        Err(Code::NotUnknown.because(format!("operation {id} is {lifecycle}")).about(id))
    }
}

/// Adds the caller's signature. The second admin's releases the slot.
pub fn sign_release(
    rules: &Rules,
    snapshot: Snapshot,
    caller: &Principal,
    reason: String,
) -> Result<Writes, Reason> {
    let mut transition = Transition::for_caller(rules, snapshot, caller)?;
    let (tenant, now) = (rules.tenant(&caller.tenant)?, transition.now);
    if !tenant.has_role(&caller.name, Role::Admin) {
        return Err(Code::Forbidden.because("only admins sign a release"));
    }
    let (signature, operation) =
        (Remark::new(&caller.name, now, reason)?, &mut transition.operation);
    operation.check_unknown()?;
    if !operation.holds_as_unknown() {
        let message = format!("operation {} holds no target", operation.id);
        return Err(Code::ReviewClosed.because(message).about(operation.id));
    }
    let counts = |signed: &Remark| {
        now < signed.at + SIGNATURE_LIFETIME && tenant.has_role(&signed.by, Role::Admin)
    };
    operation.release.retain(counts);
    if operation.release.iter().any(|signed| is_same_person(&signed.by, &caller.name)) {
        return Err(Code::AlreadyApproved.because("your signature counts once, and it is in"));
    }
    let data = json!({ "reason": signature.reason });
    operation.release.push(signature);
    transition.record("release_signed", Some(&caller.name), data);
    if transition.operation.release.len() >= SIGNATURES {
        transition.vacate(None);
    }
    Ok(transition.finish())
}

impl Transition {
    pub(super) fn vacate(&mut self, fence: Option<Uuid>) {
        if self.operation.holds_as_unknown() {
            self.let_go();
            self.operation.vacated = Some(Vacated { at: self.now, fence });
            self.record("vacated", None, json!({ "fence": fence }));
        }
    }
}
