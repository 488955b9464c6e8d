//! The tenant's Merkle log.

use onceward_core::api::{LedgerFilter, Page};
use onceward_evidence::log::{LogEntry, LogHead};

use crate::{Client, Error};

impl Client {
    pub async fn log_head(&self) -> Result<LogHead, Error> {
        self.call(self.get("ledger/checkpoint")).await
    }

    /// The entries that a checkpoint of `size` covers.
    pub fn log_pages(&self, size: u64) -> LogPages<'_> {
        LogPages { client: self, next: 0, size }
    }
}

pub struct LogPages<'a> {
    client: &'a Client,
    next: u64,
    size: u64,
}

impl LogPages<'_> {
    /// `None` after the last page. Rows that the store has lost are simply absent.
    pub async fn next(&mut self) -> Result<Option<Vec<LogEntry>>, Error> {
        if self.next >= self.size {
            return Ok(None);
        }
        let filter = LedgerFilter { cursor: Some(self.next), limit: None };
        let request = self.client.get("ledger/entries");
        let Page::<LogEntry> { mut items, next_cursor } =
            self.client.call(request.query(&filter)).await?;
        let next = next_cursor.and_then(|cursor| cursor.parse().ok());
        self.next = next.filter(|next| *next > self.next).unwrap_or(self.size);
        items.retain(|entry| entry.index < self.size);
        Ok(Some(items))
    }
}
