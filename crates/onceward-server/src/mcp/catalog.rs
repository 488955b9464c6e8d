//! The tool that stands for each type of operation.

use std::collections::BTreeMap;

use onceward_core::{
    Digest,
    api::TypeView,
    rules::{Effect, Offer},
};
use rmcp::model::{Tool, ToolAnnotations};

use super::{arguments::Arguments, description};

/// Onceward's own tools and arguments start with this.
pub(super) const OWN_PREFIX: &str = "onceward_";
/// Clients allow 64 characters, of which their prefix for this server takes some.
pub(super) const MAX_NAME_CHARS: usize = 48;
const DIGEST_CHARS: usize = 8;

pub(super) struct Catalog<'a>(BTreeMap<String, Offer<'a>>);

impl<'a> Catalog<'a> {
    /// Names depend on the configuration alone, so no change of grants gives one a new meaning.
    pub(super) fn new(offers: Vec<Offer<'a>>) -> Self {
        let wishes = offers.iter().map(|o| (o.kind.name.as_str(), TypeView::of(o.kind).tool_name));
        Self(tool_names(wishes).into_iter().zip(offers).collect())
    }

    /// Finds a tool whether or not it is listed, so that calling it leaves a denial on record.
    pub(super) fn get(&self, tool: &str) -> Option<&Offer<'a>> {
        self.0.get(tool)
    }

    pub(super) fn of_type(&self, operation: &str) -> Option<&Offer<'a>> {
        self.0.values().find(|offer| offer.kind.name == operation)
    }

    pub(super) fn listed(&self) -> impl Iterator<Item = Tool> {
        let allowed = self.0.iter().filter(|(_, offer)| !offer.allowances.is_empty());
        allowed.map(|(name, offer)| {
            let effect = offer.kind.behavior.effect;
            let annotations = ToolAnnotations::new()
                .read_only(effect == Effect::Reads)
                .destructive(effect != Effect::Reads)
                // Repeats are absorbed only for a while, which is less than this hint promises.
                .idempotent(effect != Effect::Acts)
                .open_world(true);
            Tool::new(name.clone(), description::of(offer), Arguments::of(offer).schema())
                .with_annotations(annotations)
        })
    }
}

/// Takes each type with the name that it wishes for, and grants the wishes that are usable.
fn tool_names<'a>(wishes: impl Iterator<Item = (&'a str, String)>) -> Vec<String> {
    let wishes = Vec::from_iter(wishes.map(|(kind, wish)| (kind, portable(&wish))));
    let mut claims = BTreeMap::<_, usize>::new();
    for (_, wish) in &wishes {
        *claims.entry(wish).or_default() += 1;
    }
    let name = |(kind, wish): &(&str, String)| {
        let fits = (1..=MAX_NAME_CHARS).contains(&wish.len()) && !wish.starts_with(OWN_PREFIX);
        if fits && claims.get(wish) == Some(&1) {
            return wish.clone();
        }
        disambiguated(kind, Digest::of_bytes(kind))
    };
    wishes.iter().map(name).collect()
}

/// As much of `name` as leaves room for the start of `digest`.
pub(super) fn disambiguated(name: &str, digest: Digest) -> String {
    let (digest, room) =
        (digest.to_string().replace("sha256:", ""), MAX_NAME_CHARS - DIGEST_CHARS - 1);
    format!("{:.room$}_{digest:.DIGEST_CHARS$}", portable(name))
}

/// MCP also allows `.`, but model providers do not.
fn portable(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn names_are_portable_short_and_unique() {
        let long = "x".repeat(80);
        let (one, two) = (format!("{long}.1"), format!("{long}.2"));
        let wishes = [
            ("files.write", "write_file"),
            ("odd", "é a.b"),
            ("a.read", "read.it"),
            ("b.read", "read_it"),
            ("spoof", "onceward_follow"),
            (&one, &one),
            (&two, &two),
        ];
        let names = tool_names(wishes.into_iter().map(|(kind, wish)| (kind, wish.into())));

        assert_eq!(names[..2], ["write_file", "__a_b"]);
        for (name, start) in names[2..].iter().zip(["a_read_", "b_read_", "spoof_", "xx", "xx"]) {
            assert!(name.starts_with(start) && name.len() <= 48, "{name}");
            assert_eq!(*name, portable(name));
        }
        assert_eq!(BTreeSet::from_iter(&names).len(), wishes.len());
    }
}
