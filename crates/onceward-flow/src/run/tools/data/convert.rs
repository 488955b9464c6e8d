//! `nika:convert`: between JSON, YAML, TOML and CSV.

use std::{borrow::Cow, fmt::Display};

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::run::{Args, Failure, MAX_VALUE_BYTES, Step, parse_args};

#[derive(Deserialize)]
struct Convert {
    input: Value,
    from: Format,
    to: Format,
    has_header: Option<bool>,
    #[serde(default)]
    formula_guard: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Format {
    Json,
    Yaml,
    Toml,
    Csv,
}

/// JSON comes out as a value, and the others as text. Any may go in as text.
pub(crate) async fn convert(_: &Step, args: Args) -> Result<Value, Failure> {
    let Convert { input, from, to, has_header, formula_guard } = parse_args("nika:convert", args)?;
    if from == to {
        return Err(Failure::builtin("convert", 1, "`from` and `to` are the same format"));
    }
    let has_header = has_header.unwrap_or(true);
    let value = match (&input, from) {
        (Value::String(text), _) => parse(text, from, has_header),
        (_, Format::Json) => Ok(input),
        _ => Err("YAML, TOML and CSV must be given as text".into()),
    };
    let converted = value.and_then(|value| match to {
        Format::Json => Ok(value),
        Format::Yaml => serde_saphyr::to_string(&value).map(Value::from).map_err(unfit("YAML")),
        Format::Toml => toml::to_string(&value).map(Value::from).map_err(unfit("TOML")),
        Format::Csv => to_csv(&value, has_header, formula_guard).map(Value::from),
    });
    converted.map_err(|why| Failure::builtin("convert", 2, why))
}

fn parse(text: &str, format: Format, has_header: bool) -> Result<Value, String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match format {
        Format::Json => serde_json::from_str(text).map_err(unparsed("JSON")),
        Format::Yaml => from_yaml(text),
        Format::Toml => {
            text.parse().map_err(unparsed("TOML")).map(|t| from_toml(toml::Value::Table(t)))
        }
        Format::Csv => from_csv(text, has_header),
    }
}

pub(super) fn from_yaml(text: &str) -> Result<Value, String> {
    // As in YAML 1.2, `no` is a string.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(unparsed("YAML"))
}

/// Through serde, a date would become a map with a private key.
fn from_toml(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Float(number) => number.to_string().into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(from_toml).collect(),
        toml::Value::Table(table) => {
            table.into_iter().map(|(key, value)| (key, from_toml(value))).collect()
        }
    }
}

/// Every cell is a string, so that `007` stays what it was.
fn from_csv(text: &str, has_header: bool) -> Result<Value, String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(has_header).from_reader(text.as_bytes());
    let first = reader.headers().map_err(unparsed("CSV"))?.clone();
    let rows: Vec<_> = reader.records().collect::<Result<_, _>>().map_err(unparsed("CSV"))?;
    if !has_header {
        return Ok(rows.iter().map(Value::from_iter).collect());
    }
    let mut names = IndexSet::new();
    if let Some(name) = first.iter().find(|name| !names.insert(*name)) {
        return Err(format!("the CSV has two columns named {name:?}"));
    }
    fits(rows.len(), first.as_slice().len())?;
    let object = |row: &csv::StringRecord| Value::from_iter(first.iter().zip(row));
    Ok(rows.iter().map(object).collect())
}

fn to_csv(value: &Value, has_header: bool, formula_guard: bool) -> Result<String, String> {
    let rows = value.as_array().ok_or("CSV is made from an array of objects or of arrays")?;
    let columns: IndexSet<_> =
        rows.iter().filter_map(Value::as_object).flat_map(Map::keys).collect();
    fits(rows.len(), columns.len())?;
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: Vec<&Value>| {
        let cells = Vec::from_iter(cells.into_iter().map(|value| cell(value, formula_guard)));
        writer.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(unfit("CSV"))
    };
    if has_header && !columns.is_empty() {
        let names = Vec::from_iter(columns.iter().map(|name| Value::from(name.as_str())));
        write(names.iter().collect())?;
    }
    for row in rows {
        write(match row {
            Value::Object(row) => {
                columns.iter().map(|name| row.get(*name).unwrap_or(&Value::Null)).collect()
            }
            Value::Array(cells) => cells.iter().collect(),
            _ => return Err("each row of a CSV must be an object or an array".into()),
        })?;
    }
    String::from_utf8(writer.into_inner().map_err(unfit("CSV"))?).map_err(unfit("CSV"))
}

fn cell(value: &Value, formula_guard: bool) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text)
            if formula_guard && text.starts_with(['=', '+', '-', '@', '\t', '\r']) =>
        {
            format!("'{text}").into()
        }
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// Every row repeats the columns, so a small input can ask for a huge result.
fn fits(rows: usize, bytes_per_row: usize) -> Result<(), String> {
    match rows.saturating_mul(bytes_per_row) <= MAX_VALUE_BYTES {
        true => Ok(()),
        false => Err(format!("the result would be over {} MiB", MAX_VALUE_BYTES >> 20)),
    }
}

fn unparsed<E: Display>(format: &str) -> impl Fn(E) -> String {
    move |why| format!("the input is not {format}: {why}")
}

fn unfit<E: Display>(format: &str) -> impl Fn(E) -> String {
    move |why| format!("the value cannot be written as {format}: {why}")
}
