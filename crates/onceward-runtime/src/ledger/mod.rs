//! Each tenant's Merkle log: reading it, and proving that events are in it.

mod sequencer;
mod store;
mod tip;

use std::collections::BTreeMap;

use onceward_core::{
    Code, Reason,
    api::{LedgerFilter, Page},
    ledger::Event,
    rules::Principal,
};
use onceward_evidence::log::{Inclusion, LogEntry, LogHead, Proof, TileId, Tree};

pub use self::store::{Extension, LogStore, Unlogged};
use self::tip::halted;
use crate::{Runtime, paging};

impl Runtime {
    /// A checkpoint that covers every event stored so far. A halted log gives its last one as it
    /// is stored, so that an audit can still find where the damage is.
    pub async fn log_head(&self, caller: &Principal) -> Result<LogHead, Reason> {
        let tenant = self.overseen_by(caller)?;
        let current = async {
            self.catch_up(tenant).await?;
            self.tip(tenant).await?.checkpoint()
        };
        match current.await {
            Ok(current) => {
                Ok(LogHead { checkpoint: current.sign(&self.signing_key), halted: None })
            }
            Err(reason) if reason.code == Code::LedgerHalted => {
                let stored = self.store.log().checkpoint(tenant).await?;
                let halted = Some(reason.message.clone());
                Ok(LogHead { checkpoint: stored.ok_or(reason)?, halted })
            }
            Err(reason) => Err(reason),
        }
    }

    /// The rows as they are stored, oldest first, whatever state they are in.
    pub async fn log_entries(
        &self,
        caller: &Principal,
        LedgerFilter { cursor, limit }: LedgerFilter,
    ) -> Result<Page<LogEntry>, Reason> {
        const MOST: u32 = LedgerFilter::MAX_LIMIT;
        let (tenant, log) = (self.overseen_by(caller)?, self.store.log());
        let size = paging::size_within(limit.unwrap_or(MOST), MOST)?;

        let mut entries = log.entries(tenant, cursor.unwrap_or(0), size + 1).await?;
        let ids = entries.iter().map(|entry| TileId::of_leaf(entry.index).0).collect();
        let tiles = BTreeMap::from_iter(log.tiles(tenant, ids).await?);
        for entry in &mut entries {
            let (id, offset) = TileId::of_leaf(entry.index);
            entry.leaf = tiles.get(&id).and_then(|hashes| hashes.get(offset)).copied();
        }
        Ok(paging::page(entries, size, |last| (last.index + 1).to_string()))
    }

    /// How many events the tenant's log has.
    pub(crate) async fn log_size(&self, tenant: &str) -> Result<u64, Reason> {
        Ok(self.unverified_tip(tenant).await?.tree.size())
    }

    /// Proofs for `events`, which are logged first if the sequencer has not come to them.
    pub(crate) async fn inclusion_of(
        &self,
        tenant: &str,
        events: &[&Event],
    ) -> Result<Inclusion, Reason> {
        let log = self.store.log();
        let events = Vec::from_iter(events.iter().map(|event| (event.subject, event.sequence)));
        let mut indexes = log.indexes(&events).await?;
        if indexes.len() < events.len() {
            self.catch_up(tenant).await?;
            indexes = log.indexes(&events).await?;
        }
        let checkpoint = self.tip(tenant).await?.checkpoint()?;
        let tiles = log.tiles(tenant, Tree::tiles_for(checkpoint.size, &indexes)).await?;
        let tree = Tree::new(checkpoint.size, tiles);
        let proofs = indexes.iter().map(|&index| Some(Proof { index, path: tree.path(index)? }));
        let proofs = proofs.collect::<Option<Vec<_>>>().filter(|all| all.len() == events.len());
        let proofs = proofs.ok_or_else(|| halted("its tree has lost some of these events"))?;
        Ok(Inclusion { checkpoint: checkpoint.sign(&self.signing_key), proofs })
    }

    fn overseen_by<'a>(&self, caller: &'a Principal) -> Result<&'a str, Reason> {
        if self.rules.tenant(&caller.tenant)?.is_overseer(&caller.name) {
            return Ok(&caller.tenant);
        }
        Err(Code::Forbidden
            .because("the ledger is for those with a role, and enrollments' owners and approvers"))
    }
}
