//! Taking a checkpoint, or the whole log, out of the server.

use std::{io, path::PathBuf};

use clap::Args;
use onceward_core::Code;
use onceward_evidence::log::{Checkpoint, LogHead, Note};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    commands::{
        output::{Console, Exit, Failure, Outcome, Report, Text, Tone},
        session::Session,
    },
    files::Draft,
};

#[derive(Args)]
pub(crate) struct Destination {
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) async fn checkpoint(destination: Destination, session: &Session) -> Outcome {
    let head = session.client.log_head().await?;
    if let Some(why) = head.halted {
        return Err(halted(why));
    }
    let mut summary = summary(&claimed(&head)?, &head);
    let mut sink = destination.open(session.console)?;
    if let Sink::Stdout(console) = sink
        && console.wants_json()
    {
        return Ok(Report::new(&summary, Text::default(), Exit::Done));
    }
    sink.write(head.checkpoint.as_bytes())?;
    let Some(file) = sink.close()? else { return Ok(Report::Verbatim(Vec::new())) };
    let mut text = Text::saying(Tone::Good, format!("Wrote the checkpoint to {file}"));
    text.field("next", "Keep it where the server cannot change it. At any later time, run:");
    text.command("", &["ledger", "verify", "--checkpoint", &file]);
    summary.insert("file".into(), file.into());
    Ok(Report::new(&summary, text, Exit::Done))
}

/// A damaged log is exported as it is, since that is the evidence of the damage.
pub(super) async fn export(destination: Destination, session: &Session) -> Outcome {
    let head = session.client.log_head().await?;
    let checkpoint = claimed(&head)?;
    if let Some(why) = &head.halted {
        session.console.progress(&halted(why.clone()).text());
    }
    let mut sink = destination.open(session.console)?;
    let mut is_read = sink.write(&lines(&[&head]))?;
    let (mut pages, mut count) = (session.client.log_pages(checkpoint.size), 0);
    while is_read && let Some(entries) = pages.next().await? {
        is_read = sink.write(&lines(&entries))?;
        count += entries.len();
    }
    let Some(file) = sink.close()? else { return Ok(Report::Verbatim(Vec::new())) };
    let mut text = Text::saying(Tone::Good, format!("Wrote {count} entries to {file}"));
    text.field("next", "With the output of `onceward keys` in keys.json, anyone can run:");
    text.command("", &["ledger", "verify", &file, "--keys", "keys.json"]);
    let mut summary = summary(&checkpoint, &head);
    summary.extend([("file".into(), file.into()), ("entries".into(), count.into())]);
    Ok(Report::new(&summary, text, Exit::Done))
}

fn claimed(head: &LogHead) -> Result<Checkpoint, Failure> {
    let note = head.checkpoint.parse::<Note>();
    note.map(|note| note.claimed).map_err(|flaw| halted(format!("the log's own checkpoint {flaw}")))
}

fn halted(why: String) -> Failure {
    Failure::failed(&Code::LedgerHalted.to_string(), why, Code::LedgerHalted.next_step())
}

fn summary(checkpoint: &Checkpoint, head: &LogHead) -> serde_json::Map<String, Value> {
    let fields = [
        ("log", json!(checkpoint.origin.to_string())),
        ("size", json!(checkpoint.size)),
        ("root", json!(checkpoint.root)),
        ("checkpoint", json!(head.checkpoint)),
    ];
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

fn lines(records: &[impl Serialize]) -> Vec<u8> {
    String::from_iter(records.iter().map(|record| json!(record).to_string() + "\n")).into()
}

enum Sink {
    Stdout(Console),
    /// The file is replaced only by a whole one, since it may be the last good copy.
    File(Draft, PathBuf),
}

impl Destination {
    fn open(self, console: Console) -> Result<Sink, Failure> {
        let Some(path) = self.output.filter(|path| path != "-") else {
            return Ok(Sink::Stdout(console));
        };
        if path.exists() && !path.is_file() {
            return Err(Failure::unwritable(&path, &io::Error::other("it is not a regular file")));
        }
        let draft = Draft::private(&path);
        Ok(Sink::File(draft.map_err(|error| Failure::unwritable(&path, &error))?, path))
    }
}

impl Sink {
    /// Says whether anyone is still reading.
    fn write(&mut self, bytes: &[u8]) -> Result<bool, Failure> {
        match self {
            Self::Stdout(console) => console.pass_on(bytes),
            Self::File(draft, path) => draft
                .append(bytes)
                .map(|()| true)
                .map_err(|error| Failure::unwritable(path, &error)),
        }
    }

    /// Gives the name of the file, if it is one.
    fn close(self) -> Result<Option<String>, Failure> {
        let Self::File(draft, path) = self else { return Ok(None) };
        let kept = draft.replace();
        kept.map(|_| Some(path.display().to_string()))
            .map_err(|error| Failure::unwritable(&path, &error))
    }
}
