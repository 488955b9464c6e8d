//! What a trace shows about its run.

use std::collections::HashSet;
use std::io::BufRead;

use serde::Serialize;

use super::{Flaw, Kind, Reader};

/// A trace whose chain holds.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verified {
    pub workflow: Option<String>,
    pub events: u64,
    /// The hash of the last line. Only a copy kept elsewhere can show that the chain is the original.
    pub head: String,
    /// The kind of the event that ended the run. An unfinished trace has none.
    pub ending: Option<String>,
    /// The last line was cut off as it was written.
    pub torn: bool,
    pub allowed: u64,
    pub denied: u64,
    /// A command or tool ran, yet the trace has no verdict at all.
    pub unwitnessed: bool,
}

pub fn verify(source: impl BufRead) -> Result<Verified, Flaw> {
    let mut reader = Reader::new(source);
    let mut found = Verified::default();
    let (mut acting, mut acted) = (HashSet::new(), false);
    while let Some(entry) = reader.next()? {
        match entry.kind.as_str() {
            Kind::WORKFLOW_STARTED => {
                found.workflow = entry.text("workflow").map(str::to_owned);
                found.ending = None;
            }
            Kind::WORKFLOW_COMPLETED
            | Kind::WORKFLOW_FAILED
            | Kind::WORKFLOW_CANCELLED
            | "workflow_paused" => found.ending = Some(entry.kind),
            "run_sealed" => found.ending = found.ending.or(Some(entry.kind)),
            Kind::PERMIT_CHECKED if entry.text("decision") == Some("allow") => found.allowed += 1,
            Kind::PERMIT_CHECKED => found.denied += 1,
            Kind::TOOL_INVOKED => acted = true,
            Kind::TASK_STARTED => {
                found.ending = None;
                let note = entry.text("note").unwrap_or_default();
                if note.starts_with("exec") || note.starts_with("invoke") {
                    acting.extend(entry.text("task").map(str::to_owned));
                }
            }
            Kind::TASK_COMPLETED => acted |= entry.text("task").is_some_and(|t| acting.contains(t)),
            _ => {}
        }
    }
    let tail = reader.finish()?;
    Ok(Verified {
        events: tail.events,
        head: tail.head,
        ending: found.ending.filter(|_| !tail.torn),
        torn: tail.torn,
        unwitnessed: acted && found.allowed + found.denied == 0,
        ..found
    })
}
