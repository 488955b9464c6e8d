//! The counts that `nika:inspect` shows.

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::graph::State;
use crate::trace::Unit;

#[derive(Default)]
pub(super) struct Ledger {
    /// In the order that they started or ended. `None` is still running.
    tasks: IndexMap<String, Option<State>>,
    model_calls: u64,
    input_tokens: u64,
    output_tokens: u64,
}

impl Ledger {
    pub(super) fn start(&mut self, unit: &Unit) {
        self.note(unit, None);
    }

    pub(super) fn end(&mut self, unit: &Unit, state: State) {
        self.note(unit, Some(state));
    }

    pub(super) fn spend(&mut self, input: u64, output: u64) {
        self.model_calls += 1;
        self.input_tokens = self.input_tokens.saturating_add(input);
        self.output_tokens = self.output_tokens.saturating_add(output);
    }

    pub(super) fn cost(&self) -> Value {
        let Self { model_calls, input_tokens, output_tokens, .. } = self;
        json!({
            "model_calls": model_calls, "input_tokens": input_tokens, "output_tokens": output_tokens,
        })
    }

    pub(super) fn records(&self) -> Value {
        let record = |(id, state): (&String, &Option<State>)| json!({ "id": id, "status": state.map_or("running", State::as_str) });
        json!({ "tasks": Vec::from_iter(self.tasks.iter().map(record)) })
    }

    /// For a workflow of `total` tasks.
    pub(super) fn threads(&self, total: usize) -> Value {
        let completed = self.tasks.values().flatten().count();
        let (active, queued) = (self.tasks.len() - completed, total - self.tasks.len());
        json!({ "active": active, "queued": queued, "completed": completed })
    }

    fn note(&mut self, unit: &Unit, state: Option<State>) {
        if unit.iteration.is_none() {
            self.tasks.insert(unit.task.clone(), state);
        }
    }
}
