//! The shape of the `permits:` block.

use super::is_computed;
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Spanned};
use crate::syntax::{ExecPermit, PermitsBlock};
use crate::yaml::{Field, Kind, Node, Reader, Record};

/// Looks at no other key of `root`.
pub(crate) fn read_permits(root: &Node<'_>, found: &mut Diagnostics) -> Option<PermitsBlock> {
    let (reader, field) = (&mut Reader::new(found), root.get("permits")?);
    let is_null = matches!(field.node.kind, Kind::Null);
    let empty = PermitsBlock { span: field.key, is_null, ..PermitsBlock::default() };
    let keys = ["fs", "net", "exec", "tools", "env"];
    let Some(block) = (!is_null).then(|| section(reader, field, &keys)).flatten() else {
        return Some(empty);
    };
    let fs = block.get("fs").and_then(|fs| section(reader, fs, &["read", "write"]));
    let net = block.get("net").and_then(|net| section(reader, net, &["http"]));
    Some(PermitsBlock {
        read: entries(reader, fs.and_then(|fs| fs.get("read"))),
        write: entries(reader, fs.and_then(|fs| fs.get("write"))),
        http: entries(reader, net.and_then(|net| net.get("http"))),
        exec: block.get("exec").map(|exec| {
            exec.span().with(match exec.node.kind {
                Kind::Bool(all) => ExecPermit::All(all),
                _ => ExecPermit::Programs(entries(reader, Some(exec))),
            })
        }),
        tools: entries(reader, block.get("tools")),
        env: entries(reader, block.get("env")),
        ..empty
    })
}

fn section<'a>(reader: &mut Reader<'_>, field: Field<'a>, keys: &[&str]) -> Option<Record<'a>> {
    if !is_computed(field) {
        return reader.record(field, keys);
    }
    let message = format!("`{}` is a template", field.name);
    let remedy = "write the block itself: a reviewer must be able to read the boundary";
    reader.under(Code::TEMPLATED_PERMIT).refuse(field.span(), message, remedy)
}

fn entries(reader: &mut Reader<'_>, field: Option<Field<'_>>) -> Vec<Spanned<String>> {
    match field {
        None => Vec::new(),
        Some(field) if is_computed(field) => Vec::from_iter(reader.text(field)),
        Some(field) => reader.texts(field),
    }
}
