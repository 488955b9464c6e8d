//! Makes a store that came from a backup safe to serve.

use std::collections::BTreeMap;

use onceward_core::{
    Code, Reads, Reason, Writes,
    api::Restored,
    freeze, grant,
    operation::{self, Lifecycle},
    rules::Rules,
};

use crate::{GrantQuery, OperationQuery, Runtime, Setup, freezes::CLAIMED, paging};

const UNCLAIMED: [Lifecycle; 4] = [
    Lifecycle::Proposed,
    Lifecycle::AwaitingApproval,
    Lifecycle::Revalidating,
    Lifecycle::Admitted,
];

impl Runtime {
    /// Freezes every tenant, revokes every grant, and takes unfinished work for possibly sent. It
    /// reaches no target. Until it has finished no node can serve, and it can be run again.
    pub async fn restore(setup: Setup) -> Result<Restored, Reason> {
        let runtime = Self::new(setup).await?;
        // This declares the standing grants that the backup lacks, so that they end too.
        runtime.activate(Rules::restoring()).await?;

        let newest = OperationQuery { limit: 1, ..OperationQuery::default() };
        let gap_from = runtime.store.operations(newest).await?.pop().map(|last| last.created_at);
        let gap_until = runtime.now().await?;
        let since = gap_from.map_or("the beginning".into(), |from| from.to_string());
        let gap = format!(
            "the store was restored from a backup and may lack anything from {since} to \
             {gap_until}; an idempotency key first used then is unprotected, and would be sent again"
        );

        let mut freezes = Vec::new();
        for tenant in runtime.rules.tenants.keys().cloned() {
            let (id, gap) = ((runtime.new_id)(), gap.clone());
            let impose =
                move |_: &Rules, snapshot| freeze::after_restore(snapshot, tenant, id, gap);
            freezes.push(runtime.transact(Reads::exclusive(), impose).await?);
        }
        let grants_revoked = runtime.revoke_every_grant().await?;

        let mut unsettled = Vec::new();
        // The claimed come first, since the rest are about to join them.
        for lifecycle in CLAIMED.into_iter().rev().chain(UNCLAIMED).map(Some) {
            let query = OperationQuery { lifecycle, ..OperationQuery::default() };
            for caught in runtime.all_operations(query).await? {
                runtime.apply(caught.reads(), operation::after_restore).await?;
                unsettled.extend(caught.writes().then_some(caught.id));
            }
        }
        unsettled.sort_unstable();

        let mut halted_logs = BTreeMap::new();
        for tenant in runtime.rules.tenants.keys() {
            match runtime.start_new_log(tenant).await {
                Ok(_) => {}
                // Operations go on without a log, and no other backup may be any better.
                Err(why) if why.code == Code::LedgerHalted => {
                    halted_logs.insert(tenant.clone(), why.message);
                }
                Err(why) => return Err(why),
            }
        }
        let finished = Writes { configuration: Some(runtime.rules.digest), ..Writes::default() };
        runtime.apply(Reads::exclusive(), |_| finished).await?;
        Ok(Restored { gap_from, gap_until, gap, freezes, grants_revoked, unsettled, halted_logs })
    }

    async fn revoke_every_grant(&self) -> Result<usize, Reason> {
        let (mut revoked, mut before) = (0, None);
        loop {
            let query = GrantQuery { before, limit: paging::BATCH, ..GrantQuery::default() };
            let ids = self.store.grant_ids(query).await?;
            let Some(last) = ids.last() else { return Ok(revoked) };
            before = Some(*last);
            let revoke = |_: &Rules, snapshot| {
                let writes = grant::revoke_after_restore(snapshot);
                let count = writes.grants.len();
                (writes, count)
            };
            // Exclusive, because these are not locked root first.
            revoked +=
                self.transact(Reads { exclusive: true, ..Reads::grants(ids) }, revoke).await?;
        }
    }
}
