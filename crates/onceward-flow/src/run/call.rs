//! One attempt: rendering a verb's fields, and handing them to what carries it out.

use onceward_sandbox::process;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::scope::Names;
use super::task::{Job, mismatch};
use super::{Args, Category, Failure, Step, agent, child, exec, infer, tools};
use crate::authority::untrusted_arguments;
use crate::builtin::Builtin;
use crate::expr::{Data, Template, bytes, to_text};
use crate::syntax::{Agent, Exec, Image, Infer, Invoke, Program, Target, Tool, Verb};
use crate::trace::{Event, Kind};

/// What a task does, in words that hold no value of the run.
pub(super) fn note(verb: &Verb) -> String {
    match verb {
        Verb::Exec(_) => "exec".to_owned(),
        Verb::Infer(_) => "infer".to_owned(),
        Verb::Agent(_) => "agent".to_owned(),
        Verb::Invoke(invoke) => match &invoke.target.value {
            Target::Tool(tool) => format!("invoke {tool}"),
            _ => "workflow".to_owned(),
        },
        Verb::Invalid => String::new(),
    }
}

/// Such a step takes none of the run's slots, so it cannot starve those that it waits for.
pub(super) fn only_waits(verb: &Verb) -> bool {
    let Verb::Invoke(invoke) = verb else { return false };
    tools::is_governed(verb)
        || matches!(
            invoke.target.value,
            Target::Workflow(_) | Target::Tool(Tool::Builtin(Builtin::Wait | Builtin::Prompt))
        )
}

impl Job<'_> {
    /// Only a child workflow heeds `halt`. Any other verb is stopped by dropping it.
    pub(super) async fn call(
        &self,
        step: &Step,
        names: Names<'_>,
        halt: &CancellationToken,
    ) -> Result<Value, Failure> {
        let invoked = |verb: &str| {
            let event = Event::about(Kind::VERB_INVOKED, step.unit()).fact("verb", verb);
            self.frame.record(event.fact("attempt", step.attempt()).fact("effect", verb == "exec"))
        };
        let (value, code) = match &self.task.verb {
            Verb::Exec(verb) => {
                let call = self.exec_call(step, verb, names)?;
                invoked("exec")?;
                (Box::pin(exec::run(step, call)).await?, "NIKA-TYPE-101")
            }
            Verb::Infer(verb) => {
                let call = self.infer_call(verb, names)?;
                invoked("infer")?;
                (Box::pin(infer::run(step, call)).await?, "NIKA-INFER-002")
            }
            Verb::Agent(verb) => {
                let call = self.agent_call(verb, names)?;
                invoked("agent")?;
                (Box::pin(agent::run(step, call)).await?, "NIKA-INFER-002")
            }
            Verb::Invoke(verb) => (self.invoke(step, verb, names, halt).await?, "NIKA-TYPE-101"),
            Verb::Invalid => return Err(unchecked()),
        };
        let value = self.frame.run.budget.admit(value)?;
        match self.task.returns.as_ref().map(|returns| returns.fit(&value)) {
            Some(Err(misfit)) => {
                let message = format!("the output misses `returns`: {misfit}");
                Err(Failure::new(code, Category::Validation, message))
            }
            _ => Ok(value),
        }
    }

    async fn invoke(
        &self,
        step: &Step,
        invoke: &Invoke,
        names: Names<'_>,
        halt: &CancellationToken,
    ) -> Result<Value, Failure> {
        let args = invoke.args.iter().map(|(name, data)| Ok((name.clone(), data.render(&names)?)));
        let args = args.collect::<Result<Args, Failure>>()?;
        if let Target::Tool(tool) = &invoke.target.value {
            return Box::pin(tools::call(step, tool, args)).await;
        }
        let workflow = self.frame.checked.children.get(&self.index).ok_or_else(unchecked)?;
        child::call(step, workflow, args, self.frame.resume.rerun(self.index), halt).await
    }

    fn exec_call(&self, step: &Step, verb: &Exec, names: Names<'_>) -> Result<exec::Call, Failure> {
        let program = match &verb.program {
            Program::Shell(line) => process::Program::Shell(line.render_text(&names)?),
            Program::Command(words) => {
                let words = words.iter().map(|word| word.render_text(&names));
                let words = words.collect::<Result<Vec<_>, _>>()?;
                for word in untrusted_arguments(self.task).iter().filter_map(|at| words.get(*at)) {
                    step.boundary().judge_untrusted_argument(word).enforce(step)?;
                }
                process::Program::Argv(words)
            }
        };
        let env =
            verb.env.iter().map(|(name, value)| Ok((name.clone(), value.render_text(&names)?)));
        let stdin = verb.stdin.as_ref().map(|stdin| {
            let value = stdin.render(&names)?;
            let text = || to_text(&value).map(|text| text.into_owned().into_bytes());
            bytes::from_value(&value).map_or_else(text, Ok)
        });
        Ok(exec::Call {
            program,
            cwd: text(verb.cwd.as_ref(), names)?,
            env: env.collect::<Result<_, Failure>>()?,
            stdin: stdin.transpose()?,
            capture: verb.capture,
            decode: verb.decode,
        })
    }

    fn infer_call(&self, verb: &Infer, names: Names<'_>) -> Result<infer::Call, Failure> {
        let vision = verb.vision.iter().map(|image| match image {
            Image::File(path) => path.render_text(&names).map(infer::Image::File),
            Image::Url(url) => url.render_text(&names).map(infer::Image::Url),
        });
        Ok(infer::Call {
            model: self.model(verb.model.as_ref(), names)?,
            prompt: verb.prompt.render_text(&names)?,
            system: text(verb.system.as_ref(), names)?,
            temperature: temperature(verb.temperature.as_ref(), names)?,
            max_tokens: count("max_tokens", verb.max_tokens.as_ref(), names)?,
            schema: self.schema(),
            thinking: verb.thinking,
            vision: vision.collect::<Result<_, _>>()?,
        })
    }

    fn agent_call(&self, verb: &Agent, names: Names<'_>) -> Result<agent::Call, Failure> {
        Ok(agent::Call {
            model: self.model(verb.model.as_ref(), names)?,
            prompt: verb.prompt.render_text(&names)?,
            system: text(verb.system.as_ref(), names)?,
            tools: verb.tools.iter().map(|glob| glob.value.clone()).collect(),
            skills: self.frame.checked.skills.get(&self.index).cloned().unwrap_or_default(),
            max_turns: count("max_turns", verb.max_turns.as_ref(), names)?,
            max_tokens_total: count("max_tokens_total", verb.max_tokens_total.as_ref(), names)?,
            temperature: temperature(verb.temperature.as_ref(), names)?,
            schema: self.schema(),
        })
    }

    /// A run with a task that has no model does not start.
    fn model(&self, own: Option<&Template>, names: Names<'_>) -> Result<String, Failure> {
        text(own.or(self.frame.checked.workflow.model.as_ref()), names)?.ok_or_else(unchecked)
    }

    fn schema(&self) -> Option<Value> {
        let written = self.task.verb.schema().map(|schema| schema.value.clone());
        written.or_else(|| self.task.returns.as_ref().map(|returns| returns.to_json_schema()))
    }
}

fn text(template: Option<&Template>, names: Names<'_>) -> Result<Option<String>, Failure> {
    Ok(template.map(|template| template.render_text(&names)).transpose()?)
}

fn count(field: &str, data: Option<&Data>, names: Names<'_>) -> Result<Option<u64>, Failure> {
    let Some(value) = data.map(|data| data.render(&names)).transpose()? else { return Ok(None) };
    let count = value.as_u64().filter(|count| *count > 0);
    count.map(Some).ok_or_else(|| mismatch(field, &value, "a whole number above 0"))
}

fn temperature(data: Option<&Data>, names: Names<'_>) -> Result<Option<f64>, Failure> {
    let Some(value) = data.map(|data| data.render(&names)).transpose()? else { return Ok(None) };
    let temperature = value.as_f64().filter(|it| (0.0..=2.0).contains(it));
    temperature.map(Some).ok_or_else(|| mismatch("temperature", &value, "one from 0 to 2"))
}

fn unchecked() -> Failure {
    Failure::new("NIKA-PARSE-019", Category::Internal, "the task is not complete")
}
