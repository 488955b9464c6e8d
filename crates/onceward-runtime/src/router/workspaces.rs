//! Workspaces, and what is installed in them.

use std::sync::Arc;

use onceward_core::{
    Reads, Reason, Snapshot, Uuid,
    agents::{
        Installation, InstallationChange, Members, Release, Route, Workspace, WorkspaceRequest,
        check_id,
    },
    api::Page,
    record::Kind,
    rules::{Principal, Rules},
};

use super::AgentRouter;
use crate::{Order, RecordQuery, paging, records::or_nothing};

struct Change {
    change: InstallationChange,
    caller: Principal,
    workspace: String,
    new_id: Arc<dyn Fn() -> Uuid + Send + Sync>,
}

impl AgentRouter {
    pub async fn create_workspace(
        &self,
        caller: &Principal,
        request: WorkspaceRequest,
    ) -> Result<Workspace, Reason> {
        check_id("id", &request.id)?;
        let reads = Reads::records([Workspace::key(&caller.tenant, &request.id)]);
        let (subject, caller) = ((self.runtime.new_id)(), caller.clone());
        let create =
            move |rules: &Rules, snapshot| request.create(rules, snapshot, &caller, subject);
        self.runtime.try_transact(reads, create).await
    }

    pub async fn set_members(
        &self,
        caller: &Principal,
        id: String,
        members: Members,
    ) -> Result<Workspace, Reason> {
        let (reads, caller) =
            (Reads::records([Workspace::key(&caller.tenant, &id)]), caller.clone());
        let replace = move |rules: &Rules, snapshot| members.replace(rules, snapshot, &caller, &id);
        self.runtime.try_transact(reads, replace).await
    }

    pub async fn workspace(&self, caller: &Principal, id: &str) -> Result<Workspace, Reason> {
        let known = self.runtime.fetch([Workspace::key(&caller.tenant, id)]).await?;
        Workspace::visible(&known, id, caller, self.tenant(caller)?).cloned()
    }

    /// Overseers list the tenant's; everyone else lists those in which they have a part.
    pub async fn workspaces(
        &self,
        caller: &Principal,
        cursor: Option<String>,
        limit: Option<u32>,
    ) -> Result<Page<Workspace>, Reason> {
        let sees_all = self.tenant(caller)?.is_overseer(&caller.name);
        let query = RecordQuery {
            tenant: Some(caller.tenant.clone()),
            words: (!sees_all).then(|| vec![Workspace::having(&caller.name)]),
            cursor,
            ..RecordQuery::default()
        };
        self.runtime.list(query, limit).await
    }

    pub async fn change_installation(
        &self,
        caller: &Principal,
        workspace: String,
        change: InstallationChange,
    ) -> Result<Installation, Reason> {
        if let InstallationChange::Install(request) = &change {
            check_id("agentId", &request.agent_id)?;
        }
        // The transaction holds up every other, so an outsider does not get that far.
        self.workspace(caller, &workspace).await?;
        let new_id = self.runtime.new_id.clone();
        let decided = self.runtime.decide_on(
            Change { change, caller: caller.clone(), workspace, new_id },
            |it, known| it.change.reads(&it.caller.tenant, &it.workspace, known),
            |it, rules, snapshot| {
                let applied =
                    it.change.apply(rules, snapshot, &it.caller, &it.workspace, &*it.new_id);
                or_nothing(applied.map(|(writes, installation)| {
                    let revoked = writes.grants.iter().filter(|grant| grant.revocation.is_some());
                    let revoked = Vec::from_iter(revoked.map(|grant| grant.id));
                    (writes, (installation, revoked))
                }))
            },
        );
        let (installation, revoked) = decided.await?;
        for grant in revoked {
            self.runtime.end_all_under(&caller.tenant, grant).await?;
        }
        Ok(installation)
    }

    pub async fn installation(
        &self,
        caller: &Principal,
        workspace: &str,
        id: Uuid,
    ) -> Result<Installation, Reason> {
        self.workspace(caller, workspace).await?;
        let known = self.runtime.fetch([Installation::key(&caller.tenant, id)]).await?;
        Installation::find(&known, workspace, id).cloned()
    }

    /// Newest first, the uninstalled included.
    pub async fn installations(
        &self,
        caller: &Principal,
        workspace: &str,
        cursor: Option<String>,
        limit: Option<u32>,
    ) -> Result<Page<Installation>, Reason> {
        self.workspace(caller, workspace).await?;
        let query = RecordQuery {
            tenant: Some(caller.tenant.clone()),
            folder: Some(workspace.into()),
            cursor,
            order: Order::Descending,
            ..RecordQuery::default()
        };
        self.runtime.list(query, limit).await
    }

    /// The release that a call by this route would reach now.
    pub async fn resolve(&self, route: &Route) -> Result<Release, Reason> {
        let snapshot = self.runtime.read_all(|known| route.reads(None, &known.records)).await?;
        Ok(route.resolve(&snapshot, self.tenant(&route.caller)?)?.1.clone())
    }

    /// A route to each agent in the workspaces where the caller has a part.
    pub async fn routes(&self, caller: &Principal) -> Result<Vec<Route>, Reason> {
        let workspaces = match &caller.origin {
            Some(origin) => {
                self.runtime.fetch([Workspace::key(&caller.tenant, &origin.workspace_id)]).await?
            }
            None => {
                let query = RecordQuery {
                    kind: Workspace::KIND,
                    tenant: Some(caller.tenant.clone()),
                    words: Some(vec![Workspace::having(&caller.name)]),
                    limit: paging::BATCH,
                    ..RecordQuery::default()
                };
                self.runtime.store.records(query).await?
            }
        };
        let routes = workspaces.all::<Workspace>().flat_map(|workspace| {
            workspace.installed.keys().map(|agent| Route {
                caller: caller.clone(),
                workspace: workspace.id.clone(),
                agent: agent.clone(),
            })
        });
        Ok(routes.collect())
    }

    /// Those of [`Self::routes`] that a call could take now.
    pub async fn open_routes(&self, caller: &Principal) -> Result<Vec<(Route, Release)>, Reason> {
        let (routes, tenant) = (self.routes(caller).await?, self.tenant(caller)?);
        let mut open = Vec::new();
        for together in routes.chunk_by(|one, next| one.workspace == next.workspace) {
            let needs = |known: &Snapshot| {
                let each = together.iter().map(|route| route.reads(None, &known.records));
                let merged = each.reduce(|mut all, one| {
                    all.consults.extend(one.consults);
                    all
                });
                merged.unwrap_or_default()
            };
            let snapshot = self.runtime.read_all(needs).await?;
            let resolved = |route: &Route| {
                Some((route.clone(), route.resolve(&snapshot, tenant).ok()?.1.clone()))
            };
            open.extend(together.iter().filter_map(resolved));
        }
        Ok(open)
    }
}
