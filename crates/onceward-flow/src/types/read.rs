//! Reads a type from YAML. What cannot be read is reported, and becomes [`Type::Unknown`].

use indexmap::IndexSet;
use serde_json::Number;

use super::{Bounds, Field as Member, Pattern, TextRules, Type};
use crate::code::Code;
use crate::diagnostic::Diagnostics;
use crate::expr::compare_numbers;
use crate::suggest::{choose, quoted};
use crate::yaml::{Field, Kind, Reader, Record, Refusal};

const MAX_UNION_MEMBERS: usize = 64;

const PRIMITIVES: [&str; 10] = [
    "null",
    "bool",
    "integer",
    "number",
    "string",
    "bytes",
    "uri",
    "path",
    "duration",
    "timestamp",
];
const CONSTRUCTORS: [&str; 8] =
    ["array", "map", "object", "union", "enum", "integer", "number", "string"];
const MISPLACED: [Refusal; 2] = [
    (
        "optional",
        Code::BAD_TYPE,
        "use it only on an object's field; `{union: [T, null]}` admits null",
    ),
    ("additional", Code::BAD_TYPE, "use it only beside `object`"),
];

impl Type {
    pub(crate) fn read(field: Field<'_>, found: &mut Diagnostics) -> Self {
        read(&mut Reader::new(found).under(Code::BAD_TYPE), field)
    }
}

fn read(reader: &mut Reader<'_>, field: Field<'_>) -> Type {
    let read = match &field.node.kind {
        Kind::Null => Some(Type::Null),
        Kind::Text(name) => primitive(reader, field, name),
        Kind::Map(_) if field.node.get("object").is_some() => object(reader, field),
        Kind::Map(entries) => {
            reader.record_refusing(field, &CONSTRUCTORS, &MISPLACED);
            match entries.as_slice() {
                [only] => constructed(reader, only.into()),
                _ => {
                    let remedy =
                        "write one, such as `{array: string}` or `{object: {name: string}}`";
                    reader.refuse(field.span(), "a type has exactly one constructor", remedy)
                }
            }
        }
        _ => reader.mismatch(field, "a type"),
    };
    read.unwrap_or_default()
}

fn primitive(reader: &mut Reader<'_>, field: Field<'_>, name: &str) -> Option<Type> {
    let remedy = match name {
        "null" => return Some(Type::Null),
        "bool" => return Some(Type::Bool),
        "integer" => return Some(Type::Integer(Bounds::default())),
        "number" => return Some(Type::Number(Bounds::default())),
        "string" => return Some(Type::String(TextRules::default())),
        "bytes" => return Some(Type::Bytes),
        "uri" => return Some(Type::Uri),
        "path" => return Some(Type::Path),
        "duration" => return Some(Type::Duration),
        "timestamp" => return Some(Type::Timestamp),
        "boolean" => "write `bool`".to_owned(),
        "int" => "write `integer`".to_owned(),
        "float" => "write `number`".to_owned(),
        "array" | "list" => "say of what, as in `{array: string}`".to_owned(),
        "object" | "map" => {
            "say of what, as in `{object: {id: integer}}` or `{map: string}`".into()
        }
        _ => choose(name, &PRIMITIVES),
    };
    reader.refuse(field.span(), format!("{} is not a type", quoted(name)), remedy)
}

fn constructed(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Type> {
    match field.name {
        "array" => Some(Type::Array(read(reader, field).into())),
        "map" => Some(Type::Map(read(reader, field).into())),
        "union" => union(reader, field),
        "enum" => enumeration(reader, field),
        "integer" | "number" => {
            let record = reader.record(field, &["min", "max"])?;
            let whole = field.name == "integer";
            let bounds =
                bounds(reader, record, ["min", "max"], |reader, end| match &end.node.kind {
                    Kind::Number(number) if !(whole && number.is_f64()) => Some(number.clone()),
                    _ => reader.mismatch(end, if whole { "a whole number" } else { "a number" }),
                })?;
            Some(if whole { Type::Integer(bounds) } else { Type::Number(bounds) })
        }
        "string" => {
            let record = reader.record(field, &["pattern", "min_len", "max_len"])?;
            let pattern = record.get("pattern").and_then(|field| pattern(reader, field));
            let length = bounds(reader, record, ["min_len", "max_len"], |reader, end| {
                reader.count::<u64>(end, 0).map(Number::from)
            })?;
            Some(Type::String(TextRules { pattern, length }))
        }
        _ => None,
    }
}

fn object(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Type> {
    let record = reader.record(field, &["object", "additional"])?;
    let open = record.get("additional").and_then(|open| reader.boolean(open)).unwrap_or(false);
    let fields = reader.map(record.get("object")).into_iter().map(|member| {
        let optional = member.node.get("optional");
        if optional.is_some() {
            reader.record(member, &["optional"]);
        }
        let ty = read(reader, optional.unwrap_or(member));
        (member.name.to_owned(), Member { ty, optional: optional.is_some() })
    });
    Some(Type::Object { fields: fields.collect(), open })
}

fn union(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Type> {
    let members: Vec<_> = reader.list(field).into_iter().map(|one| read(reader, one)).collect();
    if (2..=MAX_UNION_MEMBERS).contains(&members.len()) {
        return Some(Type::Union(members));
    }
    let message = format!("a union has 2 to {MAX_UNION_MEMBERS} members, not {}", members.len());
    reader.refuse(field.span(), message, "list the alternatives, as in `{union: [string, null]}`")
}

fn enumeration(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Type> {
    let mut names = IndexSet::new();
    for item in reader.filled_list(field) {
        let Some(name) = reader.str(item) else { continue };
        if !names.insert(name.to_owned()) {
            reader.refuse::<()>(item.span(), format!("{} is repeated", quoted(name)), "remove it");
        }
    }
    (!names.is_empty()).then_some(Type::Enum(names))
}

fn bounds(
    reader: &mut Reader<'_>,
    record: Record<'_>,
    keys: [&str; 2],
    end: impl Fn(&mut Reader<'_>, Field<'_>) -> Option<Number>,
) -> Option<Bounds> {
    match keys.map(|key| end(reader, record.get(key)?)) {
        [Some(min), Some(max)] if compare_numbers(&min, &max).is_gt() => {
            let message = format!("nothing is at least {min} and at most {max}");
            reader.refuse(record.key(), message, "swap the bounds, or widen them")
        }
        [min, max] => Some(Bounds { min, max }),
    }
}

fn pattern(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Pattern> {
    Pattern::parse(reader.str(field)?).map(Some).unwrap_or_else(|problem| {
        let remedy = r"keep to literals, `.`, classes, \d \w \s, greedy quantifiers, groups, | ^ $";
        reader.under(Code::BAD_PATTERN).refuse(
            field.span(),
            format!("the pattern {problem}"),
            remedy,
        )
    })
}
