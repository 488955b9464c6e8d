//! Reading a trace line by line, checking each link.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::Value;

use super::{GENESIS, MAX_LINE_BYTES, MAX_TRACE_BYTES, Unit, sha256};

/// Why a trace cannot be relied on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it holds no event")]
    Empty,
    #[error("line {0} is beyond the verifier's limit of 1 MiB")]
    LineTooLong(u64),
    #[error("it is beyond the verifier's limit of 256 MiB")]
    TooLong,
    #[error("line {line} is not an event: {why}")]
    Malformed { line: u64, why: String },
    #[error(
        "line {0} is not chained to what comes before it: a line was changed, added or removed"
    )]
    Forged(u64),
    #[error("it was saved with {0}, and the chain covers each line's exact bytes")]
    Resaved(&'static str),
}

/// A line of a trace. Members that it does not name are ignored.
#[derive(Debug, Deserialize)]
pub(crate) struct Entry {
    chain: String,
    pub(crate) kind: String,
    #[serde(default)]
    pub(crate) timestamp: Value,
    #[serde(default)]
    pub(crate) run: Value,
    #[serde(default)]
    fields: Vec<Field>,
}

#[derive(Debug, Deserialize)]
struct Field {
    key: String,
    #[serde(default)]
    value: Value,
}

impl Entry {
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.fields.iter().find(|field| field.key == key).map(|field| &field.value)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub(crate) fn is(&self, key: &str) -> bool {
        self.get(key) == Some(&Value::Bool(true))
    }

    pub(crate) fn to_object(&self) -> Value {
        self.fields.iter().map(|field| (field.key.as_str(), field.value.clone())).collect()
    }

    pub(crate) fn unit(&self) -> Option<Unit> {
        let iteration = self.get("iteration").and_then(Value::as_u64);
        let iteration = iteration.and_then(|index| usize::try_from(index).ok());
        Some(Unit { task: self.text("task")?.to_owned(), iteration })
    }
}

/// Where the whole lines end.
#[derive(Debug)]
pub(crate) struct Tail {
    pub(crate) head: String,
    pub(crate) events: u64,
    pub(crate) length: u64,
    pub(crate) lacks_newline: bool,
    /// Part of a line follows them.
    pub(crate) torn: bool,
}

pub(crate) struct Reader<R> {
    source: R,
    line: Vec<u8>,
    number: u64,
    after_carriage_return: bool,
    tail: Tail,
}

impl<R: BufRead> Reader<R> {
    pub(crate) fn new(source: R) -> Self {
        let tail =
            Tail { head: sha256(GENESIS), events: 0, length: 0, lacks_newline: false, torn: false };
        Self { source, line: Vec::new(), number: 0, after_carriage_return: false, tail }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Entry>, Flaw> {
        loop {
            self.line.clear();
            self.number += 1;
            let mut bounded = self.source.by_ref().take(MAX_LINE_BYTES as u64 + 1);
            let read = bounded.read_until(b'\n', &mut self.line)? as u64;
            let is_whole = self.line.pop_if(|byte| *byte == b'\n').is_some();
            if self.line.len() > MAX_LINE_BYTES {
                return Err(Flaw::LineTooLong(self.number));
            } else if self.tail.length + read > MAX_TRACE_BYTES {
                return Err(Flaw::TooLong);
            } else if !self.line.is_empty() {
                return self.link(read, is_whole);
            } else if !is_whole {
                return Ok(None);
            }
            self.tail.length += read;
        }
    }

    fn link(&mut self, read: u64, is_whole: bool) -> Result<Option<Entry>, Flaw> {
        let entry: Entry = match serde_json::from_slice(&self.line) {
            Ok(entry) => entry,
            Err(_) if self.line.starts_with("\u{feff}".as_bytes()) => {
                return Err(Flaw::Resaved("a byte-order mark"));
            }
            Err(error) if !is_whole && (self.tail.events > 0 || error.is_eof()) => {
                self.tail.torn = true;
                return Ok(None);
            }
            Err(error) => {
                return Err(Flaw::Malformed { line: self.number, why: error.to_string() });
            }
        };
        if entry.chain != self.tail.head {
            return Err(match self.after_carriage_return {
                true => Flaw::Resaved("CRLF line endings"),
                false => Flaw::Forged(self.number),
            });
        }
        self.after_carriage_return = self.line.ends_with(b"\r");
        self.tail.head = sha256(&self.line);
        self.tail.events += 1;
        self.tail.length += read;
        self.tail.lacks_newline = !is_whole;
        Ok(Some(entry))
    }

    /// For when [`Self::next`] has given `None`.
    pub(crate) fn finish(self) -> Result<Tail, Flaw> {
        if self.tail.events == 0 { Err(Flaw::Empty) } else { Ok(self.tail) }
    }
}
