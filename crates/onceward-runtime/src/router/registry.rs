//! Registering, publishing and finding agents.

use onceward_core::{
    Code, Reason,
    agents::{
        Agent, AgentFilter, Card, Listing, Registration, Release, ReleaseStatus, ReleaseView,
        Shift, card_url, check_id,
    },
    api::Page,
    record::Kind,
    rules::{Principal, Rules},
};

use super::AgentRouter;
use crate::{RecordQuery, paging};

const MAX_PROOF_BYTES: usize = 64 * 1024;

impl AgentRouter {
    pub async fn register(
        &self,
        caller: &Principal,
        registration: Registration,
    ) -> Result<ReleaseView, Reason> {
        let Registration { agent_id, version, url, .. } = &registration;
        check_id("agentId", agent_id)?;
        let known = self.runtime.fetch([Agent::key(&caller.tenant, agent_id)]).await?;
        // So that nobody can make the node fetch anything for a registration that it will refuse.
        registration.check(caller, self.tenant(caller)?, &known)?;
        let card = Card::read(&self.link.fetch(card_url(url)?.as_str(), Card::MAX_BYTES).await?)?;
        self.link.check_address(card.endpoint.as_str())?;

        let reads = Agent::reads(&caller.tenant, agent_id, version);
        let (id, caller) = ((self.runtime.new_id)(), caller.clone());
        let register = move |rules: &Rules, snapshot| {
            registration.register(rules, snapshot, &caller, id, card)
        };
        self.runtime.try_transact(reads, register).await
    }

    /// With no `attestation`, the endpoint must serve the draft's challenge.
    pub async fn publish(
        &self,
        caller: &Principal,
        agent: &str,
        version: &str,
        attestation: Option<String>,
    ) -> Result<ReleaseView, Reason> {
        if let Some(reason) = attestation {
            return self.shift(caller, agent, version, Shift::Attest(reason)).await;
        }
        let known = self.runtime.store.read(Agent::reads(&caller.tenant, agent, version)).await?;
        let (_, Release { listing, hosting, .. }) =
            Release::managed(&known.records, caller, self.tenant(caller)?)?;
        if listing.status == ReleaseStatus::Draft {
            let served = self.link.fetch(&hosting.challenge_url, MAX_PROOF_BYTES).await;
            hosting.check_proof(&served.map_err(|why| match why.code {
                Code::AddressRefused => why,
                _ => Code::ProofFailed.because(why.message),
            })?)?;
        }
        self.shift(caller, agent, version, Shift::Proved(listing.id)).await
    }

    pub async fn shift(
        &self,
        caller: &Principal,
        agent: &str,
        version: &str,
        shift: Shift,
    ) -> Result<ReleaseView, Reason> {
        let (reads, caller) = (Agent::reads(&caller.tenant, agent, version), caller.clone());
        self.runtime
            .try_transact(reads, move |rules, snapshot| shift.apply(rules, snapshot, &caller))
            .await
    }

    pub async fn release(
        &self,
        caller: &Principal,
        agent: &str,
        version: &str,
    ) -> Result<ReleaseView, Reason> {
        let known = self.runtime.store.read(Agent::reads(&caller.tenant, agent, version)).await?;
        Release::visible(&known.records, caller, self.tenant(caller)?)
    }

    /// Published versions, by agent and version.
    pub async fn search(
        &self,
        caller: &Principal,
        filter: AgentFilter,
    ) -> Result<Page<Listing>, Reason> {
        let AgentFilter { query, skill, owner, .. } = &filter;
        paging::size(filter.limit, &[("query", query), ("skill", skill), ("owner", owner)])?;
        let query = RecordQuery {
            tenant: Some(caller.tenant.clone()),
            words: Some(filter.words()?),
            cursor: filter.cursor,
            ..RecordQuery::default()
        };
        let Page { items, next_cursor } = self.runtime.list::<Release>(query, filter.limit).await?;
        Ok(Page { items: items.into_iter().map(|release| release.listing).collect(), next_cursor })
    }

    /// Every version of `agent` that the caller may see, whatever its status.
    pub async fn versions(
        &self,
        caller: &Principal,
        agent: &str,
        cursor: Option<String>,
        limit: Option<u32>,
    ) -> Result<Page<ReleaseView>, Reason> {
        let known = self.runtime.fetch([Agent::key(&caller.tenant, agent)]).await?;
        let missing = || Code::NotFound.because("no agent has that id");
        let (found, tenant) =
            (known.get::<Agent>(agent).ok_or_else(missing)?, self.tenant(caller)?);
        let query = RecordQuery {
            tenant: Some(caller.tenant.clone()),
            folder: Some(agent.into()),
            cursor,
            ..RecordQuery::default()
        };
        let Page { items, next_cursor } = self.runtime.list::<Release>(query, limit).await?;
        let items = items.iter().filter_map(|release| found.show(release, &caller.name, tenant));
        Ok(Page { items: items.collect(), next_cursor })
    }
}
