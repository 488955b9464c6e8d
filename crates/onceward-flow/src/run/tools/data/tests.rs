use onceward_sandbox::Permits;
use serde_json::{Value, json};

use super::*;
use crate::run::testing;

/// The tool's result, or its error's code and message.
async fn call(tool: &str, args: Value) -> Result<Value, String> {
    let folder = tempfile::tempdir().unwrap();
    let (step, _) = testing::step(Permits::absent(), folder.path());
    let args = args.as_object().unwrap().clone();
    let result = match tool {
        "jq" => jq(&step, args).await,
        "json_diff" => json_diff(&step, args).await,
        "json_merge_patch" => json_merge_patch(&step, args).await,
        "validate" => validate(&step, args).await,
        "convert" => convert(&step, args).await,
        "uuid" => uuid(&step, args).await,
        "date" => date(&step, args).await,
        _ => hash(&step, args).await,
    };
    result.map_err(|failure| failure.to_string())
}

async fn assert_gives(tool: &str, cases: impl IntoIterator<Item = (Value, Value)>) {
    for (args, result) in cases {
        assert_eq!(call(tool, args.clone()).await, Ok(result), "{args}");
    }
}

fn conversion(from: &str, to: &str, input: impl Into<Value>) -> Value {
    json!({ "from": from, "to": to, "input": input.into() })
}

#[tokio::test]
async fn json_is_queried_compared_merged_and_validated() {
    assert_gives("jq", [(json!({ "expression": "map(. * 2)", "input": [1, 2] }), json!([2, 4]))])
        .await;
    let patch = json!([{ "op": "replace", "path": "/a~1b", "value": 2 }]);
    assert_gives("json_diff", [(json!({ "before": { "a/b": 1 }, "after": { "a/b": 2 } }), patch)])
        .await;
    let merge =
        json!({ "target": { "a": 1, "b": { "c": 2 } }, "patch": { "a": null, "b": { "d": 3 } } });
    assert_gives("json_merge_patch", [(merge, json!({ "b": { "c": 2, "d": 3 } }))]).await;

    let schema = json!({ "properties": { "on": { "type": "string" } } });
    let yaml = json!({ "schema": schema, "format": "yaml", "data": "on: no" });
    assert_gives("validate", [(yaml, json!({ "valid": true, "errors": [] }))]).await;
    let verdict = call("validate", json!({ "schema": schema, "data": { "on": 1 } })).await.unwrap();
    assert_eq!([&verdict["valid"], &verdict["errors"][0]["path"]], [&json!(false), &json!("/on")]);
}

#[tokio::test]
async fn formats_convert_without_changing_text() {
    let rows = json!([{ "id": "007", "note": "a,\"b\"\nc" }]);
    let csv = "id,note\n007,\"a,\"\"b\"\"\nc\"\n";
    let guarded = json!({
        "from": "json", "to": "csv", "input": [["=1+1", -2, null]], "formula_guard": true,
    });
    let bare = json!({ "from": "csv", "to": "json", "input": "a,b\n", "has_header": false });
    let cases = [
        (conversion("json", "csv", rows.clone()), json!(csv)),
        (conversion("csv", "json", csv), rows),
        (conversion("csv", "json", "\u{feff}a\r\n1\r\n"), json!([{ "a": "1" }])),
        (conversion("json", "csv", json!([{ "a": 1 }, { "b": [2] }])), json!("a,b\n1,\n,[2]\n")),
        (guarded, json!("'=1+1,-2,\n")),
        (bare, json!([["a", "b"]])),
        (conversion("toml", "json", "on = 2026-01-02"), json!({ "on": "2026-01-02" })),
        (conversion("yaml", "toml", "a: no\r\n"), json!("a = \"no\"\n")),
    ];
    assert_gives("convert", cases).await;

    let awkward = json!({ "null": "null", "n": "1e3", "text": "a: b\n# c", "list": [[], {}] });
    let yaml = call("convert", conversion("json", "yaml", awkward.to_string())).await.unwrap();
    assert_gives("convert", [(conversion("yaml", "json", yaml), awkward)]).await;
}

#[tokio::test]
async fn dates_follow_the_calendar() {
    let cases = [
        (json!({ "op": "add", "base": "2028-02-28", "duration": "36h" }), "2028-02-29T12:00:00Z"),
        (
            json!({ "op": "subtract", "base": "2026-03-31T10:00:00+02:00", "duration": "P1M" }),
            "2026-02-28T10:00:00+02:00",
        ),
        (json!({ "op": "format", "input": "2026-12-25", "format": "%a %d %b" }), "Fri 25 Dec"),
        (
            json!({ "op": "parse", "input": "02/01/26", "format": "%d/%m/%y" }),
            "2026-01-02T00:00:00Z",
        ),
        (json!({ "op": "parse", "input": "60", "format": "%s" }), "1970-01-01T00:01:00Z"),
    ];
    assert_gives("date", cases.map(|(args, text)| (args, text.into()))).await;
    let diff =
        json!({ "op": "diff", "start": "2026-01-03T12:00Z", "end": "2026-01-01", "unit": "days" });
    assert_gives("date", [(diff, json!(-2))]).await;
}

#[tokio::test]
async fn a_uuid_has_the_version_asked_for() {
    for (args, version) in [(json!({}), 7), (json!({ "version": "v4" }), 4)] {
        let id: ::uuid::Uuid = serde_json::from_value(call("uuid", args).await.unwrap()).unwrap();
        assert_eq!(id.get_version_num(), version);
    }
}

#[tokio::test]
async fn a_signature_verifies_for_its_content_alone() {
    for content in [json!("abc"), crate::expr::bytes::to_value(b"abc")] {
        let sha256 = json!({ "content": content, "algo": "sha256", "encoding": "base64" });
        assert_gives("hash", [(sha256, json!("ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="))])
            .await;
    }

    let key = ed25519_dalek::SigningKey::from([7; 32]);
    let public_key = hex::encode(key.verifying_key());
    let sign = json!({ "op": "sign", "content": "abc", "key": hex::encode(key.to_bytes()) });
    let signature = call("hash", sign).await.unwrap();
    let verify = |content, signature: &Value| json!({ "op": "verify", "content": content, "signature": signature, "public_key": public_key });
    let cases = [
        (verify("abc", &signature), json!(true)),
        (verify("abd", &signature), json!(false)),
        (verify("abc", &json!("zz")), json!(false)),
    ];
    assert_gives("hash", cases).await;
}

#[tokio::test]
async fn bad_input_is_named() {
    let wide = Value::from_iter((0..6000).map(|column| json!({ column.to_string(): 0 })));
    for (tool, args, cause) in [
        ("jq", json!({ "expression": "1, 2" }), "JQ-001: the jq program gave 2 values"),
        ("validate", json!({ "data": 1, "schema": { "type": 1 } }), "VALIDATE-001"),
        ("validate", json!({ "data": "[", "schema": {}, "format": "yaml" }), "VALIDATE-002"),
        ("convert", conversion("csv", "csv", ""), "CONVERT-001"),
        ("convert", conversion("csv", "json", "a,a\n1,2"), "two columns named \"a\""),
        ("convert", conversion("csv", "json", "a,b\n1"), "line: 2"),
        ("convert", conversion("json", "toml", json!({ "a": null })), "written as TOML"),
        ("convert", conversion("json", "csv", wide), "over 32 MiB"),
        ("date", json!({ "op": "now", "tz": "Mars/Olympus" }), "Mars/Olympus"),
        ("date", json!({ "op": "add", "base": "9999-12-01", "duration": "1y" }), "DATE-001"),
        ("hash", json!({ "op": "sign", "content": "", "key": "hunter2" }), "not an Ed25519 key"),
    ] {
        let message = call(tool, args).await.unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
