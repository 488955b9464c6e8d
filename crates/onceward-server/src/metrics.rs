//! `/metrics`. Counters are this node's, and gauges are read from the store. Each tenant has a
//! registry of its own, so an admin sees nothing of another.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{extract::State, http::header::CONTENT_TYPE, response::IntoResponse};
use onceward_core::{Code, Writes, ledger::Event, operation::Operation};
use onceward_runtime::{Census, Watcher};
use parking_lot::Mutex;
use prometheus::{Gauge, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, TextEncoder};

use crate::{extract::Caller, problem::Reply, routes::App};

/// It outlives a reload.
#[derive(Default)]
pub struct Metrics {
    tenants: Mutex<HashMap<String, Arc<Series>>>,
    reload_failed: AtomicBool,
}

struct Series {
    registry: Registry,
    events: IntCounterVec,
    settled: IntCounterVec,
    review: HistogramVec,
    dispatch: HistogramVec,
}

fn registry_of(tenant: &str) -> prometheus::Result<Registry> {
    Registry::new_custom(Some("onceward".into()), Some([("tenant".into(), tenant.into())].into()))
}

impl Series {
    fn new(tenant: &str) -> prometheus::Result<Self> {
        let registry = registry_of(tenant)?;
        let counter = |name, help, labels: &[&str]| {
            let counter = IntCounterVec::new(Opts::new(name, help), labels)?;
            registry.register(Box::new(counter.clone())).map(|()| counter)
        };
        let histogram = |name, help, buckets: &[f64]| {
            let options = HistogramOpts::new(name, help).buckets(buckets.into());
            let histogram = HistogramVec::new(options, &["enrollment"])?;
            registry.register(Box::new(histogram.clone())).map(|()| histogram)
        };
        Ok(Self {
            events: counter(
                "events_total",
                "Events stored, by kind. An observation counts under what it saw.",
                &["kind"],
            )?,
            settled: counter(
                "operations_settled_total",
                "Operations that have settled.",
                &["enrollment", "commit", "integrity", "code"],
            )?,
            review: histogram(
                "review_seconds",
                "From proposal to the approval that completed a review.",
                &[10., 30., 60., 300., 900., 3600., 14400.],
            )?,
            dispatch: histogram(
                "dispatch_seconds",
                "From the first claim to the outcome.",
                &[0.01, 0.05, 0.25, 1., 5., 30., 300.],
            )?,
            registry,
        })
    }

    fn count(&self, event: &Event, operation: Option<&Operation>) {
        let observed = operation
            .filter(|_| event.kind == "observed")
            .map(|it| it.state.observation.to_string());
        self.events.with_label_values(&[observed.as_ref().unwrap_or(&event.kind)]).inc();
        let Some(Operation { enrollment, state, reason, attempts, created_at, .. }) = operation
        else {
            return;
        };
        let enrollment = enrollment.as_ref().map_or("", |enrolled| &enrolled.name);
        let since = |start| event.at.since(start).duration().as_secs_f64();
        match event.kind.as_str() {
            "approved"
                if operation.is_some_and(Operation::has_quorum)
                    && event.data.get("standing").is_none() =>
            {
                self.review.with_label_values(&[enrollment]).observe(since(*created_at));
            }
            "committed" | "rejected" | "denied" | "already_satisfied" => {
                let code =
                    reason.as_ref().map(|reason| reason.code.to_string()).unwrap_or_default();
                let (commit, integrity) = (state.commit.to_string(), state.integrity.to_string());
                self.settled.with_label_values(&[enrollment, &commit, &integrity, &code]).inc();
                if let Some(first) = attempts.first() {
                    self.dispatch.with_label_values(&[enrollment]).observe(since(first.claimed_at));
                }
            }
            _ => {}
        }
    }
}

impl Metrics {
    pub fn note_reload(&self, has_failed: bool) {
        self.reload_failed.store(has_failed, Ordering::Relaxed);
    }

    fn of(&self, tenant: &str) -> prometheus::Result<Arc<Series>> {
        let mut tenants = self.tenants.lock();
        if let Some(series) = tenants.get(tenant) {
            return Ok(series.clone());
        }
        let series = Series::new(tenant)?;
        // An alert on `increase()` misses a counter's first step unless it began at zero.
        for kind in ["unknown", "degraded", "glass_broken", "escalated"] {
            series.events.with_label_values(&[kind]);
        }
        Ok(tenants.entry(tenant.into()).or_insert(series.into()).clone())
    }

    fn text(&self, tenant: &str, census: Census) -> prometheus::Result<String> {
        let now = registry_of(tenant)?;
        let gauge = |name: &str, help: &str, value: f64| {
            let gauge = Gauge::new(name, help)?;
            gauge.set(value);
            now.register(Box::new(gauge))
        };
        for (name, what, waiting) in [
            ("awaiting_approval", "operations that await review", census.reviews),
            ("unknown", "UNKNOWN operations that hold their target", census.unknown),
            (
                "unreviewed_break_glass",
                "break-glass operations that await review",
                census.emergencies,
            ),
            ("undelivered_notifications", "notifications that are due, up to 1000", census.notices),
            ("unlogged_events", "events that are not yet in the log, up to 1000", census.unlogged),
            ("freezes", "freezes that stand", census.freezes),
        ] {
            gauge(name, &format!("The number of {what}."), waiting.count as f64)?;
            let age = waiting.longest.duration().as_secs_f64();
            gauge(
                &format!("{name}_oldest_seconds"),
                &format!("The greatest age of the {what}."),
                age,
            )?;
        }
        let has_failed = self.reload_failed.load(Ordering::Relaxed);
        gauge("reload_failed", "1 if this node refused its last reload.", has_failed.into())?;
        TextEncoder::new()
            .encode_to_string(&[self.of(tenant)?.registry.gather(), now.gather()].concat())
    }
}

impl Watcher for Metrics {
    fn saw(&self, writes: &Writes) {
        for events in writes.events.chunk_by(|one, next| one.tenant == next.tenant) {
            let Some(Ok(series)) = events.first().map(|first| self.of(&first.tenant)) else {
                continue;
            };
            for event in events {
                series.count(event, writes.operation.as_ref().filter(|it| it.id == event.subject));
            }
        }
    }
}

pub(crate) async fn scrape(
    Caller(caller): Caller,
    State(app): State<App>,
) -> Reply<impl IntoResponse> {
    let text = app.metrics.text(&caller.tenant, app.runtime.census(&caller).await?);
    let text = text.map_err(|error| Code::StoreUnavailable.because(error.to_string()))?;
    Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}
