//! The builtins that read and change files.

mod search;

use std::io::ErrorKind;

use onceward_sandbox::files::{Existing, FileError, Files};
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

pub(crate) use self::search::{glob, grep};
use crate::expr::{bytes, to_text};
use crate::run::{Args, Category, Failure, Step, parse_args};

const BOM: char = '\u{feff}';

/// Does `work` off the runtime's threads. Its token is cancelled if this future is dropped.
pub(crate) async fn with_files<T: Send + 'static>(
    step: &Step,
    work: impl FnOnce(Files<'_>, &CancellationToken) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let (step, stop) = (step.clone(), CancellationToken::new());
    let _stop_on_drop = stop.clone().drop_guard();
    let work = move || match stop.is_cancelled() {
        true => Err(Failure::new("NIKA-CANCEL-001", Category::Cancelled, "the task was cut short")),
        false => work(Files::new(step.boundary(), &step), &stop),
    };
    let interrupted = |error| Failure::new("NIKA-INTERNAL-001", Category::Internal, error);
    tokio::task::spawn_blocking(work).await.map_err(interrupted)?
}

/// A refusal stays one. Any other error gets the builtin's number for its kind.
pub(crate) fn failure(builtin: &str, error: FileError, number: fn(ErrorKind) -> u16) -> Failure {
    match error {
        FileError::Sink(error) => error.into(),
        FileError::Io { ref cause, .. } => Failure::builtin(builtin, number(cause.kind()), &error),
    }
}

fn missing_or_other(kind: ErrorKind) -> u16 {
    if kind == ErrorKind::NotFound { 1 } else { 2 }
}

pub(crate) async fn read(step: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Read {
        path: String,
        #[serde(default)]
        binary: bool,
    }

    let Read { path, binary } = parse_args("nika:read", args)?;
    with_files(step, move |files, _| {
        let content =
            files.read(&path).map_err(|error| failure("read", error, missing_or_other))?;
        if binary {
            return Ok(bytes::to_value(&content));
        }
        let text = utf8(&path, content).map_err(|why| {
            Failure::builtin("read", 3, format!("{why}; `binary: true` reads it as bytes"))
        })?;
        Ok(text.strip_prefix(BOM).unwrap_or(&text).into())
    })
    .await
}

pub(crate) async fn write(step: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Write {
        path: String,
        content: Value,
        overwrite: Option<bool>,
        /// The format has directories made whatever this says, once a grant covers the path.
        #[serde(rename = "create_dirs")]
        _create_dirs: Option<bool>,
    }

    let Write { path, content, overwrite, .. } = parse_args("nika:write", args)?;
    let content = match (&content, bytes::from_value(&content)) {
        (Value::Null, _) => return Err(Failure::builtin("write", 1, "`content` is null")),
        (_, Some(bytes)) => bytes,
        (_, None) => text_of(&content)?.into_bytes(),
    };
    let existing = if overwrite == Some(false) { Existing::Keep } else { Existing::Replace };
    with_files(step, move |files, _| {
        let number = |kind| if kind == ErrorKind::AlreadyExists { 2 } else { 1 };
        files.write(&path, &content, existing).map_err(|error| failure("write", error, number))?;
        Ok(path.into())
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    path: String,
    find: String,
    replace: String,
    count: Option<Value>,
}

pub(crate) async fn edit(step: &Step, args: Args) -> Result<Value, Failure> {
    let edit: Edit = parse_args("nika:edit", args)?;
    with_files(step, move |files, _| {
        let edited = files.edit(&edit.path, |content| edit.apply(content));
        edited.map_err(|error| failure("edit", error, |_| 2))??;
        Ok(edit.path.into())
    })
    .await
}

impl Edit {
    fn apply(&self, content: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let refuse = |why: &str| Failure::builtin("edit", 1, why);
        let count = match &self.count {
            None => usize::MAX,
            Some(count) => (count.as_u64().and_then(|count| count.try_into().ok()))
                .filter(|&count| count > 0)
                .ok_or_else(|| refuse("`count` must be a whole number above zero"))?,
        };
        if self.find.is_empty() {
            return Err(refuse("`find` is empty"));
        }
        let text = utf8(&self.path, content).map_err(|why| Failure::builtin("edit", 2, why))?;
        // YAML gives every line break as LF, whatever the file has.
        let is_crlf =
            text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
        let [find, replace] = [&self.find, &self.replace].map(|piece| match is_crlf {
            true => piece.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => piece.clone(),
        });
        match text.matches(&find).take(count).count() {
            0 => Err(refuse(&format!("`{}` does not hold the text in `find`", self.path))),
            found if found.saturating_mul(replace.len()) > crate::run::MAX_VALUE_BYTES => {
                Err(Failure::builtin("edit", 2, "the result would pass the limit on a file's size"))
            }
            _ => Ok(text.replacen(&find, &replace, count).into_bytes()),
        }
    }
}

pub(crate) async fn remove_file(step: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Remove {
        path: String,
    }

    let Remove { path } = parse_args("nika:remove_file", args)?;
    with_files(step, move |files, _| {
        files.remove(&path).map_err(|error| failure("remove_file", error, missing_or_other))?;
        Ok(path.into())
    })
    .await
}

/// A value as it would stand inside a template's text.
pub(super) fn text_of(value: &Value) -> Result<String, Failure> {
    to_text(value).map(Into::into).map_err(|error| Failure::bad_arguments(error.message))
}

fn utf8(path: &str, content: Vec<u8>) -> Result<String, String> {
    String::from_utf8(content).map_err(|error| match error.as_bytes() {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => format!("`{path}` is UTF-16 text, not UTF-8"),
        _ => format!("`{path}` is not UTF-8 text, from byte {}", error.utf8_error().valid_up_to()),
    })
}
