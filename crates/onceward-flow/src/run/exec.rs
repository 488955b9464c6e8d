//! The `exec` verb.

use std::ops::RangeInclusive;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::{Arc, OnceLock};

use onceward_sandbox::process::{self, Command, Output, Program};
use onceward_sandbox::{Plane, Verdict, Witness};
use serde_json::{Value, json};

use super::{Category, Failure, MAX_VALUE_BYTES, Step};
use crate::expr::bytes;
use crate::syntax::{Capture, Decode};

const FAILED: &str = "NIKA-EXEC-001";
const NOT_STARTED: &str = "NIKA-EXEC-002";
const BAD_OUTPUT: &str = "NIKA-EXEC-003";

/// The statuses that stand for a signal, as a shell reports one that ended its command.
const KILLED: RangeInclusive<i32> = 129..=192;

/// How much of a failed program's last words is quoted, in bytes.
const QUOTED_BYTES: usize = 2000;

/// The verb's fields, rendered.
pub(crate) struct Call {
    pub(crate) program: Program,
    pub(crate) cwd: Option<String>,
    pub(crate) env: Vec<(String, String)>,
    pub(crate) stdin: Option<Vec<u8>>,
    pub(crate) capture: Capture,
    pub(crate) decode: Decode,
}

pub(crate) async fn run(step: &Step, call: Call) -> Result<Value, Failure> {
    let Call { program, cwd, env, stdin, capture, decode } = call;
    // A program reports the proxy's refusal as a bare 403, if at all.
    let refused = Arc::new(OnceLock::new());
    let witness = {
        let (step, refused) = (step.clone(), Arc::clone(&refused));
        move |verdict: &Verdict| {
            if verdict.plane == Plane::Net && !verdict.is_allowed() {
                refused.get_or_init(|| verdict.why.clone());
            }
            step.record(verdict)
        }
    };
    let streams = process::Capture {
        stdin: stdin.as_deref().unwrap_or_default(),
        merged: capture == Capture::Combined,
        limit: MAX_VALUE_BYTES,
    };
    let command = Command { program, cwd, env };
    let launcher = step.services().launcher;
    let Output { status, stdout, stderr } =
        launcher.output(step.boundary(), Arc::new(witness), &command, streams).await?;

    match capture {
        Capture::Structured => Ok(
            json!({ "stdout": text(stdout)?, "stderr": text(stderr)?, "exit_code": code(status) }),
        ),
        _ if !status.success() => {
            let said = if capture == Capture::Combined { stdout } else { stderr };
            Err(failed(status, &step.mask(&String::from_utf8_lossy(&said)), refused.get()))
        }
        Capture::Stderr => decoded(stderr, decode),
        Capture::Stdout | Capture::Combined => decoded(stdout, decode),
    }
}

impl From<process::Error> for Failure {
    fn from(error: process::Error) -> Self {
        let code = match error {
            process::Error::Sink(error) => return error.into(),
            process::Error::NoSandbox(_) | process::Error::Start { .. } => NOT_STARTED,
            process::Error::TooMuchOutput { .. } => BAD_OUTPUT,
            process::Error::Lost(_) => FAILED,
        };
        Self::new(code, Category::Process, error).unsettled(code != NOT_STARTED)
    }
}

/// As a shell gives it.
fn code(status: ExitStatus) -> Option<i32> {
    status.code().or(status.signal().map(|signal| 128 + signal))
}

fn failed(status: ExitStatus, said: &str, refused: Option<&String>) -> Failure {
    let mut message = match status.signal() {
        Some(signal) => format!("the process was ended by signal {signal}"),
        None => format!("the process exited with status {}", status.code().unwrap_or_default()),
    };
    if let Some(why) = refused {
        message += &format!(", after a connection was refused ({why})");
    }
    let said = said.trim();
    let (cut, last) =
        said.split_at(said.ceil_char_boundary(said.len().saturating_sub(QUOTED_BYTES)));
    if !last.is_empty() {
        message += &format!(": {}{last}", if cut.is_empty() { "" } else { "..." });
    }
    // A process that was killed has not said how far it came.
    let was_killed = code(status).is_some_and(|code| KILLED.contains(&code));
    let failure = Failure::new(FAILED, Category::Process, message).unsettled(was_killed);
    failure.details(json!({ "exit_code": code(status) }))
}

fn decoded(output: Vec<u8>, decode: Decode) -> Result<Value, Failure> {
    match decode {
        Decode::Bytes => Ok(bytes::to_value(&output)),
        Decode::Text => {
            let text = text(output)?;
            Ok(text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text).into())
        }
        Decode::Json => serde_json::from_slice(&output)
            .map_err(|error| undecodable(format!("the output is not JSON: {error}"))),
        Decode::Jsonl => (1..)
            .zip(text(output)?.lines())
            .filter(|(_, line)| !line.trim().is_empty())
            .map(|(number, line)| {
                serde_json::from_str::<Value>(line).map_err(|error| {
                    undecodable(format!("line {number} of the output is not JSON: {error}"))
                })
            })
            .collect(),
    }
}

fn text(output: Vec<u8>) -> Result<String, Failure> {
    String::from_utf8(output).map_err(|error| {
        undecodable(format!("the output is not UTF-8 text ({error}); `decode: bytes` takes any"))
    })
}

fn undecodable(message: String) -> Failure {
    Failure::new(BAD_OUTPUT, Category::Process, message).unsettled(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Standing;

    #[test]
    fn output_is_decoded_strictly() {
        let decode = |output: &[u8], decode| decoded(output.to_vec(), decode);
        assert_eq!(decode(b" a\n\n", Decode::Text).unwrap(), " a\n");
        assert_eq!(decode(b"a\r\n", Decode::Text).unwrap(), "a");
        assert_eq!(decode(b"{\"a\": 1}\n", Decode::Json).unwrap(), json!({ "a": 1 }));
        assert_eq!(decode(b"1\r\n\n[2]", Decode::Jsonl).unwrap(), json!([1, [2]]));
        assert_eq!(decode(b"", Decode::Jsonl).unwrap(), json!([]));
        assert_eq!(
            bytes::from_value(&decode(b"\xff\n", Decode::Bytes).unwrap()).unwrap(),
            b"\xff\n"
        );
        for (output, how, cause) in [
            (&b"\xff"[..], Decode::Text, "not UTF-8"),
            (b"1 2", Decode::Json, "not JSON"),
            (b"1\n\n{", Decode::Jsonl, "line 3 of the output"),
        ] {
            let failure = decode(output, how).unwrap_err();
            assert!(failure.code == BAD_OUTPUT && failure.message.contains(cause), "{failure}");
        }
    }

    #[test]
    fn a_failure_quotes_the_last_words_whole_characters_only() {
        let said = format!("{}!\n", "é".repeat(QUOTED_BYTES));
        let failure = failed(ExitStatus::from_raw(9), &said, None);
        let last = "é".repeat(QUOTED_BYTES / 2 - 1);
        assert_eq!(failure.message, format!("the process was ended by signal 9: ...{last}!"));
        assert_eq!(failure.details.unwrap()["exit_code"], 137);
    }

    #[test]
    fn a_process_that_a_signal_ended_is_unsettled() {
        for (status, standing) in [
            (9, Standing::Unsettled),
            (143 << 8, Standing::Unsettled),
            (128 << 8, Standing::Failed),
            (255 << 8, Standing::Failed),
        ] {
            assert_eq!(failed(ExitStatus::from_raw(status), "", None).standing, standing);
        }
    }
}
