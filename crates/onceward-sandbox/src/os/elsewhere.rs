//! Systems that have no sandbox.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;

use super::{Capabilities, Extras, Launch};
use crate::process::Error;
use crate::{Boundary, Witness};

pub(crate) enum Jail {}

impl Jail {
    pub(crate) async fn piped(
        _: &Boundary,
        _: Arc<dyn Witness>,
        _: Launch,
        _: [OwnedFd; 3],
    ) -> Result<Self, Error> {
        Err(absent())
    }

    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        match *self {}
    }
}

pub(crate) async fn probe() -> Result<(), Error> {
    Err(absent())
}

pub async fn capabilities() -> Result<Capabilities, Error> {
    Err(absent())
}

pub(crate) fn set_apart(command: &mut Command) {
    command.process_group(0);
}

pub async fn confine(
    _: &Boundary,
    _: Arc<dyn Witness>,
    _: Launch,
    _: &Extras,
) -> Result<ExitStatus, Error> {
    Err(absent())
}

pub fn exit_like(status: ExitStatus) -> ExitCode {
    status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))
}

fn absent() -> Error {
    Error::NoSandbox("confinement needs Linux".into())
}
