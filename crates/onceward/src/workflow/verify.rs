//! `onceward verify` on a run's trace.

use std::{
    fs::File,
    io::{self, BufReader},
    path::Path,
};

use onceward_flow::trace::{self, Flaw, MAX_TRACE_BYTES, Verified};
use serde_json::json;

use crate::commands::output::{Exit, Failure, Outcome, Report, Text, Tone};

pub(crate) fn verify_trace(file: &Path) -> Outcome {
    let verified = read(file).map_err(|flaw| invalid(file, &flaw))?;
    let Verified { workflow, events, head, ending, torn, allowed, denied, unwitnessed, .. } =
        &verified;
    let (mut text, exit) = match ending {
        Some(_) => {
            (Text::saying(Tone::Good, "Verified: the chain holds to the run's end"), Exit::Done)
        }
        None => {
            let verdict = "INCOMPLETE — the chain holds, but the run has not ended";
            (Text::saying(Tone::Caution, verdict), Exit::Unknown)
        }
    };
    if *unwitnessed {
        text.line(Tone::Caution, "FINDING — effects ran, and no verdict on them was recorded");
    }
    text.fields("workflow", workflow);
    text.fields("ended as", ending);
    text.field("events", format!("{events}{}", if *torn { ", then part of a line" } else { "" }));
    text.field("verdicts", format!("{allowed} allowed, {denied} denied"));
    text.field("head", head);
    text.field(
        "note",
        "Anyone can rebuild a whole chain. Compare the head with one kept elsewhere.",
    );
    let mut verdict = json!(verified);
    if let Some(members) = verdict.as_object_mut() {
        members.insert("verified".into(), ending.is_some().into());
    }
    Ok(Report::new(&verdict, text, exit))
}

fn read(path: &Path) -> Result<Verified, Flaw> {
    if path == "-" {
        return trace::verify(io::stdin().lock());
    }
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_TRACE_BYTES {
        return Err(Flaw::TooLong);
    }
    trace::verify(BufReader::new(file))
}

fn invalid(file: &Path, flaw: &Flaw) -> Failure {
    let (code, next) = match flaw {
        Flaw::Unreadable(_) => ("BAD_USAGE", "Check that it names the right file."),
        Flaw::Malformed { line: 1, .. } | Flaw::Empty => {
            ("TRACE_INVALID", "Name a run's trace; or, for exported evidence, add --keys.")
        }
        Flaw::Resaved(_) => ("TRACE_INVALID", "Use a copy that no editor has saved."),
        _ => ("TRACE_INVALID", "Do not rely on this trace."),
    };
    let mut failure = Failure::failed(code, format!("{}: {flaw}", file.display()), next);
    failure.exit = Exit::Usage;
    failure
}
