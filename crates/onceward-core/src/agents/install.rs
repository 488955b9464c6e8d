//! Installing, upgrading, disabling and uninstalling.
//!
//! These decisions touch grants under several roots, so their snapshots are read exclusively.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use uuid::Uuid;

use super::{
    Agent, InstallRequest, Installation, InstallationStatus, Permission, Pin, Release,
    ReleaseStatus, UpgradeRequest, Workspace, holder, invalid, version::Range,
};
use crate::{
    Code, GrantKey, Reads, Reason, Snapshot, Writes,
    grant::{Acceptance, Grant, check_live},
    ledger::Head,
    profiles::check_parties,
    record::{Filed, Kind, Records},
    rules::{Principal, Rules, Tenant},
};

const MAX_PER_WORKSPACE: usize = 200;

#[derive(Clone, Debug)]
pub enum InstallationChange {
    Install(InstallRequest),
    Upgrade(Uuid, UpgradeRequest),
    Switch(Uuid, InstallationStatus),
}

impl InstallationChange {
    fn subject(&self) -> Option<Uuid> {
        match self {
            Self::Install(_) => None,
            Self::Upgrade(id, _) | Self::Switch(id, _) => Some(*id),
        }
    }

    /// The agent, the range and the parent grant that it asks for.
    fn wanted<'a>(
        &'a self,
        current: Option<&'a Installation>,
    ) -> Option<(&'a str, &'a str, Option<Uuid>)> {
        match self {
            Self::Install(new) => Some((&new.agent_id, &new.version, new.parent_grant)),
            Self::Upgrade(_, new) => Some((&current?.agent_id, &new.version, new.parent_grant)),
            Self::Switch(..) => None,
        }
    }

    /// What the decision needs, going by what has been read so far.
    pub fn reads(&self, tenant: &str, workspace: &str, known: &Snapshot) -> Reads {
        let current = self.subject().and_then(|id| known.records.get::<Installation>(id));
        let mut records = vec![Workspace::key(tenant, workspace)];
        records.extend(self.subject().map(|id| Installation::key(tenant, id)));
        records.extend(current.map(Installation::release_key));
        let mut grants =
            BTreeSet::from_iter(current.iter().flat_map(|it| it.grants.values()).copied());
        if let Some((agent, range, parent)) = self.wanted(current) {
            let version = resolve(&known.records, agent, range);
            records.push(Agent::key(tenant, agent));
            records.extend(version.map(|version| Release::key_of(tenant, agent, version)));
            grants.extend(parent);
        }
        let named = known.grants.iter().filter(|grant| grants.contains(&grant.id));
        let ancestors = Vec::from_iter(named.flat_map(|grant| &grant.ancestors).copied());
        grants.extend(ancestors);
        Reads { records, grants: GrantKey::Ids(Vec::from_iter(grants)), ..Reads::exclusive() }
    }

    pub fn apply(
        &self,
        rules: &Rules,
        snapshot: &Snapshot,
        caller: &Principal,
        workspace: &str,
        new_id: &dyn Fn() -> Uuid,
    ) -> Result<(Writes, Installation), Reason> {
        rules.check_active(snapshot.configuration)?;
        let (tenant, records) = (rules.tenant(&caller.tenant)?, &snapshot.records);
        let workspace = Workspace::managed(records, workspace, caller, tenant)?;
        let mut edit =
            Edit { snapshot, caller, tenant, workspace, new_id, writes: Writes::default() };
        let current = |id| {
            let found = Installation::find(records, &workspace.id, id)?;
            match found.status {
                InstallationStatus::Uninstalled => found.check_enabled().map(|()| found),
                _ => Ok(found),
            }
        };
        let (kind, changed) = match self {
            Self::Install(request) => ("installed".into(), edit.install(request)?),
            Self::Upgrade(id, request) => {
                ("upgraded".into(), edit.upgrade(current(*id)?, request)?)
            }
            Self::Switch(id, status) => {
                let found = Installation::find(records, &workspace.id, *id)?;
                if found.status == *status {
                    return Ok((edit.writes, found.clone()));
                }
                (status.to_string(), Installation { status: *status, ..current(*id)?.clone() })
            }
        };
        Ok(edit.finish(&kind, changed))
    }
}

/// The highest published version in the range.
fn resolve<'a>(records: &'a Records, agent: &str, range: &str) -> Result<&'a str, Reason> {
    let range = Range::parse(range)?;
    let versions = || records.get::<Agent>(agent).into_iter().flat_map(|agent| &agent.versions);
    let highest = |wanted| {
        let such = versions().filter(|(_, status)| **status == wanted);
        Some((range.highest(such.map(|(version, _)| version.as_str()))?, wanted))
    };
    let statuses = [ReleaseStatus::Published, ReleaseStatus::Suspended, ReleaseStatus::Revoked];
    let missing = || Code::NotFound.because(format!("no published version of {agent} matches"));
    let (version, status) = statuses.into_iter().find_map(highest).ok_or_else(missing)?;
    status.check(&Release::name_of(agent, version), "").map(|()| version)
}

struct Edit<'a> {
    snapshot: &'a Snapshot,
    caller: &'a Principal,
    tenant: &'a Tenant,
    workspace: &'a Workspace,
    new_id: &'a dyn Fn() -> Uuid,
    writes: Writes,
}

impl<'a> Edit<'a> {
    fn install(&mut self, request: &InstallRequest) -> Result<Installation, Reason> {
        let InstallRequest { agent_id, version, accepted_permissions, workers, parent_grant } =
            request;
        check_parties("workers", workers, self.tenant)?;
        let release =
            self.release(agent_id, resolve(&self.snapshot.records, agent_id, version)?)?;
        if let Some(Pin { installation, .. }) = self.workspace.installed.get(agent_id) {
            let message = format!("{agent_id} is installed here as {installation}; upgrade that");
            return Err(Code::AlreadyExists.because(message));
        }
        if self.workspace.installed.len() >= MAX_PER_WORKSPACE {
            return Err(invalid(
                "agentId",
                format!("a workspace has at most {MAX_PER_WORKSPACE} agents"),
            ));
        }
        Ok(Installation {
            id: (self.new_id)(),
            tenant: self.caller.tenant.clone(),
            workspace_id: self.workspace.id.clone(),
            agent_id: agent_id.clone(),
            version: release.listing.version.clone(),
            requested_version: version.clone(),
            release_id: release.listing.id,
            card_digest: release.listing.card_digest,
            accepted_permissions: accepted_permissions.clone(),
            grants: self.accept(release, accepted_permissions, *parent_grant, |_| None)?,
            workers: workers.clone(),
            status: InstallationStatus::Enabled,
            installed_at: self.snapshot.now,
            updated_at: self.snapshot.now,
            head: Head::default(),
        })
    }

    fn upgrade(
        &mut self,
        current: &Installation,
        request: &UpgradeRequest,
    ) -> Result<Installation, Reason> {
        let (agent, snapshot, tenant) = (&current.agent_id, self.snapshot, self.tenant);
        let old = self.release(agent, &current.version)?;
        let new = self.release(agent, resolve(&snapshot.records, agent, &request.version)?)?;
        // Whoever accepts operations also says who may work under them.
        let workers = match (&request.workers, &request.accepted_permissions) {
            (Some(named), _) => check_parties("workers", named, tenant).map(|()| named.clone())?,
            (None, Some(_)) => BTreeSet::new(),
            (None, None) => current.workers.clone(),
        };
        let has_new_worker = !workers.is_subset(&current.workers);
        if has_new_worker && request.accepted_permissions.is_none() {
            let message = "a new worker needs the agent's operations to be accepted again";
            return Err(Code::AcceptanceRequired.because(message));
        }
        let asks_more = |asked: &Permission| {
            let before = old.listing.permissions.iter().find(|before| before.id == asked.id);
            has_new_worker && !asked.operations.is_empty()
                || before
                    .is_none_or(|before| !asked.terms().ask_no_more_than(&before.terms(), tenant))
        };
        // A grant that has ended comes back only by a new acceptance.
        let carried = |asked: &Permission| {
            let chain = chain_of(snapshot, *current.grants.get(&asked.id)?);
            let is_live = check_live(&chain, tenant, snapshot.now).is_ok();
            chain.into_iter().next_back().filter(|_| is_live && !asks_more(asked))
        };
        let asked = new.listing.permissions.iter();
        let accepted = match &request.accepted_permissions {
            Some(accepted) => accepted.clone(),
            None => {
                let more =
                    Vec::from_iter(asked.clone().filter(|it| asks_more(it)).map(|it| &it.id));
                if !more.is_empty() {
                    let (new, old, more) = (new.name(), old.name(), json!(more));
                    let message = format!("{new} asks for more than {old} did, in {more}");
                    return Err(Code::AcceptanceRequired.because(message));
                }
                asked.filter(|it| carried(it).is_some()).map(|it| it.id.clone()).collect()
            }
        };
        let grants = self.accept(new, &accepted, request.parent_grant, carried)?;
        let outgrown = grants.iter().find(|(id, grant)| current.grants.get(*id) != Some(grant));
        if let Some((id, _)) = outgrown.filter(|_| request.accepted_permissions.is_none()) {
            let message = format!("{} asks for more in {id:?} than its grant allows", new.name());
            return Err(Code::AcceptanceRequired.because(message));
        }
        Ok(Installation {
            version: new.listing.version.clone(),
            requested_version: request.version.clone(),
            release_id: new.listing.id,
            card_digest: new.listing.card_digest,
            grants,
            workers,
            accepted_permissions: accepted,
            ..current.clone()
        })
    }

    fn release(&self, agent: &str, version: &str) -> Result<&'a Release, Reason> {
        let name = Release::name_of(agent, version);
        let missing = || Code::NotFound.because(format!("{name} is not registered"));
        self.snapshot.records.get(&name).ok_or_else(missing)
    }

    /// Gives each accepted permission a grant: the one that is `carried` over, or a new one.
    fn accept(
        &mut self,
        release: &Release,
        accepted: &BTreeSet<String>,
        parent: Option<Uuid>,
        carried: impl Fn(&Permission) -> Option<Grant>,
    ) -> Result<BTreeMap<String, Uuid>, Reason> {
        let acceptance = Acceptance {
            by: self.caller,
            tenant: self.tenant,
            holder: holder(&self.workspace.id, &release.listing.agent_id),
            owner: &self.workspace.owner,
            parent: parent.map(|parent| chain_of(self.snapshot, parent)),
            now: self.snapshot.now,
        };
        let mut grants = BTreeMap::new();
        for id in accepted {
            let Some(permission) = release.listing.permissions.iter().find(|it| it.id == *id)
            else {
                let why = format!("{} does not ask for {id:?}", release.name());
                return Err(invalid("acceptedPermissions", why));
            };
            permission.check(self.tenant)?;
            let kept = carried(permission)
                .filter(|grant| acceptance.carry_over(grant, permission.terms(), &mut self.writes));
            let grant = kept.as_ref().map_or_else(self.new_id, |kept| kept.id);
            if kept.is_none() {
                acceptance.issue(grant, permission.terms(), &mut self.writes)?;
            }
            grants.insert(id.clone(), grant);
        }
        Ok(grants)
    }

    /// Revokes the grants that the installation no longer has, and moves the workspace's pin.
    fn finish(mut self, kind: &str, mut changed: Installation) -> (Writes, Installation) {
        let (now, by, mut workspace) =
            (self.snapshot.now, &self.caller.name, self.workspace.clone());
        let stays = changed.status != InstallationStatus::Uninstalled;
        let before = self.snapshot.records.get::<Installation>(changed.id);
        for id in before.iter().flat_map(|before| before.grants.values()) {
            let ends = !(stays && changed.grants.values().any(|kept| kept == id));
            if let Some(grant) = self.snapshot.grants.iter().find(|grant| ends && grant.id == *id) {
                grant.clone().revoke(by, now, &mut self.writes);
            }
        }
        workspace.installed.remove(&changed.agent_id);
        let pin = Pin { installation: changed.id, version: changed.version.clone() };
        workspace.installed.extend(stays.then(|| (changed.agent_id.clone(), pin)));

        let data = json!({
            "workspace": changed.workspace_id, "agentId": changed.agent_id,
            "version": changed.version, "release": changed.release_id,
            "cardDigest": changed.card_digest, "grants": changed.grants,
            "workers": changed.workers,
        });
        changed.updated_at = now;
        let event = changed.head.append(&changed.tenant, changed.id, now, kind, Some(by), data);
        self.writes.events.push(event);
        self.writes.records.extend([workspace.into(), changed.clone().into()]);
        (self.writes, changed)
    }
}

/// Root first. Empty if there is no such grant.
fn chain_of(snapshot: &Snapshot, id: Uuid) -> Vec<Grant> {
    let find = |id: Uuid| snapshot.grants.iter().find(|grant| grant.id == id);
    find(id).iter().flat_map(|grant| grant.lineage()).filter_map(find).cloned().collect()
}
