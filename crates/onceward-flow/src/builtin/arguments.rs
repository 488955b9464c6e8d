//! Holds a call against its builtin's signature, and then against that builtin's own rules.

use serde_json::Value;

use super::signature::{Expect, Signature};
use super::{Builtin, fetch, media, rules};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::expr::{Data, Shape};
use crate::jq;
use crate::suggest::{choose, listed, quoted};
use crate::syntax::Invoke;
use crate::types::Type;

pub(crate) fn check_call(builtin: Builtin, invoke: &Invoke, found: &mut Diagnostics) {
    let call = &mut Call { builtin, invoke, found };
    call.check_signature();
    match builtin {
        Builtin::Done => rules::agent_only(call, Code::DONE_ALONE),
        Builtin::Compose => rules::agent_only(call, Code::COMPOSE_ALONE),
        Builtin::Convert => rules::convert(call),
        Builtin::Date => rules::date(call),
        Builtin::Edit => rules::edit(call),
        Builtin::Emit => rules::emit(call),
        Builtin::Grep => rules::grep(call),
        Builtin::Hash => rules::hash(call),
        Builtin::Notify => rules::notify(call),
        Builtin::Prompt => rules::prompt(call),
        Builtin::Validate => rules::validate(call),
        Builtin::Wait => rules::wait(call),
        Builtin::Fetch => fetch::check(call),
        Builtin::Chart => media::chart(call),
        Builtin::ImageGenerate => media::image_generate(call),
        _ => {}
    }
}

pub(super) struct Call<'a> {
    pub(super) builtin: Builtin,
    pub(super) invoke: &'a Invoke,
    pub(super) found: &'a mut Diagnostics,
}

impl<'a> Call<'a> {
    pub(super) fn arg(&self, name: &str) -> Option<&'a Data> {
        self.invoke.arg(name)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.invoke.args.contains_key(name)
    }

    /// An argument that is a literal string.
    pub(super) fn text(&self, name: &str) -> Option<&'a str> {
        self.arg(name)?.as_str()
    }

    /// The same, or `default` if it is left out. `None` if it is computed.
    pub(super) fn text_or(&self, name: &str, default: &'a str) -> Option<&'a str> {
        self.arg(name).map_or(Some(default), Data::as_str)
    }

    pub(super) fn refuse_at(&mut self, span: Span, problem: &str, remedy: impl Into<String>) {
        let message = format!("`{}` {problem}", self.builtin.id());
        self.found.report(Code::BAD_ARGUMENTS, span, message, remedy);
    }

    /// Points at the argument's value, or at the tool if there is none.
    pub(super) fn refuse(&mut self, name: &str, problem: &str, remedy: impl Into<String>) {
        let span = self.arg(name).map_or(self.invoke.target.span, |arg| arg.span);
        self.refuse_at(span, problem, remedy);
    }

    /// `when` is empty, or completes the message from its leading space on.
    pub(super) fn require(&mut self, names: &[&str], when: &str) {
        for name in names.iter().filter(|name| !self.invoke.args.contains_key(**name)) {
            self.refuse(name, &format!("needs `{name}`{when}"), format!("add `{name}` to `args`"));
        }
    }

    pub(super) fn forbid(&mut self, names: &[&str], when: &str) {
        for (name, arg) in names.iter().filter_map(|name| self.invoke.args.get_key_value(*name)) {
            self.refuse_at(arg.span, &format!("takes no `{name}`{when}"), "remove it");
        }
    }

    /// Refuses all but the first of `names` that is given, and says which that is.
    pub(super) fn at_most_one<'n>(&mut self, names: &[&'n str]) -> Option<&'n str> {
        let given: Vec<_> = names.iter().copied().filter(|name| self.has(name)).collect();
        let (first, others) = given.split_first()?;
        self.forbid(others, &format!(" together with `{first}`"));
        Some(first)
    }

    fn check_signature(&mut self) {
        let Signature { required, optional } = self.builtin.signature();
        self.require(&Vec::from_iter(required.iter().map(|(name, _)| *name)), "");
        let parameters = || required.iter().chain(optional);
        for (name, arg) in &self.invoke.args {
            match parameters().find(|(known, _)| known == name) {
                Some((_, expect)) => self.check_argument(name, &arg.value, *expect),
                // A misspelt `overwrite: false` must not pass for an argument left out.
                None if self.builtin.can_run() => {
                    let names = Vec::from_iter(parameters().map(|(known, _)| *known));
                    let problem = format!("has no argument {}", quoted(name));
                    self.refuse_at(arg.span, &problem, choose(name, &names));
                }
                None => {}
            }
        }
    }

    fn check_argument(&mut self, name: &str, arg: &Data, expect: Expect) {
        if arg.sole().is_some() {
            return;
        }
        let is_text = arg.as_template().is_some();
        let fits = |ty: Type| is_text && arg.as_str().is_none_or(|it| ty.fit(&it.into()).is_ok());
        let (is_right, wanted) = match (expect, arg.as_str()) {
            (Expect::Jq, Some(program)) => return self.check_jq(program, arg.span),
            (Expect::OneOf(choices), Some(word)) if !choices.contains(&word) => {
                let problem = format!("has no `{name}` called {}", quoted(word));
                return self.refuse(name, &problem, choose(word, choices));
            }
            (Expect::OneOf(choices), _) => (is_text, format!("one of {}", listed(choices))),
            (Expect::Any, _) => return,
            (Expect::Text | Expect::Jq, _) => (is_text, "a string".into()),
            (Expect::Bool, _) => {
                (matches!(arg.shape, Shape::Scalar(Value::Bool(_))), "`true` or `false`".into())
            }
            (Expect::Map, _) => (matches!(arg.shape, Shape::Map(_)), "a map".into()),
            (Expect::List, _) => (arg.as_list().is_some(), "a list".into()),
            (Expect::Count, _) => (count(arg) > Some(0), "a whole number of at least 1".into()),
            (Expect::Duration, _) => (fits(Type::Duration), "a duration such as `1m30s`".into()),
            (Expect::Timestamp, _) => {
                (fits(Type::Timestamp), "a time such as `2030-01-31T09:00:00Z`".into())
            }
        };
        if !is_right {
            let remedy = "write that, or one `${{ }}` that gives it";
            self.refuse(name, &format!("needs `{name}` to be {wanted}"), remedy);
        }
    }

    fn check_jq(&mut self, program: &str, span: Span) {
        if let Err(error) = jq::compile(program) {
            self.found.report(
                Code::BAD_EXPRESSION,
                span,
                error.to_string(),
                "correct the jq program",
            );
        }
    }
}

pub(super) fn count(data: &Data) -> Option<u64> {
    match &data.shape {
        Shape::Scalar(value) => value.as_u64(),
        _ => None,
    }
}
