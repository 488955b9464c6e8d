//! A store that fails at the worst moments.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use onceward_core::{
    Code, Digest, Reads, Snapshot, Span, Time, Uuid, Writes,
    ledger::Event,
    operation::{Commit, Lifecycle, Operation},
    policy::PolicySnapshot,
    record::Records,
    rules::{Dispatch, Rules},
};
use onceward_runtime::{
    ConnectionName, Decision, Due, GrantQuery, LogStore, OperationQuery, RecordQuery, Store,
    StoreError,
};
use parking_lot::Mutex;
use serde_json::json;

use super::lab::{Lab, PATIENTLY, rules};
use crate::sql::Result;

on_both_stores!(
    nobody_sends_on_a_commit_that_was_not_confirmed,
    a_reply_outwaits_a_failing_store,
    recovery_beside_a_live_worker_only_reads,
    a_node_with_a_replaced_configuration_claims_nothing,
);

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    FailsBeforeCommit,
    LosesCommitReply,
}

/// Fails the next transaction once a test says so. It counts as shared, even over SQLite.
pub(super) struct Flaky {
    store: Arc<dyn Store>,
    next: Mutex<Option<Fault>>,
}

impl Flaky {
    pub(super) fn over(store: &Arc<dyn Store>) -> Arc<Self> {
        Arc::new(Self { store: store.clone(), next: Mutex::default() })
    }
}

#[async_trait]
impl Store for Flaky {
    async fn transact(&self, reads: Reads, decide: Decision) -> Result<Writes> {
        let (fault, broke) = (self.next.lock().take(), || Err(StoreError("it broke".into())));
        match fault {
            None => self.store.transact(reads, decide).await,
            Some(Fault::FailsBeforeCommit) => broke(),
            Some(Fault::LosesCommitReply) => self.store.transact(reads, decide).await.and(broke()),
        }
    }

    async fn read(&self, reads: Reads) -> Result<Snapshot> {
        self.store.read(reads).await
    }

    async fn operations(&self, query: OperationQuery) -> Result<Vec<Operation>> {
        self.store.operations(query).await
    }

    async fn grant_ids(&self, query: GrantQuery) -> Result<Vec<Uuid>> {
        self.store.grant_ids(query).await
    }

    async fn records(&self, query: RecordQuery) -> Result<Records> {
        self.store.records(query).await
    }

    async fn events(&self, subjects: Vec<Uuid>) -> Result<Vec<Event>> {
        self.store.events(subjects).await
    }

    async fn events_after(&self, subject: Uuid, after: u32, limit: u32) -> Result<Vec<Event>> {
        self.store.events_after(subject, after, limit).await
    }

    async fn result(&self, operation: Uuid) -> Result<Option<serde_json::Value>> {
        self.store.result(operation).await
    }

    async fn policies(&self, digests: Vec<Digest>) -> Result<Vec<PolicySnapshot>> {
        self.store.policies(digests).await
    }

    async fn agenda(
        &self,
        until: Time,
        except: Vec<ConnectionName>,
        limit: u32,
    ) -> Result<Vec<Due>> {
        self.store.agenda(until, except, limit).await
    }

    async fn defer(&self, entries: Vec<(Uuid, Time)>, until: Time) -> Result<Vec<Uuid>> {
        self.store.defer(entries, until).await
    }

    async fn backlog(&self, connection: ConnectionName) -> Result<BTreeMap<String, u32>> {
        self.store.backlog(connection).await
    }

    async fn target_backlog(&self, target: Digest) -> Result<BTreeMap<String, u32>> {
        self.store.target_backlog(target).await
    }

    fn log(&self) -> &dyn LogStore {
        self.store.log()
    }

    fn is_exclusive(&self) -> bool {
        false
    }
}

/// Leases run out long before a worker gives up, as they do for one that is paused.
fn short_leases() -> Rules {
    Rules { dispatch: Dispatch { lease: Span::millis(50), ..Dispatch::default() }, ..rules(0) }
}

async fn nobody_sends_on_a_commit_that_was_not_confirmed(lab: Lab) {
    let store = Flaky::over(&lab.store);
    let node = lab.node_on(store.clone(), short_leases()).await;
    let grant = node.grant(None, json!({})).await;

    *store.next.lock() = Some(Fault::LosesCommitReply);
    let refusal = node.try_set(grant, "dial", 1, PATIENTLY).await.unwrap_err();
    assert_eq!(refusal.code, Code::StoreUnavailable);

    let replayed = node.set(grant, "dial", 1).await;
    let reconciled = node.until(replayed.id, |found| found.attempts[0].history.is_some()).await;
    assert_eq!((reconciled.state.lifecycle, reconciled.attempts.len()), (Lifecycle::Unknown, 1));
    assert_eq!(lab.target.writes(), 0);
}

async fn a_reply_outwaits_a_failing_store(lab: Lab) {
    let store = Flaky::over(&lab.store);
    let node = lab.node_on(store.clone(), rules(0)).await;
    let grant = node.grant(None, json!({})).await;

    let network = lab.target.network.write().await;
    let claimed = node.try_set(grant, "dial", 1, Duration::ZERO).await.unwrap();
    *store.next.lock() = Some(Fault::FailsBeforeCommit);
    drop(network);

    let settled = node.until_it_is(claimed.id, Lifecycle::Resolved).await;
    assert!(settled.attempts[0].reply.is_some() && store.next.lock().is_none());
    assert_eq!(lab.target.writes(), 1);
}

async fn recovery_beside_a_live_worker_only_reads(lab: Lab) {
    let paused = lab.node_on(lab.store.clone(), short_leases()).await;
    let grant = paused.grant(None, json!({})).await;
    let network = lab.target.network.write().await;
    let claimed = paused.try_set(grant, "dial", 1, Duration::ZERO).await.unwrap();

    let starting = lab.node_on(lab.store.clone(), short_leases()).await;
    starting.until(claimed.id, |found| found.attempts[0].history.is_some()).await;
    drop(network);

    let settled = starting.until_it_is(claimed.id, Lifecycle::Resolved).await;
    assert_eq!((settled.state.commit, settled.attempts.len()), (Commit::Committed, 1));
    assert_eq!(lab.target.writes(), 1);
}

async fn a_node_with_a_replaced_configuration_claims_nothing(lab: Lab) {
    let old = lab.node(0).await;
    let grant = old.grant(None, json!({})).await;
    let new = lab.node(1).await;

    assert_eq!(old.0.check_ready().await.unwrap_err().code, Code::ConfigurationStale);
    let refusal = old.try_set(grant, "dial", 1, PATIENTLY).await.unwrap_err();
    assert_eq!(refusal.code, Code::ConfigurationStale);
    assert_eq!(new.set(grant, "dial", 1).await.state.lifecycle, Lifecycle::AwaitingApproval);
    assert_eq!(lab.target.writes(), 0);
}
