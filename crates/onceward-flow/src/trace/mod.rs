//! The record of a run: one JSON line for each event, each bound to the line before by its hash.

mod event;
mod read;
#[cfg(test)]
mod tests;
mod verify;
mod write;

use std::io::{self, BufRead};

use sha2::{Digest, Sha256};

pub(crate) use self::event::{Event, Kind, Unit};
pub use self::read::Flaw;
pub(crate) use self::read::{Entry, Reader, Tail};
pub use self::verify::{Verified, verify};
pub(crate) use self::write::{Stamp, Writer, nanoseconds};

/// What the first line is chained to.
const GENESIS: &str = "nika-trace-v1";
/// The format's limit on a line, without its newline.
const MAX_LINE_BYTES: usize = 1 << 20;
/// The format's limit on a trace.
pub const MAX_TRACE_BYTES: u64 = 256 << 20;

/// Where a run keeps its trace and those of its child workflows.
pub trait Store: Send + Sync {
    /// Starts an empty trace, which nobody else can reopen until it is dropped.
    fn create(&self) -> io::Result<Box<dyn Medium>>;

    /// Takes up the trace called `name`, unless another run holds it.
    fn reopen(&self, name: &str) -> io::Result<Box<dyn Medium>>;
}

/// One trace's bytes.
pub trait Medium: Send {
    /// What [`Store::reopen`] knows it by.
    fn name(&self) -> &str;

    fn read(&mut self) -> io::Result<Box<dyn BufRead + '_>>;

    fn truncate(&mut self, length: u64) -> io::Result<()>;

    /// On return the bytes outlive this process.
    fn append(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// On return all that was appended outlives a power cut.
    fn sync(&mut self) -> io::Result<()>;
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
