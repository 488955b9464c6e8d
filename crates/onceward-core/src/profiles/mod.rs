//! The ways in which agents work over time: tasks, sessions and mandates.
//!
//! Each is a grant with a [`Bond`] to a small state machine. Whatever runs under that grant is
//! [admitted](admit) by the machine too, in the claim's own transaction.

mod event;
mod ledgered;
pub mod mandate;
mod post;
pub mod session;
pub mod task;
pub mod wire;

use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    event::{CloudEvent, EventTypes},
    post::{KeyUse, Post},
};
use self::{mandate::Mandate, session::Session, task::Task};
use crate::{
    Code, Reads, Reason, Snapshot, Span, Time,
    agents::Origin,
    grant::{self, Grant, Limits, Spend, Terms},
    operation::Operation,
    reason::invalid,
    record::{Kind, Records, label},
    rules::{OperationType, Principal, Role, Tenant},
};

const MAX_PARTIES: usize = 64;

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Bond {
    Task(Uuid),
    Session(Uuid),
    Mandate(Uuid),
}

/// A right that is numbered, so that a later one outranks it, and that ends by itself.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Lease {
    pub epoch: u64,
    pub expires_at: Time,
}

/// Who acts in the name of a task or a session.
#[derive(Clone, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
pub struct Under {
    pub bond: Bond,
    /// The worker, or the participant who committed.
    pub by: String,
    /// The task's lease, or the session's round.
    pub epoch: u64,
    /// The lock that a session's commit relies on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lock: Option<session::Fencing>,
    /// The invocation in which the task was queued. An operation keeps it as its own `origin`.
    #[serde(skip)]
    pub queued_in: Option<Origin>,
}

impl Bond {
    pub fn id(self) -> Uuid {
        let (Self::Task(id) | Self::Session(id) | Self::Mandate(id)) = self;
        id
    }

    /// An operation changes a mandate's feed and counts, but only relies on a task or a session.
    pub fn add_to(self, reads: &mut Reads, tenant: &str) {
        match self {
            Self::Task(id) => reads.consults.push(Task::key(tenant, id)),
            Self::Session(id) => reads.consults.push(Session::key(tenant, id)),
            Self::Mandate(id) => reads.records.push(Mandate::key(tenant, id)),
        }
    }
}

/// A task or a session holds its grant under this name, which makes it the scope of its keys.
impl fmt::Display for Bond {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self {
            Self::Task(_) => "task",
            Self::Session(_) => "session",
            Self::Mandate(_) => "mandate",
        };
        write!(f, "{kind}:{}", self.id())
    }
}

/// Whether `name` is a task's or a session's. No other name has a colon.
pub fn is_actor(name: &str) -> bool {
    name.contains(':')
}

/// The word that finds the tasks, sessions or mandates in which `name` has a part.
pub fn involving(name: &str) -> String {
    label("P", name)
}

/// The word that finds those with this status.
pub fn with_status(status: impl ToString) -> String {
    label("S", &status.to_string())
}

/// The word that finds those which have not ended, and end if `grant` is revoked.
pub fn resting_on(grant: Uuid) -> String {
    label("G", &grant.to_string())
}

/// Why a task, session or mandate with this chain is over, if that is a revocation.
pub(crate) fn revoked(chain: &[Grant]) -> Option<Reason> {
    let grant = chain.iter().find(|grant| grant.revocation.is_some())?;
    Some(Code::GrantRevoked.because(format!("grant {} was revoked", grant.id)))
}

/// A mistyped limit would limit nothing, and each unit of a price stays in every grant above it.
fn check_units(field: &str, spend: &Spend, chain: &[Grant], tenant: &Tenant) -> Result<(), Reason> {
    let is_limited =
        |unit: &str| chain.first().is_some_and(|root| root.terms.limits.spend.contains_key(unit));
    let unknown = spend.keys().find(|unit| !is_limited(unit) && !tenant.spends(unit));
    unknown.map_or(Ok(()), |unit| {
        Err(invalid(
            field,
            format!("no operation spends {unit:?}, and the root grant has no limit of it"),
        ))
    })
}

impl Lease {
    pub fn holds(self, epoch: u64, now: Time) -> bool {
        self.epoch == epoch && now < self.expires_at
    }
}

impl Under {
    pub fn principal(self, tenant: String) -> Principal {
        Principal { tenant, name: self.bond.to_string(), origin: None, under: Some(self.into()) }
    }

    /// Succeeds if something new may be proposed in this name.
    pub fn check_current(&self, records: &Records, now: Time) -> Result<(), Reason> {
        match self.bond {
            Bond::Task(id) => find::<Task>(records, id)?.check_lease(self.epoch, &self.by, now),
            Bond::Session(_) | Bond::Mandate(_) => Ok(()),
        }
    }
}

/// Holds an operation to every profile in its chain, and gives the approvals that they ask for.
pub(crate) fn admit(
    operation: &Operation,
    kind: &OperationType,
    records: &Records,
    tenant: &Tenant,
    now: Time,
) -> Result<u8, Reason> {
    let under = operation.under.as_ref();
    let committers = operation.staging.iter().flat_map(|staging| &staging.committers);
    let mut acting = under.map(|under| &under.by).into_iter().chain(committers);
    if let Some(gone) = acting.clone().find(|name| tenant.identity(name).is_none()) {
        return Err(Code::IdentityRemoved.because(format!("{gone} is no longer registered")));
    }
    if let Some(origin) = &operation.origin {
        origin.cause.iter().try_for_each(|cause| cause.check_within(operation.bonds()))?;
        acting.try_for_each(|worker| origin.check_worker(worker, records))?;
    }
    operation.bonds().try_fold(0, |approvals, bond| {
        Ok(approvals.max(match bond {
            Bond::Task(id) => find::<Task>(records, id)?.check_open(now).map(|()| 0)?,
            Bond::Session(id) => find::<Session>(records, id)?.admit(under, now).map(|()| 0)?,
            Bond::Mandate(id) => find::<Mandate>(records, id)?.admit(operation, kind, now)?,
        }))
    })
}

fn find<T: Kind>(records: &Records, id: Uuid) -> Result<&T, Reason> {
    records.get(id).ok_or_else(not_found::<T>)
}

fn not_found<T: Kind>() -> Reason {
    Code::NotFound.because(format!("you can see no {} with that id", T::KIND.to_lowercase()))
}

/// The last grant of the snapshot's chain, if the caller may have `parties` work under it. With
/// none named, its holder is the one party.
fn lender<'a>(
    snapshot: &'a Snapshot,
    caller: &Principal,
    tenant: &Tenant,
    (field, parties): (&str, &mut BTreeSet<String>),
) -> Result<&'a Grant, Reason> {
    let chain = &snapshot.grants;
    let parent = grant::visible(chain, caller, tenant)?;
    let may_lend = tenant.identity(&parent.holder).is_some()
        && (parent.holder == caller.name || tenant.has_role(&caller.name, Role::Admin));
    if !may_lend {
        return Err(Code::Forbidden
            .because("grantRef: you must hold it, as a configured identity, or be an admin"));
    }
    if parties.is_empty() {
        parties.insert(parent.holder.clone());
    }
    check_parties(field, parties, tenant)?;
    // Letting others act under it is delegating it.
    let fixed = chain.iter().find(|grant| !grant.terms.delegable);
    if let Some(fixed) = fixed.filter(|_| parties.iter().any(|name| *name != parent.holder)) {
        let message =
            format!("{field}: grant {} is not delegable, so name only its holder", fixed.id);
        return Err(Code::DelegationForbidden.because(message));
    }
    grant::check_live(chain, tenant, snapshot.now).map(|()| parent)
}

pub(crate) fn check_parties(
    field: &str,
    parties: &BTreeSet<String>,
    tenant: &Tenant,
) -> Result<(), Reason> {
    tenant.check_registered(field, parties)?;
    if parties.len() > MAX_PARTIES {
        return Err(invalid(field, format!("there are at most {MAX_PARTIES}")));
    }
    Ok(())
}

/// The grant of a task or a session: its parent's scope, and limits that hold beside its parent's.
fn borrowed(
    id: Uuid,
    bond: Bond,
    caller: &Principal,
    parent: &Grant,
    limits: Limits,
    [now, end]: [Time; 2],
) -> Grant {
    let terms =
        Terms { scope: parent.terms.scope.clone(), calls: Vec::new(), delegable: false, limits };
    let grant = Grant::new(id, caller, bond.to_string(), Some(parent), terms, now);
    Grant { bond: Some(bond), owner: Some(parent.backer().into()), expires_at: Some(end), ..grant }
}

/// `span` from now, or sooner if the parent ends first.
fn end_within(parent: Option<&Grant>, now: Time, span: Span) -> Time {
    parent.and_then(|parent| parent.expires_at).map_or(now + span, |end| end.min(now + span))
}

fn at_most<T: PartialOrd + fmt::Display>(field: &str, value: T, most: T) -> Result<(), Reason> {
    if value <= most { Ok(()) } else { Err(invalid(field, format!("at most {most}"))) }
}

/// Whether `name` is one of `parties`, answers for one, or is an admin.
fn answers_for<'a>(
    tenant: &Tenant,
    name: &str,
    mut parties: impl Iterator<Item = &'a String>,
) -> bool {
    parties.any(|one| one == name || tenant.person_behind(one) == Some(name))
        || tenant.has_role(name, Role::Admin)
}

display_as_in_json!(task::TaskStatus, session::SessionStatus, mandate::MandateStatus);
