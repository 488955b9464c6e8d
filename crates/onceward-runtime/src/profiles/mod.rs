//! Tasks, sessions and mandates: what their use cases share.

mod endings;
mod events;
mod leases;
mod mandates;
mod sessions;
mod tasks;
mod waiting;

use onceward_core::{
    Code, Reads, Reason, Uuid,
    api::Page,
    operation::Operation,
    profiles::{Bond, involving, session::Session, task::Task, wire::ProfileFilter, with_status},
    record::{Kind, Record, Records},
    rules::Principal,
};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::{Order, RecordQuery, Runtime, paging};

impl Runtime {
    async fn stored<T: Kind>(&self, caller: &Principal, id: Uuid) -> Result<Records, Reason> {
        self.fetch([T::key(&caller.tenant, id)]).await
    }

    /// The record and its grants. If there is no such record, the decision will say so.
    async fn reads_of<T: Kind>(&self, caller: &Principal, id: Uuid) -> Result<Reads, Reason> {
        Ok(self.stored::<T>(caller, id).await?.0.first().map(Record::reads).unwrap_or_default())
    }

    /// Overseers list the tenant's; everyone else, those in which they have a part.
    async fn list_for<T: Kind, Status: DeserializeOwned>(
        &self,
        caller: &Principal,
        filter: ProfileFilter,
    ) -> Result<Page<T>, Reason> {
        let ProfileFilter { status, queue, cursor, limit } = filter;
        paging::size(limit, &[("status", &status), ("queue", &queue)])?;
        serde_json::from_value::<Option<Status>>(json!(status))
            .map_err(|why| Code::InvalidRequest.because(format!("status: {why}")))?;
        let sees_all = self.rules.tenant(&caller.tenant)?.is_overseer(&caller.name);
        let own = (!sees_all).then(|| involving(&caller.name));
        let query = RecordQuery {
            tenant: Some(caller.tenant.clone()),
            folder: queue,
            words: Some(own.into_iter().chain(status.map(with_status)).collect()),
            cursor: cursor.map(String::from),
            order: Order::Descending,
            ..RecordQuery::default()
        };
        self.list(query, limit).await
    }

    /// Whether `operation` was proposed in the name of a task or a session that the caller is in.
    pub(crate) async fn is_party_to(
        &self,
        caller: &Principal,
        operation: &Operation,
    ) -> Result<bool, Reason> {
        let under = operation.under.as_ref().filter(|_| operation.tenant == caller.tenant);
        let tenant = self.rules.tenant(&caller.tenant)?;
        Ok(match under.filter(|_| operation.actor != caller.name).map(|under| under.bond) {
            Some(Bond::Task(id)) => {
                Task::visible(&self.stored::<Task>(caller, id).await?, id, caller, tenant).is_ok()
            }
            Some(Bond::Session(id)) => {
                Session::visible(&self.stored::<Session>(caller, id).await?, id, caller, tenant)
                    .is_ok()
            }
            Some(Bond::Mandate(_)) | None => false,
        })
    }

    fn two_ids(&self) -> [Uuid; 2] {
        [(self.new_id)(), (self.new_id)()]
    }
}
