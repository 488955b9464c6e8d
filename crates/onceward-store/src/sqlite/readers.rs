//! The connections that read, and the threads that they run on.

use std::{path::Path, sync::Arc};

use onceward_runtime::StoreError;
use parking_lot::Mutex;
use tokio::{
    runtime::{Builder, Handle, Runtime},
    sync::Semaphore,
};

use super::session::Connection;
use crate::sql::{Result, failure};

const COUNT: usize = 4;

#[derive(Clone)]
pub(super) struct Readers(Arc<Shared>);

struct Shared {
    idle: Mutex<Vec<Connection>>,
    free: Arc<Semaphore>,
    threads: Threads,
}

/// A pool of their own. Under load the node's grows to dozens of threads, and each keeps a heap.
struct Threads(Handle, Option<Runtime>);

impl Drop for Threads {
    fn drop(&mut self) {
        // Async code may not wait for a runtime to stop.
        self.1.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Readers {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let idle = (0..COUNT).map(|_| Connection::open(path)).collect::<Result<_>>()?;
        let mut pool = Builder::new_current_thread();
        let pool = pool.max_blocking_threads(COUNT).thread_name("sqlite-reader").build();
        let pool = pool.map_err(failure)?;
        Ok(Self(Arc::new(Shared {
            idle: Mutex::new(idle),
            free: Semaphore::new(COUNT).into(),
            threads: Threads(pool.handle().clone(), Some(pool)),
        })))
    }

    pub(super) async fn with_one<T: Send + 'static>(
        self,
        read: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.0.free.clone().acquire_owned().await.map_err(failure)?;
        let shared = self.0.clone();
        let task = self.0.threads.0.spawn_blocking(move || {
            let reader = shared.idle.lock().pop().ok_or(StoreError("a reader was lost".into()))?;
            let answer = read(&reader);
            shared.idle.lock().push(reader);
            drop(permit);
            answer
        });
        task.await.map_err(failure)?
    }
}
