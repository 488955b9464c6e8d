//! The filters that a program may call.

use std::sync::LazyLock;

use jaq_core::{
    Bind, Native,
    data::JustLut,
    load::{self, parse::Def},
};
use jaq_json::Val;

pub(super) type Data = JustLut<Val>;

/// These would show a program more than its input, or give it an effect.
const WITHHELD: [&str; 13] = [
    "$ENV",
    "env",
    "input",
    "inputs",
    "input_filename",
    "localtime",
    "strflocaltime",
    "debug",
    "debug_empty",
    "stderr",
    "stderr_empty",
    "halt",
    "halt_error",
];

/// What jq has and jaq lacks.
const SUPPLEMENT: &str = include_str!("supplement.jq");

pub(super) fn is_withheld(name: &str) -> bool {
    WITHHELD.contains(&name)
}

pub(super) fn natives<'a>() -> impl Iterator<Item = (&'a str, Box<[Bind]>, Native<Data>)> {
    let all = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
    all.filter_map(|(name, arguments, body)| {
        (!is_withheld(name)).then_some((name, arguments, body))
    })
}

/// The filters that are written in jq, and after them those of `overrides`.
pub(super) fn definitions(overrides: &str) -> impl Iterator<Item = Def<&str>> {
    let parse = |text| load::parse(text, |parser| parser.defs()).into_iter().flatten();
    let standard: Vec<Def<&str>> =
        jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).collect();
    let permitted = standard.into_iter().filter(|definition| !is_withheld(definition.name));
    permitted.chain(parse(SUPPLEMENT)).chain(parse(overrides))
}

/// Every filter without its body. Compiling the bodies would be most of the cost of a check.
pub(super) fn signatures<'a>() -> impl Iterator<Item = (&'a str, Box<[Bind]>, ())> {
    static ARITIES: LazyLock<Vec<(&str, usize)>> = LazyLock::new(|| {
        let defined = definitions("").map(|definition| (definition.name, definition.args.len()));
        defined.chain(natives().map(|(name, arguments, _)| (name, arguments.len()))).collect()
    });
    ARITIES.iter().map(|&(name, arity)| (name, vec![Bind::Fun(()); arity].into(), ()))
}
