//! What a model is told of each builtin.

use serde_json::{Map, Value, json};

use super::toolbox::Offer;
use crate::builtin::Builtin;

pub(super) fn offers(answer: Option<&Value>) -> Vec<Offer> {
    let offer = |&builtin: &Builtin| {
        let (description, arguments) = describe(builtin)?;
        let mut schema = schema(arguments);
        if let (Builtin::Done, Some(answer)) = (builtin, answer) {
            schema = json!({ "type": "object", "properties": { "result": answer }, "required": ["result"] });
        }
        Some(Offer::new(builtin.id().to_owned(), description.to_owned(), schema))
    };
    Builtin::ALL.iter().filter_map(offer).collect()
}

/// What it does, and its arguments as [`schema`] reads them. `None` if it cannot run.
fn describe(builtin: Builtin) -> Option<(&'static str, &'static str)> {
    use Builtin::*;
    Some(match builtin {
        Assert => ("Fails unless the condition is true.", "condition:boolean message?"),
        Convert => (
            "Converts data from one format to another.",
            "input:any from:json|yaml|toml|csv to:json|yaml|toml|csv has_header?:boolean",
        ),
        Date => (
            "Works with ISO 8601 times. `add` and `subtract` take base and duration (such as 90m); \
             `format` and `parse` take input and a strftime format; `diff` takes start, end and unit.",
            "op:now|add|subtract|format|parse|diff tz? base? duration? input? format? start? end? unit?",
        ),
        Done => ("Ends the task, with `result` as its answer.", "result?:any"),
        Edit => (
            "Replaces literal text in a file: every occurrence, or the first `count`.",
            "path find replace count?:integer",
        ),
        Emit => ("Records a named event.", "event_type payload?:any"),
        Fetch => (
            "Makes an HTTP request. Mode `jq` applies the program in `jq` to a JSON response.",
            "url method?:GET|HEAD|POST|PUT|PATCH|DELETE headers?:object body?:any \
             mode?:markdown|text|raw|jq jq?",
        ),
        Glob => ("Lists the files that match a pattern such as `src/**/*.md`.", "pattern exclude?"),
        Grep => (
            "Finds the lines that match a regular expression, in a file or beneath a directory.",
            "pattern path case_insensitive?:boolean",
        ),
        Hash => ("Hashes text.", "content algo?:blake3|sha256|sha512 encoding?:hex|base64"),
        Inspect => ("Shows the state of this run.", "view:cost|records|dag_info|threads"),
        Jq => ("Applies a jq program to a JSON value.", "expression input:any"),
        JsonDiff => ("Gives the JSON Patch from one value to another.", "before:any after:any"),
        JsonMergePatch => ("Applies a JSON Merge Patch.", "target:any patch:any"),
        Log => {
            ("Writes a line to the run's log.", "message level?:debug|info|warn|error data?:any")
        }
        Notify => {
            ("Posts a message to the webhook at `target`.", "target message severity? data?:any")
        }
        Prompt => ("Asks the person who is watching the run.", "message mode?:confirm|input"),
        Read => ("Reads a text file.", "path"),
        RemoveFile => ("Removes a file.", "path"),
        Uuid => ("Makes a UUID.", "version?:v7|v4"),
        Validate => {
            ("Checks data against a JSON Schema.", "data:any schema:object format?:json|yaml")
        }
        Wait => {
            ("Waits for a duration such as 30s, or until an ISO 8601 time.", "duration? until?")
        }
        Write => ("Writes a file, and makes its directories.", "path content overwrite?:boolean"),
        Chart | Compose | Decide | ImageCompose | ImageFx | ImageGenerate | TtsGenerate => {
            return None;
        }
    })
}

/// Each word is a name, a `?` if it is optional, and `:type` or `:one|of|these` if it is not any
/// string.
fn schema(arguments: &str) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for word in arguments.split_whitespace() {
        let (name, kind) = word.split_once(':').unwrap_or((word, "string"));
        let property = match kind {
            "any" => json!({ "description": "Any JSON value." }),
            _ if kind.contains('|') => {
                json!({ "type": "string", "enum": Vec::from_iter(kind.split('|')) })
            }
            _ => json!({ "type": kind }),
        };
        properties.insert(name.trim_end_matches('?').to_owned(), property);
        required.extend(Some(name).filter(|name| !name.ends_with('?')));
    }
    json!({ "type": "object", "properties": properties, "required": required })
}
