//! Freezes: while one stands, nothing that it covers is claimed.
//!
//! The decisions here need a snapshot that was read with [`Reads::exclusive`], so
//! that every claim either committed before the freeze, and can be listed, or sees it.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    Code, Reads, Reason, Remark, Snapshot, Writes,
    agents::{self, Workspace},
    ledger::Head,
    operation::Operation,
    record::{Kind, Records},
    rules::{Principal, Role, Rules, Tenant},
    scope::Target,
};

/// Every decision reads all of them.
const MAX_PER_TENANT: usize = 64;
/// Stands for a person of another tenant. No identity can have this name.
const FOREIGN: &str = "an operator of the server";

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Freeze {
    pub id: Uuid,
    /// The tenant of whoever imposed it, whose ledger records it.
    pub tenant: String,
    pub scope: Extent,
    #[serde(flatten)]
    pub imposed: Remark,
    pub head: Head,
}

/// What a freeze covers.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Extent {
    /// What this identity or installed agent proposes or calls, and all that follows from its
    /// grants and its calls.
    Agent(String),
    /// Every target that has these values.
    #[schema(value_type = BTreeMap<String, String>)]
    Target(Target),
    Tenant,
    /// Every tenant.
    Everything,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FreezeRequest {
    pub scope: Extent,
    pub reason: String,
}

impl FreezeRequest {
    pub fn reads(&self, tenant: &str) -> Reads {
        let installed = match &self.scope {
            Extent::Agent(name) => agents::split_holder(name),
            _ => None,
        };
        let consults = Vec::from_iter(installed.map(|(space, _)| Workspace::key(tenant, space)));
        Reads { consults, ..Reads::exclusive() }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent(name) => write!(f, "agent {name}"),
            Self::Target(values) => write!(f, "every target with {}", json!(values)),
            Self::Tenant => f.write_str("the whole tenant"),
            Self::Everything => f.write_str("every tenant"),
        }
    }
}

impl Freeze {
    pub fn concerns(&self, tenant: &str) -> bool {
        self.tenant == tenant || self.scope == Extent::Everything
    }

    pub fn covers(&self, operation: &Operation, rules: &Rules) -> bool {
        // A change to a whole object is a change to each of its parts.
        let spans = |key| {
            let tenant = rules.tenants.get(&operation.tenant);
            let kind = tenant.and_then(|tenant| tenant.types.get(&operation.operation).ok());
            kind.is_some_and(|kind| kind.ignores(key))
        };
        self.concerns(&operation.tenant)
            && match &self.scope {
                Extent::Agent(name) => operation.answerable().any(|one| one == name),
                Extent::Target(values) => (values.iter())
                    .all(|(key, value)| operation.target.get(key) == Some(value) || spans(key)),
                Extent::Tenant | Extent::Everything => true,
            }
    }

    /// Whether it stops a call among these `parties`.
    pub(crate) fn stops_call(&self, tenant: &str, parties: &[String]) -> bool {
        self.concerns(tenant)
            && match &self.scope {
                Extent::Agent(name) => parties.contains(name),
                Extent::Target(_) => false,
                Extent::Tenant | Extent::Everything => true,
            }
    }

    /// As the caller may see it: overseers see all that concern their tenant, and anyone else
    /// all but those of other agents.
    pub fn shown_to(&self, caller: &Principal, tenant: &Tenant) -> Option<Self> {
        let may_see = match &self.scope {
            Extent::Agent(name) => tenant.sees(&caller.name, [name.as_str()].into_iter()),
            _ => true,
        };
        (self.concerns(&caller.tenant) && may_see).then(|| self.as_seen_from(&caller.tenant))
    }

    /// A freeze of everything gives other tenants its reason, but no names.
    fn as_seen_from(&self, tenant: &str) -> Self {
        let mut seen = self.clone();
        if self.tenant != tenant {
            (seen.tenant, seen.imposed.by) = (tenant.into(), FOREIGN.into());
        }
        seen
    }

    pub(crate) fn refusal(&self, tenant: &str) -> Reason {
        let Self { id, scope, imposed: Remark { by, at, reason }, .. } = self.as_seen_from(tenant);
        Code::Frozen.because(format!("{by} froze {scope} at {at} (freeze {id}): {reason}"))
    }

    fn record(&mut self, kind: &str, remark: &Remark, writes: &mut Writes) {
        let data = json!({ "scope": self.scope, "reason": remark.reason });
        writes.events.push(self.head.append(
            &self.tenant,
            self.id,
            remark.at,
            kind,
            Some(&remark.by),
            data,
        ));
    }
}

/// Imposes the freeze `id`, or gives the one that already covers exactly that.
pub fn impose(
    rules: &Rules,
    snapshot: Snapshot,
    caller: &Principal,
    id: Uuid,
    FreezeRequest { scope, reason }: FreezeRequest,
) -> Result<(Writes, Freeze), Reason> {
    rules.check_active(snapshot.configuration)?;
    let tenant = rules.tenant(&caller.tenant)?;
    let owns = |name| tenant.identity(name).is_some_and(|i| i.owner.as_ref() == Some(&caller.name));
    if !matches!(&scope, Extent::Agent(name) if owns(name)) {
        check_authority(rules, caller, &scope)?;
    }
    check_meaningful(&scope, tenant, &snapshot.records)?;
    let imposed = Remark::new(&caller.name, snapshot.now, reason)?;

    let ours = || snapshot.freezes.iter().filter(|freeze| freeze.tenant == caller.tenant);
    // An admin gets a freeze of their own, which an agent's owner cannot lift.
    let is_same = |freeze: &&Freeze| freeze.scope == scope && freeze.imposed.by == caller.name;
    if let Some(standing) = ours().find(is_same) {
        return Ok((Writes::default(), standing.clone()));
    }
    let is_narrow = matches!(scope, Extent::Agent(_) | Extent::Target(_));
    if is_narrow && ours().count() >= MAX_PER_TENANT {
        let message = format!("{MAX_PER_TENANT} freezes stand; lift one, or freeze the tenant");
        return Err(Code::InvalidRequest.because(message));
    }
    let (tenant, head) = (caller.tenant.clone(), Head::default());
    Ok(add(snapshot.freezes, Freeze { id, tenant, scope, imposed, head }, Writes::default()))
}

/// Freezes a tenant whose store has lost what `gap` describes, in place of an earlier restore.
pub fn after_restore(
    mut snapshot: Snapshot,
    tenant: String,
    id: Uuid,
    gap: String,
) -> (Writes, Freeze) {
    let remark = |reason| Remark { by: Remark::RESTORE.into(), at: snapshot.now, reason };
    let (mut writes, replaced) = (Writes::default(), remark(format!("freeze {id} replaces it")));
    let is_earlier = |one: &mut Freeze| one.tenant == tenant && one.imposed.by == Remark::RESTORE;
    for mut earlier in snapshot.freezes.extract_if(.., is_earlier) {
        earlier.record("lifted", &replaced, &mut writes);
    }
    let (scope, imposed, head) = (Extent::Tenant, remark(gap), Head::default());
    add(snapshot.freezes, Freeze { id, tenant, scope, imposed, head }, writes)
}

fn add(mut standing: Vec<Freeze>, mut freeze: Freeze, mut writes: Writes) -> (Writes, Freeze) {
    freeze.record("frozen", &freeze.imposed.clone(), &mut writes);
    standing.push(freeze.clone());
    (Writes { freezes: Some(standing), ..writes }, freeze)
}

/// Lifts a freeze. What it denied stays denied.
pub fn lift(
    rules: &Rules,
    mut snapshot: Snapshot,
    caller: &Principal,
    id: Uuid,
    reason: String,
) -> Result<(Writes, Freeze), Reason> {
    rules.check_active(snapshot.configuration)?;
    let is_wanted = |freeze: &mut Freeze| freeze.id == id && freeze.concerns(&caller.tenant);
    let found = snapshot.freezes.extract_if(.., is_wanted).next();
    let mut freeze = found.ok_or_else(|| Code::NotFound.because("no such freeze stands"))?;
    let is_own = freeze.imposed.by == caller.name && matches!(freeze.scope, Extent::Agent(_));
    if !is_own {
        check_authority(rules, caller, &freeze.scope)?;
    }
    let mut writes = Writes { freezes: Some(snapshot.freezes), ..Writes::default() };
    let by = if freeze.tenant == caller.tenant { &caller.name } else { FOREIGN };
    freeze.record("lifted", &Remark::new(by, snapshot.now, reason)?, &mut writes);
    Ok((writes, freeze.as_seen_from(&caller.tenant)))
}

fn check_authority(rules: &Rules, caller: &Principal, scope: &Extent) -> Result<(), Reason> {
    let tenant = rules.tenant(&caller.tenant)?;
    let has = |role| tenant.has_role(&caller.name, role);
    let who = match scope {
        Extent::Everything if has(Role::Operator) => return Ok(()),
        Extent::Everything if rules.tenants.len() > 1 => "a person with the operator role",
        _ if has(Role::Admin) => return Ok(()),
        _ => "an admin",
    };
    Err(Code::Forbidden.because(format!("a freeze of {scope} is for {who} to impose or lift")))
}

/// A mistyped freeze would look like one that holds.
fn check_meaningful(scope: &Extent, tenant: &Tenant, records: &Records) -> Result<(), Reason> {
    let is_installed = |name| {
        agents::split_holder(name).is_some_and(|(workspace, agent)| {
            records.get::<Workspace>(workspace).is_some_and(|it| it.installed.contains_key(agent))
        })
    };
    let is_enrolled = |values: &Target| {
        let mut patterns = tenant.enrollments.values().map(|enrolled| &enrolled.scope.target);
        patterns.any(|pattern| pattern.clone().restrict(values).is_some())
    };
    let flaw = match scope {
        Extent::Agent(name) if tenant.identity(name).is_none() && !is_installed(name) => {
            format!("scope.agent: {name:?} is not registered")
        }
        Extent::Target(values) if values.is_empty() || values.values().any(|v| v == "*") => {
            "scope.target: give at least one value, and leave out the keys that may be any".into()
        }
        Extent::Target(values) if !is_enrolled(values) => {
            "scope.target: no enrollment has a target with these values".into()
        }
        _ => return Ok(()),
    };
    Err(Code::InvalidRequest.because(flaw))
}
