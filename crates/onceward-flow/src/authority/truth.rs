//! A task's `when` in three-valued logic, supposing that one gate was answered "no".
//!
//! A whole batch of gates is supposed at once: each bit of a mask is the case in which that gate
//! was refused and nothing else is known.

use std::collections::HashMap;

use serde_json::Value;

use super::masks::Mask;
use crate::expr::{Expr, Relation, Root};
use crate::syntax::{Task, When};

/// The cases in which a condition is certain. In the rest it is unknown.
#[derive(Clone, Copy)]
pub(super) struct Truth {
    pub(super) holds: Mask,
    pub(super) fails: Mask,
}

/// The value of an expression in each case that settles it. No case is in two masks.
type Cases = Vec<(Value, Mask)>;

/// The `with` names that are bound exactly to a gate's output or status.
pub(super) struct Answers<'a>(HashMap<&'a str, (Value, Mask)>);

impl Truth {
    const TRUE: Self = Self { holds: Mask::MAX, fails: 0 };
    const UNKNOWN: Self = Self { holds: 0, fails: 0 };

    fn not(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }

    fn and(self, other: Self) -> Self {
        Self { holds: self.holds & other.holds, fails: self.fails | other.fails }
    }

    fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    fn of(cases: impl IntoIterator<Item = (Option<bool>, Mask)>) -> Self {
        cases.into_iter().fold(Self::UNKNOWN, |truth, case| match case {
            (Some(true), mask) => Self { holds: truth.holds | mask, ..truth },
            (Some(false), mask) => Self { fails: truth.fails | mask, ..truth },
            (None, _) => truth,
        })
    }
}

impl<'a> Answers<'a> {
    /// `gate` gives the bit of a task that is a gate of this batch, by its id.
    pub(super) fn new(task: &'a Task, gate: impl Fn(&str) -> Mask) -> Self {
        let bound = task.with.iter().filter_map(|(name, data)| {
            let (producer, field) = data.sole()?.as_task_field()?;
            let mask = Some(gate(producer)).filter(|&mask| mask != 0)?;
            match field {
                "output" => Some((name.as_str(), (false.into(), mask))),
                "status" => Some((name.as_str(), ("success".into(), mask))),
                _ => None,
            }
        });
        Self(bound.collect())
    }

    /// The gates that the task binds.
    pub(super) fn gates(&self) -> Mask {
        self.0.values().fold(0, |all, (_, gate)| all | gate)
    }

    pub(super) fn decide(&self, when: Option<&When>) -> Truth {
        match when {
            None | Some(When::Literal(true)) => Truth::TRUE,
            Some(When::Literal(false)) => Truth::TRUE.not(),
            Some(When::Expression(when)) => when.sole().map_or(Truth::UNKNOWN, |it| self.truth(it)),
        }
    }

    fn truth(&self, expr: &Expr) -> Truth {
        match expr {
            Expr::Not(inner) => self.truth(inner).not(),
            Expr::And(all) => all.iter().map(|it| self.truth(it)).fold(Truth::TRUE, Truth::and),
            Expr::Or(all) => all.iter().map(|it| self.truth(it)).fold(Truth::TRUE.not(), Truth::or),
            Expr::Relation(left, relation, right) => {
                let left = self.cases(left);
                match (relation, &**right) {
                    (Relation::Equal, _) => self.equals(&left, right),
                    (Relation::NotEqual, _) => self.equals(&left, right).not(),
                    (Relation::In, Expr::List(items)) => (items.iter())
                        .map(|item| self.equals(&left, item))
                        .fold(Truth::TRUE.not(), Truth::or),
                    _ => Truth::UNKNOWN,
                }
            }
            _ => {
                Truth::of(self.cases(expr).into_iter().map(|(value, mask)| (value.as_bool(), mask)))
            }
        }
    }

    fn equals(&self, left: &Cases, right: &Expr) -> Truth {
        let right = self.cases(right);
        Truth::of(left.iter().flat_map(|(left, left_mask)| {
            right.iter().map(move |(right, right_mask)| {
                (Some(Relation::Equal.holds(left, right) == Ok(true)), left_mask & right_mask)
            })
        }))
    }

    fn cases(&self, expr: &Expr) -> Cases {
        match expr {
            Expr::Literal(value) => vec![(value.clone(), Mask::MAX)],
            Expr::Path(..) => {
                let answer = expr.as_name_in(Root::With).and_then(|name| self.0.get(name));
                answer.cloned().into_iter().collect()
            }
            Expr::Conditional(condition, then, otherwise) => {
                let Truth { holds, fails } = self.truth(condition);
                let within = |arm: &Expr, taken: Mask| {
                    self.cases(arm).into_iter().map(move |(value, mask)| (value, mask & taken))
                };
                let both = within(then, holds).chain(within(otherwise, fails));
                both.filter(|(_, mask)| *mask != 0).collect()
            }
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::Relation(..) => {
                let Truth { holds, fails } = self.truth(expr);
                vec![(true.into(), holds), (false.into(), fails)]
            }
            Expr::List(_) | Expr::Select(..) | Expr::Has(_) | Expr::Invalid => Vec::new(),
        }
    }
}
