//! Calls of other workflows. Each file is read and checked once, however often it is called.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{Checked, Session, Visit, directory_of};
use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::expr::{Data, Expr, Root, Shape};
use crate::radius::Radius;
use crate::suggest::{Suggestions, listed, quoted};
use crate::syntax::{Invoke, Target, Task, TaskIndex, Verb, Workflow};
use crate::types::{Field, Type};
use crate::yaml;

/// It also bounds the recursion through [`Session::check_file`].
pub(crate) const MAX_CALL_DEPTH: usize = 64;
const MAX_FILES: usize = 256;

/// A file as its callers see it. It may have errors, which are among the session's findings.
pub(super) struct Callee {
    pub(super) checked: Arc<Checked>,
    pub(super) radius: Radius,
    /// The length of the longest chain of calls that starts here.
    pub(super) height: usize,
    required_inputs: Vec<String>,
    outputs: Type,
}

type Unreachable = (Code, String, &'static str);

impl Session<'_> {
    pub(super) fn check_calls(
        &mut self,
        path: &Path,
        workflow: &Workflow,
        found: &mut Diagnostics,
    ) -> BTreeMap<TaskIndex, Rc<Callee>> {
        let (mut callees, mut suggestions) = (BTreeMap::new(), Suggestions::new());
        for (index, task) in workflow.tasks.values().enumerate() {
            let Verb::Invoke(call) = &task.verb else { continue };
            let Target::Workflow(target) = &call.target.value else { continue };
            let joined = directory_of(path).join(target);
            let plain: PathBuf =
                joined.components().filter(|it| *it != Component::CurDir).collect();
            match self.callee(&plain) {
                Ok(callee) => {
                    callee.check_arguments(workflow, task, call, &mut suggestions, found);
                    callee.check_returns(task, found);
                    callees.insert(index, callee);
                }
                Err((code, problem, remedy)) => {
                    let message = format!("the child workflow {} {problem}", quoted(target));
                    found.report(code, call.target.span, message, remedy);
                }
            }
        }
        callees
    }

    fn callee(&mut self, path: &Path) -> Result<Rc<Callee>, Unreachable> {
        let unusable =
            |why| (Code::CHILD_TARGET, why, "give a workflow's path, relative to this file");
        let identity = self.identify(path).map_err(|e| unusable(format!("cannot be read: {e}")))?;
        if !self.callees.contains_key(&identity) && self.depth < MAX_CALL_DEPTH {
            if self.callees.len() >= MAX_FILES {
                let problem = format!("is one more than the {MAX_FILES} files that a check reads");
                return Err((Code::CHILD_TARGET, problem, "merge some of the workflows"));
            }
            self.callees.insert(identity.clone(), Visit::Open);
            let visit = self.visit(path).map_or_else(Visit::Unusable, |it| Visit::Done(it.into()));
            self.callees.insert(identity.clone(), visit);
        }
        match self.callees.get(&identity) {
            Some(Visit::Done(callee)) if self.depth + callee.height < MAX_CALL_DEPTH => {
                Ok(Rc::clone(callee))
            }
            Some(Visit::Unusable(why)) => Err(unusable(why.clone())),
            Some(Visit::Open) => {
                let problem = "leads back to this one".to_owned();
                Err((
                    Code::CALL_CYCLE,
                    problem,
                    "remove one of the calls; to repeat, use `for_each`",
                ))
            }
            Some(Visit::Done(_)) | None => {
                let problem = format!("makes a chain of more than {MAX_CALL_DEPTH} calls");
                Err((Code::CALL_CYCLE, problem, "flatten the calls"))
            }
        }
    }

    fn visit(&mut self, path: &Path) -> Result<Callee, String> {
        let bytes = self.files.read_workflow(path).map_err(|e| format!("cannot be read: {e}"))?;
        let mut found = Diagnostics::default();
        // A workflow can name any file, so nothing is quoted from one that is not a workflow.
        let (text, root) = yaml::read(&bytes, &mut found);
        let Some(root) = root.filter(|root| root.get("nika").is_some()) else {
            return Err("is not a workflow; checking it alone will say why".to_owned());
        };
        self.depth += 1;
        let callee = self.check_file(path, text, &root, found);
        self.depth -= 1;
        Ok(callee)
    }
}

impl Callee {
    pub(super) fn new(checked: Checked, radius: Radius, height: usize) -> Self {
        let Workflow { inputs, outputs, .. } = &checked.workflow;
        let required = inputs.iter().filter(|(_, input)| input.required && input.default.is_none());
        let fields = outputs
            .iter()
            .map(|(name, output)| (name.clone(), Field { ty: output.ty.clone(), optional: false }));
        Self {
            required_inputs: required.map(|(name, _)| name.clone()).collect(),
            outputs: Type::Object { fields: fields.collect(), open: false },
            checked: Arc::new(checked),
            radius,
            height,
        }
    }

    fn check_arguments(
        &self,
        caller: &Workflow,
        task: &Task,
        call: &Invoke,
        suggestions: &mut Suggestions,
        found: &mut Diagnostics,
    ) {
        let missing = listed(self.required_inputs.iter().filter(|it| !call.args.contains_key(*it)));
        if !missing.is_empty() {
            let message = format!("the child workflow requires {missing}");
            found.report(Code::CHILD_CONTRACT, call.target.span, message, "add it to `args`");
        }
        let inputs = &self.checked.workflow.inputs;
        for (name, arg) in &call.args {
            let Some(input) = inputs.get(name) else {
                let message = format!("the child workflow has no input {}", quoted(name));
                let remedy =
                    suggestions.remedy(name, inputs.keys().map(String::as_str), "remove it");
                found.report(Code::CHILD_CONTRACT, arg.span, message, remedy);
                continue;
            };
            if let Some(misfit) = misfit(caller, task, &arg.value, &input.ty) {
                let message =
                    format!("this misses the type of the input {}: {misfit}", quoted(name));
                found.report(
                    Code::CHILD_CONTRACT,
                    arg.value.span,
                    message,
                    "pass what it declares",
                );
            }
        }
    }

    fn check_returns(&self, task: &Task, found: &mut Diagnostics) {
        let Some(returns) = &task.returns else { return };
        if !self.outputs.is_subtype_of(returns) {
            let outputs = self.checked.workflow.outputs.iter();
            let outputs = listed(outputs.map(|(name, output)| format!("{name}: {}", output.ty)));
            let message = format!("the child workflow's outputs do not fit `returns`: [{outputs}]");
            let remedy = "write `{object: ...}` with those fields, or add `additional: true`";
            found.report(Code::CHILD_CONTRACT, returns.span, message, remedy);
        }
    }
}

/// Why `arg` is not sure to be `wanted`, where its value or its type is known.
fn misfit(caller: &Workflow, task: &Task, arg: &Data, wanted: &Type) -> Option<String> {
    let bound = || task.with.get(arg.sole()?.as_name_in(Root::With)?);
    let arg = bound().unwrap_or(arg);
    let constant = || caller.consts.get(arg.sole()?.as_name_in(Root::Const)?);
    if let Some(value) = arg.literal().or_else(|| constant().map(|it| it.value.clone())) {
        return wanted.fit(&value).err().map(|misfit| misfit.to_string());
    }
    let (given, fits) = match (&arg.shape, arg.sole()) {
        (_, Some(expr)) => {
            let given = declared_type(caller, expr)?;
            (given.to_string(), given.is_subtype_of(wanted))
        }
        (Shape::List(_), _) => ("a list".into(), wanted.may_be(|it| matches!(it, Type::Array(_)))),
        (Shape::Map(_), _) => ("a map".into(), wanted.may_be(Type::is_keyed)),
        _ => ("a string".into(), wanted.may_be(Type::is_text)),
    };
    (!fits).then(|| format!("{given} is not always {wanted}"))
}

/// That of an input, or of a task's whole output.
fn declared_type(workflow: &Workflow, expr: &Expr) -> Option<Type> {
    if let Some(name) = expr.as_name_in(Root::Inputs) {
        return Some(workflow.inputs.get(name)?.ty.clone());
    }
    let (id, "output") = expr.as_task_field()? else { return None };
    let producer = workflow.tasks.get(id)?;
    let one = producer.returns.as_ref()?.value.clone();
    Some(if producer.for_each.is_some() { Type::Array(Box::new(one)) } else { one })
}
