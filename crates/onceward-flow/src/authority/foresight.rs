//! The text of a template, as far as literals, constants and inputs' defaults settle it.

use std::borrow::Cow;
use std::collections::HashMap;

use onceward_sandbox::permits::MAX_ENTRY_BYTES;
use serde_json::Value;

use crate::expr::{Data, Expr, Part, Root, Selector, Template, to_text};
use crate::syntax::{Task, Workflow};

#[derive(Debug, Default)]
pub(super) struct Foreseen {
    /// The whole text, or what comes before the first part that only the run knows.
    pub(super) text: String,
    pub(super) is_whole: bool,
    /// Where in `text` the first default of an input begins.
    first_default: Option<usize>,
}

/// Follows plain names only, and gives up on long texts, so no file can make it work hard. What
/// it does not foresee is judged by the run.
pub(super) struct Foresight<'a> {
    workflow: &'a Workflow,
    with: HashMap<&'a str, Known<Cow<'a, Value>>>,
}

struct Known<V> {
    value: V,
    by_default: bool,
}

impl Foreseen {
    pub(super) fn whole(&self) -> Option<&str> {
        self.is_whole.then_some(&self.text)
    }

    /// The whole text, if no caller can change it.
    pub(super) fn fixed(&self) -> Option<&str> {
        self.whole().filter(|_| !self.by_default())
    }

    /// The beginning of the text, which no caller can change.
    pub(super) fn lead(&self) -> &str {
        self.first_default.and_then(|end| self.text.get(..end)).unwrap_or(&self.text)
    }

    pub(super) fn by_default(&self) -> bool {
        self.first_default.is_some()
    }
}

impl<'a> Foresight<'a> {
    pub(super) fn new(workflow: &'a Workflow, task: &'a Task) -> Self {
        let outer = Self { workflow, with: HashMap::new() };
        let bind = |(name, data): (&'a String, &'a Data)| {
            let template = data.as_template()?;
            let known = match template.sole() {
                Some(expr) => declared(workflow, expr).map(|Known { value, by_default }| Known {
                    value: Cow::Borrowed(value),
                    by_default,
                }),
                None => {
                    let seen = outer.text(template);
                    let by_default = seen.by_default();
                    seen.whole().map(|text| Known { value: Cow::Owned(text.into()), by_default })
                }
            };
            Some((name.as_str(), known?))
        };
        Self { workflow, with: task.with.iter().filter_map(bind).collect() }
    }

    pub(super) fn text(&self, template: &Template) -> Foreseen {
        let mut seen = Foreseen::default();
        for part in &template.parts {
            match part {
                Part::Text(text) => seen.text.push_str(text),
                Part::Expr(expr) => {
                    let Some(Known { value, by_default }) = self.scalar(expr) else { return seen };
                    if seen.text.len() + value.len() > MAX_ENTRY_BYTES {
                        return seen;
                    }
                    if by_default {
                        seen.first_default.get_or_insert(seen.text.len());
                    }
                    seen.text.push_str(&value);
                }
            }
        }
        Foreseen { is_whole: true, ..seen }
    }

    /// An argument that should be text.
    pub(super) fn argument(&self, argument: &Data) -> Foreseen {
        argument.as_template().map(|template| self.text(template)).unwrap_or_default()
    }

    fn scalar<'s>(&'s self, expr: &'s Expr) -> Option<Known<Cow<'s, str>>> {
        let Known { value, by_default } = match expr {
            Expr::Path(Root::With, selectors) => {
                let (name, rest) = named(selectors)?;
                let bound = self.with.get(name)?;
                Known { value: select(&bound.value, rest)?, by_default: bound.by_default }
            }
            _ => declared(self.workflow, expr)?,
        };
        let is_scalar = !value.is_array() && !value.is_object();
        Some(Known { value: is_scalar.then(|| to_text(value).ok())??, by_default })
    }
}

fn declared<'a>(workflow: &'a Workflow, expr: &'a Expr) -> Option<Known<&'a Value>> {
    let (root, (name, rest)) = match expr {
        Expr::Literal(value) => return Some(Known { value, by_default: false }),
        Expr::Path(root, selectors) => (*root, named(selectors)?),
        _ => return None,
    };
    let whole = match root {
        Root::Const => workflow.consts.get(name)?,
        Root::Inputs => workflow.inputs.get(name)?.default.as_ref()?,
        _ => return None,
    };
    Some(Known { value: select(whole, rest)?, by_default: root == Root::Inputs })
}

fn named(selectors: &[Selector]) -> Option<(&str, &[Selector])> {
    match selectors {
        [Selector::Member(name), rest @ ..] => Some((name, rest)),
        _ => None,
    }
}

fn select<'a>(value: &'a Value, selectors: &[Selector]) -> Option<&'a Value> {
    selectors.iter().try_fold(value, |value, selector| match selector {
        Selector::Member(name) => value.get(name),
        Selector::Index(Expr::Literal(index)) => value.get(usize::try_from(index.as_u64()?).ok()?),
        _ => None,
    })
}
