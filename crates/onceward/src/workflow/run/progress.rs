//! A run as a person sees it, on standard error. A terminal also gets a last line that says what is
//! running. Each line starts with our words, and all others are made visible.

use std::{
    collections::BTreeSet,
    io::{self, IsTerminal, Write},
    mem,
    time::Duration,
};

use anstyle::{AnsiColor, Style};
use async_trait::async_trait;
use onceward_flow::run::{Console, Progress};
use parking_lot::Mutex;
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    termios::{QueueSelector, tcflush},
};

use crate::commands::output::visible;

const ERASE_LINE: &str = "\r\x1b[2K";
const QUIET: Style = Style::new().dimmed();

pub(super) struct Terminal {
    streams_events: bool,
    /// Whether the last line can be redrawn.
    is_live: bool,
    screen: Mutex<Screen>,
}

#[derive(Default)]
struct Screen {
    running: BTreeSet<String>,
    ended: usize,
    total: usize,
    /// While a question is open, what would otherwise scroll it away.
    held: Option<String>,
}

/// Lets held lines out, however the question ends.
struct Asking<'a>(&'a Terminal);

impl Terminal {
    pub(super) fn new(streams_events: bool) -> Self {
        let shares_screen = streams_events && io::stdout().is_terminal();
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let is_live = io::stderr().is_terminal() && !shares_screen && !is_dumb;
        Self { streams_events, is_live, screen: Mutex::default() }
    }

    pub(super) fn notice(&self, text: &str) {
        self.draw(&mut self.screen.lock(), &format!("{text}\n"));
    }

    pub(super) fn close(&self) {
        let mut screen = self.screen.lock();
        screen.running.clear();
        self.draw(&mut screen, "");
    }

    /// Progress is a courtesy, so failing to show it stops nothing.
    fn draw(&self, screen: &mut Screen, lines: &str) {
        if let Some(held) = &mut screen.held {
            return held.push_str(lines);
        }
        if self.is_live {
            _ = write!(io::stderr(), "{ERASE_LINE}");
        }
        let status = if self.is_live { screen.status() } else { String::new() };
        _ = anstream::stderr().write_all(format!("{lines}{status}").as_bytes());
    }
}

impl Screen {
    fn status(&self) -> String {
        if self.running.is_empty() {
            return String::new();
        }
        let some = Vec::from_iter(self.running.iter().take(16).map(String::as_str)).join(", ");
        let status = format!("{}/{} running {some}", self.ended, self.total);
        // A line that wrapped could not be erased. Task ids are ASCII.
        let width = terminal_size::terminal_size_of(io::stderr()).map_or(80, |(width, _)| width.0);
        format!("{QUIET}{status:.room$}{QUIET:#}", room = usize::from(width).saturating_sub(1))
    }
}

#[async_trait]
impl Console for Terminal {
    fn show(&self, progress: Progress<'_>) {
        let mut screen = self.screen.lock();
        let lines = match progress {
            Progress::Line(line) if self.streams_events => return drop(super::print(line)),
            Progress::Line(_) => return,
            Progress::Began { workflow, tasks, resumed } => {
                screen.total = tasks;
                row(if resumed { "resuming" } else { "running" }, workflow, "", None)
            }
            Progress::Started { step, note } => {
                screen.running.insert(step.to_owned());
                let is_shown = !self.is_live && !step.contains('[');
                if is_shown { row("started", step, note, None) } else { String::new() }
            }
            Progress::Ended { step, status, detail, took } => {
                screen.running.remove(step);
                screen.ended += usize::from(!step.contains(['[', '/']));
                // Of thousands of iterations, only those with something to tell get a line.
                let is_shown = !step.contains('[') || !detail.is_empty();
                if is_shown { row(status, step, detail, took) } else { String::new() }
            }
            Progress::Said { step, text } => row("says", step, text, None),
        };
        self.draw(&mut screen, &lines);
    }

    async fn ask(&self, step: &str, question: &str, hint: &str) -> Option<String> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return None;
        }
        // What was typed before the question appeared is no answer to it.
        tcflush(io::stdin(), QueueSelector::IFlush).ok()?;
        let _asking = Asking::begin(self, step, question, hint)?;
        // A blocked read would outlive a timeout, and take its line from the next question.
        while !has_a_line() {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        let mut line = String::new();
        io::stdin().read_line(&mut line).ok()?;
        line.strip_suffix('\n').map(str::to_owned)
    }
}

impl<'a> Asking<'a> {
    fn begin(terminal: &'a Terminal, step: &str, question: &str, hint: &str) -> Option<Self> {
        let mut screen = terminal.screen.lock();
        let erase = if terminal.is_live { ERASE_LINE } else { "" };
        let question =
            String::from_iter(question.lines().map(|it| format!("  | {}\n", visible(it))));
        write!(io::stderr(), "{erase}{step} asks:\n{question}{} ", visible(hint)).ok()?;
        screen.held = Some(String::new());
        Some(Self(terminal))
    }
}

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        let mut screen = self.0.screen.lock();
        let held = mem::take(&mut screen.held).unwrap_or_default();
        self.0.draw(&mut screen, &held);
    }
}

fn has_a_line() -> bool {
    let stdin = io::stdin();
    poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
}

fn row(word: &str, step: &str, detail: &str, took: Option<Duration>) -> String {
    let style = match word {
        "success" => AnsiColor::Green.on_default(),
        "failure" => AnsiColor::Red.on_default().bold(),
        "cancelled" => AnsiColor::Yellow.on_default(),
        _ => QUIET,
    };
    let took = took.map(|took| format!(" {QUIET}({:.2} s){QUIET:#}", took.as_secs_f64()));
    let gap = if detail.is_empty() { "" } else { ": " };
    format!(
        "{style}{word:>9}{style:#}  {step}{}{gap}{}\n",
        took.unwrap_or_default(),
        visible(detail)
    )
}
