//! Compiles and runs one program in this process.

use std::thread;

use jaq_core::{
    Bind, Ctx, Vars,
    compile::{Compiler, Filter, Undefined},
    load::{self, Arena, File, Loader, parse::Def},
};
use jaq_json::Val;
use serde_json::Value;

use super::{Error, library, value::Allowance};

pub(super) const MAX_PROGRAM_BYTES: usize = 16 << 10;
/// jaq parses by recursion, so a program needs stack in proportion to its length.
const STACK_PER_BYTE: usize = 32 << 10;
const MAX_MESSAGE_CHARS: usize = 500;

/// Whether `program` parses, and calls only filters that exist and are not withheld.
pub(crate) fn compile(program: &str) -> Result<(), Error> {
    on_own_stack(program, || build(program, [], library::signatures(), &Arena::default()).map(drop))
}

pub(super) fn run(program: &str, input: Val, now: f64) -> Result<Vec<Value>, Error> {
    let (clock, arena) = (format!("def now: {now:?};"), Arena::default());
    let filter = build(program, library::definitions(&clock), library::natives(), &arena)?;
    let context = Ctx::<library::Data>::new(&filter.lut, Vars::new([]));
    let mut allowance = Allowance::default();
    let outputs = filter.id.run((context, input)).map(|output| match output {
        Ok(value) => allowance.export(&value),
        Err(exception) => Err(raised(exception.get_err().ok().map(jaq_core::Error::into_val))),
    });
    outputs.collect()
}

fn on_own_stack(
    program: &str,
    work: impl FnOnce() -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let stack = (program.len().min(MAX_PROGRAM_BYTES) + 64) * STACK_PER_BYTE;
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(stack).spawn_scoped(scope, work);
        let thread = thread.map_err(|cause| Error(format!("no thread for jq: {cause}")))?;
        thread.join().map_err(|_| Error("jq's compiler failed on this program".into()))?
    })
}

fn build<'a, F>(
    program: &'a str,
    definitions: impl IntoIterator<Item = Def<&'a str>>,
    natives: impl IntoIterator<Item = (&'a str, Box<[Bind]>, F)>,
    arena: &'a Arena,
) -> Result<Filter<F>, Error> {
    if program.len() > MAX_PROGRAM_BYTES {
        return Err(Error(format!("a jq program is at most {MAX_PROGRAM_BYTES} bytes")));
    }
    let modules = Loader::new(definitions).load(arena, File { code: program, path: () });
    let modules = modules.map_err(|files| first(files.iter().filter_map(|(_, e)| unparsed(e))))?;
    if load::import(&modules, |_| Err(String::new())).is_err() {
        return Err(Error(NO_IMPORTS.into()));
    }
    Compiler::<&str, F>::default().with_funs(natives).compile(modules).map_err(|files| {
        first(files.iter().flat_map(|(_, errors)| errors).map(|(name, kind)| undefined(name, kind)))
    })
}

const NO_IMPORTS: &str = "a jq program cannot import or include a file";

fn first(mut messages: impl Iterator<Item = String>) -> Error {
    Error(messages.next().unwrap_or_else(|| "the jq program does not compile".into()))
}

fn unparsed(error: &load::Error<&str>) -> Option<String> {
    let (expected, found) = match error {
        load::Error::Io(_) => return Some(NO_IMPORTS.into()),
        load::Error::Lex(errors) => errors.first().map(|(what, at)| (what.as_str(), *at))?,
        load::Error::Parse(errors) => errors.first().map(|(what, at)| (what.as_str(), *at))?,
    };
    Some(match found {
        "" => format!("the jq program ends where jq expects: {expected}"),
        _ => format!("the jq program has `{found:.20}` where jq expects: {expected}"),
    })
}

fn undefined(name: &str, kind: &Undefined) -> String {
    match kind {
        _ if library::is_withheld(name) => {
            format!(
                "`{name}` is not available: a jq program sees only its input, and has no effects"
            )
        }
        Undefined::Filter(arity) => format!("jq has no filter `{name}/{arity}`"),
        other => format!("jq has no {} `{name}`", other.as_str()),
    }
}

fn raised(value: Option<Val>) -> Error {
    let text = match value {
        Some(Val::TStr(text)) => String::from_utf8_lossy(&text).into_owned(),
        Some(other) => other.to_string(),
        None => "the jq program was halted".into(),
    };
    // Cutting the text could leave part of a secret, which masking would then not recognise.
    match text.chars().nth(MAX_MESSAGE_CHARS) {
        None => Error(text),
        Some(_) => {
            let words = text.split(['"', '[', '{']).next().filter(|words| words.len() < 80);
            let words = words.unwrap_or("the jq program failed with ");
            Error(format!("{words}(a value too long to show)"))
        }
    }
}
