//! What `check` shows to people.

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

/// An inline secret is not to be copied into a build's log by the error about it.
const INLINE_SECRET: &str = "NIKA-PARSE-014";

pub(super) fn excerpts(files: &[Findings], wanted: impl Fn(&Diagnostic) -> bool) -> Text {
    let mut text = Text::default();
    for file in files {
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
            if let Some((source, marks)) = excerpt.filter(|_| first.code.as_str() != INLINE_SECRET)
            {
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
