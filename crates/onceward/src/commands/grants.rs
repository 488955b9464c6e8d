//! Issuing, listing and revoking grants.

use std::{collections::BTreeMap, path::PathBuf};

use clap::Args;
use onceward_core::{
    Span, Uuid,
    api::GrantFilter,
    grant::{GrantRequest, Limits},
    json::parse,
    scope::{Compensates, Constraint, TargetPattern},
};
use serde::{Deserialize, de::IntoDeserializer};
use serde_json::{Value, json};

use super::{
    describe, input,
    output::{Exit, Failure, Outcome, Report, Text, Tone},
    paging::Paging,
    session::Session,
};

#[derive(Args)]
pub(crate) struct Create {
    #[command(flatten)]
    terms: TermFlags,
    /// Read the grant from a JSON or YAML file, or from standard input for -
    #[arg(long, conflicts_with = "TermFlags")]
    file: Option<PathBuf>,
}

#[derive(Args)]
struct TermFlags {
    /// The identity that may use it
    #[arg(long, value_name = "NAME", required_unless_present = "file")]
    holder: Option<String>,
    /// A type of operation that it allows; repeat for more
    #[arg(long, value_name = "TYPE", required_unless_present = "file")]
    operation: Vec<String>,
    /// One key of the target; repeat a key for a list of values, or give * for any
    #[arg(long, value_name = "KEY=VALUE", value_parser = input::pair)]
    target: Vec<(String, String)>,
    /// Constrain an input: FIELD=PATTERN, where * is any text, or FIELD:=JSON, such as amount:='{"max":500}'
    #[arg(long, value_name = "FIELD=PATTERN", value_parser = input::constraint)]
    allow: Vec<(String, Constraint)>,
    /// How long it lasts [default: 1h, or as long as its parent]
    #[arg(long, value_name = "DURATION")]
    expires_in: Option<Span>,
    /// The most operations that may apply
    #[arg(long, value_name = "COUNT")]
    commits: Option<u64>,
    /// The most operations that may be unsettled at once
    #[arg(long, value_name = "COUNT")]
    concurrent: Option<u64>,
    /// The most that may be spent of a named budget, such as cents=5000
    #[arg(long, value_name = "NAME=AMOUNT", value_parser = input::amount)]
    spend: Vec<(String, u64)>,
    /// Count commits and spend over this rolling window, not in total
    #[arg(long, value_name = "DURATION")]
    per: Option<Span>,
    /// Delegate from this grant, which you hold
    #[arg(long, value_name = "ID")]
    parent: Option<Uuid>,
    /// Let the holder delegate it
    #[arg(long)]
    delegable: bool,
    /// Whose operations a rollback may name [default: own]
    #[arg(long, value_name = "own|any", value_parser = compensates)]
    compensates: Option<Compensates>,
}

#[derive(Args)]
pub(crate) struct List {
    /// Only those that this identity holds
    #[arg(long, value_name = "NAME")]
    holder: Option<String>,
    #[command(flatten)]
    paging: Paging<Uuid>,
}

#[derive(Args)]
pub(crate) struct Revoke {
    /// The grant
    id: Uuid,
    /// Revoke only this standing approval of it
    #[arg(long, value_name = "ID")]
    standing_approval: Option<Uuid>,
}

fn compensates(name: &str) -> Result<Compensates, serde::de::value::Error> {
    Compensates::deserialize(name.into_deserializer())
}

impl TermFlags {
    fn into_request(self) -> Result<GrantRequest, Failure> {
        let Self { commits, concurrent, per, parent, expires_in, delegable, .. } = self;
        Ok(GrantRequest {
            holder: self.holder.unwrap_or_default(),
            parent,
            operations: self.operation,
            target: pattern(self.target)?,
            allow: input::unique("--allow", self.allow)?,
            compensates: self.compensates.unwrap_or_default(),
            expires_in,
            delegable,
            limits: Limits {
                commits,
                concurrent,
                spend: input::unique("--spend", self.spend)?,
                per,
            },
        })
    }
}

fn pattern(pairs: Vec<(String, String)>) -> Result<TargetPattern, Failure> {
    let mut written = BTreeMap::<_, Vec<_>>::new();
    for (key, value) in pairs {
        written.entry(key).or_default().push(value);
    }
    let selectors = written.into_iter().map(|(key, values)| match values.as_slice() {
        [one] => (key, json!(one)),
        several => (key, json!(several)),
    });
    parse(Value::from_iter(selectors).to_string().as_bytes())
        .map_err(|why| Failure::usage(format!("--target {}", why.message), "Correct that key."))
}

pub(super) async fn create(Create { terms, file }: Create, session: &Session) -> Outcome {
    let request = match file {
        Some(path) => input::Document::read(&path)?.parse()?,
        None => terms.into_request()?,
    };
    let view = session.client.create_grant(&request).await.map_err(|error| {
        Failure::of_write(error, "Look for it in `onceward grant list` before you issue another.")
    })?;
    if view.enrollments.is_empty() {
        let warning = "Warning: this grant reaches no enrollment, so it allows nothing. \
                       Compare its operations and target with the configuration's.";
        session.console.progress(&Text::saying(Tone::Caution, warning));
    }
    let mut text = Text::saying(Tone::Good, format!("Issued grant {}", view.grant.id));
    describe::grant::terms(&mut text, &view);
    Ok(Report::new(&view, text, Exit::Done))
}

pub(super) async fn list(arguments: List, session: &Session) -> Outcome {
    let List { holder, paging: Paging { limit, cursor } } = arguments;
    let page = session.client.grants(&GrantFilter { holder, cursor, limit }).await?;
    let mut text = Text::default();
    describe::grant::table(&mut text, &page.items);
    describe::next_page(&mut text, page.next_cursor.as_ref());
    Ok(Report::new(&page, text, Exit::Done))
}

pub(super) async fn revoke(Revoke { id, standing_approval }: Revoke, session: &Session) -> Outcome {
    let unsure =
        |error| Failure::of_write(error, "Run the command again; revoking twice does no harm.");
    if let Some(approval) = standing_approval {
        let view = session.client.revoke_standing_approval(id, approval).await.map_err(unsure)?;
        let text = Text::saying(Tone::Good, format!("Revoked standing approval {approval}"));
        return Ok(Report::new(&view, text, Exit::Done));
    }
    let revoked = session.client.revoke_grant(id).await.map_err(unsure)?;
    let mut text = Text::saying(Tone::Good, format!("Revoked grant {id}"));
    text.field("holder", &revoked.grant.grant.holder);
    let nothing = "nothing, under it or any grant delegated from it";
    describe::in_flight(&mut text, &revoked.in_flight, nothing);
    Ok(Report::new(&revoked, text, Exit::Done))
}
