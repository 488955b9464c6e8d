//! Governed steps: `mcp:onceward/<operation>` proposes an operation, and waits for its outcome.
//!
//! A step's idempotency key is the same on every attempt and after a resume, so a repeat attaches to
//! the operation that the first try made. Until the outcome is known, nothing treats it as failed.

use async_trait::async_trait;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::{Args, Category, Failure, Standing, Step};
use crate::trace::sha256;

pub(super) const INTENDED: &str = "operation_intended";
const PROPOSED: &str = "operation_proposed";

/// An Onceward server, as one identity sees it.
#[async_trait]
pub trait Governor: Send + Sync {
    /// The identity's name. Idempotency keys are its own.
    async fn caller(&self) -> Result<String, Setback>;

    async fn offers(&self) -> Result<Vec<Offer>, Setback>;

    /// The operation that `key` names, which is made now if there is none.
    async fn propose(
        &self,
        operation: &str,
        arguments: Map<String, Value>,
        key: &str,
    ) -> Result<Uuid, Setback>;

    /// Waits until the operation is done. `say` tells a person what it waits for.
    async fn outcome(
        &self,
        id: Uuid,
        say: &(dyn for<'a> Fn(&'a str) + Sync),
    ) -> Result<Value, Setback>;
}

/// A type of operation that the identity's grants name.
pub struct Offer {
    /// What follows `mcp:onceward/`.
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Value,
}

#[derive(Debug, thiserror::Error)]
pub enum Setback {
    /// This request stored nothing. That says nothing about an earlier one.
    #[error("{message}")]
    NotTaken { message: String, transient: bool },
    /// There is no such operation, and these arguments make none.
    #[error("{0}")]
    Invalid(String),
    /// It did not happen, and will not. `reason` is the server's code.
    #[error("{reason}: {message}")]
    Refused { reason: String, message: String },
    #[error("{0}")]
    Unknown(String),
}

pub(crate) async fn call(step: &Step, operation: &str, args: Args) -> Result<Value, Failure> {
    carry_out(step, operation, args, key(step, "")).await
}

/// A model may make several calls in one step, in any order. Identical ones are one operation.
pub(crate) async fn call_by_model(
    step: &Step,
    operation: &str,
    args: Args,
) -> Result<Value, Failure> {
    let call = serde_json_canonicalizer::to_string(&(operation, &args));
    let key = key(step, &call.map_err(Failure::bad_arguments)?);
    carry_out(step, operation, args, key).await
}

pub(crate) async fn offers(step: &Step) -> Result<Vec<Offer>, Failure> {
    Ok(governor(step)?.offers().await?)
}

fn key(step: &Step, call: &str) -> String {
    let digest = sha256(format!("{}\n{call}", step.path()));
    format!("run:{}:{digest:.32}", step.run_id())
}

fn governor(step: &Step) -> Result<&dyn Governor, Failure> {
    let absent = |why: &String| Setback::NotTaken { message: why.clone(), transient: false }.into();
    step.services().governor.as_deref().map_err(absent)
}

async fn carry_out(step: &Step, name: &str, args: Args, key: String) -> Result<Value, Failure> {
    let outcome = async {
        let id = propose(step, name, args, &key).await?;
        step.if_cut_short(Some(cut_short(&format!("operation {id} goes on")).about(id)));
        step.event(PROPOSED, json!({ "operation_id": id, "idempotency_key": key }))?;
        let outcome = governor(step)?.outcome(id, &|text| step.say(text)).await;
        outcome.map_err(|setback| Failure::from(setback).about(id))
    };
    let outcome = outcome.await;
    step.if_cut_short(None);
    outcome
}

async fn propose(step: &Step, name: &str, args: Args, key: &str) -> Result<Uuid, Failure> {
    let governor = governor(step)?;
    let earlier = step.earlier(INTENDED);
    let failure = |setback| match setback {
        Setback::NotTaken { message, .. } if !earlier.is_empty() => {
            unknown(format!("this step may have proposed before the run was resumed; {message}"))
        }
        other => other.into(),
    };
    let in_doubt = || step.if_cut_short(Some(cut_short("its proposal may have arrived")));
    if !earlier.is_empty() {
        in_doubt();
    }

    let caller = governor.caller().await.map_err(failure)?;
    let mut callers = earlier.iter().filter_map(|event| event.get("caller")?.as_str());
    if let Some(first) = callers.find(|first| *first != step.mask(&caller)) {
        return Err(unknown(format!(
            "this step may have proposed as {first}, and as {caller} it would make a second \
             operation; resume with the first identity's token"
        )));
    }
    step.event(INTENDED, json!({ "caller": caller, "idempotency_key": key }))?;
    in_doubt();
    governor.propose(name, args, key).await.map_err(failure)
}

fn cut_short(standing: &str) -> Failure {
    unknown(format!("the step was cut short, but {standing}; resume the run to attach to it"))
}

fn unknown(message: String) -> Failure {
    Failure::new("NIKA-ONCEWARD-002", Category::Tool, message).standing(Standing::Unknown)
}

impl From<Setback> for Failure {
    fn from(setback: Setback) -> Self {
        let message = setback.to_string();
        match setback {
            Setback::NotTaken { transient, .. } => {
                Self::new("NIKA-MCP-001", Category::Tool, message).transient(transient)
            }
            Setback::Invalid(_) => Self::bad_arguments(message),
            Setback::Refused { reason, .. } => {
                Self::new("NIKA-ONCEWARD-001", Category::Tool, message)
                    .details(json!({ "reason": reason }))
            }
            Setback::Unknown(_) => unknown(message),
        }
    }
}

impl Failure {
    fn about(mut self, operation: Uuid) -> Self {
        let details = self.details.get_or_insert_with(|| json!({}).into());
        if let Some(details) = details.as_object_mut() {
            details.insert("operation_id".into(), json!(operation));
        }
        self
    }
}
