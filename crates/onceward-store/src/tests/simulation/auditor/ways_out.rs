//! An UNKNOWN gives up its slot only to a fence that really applied, or to two admins.

use onceward_core::{
    Uuid,
    operation::{Operation, Vacated},
    rules::Principal,
};

use super::{Auditor, Verdict, is_open, slot};
use crate::tests::simulation::targets::Targets;

impl Auditor {
    pub(crate) fn fences(&mut self, admin: &Principal, operation: Uuid) {
        self.fence_requests.push((admin.clone(), operation));
    }

    pub(crate) fn signs_release(&mut self, name: &str, operation: Uuid) {
        self.release_signatures.insert((operation, name.into()));
    }

    pub(super) fn check_fence_origin(&self, fence: &Operation) -> Verdict {
        let actor = Principal::new(fence.tenant.clone(), fence.actor.clone());
        let was_asked = self.fence_requests.contains(&(actor, fence.fences.unwrap()));
        ensure!(TheCallerNamesNothingTrusted, was_asked, "its actor never asked for {}", fence.id);
        Ok(())
    }

    /// The fence for `operation` that took effect, if one did.
    pub(crate) fn fence_of(&self, operation: Uuid, targets: &Targets) -> Option<&Operation> {
        let mut fences = self.operations.values().filter(|fence| fence.fences == Some(operation));
        fences.find(|fence| targets.effects_of(fence.id) > 0)
    }

    pub(super) fn check_vacancy(&self, operation: &Operation, targets: &Targets) -> Verdict {
        let Some(Vacated { fence, .. }) = operation.vacated else { return Ok(()) };
        let id = operation.id;
        let is_earned = match fence {
            Some(_) => self.fence_of(id, targets).map(|applied| applied.id) == fence,
            None => self.release_signatures.iter().filter(|(of, _)| *of == id).count() >= 2,
        };
        ensure!(OneWriterPerTarget, is_earned, "{id} gave up its slot unfenced and unreleased");
        let attempts_before = self.operations.get(&id).map(|before| before.attempts.len());
        ensure!(
            RecoveryOnlyReads,
            attempts_before == Some(operation.attempts.len()),
            "{id} was claimed again without its slot"
        );
        Ok(())
    }

    /// The model still has `operation` as it was.
    pub(super) fn note_overtaken(&mut self, operation: &Operation) {
        let was_claimed =
            self.operations.get(&operation.id).is_some_and(|it| !it.attempts.is_empty());
        if operation.break_glass.is_some() && is_open(operation) && !was_claimed {
            let is_passed = |other: &&Operation| is_open(other) && slot(other) == slot(operation);
            self.overtaken.extend(self.operations.values().filter(is_passed).map(|other| other.id));
        }
    }

    /// A request and its fence compete for one precondition, so at most one of them applies.
    pub(super) fn check_fences_held(&self, targets: &Targets) -> Verdict {
        for id in self.operations.keys() {
            let both = targets.effects_of(*id) > 0 && self.fence_of(*id, targets).is_some();
            ensure!(OneWriterPerTarget, !both, "{id} applied, and so did its fence");
        }
        Ok(())
    }
}
