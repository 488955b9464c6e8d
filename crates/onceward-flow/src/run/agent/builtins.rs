//! What a model is told of each builtin.

use serde_json::{Value, json};

use super::toolbox::Offer;
use crate::builtin::signature::{Expect, Signature};
use crate::builtin::{Builtin, RUNNABLE_FETCH_MODES};

/// Arguments that are of no use to a model, or that do not run.
const HIDDEN: [&str; 5] = ["binary", "channel", "create_dirs", "selector", "traverse"];

pub(super) fn offers(answer: Option<&Value>) -> Vec<Offer> {
    let offer = |&builtin: &Builtin| {
        let schema = match (builtin, answer) {
            (Builtin::Done, Some(answer)) => object(json!({ "result": answer }), vec!["result"]),
            _ => schema(builtin),
        };
        Some(Offer::new(builtin.id().to_owned(), describe(builtin)?.to_owned(), schema))
    };
    Builtin::ALL.iter().filter_map(offer).collect()
}

/// `None` if it cannot run.
fn describe(builtin: Builtin) -> Option<&'static str> {
    use Builtin::*;
    Some(match builtin {
        Assert => "Fails unless the condition is true.",
        Convert => "Converts data from one format to another.",
        Date => {
            "Works with ISO 8601 times. `add` and `subtract` take base and duration (such as 90m); \
             `format` and `parse` take input and a strftime format; `diff` takes start, end and unit."
        }
        Done => "Ends the task, with `result` as its answer.",
        Edit => "Replaces literal text in a file: every occurrence, or the first `count`.",
        Emit => "Records a named event.",
        Fetch => "Makes an HTTP request. Mode `jq` applies the program in `jq` to a JSON response.",
        Glob => "Lists the files that match a pattern such as `src/**/*.md`.",
        Grep => {
            "Finds the lines that match a regular expression, in a file or beneath a directory."
        }
        Hash => "Hashes `content`, or signs or verifies it with Ed25519.",
        Inspect => "Shows the state of this run.",
        Jq => "Applies a jq program to a JSON value.",
        JsonDiff => "Gives the JSON Patch from one value to another.",
        JsonMergePatch => "Applies a JSON Merge Patch.",
        Log => "Writes a line to the run's log.",
        Notify => "Posts `message` to the webhook whose URL is `target`.",
        Prompt => "Asks the person who is watching the run.",
        Read => "Reads a text file.",
        RemoveFile => "Removes a file.",
        Uuid => "Makes a UUID.",
        Validate => "Checks data against a JSON Schema.",
        Wait => "Waits for a duration such as 30s, or until an RFC 3339 time.",
        Write => "Writes a file, and makes its directories.",
        Chart | Compose | Decide | ImageCompose | ImageFx | ImageGenerate | TtsGenerate => {
            return None;
        }
    })
}

fn schema(builtin: Builtin) -> Value {
    let Signature { required, optional } = builtin.signature();
    let shown = required.iter().chain(optional).filter(|(name, _)| !HIDDEN.contains(name));
    let properties = shown.map(|&(name, expect)| match (builtin, name) {
        (Builtin::Fetch, "mode") => (name, property(Expect::OneOf(&RUNNABLE_FETCH_MODES))),
        _ => (name, property(expect)),
    });
    object(properties.collect(), required.iter().map(|(name, _)| *name).collect())
}

fn object(properties: Value, required: Vec<&str>) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

fn property(expect: Expect) -> Value {
    match expect {
        Expect::Any => json!({ "description": "Any JSON value." }),
        Expect::Text | Expect::Duration | Expect::Timestamp | Expect::Jq => {
            json!({ "type": "string" })
        }
        Expect::Bool => json!({ "type": "boolean" }),
        Expect::Count => json!({ "type": "integer" }),
        Expect::Map => json!({ "type": "object" }),
        Expect::List => json!({ "type": "array", "items": {} }),
        Expect::OneOf(words) => json!({ "type": "string", "enum": words }),
    }
}
