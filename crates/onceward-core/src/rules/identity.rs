//! Registered people and agents.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Tenant;
use crate::{
    agents::Origin,
    grant::Limits,
    profiles::{EventTypes, Under},
    scope::{Allow, Compensates},
    signature::SshKey,
};

/// An authenticated caller.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Principal {
    pub tenant: String,
    pub name: String,
    /// For an installed agent, the invocation whose credential it showed.
    pub origin: Option<Box<Origin>>,
    /// For a task or a session, who is acting in its name, and in which epoch.
    pub under: Option<Box<Under>>,
}

impl Principal {
    /// An identity of the configuration.
    pub fn new(tenant: impl Into<String>, name: impl Into<String>) -> Self {
        Self { tenant: tenant.into(), name: name.into(), origin: None, under: None }
    }

    /// The person who answers for it, if it is an agent.
    pub fn owner<'a>(&'a self, tenant: &'a Tenant) -> Option<&'a str> {
        match (&self.origin, &self.under) {
            (Some(origin), _) => Some(&origin.owner),
            (_, Some(under)) => tenant.person_behind(&under.by),
            _ => tenant.identity(&self.name)?.owner.as_deref(),
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Human,
    Agent,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Issues root grants, revokes any grant, freezes, fences and signs releases.
    Admin,
    /// Reviews operations.
    Approver,
    /// Runs an enrolled operation in an emergency, with no grant or approval.
    #[serde(alias = "break-glass")]
    BreakGlass,
    /// Freezes every tenant of the server at once.
    Operator,
}

#[derive(Clone, Debug, Serialize)]
pub struct Identity {
    pub kind: Kind,
    /// Only people have roles.
    pub roles: BTreeSet<Role>,
    /// The person who answers for an agent.
    pub owner: Option<String>,
    pub grants: BTreeMap<String, StandingGrant>,
    /// What it signs staged approvals and votes with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<SshKey>,
    /// The types of event that it may send in.
    #[serde(skip_serializing_if = "EventTypes::is_empty")]
    pub publishes: EventTypes,
}

impl Identity {
    /// With no grants, keys or events.
    pub fn new(kind: Kind, roles: BTreeSet<Role>, owner: Option<String>) -> Self {
        Self {
            kind,
            roles,
            owner,
            grants: BTreeMap::new(),
            keys: Vec::new(),
            publishes: <_>::default(),
        }
    }
}

/// A grant that lasts as long as the configuration declares it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct StandingGrant {
    pub enrollment: String,
    /// All of the enrollment's by default.
    pub operations: Option<Vec<String>>,
    /// Holds in addition to the enrollment's.
    #[serde(default)]
    pub allow: Allow,
    #[serde(default)]
    pub compensates: Compensates,
    #[serde(default)]
    pub delegable: bool,
    #[serde(default)]
    pub limits: Limits,
}

display_as_in_json!(Role);
