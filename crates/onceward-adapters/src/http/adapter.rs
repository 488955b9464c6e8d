//! Reads, plans, sends and reconciles the operations of one connection.

use std::collections::BTreeMap;

use async_trait::async_trait;
use http::header::ETAG;
use onceward_core::{
    Code, Reason, Uuid,
    operation::{Attempt, Change, Draft, Finding, Integrity, Operation, Plan, Report, Verdict},
    template::Template,
};
use onceward_runtime::{
    Adapter, Claim, Reading, Subject,
    checkup::{Brief, Findings},
};
use serde_json::{Map, Value, json};

use super::{
    Connection, Declared,
    declared::{Baseline, Fields, Lookup, Poll},
    exchange::{Reply, with},
    request::{self, Rendered},
    shape::{Shape, fill_text},
    verdict::Proof,
};
use crate::slot;

const MAX_KEPT_BYTES: usize = 2048;

pub(super) struct HttpAdapter {
    pub(super) connection: Connection,
    pub(super) operations: BTreeMap<String, Declared>,
}

#[async_trait]
impl Adapter for HttpAdapter {
    fn endpoint(&self) -> &str {
        self.connection.endpoint()
    }

    fn address(&self, subject: Subject<'_>) -> String {
        // Without the connection's name: two names for one API reach the same things.
        let values = subject.target.iter().filter(|(key, _)| *key != "connection");
        slot::of(self.endpoint(), subject, || json!(BTreeMap::from_iter(values)))
    }

    async fn read(&self, subject: Subject<'_>) -> Result<Reading, Reason> {
        let native = match &self.declared(subject.kind)?.baseline {
            Some(baseline) => json!({ "etag": self.read_etag(baseline, subject).await? }),
            None => json!({}),
        };
        let slot = self.address(subject);
        Ok(Reading { slot, value: Value::Null, native, rollout: None, private: Box::new(()) })
    }

    fn plan(&self, operation: &Operation, _: &Value, reading: &Reading) -> Result<Plan, Reason> {
        self.plan_from(&sources(operation), operation, reading)
    }

    fn plan_compensation(
        &self,
        operation: &Operation,
        original: &Operation,
        _: &Value,
        reading: &Reading,
    ) -> Result<Plan, Reason> {
        let Operation { id, input, result, .. } = original;
        let original = json!({ "id": id, "input": input, "result": result });
        let sources = with(sources(operation), "original", original);
        // Left out like an optional field, it would turn the request into another one.
        let mut blanks = self.declared(&operation.operation)?.request.blanks();
        let lost = blanks.find(|blank| {
            matches!(blank.path(), [source, part, ..] if source == "original" && part == "result")
                && blank.find(&sources).is_none_or(Value::is_null)
        });
        if let Some(blank) = lost {
            let message = format!("the result of operation {id} has expired, or lacks {blank}");
            return Err(Code::InvalidCompensation.because(message));
        }
        self.plan_from(&sources, operation, reading)
    }

    async fn prepare(
        &self,
        _: &Operation,
        plan: &Plan,
        _: &Reading,
        attempt: Uuid,
    ) -> Result<Draft, Reason> {
        Ok(Draft { id: attempt, guards: json!({}), request: plan.request.to_string() })
    }

    async fn send(&self, claim: Claim) -> Report {
        self.try_send(&claim).await.unwrap_or_else(|reason| {
            let verdict = match reason.code {
                Code::NotSent => Verdict::Rejected { reason },
                _ => Verdict::Unknown { reason },
            };
            Finding { verdict, evidence: Value::Null }.into()
        })
    }

    async fn reconcile(&self, operation: &Operation, attempt: &Attempt) -> Report {
        let declared = match self.declared(&operation.operation) {
            Ok(declared) => declared,
            Err(reason) => return Finding::unknown(reason).into(),
        };
        let sources = sources(operation);
        let link = attempt.reply.as_ref().and_then(|reply| reply.evidence.get("poll")?.as_str());
        let mut missing = None;
        if let Some((poll, link)) = declared.poll.as_ref().zip(link) {
            match self.poll(declared, poll, link, &sources).await {
                Ok(report) => return report,
                Err(why) => missing = Some(format!("polling shows no outcome: {}", why.message)),
            }
        }
        if let Some(lookup) = &declared.lookup {
            match self.look_up(declared, lookup, &sources).await {
                Ok(report) => return report,
                Err(why) => missing = missing.or(Some(format!("in the lookup, {}", why.message))),
            }
        }
        let missing = missing.as_deref().unwrap_or("no lookup is declared that could settle it");
        Finding::unknown(still_unknown(attempt, missing)).into()
    }

    async fn examine(&self, _: &Brief<'_>, findings: &mut Findings) {
        self.connection.examine(findings).await;
    }
}

impl HttpAdapter {
    fn declared(&self, kind: &str) -> Result<&Declared, Reason> {
        let gone = || Code::TargetUnsupported.because(format!("{kind} is on another connection"));
        self.operations.get(kind).ok_or_else(gone)
    }

    async fn get(&self, path: &Template, query: &Fields, sources: &Value) -> Result<Reply, Reason> {
        let url = request::url(&self.connection, path, query, sources).map_err(invalid)?;
        self.connection.exchange(&Rendered::get(&self.connection, url)).await
    }

    async fn read_etag(&self, baseline: &Baseline, subject: Subject<'_>) -> Result<String, Reason> {
        let sources = json!({ "target": subject.target });
        let reply = self.get(&baseline.path, &baseline.query, &sources).await;
        let reply = reply.map_err(|reason| match reason.code {
            Code::NotSent | Code::ReplyLost => Code::TargetUnreachable.because(reason.message),
            _ => Code::TargetUnavailable.because(reason.message),
        })?;
        let refusal = match reply.status {
            200..300 => None,
            404 | 410 => Some(Code::TargetNotFound),
            408 | 429 | 500.. => Some(Code::TargetUnreachable),
            _ => Some(Code::TargetUnavailable),
        };
        if let Some(code) = refusal {
            return Err(code.because(format!("the baseline read was answered {}", reply.status)));
        }
        let flaw = match reply.headers.get(ETAG).and_then(|etag| etag.to_str().ok()) {
            None => "no ETag",
            Some(etag) if etag.starts_with("W/") => "a weak ETag, which If-Match never accepts",
            // `*` would match whatever is there.
            Some(etag) if matches!(etag, "" | "*") || !self.may_keep(etag) => "an unusable ETag",
            Some(etag) => return Ok(etag.into()),
        };
        Err(Code::TargetUnsupported.because(format!("the baseline read gave {flaw}")))
    }

    /// Whether text from a reply is fit for the permanent record.
    fn may_keep(&self, text: &str) -> bool {
        text.len() <= MAX_KEPT_BYTES && !self.connection.secrets.appear_in(text)
    }

    fn plan_from(
        &self,
        sources: &Value,
        operation: &Operation,
        reading: &Reading,
    ) -> Result<Plan, Reason> {
        let declared = self.declared(&operation.operation)?;
        let mut request = declared.request.render(&self.connection, sources).map_err(invalid)?;
        let mut baseline = Map::new();
        if let Some(etag) = reading.native.get("etag").and_then(Value::as_str) {
            baseline.insert("etag".into(), etag.into());
            request.headers.insert("if-match".into(), etag.into());
        }
        if let Some(idempotency) = &declared.idempotency {
            let name = idempotency.header.to_ascii_lowercase();
            request.headers.insert(name, operation.id.to_string());
        }
        let change = Change { before: Value::Null, after: Value::Null };
        Ok(Plan { baseline, change, endpoint: self.endpoint().into(), request: json!(request) })
    }

    async fn try_send(&self, claim: &Claim) -> Result<Report, Reason> {
        let operation = claim.operation();
        let declared = self.declared(&operation.operation);
        let declared = declared.map_err(|reason| Code::NotSent.because(reason.message))?;
        let request: Rendered = serde_json::from_str(&claim.attempt().request)
            .map_err(|_| Code::NotSent.because("the stored request cannot be read"))?;
        let reply = self.connection.exchange(&request).await?;

        let (sources, status) = (sources(operation), reply.status);
        let verdict = match (declared.rules().judge(&reply, &sources), &reply.body) {
            _ if status == 412 && declared.baseline.is_some() => {
                let message =
                    "the target changed after its baseline was read: the API answered 412";
                Verdict::Rejected { reason: Code::StaleBaseline.because(message) }
            }
            // A read is made for its body.
            (Ok(Proof::Committed), Err(reason)) if declared.read_only => {
                Verdict::Unknown { reason: reason.clone() }
            }
            (Ok(Proof::Accepted), _) => return self.accept(declared, &request, &reply, &sources),
            (Ok(proof), _) => {
                return Ok(self.report(
                    proof,
                    "request",
                    &reply,
                    declared.result.as_ref(),
                    &sources,
                ));
            }
            (Err(reason), _) => Verdict::Unknown { reason },
        };
        let finding = Finding { verdict, evidence: json!({ "from": "request", "status": status }) };
        Ok(Report { finding, result: Some(self.masked(reply.summary())) })
    }

    /// Keeps the URL to poll in the finding, where any node can find it.
    fn accept(
        &self,
        declared: &Declared,
        request: &Rendered,
        reply: &Reply,
        sources: &Value,
    ) -> Result<Report, Reason> {
        let (connection, sources) = (&self.connection, reply.among(sources));
        let accepted = declared.poll.as_ref().and_then(|poll| {
            let url = match (&poll.url, &poll.path) {
                (Some(link), _) => {
                    connection.follow(&request.url, &fill_text(link, &sources).ok()??)
                }
                (None, path) => {
                    request::url(connection, path.as_ref()?, &Fields::new(), &sources).ok()
                }
            };
            let url = url.filter(|url| self.may_keep(url))?;
            let evidence = json!({ "from": "request", "status": reply.status, "poll": url });
            Some(Finding { verdict: Verdict::Accepted { patience: poll.within }, evidence }.into())
        });
        accepted.ok_or_else(|| {
            let endpoint = self.endpoint();
            Code::ReplyMalformed
                .because(format!("the API accepted it, but gave no URL under {endpoint} to poll"))
        })
    }

    async fn poll(
        &self,
        declared: &Declared,
        poll: &Poll,
        url: &str,
        sources: &Value,
    ) -> Result<Report, Reason> {
        let reply = self.connection.exchange(&Rendered::get(&self.connection, url.into())).await?;
        let selection = poll.result.as_ref().or(declared.result.as_ref());
        Ok(self.report(poll.rules().judge(&reply, sources)?, "poll", &reply, selection, sources))
    }

    async fn look_up(
        &self,
        declared: &Declared,
        lookup: &Lookup,
        sources: &Value,
    ) -> Result<Report, Reason> {
        let reply = self.get(&lookup.path, &lookup.query, sources).await?;
        let selection = lookup.result.as_ref().or(declared.result.as_ref());
        Ok(self.report(
            lookup.rules().judge(&reply, sources)?,
            "lookup",
            &reply,
            selection,
            sources,
        ))
    }

    /// For a reply that proves an outcome. Only a success has the fields that `selection` names.
    fn report(
        &self,
        proof: Proof,
        from: &str,
        reply: &Reply,
        selection: Option<&Shape>,
        sources: &Value,
    ) -> Report {
        let status = reply.status;
        let (verdict, selection) = if proof == Proof::Committed {
            (Verdict::Committed { value: Value::Null, integrity: Integrity::Unchecked }, selection)
        } else {
            let message = format!("the API's {status} to the {from} shows that it was refused");
            (Verdict::Rejected { reason: Code::TargetRefused.because(message) }, None)
        };
        let result = match selection.filter(|_| reply.body.is_ok()) {
            Some(selection) => selection.fill(&reply.among(sources)).ok().flatten(),
            None => Some(reply.summary()),
        };
        let finding = Finding { verdict, evidence: json!({ "from": from, "status": status }) };
        Report { finding, result: Some(self.masked(result.unwrap_or_default())) }
    }

    fn masked(&self, mut result: Value) -> Value {
        self.connection.secrets.mask(&mut result);
        result
    }
}

fn sources(Operation { id, input, target, .. }: &Operation) -> Value {
    json!({ "input": input, "target": target, "operation": { "id": id } })
}

fn invalid(why: String) -> Reason {
    Code::InvalidRequest.because(why)
}

/// Keeps the code of what went wrong first, since reading has added nothing to it.
fn still_unknown(attempt: &Attempt, missing: &str) -> Reason {
    let (code, cause) = match attempt.reply.as_ref().map(|reply| &reply.verdict) {
        Some(Verdict::Unknown { reason }) => (reason.code, reason.message.as_str()),
        Some(_) => (Code::EvidenceMissing, "the API accepted it"),
        None => (Code::Interrupted, "the worker stopped, so the request may have been sent"),
    };
    code.because(format!("{cause}; {missing}"))
}
