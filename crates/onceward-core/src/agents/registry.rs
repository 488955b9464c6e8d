//! Registering, publishing, suspending and revoking.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    AgentLimits, Card, Hosting, Listing, Permission, Release, ReleaseStatus, ReleaseView, Source,
    card, check_id, invalid, version,
};
use crate::{
    Code, Digest, Reads, Reason, Remark, Snapshot, Time, Writes,
    ledger::Head,
    record::{Filed, Filing, Kind, Records, label},
    rules::{Principal, Role, Rules, Tenant},
};

const MAX_VERSIONS: usize = 2000;
const MAX_REVISION_BYTES: usize = 256;
const MAX_SEARCH_WORDS: usize = 16;

/// An id, which belongs to whoever registers it first.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Agent {
    pub tenant: String,
    pub id: String,
    pub owner: String,
    /// The identity that first registered it, such as a release job.
    pub registrar: String,
    pub versions: BTreeMap<String, ReleaseStatus>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Registration {
    pub agent_id: String,
    pub version: String,
    /// The agent's base URL, or its card's.
    pub url: String,
    /// The person who answers for it: the caller, or the caller's owner, unless an admin says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(default)]
    pub permissions: Vec<Permission>,
    #[serde(default)]
    pub limits: AgentLimits,
    #[serde(default)]
    pub source: Source,
}

/// A change of a version's status.
#[derive(Clone, Debug)]
pub enum Shift {
    /// Publishes the draft with this id, whose endpoint has served its challenge.
    Proved(Uuid),
    /// Publishes on an admin's word.
    Attest(String),
    Suspend(String),
    Resume(String),
    Revoke(String),
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AgentFilter {
    /// Words that must all appear in the id, name, description or skills, in any case.
    pub query: Option<String>,
    /// A skill's id or tag.
    pub skill: Option<String>,
    pub owner: Option<String>,
    pub cursor: Option<String>,
    /// 50 by default.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
}

impl AgentFilter {
    /// What a version's [`Filing::words`] must contain.
    pub fn words(&self) -> Result<Vec<String>, Reason> {
        let query = self.query.as_deref().unwrap_or_default().to_lowercase();
        let mut words = Vec::from_iter(query.split_whitespace().map(String::from));
        if words.len() > MAX_SEARCH_WORDS {
            return Err(invalid("query", format_args!("at most {MAX_SEARCH_WORDS} words")));
        }
        words.extend(self.skill.as_ref().map(|skill| label("S", &skill.to_lowercase())));
        words.extend(self.owner.as_ref().map(|owner| label("O", owner)));
        Ok(words)
    }
}

impl Filed for Agent {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn name(&self) -> String {
        self.id.clone()
    }

    fn filing(&self) -> Filing {
        Filing::default()
    }
}

impl Agent {
    /// What any decision about one of its versions needs.
    pub fn reads(tenant: &str, agent: &str, version: &str) -> Reads {
        Reads::records([Self::key(tenant, agent), Release::key_of(tenant, agent, version)])
    }

    fn is_managed_by(&self, name: &str, tenant: &Tenant) -> bool {
        self.owner == name || self.registrar == name || tenant.has_role(name, Role::Admin)
    }

    fn check_manager(&self, name: &str, tenant: &Tenant) -> Result<(), Reason> {
        let message = || format!("the agent {} belongs to {}", self.id, self.owner);
        self.is_managed_by(name, tenant)
            .then_some(())
            .ok_or_else(|| Code::Forbidden.because(message()))
    }

    /// A draft does not exist for those who have no part in it.
    pub fn show(&self, release: &Release, name: &str, tenant: &Tenant) -> Option<ReleaseView> {
        let is_insider = self.is_managed_by(name, tenant) || tenant.is_overseer(name);
        (is_insider || release.listing.published_at.is_some()).then(|| ReleaseView {
            listing: release.listing.clone(),
            hosting: is_insider.then(|| release.hosting.clone()),
        })
    }

    fn store(
        mut self,
        mut release: Release,
        now: Time,
        kind: &str,
        by: &str,
        data: Value,
    ) -> Writes {
        let Release { tenant, listing, head, .. } = &mut release;
        let events = vec![head.append(tenant, listing.id, now, kind, Some(by), data)];
        self.versions.insert(listing.version.clone(), listing.status);
        Writes { records: vec![self.into(), release.into()], events, ..Writes::default() }
    }
}

impl Registration {
    /// All that can be checked before the card is fetched. Gives the agent that it would belong to.
    pub fn check(
        &self,
        caller: &Principal,
        tenant: &Tenant,
        records: &Records,
    ) -> Result<Agent, Reason> {
        let unregistered = || Code::Forbidden.because("an installed agent registers no agents");
        let person = tenant.person_behind(&caller.name).ok_or_else(unregistered)?;
        check_id("agentId", &self.agent_id)?;
        version::check(&self.version)?;
        Permission::check_all(&self.permissions, tenant)?;
        if self.source.revision.as_ref().is_some_and(|text| text.len() > MAX_REVISION_BYTES) {
            return Err(invalid("source.revision", format!("at most {MAX_REVISION_BYTES} bytes")));
        }

        let mut agent = records.get::<Agent>(&self.agent_id).cloned().unwrap_or_else(|| Agent {
            tenant: caller.tenant.clone(),
            id: self.agent_id.clone(),
            owner: person.into(),
            registrar: caller.name.clone(),
            versions: BTreeMap::new(),
        });
        agent.check_manager(&caller.name, tenant)?;
        if let Some(owner) = self.owner.as_ref().filter(|owner| **owner != agent.owner) {
            if !tenant.has_role(&caller.name, Role::Admin) {
                return Err(Code::Forbidden.because("only an admin gives an agent another owner"));
            }
            tenant.check_person(owner).map_err(|why| invalid("owner", why))?;
            (agent.owner, agent.registrar) = (owner.clone(), caller.name.clone());
        }
        match agent.versions.get(&self.version) {
            None if agent.versions.len() >= MAX_VERSIONS => {
                Err(invalid("version", format!("an agent has at most {MAX_VERSIONS} versions")))
            }
            None | Some(ReleaseStatus::Draft) => Ok(agent),
            Some(status) => {
                let name = Release::name_of(&self.agent_id, &self.version);
                Err(Code::VersionImmutable
                    .because(format!("{name} is {status}, and cannot change")))
            }
        }
    }

    /// Makes the draft `id`, in place of any earlier draft of that version.
    pub fn register(
        self,
        rules: &Rules,
        snapshot: Snapshot,
        caller: &Principal,
        id: Uuid,
        card: Card,
    ) -> Result<(Writes, ReleaseView), Reason> {
        rules.check_active(snapshot.configuration)?;
        let agent = self.check(caller, rules.tenant(&caller.tenant)?, &snapshot.records)?;
        let Self { agent_id, version, url, permissions, limits, source, .. } = self;
        let listing = Listing {
            id,
            agent_id,
            version,
            status: ReleaseStatus::Draft,
            owner: agent.owner.clone(),
            name: card.name,
            description: card.description,
            skills: card.skills,
            permissions,
            limits,
            card_digest: Digest::of_canonical(&card.original),
            source,
            registered_at: snapshot.now,
            published_at: None,
            attestation: None,
            halt: None,
        };
        let hosting = Hosting {
            card_url: card::card_url(&url)?.into(),
            challenge: format!("onceward-{id}"),
            challenge_url: card::well_known(card.endpoint.clone(), "onceward-challenge").into(),
            endpoint: card.endpoint.into(),
            protocol: card.protocol,
            tenant: card.tenant,
            streams: card.streams,
            card: card.original,
        };
        let data = json!({
            "agentId": listing.agent_id, "version": listing.version, "owner": listing.owner,
            "cardDigest": listing.card_digest, "endpoint": hosting.endpoint,
            "source": listing.source, "permissions": listing.permissions, "limits": listing.limits,
        });
        let view = ReleaseView { listing: listing.clone(), hosting: Some(hosting.clone()) };
        let release =
            Release { tenant: agent.tenant.clone(), listing, hosting, head: Head::default() };
        Ok((agent.store(release, snapshot.now, "registered", &caller.name, data), view))
    }
}

impl Release {
    /// The one version among `records`, as the caller may see it.
    pub fn visible(
        records: &Records,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<ReleaseView, Reason> {
        let found = records.all::<Agent>().zip(records.all()).next();
        let view = found.and_then(|(agent, release)| agent.show(release, &caller.name, tenant));
        view.ok_or_else(no_such_version)
    }

    /// The same, if the caller may change it.
    pub fn managed<'a>(
        records: &'a Records,
        caller: &Principal,
        tenant: &Tenant,
    ) -> Result<(&'a Agent, &'a Self), Reason> {
        Self::visible(records, caller, tenant)?;
        let found = records.all::<Agent>().zip(records.all()).next();
        let (agent, release) = found.ok_or_else(no_such_version)?;
        agent.check_manager(&caller.name, tenant).map(|()| (agent, release))
    }
}

fn no_such_version() -> Reason {
    Code::NotFound.because("you can see no such version of that agent")
}

impl Shift {
    /// Changes the one version in the snapshot. Doing so again changes nothing.
    pub fn apply(
        self,
        rules: &Rules,
        snapshot: Snapshot,
        caller: &Principal,
    ) -> Result<(Writes, ReleaseView), Reason> {
        use ReleaseStatus::{Draft, Published, Revoked, Suspended};

        rules.check_active(snapshot.configuration)?;
        let (tenant, now) = (rules.tenant(&caller.tenant)?, snapshot.now);
        let (agent, stored) = Release::managed(&snapshot.records, caller, tenant)?;
        let is_admin = |name: &str| tenant.has_role(name, Role::Admin);
        let remark = |reason| Remark::new(&caller.name, now, reason).map(Some);
        let mut release = stored.clone();
        let listing = &mut release.listing;

        let (kind, said) = match (self, listing.status) {
            (Self::Attest(_), _) if !is_admin(&caller.name) => {
                return Err(Code::Forbidden.because("only an admin attests to an endpoint"));
            }
            (Self::Proved(id), Draft) if id != listing.id => {
                return Err(Code::ProofFailed.because("the draft was replaced meanwhile"));
            }
            (Self::Proved(_), Draft) => {
                (listing.status, listing.published_at) = (Published, Some(now));
                ("published", None)
            }
            (Self::Attest(reason), Draft) => {
                Remark::check("attestation", &reason)?;
                listing.attestation = remark(reason)?;
                (listing.status, listing.published_at) = (Published, Some(now));
                ("attested", listing.attestation.clone())
            }
            // An admin's suspension replaces an owner's, which the owner could lift.
            (Self::Suspend(reason), status)
                if status == Published || status == Suspended && is_admin(&caller.name) =>
            {
                (listing.status, listing.halt) = (Suspended, remark(reason)?);
                ("suspended", listing.halt.clone())
            }
            (Self::Resume(reason), Suspended) => {
                if listing.halt.take().is_some_and(|halt| is_admin(&halt.by))
                    && !is_admin(&caller.name)
                {
                    return Err(
                        Code::Forbidden.because("an admin suspended it, so an admin resumes it")
                    );
                }
                listing.status = Published;
                ("resumed", remark(reason)?)
            }
            (Self::Revoke(reason), Draft | Published | Suspended) => {
                (listing.status, listing.halt) = (Revoked, remark(reason)?);
                ("revoked", listing.halt.clone())
            }
            (shift, status) => {
                if !matches!((shift, status), (Self::Suspend(_), Suspended) | (Self::Revoke(_), _))
                {
                    stored.check_published()?;
                }
                return Ok((
                    Writes::default(),
                    Release::visible(&snapshot.records, caller, tenant)?,
                ));
            }
        };
        let data = json!({ "reason": said.map(|remark| remark.reason) });
        let view = agent.show(&release, &caller.name, tenant).ok_or_else(no_such_version)?;
        Ok((agent.clone().store(release, now, kind, &caller.name, data), view))
    }
}
