//! Imposing, listing and lifting freezes.

use std::collections::BTreeSet;

use onceward_core::{
    Reads, Reason, Uuid,
    api::{Frozen, Page},
    freeze::{self, Extent, Freeze, FreezeRequest},
    operation::Lifecycle,
    rules::{Principal, Rules},
};

use crate::{OperationQuery, Runtime};

/// In the order in which an operation passes through them, so that one which moves on while they
/// are listed is seen twice rather than missed.
pub(crate) const CLAIMED: [Lifecycle; 3] =
    [Lifecycle::DispatchRecorded, Lifecycle::Pending, Lifecycle::Unknown];

impl Runtime {
    /// Once this returns, no node claims anything that the freeze covers. What was already claimed
    /// is listed, and runs to its true outcome.
    pub async fn freeze(
        &self,
        caller: &Principal,
        request: FreezeRequest,
    ) -> Result<Frozen, Reason> {
        let (id, person, reads) = ((self.new_id)(), caller.clone(), request.reads(&caller.tenant));
        let impose =
            move |rules: &Rules, snapshot| freeze::impose(rules, snapshot, &person, id, request);
        let freeze = self.try_transact(reads, impose).await?;

        let tenant = (freeze.scope != Extent::Everything).then_some(&caller.tenant);
        let (mut ours, mut others) = (BTreeSet::new(), BTreeSet::new());
        for lifecycle in CLAIMED.map(Some) {
            let query = OperationQuery { tenant: tenant.cloned(), lifecycle, ..<_>::default() };
            let claimed = self.all_operations(query).await?.into_iter();
            for covered in claimed.filter(|operation| freeze.covers(operation, &self.rules)) {
                let listed = if covered.tenant == caller.tenant { &mut ours } else { &mut others };
                listed.insert(covered.id);
            }
        }
        Ok(Frozen { freeze, in_flight: Vec::from_iter(ours), in_flight_elsewhere: others.len() })
    }

    /// Those that stand over the caller's tenant, newest first. They fit on one page.
    pub async fn freezes(&self, caller: &Principal) -> Result<Page<Freeze>, Reason> {
        let tenant = self.rules.tenant(&caller.tenant)?;
        let standing = self.store.read(Reads::default()).await?.freezes.into_iter().rev();
        let items = standing.filter_map(|freeze| freeze.shown_to(caller, tenant)).collect();
        Ok(Page { items, next_cursor: None })
    }

    pub async fn lift_freeze(
        &self,
        caller: &Principal,
        id: Uuid,
        reason: String,
    ) -> Result<Freeze, Reason> {
        let person = caller.clone();
        let lift =
            move |rules: &Rules, snapshot| freeze::lift(rules, snapshot, &person, id, reason);
        self.try_transact(Reads::exclusive(), lift).await
    }
}
