//! `nika:prompt`: asking a person. An answer is bound to the step, and to the hash of what was shown.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::run::{Args, Category, Failure, Standing, Step, parse_args};
use crate::trace::{Event, Kind, sha256};

/// More than this wears a reviewer down.
const MAX_QUESTIONS: usize = 5;
/// A question is shown whole or not at all.
const MAX_MESSAGE_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
struct Question {
    message: String,
    #[serde(default)]
    mode: Mode,
    #[serde(default)]
    choices: Vec<String>,
    default: Option<Value>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Confirm,
    Input,
    Choice,
}

pub(super) async fn prompt(step: &Step, args: Args) -> Result<Value, Failure> {
    let question: Question = parse_args("nika:prompt", args)?;
    question.validate()?;
    let (frame, path) = (step.frame(), step.path());
    let (message, hint) = (step.mask(&question.message), step.mask(&question.hint()));
    let shown = sha256(json!([message, question.mode, hint]).to_string());
    admit(step, &shown)?;
    let event = |kind| Event::about(kind, step.unit()).fact("shown_sha256", shown.as_str());

    let (answer, source) = if let Some(text) = frame.run.answers.get(&path) {
        (given(step, &question, &shown, text)?, "flag")
    } else {
        frame.record(event(Kind::APPROVAL_REQUESTED).field("message", message.as_str()))?;
        match (ask(step, &question, &message, &hint).await, &question.default) {
            (Some(answer), _) => (answer, "terminal"),
            (None, Some(default)) => (default.clone(), "default"),
            (None, None) => {
                let why = format!(
                    "nobody is here to answer; resume with `--answer {path}=…` {hint}: {message}"
                );
                return Err(Failure::builtin("prompt", 1, why).standing(Standing::Waiting));
            }
        }
    };
    let decision = answer.as_bool().map_or("answered", |yes| if yes { "allow" } else { "deny" });
    let decided = event(Kind::APPROVAL_DECIDED).fact("decision", decision).fact("source", source);
    frame.record(decided.field("message", message).field("answer", answer.clone()))?;
    frame.sync().map(|()| answer)
}

fn admit(step: &Step, shown: &str) -> Result<(), Failure> {
    let mut questions = step.frame().run.questions.lock();
    if questions.len() >= MAX_QUESTIONS && !questions.contains(shown) {
        return Err(refusal(format!("a run may ask at most {MAX_QUESTIONS} different questions")));
    }
    questions.insert(shown.to_owned());
    Ok(())
}

/// An answer from the command line is to the question that the run had stopped at.
fn given(step: &Step, question: &Question, shown: &str, text: &str) -> Result<Value, Failure> {
    let asked = step.earlier(Kind::APPROVAL_REQUESTED).pop();
    if asked.is_some_and(|asked| asked.get("shown_sha256").and_then(Value::as_str) != Some(shown)) {
        let why = "the question has changed since it was shown; resume without --answer to see it";
        return Err(refusal(why.to_owned()));
    }
    let unfit =
        || Failure::builtin("prompt", 2, format!("the answer must be one of {}", question.hint()));
    question.read(text).ok_or_else(unfit)
}

async fn ask(step: &Step, question: &Question, message: &str, hint: &str) -> Option<Value> {
    let run = &step.frame().run;
    let _one_at_a_time = run.attention.lock().await;
    loop {
        let line = run.console.ask(&step.path(), message, hint).await?;
        match (line.trim(), &question.default) {
            ("", Some(default)) => return Some(default.clone()),
            ("", None) if question.mode == Mode::Confirm => return Some(false.into()),
            _ => {}
        }
        if let Some(answer) = question.read(&line) {
            return Some(answer);
        }
    }
}

fn refusal(message: String) -> Failure {
    Failure::new("NIKA-SEC-010", Category::Security, message)
}

impl Question {
    fn validate(&self) -> Result<(), Failure> {
        let why = match (self.mode, &self.default) {
            _ if self.message.len() + self.hint().len() > MAX_MESSAGE_BYTES => {
                "the question is longer than 64 KiB"
            }
            (Mode::Choice, _) if self.choices.is_empty() => "there are no `choices`",
            (Mode::Choice, Some(default))
                if !self.choices.iter().any(|choice| default == choice) =>
            {
                "the default is not among the choices"
            }
            (Mode::Confirm, Some(default)) if !default.is_boolean() => {
                "the default must be a boolean"
            }
            (Mode::Input, Some(default)) if !default.is_string() => "the default must be a string",
            _ => return Ok(()),
        };
        Err(Failure::builtin("prompt", 2, why))
    }

    fn hint(&self) -> String {
        let options = match self.mode {
            Mode::Confirm => "yes/no".to_owned(),
            Mode::Input => "text".to_owned(),
            Mode::Choice => self.choices.join("/"),
        };
        match &self.default {
            Some(Value::Bool(yes)) => {
                format!("[{options}, default {}]", if *yes { "yes" } else { "no" })
            }
            Some(default) => format!("[{options}, default {default}]"),
            None => format!("[{options}]"),
        }
    }

    fn read(&self, text: &str) -> Option<Value> {
        match self.mode {
            Mode::Confirm => match text.trim().to_ascii_lowercase().as_str() {
                "y" | "yes" | "true" => Some(true.into()),
                "n" | "no" | "false" => Some(false.into()),
                _ => None,
            },
            Mode::Input => Some(text.into()),
            Mode::Choice => {
                self.choices.iter().find(|it| *it == text.trim()).map(|it| it.as_str().into())
            }
        }
    }
}
