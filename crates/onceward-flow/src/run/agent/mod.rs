//! The `agent` verb: a model that calls tools until it has an answer.

mod builtins;
#[cfg(test)]
mod tests;
mod toolbox;

use std::sync::Arc;

use onceward_sandbox::model::{Ending, Reply, Request, ToolCall, ToolResult, Turn};
use serde_json::{Value, json};

use self::toolbox::{Offer, Toolbox};
use super::model::{answer, ask, fit, parse, provider_failure};
use super::{Category, Failure, Step};
use crate::check::Skill;
use crate::expr::bytes;

const DEFAULT_TURNS: u64 = 10;
const MAX_CALLS_PER_TURN: usize = 128;
/// How much of one tool's result the model is shown.
const MAX_RESULT_BYTES: usize = 256 << 10;
/// Once less than this is left of the budget, a turn may write only what is left. A larger limit
/// could pass the model's own, and be refused.
const LOW_BUDGET_TOKENS: u64 = 8192;

/// The verb's fields, rendered.
#[derive(Default)]
pub(crate) struct Call {
    pub(crate) model: String,
    pub(crate) prompt: String,
    pub(crate) system: Option<String>,
    /// Globs, in the order written.
    pub(crate) tools: Vec<String>,
    pub(crate) skills: Vec<Arc<Skill>>,
    pub(crate) max_turns: Option<u64>,
    pub(crate) max_tokens_total: Option<u64>,
    pub(crate) temperature: Option<f64>,
    /// The verb's `schema`, or the task's `returns` as one.
    pub(crate) schema: Option<Value>,
}

struct Agent<'a> {
    step: &'a Step,
    toolbox: Toolbox,
    request: Request,
    budget: Option<u64>,
    spent: u64,
    last_text: String,
}

pub(crate) async fn run(step: &Step, call: Call) -> Result<Value, Failure> {
    let toolbox = Toolbox::gather(step, &call.tools, call.schema.as_ref()).await?;
    let skills = call.skills.iter().map(|skill| {
        format!("# Skill: {}\n{}\n\n{}", skill.name, skill.description, skill.body.trim())
    });
    let request = Request {
        model: call.model,
        system: call.system.into_iter().chain(skills).reduce(|all, next| all + "\n\n" + &next),
        prompt: call.prompt,
        tools: toolbox.tools(),
        temperature: call.temperature,
        schema: call.schema,
        ..Request::default()
    };
    let budget = call.max_tokens_total;
    let mut agent = Agent { step, toolbox, request, budget, spent: 0, last_text: String::new() };
    let turns = call.max_turns.unwrap_or(DEFAULT_TURNS);
    for _ in 0..turns {
        if let Some(output) = agent.turn().await? {
            return Ok(output);
        }
    }
    Err(agent.exhausted("NIKA-AGENT-001", format!("the agent had no answer after {turns} turns")))
}

impl Agent<'_> {
    /// Asks the model, and runs the tools that it calls. Gives the output once there is one.
    async fn turn(&mut self) -> Result<Option<Value>, Failure> {
        let reply = self.ask().await?;
        if reply.ending == Ending::OutOfTokens {
            self.require_budget()?;
        }
        if reply.calls.is_empty() {
            return answer(&reply, self.request.schema.as_ref()).map(Some);
        }
        if reply.ending == Ending::OutOfTokens {
            return Err(provider_failure(
                "the model ran into its limit on tokens while calling a tool",
            ));
        }
        if reply.calls.len() > MAX_CALLS_PER_TURN {
            return Err(provider_failure(format!(
                "the model made over {MAX_CALLS_PER_TURN} calls at once"
            )));
        }
        // One call outside the list stops them all.
        let offers = reply.calls.iter().map(|call| self.toolbox.find(self.step, &call.name));
        let offers = offers.collect::<Result<Vec<_>, _>>()?;

        let mut results = Vec::new();
        for (call, offer) in reply.calls.iter().zip(offers) {
            let outcome = match offer.is_done() {
                true => match self.finish(offer, call) {
                    Ok(output) => return Ok(Some(output)),
                    failed => failed,
                },
                false => {
                    self.require_budget()?;
                    offer.call(self.step, call.arguments.clone()).await
                }
            };
            results.push(self.report(call, outcome)?);
        }
        self.require_budget()?;
        self.request.turns.push(Turn { reply, results });
        Ok(None)
    }

    async fn ask(&mut self) -> Result<Reply, Failure> {
        let left = self.budget.map(|budget| budget.saturating_sub(self.spent));
        self.request.max_tokens = left.filter(|&left| left < LOW_BUDGET_TOKENS);
        let reply = ask(self.step, &self.request).await?;
        if !reply.text.trim().is_empty() {
            self.last_text.clone_from(&reply.text);
        }
        match reply.usage {
            Some(usage) => {
                let tokens = usage.input_tokens.saturating_add(usage.output_tokens);
                self.spent = self.spent.saturating_add(tokens);
            }
            None if self.budget.is_some() => {
                let why = "the provider reports no usage, so `max_tokens_total` cannot be kept";
                return Err(self.exhausted("NIKA-AGENT-005", why.into()));
            }
            None => {}
        }
        Ok(reply)
    }

    /// `nika:done`. Without a `result`, the model's last words are the answer.
    fn finish(&self, done: &Offer, call: &ToolCall) -> Result<Value, Failure> {
        let mut arguments = done.admit_done(self.step, call.arguments.clone())?;
        match (arguments.remove("result"), &self.request.schema) {
            (Some(result), None) => Ok(result),
            (Some(result), Some(schema)) => fit(result, schema),
            (None, None) => Ok(self.last_text.as_str().into()),
            (None, Some(schema)) => parse(&self.last_text, schema),
        }
    }

    /// What the model is told of a call. It never hears of a refusal, which it would only try to
    /// get around, nor of an unknown outcome, which it would try again.
    fn report(
        &self,
        call: &ToolCall,
        outcome: Result<Value, Failure>,
    ) -> Result<ToolResult, Failure> {
        let is_error = outcome.is_err();
        let text = match outcome {
            Err(failure) if failure.is_final() || failure.category == Category::Security => {
                return Err(failure);
            }
            Err(Failure { code, message, details, .. }) => {
                json!({ "error": code, "message": message, "details": details }).to_string()
            }
            Ok(Value::String(text)) if !text.is_empty() => text,
            // In base64 a secret would pass unmasked.
            Ok(value) if bytes::is_bytes(&value) => "(binary data, which is not shown)".to_owned(),
            Ok(value) => value.to_string(),
        };
        let mut text = self.step.mask(&text);
        if text.len() > MAX_RESULT_BYTES {
            let note = format!("\n(cut short: the whole has {} bytes)", text.len());
            text.truncate(text.floor_char_boundary(MAX_RESULT_BYTES));
            text.push_str(&note);
        }
        Ok(ToolResult { call_id: call.id.clone(), text, is_error })
    }

    fn require_budget(&self) -> Result<(), Failure> {
        let Some(budget) = self.budget.filter(|&budget| self.spent >= budget) else {
            return Ok(());
        };
        let why = format!("the agent had no answer after {} of its {budget} tokens", self.spent);
        Err(self.exhausted("NIKA-AGENT-002", why))
    }

    fn exhausted(&self, code: &str, why: String) -> Failure {
        Failure::new(code, Category::Budget, why)
            .details(json!({ "partial_output": self.last_text }))
    }
}
