//! All that the commands print: a result on standard output, and progress on standard error.

mod failure;
mod text;

use std::{
    env,
    io::{self, IsTerminal, Write},
    os::fd::AsFd,
    process::ExitCode,
};

use anstream::{
    AutoStream,
    stream::{AsLockedWrite, RawStream},
};
use clap::Args;
pub(crate) use onceward_core::visible;
use serde::Serialize;
use serde_json::{Value, json};

pub(crate) use self::{
    failure::{Exit, Failure},
    text::{Text, Tone},
};

pub(crate) type Outcome = Result<Report, Failure>;

pub(crate) enum Report {
    /// One form for programs and one for people.
    Either { json: Value, text: Text, exit: Exit },
    /// JSON that is passed on as it came.
    Verbatim(Vec<u8>),
}

impl Report {
    pub(crate) fn new(json: &impl Serialize, text: Text, exit: Exit) -> Self {
        Self::Either { json: json!(json), text, exit }
    }
}

#[derive(Args, Clone, Copy, Default)]
pub(crate) struct Console {
    /// Print one JSON document on standard output, for errors too
    #[arg(long)]
    json: bool,
}

impl Console {
    pub(crate) fn new(json: bool) -> Self {
        Self { json }
    }

    /// Progress is a courtesy, so failing to show it stops nothing.
    pub(crate) fn progress(self, text: &Text) {
        _ = print_text(io::stderr(), text);
    }

    /// Shows what must be read before a question is answered.
    pub(crate) fn present(self, text: &Text) -> Result<(), Failure> {
        let printed =
            if self.json { print_text(io::stderr(), text) } else { print_text(io::stdout(), text) };
        printed.map_err(unwritable)
    }

    pub(crate) fn wants_json(self) -> bool {
        self.json
    }

    /// Prints part of a result that is too long to hold. Says whether anyone is still reading.
    pub(crate) fn pass_on(self, lines: &[u8]) -> Result<bool, Failure> {
        match print_verbatim(lines) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            printed => printed.map(|()| true).map_err(unwritable),
        }
    }

    /// The line that was typed or piped in answer; empty if there is none.
    pub(crate) fn ask(self, question: &'static str) -> String {
        let mut answer = String::new();
        _ = write!(io::stderr(), "{question} ");
        _ = io::stdin().read_line(&mut answer);
        let was_echoed = io::stdin().is_terminal() && answer.ends_with('\n');
        _ = write!(io::stderr(), "{}", if was_echoed { "\n" } else { "\n\n" });
        answer
    }

    pub(crate) fn finish(self, outcome: Outcome) -> ExitCode {
        let (printed, exit) = match outcome {
            Ok(Report::Either { json, exit, .. }) if self.json => (print_json(&json), exit),
            Ok(Report::Either { text, exit, .. }) => (print_text(io::stdout(), &text), exit),
            Ok(Report::Verbatim(bytes)) => (print_verbatim(&bytes), Exit::Done),
            Err(failure) if self.json => (print_json(&json!(failure)), failure.exit),
            Err(failure) => (print_text(io::stderr(), &failure.text()), failure.exit),
        };
        match printed {
            // A reader that has seen enough, such as `head`, changes nothing about the outcome.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                self.progress(&unwritable(error).text());
                if exit == Exit::Done { Exit::Failed } else { exit }.into()
            }
            _ => exit.into(),
        }
    }
}

/// Ends a command line that could not be parsed, in JSON if it asked for that.
pub(crate) fn refuse_usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || env::args_os().all(|argument| argument != "--json") {
        error.exit();
    }
    let message = error.to_string();
    let cause = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let cause = Vec::from_iter(cause.split_whitespace()).join(" ");
    Console { json: true }.finish(Err(Failure::usage(cause, "Run it with --help.")))
}

fn print_text(stream: impl RawStream + AsLockedWrite + AsFd, text: &Text) -> io::Result<()> {
    let width = terminal_size::terminal_size_of(&stream).map(|(width, _)| width.0.into());
    AutoStream::auto(stream).write_all(text.render(width).as_bytes())
}

fn print_json(document: &Value) -> io::Result<()> {
    print_lines(&format!("{document:#}"))
}

fn print_verbatim(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout();
    if stdout.is_terminal() {
        return print_lines(&String::from_utf8_lossy(bytes));
    }
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

fn print_lines(json: &str) -> io::Result<()> {
    let lines = json.lines().map(|line| visible(line) + "\n");
    io::stdout().write_all(String::from_iter(lines).as_bytes())
}

fn unwritable(error: io::Error) -> Failure {
    Failure::failed("OUTPUT_FAILED", format!("cannot print: {error}"), "Send the output elsewhere.")
}
