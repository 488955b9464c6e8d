//! Appending to the chain.

use std::io;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Event, GENESIS, MAX_LINE_BYTES, MAX_TRACE_BYTES, Medium, Tail, sha256};

/// When an event happened, and in which run.
pub(crate) struct Stamp {
    pub(crate) at: SystemTime,
    pub(crate) random: u128,
    pub(crate) run: Option<Uuid>,
}

pub(crate) struct Writer {
    medium: Box<dyn Medium>,
    head: String,
    length: u64,
    /// Why a write failed. It may have left half a line, so nothing may follow it.
    broken: Option<(io::ErrorKind, String)>,
}

impl Writer {
    pub(crate) fn new(medium: Box<dyn Medium>) -> Self {
        Self { medium, head: sha256(GENESIS), length: 0, broken: None }
    }

    /// Goes on after the last whole line. No effect followed a torn one, so it is dropped.
    pub(crate) fn resume(mut medium: Box<dyn Medium>, tail: Tail) -> io::Result<Self> {
        let Tail { head, mut length, lacks_newline, .. } = tail;
        medium.truncate(length)?;
        if lacks_newline {
            medium.append(b"\n")?;
            length += 1;
        }
        Ok(Self { medium, head, length, broken: None })
    }

    pub(crate) fn name(&self) -> &str {
        self.medium.name()
    }

    /// The hash of the last line.
    pub(crate) fn head(&self) -> &str {
        &self.head
    }

    pub(crate) fn length(&self) -> u64 {
        self.length
    }

    /// Returns the line as it was written, without its newline.
    pub(crate) fn append(&mut self, event: Event, stamp: &Stamp) -> io::Result<String> {
        let mut line = self.line(event, stamp);
        let length = self.length + line.len() as u64 + 1;
        self.guarded(|medium| {
            if line.len() > MAX_LINE_BYTES || length > MAX_TRACE_BYTES {
                return Err(io::Error::other("it would pass the format's limit on size"));
            }
            line.push('\n');
            medium.append(line.as_bytes())
        })?;
        line.pop();
        (self.head, self.length) = (sha256(&line), length);
        Ok(line)
    }

    pub(crate) fn sync(&mut self) -> io::Result<()> {
        self.guarded(|medium| medium.sync())
    }

    fn guarded(&mut self, act: impl FnOnce(&mut dyn Medium) -> io::Result<()>) -> io::Result<()> {
        if let Some((kind, why)) = &self.broken {
            return Err(io::Error::new(*kind, why.clone()));
        }
        act(self.medium.as_mut())
            .inspect_err(|error| self.broken = Some((error.kind(), error.to_string())))
    }

    fn line(&self, Event { kind, facts, fields }: Event, stamp: &Stamp) -> String {
        let timestamp = nanoseconds(stamp.at);
        let [random @ .., _, _, _, _, _, _] = stamp.random.to_le_bytes();
        let id =
            uuid::Builder::from_unix_timestamp_millis(timestamp / 1_000_000, &random).into_uuid();
        let pair = |(key, value): (String, Value)| json!({ "key": key, "value": value });
        let line = json!({
            "chain": self.head,
            "id": { "uuid": id },
            "timestamp": timestamp,
            "kind": kind,
            "fields": Vec::from_iter(facts.into_iter().chain(fields).map(pair)),
            "run": stamp.run.map(|run| json!({ "uuid": run })),
            "correlation": null,
        });
        line.to_string()
    }
}

/// A time as a trace has it: since the Unix epoch.
pub(crate) fn nanoseconds(time: SystemTime) -> u64 {
    let since_epoch = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    u64::try_from(since_epoch.as_nanos()).unwrap_or(u64::MAX)
}
