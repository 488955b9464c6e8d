//! Issuing and steering mandates, and reading what happened under them.

use onceward_core::{
    Code, Reads, Reason, Uuid,
    api::Page,
    profiles::{
        mandate::{Activity, Control, Mandate, MandateStatus, MandateTerms},
        wire::{FeedItem, Killed, ProfileFilter},
    },
    rules::{Principal, Rules},
};

use crate::{Runtime, paging};

const FEED_PAGE: u32 = 200;

impl Runtime {
    pub async fn issue_mandate(
        &self,
        caller: &Principal,
        terms: MandateTerms,
    ) -> Result<Mandate, Reason> {
        if self.live_mandates(&caller.tenant).await?.len() >= Mandate::MAX_LIVE as usize {
            let message = format!("a tenant has at most {} live mandates", Mandate::MAX_LIVE);
            return Err(Code::InvalidRequest.because(message));
        }
        let lineage = match terms.parent_grant {
            Some(parent) => self.lineage(parent).await?,
            None => Vec::new(),
        };
        let log_size = match terms.events.reach_the_ledger() {
            true => Some(self.log_size(&caller.tenant).await?),
            false => None,
        };
        let (issuer, ids) = (caller.clone(), self.two_ids());
        let issue =
            move |rules: &Rules, snapshot| terms.issue(rules, &snapshot, &issuer, ids, log_size);
        self.try_transact(Reads::grants(lineage), issue).await
    }

    pub async fn mandate(&self, caller: &Principal, id: Uuid) -> Result<Mandate, Reason> {
        let known = self.stored::<Mandate>(caller, id).await?;
        Mandate::visible(&known, id, caller, self.rules.tenant(&caller.tenant)?).cloned()
    }

    pub async fn mandates(
        &self,
        caller: &Principal,
        filter: ProfileFilter,
    ) -> Result<Page<Mandate>, Reason> {
        self.list_for::<_, MandateStatus>(caller, filter).await
    }

    pub async fn control_mandate(
        &self,
        caller: &Principal,
        id: Uuid,
        control: Control,
    ) -> Result<Mandate, Reason> {
        let (reads, person) = (self.reads_of::<Mandate>(caller, id).await?, caller.clone());
        self.try_transact(reads, move |rules, snapshot| {
            control.apply(rules, &snapshot, &person, id)
        })
        .await
    }

    /// Once this returns, no node claims anything more under the mandate.
    pub async fn kill_mandate(
        &self,
        caller: &Principal,
        id: Uuid,
        reason: String,
    ) -> Result<Killed, Reason> {
        let mandate = self.control_mandate(caller, id, Control::Kill(reason)).await?;
        let in_flight = self.wind_up(&mandate).await?;
        let (_, chains) =
            self.live_chains(&Principal::new(&mandate.tenant, &mandate.terms.agent)).await?;
        let other_grants = chains.iter().filter_map(|chain| Some(chain.last()?.id)).collect();
        Ok(Killed { mandate, in_flight, other_grants })
    }

    pub async fn note_activity(
        &self,
        caller: &Principal,
        id: Uuid,
        activity: Activity,
    ) -> Result<Mandate, Reason> {
        let (reads, agent) = (self.reads_of::<Mandate>(caller, id).await?, caller.clone());
        self.try_transact(reads, move |rules, snapshot| {
            activity.apply(rules, &snapshot, &agent, id)
        })
        .await
    }

    /// The mandate's own chain of events, oldest first, with the agent's words beside them.
    pub async fn feed(
        &self,
        caller: &Principal,
        id: Uuid,
        after: u32,
    ) -> Result<Page<FeedItem>, Reason> {
        self.mandate(caller, id).await?;
        let events = self.store.events_after(id, after, FEED_PAGE + 1).await?;
        let words =
            self.posts((&caller.tenant, &Mandate::outbox(id)), after.into(), FEED_PAGE).await?;
        let items = events.into_iter().map(|event| {
            let said = words.iter().find(|post| post.sequence == u64::from(event.sequence));
            FeedItem { text: said.and_then(|post| post.body.as_str()).map(Into::into), event }
        });
        Ok(paging::page(items.collect(), FEED_PAGE, |item| item.event.sequence.to_string()))
    }
}
