//! Makes one statement of a run of [repeatable](Statement::repeatable) ones. Both ends spend more
//! on a statement than on one of its rows.

use tokio_postgres::types::{ToSql, Type};

use crate::sql::{Cell, Row, Statement};

pub(super) type Parameter<'a> = (Type, Box<dyn ToSql + Send + Sync + 'a>);

pub(super) fn are_alike(one: &Statement, next: &Statement) -> bool {
    one.is_repeatable && one.sql == next.sql
}

/// Each parameter becomes an array, and a column of the table `asked`, which is taken in order.
pub(super) fn merge<'a>(run: &[&'a Statement], first: &Statement) -> (String, Vec<Parameter<'a>>) {
    let numbered = |prefix| {
        Vec::from_iter((1..=first.parameters.len()).map(|n| format!("{prefix}{n}"))).join(", ")
    };
    let asked =
        format!("unnest({}) WITH ORDINALITY AS asked ({}, place)", numbered("$"), numbered("p"));
    let each = first.sql.replace('$', "asked.p");
    let insert =
        each.split_once("VALUES (").and_then(|(head, rest)| Some((head, rest.split_once(')')?)));
    let sql = match insert {
        Some((head, (row, tail))) => format!("{head}SELECT {row} FROM {asked}{tail}"),
        // The OFFSET keeps the planner from joining in another order, or by a scan.
        None => {
            format!("SELECT found.*, asked.place FROM {asked}, LATERAL ({each} OFFSET 0) AS found")
        }
    };
    let array = |(index, cell): (usize, &Cell)| -> Parameter<'a> {
        let column = run.iter().map(|statement| statement.parameters.get(index));
        match cell {
            Cell::Integer(_) => (Type::INT8_ARRAY, Box::new(Vec::from_iter(column.map(integer)))),
            Cell::Text(_) => (Type::TEXT_ARRAY, Box::new(Vec::from_iter(column.map(text)))),
        }
    };
    (sql, first.parameters.iter().enumerate().map(array).collect())
}

/// Gives each of the `count` statements that were merged its own rows.
pub(super) fn split(rows: Vec<Row>, count: usize) -> Vec<Vec<Row>> {
    let mut answers = Vec::from_iter(std::iter::repeat_with(Vec::new).take(count));
    for mut row in rows {
        let place = integer(row.0.pop().as_ref()).and_then(|place| usize::try_from(place - 1).ok());
        if let Some(answer) = place.and_then(|index| answers.get_mut(index)) {
            answer.push(row);
        }
    }
    answers
}

fn integer(cell: Option<&Cell>) -> Option<i64> {
    if let Some(Cell::Integer(integer)) = cell { *integer } else { None }
}

fn text(cell: Option<&Cell>) -> Option<&str> {
    if let Some(Cell::Text(text)) = cell { text.as_deref() } else { None }
}
