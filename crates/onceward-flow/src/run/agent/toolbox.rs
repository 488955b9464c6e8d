//! The tools that an agent is offered: those that its list names, the permits grant, and that exist.

use std::collections::HashSet;

use onceward_sandbox::model::Tool;
use onceward_sandbox::permits::{ToolGlob, ToolSet};
use onceward_sandbox::{Plane, Verdict, Witness};
use serde_json::{Value, json};

use super::builtins;
use crate::builtin::Builtin;
use crate::run::tools::judge;
use crate::run::{Args, Category, Failure, Step, governed, tools};
use crate::syntax::GOVERNED;

/// What providers allow a tool's name, less room for a number that sets it apart.
const MAX_NAME_BYTES: usize = 58;

pub(super) struct Toolbox {
    list: ToolSet,
    /// In the order of the agent's list.
    offers: Vec<Offer>,
}

pub(super) struct Offer {
    id: String,
    tool: Tool,
}

impl Toolbox {
    /// `answer` is the schema of the agent's output, which `nika:done` takes.
    pub(super) async fn gather(
        step: &Step,
        globs: &[String],
        answer: Option<&Value>,
    ) -> Result<Self, Failure> {
        let list =
            globs.iter().map(|glob| glob.parse::<ToolGlob>()).collect::<Result<ToolSet, _>>();
        let list =
            list.map_err(|why| Failure::bad_arguments(format!("bad entry in `tools`: {why}")))?;

        let mut offers = builtins::offers(answer);
        for server in servers(step, &list) {
            offers.extend(tools_of(step, &server).await?);
        }
        offers.retain(|Offer { id, .. }| list.allows(id) && judge(step, id).is_allowed());
        offers.sort_by_cached_key(|offer| list.grants().position(|glob| glob.matches(&offer.id)));

        let mut taken = HashSet::new();
        for (number, Offer { tool, .. }) in offers.iter_mut().enumerate() {
            while !taken.insert(tool.name.clone()) {
                tool.name = format!("{}_{number}", tool.name);
            }
        }
        let ids: Vec<_> = offers.iter().map(|offer| &offer.id).collect();
        step.event("agent_tools_selected", json!({ "tools": ids }))?;
        Ok(Self { list, offers })
    }

    pub(super) fn tools(&self) -> Vec<Tool> {
        self.offers.iter().map(|offer| offer.tool.clone()).collect()
    }

    /// The tool that a model calls `name`. Any that was not offered is refused.
    pub(super) fn find(&self, step: &Step, name: &str) -> Result<&Offer, Failure> {
        if let Some(offer) = self.offers.iter().find(|it| it.tool.name == name || it.id == name) {
            return Ok(offer);
        }
        let builtin =
            Builtin::ALL.iter().map(|builtin| builtin.id()).find(|id| name_for(id) == name);
        let id: String = step.mask(builtin.unwrap_or(name)).chars().take(200).collect();
        if self.list.allows(&id) && !judge(step, &id).is_allowed() {
            judge(step, &id).enforce(step)?;
        }
        let why = format!("the model called `{id}`, which is not among the agent's tools");
        let recorded = step.record(&Verdict::deny(Plane::Tool, id, &why));
        recorded.map_err(|cause| Failure::unrecorded(&cause))?;
        Err(Failure::new("NIKA-SEC-002", Category::Security, why))
    }
}

impl Offer {
    pub(super) fn new(id: String, description: String, schema: Value) -> Self {
        Self { tool: Tool { name: name_for(&id), description, schema }, id }
    }

    pub(super) fn is_done(&self) -> bool {
        self.id == Builtin::Done.id()
    }

    pub(super) async fn call(
        &self,
        step: &Step,
        arguments: Option<Args>,
    ) -> Result<Value, Failure> {
        tools::call_by_model(step, &self.id, require_object(arguments)?).await
    }

    /// Judges and records a call of `nika:done`, which the loop itself carries out.
    pub(super) fn admit_done(&self, step: &Step, arguments: Option<Args>) -> Result<Args, Failure> {
        judge(step, &self.id).enforce(step)?;
        step.event("tool_invoked", json!({ "tool": self.id }))?;
        require_object(arguments)
    }
}

fn require_object(arguments: Option<Args>) -> Result<Args, Failure> {
    arguments.ok_or_else(|| Failure::bad_arguments("the arguments are not a JSON object"))
}

/// The servers to ask for their tools: those that the list names, set up or not, and those that are
/// set up and that one of its wildcards reaches.
fn servers(step: &Step, list: &ToolSet) -> Vec<String> {
    let services = step.services();
    let named = tools::named_servers(list);
    let known = services.mcp.names().chain(services.governor.as_ref().ok().map(|_| GOVERNED));
    let mut servers: Vec<_> = named.chain(known.map(str::to_owned)).collect();
    servers.sort_unstable();
    servers.dedup();
    servers.retain(|server| {
        let prefix = format!("mcp:{server}/");
        list.reaches(&prefix) && step.boundary().blocks().all(|block| block.tools.reaches(&prefix))
    });
    servers
}

async fn tools_of(step: &Step, server: &str) -> Result<Vec<Offer>, Failure> {
    let offer =
        |name, description, schema| Offer::new(format!("mcp:{server}/{name}"), description, schema);
    Ok(if server == GOVERNED {
        let operations = governed::offers(step).await?.into_iter();
        operations.map(|it| offer(it.name, it.description, it.schema)).collect()
    } else {
        let tools = tools::mcp::list(step, server).await?.into_iter();
        tools.map(|it| offer(it.name, it.description, it.schema)).collect()
    })
}

/// `nika:read` is `nika_read` to a model.
fn name_for(id: &str) -> String {
    let plain = |character: char| match character {
        '-' | '0'..='9' | 'a'..='z' | 'A'..='Z' => character,
        _ => '_',
    };
    id.chars().map(plain).take(MAX_NAME_BYTES).collect()
}
