//! Bringing events to the mandates that subscribe to them.

use std::{collections::BTreeMap, time::Duration};

use onceward_core::{
    Code, Reads, Reason, Uuid,
    profiles::{
        CloudEvent,
        mandate::{self, Mandate},
        wire::{After, Inbox, Published},
    },
    record::Kind,
    rules::{Principal, Rules},
};

use super::waiting::Unread;
use crate::{RecordQuery, Runtime};

const MAX_BATCH: usize = 1000;
const LEDGER_PAGE: u32 = 128;

impl Runtime {
    /// Either every event may be published, or none is. A batch that fails midway can be sent
    /// again, since a repeat reaches nobody.
    pub async fn publish(
        &self,
        caller: &Principal,
        events: Vec<CloudEvent>,
    ) -> Result<Published, Reason> {
        if events.len() > MAX_BATCH {
            return Err(
                Code::BodyTooLarge.because(format!("a request has at most {MAX_BATCH} events"))
            );
        }
        let tenant = self.rules.tenant(&caller.tenant)?;
        events.iter().try_for_each(|event| event.check_publisher(caller, tenant))?;
        let live = self.live_mandates(&caller.tenant).await?;
        let mut published = Published { events: events.len(), deliveries: 0 };
        for event in events {
            let subscribers = live.iter().filter(|it| it.terms.events.include(&event.kind));
            let keys = Vec::from_iter(subscribers.flat_map(|it| it.keys_for(caller, &event)));
            if !keys.is_empty() {
                let publisher = caller.clone();
                let deliver = move |rules: &Rules, snapshot| {
                    mandate::deliver(rules, &snapshot, &publisher, &event)
                };
                published.deliveries += self.try_transact(Reads::records(keys), deliver).await?;
            }
        }
        Ok(published)
    }

    /// The agent's events that follow `after`, waiting up to `wait` for one.
    pub async fn inbox(
        &self,
        caller: &Principal,
        id: Uuid,
        asked: After,
        wait: Duration,
    ) -> Result<Inbox, Reason> {
        let (reads, board) = (self.reads_of::<Mandate>(caller, id).await?, Mandate::inbox(id));
        let (board, kind) = ((caller.tenant.as_str(), board.as_str()), asked.kind.as_deref());
        let look = || async {
            let snapshot = self.store.read(reads.clone()).await?;
            let mandate = Mandate::entrusted(&self.rules, &snapshot, caller, id)?;
            mandate.check_compute().and_then(|()| mandate.check_subscribed(kind))?;
            self.unread(board, asked.after.unwrap_or(0), mandate.delivered).await
        };
        let has_news = |it: &Unread| !it.posts.is_empty() || it.missed > 0;
        let Unread { posts, missed, cursor } = self.await_in(board, wait, look, has_news).await?;
        let (numbers, items) = (posts.into_iter())
            .filter(|post| {
                kind.is_none_or(|kind| post.body.get("type").is_some_and(|it| it == kind))
            })
            .map(|post| (post.sequence, post.body))
            .unzip();
        Ok(Inbox { items, numbers, missed, cursor })
    }

    pub(super) async fn live_mandates(&self, tenant: &str) -> Result<Vec<Mandate>, Reason> {
        self.mandates_in(RecordQuery { tenant: Some(tenant.into()), ..RecordQuery::default() })
            .await
    }

    async fn mandates_in(&self, query: RecordQuery) -> Result<Vec<Mandate>, Reason> {
        let live = RecordQuery {
            kind: Mandate::KIND,
            folder: Some(Mandate::LIVE.into()),
            limit: u32::MAX,
            ..query
        };
        Ok(self.store.records(live).await?.all().cloned().collect())
    }

    /// Moves each tenant's followers of the ledger on by a page, and says whether more is left.
    pub(crate) async fn feed_ledger_to_mandates(&self) -> Result<bool, Reason> {
        let words = Some(vec![Mandate::following_the_ledger()]);
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for it in self.mandates_in(RecordQuery { words, ..RecordQuery::default() }).await? {
            let key = Mandate::key(&it.tenant, it.id);
            by_place.entry((it.tenant, it.ledger_cursor.unwrap_or(0))).or_default().push(key);
        }
        let mut more = false;
        for ((tenant, cursor), keys) in by_place {
            let entries = self.store.log().entries(&tenant, cursor, LEDGER_PAGE).await?;
            let read = entries
                .into_iter()
                .map_while(|it| Some((it.index, serde_json::from_value(it.event).ok()?)));
            let entries = Vec::from_iter(read);
            more |= entries.len() == LEDGER_PAGE as usize;
            if !entries.is_empty() {
                self.apply(Reads::records(keys), move |it| mandate::follow_ledger(&it, &entries))
                    .await?;
            }
        }
        Ok(more)
    }
}
