//! A project directory and a home directory, both temporary, and the program run in them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::{Output, onceward, run};

pub(crate) struct Rig {
    /// Holds `project/` and `home/`.
    root: PathBuf,
    _removal: TempDir,
}

impl Rig {
    pub(crate) fn new() -> Self {
        let removal = TempDir::new().unwrap();
        let rig = Self { root: removal.path().canonicalize().unwrap(), _removal: removal };
        for directory in [rig.project(), rig.home()] {
            fs::create_dir(directory).unwrap();
        }
        rig
    }

    pub(crate) fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// `name` is under the project, or under the home directory if it starts with `~/`.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("~/") {
            Some(name) => self.home().join(name),
            None => self.project().join(name),
        }
    }

    /// Creates the file's directories too.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new("/"))).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The program, in the project directory, with only `HOME` and `PATH` set.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = onceward(&self.home(), arguments);
        command.current_dir(self.project());
        command
    }

    /// Runs the program to its end, with nothing on standard input.
    pub(crate) async fn run(&self, arguments: &[&str]) -> Output {
        run(&mut self.command(arguments), "").await
    }
}
