//! Reading and changing records, where one record says which others are needed.

use std::sync::Arc;

use onceward_core::{
    Code, Reads, Reason, Snapshot, Writes,
    api::Page,
    record::{Kind, RecordKey, Records},
    rules::Rules,
};

use crate::{RecordQuery, Runtime, paging};

/// No chain of references is this long, so only records that keep changing use them up.
const MAX_ROUNDS: usize = 8;

/// PostgreSQL takes a lock for each record, and has a few thousand in all.
pub(crate) const PER_TRANSACTION: u32 = 64;

type Decided<T> = (Writes, Result<T, Reason>);

impl Runtime {
    pub(crate) async fn fetch(
        &self,
        keys: impl IntoIterator<Item = RecordKey>,
    ) -> Result<Records, Reason> {
        Ok(self.store.read(Reads::records(keys)).await?.records)
    }

    /// Reads until `needs` asks for nothing new.
    pub(crate) async fn read_all(
        &self,
        needs: impl Fn(&Snapshot) -> Reads,
    ) -> Result<Snapshot, Reason> {
        let mut reads = needs(&Snapshot::default());
        for _ in 0..MAX_ROUNDS {
            let snapshot = self.store.read(reads.clone()).await?;
            if std::mem::replace(&mut reads, needs(&snapshot)) == reads {
                return Ok(snapshot);
            }
        }
        Err(restless())
    }

    /// Runs `decide` in a transaction that has locked all that `needs` asks for on seeing it.
    pub(crate) async fn decide_on<S: Send + Sync + 'static, T: Send + 'static>(
        &self,
        subject: S,
        needs: fn(&S, &Snapshot) -> Reads,
        decide: fn(&S, &Rules, &Snapshot) -> Decided<T>,
    ) -> Result<T, Reason> {
        let first = self.store.read(needs(&subject, &Snapshot::default())).await?;
        let (mut reads, subject) = (needs(&subject, &first), Arc::new(subject));
        for _ in 0..MAX_ROUNDS {
            let (subject, locked) = (subject.clone(), reads.clone());
            let decided = self.transact(reads, move |rules, snapshot| {
                let wanted = needs(&subject, &snapshot);
                if wanted != locked {
                    return (Writes::default(), Err(Box::new(wanted)));
                }
                let (writes, answer) = decide(&subject, rules, &snapshot);
                (writes, Ok(answer))
            });
            match decided.await? {
                Ok(answer) => return answer,
                Err(wanted) => reads = *wanted,
            }
        }
        Err(restless())
    }

    /// One page of `query`, whose kind and limit are filled in here.
    pub(crate) async fn list<T: Kind>(
        &self,
        query: RecordQuery,
        limit: Option<u32>,
    ) -> Result<Page<T>, Reason> {
        let size = paging::size(limit, &[("cursor", &query.cursor)])?;
        let query = RecordQuery { kind: T::KIND, limit: size + 1, ..query };
        let found = self.store.records(query).await?;
        Ok(paging::page(found.all::<T>().cloned().collect(), size, T::name))
    }
}

/// For a decision that writes nothing when it refuses.
pub(crate) fn or_nothing<T>(decided: Result<(Writes, T), Reason>) -> Decided<T> {
    match decided {
        Ok((writes, outcome)) => (writes, Ok(outcome)),
        Err(reason) => (Writes::default(), Err(reason)),
    }
}

fn restless() -> Reason {
    Code::BacklogFull.because("what this request concerns kept changing, and nothing was done")
}
