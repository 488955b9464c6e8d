//! Inputs, constants, secrets and outputs.

use serde_json::Value;

use super::template;
use crate::code::Code;
use crate::diagnostic::Spanned;
use crate::suggest::quoted;
use crate::syntax::{Egress, Input, Output, Secret, SecretSource, Tool};
use crate::types::Type;
use crate::yaml::{Field, Kind, Reader, Record};

const KEEP_IT_OUTSIDE: &str =
    "keep the value outside the file: `{source: env, key: NAME}` or `{source: file, path: PATH}`";

pub(super) fn input(reader: &mut Reader<'_>, field: Field<'_>) -> Input {
    let mut input = Input { ty: Type::Unknown, required: false, default: None };
    if let Some(record) = reader.record(field, &["type", "required", "default", "description"]) {
        reader.require(record, "type");
        input.ty = described_type(reader, record);
        input.required = record.get("required").and_then(|it| reader.boolean(it)).unwrap_or(false);
        input.default = record.get("default").map(|default| typed(reader, default, &input.ty));
    }
    input
}

pub(super) fn constant(reader: &mut Reader<'_>, field: Field<'_>) -> Spanned<Value> {
    if let (Some(_), Some(value)) = (field.node.get("type"), field.node.get("value"))
        && let Some(record) = reader.record(field, &["type", "value", "description"])
    {
        let ty = described_type(reader, record);
        return typed(reader, value, &ty);
    }
    field.span().with(field.node.to_json())
}

pub(super) fn output(reader: &mut Reader<'_>, field: Field<'_>) -> Output {
    let (mut value, mut ty) = (Some(field), Type::Unknown);
    if matches!(field.node.kind, Kind::Map(_))
        && let Some(record) = reader.record(field, &["value", "type", "description"])
    {
        (value, ty) = (reader.require(record, "value"), described_type(reader, record));
    }
    Output { value: value.and_then(|value| template(reader, value)).unwrap_or_default(), ty }
}

fn described_type(reader: &mut Reader<'_>, record: Record<'_>) -> Type {
    if let Some(description) = record.get("description") {
        reader.str(description);
    }
    record.get("type").map(|ty| Type::read(ty, reader.found)).unwrap_or_default()
}

fn typed(reader: &mut Reader<'_>, field: Field<'_>, ty: &Type) -> Spanned<Value> {
    let value = field.node.to_json();
    if let Err(misfit) = ty.fit(&value) {
        let message = format!("the {} misses its type: {misfit}", field.name);
        reader.found.report(Code::DEFAULT_MISFIT, field.span(), message, "change it, or the type");
    }
    field.span().with(value)
}

pub(super) fn secret(reader: &mut Reader<'_>, field: Field<'_>) -> Secret {
    let mut shape = reader.under(Code::SECRET_SHAPE);
    let record = if matches!(field.node.kind, Kind::Map(_)) {
        let inline = ("value", Code::SECRET_SHAPE, KEEP_IT_OUTSIDE);
        shape.record_refusing(field, &["source", "key", "path", "egress"], &[inline])
    } else {
        let message = format!("the secret {} is written inline", quoted(field.name));
        shape.refuse(field.key, message, KEEP_IT_OUTSIDE)
    };
    let source = record.and_then(|record| source(&mut shape, record));
    let rules = record.and_then(|record| record.get("egress"));
    let rules = rules.map(|rules| reader.list(rules)).unwrap_or_default();
    Secret {
        source: source.unwrap_or(SecretSource::Invalid),
        egress: rules.into_iter().filter_map(|rule| egress(reader, rule)).collect(),
    }
}

fn source(reader: &mut Reader<'_>, record: Record<'_>) -> Option<SecretSource> {
    let source = reader.require(record, "source")?;
    let name = reader.choice(source, &["env", "file", "vault"].map(|name| (name, name)))?;
    let (needed, foreign) = if name == "file" { ("path", "key") } else { ("key", "path") };
    if let Some(foreign) = record.get(foreign) {
        let message = format!("`source: {name}` takes no `{}`", foreign.name);
        return reader.refuse(foreign.key, message, format!("give only `{needed}`"));
    }
    let place = reader.require(record, needed).and_then(|place| reader.text(place))?;
    Some(match name {
        "env" => SecretSource::Env { key: place.value },
        "file" => SecretSource::File { path: place },
        _ => SecretSource::Vault,
    })
}

fn egress(reader: &mut Reader<'_>, field: Field<'_>) -> Option<Egress> {
    let record = reader.record(field, &["to", "host", "host_from_self"])?;
    let (host, from_self) = (record.get("host"), record.get("host_from_self"));
    if host.is_some() && from_self.is_some() {
        reader.either(record, ["host", "host_from_self"]);
    }
    let host = host.and_then(|host| reader.text(host));
    let host_from_self = from_self.and_then(|it| reader.boolean(it)).unwrap_or(false);
    let to = reader.require(record, "to").and_then(|to| reader.text(to))?;
    if !["exec", "infer", "agent", "outputs"].contains(&to.as_str()) && Tool::parse(&to).is_none() {
        let remedy = "name one tool by its whole id, or `exec`, `infer`, `agent` or `outputs`";
        return reader.refuse(to.span, format!("a secret cannot go to {}", quoted(&to)), remedy);
    }
    Some(Egress { to, host, host_from_self })
}
