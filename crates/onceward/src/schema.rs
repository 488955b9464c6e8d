//! `onceward config schema`. A test holds the schema's keys to the parser's.

use std::process::ExitCode;

use crate::commands::output::{Console, Report};

const SCHEMA: &[u8] = include_bytes!("../../../deploy/onceward.schema.json");

pub(crate) fn print() -> ExitCode {
    Console::default().finish(Ok(Report::Verbatim(SCHEMA.into())))
}
