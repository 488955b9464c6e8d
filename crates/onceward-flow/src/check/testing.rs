//! For tests: checks of workflows that are held in memory, and seeded input.

use std::cell::RefCell;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use onceward_sandbox::Permits;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::{Checked, Files, Report, check};

/// Files by name, which remember being read.
pub(crate) struct Memory<'a> {
    files: &'a [(&'a str, &'a str)],
    pub(crate) reads: RefCell<Vec<PathBuf>>,
}

impl<'a> Memory<'a> {
    pub(crate) fn new(files: &'a [(&'a str, &'a str)]) -> Self {
        Self { files, reads: RefCell::default() }
    }

    /// Checks the first file.
    pub(crate) fn check(&self) -> Report {
        let (name, source) = self.files[0];
        check(Path::new(name), source.as_bytes(), self)
    }
}

impl Files for Memory<'_> {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        let mut plain = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = plain.pop(),
                _ => plain.push(component),
            }
        }
        Ok(plain)
    }

    fn read_workflow(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.identify(path)?;
        let file = self.files.iter().find(|(name, _)| Path::new(name) == path);
        self.reads.borrow_mut().push(path);
        file.map(|(_, text)| text.as_bytes().to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn read_skill(&self, directory: &Path, path: &str, _: &Permits) -> io::Result<Vec<u8>> {
        self.read_workflow(&directory.join(path))
    }
}

pub(crate) fn report(source: &str) -> Report {
    Memory::new(&[("test.nika", source)]).check()
}

/// The codes of the errors in every file, without `NIKA-`, sorted and without repeats.
pub(crate) fn codes(report: &Report) -> Vec<&'static str> {
    let mut codes: Vec<_> = report.errors().map(|(_, error)| error.code.as_str()).collect();
    codes.sort_unstable();
    codes.dedup();
    codes.into_iter().map(|code| code.trim_start_matches("NIKA-")).collect()
}

/// The first of `files`, which must be valid.
#[track_caller]
pub(crate) fn checked(files: &[(&str, &str)]) -> Arc<Checked> {
    let report = Memory::new(files).check();
    let errors: Vec<_> = report.errors().map(|(_, error)| error).collect();
    Arc::clone(report.checked().unwrap_or_else(|| panic!("{errors:#?}")))
}

/// So many cases, and the same ones on every run.
pub(crate) fn cases(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0x6f6e_6365);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Up to `most` pieces of a grammar in any order, which gets further than random characters do.
pub(crate) fn soup(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..=most).prop_map(|pieces| pieces.concat())
}

pub(crate) fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-3..9).prop_map(Value::from),
        (-3..9).prop_map(|whole| Value::from(f64::from(whole) + 0.5)),
        soup(&["a", "b", "é", "\"", "\\", "\n", ": ", "#", "1"], 3).prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let key = prop::sample::select(&["a", "b", "c"][..]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((key, inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}
