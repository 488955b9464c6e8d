//! A team's place for installed agents.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{check_id, invalid};
use crate::{
    Code, Reason, Snapshot, Time, Writes,
    ledger::Head,
    record::{Filed, Filing, Records, label},
    rules::{Principal, Role, Rules, Tenant},
};

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    pub id: String,
    pub tenant: String,
    /// What the ledger knows it by.
    pub subject: Uuid,
    /// The person who answers for what its agents do.
    pub owner: String,
    /// Manages it, beside the owner and admins.
    pub created_by: String,
    /// Who else may call its agents.
    pub members: BTreeSet<String>,
    /// By agent, enabled or not.
    pub installed: BTreeMap<String, Pin>,
    pub created_at: Time,
    pub head: Head,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Pin {
    pub installation: Uuid,
    pub version: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkspaceRequest {
    pub id: String,
    /// The caller, or the caller's owner, unless an admin says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(default)]
    pub members: BTreeSet<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Members {
    /// Replaces them all.
    pub members: BTreeSet<String>,
}

impl Filed for Workspace {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.id.clone()
    }

    fn filing(&self) -> Filing {
        let people = self.members.iter().chain([&self.owner, &self.created_by]);
        Filing { words: Some(people.map(|name| Self::having(name)).collect()), ..Filing::default() }
    }
}

impl Workspace {
    /// The word that finds the workspaces in which `name` has a part.
    pub fn having(name: &str) -> String {
        label("M", name)
    }

    fn find<'a>(records: &'a Records, id: &str) -> Result<&'a Self, Reason> {
        records.get(id).ok_or_else(|| Code::NotFound.because("there is no workspace with that id"))
    }

    pub(crate) fn is_managed_by(&self, name: &str, tenant: &Tenant) -> bool {
        self.owner == name || self.created_by == name || tenant.has_role(name, Role::Admin)
    }

    pub(super) fn admits(&self, name: &str, tenant: &Tenant) -> bool {
        self.members.contains(name) || self.is_managed_by(name, tenant)
    }

    pub(super) fn managed<'a>(
        records: &'a Records,
        id: &str,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<&'a Self, Reason> {
        let workspace = Self::find(records, id)?;
        if workspace.is_managed_by(&caller.name, tenant) {
            return Ok(workspace);
        }
        Err(Code::Forbidden.because(format!("workspace {id} is for {} to manage", workspace.owner)))
    }

    /// The workspace, if the caller may call its agents. An installed agent never leaves its own.
    pub(super) fn entered<'a>(
        records: &'a Records,
        id: &str,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<&'a Self, Reason> {
        let outsider = || Code::Forbidden.because(format!("you have no part in workspace {id}"));
        if let Some(origin) = &caller.origin {
            return if origin.workspace_id == id {
                Self::find(records, id)
            } else {
                Err(outsider())
            };
        }
        let workspace = Self::find(records, id)?;
        workspace.admits(&caller.name, tenant).then_some(workspace).ok_or_else(outsider)
    }

    /// The workspace, if the caller may read it: overseers may too.
    pub fn visible<'a>(
        records: &'a Records,
        id: &str,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<&'a Self, Reason> {
        match tenant.is_overseer(&caller.name) {
            true => Self::find(records, id),
            false => Self::entered(records, id, caller, tenant),
        }
    }

    fn record(mut self, now: Time, kind: &str, by: &str) -> (Writes, Self) {
        let data = json!({ "workspace": self.id, "owner": self.owner, "members": self.members });
        let events = vec![self.head.append(&self.tenant, self.subject, now, kind, Some(by), data)];
        (Writes { records: vec![self.clone().into()], events, ..Writes::default() }, self)
    }
}

impl WorkspaceRequest {
    pub fn create(
        self,
        rules: &Rules,
        snapshot: Snapshot,
        caller: &Principal,
        subject: Uuid,
    ) -> Result<(Writes, Workspace), Reason> {
        rules.check_active(snapshot.configuration)?;
        let (tenant, Self { id, owner, members }) = (rules.tenant(&caller.tenant)?, self);
        let unregistered = || Code::Forbidden.because("an installed agent creates no workspaces");
        let person = tenant.person_behind(&caller.name).ok_or_else(unregistered)?;
        let owner = owner.unwrap_or_else(|| person.into());
        if owner != person && !tenant.has_role(&caller.name, Role::Admin) {
            return Err(Code::Forbidden.because("only an admin gives a workspace another owner"));
        }
        check_id("id", &id)?;
        tenant.check_person(&owner).map_err(|why| invalid("owner", why))?;
        tenant.check_registered("members", &members)?;
        if snapshot.records.get::<Workspace>(&id).is_some() {
            return Err(Code::AlreadyExists.because(format!("there is a workspace called {id}")));
        }
        let workspace = Workspace {
            id,
            tenant: caller.tenant.clone(),
            subject,
            owner,
            created_by: caller.name.clone(),
            members,
            installed: BTreeMap::new(),
            created_at: snapshot.now,
            head: Head::default(),
        };
        Ok(workspace.record(snapshot.now, "created", &caller.name))
    }
}

impl Members {
    pub fn replace(
        self,
        rules: &Rules,
        snapshot: Snapshot,
        caller: &Principal,
        id: &str,
    ) -> Result<(Writes, Workspace), Reason> {
        rules.check_active(snapshot.configuration)?;
        let tenant = rules.tenant(&caller.tenant)?;
        let workspace = Workspace::managed(&snapshot.records, id, caller, tenant)?.clone();
        tenant.check_registered("members", &self.members)?;
        let changed = Workspace { members: self.members, ..workspace };
        Ok(changed.record(snapshot.now, "members_changed", &caller.name))
    }
}
