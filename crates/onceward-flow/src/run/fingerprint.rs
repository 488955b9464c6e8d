//! How a resumed run tells whether a step is still the one that ran before.

use sha2::{Digest, Sha256};

use super::frame::Frame;
use super::scope::Names;
use crate::expr::Template;
use crate::syntax::{Task, TaskIndex};
use crate::trace::sha256;

/// Hashes of what a step is, and of the values that it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint {
    pub(super) definition: String,
    pub(super) input: String,
}

impl Frame {
    /// Covers the task as written, and what it takes from other files.
    pub(super) fn definition_hash(&self, index: TaskIndex, task: &Task) -> String {
        let mut definition = task.definition.clone();
        definition.sort_all_objects();
        let mut hash = Sha256::new_with_prefix(definition.to_string());
        let children = self.checked.children.get(&index).map(|child| child.with_descendants());
        let skills = self.checked.skills.get(&index).into_iter().flatten();
        let sources = children.into_iter().flatten().map(|child| &*child.source);
        for text in sources.chain(skills.map(|skill| skill.body.as_str())) {
            hash.update(sha256(text.replace("\r\n", "\n")));
        }
        hex::encode(hash.finalize())
    }

    /// Covers every value that goes into the verb. They are masked first, or the hash would let a
    /// weak secret be guessed.
    pub(super) fn input_hash(&self, task: &Task, names: Names<'_>) -> String {
        let mut hash = Sha256::new();
        let model = self.checked.workflow.model.as_ref().filter(|_| task.verb.asks_a_model());
        hash.update(model.and_then(Template::literal).unwrap_or_default());
        let templates = task.verb.templates().into_iter().chain(model);
        for expression in templates.flat_map(Template::expressions) {
            if let Ok(value) = expression.value.evaluate(&names) {
                hash.update(self.run.masker.value(&value).to_string());
            }
            hash.update("\n");
        }
        hex::encode(hash.finalize())
    }
}
