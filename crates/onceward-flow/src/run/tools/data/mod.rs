//! The builtins that only compute.

mod convert;
mod date;
mod hash;
#[cfg(test)]
mod tests;

use std::time::UNIX_EPOCH;

use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Builder;

pub(crate) use self::{convert::convert, date::date, hash::hash};
use crate::run::{Args, Failure, Step, parse_args};

/// Enough to mend a document by, and a bound on the result of one that is wrong throughout.
const MAX_VALIDATION_ERRORS: usize = 100;

pub(crate) async fn jq(step: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    struct Jq {
        expression: String,
        #[serde(default)]
        input: Value,
    }

    let Jq { expression, input } = parse_args("nika:jq", args)?;
    only_output(step, &expression, &input).await.map_err(|why| Failure::builtin("jq", 1, why))
}

/// The value that `program` gives. Several would make the result's shape depend on the data.
pub(crate) async fn only_output(
    step: &Step,
    program: &str,
    input: &Value,
) -> Result<Value, String> {
    let outputs = step.services().worker.jq(program, input, step.run_started()).await;
    let outputs = outputs.map_err(|error| {
        // The compiler quotes a piece of the program, and the mask knows only whole secrets.
        if step.mask(program) != program && crate::jq::compile(program).is_err() {
            return "the jq program, which holds a secret, does not compile".to_owned();
        }
        error.to_string()
    })?;
    match <[Value; 1]>::try_from(outputs) {
        Ok([only]) => Ok(only),
        Err(all) => Err(format!(
            "the jq program gave {} values, and must give one; `[ ... ]` collects them",
            all.len()
        )),
    }
}

pub(crate) async fn json_diff(_: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    struct Diff {
        before: Value,
        after: Value,
    }

    let Diff { before, after } = parse_args("nika:json_diff", args)?;
    Ok(json!(json_patch::diff(&before, &after)))
}

pub(crate) async fn json_merge_patch(_: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    struct Merge {
        target: Value,
        patch: Value,
    }

    let Merge { mut target, patch } = parse_args("nika:json_merge_patch", args)?;
    json_patch::merge(&mut target, &patch);
    Ok(target)
}

pub(crate) async fn validate(_: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    struct Validate {
        data: Value,
        schema: Value,
        format: Option<Format>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Format {
        Json,
        Yaml,
    }

    let Validate { data, schema, format } = parse_args("nika:validate", args)?;
    let validator = jsonschema::validator_for(&schema)
        .map_err(|why| Failure::builtin("validate", 1, format!("the schema is invalid: {why}")))?;
    let data = match (format, data) {
        (Some(Format::Yaml), Value::String(text)) => {
            convert::from_yaml(&text).map_err(|why| Failure::builtin("validate", 2, why))?
        }
        (_, data) => data,
    };
    let errors = validator.iter_errors(&data).take(MAX_VALIDATION_ERRORS).map(|error| {
        json!({ "path": error.instance_path().as_str(), "message": error.masked().to_string() })
    });
    let errors = Vec::from_iter(errors);
    Ok(json!({ "valid": errors.is_empty(), "errors": errors }))
}

pub(crate) async fn uuid(step: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    struct Wanted {
        version: Option<Version>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Version {
        V4,
        V7,
    }

    let Wanted { version } = parse_args("nika:uuid", args)?;
    let random @ [_, _, _, _, _, _, tail @ ..] = step.random().to_be_bytes();
    let builder = match version.unwrap_or(Version::V7) {
        Version::V4 => Builder::from_random_bytes(random),
        Version::V7 => {
            let millis = step.now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
            Builder::from_unix_timestamp_millis(millis.try_into().unwrap_or(u64::MAX), &tail)
        }
    };
    Ok(json!(builder.into_uuid()))
}
