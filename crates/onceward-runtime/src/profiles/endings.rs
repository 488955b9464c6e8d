//! What follows from the end of a grant, a task, a session or a mandate. The claim refuses all of it
//! anyway; this frees held prices, and spares people a review that leads nowhere.

use onceward_core::{
    Reason, Uuid,
    profiles::{
        mandate::Mandate,
        resting_on,
        session::{Session, SessionStatus},
        task::Task,
    },
    record::{Kind, Record},
};

use crate::{OperationQuery, RecordQuery, Runtime};

impl Runtime {
    /// Ends the tasks, sessions and mandates under a grant that has been revoked.
    pub(crate) async fn end_all_under(&self, tenant: &str, grant: Uuid) -> Result<(), Reason> {
        for kind in [Mandate::KIND, Session::KIND, Task::KIND] {
            let (tenant, words) = (Some(tenant.into()), Some(vec![resting_on(grant)]));
            let query = RecordQuery { kind, tenant, words, limit: u32::MAX, ..<_>::default() };
            for record in self.store.records(query).await?.0 {
                self.apply(record.reads(), |snapshot| Record::end_if_revoked(&snapshot)).await?;
            }
        }
        Ok(())
    }

    /// Refuses what waits under `record`, if that has ended. The store logs any failure.
    pub(crate) async fn clear_after(&self, record: &Record) {
        _ = match record {
            Record::Task(task) if task.is_settled() => self.sweep(task.id, task.trace_id()).await,
            Record::Session(it) if it.status != SessionStatus::Open => {
                self.sweep(it.id, it.id).await
            }
            Record::Mandate(it) if !it.is_live() => self.wind_up(it).await.map(drop),
            _ => Ok(()),
        };
    }

    /// Ends all that waits under a mandate that has ended, and lists what is claimed.
    pub(super) async fn wind_up(&self, mandate: &Mandate) -> Result<Vec<Uuid>, Reason> {
        let in_flight = self.sweep_under(&mandate.grants).await?;
        if let Some(own) = mandate.grants.last() {
            self.end_all_under(&mandate.tenant, *own).await?;
        }
        Ok(in_flight)
    }

    /// A task may share its trace with the operations of others.
    async fn sweep(&self, id: Uuid, trace: Uuid) -> Result<(), Reason> {
        let query = OperationQuery { trace: Some(trace), unsettled: true, ..<_>::default() };
        for operation in self.all_operations(query).await? {
            if operation.under.as_ref().is_some_and(|under| under.bond.id() == id) {
                self.guard_again(operation).await?;
            }
        }
        Ok(())
    }
}
