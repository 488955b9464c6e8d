//! Nothing is claimed under a freeze, and what was claimed before it is listed.

use onceward_core::{
    Uuid,
    api::Frozen,
    freeze::{Extent, Freeze},
    operation::{Commit, Operation},
};

use super::{Auditor, Verdict};

impl Auditor {
    pub(crate) fn frozen(&mut self, frozen: &Frozen) -> Verdict {
        let Frozen { freeze, in_flight, in_flight_elsewhere: counted } = frozen;
        self.acknowledged_freezes.push(freeze.clone());
        let may_land =
            |one: &&Operation| one.state.commit == Commit::Unknown && self.stops(freeze, one);
        let (ours, theirs): (Vec<_>, Vec<_>) =
            self.operations.values().filter(may_land).partition(|one| one.tenant == freeze.tenant);
        let hidden = ours.iter().map(|one| one.id).find(|id| !in_flight.contains(id));
        ensure!(
            RevalidateAtTheClaim,
            hidden.is_none(),
            "freeze {} did not list {hidden:?}",
            freeze.id
        );
        ensure!(
            RevalidateAtTheClaim,
            theirs.len() <= *counted,
            "freeze {} counted too few elsewhere",
            freeze.id
        );
        Ok(())
    }

    pub(crate) fn lifts(&mut self, id: Uuid) {
        self.acknowledged_freezes.retain(|freeze| freeze.id != id);
    }

    pub(super) fn is_frozen(&self, operation: &Operation) -> bool {
        let mut freezes = self.freezes.iter().chain(&self.acknowledged_freezes);
        freezes.any(|freeze| self.stops(freeze, operation))
    }

    fn stops(&self, freeze: &Freeze, operation: &Operation) -> bool {
        let holds = |name: &String| self.answerable(operation).contains(&name);
        match &freeze.scope {
            _ if operation.fences.is_some() => false,
            _ if operation.break_glass.is_some() && freeze.imposed.at <= operation.created_at => {
                false
            }
            Extent::Everything => true,
            _ if freeze.tenant != operation.tenant => false,
            Extent::Tenant => true,
            Extent::Agent(name) => *name == operation.actor || holds(name),
            Extent::Target(values) => values["object"] == operation.target["object"],
        }
    }
}
