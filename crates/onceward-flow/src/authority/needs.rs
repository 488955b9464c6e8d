//! What one task needs of the block, and what cannot be told before it runs.

use onceward_sandbox::permits::{Access, Host, Location, ToolGlob};
use url::Url;

use super::foresight::{Foreseen, Foresight};
use crate::builtin::Builtin;
use crate::builtin::pattern::widen;
use crate::diagnostic::Span;
use crate::expr::{Data, Shape, Template};
use crate::radius::{Basis, Effect, Gap, Target};
use crate::syntax::{self, Agent, GOVERNED, Image, Invoke, Program, Task, Tool, Verb};

#[derive(Default)]
pub(super) struct Needs<'a> {
    pub(super) effects: Vec<Need<'a>>,
    pub(super) gaps: Vec<Gap>,
    /// A `glob` pattern with a wildcard that no grant has.
    pub(super) widened: Option<String>,
}

pub(super) struct Need<'a> {
    pub(super) effect: Effect,
    pub(super) basis: Basis,
    pub(super) span: Span,
    /// The field that the target was read from.
    pub(super) template: Option<&'a Template>,
}

struct Collector<'a, 'f> {
    foresight: &'f Foresight<'a>,
    needs: Needs<'a>,
}

impl<'a> Needs<'a> {
    pub(super) fn of(task: &'a Task, foresight: &Foresight<'a>, has_child: bool) -> Self {
        let mut all = Collector { foresight, needs: Self::default() };
        match &task.verb {
            Verb::Exec(exec) => all.exec(&exec.program),
            Verb::Invoke(call) => match &call.target.value {
                syntax::Target::Tool(Tool::Builtin(builtin)) => all.builtin(*builtin, call),
                syntax::Target::Tool(tool @ Tool::Mcp { server, .. }) => {
                    all.written(Effect::Tool(tool.to_string()), call.target.span);
                    all.needs.gaps.extend((server != GOVERNED).then_some(Gap::Server));
                }
                syntax::Target::Workflow(_) if !has_child => all.needs.gaps.push(Gap::Child),
                syntax::Target::Workflow(_) | syntax::Target::Invalid => {}
            },
            Verb::Infer(infer) => {
                for image in &infer.vision {
                    if let Image::File(path) = image {
                        all.path(Access::Read, Effect::Path, path, Basis::Deferred);
                    }
                }
            }
            Verb::Agent(agent) => all.agent(agent),
            Verb::Invalid => {}
        }
        all.needs
    }
}

impl<'a> Collector<'a, '_> {
    fn exec(&mut self, program: &'a Program) {
        match program {
            Program::Shell(line) => {
                self.written(Effect::Shell, line.span);
                self.needs.gaps.push(Gap::Shell);
            }
            Program::Command(words) => {
                let Some(first) = words.first() else { return };
                let program = |name: &str| Some(Effect::Program(name.to_owned()));
                if self.target(Target::Program, first, Basis::Written, program).fixed().is_none() {
                    self.written(Effect::ComputedProgram, first.span);
                }
                self.needs.gaps.push(Gap::Process);
            }
        }
    }

    fn builtin(&mut self, builtin: Builtin, call: &'a Invoke) {
        use Access::{Read, Write};
        let text = |name| call.arg(name).and_then(Data::as_template);
        let texts = |name| call.arg(name).map(strings).unwrap_or_default();
        // A bundle that is one expression may well be the rules themselves.
        let bundle = text("bundle").filter(|bundle| {
            builtin == Builtin::Decide
                && (bundle.sole().is_none() || self.foresight.text(bundle).is_whole)
        });
        let tool =
            if builtin.is_pure() && bundle.is_none() { Effect::PureTool } else { Effect::Tool };
        self.written(tool(builtin.id().to_owned()), call.target.span);

        match builtin {
            Builtin::Read => self.files(Read, text("path")),
            Builtin::Write | Builtin::RemoveFile => self.files(Write, text("path")),
            Builtin::Edit => {
                self.files(Read, text("path"));
                self.files(Write, text("path"));
            }
            Builtin::Grep => match text("path") {
                Some(path) => self.path(Read, Effect::Tree, path, Basis::Written),
                None => self.written(Effect::Tree(Read, Location::parse(".")), call.target.span),
            },
            Builtin::Glob => {
                if let Some(pattern) = text("pattern") {
                    let search = |pattern: &str| widen(pattern).parse().ok().map(Effect::Search);
                    let seen = self.target(Target::Path(Read), pattern, Basis::Written, search);
                    self.needs.widened = seen.fixed().filter(|it| widen(it) != *it).map(Into::into);
                }
            }
            Builtin::Decide => self.files(Read, bundle),
            Builtin::Chart | Builtin::ImageFx | Builtin::ImageCompose => {
                let data = call.arg("data").and_then(|data| data.get("path")?.as_template());
                self.files(Read, data.into_iter().chain(text("input")));
                self.files(Write, text("out"));
            }
            Builtin::ImageGenerate | Builtin::TtsGenerate => {
                self.files(Read, ["image", "images", "mask"].into_iter().flat_map(texts));
                if let Some(directory) = text("output_dir") {
                    self.path(Write, Effect::Tree, directory, Basis::Written);
                }
            }
            Builtin::Fetch => self.fetch(call),
            Builtin::Notify => self.notify(call),
            _ => {}
        }
    }

    fn fetch(&mut self, call: &'a Invoke) {
        if let Some(url) = call.arg("url").and_then(Data::as_template) {
            self.url(url, Basis::Written);
        }
        let Some(multipart) = call.arg("multipart") else { return };
        for part in multipart.as_list().unwrap_or(std::slice::from_ref(multipart)) {
            if let Some(path) = part.get("path").and_then(Data::as_template) {
                self.path(Access::Read, Effect::Path, path, Basis::Deferred);
            } else if part.sole().is_some() {
                self.needs.gaps.push(Gap::Computed(Target::Path(Access::Read)));
            }
        }
    }

    fn notify(&mut self, call: &'a Invoke) {
        let Some(target) = call.arg("target").and_then(Data::as_template) else { return };
        let channel = call.arg("channel").map(|channel| self.foresight.argument(channel));
        match channel.as_ref().map_or(Some("webhook"), Foreseen::fixed) {
            Some("webhook") => self.url(target, Basis::Written),
            Some(_) => {}
            None => self.url(target, Basis::Deferred),
        }
    }

    fn agent(&mut self, agent: &'a Agent) {
        let mut may_call_a_server = false;
        for entry in &agent.tools {
            let Some(glob) = entry.parse().ok().filter(|glob: &ToolGlob| !glob.excludes()) else {
                continue;
            };
            let effect = match glob.literal() {
                Some(id) if Builtin::from_id(id).is_some_and(Builtin::is_pure) => Effect::PureTool,
                Some(_) => Effect::Tool,
                None => Effect::ToolGlob,
            };
            self.written(effect(entry.value.clone()), entry.span);
            let named = entry.strip_prefix("mcp:").and_then(|id| id.split_once('/'));
            may_call_a_server |=
                glob.reaches("mcp:") && named.is_none_or(|(server, _)| server != GOVERNED);
        }
        self.needs.gaps.extend(may_call_a_server.then_some(Gap::Server));
        for skill in &agent.skills {
            self.written(Effect::Path(Access::Read, Location::parse(skill)), skill.span);
        }

        use Builtin::{Edit, Fetch, Glob, Grep, Notify, Read, RemoveFile, Write};
        let tools = agent.tool_set();
        let choices: [(_, &[Builtin]); 3] = [
            (Target::Path(Access::Read), &[Read, Edit, Glob, Grep]),
            (Target::Path(Access::Write), &[Write, Edit, RemoveFile]),
            (Target::Host, &[Fetch, Notify]),
        ];
        for (target, builtins) in choices {
            if builtins.iter().any(|builtin| tools.allows(builtin.id())) {
                self.needs.gaps.push(Gap::Chosen(target));
            }
        }
    }

    fn files(&mut self, access: Access, paths: impl IntoIterator<Item = &'a Template>) {
        paths.into_iter().for_each(|path| self.path(access, Effect::Path, path, Basis::Written));
    }

    fn path(
        &mut self,
        access: Access,
        effect: fn(Access, Location) -> Effect,
        path: &'a Template,
        basis: Basis,
    ) {
        let effect = |path: &str| Some(effect(access, Location::parse(path)));
        self.target(Target::Path(access), path, basis, effect);
    }

    fn url(&mut self, url: &'a Template, basis: Basis) {
        let seen = self.foresight.text(url);
        // Once the host has ended, nothing that follows can change it.
        let host_has_ended = seen.lead().split_once("://").is_some_and(|(_, rest)| {
            rest.trim_start_matches(['/', '\\']).contains(['/', '?', '#'])
        });
        match destination(seen.lead()).filter(|_| host_has_ended) {
            Some(effect) if seen.is_whole => self.push(effect, basis, url),
            Some(effect) => self.push(effect, Basis::Deferred, url),
            None => drop(self.target(Target::Host, url, basis, destination)),
        }
    }

    /// Notes the effect that `template` names, and whether the run may name another.
    fn target(
        &mut self,
        target: Target,
        template: &'a Template,
        basis: Basis,
        effect: impl FnOnce(&str) -> Option<Effect>,
    ) -> Foreseen {
        let seen = self.foresight.text(template);
        if !seen.is_whole {
            self.needs.gaps.push(Gap::Computed(target));
        } else if seen.by_default() {
            self.needs.gaps.push(Gap::Replaceable(target));
        }
        if let Some(effect) = seen.whole().and_then(effect) {
            if !seen.by_default() {
                self.push(effect, basis, template);
            } else if basis == Basis::Written {
                self.push(effect, Basis::Default, template);
            }
        }
        seen
    }

    fn push(&mut self, effect: Effect, basis: Basis, template: &'a Template) {
        let span = template.span;
        self.needs.effects.push(Need { effect, basis, span, template: Some(template) });
    }

    fn written(&mut self, effect: Effect, span: Span) {
        self.needs.effects.push(Need { effect, basis: Basis::Written, span, template: None });
    }
}

fn destination(url: &str) -> Option<Effect> {
    let url = Url::parse(url).ok()?;
    Some(Host::of(&url).map_or_else(|| Effect::Scheme(url.scheme().to_owned()), Effect::Host))
}

/// A string, or the strings of a list.
fn strings(data: &Data) -> Vec<&Template> {
    match &data.shape {
        Shape::List(items) => items.iter().filter_map(Data::as_template).collect(),
        _ => data.as_template().into_iter().collect(),
    }
}
