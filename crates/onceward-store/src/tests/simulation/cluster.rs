//! The nodes: real runtimes, which crash, stand still, drain and start again.

use std::{
    cell::{Cell, RefCell},
    fmt,
    sync::Arc,
};

use futures_util::future::join_all;
use onceward_core::{Code, Reason, Uuid};
use onceward_evidence::SigningKey;
use onceward_runtime::{Adapter, Runtime, Setup};
use tokio::time::sleep_until;
use tokio_util::sync::CancellationToken;

use super::{
    connection::Connection,
    database::Database,
    edition::{DISPATCH, EDITIONS, Edition, STRICT, TENANTS},
    fault::Fault,
    world::{Deadline, World},
};

/// One life of a node.
pub(super) struct Process {
    pub(super) id: Uuid,
    seat: usize,
    pub(super) world: Arc<World>,
    pub(super) edition: Edition,
    pub(super) ended: CancellationToken,
    draining: CancellationToken,
    resumes: Deadline,
}

impl Process {
    pub(super) fn meets(&self, fault: Fault) -> bool {
        !self.ended.is_cancelled() && self.world.strikes(fault, self)
    }

    /// Where it touches the outside, and so where it may `crash` or be paused.
    pub(super) async fn boundary(&self, crash: Fault) {
        // Polling reads the store so often that pauses there would leave little else.
        let is_routine = matches!(crash, Fault::CrashBeforeStoreRead | Fault::CrashAfterStoreRead);
        self.awake().await;
        if self.meets(crash) {
            self.ended.cancel();
        } else if !is_routine && self.meets(Fault::Pause) {
            self.resumes.extend_to(self.world.dice.millis(300..2500));
        }
        self.awake().await;
    }

    /// Takes hold at the next boundary.
    pub(super) fn may_outlive_lease(&self, pause: Fault) {
        if self.meets(pause) {
            self.resumes.extend_to(DISPATCH.lease.duration() + self.world.dice.millis(1..1500));
        }
    }

    /// Never returns to a process that has ended, so its tasks do nothing more.
    pub(super) async fn awake(&self) {
        while let Some(resumes) = self.resumes.pending() {
            sleep_until(resumes).await;
        }
        if self.ended.is_cancelled() {
            std::future::pending().await
        }
    }
}

impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {}", self.seat)
    }
}

#[derive(Clone)]
struct Node {
    process: Arc<Process>,
    runtime: Arc<Runtime>,
}

pub(super) struct Cluster {
    world: Arc<World>,
    database: Database,
    pub(super) is_exclusive: bool,
    /// What a node that starts now is given.
    deployed: Cell<Edition>,
    /// The nodes that are serving.
    seats: Vec<RefCell<Option<Node>>>,
}

impl Cluster {
    pub(super) fn new(world: Arc<World>, database: Database) -> Self {
        let size = world.dice.pick(&[1, 2, 2, 3]);
        let deployed = world.dice.pick(&[0, 0, 0, 0, 1, 3]);
        Self {
            is_exclusive: size == 1,
            deployed: EDITIONS[deployed].into(),
            seats: vec![RefCell::default(); size],
            world,
            database,
        }
    }

    /// Keeps a node in every seat, for ever.
    pub(super) async fn supervise(&self) {
        let keep_filled = async |seat| {
            loop {
                self.live(seat).await;
                self.world.pass(self.world.dice.pick(&[10..100, 10..100, 100..1500])).await;
            }
        };
        join_all((0..self.seats.len()).map(keep_filled)).await;
    }

    async fn live(&self, seat: usize) {
        let process = Arc::new(Process {
            id: self.world.new_id(),
            seat,
            world: self.world.clone(),
            edition: self.deployed.get(),
            ended: CancellationToken::new(),
            draining: CancellationToken::new(),
            resumes: Deadline::default(),
        });
        self.world.note(format_args!("{process} starts edition {}", process.edition.number));
        let serve = async {
            let Ok(runtime) = Runtime::start(self.setup(&process)).await else { return };
            self.seats[seat]
                .replace(Some(Node { process: process.clone(), runtime: runtime.clone() }));
            process.draining.cancelled().await;
            self.seats[seat].take();
            runtime.stop().await;
        };
        process.ended.run_until_cancelled(serve).await;
        process.ended.cancel();
        self.seats[seat].take();
    }

    fn setup(&self, process: &Arc<Process>) -> Setup {
        let connection = Arc::new(Connection(process.clone())) as Arc<dyn Adapter>;
        let connections =
            |tenant: &str| (tenant.into(), [("main".into(), connection.clone())].into());
        let world = self.world.clone();
        Setup {
            rules: process.edition.rules(),
            store: self.database.store_for(process.clone(), self.is_exclusive),
            adapters: TENANTS.map(connections).into(),
            signing_key: SigningKey::from_seed(&[7; 32]),
            trusted_keys: None,
            new_id: Arc::new(move || world.new_id()),
            backlog: <_>::default(),
            channels: <_>::default(),
            watchers: Vec::new(),
            is_successor: false,
        }
    }

    fn serving(&self) -> Vec<Node> {
        self.seats.iter().filter_map(|seat| seat.borrow().clone()).collect()
    }

    /// Makes a request as a client does: of any node, and of another if no answer comes.
    pub(super) async fn ask<T>(
        &self,
        request: impl AsyncFn(&Arc<Runtime>) -> Result<T, Reason>,
    ) -> Option<Result<T, Reason>> {
        for _ in 0..5 {
            match self.ask_once(&request).await {
                Some(Err(Reason {
                    code: Code::StoreUnavailable | Code::ConfigurationStale,
                    ..
                }))
                | None => self.world.pass(5..400).await,
                answer => return answer,
            }
        }
        None
    }

    async fn ask_once<T>(
        &self,
        request: impl AsyncFn(&Arc<Runtime>) -> Result<T, Reason>,
    ) -> Option<Result<T, Reason>> {
        let serving = Some(self.serving()).filter(|nodes| !nodes.is_empty())?;
        let Node { process, runtime } = self.world.dice.pick(&serving);
        let answer = async {
            runtime.check_current().await?;
            let answer = request(&runtime).await;
            process.awake().await;
            answer
        };
        process.ended.run_until_cancelled(answer).await
    }

    /// What operators do to the nodes, at the worst of times.
    pub(super) fn meddle(&self) {
        let (world, serving) = (&self.world, self.serving());
        if serving.is_empty() {
            return;
        }
        let Node { process, .. } = world.dice.pick(&serving);
        if process.meets(Fault::Reconfiguration) {
            let others = EDITIONS.into_iter().filter(|edition| *edition != self.deployed.get());
            self.deployed.set(world.dice.pick(&Vec::from_iter(others)));
            process.draining.cancel();
        } else if process.meets(Fault::Drain) {
            process.draining.cancel();
        }
    }

    /// An operation has come up for review.
    pub(super) fn meddle_in_review(&self) {
        if self.deployed.get() != STRICT && self.world.strikes(Fault::ReviewTightened, "the nodes")
        {
            self.deployed.set(STRICT);
            self.serving().iter().for_each(|node| node.process.draining.cancel());
        }
    }

    /// Restarts what is stale, and says whether every node is up, awake and current.
    pub(super) fn heal(&self) -> bool {
        let active = self.world.auditor.lock().active;
        let is_healthy = |Node { process, .. }: &Node| {
            let is_current =
                Some(process.edition) == active && process.edition == self.deployed.get();
            if !is_current {
                process.draining.cancel();
            }
            is_current && process.resumes.pending().is_none()
        };
        self.serving().into_iter().filter(is_healthy).count() == self.seats.len()
    }
}
