//! Purges the operations that a tenant no longer keeps whole.

use std::sync::Arc;

use futures_util::future::try_join_all;
use onceward_core::{Reads, Reason, Span, operation};
use tokio::time::sleep;

use crate::{OperationQuery, Runtime};

/// They share commits, and must not keep live work waiting behind them.
const BATCH: u32 = 16;
const SWEEP: Span = Span::seconds(60);

impl Runtime {
    pub(crate) fn start_retention(self: &Arc<Self>) {
        for (name, tenant) in &self.rules.tenants {
            let Some(retention) = tenant.retention else { continue };
            let (runtime, name) = (self.clone(), name.clone());
            self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
                loop {
                    sleep(retention.min(SWEEP).into()).await;
                    // The store has logged any error, and the next sweep tries again.
                    while matches!(runtime.purge_some(&name, retention).await, Ok(true)) {}
                }
            }));
        }
    }

    /// Says whether more may be due.
    async fn purge_some(&self, tenant: &str, retention: Span) -> Result<bool, Reason> {
        let retained_by = Some(self.store.read(Reads::default()).await?.now - retention);
        let query = OperationQuery {
            tenant: Some(tenant.into()),
            retained_by,
            limit: BATCH,
            ..<_>::default()
        };
        let due = self.store.operations(query).await?;
        let purges = due.iter().map(|operation| {
            let purge = |rules: &_, snapshot| Ok((operation::purge(rules, snapshot)?, ()));
            self.try_transact(Reads::operation(operation.id), purge)
        });
        Ok(try_join_all(purges).await?.len() == BATCH as usize)
    }
}
