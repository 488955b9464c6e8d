//! `onceward run`: the command line, the signals, and how a run's end is reported.

mod progress;
mod traces;

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use clap::Args;
use onceward_flow::{
    run::{self, Ended, Ending, NotStarted, Options, Services},
    worker::Worker,
};
use onceward_sandbox::{http::Http, process::Launcher};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use self::{progress::Terminal, traces::Traces};
use super::{check, settings};
use crate::commands::{
    governor,
    input::{pair, read_json},
    output::{Console, Exit, Text, Tone, visible},
    session::task_id,
};
use crate::interrupts::Interrupts;

/// As a shell reports an interrupt.
const CANCELLED: u8 = 130;

#[derive(Args)]
#[command(
    after_help = "Exit codes: 0 done, 1 failed, 2 bad file or input, 4 waiting for a person, \
                        5 an effect's outcome is unknown, 130 cancelled."
)]
pub(crate) struct Run {
    /// The workflow, or - for standard input
    file: PathBuf,
    /// Give an input a value: JSON, text, or @env:NAME; repeat it for more
    #[arg(long = "var", value_name = "KEY=VALUE", value_parser = pair)]
    inputs: Vec<(String, String)>,
    /// Read inputs from a JSON object in this file, or from standard input for -
    #[arg(long = "vars", value_name = "FILE")]
    values: Option<PathBuf>,
    /// Answer a task's prompt; repeat it for more
    #[arg(long = "answer", value_name = "TASK=VALUE", value_parser = pair)]
    answers: Vec<(String, String)>,
    /// Go on with the run that wrote this trace, keeping what it finished
    #[arg(long, value_name = "TRACE")]
    resume: Option<PathBuf>,
    /// Run this task again, with all that depends on it, even if its effect had started
    #[arg(long, value_name = "TASK", requires = "resume")]
    from: Vec<String>,
    /// The MCP servers that tasks may call [default: .nika/mcp.json]
    #[arg(long, value_name = "FILE")]
    mcp_config: Option<PathBuf>,
    /// Start child processes without confinement; nothing then holds them to the permits
    #[arg(long)]
    no_sandbox: bool,
    /// Print each trace event on standard output, in place of the outputs
    #[arg(long)]
    json: bool,
}

impl Run {
    pub(super) async fn run(self) -> ExitCode {
        let checked = match check::load_valid(&self.file, self.json) {
            Ok(checked) => checked,
            Err(exit) => return exit,
        };
        let terminal = Arc::new(Terminal::new(self.json));
        let traces = Arc::new(Traces::new(self.resume.as_deref()));
        let shown_on = Arc::clone(&terminal);
        let notice =
            move || shown_on.notice("Stopping. Cleanups still run, unless you interrupt again.");
        let Interrupts { stop, abort } = match Interrupts::listen(notice) {
            Ok(interrupts) => interrupts,
            Err(error) => return self.refuse(NotStarted::Unable(error.to_string())),
        };
        let attempt = async { run::run(&checked, self.options(&terminal, &traces, &stop)?).await };
        let outcome = abort.run_until_cancelled(Box::pin(attempt)).await;
        terminal.close();
        match outcome {
            Some(Ok(ended)) => self.report(&ended, &traces),
            Some(Err(refusal)) => self.refuse(refusal),
            None => CANCELLED.into(),
        }
    }

    fn options(
        &self,
        terminal: &Arc<Terminal>,
        traces: &Arc<Traces>,
        stop: &CancellationToken,
    ) -> Result<Options, NotStarted> {
        let program = env::current_exe()
            .map_err(|error| NotStarted::Unable(format!("cannot find this program: {error}")))?;
        let mcp = settings::mcp_servers(self.mcp_config.as_deref());
        let resume = self.resume.as_deref().map(|trace| trace.file_name().unwrap_or_default());
        Ok(Options {
            start: ".".into(),
            home: env::var_os("HOME").map(PathBuf::from),
            guarded: self.mcp_config.iter().chain(&self.resume).cloned().collect(),
            environment: Box::new(|name| env::var(name).ok()),
            inputs: unique("--var", &self.inputs)?,
            values: self.values()?,
            id: task_id(),
            answers: unique("--answer", &self.answers)?,
            resume: resume.map(|name| name.to_string_lossy().into_owned()),
            from: self.from.clone(),
            services: Services {
                worker: Worker::in_child(program, [crate::WORKER]),
                launcher: if self.no_sandbox { Launcher::Unconfined } else { Launcher::Confined },
                http: Http::default(),
                models: settings::models(),
                mcp: mcp.map_err(|why| NotStarted::Refused(vec![why]))?,
                governor: governor(),
            },
            store: traces.clone(),
            console: terminal.clone(),
            stop: stop.clone(),
        })
    }

    fn values(&self) -> Result<Map<String, Value>, NotStarted> {
        let values = self.values.as_deref().map(read_json::<Option<_>>).transpose();
        let values = values.map_err(|failure| NotStarted::Refused(vec![failure.sentence()]))?;
        Ok(values.flatten().unwrap_or_default())
    }

    fn refuse(&self, refusal: NotStarted) -> ExitCode {
        let (problems, exit) = match refusal {
            NotStarted::Refused(problems) => (problems, Exit::Usage),
            NotStarted::Unable(why) => (vec![why], Exit::Failed),
        };
        let mut text = Text::saying(Tone::Bad, "Nothing was started");
        problems.iter().for_each(|problem| text.bullet(problem));
        Console::default().progress(&text);
        if self.json {
            _ = print(&json!({ "started": false, "problems": problems }).to_string());
        }
        exit.into()
    }

    fn report(&self, ended: &Ended, traces: &Traces) -> ExitCode {
        let (tone, verdict, mut exit) = match ended.ending {
            Ending::Completed => (Tone::Good, "Done", Exit::Done.into()),
            Ending::Failed => (Tone::Bad, "Failed", Exit::Failed.into()),
            Ending::Waiting => (Tone::Caution, "Waiting for a person", Exit::NeedsPerson.into()),
            Ending::Unknown => (Tone::Caution, "An outcome is unknown", Exit::Unknown.into()),
            Ending::Cancelled => (Tone::Caution, "Cancelled", CANCELLED.into()),
        };
        let mut text = Text::saying(tone, verdict);
        ended.failures.iter().for_each(|(task, failure)| text.field(task, failure));
        let trace = traces.path(&ended.trace);
        let trace = trace.to_string_lossy();
        text.field("trace", &trace);
        text.field("head", &ended.head);
        if ended.ending != Ending::Completed {
            self.advise(ended, &trace, &mut text);
        } else if !self.json
            && let Err(error) = print(&Value::from(ended.outputs.clone()).to_string())
        {
            text.toned("outputs", Tone::Bad, format!("cannot print them: {error}"));
            exit = Exit::Failed.into();
        }
        Console::default().progress(&text);
        exit
    }

    fn advise(&self, ended: &Ended, trace: &str, text: &mut Text) {
        let held = BTreeSet::from_iter(ended.failures.iter().filter_map(|(_, it)| it.held_task()));
        let lead = match held.is_empty() {
            true => "To go on from here",
            false => "Look at what was done. To do it again",
        };
        text.field("next", format!("{lead}, with the same options as before:"));
        let file = self.file.to_string_lossy();
        let mut arguments = vec!["run", &file, "--resume", trace];
        arguments.extend(held.into_iter().flat_map(|task| ["--from", task]));
        text.command("", &arguments);
    }
}

fn unique(flag: &str, pairs: &[(String, String)]) -> Result<BTreeMap<String, String>, NotStarted> {
    let mut map = BTreeMap::new();
    match pairs.iter().find(|(key, value)| map.insert(key.clone(), value.clone()).is_some()) {
        Some((key, _)) => Err(NotStarted::Refused(vec![format!("{flag} gives `{key}` twice")])),
        None => Ok(map),
    }
}

/// Prints a line of JSON: exactly, unless a person is to read it.
fn print(line: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let printed = match stdout.is_terminal() {
        true => writeln!(stdout, "{}", visible(line)),
        false => writeln!(stdout, "{line}"),
    };
    // A reader that has seen enough changes nothing about the run.
    printed.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}
