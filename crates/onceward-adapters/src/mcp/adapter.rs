//! One MCP server's enrolled tools, as the runtime sees them.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use onceward_core::{
    Code, Digest, Reason, Uuid,
    operation::{Attempt, Change, Draft, Operation, Plan, Report},
    template::Template,
};
use onceward_runtime::{
    Adapter, Claim, Reading, Subject,
    checkup::{Brief, Findings},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    Listing, Server, Tool,
    link::Fault,
    verdict::{self, Judge},
};
use crate::slot;

/// What an enrollment says of its tools.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    pub read_only: bool,
    /// The owner's word that a tool which reports an error has done nothing.
    pub errors_change_nothing: bool,
    pub slot: Option<Template>,
}

/// Starts nothing and sends nothing. `name` tells the connection from every other.
pub fn connect(name: String, server: Arc<Server>, tools: Vec<Tool>) -> impl Adapter {
    let tools = tools.into_iter().map(|tool| {
        let pin = tool.pin.as_ref().map(|pin| pin.digest());
        (tool.operation(), Pinned { name: tool.name, pin })
    });
    McpAdapter { name, server, tools: tools.collect() }
}

struct McpAdapter {
    name: String,
    server: Arc<Server>,
    /// By type of operation.
    tools: BTreeMap<String, Pinned>,
}

struct Pinned {
    name: String,
    pin: Option<Digest>,
}

impl Pinned {
    fn check_against(&self, listing: &Listing) -> Result<(), Reason> {
        let how = match listing.get(&self.name) {
            Some(live) if Some(live.definition.digest()) == self.pin => return Ok(()),
            Some(_) => "differs from its pin in description or schema",
            None => "is no longer listed by its server",
        };
        Err(Code::ToolChanged.because(format!("the tool {} {how}", self.name)))
    }
}

impl McpAdapter {
    fn tool(&self, kind: &str) -> Result<&Pinned, Reason> {
        match self.tools.get(kind) {
            Some(tool) if tool.pin.is_some() => Ok(tool),
            _ => Err(Code::ToolNotPinned
                .because(format!("{kind} has no pin: its server was down when the node started"))),
        }
    }

    /// Calls only on a session whose own listing matches the pin, since the server may have been
    /// restarted since [`Adapter::read`].
    async fn call(&self, claim: &Claim) -> Result<Report, String> {
        let live = self.server.last_sight().ok_or("the server has not been reached")??;
        let tool = self.tool(&claim.operation().operation);
        tool.and_then(|tool| tool.check_against(&live.tools)).map_err(|why| why.message)?;
        let Attempt { request, guards, .. } = claim.attempt();
        let params = serde_json::from_str(request).map_err(|_| "the stored call is unreadable")?;
        let judge = Judge {
            errors_change_nothing: options(guards).errors_change_nothing,
            has_handshake: live.session.has_handshake(),
        };
        let mut report = judge.report(live.session.call(params).await);
        report.result.iter_mut().for_each(|result| self.server.secrets.mask(result));
        Ok(report)
    }
}

fn options(written: &Value) -> Options {
    Options::deserialize(written).unwrap_or_default()
}

#[async_trait]
impl Adapter for McpAdapter {
    fn endpoint(&self) -> &str {
        &self.server.endpoint
    }

    fn address(&self, subject: Subject<'_>) -> String {
        let call = || json!([subject.kind, Digest::of("onceward/arguments/v1", &subject.input)]);
        slot::of(&self.name, subject, call)
    }

    async fn read(&self, subject: Subject<'_>) -> Result<Reading, Reason> {
        let tool = self.tool(subject.kind)?;
        let sight = timeout(self.server.patience, self.server.look()).await;
        let live = sight.unwrap_or_else(|_| Err(Fault::Timeout.to_string())).map_err(|why| {
            Code::TargetUnavailable.because(format!("the server's tools cannot be listed: {why}"))
        })?;
        tool.check_against(&live.tools)?;
        Ok(Reading {
            slot: self.address(subject),
            value: Value::Null,
            native: json!({}),
            rollout: None,
            private: Box::new(()),
        })
    }

    fn plan(&self, operation: &Operation, written: &Value, _: &Reading) -> Result<Plan, Reason> {
        let Pinned { name, pin } = self.tool(&operation.operation)?;
        let baseline = [
            ("definition".into(), json!(pin)),
            ("errorsChangeNothing".into(), options(written).errors_change_nothing.into()),
        ];
        Ok(Plan {
            baseline: baseline.into_iter().collect(),
            change: Change { before: Value::Null, after: Value::Null },
            endpoint: self.endpoint().into(),
            request: json!({ "name": name, "arguments": operation.input }),
        })
    }

    async fn prepare(
        &self,
        _: &Operation,
        plan: &Plan,
        _: &Reading,
        id: Uuid,
    ) -> Result<Draft, Reason> {
        Ok(Draft { id, guards: json!(plan.baseline), request: plan.request.to_string() })
    }

    async fn send(&self, claim: Claim) -> Report {
        let unsent = |why| verdict::of_fault(&Fault::NotSent(why)).into();
        self.call(&claim).await.unwrap_or_else(unsent)
    }

    async fn reconcile(&self, _: &Operation, attempt: &Attempt) -> Report {
        verdict::of_history(attempt).into()
    }

    async fn examine(&self, _: &Brief<'_>, findings: &mut Findings) {
        let listing = match self.server.tools().await {
            Ok(listing) => listing,
            Err(why) => {
                return findings
                    .failed("connection", format!("the server's tools cannot be listed: {why}"));
            }
        };
        findings.passed("connection", "the server lists its tools");
        for (operation, tool) in &self.tools {
            match tool.check_against(&listing) {
                Ok(()) => findings.passed("pin", format!("{operation} matches its pin")),
                Err(_) if tool.pin.is_none() && listing.contains_key(&tool.name) => findings
                    .warning(
                        "pin",
                        format!("{operation} has no pin; the next start accepts it as it then is"),
                    ),
                Err(why) => {
                    findings.failed("pin", format!("{}; see `onceward tools`", why.message))
                }
            }
        }
        findings.unchecked("rights", "whether a call would succeed, since no tool was called");
    }
}
