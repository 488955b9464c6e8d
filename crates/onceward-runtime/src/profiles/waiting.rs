//! Waiting for something to arrive in a folder: a task in its queue, or a post on its board.

use std::time::Duration;

use onceward_core::{
    Code, Reason,
    profiles::{Post, task::TaskStatus},
    record::{Kind, Record},
};
use tokio::time::{Instant, timeout_at};

use crate::{RecordQuery, Runtime, scheduler::POLL};

/// This node's own writes wake a waiter at once. Another node's are found by looking this often.
const LOOK_FOR_OTHERS: Duration = Duration::from_millis(100);
const POSTS_PER_READ: u32 = 64;

/// What a reader has not had of a board.
pub(super) struct Unread {
    pub(super) posts: Vec<Post>,
    /// How many before these are no longer kept.
    pub(super) missed: u64,
    pub(super) cursor: u64,
}

impl Runtime {
    pub(crate) fn announce_records(&self, records: &[Record]) {
        let awaited = |record: &&Record| match record {
            Record::Task(task) => task.status == TaskStatus::Queued,
            other => matches!(other, Record::Post(_) | Record::Notice(_)),
        };
        for (key, filing) in records.iter().filter(awaited).map(Record::filed) {
            let folder =
                filing.folder.and_then(|folder| self.folders.in_use(&(key.tenant, folder)));
            folder.inspect(|folder| folder.notify_waiters());
        }
    }

    /// Looks until `look` has found something, `wait` is over or the node stops, and gives the last
    /// that it saw.
    pub(super) async fn await_in<T, F: Future<Output = Result<T, Reason>>>(
        &self,
        (tenant, folder): (&str, &str),
        wait: Duration,
        look: impl Fn() -> F,
        has_found: fn(&T) -> bool,
    ) -> Result<T, Reason> {
        let (folder, deadline) =
            (self.folders.get((tenant.into(), folder.into())), Instant::now() + wait);
        let pause = if self.store.is_exclusive() { POLL } else { LOOK_FOR_OTHERS };
        loop {
            let changed = folder.notified();
            let seen = look().await?;
            let changed = timeout_at(deadline.min(Instant::now() + pause), changed);
            if has_found(&seen)
                || deadline <= Instant::now()
                || self.stopping.run_until_cancelled(changed).await.is_none()
            {
                return Ok(seen);
            }
        }
    }

    /// `latest` is the board's last number, as it was read before this call.
    pub(super) async fn unread(
        &self,
        (tenant, board): (&str, &str),
        after: u64,
        latest: u64,
    ) -> Result<Unread, Reason> {
        if after > latest {
            return Err(Code::SequenceGap.because(format!("after: the latest is number {latest}")));
        }
        let posts = match after < latest {
            true => self.posts((tenant, board), after, POSTS_PER_READ).await?,
            false => Vec::new(),
        };
        let first = posts.first().map_or(latest + 1, |post| post.sequence);
        // Posts are deleted in batches, so a gap may also lie among these. It starts the next read.
        let posts = Vec::from_iter(
            (first..).zip(posts).map_while(|(due, post)| (post.sequence == due).then_some(post)),
        );
        let cursor = posts.last().map_or(latest, |post| post.sequence);
        Ok(Unread { posts, missed: first - after - 1, cursor })
    }

    pub(super) async fn posts(
        &self,
        (tenant, board): (&str, &str),
        after: u64,
        limit: u32,
    ) -> Result<Vec<Post>, Reason> {
        let query = RecordQuery {
            kind: Post::KIND,
            tenant: Some(tenant.into()),
            folder: Some(board.into()),
            cursor: Some(Post::name_of(board, after)),
            limit,
            ..RecordQuery::default()
        };
        Ok(self.store.records(query).await?.all().cloned().collect())
    }
}
