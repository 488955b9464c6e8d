//! Turns the `permits:` block into the matcher's [`Permits`]. An entry that is refused grants nothing.

use std::str::FromStr;

use onceward_sandbox::Permits;
use onceward_sandbox::permits::{EntryError, Programs, check_entry};

use crate::code::Code;
use crate::diagnostic::{Diagnostics, Spanned};
use crate::syntax::{ExecPermit, Workflow};

pub(crate) fn permits(workflow: &Workflow, found: &mut Diagnostics) -> Permits {
    let Some(block) = &workflow.permits else { return Permits::absent() };
    if block.is_null {
        let remedy = "write `permits: {}` to grant nothing, or list what is needed";
        found.report(Code::NO_PERMITS, block.span, "`permits:` has no value", remedy);
        return Permits::absent();
    }
    let programs = match block.exec.as_deref() {
        None | Some(ExecPermit::All(false)) => Programs::None,
        Some(ExecPermit::All(true)) => Programs::Any,
        Some(ExecPermit::Programs(names)) => {
            let name = |name: &str| check_entry(name).map(|()| name.to_owned());
            Programs::Listed(entries("exec", names, name, found))
        }
    };
    Permits {
        read: entries("fs.read", &block.read, FromStr::from_str, found),
        write: entries("fs.write", &block.write, FromStr::from_str, found),
        hosts: entries("net.http", &block.http, FromStr::from_str, found),
        programs,
        tools: entries("tools", &block.tools, FromStr::from_str, found),
        env: entries("env", &block.env, FromStr::from_str, found),
        absent: false,
    }
}

fn entries<T, C: FromIterator<T>>(
    list: &str,
    written: &[Spanned<String>],
    parse: impl Fn(&str) -> Result<T, EntryError>,
    found: &mut Diagnostics,
) -> C {
    let read = |entry: &Spanned<String>| {
        if entry.contains("${{") {
            let message = format!("an entry of permits.{list} holds a template");
            let remedy = "write the value itself: a reviewer must be able to read the boundary";
            found.report(Code::TEMPLATED_PERMIT, entry.span, message, remedy);
            return None;
        }
        let refuse = |error: &EntryError| {
            let (code, remedy) = answer(error);
            let message = format!("permits.{list} cannot have this entry: {error}");
            found.report(code, entry.span, message, remedy);
        };
        parse(entry).inspect_err(refuse).ok()
    };
    written.iter().filter_map(read).collect()
}

fn answer(error: &EntryError) -> (Code, &'static str) {
    match error {
        EntryError::Empty | EntryError::Nul => (Code::WRONG_SHAPE, "correct or remove it"),
        EntryError::TooLong => (Code::WRONG_SHAPE, "shorten it"),
        EntryError::NotAHost => {
            (Code::WRONG_SHAPE, "write the host alone, with no scheme, port or path")
        }
        EntryError::WildcardHost => (Code::WILDCARD_HOST, "name each host in full"),
        EntryError::BelowFloor => (
            Code::NOT_PUBLIC,
            "remove it: the only such hosts that open are `localhost`, `127.x.y.z` and `::1`",
        ),
        EntryError::NotAName => {
            (Code::WRONG_SHAPE, "write each name in full, in letters, digits and `_`")
        }
        EntryError::Withheld(_) => {
            (Code::FORBIDDEN_VARIABLE, "remove it: no child process is given that variable")
        }
    }
}
