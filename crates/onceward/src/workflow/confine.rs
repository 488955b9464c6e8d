//! `onceward confine`: any program, inside a `permits:` block.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::{ExitCode, ExitStatus},
    sync::{Arc, Mutex, PoisonError},
};

use clap::Args;
use onceward_sandbox::{
    Boundary, Permits, SinkError, Verdict, Witness,
    os::{self, Endpoint, Extras, Launch},
    permits::Access,
    process::Error,
};
use url::Url;

use super::check::load_permits;
use crate::commands::{
    output::{Console, Exit, Failure, Text, Tone},
    session::{self, variable},
};

/// What a program needs to know of the terminal, beyond what any child inherits.
const TERMINAL_VARIABLES: [&str; 3] = ["TERM", "COLORTERM", "NO_COLOR"];
const AFTER_HELP: &str = "\
Environment:
  ONCEWARD_URL         The runtime, which the program can reach whatever the permits say
  ONCEWARD_TOKEN       Passed on, so it should be the agent's token and not yours
  ONCEWARD_TOKEN_FILE  Read once, and passed on as ONCEWARD_TOKEN
  ONCEWARD_CA_FILE     Passed on, and made readable

Exit codes:
  The program's own. If it never started: 2 bad usage or input, 3 refused or no sandbox,
  126 cannot be run, 127 not found";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Confine {
    /// A YAML file with a `permits:` block, such as a workflow
    #[arg(long, value_name = "FILE")]
    permits: PathBuf,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Confine {
    pub(crate) async fn run(self) -> ExitCode {
        let permits = match load_permits(&self.permits) {
            Ok(permits) => permits,
            Err(exit) => return exit,
        };
        match self.confine(permits).await {
            Ok(Ok(status)) => os::exit_like(status),
            Ok(Err(error)) => report(&error),
            Err(failure) => Console::default().finish(Err(failure)),
        }
    }

    async fn confine(self, permits: Permits) -> Result<Result<ExitStatus, Error>, Failure> {
        let boundary = Boundary::new(permits, Path::new("."), env::home_dir().as_deref()).map_err(
            |error| {
                Failure::usage(
                    format!("the current folder cannot be opened: {error}"),
                    "Change to another.",
                )
            },
        )?;
        // The program could otherwise widen the boundary of its own next run.
        let boundary = boundary.guarding([self.permits]);
        let witness = Arc::new(Refusals::default());
        let mut env = match boundary.environment(|name| env::var_os(name), [], &*witness) {
            Ok(env) => env,
            Err(error) => return Ok(Err(error.into())),
        };
        env.extend(TERMINAL_VARIABLES.into_iter().filter_map(inherited));
        let mut extras = Extras::default();
        admit_runtime(&boundary, &mut env, &mut extras)?;

        let own_tmpdir =
            boundary.blocks().flat_map(|block| &block.env).any(|name| name.as_str() == "TMPDIR");
        let launch =
            Launch { argv: self.command, env, cwd: boundary.start().to_owned(), own_tmpdir };
        Ok(os::confine(&boundary, witness, launch, &extras).await)
    }
}

/// Gives the client commands, inside, all that they need.
fn admit_runtime(
    boundary: &Boundary,
    env: &mut BTreeMap<String, OsString>,
    extras: &mut Extras,
) -> Result<(), Failure> {
    if variable("ONCEWARD_TOKEN").or(variable("ONCEWARD_TOKEN_FILE")).is_some() {
        env.remove("ONCEWARD_TOKEN_FILE");
        env.insert("ONCEWARD_TOKEN".into(), session::token(None)?.into());
    } else if variable("ONCEWARD_URL").is_none() {
        return Ok(());
    }
    let url = session::url();
    let runtime = url.to_str().and_then(|url| Endpoint::of(&Url::parse(url).ok()?));
    extras.runtime = Some(runtime.ok_or_else(|| {
        Failure::usage("ONCEWARD_URL is not an HTTP or HTTPS URL", "Correct ONCEWARD_URL.")
    })?);
    env.insert("ONCEWARD_URL".into(), url);
    env.extend(session::LEASE_VARIABLES.into_iter().filter_map(inherited));
    if let Some(file) = variable("ONCEWARD_CA_FILE") {
        let file = boundary.start().join(file);
        env.insert("ONCEWARD_CA_FILE".into(), file.clone().into());
        extras.readable.push(file);
    }

    // `onceward` is often a link to this program.
    let own = env::current_exe().ok();
    let named = env::split_paths(&variable("PATH").unwrap_or_default())
        .map(|directory| directory.join("onceward"))
        .find(|path| path.canonicalize().ok() == own);
    extras.readable.extend(named.into_iter().chain(own));

    // `propose` keeps a proposal on disk until it is answered.
    let outbox = boundary.locate("~/.local/state/onceward/outbox");
    if ![Access::Read, Access::Write].into_iter().all(|access| boundary.allows(access, &outbox)) {
        env.entry("XDG_STATE_HOME".into()).or_insert(os::TMPDIR.into());
    }
    Ok(())
}

fn inherited(name: &str) -> Option<(String, OsString)> {
    Some((name.to_owned(), env::var_os(name)?))
}

/// Shows each refusal on standard error, but not the same one twice running.
#[derive(Default)]
struct Refusals {
    last: Mutex<String>,
}

impl Witness for Refusals {
    fn record(&self, verdict: &Verdict) -> io::Result<()> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rule) = verdict.refused_by.filter(|_| *last != verdict.why) {
            last.clone_from(&verdict.why);
            let line = format_args!("onceward: {}: {}", rule.code(), verdict.why);
            Console::default().progress(&Text::saying(Tone::Bad, line));
        }
        Ok(())
    }
}

fn report(error: &Error) -> ExitCode {
    let (exit, code, next) = match error {
        // The witness has shown it.
        Error::Sink(SinkError::Refused(_)) => return Exit::Refused.into(),
        Error::NoSandbox(_) => (
            Exit::Refused as u8,
            "NO_SANDBOX",
            "See the host's prerequisites in docs/confinement.md.",
        ),
        Error::Start { source, .. } if source.kind() == ErrorKind::NotFound => {
            (127, "NOT_STARTED", "Check the command and PATH.")
        }
        Error::Start { .. } => (126, "NOT_STARTED", "Check the command and the permits."),
        _ => (Exit::Failed as u8, "SANDBOX_LOST", "Run the command again."),
    };
    Console::default().progress(&Failure::failed(code, error.to_string(), next).text());
    exit.into()
}
