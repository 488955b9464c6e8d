//! `onceward tools`: what MCP servers offer, how that differs from the pins, and accepting it.

use std::{collections::BTreeSet, path::PathBuf, process::ExitCode};

use clap::{Args, Subcommand};
use onceward_adapters::mcp::{Definition, Listing};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::output::{Console, Exit, Failure, Outcome, Report, Text, Tone};
use crate::config::{ConfigError, Enrolled, FILE_NAME, Survey, Upstream};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Tools {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Action {
    /// Pin enrolled tools as their servers define them now; nodes follow when they reload
    Accept {
        /// Operations such as mcp.files.write_file, or connections [default: all]
        names: Vec<String>,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
struct Common {
    /// The configuration file
    #[arg(long, value_name = "FILE", default_value = FILE_NAME)]
    config: PathBuf,
    #[command(flatten)]
    console: Console,
}

impl Tools {
    pub(super) async fn run(self) -> ExitCode {
        match self.action {
            None => self.common.console.finish(list(&self.common).await),
            Some(Action::Accept { names, common }) => {
                common.console.finish(accept(&common, &names).await)
            }
        }
    }
}

async fn list(common: &Common) -> Outcome {
    let survey = Survey::take(&common.config, |_| true).await?;
    let views = Vec::from_iter(
        survey
            .servers
            .iter()
            .map(|(upstream, listing)| ConnectionView::of(upstream, listing.as_deref())),
    );
    let mut text = Text::saying(Tone::Plain, format!("Pins: {}", survey.pins.path().display()));
    for view in &views {
        view.describe(&mut text);
    }
    let standings = || views.iter().flat_map(|view| &view.tools).map(|tool| tool.standing);
    if standings().any(Standing::needs_accepting) {
        text.gap();
        text.command("next", &["tools", "accept", "--config", &common.config.to_string_lossy()]);
    }
    let exit = if views.iter().any(|view| view.unreachable.is_some()) {
        Exit::Failed
    } else if standings().any(|it| it.needs_accepting() || it == Standing::Missing) {
        Exit::NeedsPerson
    } else {
        Exit::Done
    };
    Ok(Report::new(&json!({ "pins": survey.pins.path(), "connections": views }), text, exit))
}

/// Changes no pin unless it can accept all that was asked.
async fn accept(common: &Common, names: &[String]) -> Outcome {
    let is_named = |enrolled: &Enrolled| {
        names.is_empty() || names.iter().any(|name| enrolled.answers_to(name))
    };
    let mut survey = Survey::take(&common.config, |up| up.enrolled.iter().any(is_named)).await?;
    let enrolled = || survey.servers.iter().flat_map(|(upstream, _)| &upstream.enrolled);
    if let Some(name) = names.iter().find(|name| !enrolled().any(|one| one.answers_to(name))) {
        let detail = format!("{name} is neither an enrolled tool nor a connection that has one");
        return Err(Failure::usage(detail, "Take a name from `onceward tools`."));
    }
    let mut accepted = Vec::new();
    for (upstream, listing) in &survey.servers {
        let listing = listing.as_deref().map_err(|why| {
            let detail = format!("connection {}: {why}", upstream.connection);
            Failure::failed("TARGET_UNAVAILABLE", detail, "Start it, or name other connections.")
        })?;
        let named = upstream.enrolled.iter().filter(|enrolled| is_named(enrolled));
        let views = named.map(|enrolled| ToolView::of(upstream, &enrolled.tool.name, listing));
        accepted.extend(views.filter(|view| view.standing.needs_accepting()));
    }
    survey.pin(is_named)?;

    let path = survey.pins.path();
    let mut text = Text::saying(Tone::Plain, "The pins are up to date.");
    if !accepted.is_empty() {
        survey.pins.save()?;
        let done = format!("Pinned in {}. Reload each node to apply it.", path.display());
        text = Text::saying(Tone::Good, done);
        accepted.iter().for_each(|view| view.describe(&mut text));
    }
    Ok(Report::new(&json!({ "pins": path, "accepted": accepted }), text, Exit::Done))
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::usage(error.to_string(), "Correct it, and run the command again.")
    }
}

#[derive(Serialize)]
struct ConnectionView {
    tenant: String,
    connection: String,
    unreachable: Option<String>,
    tools: Vec<ToolView>,
}

impl ConnectionView {
    fn of(upstream: &Upstream, listing: Result<&Listing, &String>) -> Self {
        let tools = listing.map(|listing| {
            let enrolled = upstream.enrolled.iter().map(|enrolled| &enrolled.tool.name);
            let names = BTreeSet::from_iter(listing.keys().chain(enrolled));
            names.into_iter().map(|name| ToolView::of(upstream, name, listing)).collect()
        });
        Self {
            tenant: upstream.tenant.clone(),
            connection: upstream.connection.clone(),
            unreachable: listing.err().cloned(),
            tools: tools.unwrap_or_default(),
        }
    }

    fn describe(&self, text: &mut Text) {
        text.heading(format!("{} of {}", self.connection, self.tenant));
        if let Some(why) = &self.unreachable {
            return text.toned("unreachable", Tone::Bad, why);
        }
        let rows = self.tools.iter().map(|tool| {
            let access = if tool.read_only { " (read-only)" } else { "" };
            let enrolled = tool.enrollment.as_ref().map(|name| format!("{name}{access}"));
            let claimed = tool.hints.iter().filter(|(_, value)| **value == true);
            let hints = claimed.map(|(name, _)| name.trim_end_matches("Hint"));
            let (standing, hints) =
                (tool.standing.words().into(), Vec::from_iter(hints).join(", "));
            [tool.operation.clone(), enrolled.unwrap_or_default(), standing, hints]
        });
        text.table(["OPERATION", "ENROLLMENT", "PIN", "SERVER'S HINTS (UNCHECKED)"], rows);
        let changed = self.tools.iter().filter(|tool| tool.standing == Standing::Changed);
        changed.for_each(|tool| tool.describe(text));
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Standing {
    NotEnrolled,
    Unpinned,
    Pinned,
    Changed,
    /// Enrolled, but not listed by the server.
    Missing,
}

impl Standing {
    fn needs_accepting(self) -> bool {
        matches!(self, Self::Unpinned | Self::Changed)
    }

    fn words(self) -> &'static str {
        match self {
            Self::NotEnrolled => "",
            Self::Unpinned => "none yet",
            Self::Pinned => "matches",
            Self::Changed => "CHANGED",
            Self::Missing => "TOOL IS GONE",
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolView {
    operation: String,
    standing: Standing,
    enrollment: Option<String>,
    read_only: bool,
    #[serde(flatten)]
    live: Option<Definition>,
    hints: Map<String, Value>,
    differences: Vec<Difference>,
}

impl ToolView {
    fn of(upstream: &Upstream, name: &str, listing: &Listing) -> Self {
        let enrolled = upstream.enrolled.iter().find(|enrolled| enrolled.tool.name == name);
        let pin = enrolled.and_then(|enrolled| enrolled.tool.pin.as_ref());
        let listed = listing.get(name);
        let live = listed.map(|listed| listed.definition.clone());
        let mut differences = Vec::new();
        let standing = match (enrolled, pin, &live) {
            (None, ..) => Standing::NotEnrolled,
            (_, _, None) => Standing::Missing,
            (_, None, _) => Standing::Unpinned,
            (_, Some(pin), Some(live)) if pin.digest() == live.digest() => Standing::Pinned,
            (_, Some(pin), Some(live)) => {
                compare("", Some(&json!(pin)), Some(&json!(live)), &mut differences);
                Standing::Changed
            }
        };
        Self {
            operation: format!("mcp.{}.{name}", upstream.connection),
            standing,
            enrollment: enrolled.map(|enrolled| enrolled.enrollment.clone()),
            read_only: enrolled.is_some_and(|enrolled| enrolled.read_only),
            live,
            hints: listed.and_then(|listed| listed.annotations.clone()).unwrap_or_default(),
            differences,
        }
    }

    fn describe(&self, text: &mut Text) {
        text.heading(&self.operation);
        if let (Standing::Unpinned, Some(live)) = (self.standing, &self.live) {
            text.fields("description", &live.description);
            text.field("input", json!(live.input_schema));
        }
        let shown =
            |value: &Option<Value>| value.as_ref().map_or("absent".into(), Value::to_string);
        for Difference { at, pinned, live } in &self.differences {
            text.field("at", at);
            text.field("  pinned", shown(pinned));
            text.toned("  live", Tone::Caution, shown(live));
        }
    }
}

#[derive(Serialize)]
struct Difference {
    /// The keys that lead to it, each after a slash.
    at: String,
    pinned: Option<Value>,
    live: Option<Value>,
}

fn compare(at: &str, pinned: Option<&Value>, live: Option<&Value>, found: &mut Vec<Difference>) {
    if let (Some(Value::Object(pinned)), Some(Value::Object(live))) = (pinned, live) {
        for key in BTreeSet::from_iter(pinned.keys().chain(live.keys())) {
            compare(&format!("{at}/{key}"), pinned.get(key), live.get(key), found);
        }
    } else if pinned != live {
        found.push(Difference { at: at.into(), pinned: pinned.cloned(), live: live.cloned() });
    }
}
