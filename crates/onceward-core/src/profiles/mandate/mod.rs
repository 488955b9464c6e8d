//! Mandates: an agent watches events and acts, under a lease that a person must renew.

mod activity;
mod cause;
mod control;
mod delivery;
mod quiet;
mod terms;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    activity::Activity,
    cause::Cause,
    control::Control,
    delivery::{deliver, follow_ledger},
    quiet::Quiet,
    terms::{MandateTerms, Rate, Trouble},
};
use super::{Lease, involving, ledgered::Ledgered, not_found, resting_on, with_status};
use crate::{
    Code, GrantKey, Reads, Reason, Time,
    grant::Spend,
    ledger::Head,
    operation::Operation,
    record::{Filed, Filing, Kind, Records, label},
    rules::{Approvals, OperationType, Principal, Tenant},
};

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mandate {
    pub id: Uuid,
    pub tenant: String,
    pub issuer: String,
    /// They never change.
    pub terms: MandateTerms,
    /// Root first. The last is its own, which the agent holds.
    pub grants: Vec<Uuid>,

    pub status: MandateStatus,
    /// Why it is escalated, or has ended.
    pub reason: Option<Reason>,
    /// Its epoch counts the renewals, from 1.
    pub lease: Lease,
    /// When operations were claimed and notifications sent, as far back as the limits look.
    pub claims: Vec<Time>,
    pub notices: Vec<Time>,
    /// By the agent's own report.
    #[schema(value_type = BTreeMap<String, u64>)]
    pub compute_used: Spend,
    /// How many events it has been sent.
    pub delivered: u64,
    /// Where it is in the tenant's log, if it subscribes to the ledger.
    pub ledger_cursor: Option<u64>,

    pub created_at: Time,
    pub ends_at: Time,
    pub head: Head,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MandateStatus {
    Active,
    /// Nothing is claimed until a person resumes it. The rest are final.
    Escalated,
    Killed,
    Lapsed,
    Expired,
}

impl Filed for Mandate {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.id.to_string()
    }

    fn filing(&self) -> Filing {
        let follows =
            (self.is_live() && self.ledger_cursor.is_some()).then(Self::following_the_ledger);
        let words = self
            .parties()
            .map(|name| involving(name))
            .chain([with_status(self.status)])
            .chain(follows)
            .chain(self.grants.iter().filter(|_| self.is_live()).copied().map(resting_on));
        Filing {
            folder: self.is_live().then(|| Self::LIVE.into()),
            due_at: self.is_live().then_some(self.lease.expires_at),
            words: Some(words.collect()),
            ..Filing::default()
        }
    }
}

impl Ledgered for Mandate {
    fn id(&self) -> Uuid {
        self.id
    }

    fn head(&mut self) -> &mut Head {
        &mut self.head
    }
}

impl Mandate {
    /// The folder of those that have not ended.
    pub const LIVE: &str = "live";
    /// Each event locks all that subscribe to it.
    pub const MAX_LIVE: u32 = 200;

    pub fn following_the_ledger() -> String {
        label("L", "")
    }

    pub fn reads(&self) -> Reads {
        let grants = GrantKey::Ids(self.grants.clone());
        Reads { grants, ..Reads::records([Self::key(&self.tenant, self.id)]) }
    }

    /// Where its events are posted.
    pub fn inbox(id: Uuid) -> String {
        format!("{id}/events")
    }

    /// Where the agent's own words are posted, by the number of their entry in the feed.
    pub fn outbox(id: Uuid) -> String {
        format!("{id}/notices")
    }

    pub fn is_live(&self) -> bool {
        matches!(self.status, MandateStatus::Active | MandateStatus::Escalated)
    }

    fn parties(&self) -> impl Iterator<Item = &String> {
        let terms = &self.terms;
        terms.renewal.by.iter().chain([&terms.agent, &terms.escalation.to, &self.issuer])
    }

    pub fn visible<'a>(
        records: &'a Records,
        id: Uuid,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<&'a Self, Reason> {
        let may_see = |it: &&Self| tenant.sees(&caller.name, it.parties().map(String::as_str));
        records.get(id).filter(may_see).ok_or_else(not_found::<Self>)
    }

    /// It goes by the clock, so a missed renewal holds before any worker has noticed it.
    pub fn check_live(&self, now: Time) -> Result<(), Reason> {
        let Self { id, ends_at, lease: Lease { expires_at, .. }, .. } = self;
        match &self.reason {
            Some(reason) if !self.is_live() => Err(reason.clone()),
            _ if now < *expires_at => Ok(()),
            _ if ends_at <= expires_at => {
                Err(Code::MandateExpired
                    .because(format!("mandate {id} came to its end at {ends_at}")))
            }
            _ => {
                Err(Code::MandateLapsed
                    .because(format!("nobody renewed mandate {id} by {expires_at}")))
            }
        }
    }

    /// The same, and it is not escalated.
    fn check_active(&self, now: Time) -> Result<(), Reason> {
        self.check_live(now).and_then(|()| self.reason.clone().map_or(Ok(()), Err))
    }

    pub fn check_subscribed(&self, kind: Option<&str>) -> Result<(), Reason> {
        match kind.filter(|kind| !self.terms.events.include(kind)) {
            Some(other) => {
                Err(Code::NotSubscribed
                    .because(format!("mandate {} does not list {other:?}", self.id)))
            }
            None => Ok(()),
        }
    }

    pub fn check_compute(&self) -> Result<(), Reason> {
        let used = |unit| self.compute_used.get(unit).copied().unwrap_or(0);
        let spent = self.terms.budget.compute.iter().find(|(unit, most)| used(*unit) >= **most);
        let full = |(unit, most)| {
            Code::ComputeExhausted
                .because(format!("mandate {} has used its {most} {unit}", self.id))
        };
        spent.map(full).map_or(Ok(()), Err)
    }

    /// Gives the approvals that it asks for.
    pub(super) fn admit(
        &self,
        operation: &Operation,
        kind: &OperationType,
        now: Time,
    ) -> Result<u8, Reason> {
        let (id, terms) = (self.id, &self.terms);
        self.check_active(now)?;
        if terms.prohibited.iter().any(|rule| rule.covers(operation, kind)) {
            return Err(Code::ActionProhibited.because(format!("mandate {id} prohibits this")));
        }
        terms.quiet.check_outside(now).and_then(|()| self.check_compute())?;
        if operation.attempts.is_empty()
            && operation.writes()
            && !terms.rate.has_room(&self.claims, now)
        {
            let Rate { count, per } = terms.rate;
            return Err(Code::ActionRateExceeded
                .because(format!("mandate {id} allows {count} operations per {per}")));
        }
        Ok(Approvals::When(terms.approvals.clone()).required(
            kind,
            &operation.target,
            &operation.input,
        ))
    }

    /// A grant takes no limit for a unit to mean any amount. A mandate takes it to mean none.
    pub(crate) fn check_units(&self, spend: &Spend) -> Result<(), Reason> {
        let unlisted = spend
            .iter()
            .find(|(unit, amount)| **amount > 0 && !self.terms.budget.money.contains_key(*unit));
        let refusal = |(unit, _)| {
            Code::BudgetExhausted.because(format!("mandate {} has no budget of {unit}", self.id))
        };
        unlisted.map(refusal).map_or(Ok(()), Err)
    }
}

impl Rate {
    fn has_room(self, times: &[Time], now: Time) -> bool {
        times.iter().filter(|at| now < **at + self.per).count() < self.count
    }

    fn count_one(self, times: &mut Vec<Time>, now: Time) {
        times.retain(|at| now < *at + self.per);
        times.push(now);
    }
}
