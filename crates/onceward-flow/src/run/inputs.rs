//! Giving a workflow's inputs their values.

use serde_json::{Map, Value};

use super::limits;
use crate::syntax::Workflow;

pub(super) struct Inputs {
    /// An optional input with no value is null.
    pub(super) values: Map<String, Value>,
    /// `given`, `default` or `absent`, for the trace.
    pub(super) origins: Map<String, Value>,
}

/// Text from a command line is JSON if it can be, unless only a string would fit the input.
pub(super) fn parse(workflow: &Workflow, name: &str, text: &str) -> Value {
    let fits = |value: &Value| workflow.inputs.get(name).is_some_and(|it| it.ty.fit(value).is_ok());
    let string = Value::from(text);
    match serde_json::from_str(text) {
        Ok(json) if fits(&json) || !fits(&string) => json,
        _ => string,
    }
}

pub(super) fn bind(
    workflow: &Workflow,
    mut given: Map<String, Value>,
) -> Result<Inputs, Vec<String>> {
    let (mut values, mut origins, mut problems) = (Map::new(), Map::new(), Vec::new());
    for (name, input) in &workflow.inputs {
        let (value, origin) = match (given.remove(name), &input.default) {
            (Some(value), _) => {
                let misfit = input.ty.fit(&value).err().map(|misfit| misfit.to_string());
                let problem = limits::check_size(&value).err().map(|it| it.message).or(misfit);
                problems.extend(problem.map(|why| format!("input `{name}`: {why}")));
                (value, "given")
            }
            (None, Some(default)) => (default.value.clone(), "default"),
            (None, None) => {
                problems.extend(input.required.then(|| format!("input `{name}` is required")));
                (Value::Null, "absent")
            }
        };
        values.insert(name.clone(), value);
        origins.insert(name.clone(), origin.into());
    }
    let declared = Vec::from_iter(workflow.inputs.keys().map(String::as_str)).join(", ");
    let declared = if declared.is_empty() { "none" } else { &declared };
    problems.extend(
        given.keys().map(|name| format!("there is no input `{name}` (it has: {declared})")),
    );
    if problems.is_empty() { Ok(Inputs { values, origins }) } else { Err(problems) }
}
