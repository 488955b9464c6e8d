//! Does to records what the passing of time requires. Every rule also goes by the clock, so a late
//! keeper lets nothing through.

use std::sync::Arc;

use onceward_core::{GrantKey, Reads, Reason, record::Record};
use tokio::time::sleep;

use crate::{RecordQuery, Runtime, records::PER_TRANSACTION, scheduler::POLL};

impl Runtime {
    pub(crate) async fn keep_records(self: Arc<Self>) {
        let keep = async {
            loop {
                sleep(POLL).await;
                // The store has logged any error, and the next round tries again.
                loop {
                    let more = [self.tend_due().await, self.feed_ledger_to_mandates().await];
                    if !more.iter().any(|more| matches!(more, Ok(true))) {
                        break;
                    }
                }
            }
        };
        self.stopping.run_until_cancelled(keep).await;
    }

    /// Says whether more may be due.
    async fn tend_due(&self) -> Result<bool, Reason> {
        let due_by = Some(self.now().await?);
        let query = RecordQuery { due_by, limit: PER_TRANSACTION, ..RecordQuery::default() };
        let due = self.store.records(query).await?.0;
        let (plain, with_grants): (Vec<_>, Vec<_>) =
            due.iter().map(Record::reads).partition(|reads| reads.grants == GrantKey::default());
        let together = Reads::records(plain.into_iter().flat_map(|reads| reads.records));
        for reads in with_grants.into_iter().chain([together]).filter(|it| !it.records.is_empty()) {
            let tended = self.transact(reads, |_, snapshot| {
                let writes = Record::tend(&snapshot);
                let changed = writes.records.clone();
                (writes, changed)
            });
            for record in tended.await? {
                self.clear_after(&record).await;
            }
        }
        Ok(due.len() == PER_TRANSACTION as usize)
    }
}
