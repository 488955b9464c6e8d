//! `timeout`, `retry` and `on_error`.

use std::time::Duration;

use crate::code::Code;
use crate::expr::Data;
use crate::suggest::quoted;
use crate::syntax::{Backoff, OnError, Recovery, Retry, parse_duration};
use crate::yaml::{Field, Reader};

const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

const STRATEGIES: [(&str, Backoff); 3] =
    [("fixed", Backoff::Fixed), ("linear", Backoff::Linear), ("exponential", Backoff::Exponential)];

pub(super) fn timeout(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Duration> {
    let reader = &mut reader.under(Code::TIMEOUT_SHAPE);
    let text =
        field.node.as_str().or_else(|| reader.mismatch(field, "a duration such as `30s`"))?;
    let problem = match parse_duration(text) {
        Ok(timeout) if timeout <= MAX_TIMEOUT => return Some(timeout),
        Ok(_) => "it is longer than 24h",
        Err(problem) => problem,
    };
    let message = format!("{} cannot be a timeout: {problem}", quoted(text));
    reader.refuse(field.span(), message, "write a duration such as `30s`, `1.5m` or `1h30m`")
}

pub(super) fn retry(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Retry> {
    let reader = &mut reader.under(Code::RETRY_SHAPE);
    let keys =
        ["max_attempts", "backoff_ms", "backoff_strategy", "backoff_max_ms", "jitter", "on_codes"];
    let record = reader.record(field, &keys)?;
    let [backoff, backoff_max] = [("backoff_ms", 1_000), ("backoff_max_ms", 60_000)]
        .map(|(key, default)| record.get(key).and_then(|it| reader.count(it, 0)).unwrap_or(default))
        .map(Duration::from_millis);
    let strategy = record.get("backoff_strategy").and_then(|it| reader.choice(it, &STRATEGIES));
    let listed = record.get("on_codes").map(|codes| reader.list(codes));
    Some(Retry {
        backoff,
        backoff_max,
        strategy: strategy.unwrap_or(Backoff::Exponential),
        jitter: record.get("jitter").and_then(|it| reader.boolean(it)).unwrap_or(true),
        on_codes: listed.map(|listed| codes(reader, listed)),
        max_attempts: reader.require(record, "max_attempts").and_then(|it| reader.count(it, 1))?,
    })
}

pub(super) fn on_error(reader: &mut Reader<'_>, field: Field<'_>) -> Option<OnError> {
    let reader = &mut reader.under(Code::ON_ERROR_SHAPE);
    let retired = ("fallback", Code::UNKNOWN_KEY, "write `recover`");
    let record = reader.record_refusing(field, &["recover", "skip", "on_codes"], &[retired])?;
    let listed = record.get("on_codes").map(|codes| reader.filled_list(codes));
    let on_codes = listed.map(|listed| codes(reader, listed));
    let chosen = reader.either(record, ["recover", "skip"])?;
    let action = if chosen.name == "recover" {
        Recovery::Recover(Data::read(chosen.node, reader.found))
    } else if reader.boolean(chosen)? {
        Recovery::Skip
    } else {
        return reader.refuse(chosen.span(), "`skip: false` does nothing", "remove `on_error`");
    };
    Some(OnError { action, on_codes })
}

fn codes(reader: &mut Reader<'_>, listed: Vec<Field<'_>>) -> Vec<String> {
    let code = |field| match reader.str(field)? {
        code if is_code(code) => Some(code.to_owned()),
        other => {
            let message = format!("{} is not an error code", quoted(other));
            reader.refuse(field.span(), message, "write a whole code, such as `NIKA-EXEC-001`")
        }
    };
    listed.into_iter().filter_map(code).collect()
}

fn is_code(text: &str) -> bool {
    let parts: Vec<_> = text.split('-').collect();
    let (["NIKA", namespace, number] | ["NIKA", namespace, _, number]) = parts.as_slice() else {
        return false;
    };
    let is_builtin_name = |name: &str| {
        (2..=16).contains(&name.len())
            && name.starts_with(|first: char| first.is_ascii_uppercase())
            && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    };
    (2..=9).contains(&namespace.len())
        && namespace.bytes().all(|byte| byte.is_ascii_uppercase())
        && !matches!(parts.as_slice(), [_, _, name, _] if !is_builtin_name(name))
        && number.len() == 3
        && number.bytes().all(|byte| byte.is_ascii_digit())
}
