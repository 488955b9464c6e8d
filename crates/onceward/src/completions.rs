//! `onceward completions`.

use std::process::ExitCode;

use clap_complete::Shell;

use crate::commands::output::{Console, Report};

#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub(crate) fn print(self, mut program: clap::Command) -> ExitCode {
        // The generator panics if it cannot write, as to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, env!("CARGO_BIN_NAME"), &mut script);
        Console::default().finish(Ok(Report::Verbatim(script)))
    }
}
