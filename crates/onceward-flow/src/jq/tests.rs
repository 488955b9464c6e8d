use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use super::{compile, program::MAX_PROGRAM_BYTES};
use crate::worker::Worker;

async fn run(program: &str, input: Value) -> Result<Value, String> {
    let now = UNIX_EPOCH + Duration::from_secs(86_400);
    compile(program).unwrap();
    let outputs = Worker::in_process().jq(program, &input, now).await;
    outputs.map(Value::from).map_err(|error| error.to_string())
}

#[tokio::test]
async fn programs_give_what_jq_gives() {
    for (program, input, outputs) in [
        (".[] | .n", json!([{ "n": 1 }, { "n": "two\n" }]), json!([1, "two\n"])),
        ("empty", json!(null), json!([])),
        ("add / length, 1 / 4", json!([1, 3]), json!([2, 0.25])),
        (".", json!([u64::MAX, i64::MIN, 1e300]), json!([[u64::MAX, i64::MIN, 1e300]])),
        ("keys_unsorted", json!({ "b": 1, "a": 2 }), json!([["b", "a"]])),
        ("now | todate", json!(null), json!(["1970-01-02T00:00:00Z"])),
        (r#"gsub("\\s+"; "-")"#, json!("a  b"), json!(["a-b"])),
        ("@csv", json!([1, "a\"b", null, "", true]), json!([r#"1,"a""b",,"",true"#])),
        ("@tsv", json!(["a\tb", "c\\d\n"]), json!(["a\\tb\tc\\\\d\\n"])),
        ("IN(1, 2), IN(3)", json!(2), json!([true, false])),
        ("INDEX(.id)", json!([{ "id": 7 }]), json!([{ "7": { "id": 7 } }])),
    ] {
        assert_eq!(run(program, input).await, Ok(outputs), "{program}");
    }
}

#[tokio::test]
async fn a_failure_names_its_cause() {
    for (program, cause) in [
        (r#"error("no rows")"#, "no rows"),
        ("1 | .a", "cannot index"),
        ("nan", "JSON has no number"),
        ("{(1): 2}", "not a string"),
        (r#""/w==" | @base64d"#, "not UTF-8"),
        ("[[1]] | @csv", "cannot hold an array"),
        ("reduce range(200) as $_ (0; [.])", "nested more than 100"),
        (r#"repeat("x" * 1000000)"#, "more than 16 MiB"),
        (r#"reduce range(60) as $_ ("x" * 9999; [., .])"#, "more than 16 MiB"),
        (r#""x" * 9999 | .a"#, "cannot index (a value too long to show)"),
    ] {
        let message = run(program, json!(null)).await.unwrap_err();
        assert!(message.contains(cause), "{program}: {message}");
    }
}

#[tokio::test]
async fn what_the_check_refuses_does_not_run_either() {
    let long = format!(".{}", " ".repeat(MAX_PROGRAM_BYTES));
    for (program, cause) in [
        ("env.HOME", "`env` is not available"),
        ("$ENV.HOME", "`$ENV` is not available"),
        ("input", "`input` is not available"),
        ("halt_error(1)", "`halt_error` is not available"),
        ("debug", "`debug` is not available"),
        (r#"include "a"; ."#, "cannot import"),
        (r#"import "a" as $a; $a"#, "cannot import"),
        ("lenght", "no filter `lenght/0`"),
        ("$x", "no variable `$x`"),
        (".[", "ends where jq expects: closing bracket"),
        (". | | .", "has `|` where"),
        (&long, "at most 16384 bytes"),
    ] {
        let refusal = compile(program).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{program}: {refusal}");
        assert_eq!(Worker::in_process().jq(program, &json!(0), UNIX_EPOCH).await, Err(refusal));
    }
}

#[test]
fn the_deepest_programs_compile() {
    for (open, close) in [("[", "]"), ("-", ""), (".|", ""), ("{a:", "}"), ("\"\\(", ")\"")] {
        let depth = (MAX_PROGRAM_BYTES - 1) / (open.len() + close.len());
        compile(&format!("{}.{}", open.repeat(depth), close.repeat(depth))).unwrap();
    }
    compile(&"(".repeat(MAX_PROGRAM_BYTES)).unwrap_err();
}
