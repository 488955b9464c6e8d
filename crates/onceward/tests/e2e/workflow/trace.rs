//! A finished run, as its trace tells it.

use serde_json::Value;

use crate::harness::Output;

#[derive(Debug)]
pub(super) struct Trace {
    /// Each is one flat object: its `kind` and its fields.
    pub(super) events: Vec<Value>,
    /// All that the program printed.
    pub(super) printed: String,
}

impl Trace {
    /// From the output of `onceward run --json`.
    pub(super) fn of(output: &Output) -> Self {
        let flatten = |line| {
            let event: Value = serde_json::from_str(line).unwrap();
            let fields = event["fields"].as_array().into_iter().flatten();
            let fields =
                fields.map(|field| (field["key"].as_str().unwrap(), field["value"].clone()));
            Value::from_iter([("kind", event["kind"].clone())].into_iter().chain(fields))
        };
        Self {
            events: output.stdout.lines().map(flatten).collect(),
            printed: format!("{}{}", output.stdout, output.stderr),
        }
    }

    /// What the last outcome of `task` has under `key`.
    #[track_caller]
    fn outcome(&self, task: &str, key: &str) -> Value {
        let mut events = self.events.iter().filter(|event| event["task"] == task).rev();
        let Some(outcome) = events.find_map(|event| event["outcome"].as_str()) else {
            panic!("no outcome for `{task}`:\n{}", self.printed)
        };
        let outcome: Value = serde_json::from_str(outcome).unwrap();
        outcome["payload"].get(key).unwrap_or_else(|| panic!("{task}: {outcome}")).clone()
    }

    #[track_caller]
    pub(super) fn output(&self, task: &str) -> Value {
        self.outcome(task, "value")
    }

    /// The error of `task`, which must have failed with `NIKA-{code}`.
    #[track_caller]
    pub(super) fn error(&self, task: &str, code: &str) -> Value {
        let error = self.outcome(task, "error");
        assert_eq!(error["code"], format!("NIKA-{code}"), "{task}: {error}");
        error
    }

    #[track_caller]
    pub(super) fn message(&self, task: &str, code: &str) -> String {
        self.error(task, code)["message"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub(super) fn assert_failed(&self, task: &str, code: &str, words: &str) {
        let message = self.message(task, code);
        assert!(message.contains(words), "{task}: {message}");
    }
}
