//! The validated configuration that decisions are made under.

mod enrollment;
mod identity;
mod judgement;
mod member;
mod offer;
mod operation_type;
mod tenant;
mod validation;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use self::member::is_same_person;
pub use self::{
    enrollment::{ApprovalRule, Approvals, Enrollment, StagingRule},
    identity::{Identity, Kind, Principal, Role, StandingGrant},
    judgement::Judgement,
    member::{member_name, person_of},
    offer::{Allowance, Offer},
    operation_type::{
        Amount, Assurance, Behavior, Compensation, Declaration, Effect, OperationType,
        OperationTypes,
    },
    tenant::Tenant,
};
use crate::{Code, Digest, Reason, Span};

#[derive(Debug)]
pub struct Rules {
    /// Covers all that nodes sharing a store must agree on, credentials and endpoints included.
    pub digest: Digest,
    pub dispatch: Dispatch,
    pub tenants: BTreeMap<String, Tenant>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dispatch {
    /// How long a target has to reply, and how long an operation waits behind work in flight.
    pub timeout: Span,
    /// How long after a claim its worker is presumed dead. Longer than `timeout`.
    pub lease: Span,
}

impl Default for Dispatch {
    fn default() -> Self {
        Self { timeout: Span::seconds(30), lease: Span::seconds(45) }
    }
}

impl Rules {
    /// Stands in the store for the active configuration while a restore is unfinished, so that no
    /// node decides anything or starts.
    pub fn restoring() -> Digest {
        Digest::of_bytes("onceward/restoring/v1")
    }

    pub fn check_not_restoring(active: Option<Digest>) -> Result<(), Reason> {
        if active != Some(Self::restoring()) {
            return Ok(());
        }
        let message = "a restore is unfinished; let it finish, or run `onceward restore` again";
        Err(Code::ConfigurationStale.because(message))
    }

    /// **Revalidate at the claim**: a node whose configuration has been replaced decides nothing.
    pub fn check_active(&self, active: Option<Digest>) -> Result<(), Reason> {
        if active == Some(self.digest) {
            return Ok(());
        }
        Self::check_not_restoring(active)?;
        Err(Code::ConfigurationStale
            .because("a reload or another node has activated a different configuration"))
    }

    pub fn tenant(&self, name: &str) -> Result<&Tenant, Reason> {
        let gone =
            || Code::IdentityRemoved.because(format!("tenant {name} is no longer configured"));
        self.tenants.get(name).ok_or_else(gone)
    }
}
