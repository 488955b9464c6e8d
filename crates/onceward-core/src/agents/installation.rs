//! An exact version of an agent in a workspace, with the permissions that were accepted for it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::Release;
use crate::{
    Code, Digest, Reason, Time,
    ledger::Head,
    record::{Filed, Filing, RecordKey, Records},
};

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    pub id: Uuid,
    pub tenant: String,
    pub workspace_id: String,
    pub agent_id: String,
    pub version: String,
    /// What was asked for. It was resolved once, and is never resolved again.
    pub requested_version: String,
    pub release_id: Uuid,
    pub card_digest: Digest,
    pub accepted_permissions: BTreeSet<String>,
    /// The grant that each accepted permission became.
    pub grants: BTreeMap<String, Uuid>,
    /// The identities for which it may queue tasks under those grants.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub workers: BTreeSet<String>,
    pub status: InstallationStatus,
    pub installed_at: Time,
    pub updated_at: Time,
    pub head: Head,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum InstallationStatus {
    Enabled,
    Disabled,
    /// Final. The record stays.
    Uninstalled,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct InstallRequest {
    pub agent_id: String,
    /// A version, or a range as npm writes it.
    pub version: String,
    /// Ids among the version's `permissions`. The agent does not get the others.
    #[serde(default)]
    pub accepted_permissions: BTreeSet<String>,
    /// The identities for which it may queue tasks. With none, it queues no task.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub workers: BTreeSet<String>,
    /// A delegable grant that operations come out of: the caller's, or that of a mandate which the
    /// caller issued. An admin needs none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_grant: Option<Uuid>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UpgradeRequest {
    pub version: String,
    /// All that is accepted from now on. It may be left out unless the version asks for more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted_permissions: Option<BTreeSet<String>>,
    /// All its workers from now on. Left out, they stay only if `acceptedPermissions` is left out too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workers: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_grant: Option<Uuid>,
}

impl Filed for Installation {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.id.to_string()
    }

    fn filing(&self) -> Filing {
        Filing { folder: Some(self.workspace_id.clone()), ..Filing::default() }
    }
}

impl Installation {
    pub fn find<'a>(records: &'a Records, workspace: &str, id: Uuid) -> Result<&'a Self, Reason> {
        let found = records.get::<Self>(id).filter(|found| found.workspace_id == workspace);
        found.ok_or_else(|| Code::NotFound.because("this workspace has no such installation"))
    }

    pub(super) fn check_enabled(&self) -> Result<(), Reason> {
        let Self { agent_id, workspace_id, status, .. } = self;
        match status {
            InstallationStatus::Enabled => Ok(()),
            _ => Err(Code::InstallationDisabled
                .because(format!("{agent_id} is {status} in workspace {workspace_id}"))),
        }
    }

    pub(super) fn release_key(&self) -> RecordKey {
        Release::key_of(&self.tenant, &self.agent_id, &self.version)
    }
}
