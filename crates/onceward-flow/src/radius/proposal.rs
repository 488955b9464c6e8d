//! The narrowest block for what is visible, as YAML.

use std::collections::BTreeSet;

use unicode_normalization::is_nfc;

use super::{List, Radius, why_withheld};
use crate::builtin::pattern::widen;

/// A longer list gets a line for each entry.
const WIDEST_LIST: usize = 72;

impl Radius {
    /// A `permits:` block to paste, then a comment for each thing that a person must decide.
    pub fn proposal(&self) -> String {
        let mut lines = self.proposed_block();
        let withheld: Vec<_> = (self.effects.iter())
            .filter_map(|(effect, basis)| Some((effect.entry()?, why_withheld(effect, *basis)?)))
            .map(|((list, entry), why)| format!("{list} `{entry}`: {why}"))
            .collect();
        let wider = |pattern: &String| format!("`{pattern}` needs a grant of `{}`", widen(pattern));
        let widened = self.widened.iter().map(wider).collect();
        let unknown = self.unknowns().map(ToString::to_string).collect();
        for (heading, notes) in [
            ("Left out, for review", withheld),
            ("Wider than the pattern", widened),
            ("Unknown", unknown),
        ] {
            if !notes.is_empty() {
                lines.push(format!("# {heading}:"));
                lines.extend(notes.iter().map(|note| format!("#   {}", escaped(note))));
            }
        }
        lines.join("\n")
    }

    pub(crate) fn proposed_block(&self) -> Vec<String> {
        let needed = self.needed();
        let mut lines = vec![if needed.is_empty() { "permits: {}" } else { "permits:" }.to_owned()];
        for (list, entries) in &needed {
            let (section, key) = match list {
                List::Read => (Some("  fs:"), "    read:"),
                List::Write => {
                    ((!needed.contains_key(&List::Read)).then_some("  fs:"), "    write:")
                }
                List::Hosts => (Some("  net:"), "    http:"),
                List::Programs => (None, "  exec:"),
                List::Tools => (None, "  tools:"),
            };
            lines.extend(section.map(str::to_owned));
            lines.extend(sequence(key, entries));
        }
        lines
    }
}

fn sequence(key: &str, entries: &BTreeSet<String>) -> Vec<String> {
    let entries: Vec<_> = entries.iter().map(|entry| quoted(entry)).collect();
    let inline = entries.join(", ");
    if inline.len() <= WIDEST_LIST {
        return vec![format!("{key} [{inline}]")];
    }
    let items = entries.iter().map(|entry| format!("      - {entry}"));
    [key.to_owned()].into_iter().chain(items).collect()
}

/// A YAML string that reads back as `text`.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// One line of printable text in NFC, which the format requires of a source.
fn escaped(text: &str) -> String {
    let is_normal = is_nfc(text);
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            ' '..='~' => escaped.push(character),
            _ if is_normal && character.escape_debug().len() == 1 => escaped.push(character),
            ..='\u{ffff}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped += &format!("\\U{:08x}", u32::from(character)),
        }
    }
    escaped
}
