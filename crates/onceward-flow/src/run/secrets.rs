//! The secrets of a workflow and its children, all read before anything starts.

use std::collections::HashMap;
use std::path::PathBuf;

use onceward_sandbox::{Boundary, files};
use secrecy::ExposeSecret;
use serde_json::{Map, Value};

use super::Environment;
use super::mask::Masker;
use crate::Checked;
use crate::syntax::{Secret, SecretSource};

#[derive(Default)]
pub(super) struct Secrets {
    by_file: HashMap<PathBuf, Map<String, Value>>,
}

impl Secrets {
    /// Adds a sentence to `problems` for each that cannot be had.
    pub(super) fn load(
        checked: &Checked,
        boundary: &Boundary,
        environment: &Environment,
        problems: &mut Vec<String>,
    ) -> Self {
        let mut by_file = HashMap::<_, Map<_, _>>::new();
        for Checked { path, workflow, .. } in checked.with_descendants() {
            for (name, secret) in &workflow.secrets {
                match read(secret, boundary, environment) {
                    Ok(value) => {
                        by_file.entry(path.clone()).or_default().insert(name.clone(), value.into());
                    }
                    Err(why) => {
                        problems.push(format!("secret `{name}` of {}: {why}", path.display()))
                    }
                }
            }
        }
        Self { by_file }
    }

    pub(super) fn get(&self, checked: &Checked, name: &str) -> Option<&Value> {
        self.by_file.get(&checked.path)?.get(name)
    }

    pub(super) fn masker(&self) -> Masker {
        Masker::new(self.values())
    }

    /// Leaves alone those that `checked` lets into its outputs.
    pub(super) fn outputs_masker(&self, checked: &Checked) -> Masker {
        let released = checked.workflow.secrets.iter().filter_map(|(name, secret)| {
            secret.egress.iter().find(|egress| egress.to.value == "outputs")?;
            self.get(checked, name)?.as_str()
        });
        let released = Vec::from_iter(released);
        Masker::new(self.values().filter(|value| !released.contains(value)))
    }

    fn values(&self) -> impl Iterator<Item = &str> {
        self.by_file.values().flat_map(Map::values).filter_map(Value::as_str)
    }
}

/// `None` for a source that the run refuses by name.
fn read(
    secret: &Secret,
    boundary: &Boundary,
    environment: &Environment,
) -> Result<Option<String>, String> {
    let (value, place) = match &secret.source {
        SecretSource::Env { key } => {
            (environment(key).ok_or_else(|| format!("the variable {key} is not set"))?, key)
        }
        SecretSource::File { path } => {
            let path = &path.value;
            let text = files::read_secret(boundary, path);
            let text = text.map_err(|error| format!("cannot read {path}: {error}"))?;
            (text.expose_secret().to_owned(), path)
        }
        SecretSource::Vault | SecretSource::Invalid => return Ok(None),
    };
    if value.trim().is_empty() { Err(format!("{place} is empty")) } else { Ok(Some(value)) }
}
