//! What people do to a mandate: issue, renew, resume and kill it.

use serde_json::json;
use uuid::Uuid;

use super::{Mandate, MandateStatus, MandateTerms};
use crate::{
    Code, Reason, Remark, Snapshot, Writes,
    grant::{self, Grant, Spend},
    ledger::Head,
    profiles::{Bond, Lease, answers_for, end_within, ledgered::Edit},
    rules::{Principal, Role, Rules},
};

#[derive(Clone, Debug)]
pub enum Control {
    Renew,
    /// Ends an escalation.
    Resume(String),
    Kill(String),
}

impl MandateTerms {
    /// The snapshot holds the chain of `parent_grant`. If it subscribes to the ledger, it starts at
    /// `log_size`.
    pub fn issue(
        self,
        rules: &Rules,
        snapshot: &Snapshot,
        caller: &Principal,
        [id, grant]: [Uuid; 2],
        log_size: Option<u64>,
    ) -> Result<(Writes, Mandate), Reason> {
        rules.check_active(snapshot.configuration)?;
        let (tenant, now) = (rules.tenant(&caller.tenant)?, snapshot.now);
        // A mandate shows its agent the tenant's events, so its issuer must be one who sees them.
        let parent =
            match self.parent_grant {
                Some(_) if tenant.is_overseer(&caller.name) => {
                    Some(grant::delegator(&snapshot.grants, caller, tenant, now)?)
                }
                None if tenant.has_role(&caller.name, Role::Admin) => None,
                _ => return Err(Code::Forbidden.because(
                    "a mandate is issued by an admin, or by an overseer who gives `parentGrant`",
                )),
            };
        self.check(tenant)?;
        let (ends_at, mut terms) = (end_within(parent, now, self.lifetime), self.grant_terms());
        if let Some(parent) = parent {
            let narrowed = grant::narrow(terms, ends_at.since(now), parent, tenant);
            terms = narrowed.map_err(|mistake| Code::GrantTooWide.because(mistake.to_string()))?;
        }
        let grant = Grant::new(grant, caller, self.agent.clone(), parent, terms, now);
        let grant = Grant { bond: Some(Bond::Mandate(id)), expires_at: Some(ends_at), ..grant };
        let data = json!({ "terms": self, "grant": grant.id });
        let mandate = Mandate {
            id,
            tenant: caller.tenant.clone(),
            issuer: caller.name.clone(),
            grants: grant.lineage(),
            status: MandateStatus::Active,
            reason: None,
            lease: Lease { epoch: 1, expires_at: ends_at.min(now + self.renewal.every) },
            claims: Vec::new(),
            notices: Vec::new(),
            compute_used: Spend::new(),
            delivered: 0,
            ledger_cursor: log_size,
            terms: self,
            created_at: now,
            ends_at,
            head: Head::default(),
        };
        let mut edit = Edit::create(mandate, grant, snapshot);
        edit.record("issued", Some(&caller.name), data);
        Ok(edit.finish())
    }
}

impl Control {
    pub fn apply(
        self,
        rules: &Rules,
        snapshot: &Snapshot,
        caller: &Principal,
        id: Uuid,
    ) -> Result<(Writes, Mandate), Reason> {
        rules.check_active(snapshot.configuration)?;
        let (tenant, name, now) = (rules.tenant(&caller.tenant)?, &caller.name, snapshot.now);
        let mandate = Mandate::visible(&snapshot.records, id, caller, tenant)?;
        let terms = &mandate.terms;
        let is_over_it = *name == mandate.issuer || tenant.has_role(name, Role::Admin);
        let (is_allowed, who) = match self {
            Self::Kill(_) => {
                (answers_for(tenant, name, mandate.parties()), "its parties and the agent's owner")
            }
            _ if *name == terms.agent => {
                return Err(
                    Code::SelfRenewal.because("an agent never prolongs or resumes its own mandate")
                );
            }
            Self::Renew => (terms.renewal.by.contains(name), "those in `renewal.by`"),
            Self::Resume(_) => (terms.escalation.to == *name, "the person in `escalation.to`"),
        };
        if !(is_allowed || is_over_it) {
            return Err(
                Code::Forbidden.because(format!("this is for its issuer, an admin, or {who}"))
            );
        }

        let (mut edit, unchanged) =
            (Edit::of(mandate, snapshot), || Ok((Writes::default(), mandate.clone())));
        match (self, mandate.check_live(now)) {
            (Self::Kill(_), Err(_)) => return unchanged(),
            (_, Err(ended)) => return Err(ended),
            (Self::Kill(reason), _) => {
                Remark::check("reason", &reason)?;
                edit.end(
                    Code::MandateKilled.because(format!("{name} killed mandate {id}: {reason}")),
                    Some(name),
                );
            }
            (Self::Renew, _) => {
                grant::check_live(&edit.chain, tenant, now)?;
                let expires_at = mandate.ends_at.min(now + terms.renewal.every);
                edit.it.lease = Lease { epoch: mandate.lease.epoch + 1, expires_at };
                edit.record("renewed", Some(name), json!(edit.it.lease));
            }
            (Self::Resume(_), _) if mandate.status == MandateStatus::Active => return unchanged(),
            (Self::Resume(reason), _) => {
                Remark::check("reason", &reason)?;
                (edit.it.status, edit.it.reason) = (MandateStatus::Active, None);
                edit.record("resumed", Some(name), json!({ "reason": reason }));
            }
        }
        Ok(edit.finish())
    }
}

impl Mandate {
    pub(crate) fn tend(&self, snapshot: &Snapshot, writes: &mut Writes) {
        if let Err(reason) = self.check_live(snapshot.now) {
            self.end_for(reason, snapshot, writes);
        }
    }

    pub(crate) fn end_for(&self, reason: Reason, snapshot: &Snapshot, writes: &mut Writes) {
        if self.is_live() {
            let mut edit = Edit::of(self, snapshot);
            edit.end(reason, None);
            edit.finish_into(writes);
        }
    }
}

impl Edit<Mandate> {
    fn end(&mut self, reason: Reason, by: Option<&str>) {
        self.it.status = match reason.code {
            Code::MandateKilled | Code::GrantRevoked => MandateStatus::Killed,
            Code::MandateLapsed => MandateStatus::Lapsed,
            _ => MandateStatus::Expired,
        };
        self.record(&self.it.status.to_string(), by, json!({ "reason": reason.message }));
        self.it.reason = Some(reason);
        self.revoke_grant(by.unwrap_or(&Bond::Mandate(self.it.id).to_string()));
    }
}
