//! Exporting evidence, and the keys that check it.

use std::{fs, path::PathBuf};

use clap::Args;
use onceward_core::{Digest, Uuid, api::OperationFilter};
use serde_json::json;

use super::{
    output::{Exit, Failure, Outcome, Report, Text, Tone},
    session::{self, Session},
};

#[derive(Args)]
pub(crate) struct Export {
    /// The operation [default: the newest that you can see]
    id: Option<Uuid>,
    /// Write the bundle to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) async fn export(Export { id, output }: Export, session: &Session) -> Outcome {
    let id = or_newest(id, session).await?;
    let envelope = session.client.evidence(id).await?;
    let Some(path) = output.filter(|path| path != "-") else {
        return Ok(Report::Verbatim(envelope));
    };
    let name = path.to_string_lossy();
    fs::write(&path, &envelope).map_err(|error| Failure::unwritable(&path, &error))?;
    let mut text = Text::saying(Tone::Good, format!("Wrote the evidence to {name}"));
    text.field("next", "With the output of `onceward keys` in keys.json, anyone can run:");
    text.command("", &["verify", &name, "--keys", "keys.json"]);
    let written = json!({ "operationId": id, "file": name, "digest": Digest::of_bytes(&envelope) });
    Ok(Report::new(&written, text, Exit::Done))
}

pub(super) async fn or_newest(named: Option<Uuid>, session: &Session) -> Result<Uuid, Failure> {
    if let Some(id) = named {
        return Ok(id);
    }
    let filter = OperationFilter { limit: Some(1), ..OperationFilter::default() };
    let page = session.client.operations(&filter).await?;
    let Some(id) = page.items.first().map(|view| view.operation.id) else {
        return Err(Failure::failed("NOT_FOUND", "you can see no operation", "Propose one first."));
    };
    session.console.progress(&Text::saying(Tone::Plain, format!("The newest operation is {id}.")));
    Ok(id)
}

pub(super) async fn keys() -> Outcome {
    let keys = json!(session::connect(None)?.keys().await?);
    Ok(Report::Verbatim(format!("{keys:#}\n").into()))
}
