//! Issuing, listing and revoking grants.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use onceward_core::{
    Code, GrantKey, Reads, Reason, Snapshot, Time, Uuid, Writes,
    api::{GrantFilter, GrantView, Me, Page, Revoked, TypeView},
    grant::{self, Grant, GrantRequest},
    operation::{Commit, Operation},
    rules::{Kind, Principal, Rules, Tenant},
};

use crate::{GrantQuery, OperationQuery, Runtime, StoreError, claim::Case, paging};

impl Runtime {
    pub async fn issue_grant(
        &self,
        caller: &Principal,
        request: GrantRequest,
    ) -> Result<GrantView, Reason> {
        let lineage = match request.parent {
            Some(parent) => self.lineage(parent).await?,
            None => Vec::new(),
        };
        let (id, issuer) = ((self.new_id)(), caller.clone());
        self.change_grants(lineage, move |rules, snapshot| {
            grant::issue(rules, snapshot, &issuer, id, request)
        })
        .await?;
        self.grant(caller, id).await
    }

    pub async fn grant(&self, caller: &Principal, id: Uuid) -> Result<GrantView, Reason> {
        let tenant = self.rules.tenant(&caller.tenant)?;
        let Snapshot { now, grants: chain, .. } =
            self.store.read(Reads::grants(self.lineage(id).await?)).await?;
        Ok(view(grant::visible(&chain, caller, tenant)?, &chain, tenant, now))
    }

    /// Overseers list the tenant's grants; everyone else lists those that they hold or issued.
    pub async fn grants(
        &self,
        caller: &Principal,
        filter: GrantFilter,
    ) -> Result<Page<GrantView>, Reason> {
        let tenant = self.rules.tenant(&caller.tenant)?;
        let size = paging::size(filter.limit, &[("holder", &filter.holder)])?;
        let query = GrantQuery {
            tenant: Some(caller.tenant.clone()),
            holder: filter.holder,
            involving: (!tenant.is_overseer(&caller.name)).then(|| caller.name.clone()),
            before: filter.cursor,
            limit: size + 1,
        };
        let listed = Reads::grants(self.store.grant_ids(query).await?);
        let Snapshot { now, grants, .. } = self.store.read(listed).await?;
        let chains = self.with_ancestors(grants).await?;
        Ok(paging::page(views(&chains, tenant, now), size, |view| view.grant.id.to_string()))
    }

    /// Once this returns, nothing more is claimed under the grant or its descendants. What was
    /// already claimed is listed, and runs to its true outcome.
    pub async fn revoke_grant(&self, caller: &Principal, id: Uuid) -> Result<Revoked, Reason> {
        let (lineage, revoker) = (self.lineage(id).await?, caller.clone());
        self.change_grants(lineage.clone(), move |rules, snapshot| {
            grant::revoke(rules, snapshot, &revoker)
        })
        .await?;
        let in_flight = self.sweep_under(&lineage).await?;
        self.end_all_under(&caller.tenant, id).await?;
        Ok(Revoked { grant: self.grant(caller, id).await?, in_flight })
    }

    /// Once this returns, nothing more is claimed on that standing approval, and what waited on it
    /// is under review again.
    pub async fn revoke_standing_approval(
        &self,
        caller: &Principal,
        grant: Uuid,
        id: Uuid,
    ) -> Result<GrantView, Reason> {
        let (lineage, revoker) = (self.lineage(grant).await?, caller.clone());
        self.change_grants(lineage.clone(), move |rules, snapshot| {
            grant::revoke_standing_approval(rules, snapshot, &revoker, id)
        })
        .await?;
        self.sweep_under(&lineage).await?;
        self.grant(caller, grant).await
    }

    /// Refuses what waits under the last of `lineage` and has lost its authority, and lists what is claimed.
    pub(crate) async fn sweep_under(&self, lineage: &[Uuid]) -> Result<Vec<Uuid>, Reason> {
        let query = OperationQuery { unsettled_under: lineage.first().copied(), ..<_>::default() };
        let mut in_flight = Vec::new();
        for operation in self.all_operations(query).await? {
            if operation.chain.iter().all(|link| Some(&link.grant) != lineage.last()) {
                continue;
            }
            if operation.state.commit == Commit::Unknown {
                in_flight.push(operation.id);
            } else {
                self.guard_again(operation).await?;
            }
        }
        Ok(in_flight)
    }

    /// Refuses now what the claim would refuse later, and gives the operation as it then stands.
    pub(crate) async fn guard_again(&self, operation: Operation) -> Result<Operation, Reason> {
        let original = self.original_of(&operation).await?;
        Ok(Arc::unwrap_or_clone(self.advance(Case::new(operation, original)).await?.operation))
    }

    pub async fn me(&self, caller: &Principal) -> Result<Me, Reason> {
        let tenant = self.rules.tenant(&caller.tenant)?;
        let (kind, roles) = match tenant.identity(&caller.name) {
            Some(identity) => (identity.kind, identity.roles.clone()),
            None if tenant.is_person(&caller.name) => (Kind::Human, tenant.roles_of(&caller.name)),
            None if caller.origin.is_some() || caller.under.is_some() => (Kind::Agent, [].into()),
            None => return Err(Code::Unauthenticated.because("this identity is not registered")),
        };
        let (now, chains) = self.live_chains(caller).await?;
        let grants = views(&chains, tenant, now);
        let names = grants.iter().flat_map(|view| &view.grant.terms.scope.operations);
        let operations = BTreeSet::from_iter(names)
            .into_iter()
            .filter_map(|name| Some((name.clone(), TypeView::of(tenant.types().get(name).ok()?))))
            .collect();
        Ok(Me {
            tenant: caller.tenant.clone(),
            name: caller.name.clone(),
            kind,
            roles,
            owner: caller.owner(tenant).map(Into::into),
            grants,
            operations,
        })
    }

    async fn change_grants(
        &self,
        lineage: Vec<Uuid>,
        decide: impl FnOnce(&Rules, &Snapshot) -> Result<Writes, Reason> + Send + 'static,
    ) -> Result<(), Reason> {
        let decide = |rules: &Rules, snapshot| Ok((decide(rules, &snapshot)?, ()));
        self.try_transact(Reads::grants(lineage), decide).await
    }

    /// Empty if there is no such grant.
    pub(crate) async fn lineage(&self, id: Uuid) -> Result<Vec<Uuid>, StoreError> {
        let found = self.store.read(Reads::grants(vec![id])).await?.grants;
        Ok(found.first().map(Grant::lineage).unwrap_or_default())
    }

    /// The time, and the chain of each live grant that the caller holds.
    pub(crate) async fn live_chains(
        &self,
        caller: &Principal,
    ) -> Result<(Time, Vec<Vec<Grant>>), Reason> {
        let tenant = self.rules.tenant(&caller.tenant)?;
        let grants =
            GrantKey::HeldBy { tenant: caller.tenant.clone(), holder: caller.name.clone() };
        let Snapshot { now, grants, .. } =
            self.store.read(Reads { grants, ..Reads::default() }).await?;
        let mut chains = self.with_ancestors(grants).await?;
        chains.retain(|chain| grant::check_live(chain, tenant, now).is_ok());
        Ok((now, chains))
    }

    /// The chain of each grant, root first.
    pub(crate) async fn with_ancestors(
        &self,
        grants: Vec<Grant>,
    ) -> Result<Vec<Vec<Grant>>, StoreError> {
        let ids = BTreeSet::from_iter(grants.iter().flat_map(|grant| &grant.ancestors).copied());
        let mut ancestors = BTreeMap::new();
        if !ids.is_empty() {
            let found = self.store.read(Reads::grants(ids.into_iter().collect())).await?.grants;
            ancestors.extend(found.into_iter().map(|grant| (grant.id, grant)));
        }
        let chain = |grant: Grant| {
            let mut chain =
                Vec::from_iter(grant.ancestors.iter().filter_map(|id| ancestors.get(id).cloned()));
            chain.push(grant);
            chain
        };
        Ok(grants.into_iter().map(chain).collect())
    }
}

fn views(chains: &[Vec<Grant>], tenant: &Tenant, now: Time) -> Vec<GrantView> {
    chains.iter().filter_map(|chain| Some(view(chain.last()?, chain, tenant, now))).collect()
}

fn view(grant: &Grant, chain: &[Grant], tenant: &Tenant, now: Time) -> GrantView {
    let reason = grant::check_live(chain, tenant, now).err();
    GrantView {
        grant: grant.clone(),
        parent: grant.ancestors.last().copied(),
        live: reason.is_none(),
        reason,
        enrollments: tenant.reached_by(grant).map(|(name, _)| name.clone()).collect(),
    }
}
