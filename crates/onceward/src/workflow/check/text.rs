//! What `check` shows to people.

use std::collections::HashSet;

use onceward_flow::{Checked, Diagnostic, Findings, Radius, Report, Span};
use textwrap::core::display_width;

use super::{
    is_error,
    place::{Place, placed},
};
use crate::commands::output::{Text, Tone, visible};
use crate::workflow::radius;

/// How many characters of a long line are shown before the span, and from its start on.
const BEFORE: usize = 60;
const AFTER: usize = 80;

pub(super) fn excerpts(files: &[Findings], wanted: impl Fn(&Diagnostic) -> bool) -> Text {
    let mut text = Text::default();
    for file in files {
        let private = lines_under_secrets(&file.source);
        let found = Vec::from_iter(placed(file).filter(|(_, found)| wanted(found)));
        for same in found.chunk_by(|(_, one), (_, other)| is_same_mistake(one, other)) {
            let Some((Place { line, column }, first)) = same.first() else { continue };
            let codes =
                Vec::from_iter(same.iter().map(|(_, found)| found.code.as_str())).join(", ");
            let (kind, tone) =
                if is_error(first) { ("error", Tone::Bad) } else { ("hint", Tone::Caution) };
            let margin = " ".repeat(line.to_string().len());

            text.labelled(&format!("{kind}[{codes}]: "), tone, &first.message);
            let place = format!("{}:{line}:{column}", file.path.display());
            text.verbatim(&format!("{margin}--> "), Tone::Plain, place);
            let excerpt = excerpt(&file.source, first.span);
            if let Some((source, marks)) = excerpt.filter(|_| !private.contains(line)) {
                text.verbatim(&format!("{line} | "), Tone::Plain, source);
                text.verbatim(&format!("{margin} | "), tone, marks);
            }
            for (number, remedy) in first.remedy.lines().enumerate() {
                match number {
                    0 => text.labelled(&format!("{margin} = "), Tone::Plain, remedy),
                    _ => text.verbatim(&format!("{margin}   "), Tone::Plain, remedy),
                }
            }
            text.gap();
        }
    }
    text
}

/// The numbers of the lines that may hold an inline secret, which an error must not copy into a
/// build's log. It goes by the text, as the file may not parse.
fn lines_under_secrets(source: &str) -> HashSet<usize> {
    let (mut private, mut key_indent) = (HashSet::new(), None);
    for (number, line) in (1..).zip(source.replace("\r\n", "\n").split(['\n', '\r'])) {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        let is_blank = content.is_empty() || content.starts_with('#');
        key_indent = key_indent.filter(|key| is_blank || indent > *key);
        let is_key = |rest: &str| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':');
        if line.split("secrets").skip(1).any(is_key) {
            key_indent.get_or_insert(indent);
        }
        private.extend(key_indent.map(|_| number));
    }
    private
}

/// The format has several codes for some mistakes.
fn is_same_mistake(one: &Diagnostic, other: &Diagnostic) -> bool {
    (one.span, &one.message) == (other.span, &other.message)
}

/// The line on which `span` starts, and a line that marks it.
fn excerpt(source: &str, span: Span) -> Option<(String, String)> {
    let (before, after) = source.split_at_checked(span.start).filter(|_| !source.is_empty())?;
    let is_inline = |character: &char| !matches!(character, '\n' | '\r');
    let before = clip(before.chars().rev().take_while(is_inline), BEFORE);
    let before = String::from_iter(before.chars().rev());
    let after = clip(after.chars().take_while(is_inline), AFTER);
    let marked = after.get(..span.end.saturating_sub(span.start)).unwrap_or(&after);

    let [indent, width] = [&before, marked].map(|part| display_width(&visible(part)));
    Some((before + &after, " ".repeat(indent) + &"^".repeat(width.max(1))))
}

fn clip(mut characters: impl Iterator<Item = char>, most: usize) -> String {
    let mut kept = String::from_iter(characters.by_ref().take(most));
    if kept.chars().count() == most && characters.next().is_some() {
        kept.push('…');
    }
    kept
}

pub(super) fn summary(checked: &Checked, radius: &Radius) -> Text {
    let mut text = Text::saying(Tone::Good, format!("{} is valid.", checked.path().display()));
    text.append(radius::summary(radius));
    let unrunnable = checked.unrunnable();
    if !unrunnable.is_empty() {
        text.heading("`onceward run` will refuse it");
        unrunnable.iter().for_each(|feature| text.bullet(feature));
    }
    text
}

pub(super) fn refusal(report: &Report) -> Text {
    let errors = Vec::from_iter(report.errors().map(|(_, error)| error));
    let count = errors.chunk_by(|one, other| is_same_mistake(one, other)).count();
    let path = report.findings().first().map(|file| file.path.display().to_string());
    let (path, plural) = (path.unwrap_or_default(), if count == 1 { "" } else { "s" });
    Text::saying(Tone::Bad, format!("{path} is not valid: {count} error{plural}."))
}
