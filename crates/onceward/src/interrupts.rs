//! SIGINT and SIGTERM, for a command that first winds down and is then cut short.

use std::io;

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

#[derive(Clone, Default)]
pub(crate) struct Interrupts {
    /// Cancelled by the first.
    pub(crate) stop: CancellationToken,
    /// Cancelled by the second.
    pub(crate) abort: CancellationToken,
}

impl Interrupts {
    pub(crate) fn listen(on_first: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let interrupts = Self::default();
        let Self { stop, abort } = interrupts.clone();
        tokio::spawn(async move {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            stop.cancel();
            on_first();
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            abort.cancel();
        });
        Ok(interrupts)
    }
}
