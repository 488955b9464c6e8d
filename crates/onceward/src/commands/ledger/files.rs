//! Reading back what was kept: checkpoints and exports.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use onceward_evidence::log::{LogHead, Note};
use serde::de::DeserializeOwned;

use crate::commands::{input, output::Failure};

const MAX_LINE_BYTES: u64 = 4 << 20;

/// Each path is a checkpoint, or a folder of them.
pub(super) fn checkpoints(paths: &[PathBuf]) -> Result<Vec<(String, Note)>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(if path.is_dir() { files_in(path)? } else { vec![path.clone()] });
    }
    files.iter().map(|file| checkpoint(file)).collect()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let listed = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = listed.map_err(|error| Failure::unreadable(folder.display(), &error))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    if entries.is_empty() {
        return Err(Failure::unreadable(
            folder.display(),
            &io::Error::other("it holds no checkpoint"),
        ));
    }
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}

/// The note itself, or what `ledger checkpoint --json` printed.
fn checkpoint(path: &Path) -> Result<(String, Note), Failure> {
    let name = path.display().to_string();
    let text = input::read_text(path, &name)?;
    let note = serde_json::from_str(&text).map_or(text, |head: LogHead| head.checkpoint);
    let note = note.parse().map_err(|flaw| {
        let next = "Name a file that `onceward ledger checkpoint` wrote, unchanged.";
        Failure::usage(format!("{name} {flaw}"), next)
    })?;
    Ok((name, note))
}

/// An export, read a line at a time.
pub(super) struct Export {
    path: PathBuf,
    source: Box<dyn BufRead>,
    lines_read: u64,
}

impl Export {
    pub(super) fn open(path: &Path) -> Result<(LogHead, Self), Failure> {
        let source: Box<dyn BufRead> = if path == "-" {
            Box::new(io::stdin().lock())
        } else {
            Box::new(BufReader::new(
                File::open(path).map_err(|error| Failure::unreadable(path.display(), &error))?,
            ))
        };
        let mut export = Self { path: path.into(), source, lines_read: 0 };
        let head = export.next()?.ok_or_else(|| export.malformed("the file is empty"))?;
        Ok((head, export))
    }

    /// The next line that is not blank.
    pub(super) fn next<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Failure> {
        loop {
            let mut line = Vec::new();
            let read = self.source.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            self.lines_read += 1;
            match read.map_err(|error| Failure::unreadable(self.path.display(), &error))? as u64 {
                0 => return Ok(None),
                MAX_LINE_BYTES => return Err(self.malformed("it is over 4 MiB")),
                _ => {}
            }
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !line.is_empty() {
                let record = serde_json::from_slice(line);
                return record.map(Some).map_err(|error| self.malformed(&cause_of(&error)));
            }
        }
    }

    fn malformed(&self, why: &str) -> Failure {
        let (name, line) = (self.path.display(), self.lines_read);
        Failure::failed(
            "LEDGER_INVALID",
            format!("line {line} of {name} is not part of an export: {why}"),
            "Do not rely on this file. Export it again with `onceward ledger export`.",
        )
    }
}

/// The parser sees one line at a time, so its own line number is always 1.
fn cause_of(error: &serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column ", " at column ")
}
