//! Watching an operation, and showing each step as it happens.

use std::time::Duration;

use clap::Args;
use onceward_core::{Span, Uuid, api::OperationView, operation::Next};
use tokio::time::{Instant, sleep, timeout};

use super::{
    describe,
    output::{Failure, Text, Tone},
    session::Session,
};

/// How long a command without `--wait` lets the server hold its reply for an outcome.
pub(super) const MOMENT: Duration = Duration::from_secs(10);
/// Reconciliation starts at once, and usually settles an UNKNOWN within this.
pub(super) const LINGER: Duration = Duration::from_secs(5);
/// Long enough for the server to restart.
pub(super) const OUTAGE: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Args, Clone, Copy)]
pub(super) struct Patience {
    /// Show each step until there is an outcome
    #[arg(long)]
    wait: bool,
    /// Wait, but no longer than this, such as 90s or 15m
    #[arg(long, value_name = "DURATION")]
    timeout: Option<Span>,
}

impl Patience {
    pub(super) fn waits(self) -> bool {
        self.wait || self.timeout.is_some()
    }

    /// How long the server may hold its reply. One who waits sees each step instead.
    pub(super) fn hold(self) -> Duration {
        if self.waits() { Duration::ZERO } else { MOMENT }
    }

    /// Follows the operation through its review to an outcome, if the user asked to wait.
    pub(super) async fn outcome(
        self,
        session: &Session,
        view: OperationView,
    ) -> Result<OperationView, Failure> {
        let mut unknown_since = None;
        self.follow(session, view, |view| match view.next {
            Next::Done | Next::Refused | Next::Commit => true,
            Next::Wait | Next::AskPerson => false,
            Next::DoNotRetry => unknown_since.get_or_insert_with(Instant::now).elapsed() >= LINGER,
        })
        .await
    }

    /// The first view that `is_enough`, or the last one before the timeout.
    pub(super) async fn follow(
        self,
        session: &Session,
        mut view: OperationView,
        mut is_enough: impl FnMut(&OperationView) -> bool,
    ) -> Result<OperationView, Failure> {
        if !self.waits() {
            return Ok(view);
        }
        let watching = async {
            let (mut shown, mut pause) = (0, FIRST_PAUSE);
            loop {
                if view.events.len() > shown {
                    session.console.progress(&news(&view, shown));
                    (shown, pause) = (view.events.len(), FIRST_PAUSE);
                }
                if is_enough(&view) {
                    return Ok(());
                }
                sleep(pause).await;
                pause = LONGEST_PAUSE.min(pause * 2);
                view = read(session, view.operation.id).await?;
            }
        };
        let limit = self.timeout.map_or(Duration::MAX, Duration::from);
        let watched: Result<(), Failure> = timeout(limit, watching).await.unwrap_or(Ok(()));
        session.console.progress(&Text::saying(Tone::Plain, ""));
        watched.map(|()| view)
    }
}

fn news(view: &OperationView, shown: usize) -> Text {
    let mut text = Text::default();
    for event in view.events.iter().skip(shown) {
        describe::history::step(&mut text, event, &view.operation);
    }
    if view.next == Next::AskPerson {
        describe::operation::ask_approver(&mut text, &view.operation);
    }
    text
}

/// Reads through an outage. Giving up says nothing about the operation, which goes on without us.
async fn read(session: &Session, id: Uuid) -> Result<OperationView, Failure> {
    let mut failing_since = None;
    loop {
        let error = match session.client.operation(id, Duration::ZERO).await {
            Ok(view) => return Ok(view),
            Err(error) => error,
        };
        let since = failing_since.get_or_insert_with(|| {
            session.console.progress(&Text::saying(Tone::Caution, &error));
            Instant::now()
        });
        if !error.is_transient() || since.elapsed() >= OUTAGE {
            let detail = format!("the operation goes on, but cannot be followed: {error}");
            let next = format!("Do not propose it again. Run `onceward show {id} --wait`.");
            return Err(Failure::unknown(detail, next).about(id));
        }
        sleep(LONGEST_PAUSE).await;
    }
}
