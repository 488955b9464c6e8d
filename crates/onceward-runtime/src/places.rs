//! Bounded queues from which no identity can shut out another.

use std::{collections::BTreeMap, num::NonZeroU32, sync::Arc};

use parking_lot::Mutex;

/// How many places each holder has in one queue.
pub(crate) type Shares = BTreeMap<String, u32>;

/// Anyone may join a queue that is below its limit. A full one still admits whoever has less than
/// an equal share of the limit, so n holders can stretch it to about 1 + ln n times that.
pub(crate) fn has_room(shares: &Shares, holder: &str, limit: NonZeroU32) -> bool {
    let holders = u32::try_from(shares.len()).unwrap_or(u32::MAX).max(1);
    shares.get(holder).is_none_or(|own| {
        *own < limit.get() / holders || shares.values().sum::<u32>() < limit.get()
    })
}

/// A queue for each key, which exists while anyone is in it.
pub struct Places<K> {
    limit: NonZeroU32,
    queues: Arc<Mutex<BTreeMap<K, Shares>>>,
}

/// Given up when it is dropped.
pub struct Place<K: Ord> {
    queues: Arc<Mutex<BTreeMap<K, Shares>>>,
    key: K,
    holder: String,
}

impl<K: Clone + Ord> Places<K> {
    pub fn new(limit: NonZeroU32) -> Self {
        Self { limit, queues: Arc::default() }
    }

    pub fn limit(&self) -> NonZeroU32 {
        self.limit
    }

    /// `None` if the queue is full and `holder` has its share.
    pub fn take(&self, key: K, holder: String) -> Option<Place<K>> {
        let mut queues = self.queues.lock();
        let shares = queues.entry(key.clone()).or_default();
        has_room(shares, &holder, self.limit).then(|| {
            *shares.entry(holder.clone()).or_default() += 1;
            Place { queues: self.queues.clone(), key, holder }
        })
    }
}

impl<K: Ord> Drop for Place<K> {
    fn drop(&mut self) {
        let mut queues = self.queues.lock();
        let Some(shares) = queues.get_mut(&self.key) else { return };
        match shares.get_mut(&self.holder) {
            Some(own @ 2..) => *own -= 1,
            _ => _ = shares.remove(&self.holder),
        }
        if shares.is_empty() {
            queues.remove(&self.key);
        }
    }
}
