//! All that can be found wrong before the first event.

use std::collections::BTreeSet;
use std::sync::Arc;

use onceward_sandbox::Boundary;
use tokio::sync::Semaphore;
use uuid::Uuid;

use super::clock::{self, Clock, Entropy};
use super::frame::Run;
use super::inputs::{self, Inputs};
use super::limits::MAX_PARALLEL;
use super::secrets::Secrets;
use super::workflow::{Launch, Opened};
use super::{NotStarted, Options, Services, tools};
use crate::Checked;
use crate::builtin::Builtin;
use crate::expr::Template;
use crate::syntax::{GOVERNED, Task, Verb};
use crate::trace::Flaw;

pub(super) async fn prepare(
    checked: &Arc<Checked>,
    options: Options,
) -> Result<(Launch, Opened, Inputs), NotStarted> {
    let boundary = Boundary::new(checked.permits.clone(), &options.start, options.home.as_deref())
        .map_err(|error| NotStarted::Unable(format!("cannot open the directory: {error}")))?
        .guarding(options.guarded.iter().cloned());
    let mut problems = Vec::from_iter(checked.unrunnable().iter().map(ToString::to_string));
    let secrets = Secrets::load(checked, &boundary, &options.environment, &mut problems);
    let inputs = given_inputs(checked, &options).map_err(|found| problems.extend(found));
    let strays = options.answers.keys().filter(|step| !is_prompt(checked, step));
    problems.extend(strays.map(|step| format!("--answer names `{step}`, which is not a prompt")));
    problems.extend(unserved(checked, &options.services));
    let (Ok(inputs), true) = (inputs, problems.is_empty()) else {
        return Err(NotStarted::Refused(problems));
    };
    if tasks(checked).any(|task| starts_a_process(task, &options.services)) {
        options.services.launcher.probe().await.map_err(|why| {
            NotStarted::Unable(format!("{why}; pass --no-sandbox to run without one"))
        })?;
    }
    let opened = open(checked, &options)?;
    Ok((launch(checked, options, boundary, secrets, &opened), opened, inputs))
}

pub(super) fn launch(
    checked: &Arc<Checked>,
    Options { services, store, console, answers, from, id, .. }: Options,
    boundary: Boundary,
    secrets: Secrets,
    opened: &Opened,
) -> Launch {
    let settings = clock::settings(&checked.workflow, &Clock::System, Entropy::default());
    let is_seeded = settings.1.0.is_some();
    let may_propose =
        |task: &Task| tools::is_governed(&task.verb) || matches!(task.verb, Verb::Agent(_));
    let run = Arc::new(Run {
        id: opened.history.run.or(id).unwrap_or_else(Uuid::now_v7),
        records_id: !is_seeded || tasks(checked).any(may_propose),
        masker: secrets.masker(),
        // One step at a time, or the order of a seeded run's events would be left to chance.
        slots: Semaphore::new(if is_seeded { 1 } else { MAX_PARALLEL }),
        questions: Default::default(),
        attention: Default::default(),
        budget: Default::default(),
        services,
        store,
        console,
        secrets,
        answers,
    });
    let checked = Arc::clone(checked);
    Launch { run, checked, boundary, prefix: String::new(), settings, from, everything: false }
}

/// Of this workflow and all that it calls.
fn tasks(checked: &Checked) -> impl Iterator<Item = &Task> {
    checked.with_descendants().into_iter().flat_map(|it| it.workflow.tasks.values())
}

fn given_inputs(checked: &Checked, options: &Options) -> Result<Inputs, Vec<String>> {
    let mut given = options.values.clone();
    for (name, text) in &options.inputs {
        let text = match text.strip_prefix("@env:") {
            Some(variable) => (options.environment)(variable).ok_or_else(|| {
                vec![format!("input `{name}`: the variable {variable} is not set")]
            })?,
            None => text.clone(),
        };
        given.insert(name.clone(), inputs::parse(&checked.workflow, name, &text));
    }
    inputs::bind(&checked.workflow, given)
}

/// Whether the step at `path` can ask a question.
fn is_prompt(checked: &Checked, path: &str) -> bool {
    let (step, rest) = path.split_once('/').map_or((path, None), |(step, rest)| (step, Some(rest)));
    let id = step.split_once('[').map_or(step, |(id, _)| id);
    let Some((index, _, task)) = checked.workflow.tasks.get_full(id) else { return false };
    task.for_each.is_some() == (id != step)
        && match rest {
            Some(rest) => checked.children.get(&index).is_some_and(|child| is_prompt(child, rest)),
            None => matches!(task.verb.builtin(), Some((Builtin::Prompt, _))),
        }
}

/// The servers and models that the workflow names and nobody has set up.
fn unserved(checked: &Checked, services: &Services) -> Vec<String> {
    let mut problems = Vec::new();
    for Checked { path, workflow, .. } in checked.with_descendants() {
        for (id, task) in &workflow.tasks {
            let servers = servers(&task.verb).into_iter().filter_map(|server| match &*server {
                GOVERNED => services.governor.as_ref().err().cloned(),
                server => services.mcp.is_program(server).err().map(|it| it.to_string()),
            });
            let model = workflow.model_of(&task.verb).and_then(Template::literal);
            let model = model.and_then(|it| services.models.check(it).err());
            let all = servers.chain(model.map(|it| it.to_string()));
            problems.extend(all.map(|why| format!("task `{id}` of {}: {why}", path.display())));
        }
    }
    problems
}

fn servers(verb: &Verb) -> BTreeSet<String> {
    match verb {
        Verb::Agent(agent) => tools::named_servers(&agent.tool_set()).collect(),
        _ => tools::server(verb).map(str::to_owned).into_iter().collect(),
    }
}

fn starts_a_process(task: &Task, services: &Services) -> bool {
    let is_program = |server: &str| services.mcp.is_program(server).unwrap_or_default();
    match &task.verb {
        Verb::Exec(_) => true,
        Verb::Agent(agent) => {
            let list = agent.tool_set();
            services.mcp.names().any(|it| is_program(it) && list.reaches(&format!("mcp:{it}/")))
        }
        verb => tools::server(verb).is_some_and(is_program),
    }
}

fn open(checked: &Checked, options: &Options) -> Result<Opened, NotStarted> {
    let store = options.store.as_ref();
    let Some(name) = &options.resume else {
        let unable = |error| NotStarted::Unable(format!("the trace cannot be written: {error}"));
        return Opened::create(store).map_err(unable);
    };
    let refuse = |why: String| NotStarted::Refused(vec![format!("cannot resume {name}: {why}")]);
    let opened = Opened::reopen(store, name, false).map_err(|flaw| match flaw {
        Flaw::Unreadable(error) => refuse(error.to_string()),
        flaw => refuse(flaw.to_string()),
    })?;
    let history = &opened.history;
    if history.workflow.as_deref() != Some(checked.name()) {
        let other = history.workflow.as_deref().unwrap_or_default();
        return Err(refuse(format!("it is a run of `{other}`, not of `{}`", checked.name())));
    } else if let Some(why) = history.why_not_resumable() {
        return Err(refuse(why));
    }
    let is_stray = |task: &&String| {
        !checked.workflow.tasks.contains_key(*task) && !history.tasks().any(|it| it == *task)
    };
    if let Some(stray) = options.from.iter().find(is_stray) {
        return Err(refuse(format!("--from names `{stray}`, which is no task")));
    }
    let is_left_out = |input: &&String| {
        let is_given = options.inputs.contains_key(*input) || options.values.contains_key(*input);
        checked.workflow.inputs.contains_key(*input) && !is_given
    };
    match history.given.iter().find(is_left_out) {
        Some(input) => Err(refuse(format!("it was given `--var {input}=…`; give that again"))),
        None => Ok(opened),
    }
}
