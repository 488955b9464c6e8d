//! Trying a verb until it works, its attempts run out, its time is up, or it is told to stop.

use std::cell::Cell;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::outcome::{Cause, Outcome};
use super::scope::Names;
use super::task::Job;
use super::{Category, Failure, Step};
use crate::syntax::{Backoff, Retry};
use crate::trace::{Event, Unit};

const CLEANUP_TIMEOUT: Duration = Duration::from_secs(30);

impl Job<'_> {
    pub(super) async fn attempt(
        &self,
        unit: &Unit,
        names: Names<'_>,
        stop: &CancellationToken,
    ) -> Outcome {
        let timeout = self.task.timeout.or(self.task.unwinds().then_some(CLEANUP_TIMEOUT));
        let step = Step::new(Arc::clone(&self.schedule.frame), unit.clone(), timeout);
        let (halt, attempts) = (CancellationToken::new(), Cell::new(1));
        // Boxed, as each of thousands of waiting tasks would otherwise be the size of the largest verb.
        let mut work = pin!(Box::pin(self.retry(&step, names, &halt, &attempts)));
        let timed_out = tokio::select! {
            biased;
            outcome = &mut work => return outcome,
            () = stop.cancelled() => false,
            () = step.deadline().passed() => true,
        };
        // A child workflow has cleanups to run, a trace to end, and perhaps a doubt of its own.
        if self.frame.checked.children.contains_key(&self.index) {
            halt.cancel();
            let outcome = work.await;
            if outcome.bars || outcome.cause == Cause::Normal {
                return outcome;
            }
        }
        let failure = match step.take_doubt() {
            Some(doubt) => doubt,
            None if timed_out => {
                let limit = humantime::format_duration(timeout.unwrap_or_default());
                Failure::new(
                    "NIKA-TIMEOUT-001",
                    Category::Timeout,
                    format!("timed out after {limit}"),
                )
            }
            None => return Outcome::stopped(),
        };
        let cause = if timed_out { Cause::Timeout } else { Cause::VerbError };
        Outcome::failure(cause, self.frame.scrub(failure), attempts.get())
    }

    async fn retry(
        &self,
        step: &Step,
        names: Names<'_>,
        halt: &CancellationToken,
        attempts: &Cell<u32>,
    ) -> Outcome {
        loop {
            let attempt = attempts.get();
            let failure = match self.call(&step.nth_attempt(attempt), names, halt).await {
                Ok(value) => return Outcome::success(value, attempt),
                Err(failure) => self.frame.scrub(failure),
            };
            let retry = self.task.retry.as_deref().filter(|retry| applies(retry, &failure));
            let Some(retry) = retry.filter(|retry| attempt < retry.max_attempts) else {
                let exhausted = retry.is_some() && attempt > 1;
                let cause = if exhausted { Cause::RetryExhausted } else { Cause::VerbError };
                return Outcome::failure(cause, failure, attempt);
            };
            let delay = backoff(retry, attempt, step.random());
            if let Err(failure) = self.announce_retry(step.unit(), attempt, delay, &failure) {
                return Outcome::failure(Cause::VerbError, failure, attempt);
            }
            // The yield lets a timeout or a cancel in, even if neither verb nor delay ever waits.
            tokio::task::yield_now().await;
            if halt.run_until_cancelled(step.sleep(delay)).await.is_none() {
                return Outcome::stopped();
            }
            attempts.set(attempt + 1);
        }
    }

    fn announce_retry(
        &self,
        unit: &Unit,
        attempt: u32,
        delay: Duration,
        failure: &Failure,
    ) -> Result<(), Failure> {
        self.frame.run.budget.take_step()?;
        let delay_ms = u64::try_from(delay.as_millis()).unwrap_or(u64::MAX);
        let event = Event::about("task_retrying", unit).fact("attempt", attempt);
        let event = event.fact("delay_ms", delay_ms).fact("code", failure.code.as_str());
        self.frame.record(event.field("message", failure.message.as_str()))?;
        self.frame
            .say(unit, &format!("attempt {attempt} failed, next in {delay_ms} ms: {failure}"));
        Ok(())
    }
}

fn applies(retry: &Retry, failure: &Failure) -> bool {
    let listed = retry.on_codes.as_ref().map(|codes| codes.contains(&failure.code));
    let is_over = matches!(failure.category, Category::Timeout | Category::Cancelled);
    listed.unwrap_or(failure.transient) && !failure.is_final() && !is_over
}

/// The wait after `attempt`. Jitter takes off up to half of it.
fn backoff(retry: &Retry, attempt: u32, random: u128) -> Duration {
    let factor = match retry.strategy {
        Backoff::Fixed => 1,
        Backoff::Linear => attempt,
        Backoff::Exponential => 2_u32.saturating_pow(attempt - 1),
    };
    let delay = retry.backoff.saturating_mul(factor).min(retry.backoff_max);
    let jitter = if retry.jitter { random % (delay.as_millis() / 2 + 1) } else { 0 };
    delay.saturating_sub(Duration::from_millis(u64::try_from(jitter).unwrap_or_default()))
}
