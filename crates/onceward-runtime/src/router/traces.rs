//! Reading invocations, tasks and traces.

use onceward_core::{
    Code, Reason, Uuid,
    agents::{Invocation, InvocationFilter, Route, TraceItem},
    api::Page,
    operation::Operation,
    profiles::{mandate::Mandate, task::Task},
    record::Kind,
    rules::Principal,
};

use super::AgentRouter;
use crate::{OperationQuery, Order, RecordQuery, paging};

impl AgentRouter {
    pub async fn invocation(&self, caller: &Principal, id: Uuid) -> Result<Invocation, Reason> {
        let known = self.runtime.fetch([Invocation::key(&caller.tenant, id)]).await?;
        Invocation::visible(&known, id, caller, self.tenant(caller)?).cloned()
    }

    /// The latest turn of one of the caller's tasks.
    pub async fn task(&self, route: &Route, id: Uuid) -> Result<Invocation, Reason> {
        let snapshot = self.runtime.read_all(|known| route.reads(Some(id), &known.records)).await?;
        route.find(&snapshot, self.tenant(&route.caller)?)?;
        route.task(&snapshot.records, id).cloned()
    }

    /// Newest first. Overseers and the owner list the workspace's; everyone else, their own.
    pub async fn invocations(
        &self,
        caller: &Principal,
        workspace: &str,
        filter: InvocationFilter,
    ) -> Result<Page<Invocation>, Reason> {
        paging::size(filter.limit, &[("agent", &filter.agent)])?;
        let (tenant, workspace) = (self.tenant(caller)?, self.workspace(caller, workspace).await?);
        let sees_all = workspace.owner == caller.name || tenant.is_overseer(&caller.name);
        let own = (!sees_all).then(|| Invocation::called_by(&caller.name));
        let query = RecordQuery {
            tenant: Some(caller.tenant.clone()),
            folder: Some(workspace.id),
            trace: caller.origin.as_ref().map(|origin| origin.trace_id),
            words: Some(
                own.into_iter().chain(filter.agent.as_deref().map(Invocation::of_agent)).collect(),
            ),
            cursor: filter.cursor.map(String::from),
            order: Order::Descending,
            ..RecordQuery::default()
        };
        self.runtime.list(query, filter.limit).await
    }

    /// What the caller may see of a trace, parents first. Only operations are paged, since their
    /// number alone has no limit.
    pub async fn trace(
        &self,
        caller: &Principal,
        id: Uuid,
        cursor: Option<Uuid>,
    ) -> Result<Page<TraceItem>, Reason> {
        let (tenant, trace) = (Some(caller.tenant.clone()), Some(id));
        // Before the invocations and tasks, so that each operation's parent is among those.
        let query = OperationQuery {
            tenant: tenant.clone(),
            trace,
            before: cursor,
            limit: paging::BATCH + 1,
            ..OperationQuery::default()
        };
        let operations = self.runtime.store.operations(query).await?;
        let Page { items: operations, next_cursor } =
            paging::page(operations, paging::BATCH, |it| it.id.to_string());

        let limit = if cursor.is_none() { u32::MAX } else { 0 };
        let query = RecordQuery { tenant, trace, limit, ..RecordQuery::default() };
        let of_kind = |kind| self.runtime.store.records(RecordQuery { kind, ..query.clone() });
        let (tasks, stored) = (of_kind(Task::KIND).await?, of_kind(Invocation::KIND).await?);
        let tenant = self.tenant(caller)?;
        let tasks = tasks.all::<Task>().filter(|it| it.is_visible_to(caller, tenant));
        let mut invocations = Vec::from_iter(
            stored.all::<Invocation>().filter(|it| it.is_visible_to(caller, tenant)),
        );
        invocations.sort_by_cached_key(|it| [&it.ancestors[..], &[it.id]].concat());

        let visible = |it| Operation::visible(Some(it), caller, &self.runtime.rules).ok();
        let operations =
            operations.into_iter().rev().filter_map(visible).map(|it| TraceItem::from(&it));
        let mut items = Vec::new();
        if let Some(cause) = invocations.first().and_then(|first| first.cause.as_ref()) {
            let known = self.runtime.fetch([Mandate::key(&caller.tenant, cause.mandate)]).await?;
            let mandate = Mandate::visible(&known, cause.mandate, caller, tenant);
            items.extend(mandate.map(|mandate| TraceItem::of_mandate(mandate, cause)));
        }
        items.extend(invocations.into_iter().map(TraceItem::from));
        items.extend(tasks.map(TraceItem::from).chain(operations));
        if items.is_empty() && cursor.is_none() {
            return Err(Code::NotFound.because("you can see no trace with that id"));
        }
        Ok(Page { items, next_cursor })
    }
}
