//! The runtime's parts, and the two things that every use case does: transact and notify.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use onceward_core::{
    Code, Digest, GrantKey, Reads, Reason, Snapshot, Time, Uuid, Writes, grant,
    ledger::Event,
    notice,
    operation::Operation,
    rules::{Rules, Tenant},
    scope::Target,
};
use onceward_evidence::SigningKey;
use tokio::sync::{Mutex, Notify, oneshot};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Adapter, BacklogLimits, Channels, Store, StoreError, backlog::Backlog, follow::Signal,
    keyed::Keyed, records::or_nothing, running::Running,
};

/// Connections by tenant, then by name.
pub type Adapters = BTreeMap<String, BTreeMap<String, Arc<dyn Adapter>>>;

/// Is told of each transaction once it is durable, on the caller's path, so it must not block.
pub trait Watcher: Send + Sync {
    fn saw(&self, writes: &Writes);
}

pub struct Setup {
    pub rules: Arc<Rules>,
    pub store: Arc<dyn Store>,
    pub adapters: Adapters,
    pub signing_key: SigningKey,
    /// The ids of the other keys to vouch for. With no list, all that the store has recorded.
    pub trusted_keys: Option<BTreeSet<String>>,
    /// Makes UUIDv7s that rise with time and cannot be guessed.
    pub new_id: Arc<dyn Fn() -> Uuid + Send + Sync>,
    pub backlog: BacklogLimits,
    pub channels: Channels,
    pub watchers: Vec<Arc<dyn Watcher>>,
    /// Whether it replaces a runtime of this process, whose work in flight is therefore no orphan.
    pub is_successor: bool,
}

/// One node. Every method that takes a caller expects an authenticated one, and an `Err` from any
/// of them is about the request: a refused operation is an `Ok` that says so.
pub struct Runtime {
    pub(crate) rules: Arc<Rules>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) signing_key: SigningKey,
    pub(crate) trusted_keys: Option<BTreeSet<String>>,
    pub(crate) new_id: Arc<dyn Fn() -> Uuid + Send + Sync>,
    adapters: Adapters,
    watchers: Vec<Arc<dyn Watcher>>,
    pub(crate) is_successor: bool,

    // These only save work and waiting on this node. Correctness rests on the store's locks.
    pub(crate) keys: Keyed<(String, String, String), Mutex<()>>,
    pub(crate) lanes: Keyed<String, Mutex<()>>,
    pub(crate) signals: Keyed<Uuid, Signal>,
    pub(crate) folders: Keyed<(String, String), Notify>,
    pub(crate) running: Running,
    pub(crate) backlog: Backlog,
    pub(crate) agenda_changed: Notify,
    pub(crate) events_stored: Notify,
    pub(crate) sequencing: Keyed<String, Mutex<()>>,

    pub(crate) tasks: TaskTracker,
    pub(crate) stopping: CancellationToken,
}

impl Runtime {
    /// Makes the configuration the store's active one, recovers, and starts the workers.
    pub async fn start(mut setup: Setup) -> Result<Arc<Self>, Reason> {
        let channels = std::mem::take(&mut setup.channels);
        let runtime = Self::new(setup).await?;
        runtime.activate(runtime.rules.digest).await?;
        if runtime.store.is_exclusive() && !runtime.is_successor {
            runtime.interrupt_orphans().await?;
        }
        runtime.tasks.spawn(runtime.clone().schedule());
        runtime.tasks.spawn(runtime.clone().forget_results());
        runtime.tasks.spawn(runtime.clone().sequence());
        runtime.tasks.spawn(runtime.clone().keep_records());
        runtime.start_retention();
        runtime.start_notifying(channels);
        Ok(runtime)
    }

    pub(crate) async fn new(setup: Setup) -> Result<Arc<Self>, Reason> {
        let Setup { rules, store, adapters, signing_key, trusted_keys, new_id, backlog, .. } =
            setup;
        store.log().record_key(signing_key.public_key()).await?;
        Ok(Arc::new(Self {
            rules,
            store,
            signing_key,
            trusted_keys,
            new_id,
            adapters,
            watchers: setup.watchers,
            is_successor: setup.is_successor,
            keys: Keyed::default(),
            lanes: Keyed::default(),
            signals: Keyed::default(),
            folders: Keyed::default(),
            running: Running::default(),
            backlog: Backlog::new(backlog),
            agenda_changed: Notify::new(),
            events_stored: Notify::new(),
            sequencing: Keyed::default(),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
        }))
    }

    /// Brings the standing grants in line with this node's rules, and makes `digest` the active one.
    pub(crate) async fn activate(&self, digest: Digest) -> Result<(), Reason> {
        let new_id = self.new_id.clone();
        let standing = Reads { grants: GrantKey::Standing, ..Reads::exclusive() };
        self.try_transact(standing, move |rules, snapshot| {
            if digest != Rules::restoring() {
                Rules::check_not_restoring(snapshot.configuration)?;
            }
            let writes = grant::activate(rules, snapshot, &*new_id);
            Ok((Writes { configuration: Some(digest), ..writes }, ()))
        })
        .await
    }

    /// Starts no more work and ends every wait, then lets what is in flight record its reply.
    /// False if some could not within a lease.
    pub async fn stop(&self) -> bool {
        self.stopping.cancel();
        self.tasks.close();
        let lease = self.rules.dispatch.lease.into();
        tokio::time::timeout(lease, self.tasks.wait()).await.is_ok()
    }

    /// Resolves once the node has begun to stop.
    pub async fn until_stopping(&self) {
        self.stopping.cancelled().await;
    }

    /// Succeeds if the store answers and this node's configuration is the active one.
    pub async fn check_ready(&self) -> Result<(), Reason> {
        self.rules.check_active(self.store.read(Reads::default()).await?.configuration)
    }

    /// No caller counts as authenticated without this: a configuration that has replaced this
    /// node's may have withdrawn the credential. On an exclusive store only a reload replaces it, and that stops this runtime.
    pub async fn check_current(&self) -> Result<(), Reason> {
        let is_alone = self.store.is_exclusive() && !self.stopping.is_cancelled();
        if is_alone { Ok(()) } else { self.check_ready().await }
    }

    /// Runs `decide` in a transaction. Its answer comes back only once its writes are durable.
    pub(crate) async fn transact<T: Send + 'static>(
        &self,
        reads: Reads,
        decide: impl FnOnce(&Rules, Snapshot) -> (Writes, T) + Send + 'static,
    ) -> Result<T, StoreError> {
        let (answer, mut answered) = oneshot::channel();
        let rules = self.rules.clone();
        let decision = move |snapshot: Snapshot| {
            let now = snapshot.now;
            let (mut writes, outcome) = decide(&rules, snapshot);
            notice::raise(&rules, &mut writes);
            _ = answer.send((now, outcome));
            writes
        };
        let writes = self.store.transact(reads, Box::new(decision)).await?;
        let (now, outcome) =
            answered.try_recv().map_err(|_| StoreError("the decision was never run".into()))?;
        self.spread(writes, now);
        Ok(outcome)
    }

    /// Tells all who follow this node of writes that are durable.
    fn spread(&self, writes: Writes, now: Time) {
        for events in writes.events.chunk_by(|one, next| one.subject == next.subject) {
            let kinds = Vec::from_iter(events.iter().map(|event| event.kind.as_str()));
            let subject = events.first().map(|event| tracing::field::display(event.subject));
            tracing::info!(subject, "{}", kinds.join(", "));
        }
        if !writes.events.is_empty() {
            self.events_stored.notify_one();
        }
        if let Some(operation) = &writes.operation {
            self.note_next_check(operation, now);
            raise_alarm(operation, &writes.events);
        }
        self.watchers.iter().for_each(|watcher| watcher.saw(&writes));
        self.announce_records(&writes.records);
        self.announce(writes);
    }

    /// [`Self::transact`], for a decision that writes nothing when it refuses.
    pub(crate) async fn try_transact<T: Send + 'static>(
        &self,
        reads: Reads,
        decide: impl FnOnce(&Rules, Snapshot) -> Result<(Writes, T), Reason> + Send + 'static,
    ) -> Result<T, Reason> {
        self.transact(reads, |rules, snapshot| or_nothing(decide(rules, snapshot))).await?
    }

    /// [`Self::transact`], for a decision that has nothing to say but its writes.
    pub(crate) async fn apply(
        &self,
        reads: Reads,
        decide: impl FnOnce(Snapshot) -> Writes + Send + 'static,
    ) -> Result<(), StoreError> {
        self.transact(reads, |_, snapshot| (decide(snapshot), ())).await
    }

    /// By the store's clock, since nodes' own may disagree.
    pub(crate) async fn now(&self) -> Result<Time, Reason> {
        Ok(self.store.read(Reads::default()).await?.now)
    }

    pub(crate) async fn load(&self, id: Uuid) -> Result<Option<Operation>, StoreError> {
        Ok(self.store.read(Reads::operation(id)).await?.operation)
    }

    /// The operation that `operation` compensates or fences. It needs no lock: what a rollback
    /// relies on never changes once the original is committed, and a late fence is harmless.
    pub(crate) async fn original_of(
        &self,
        operation: &Operation,
    ) -> Result<Option<Box<Operation>>, StoreError> {
        let Some(id) = operation.compensates.or(operation.fences) else { return Ok(None) };
        match self.load(id).await? {
            Some(original) => Ok(Some(Box::pin(self.with_result(original)).await?.into())),
            None => Ok(None),
        }
    }

    /// For showing and planning only: an operation is never stored with its result.
    pub(crate) async fn with_result(
        &self,
        mut operation: Operation,
    ) -> Result<Operation, StoreError> {
        if operation.result_digest.is_some() {
            operation.result = self.store.result(operation.id).await?;
        }
        Ok(operation)
    }

    /// The connection that carries out `operation` on `target`.
    pub(crate) fn adapter(
        &self,
        tenant: &str,
        operation: &str,
        target: &Target,
    ) -> Result<&Arc<dyn Adapter>, Reason> {
        let kind = self.rules.tenants.get(tenant).map(Tenant::types).map(|all| all.get(operation));
        let name = kind.and_then(|kind| target.get(kind.ok()?.connection_key));
        self.connection(tenant, name.map_or("", String::as_str))
    }

    pub(crate) fn connection(&self, tenant: &str, name: &str) -> Result<&Arc<dyn Adapter>, Reason> {
        self.adapters.get(tenant).and_then(|all| all.get(name)).ok_or_else(|| {
            Code::TargetUnreachable.because("its connection is no longer configured")
        })
    }

    /// Ends a read of a target at `limit`, at `dispatch.timeout`, or when the node stops.
    pub(crate) async fn in_time<T>(
        &self,
        limit: Duration,
        read: impl Future<Output = Result<T, Reason>>,
    ) -> Result<T, Reason> {
        let limit = limit.min(self.rules.dispatch.timeout.into());
        match self.stopping.run_until_cancelled(tokio::time::timeout(limit, read)).await {
            Some(Ok(answer)) => answer,
            Some(Err(_)) => {
                Err(Code::TargetUnreachable
                    .because(format!("the target gave no answer in {limit:?}")))
            }
            None => {
                Err(Code::TargetUnreachable.because("the node stopped before the target answered"))
            }
        }
    }
}

/// At the claim too, so that nothing is sent unannounced if the proposal's commit went unconfirmed.
fn raise_alarm(operation: &Operation, events: &[Event]) {
    let Operation { id, tenant, actor, break_glass: Some(broken), .. } = operation else { return };
    if events.iter().any(|event| ["glass_broken", "claimed"].contains(&event.kind.as_str())) {
        tracing::error!(operation = %id, tenant, by = actor, reason = ?broken.reason, "BREAK-GLASS");
    }
}
