//! Output for people. Every string that goes in is made [`visible`], and layout alone starts a
//! line, so no value can pass for a label.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSeparator, WordSplitter, core::display_width};

use super::visible;

/// Where the values of fields begin.
const VALUE_COLUMN: usize = 16;
const LABEL: Style = Style::new().dimmed();

#[derive(Clone, Copy)]
pub(crate) enum Tone {
    Plain,
    Strong,
    Good,
    Caution,
    Bad,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Good => AnsiColor::Green.on_default().bold(),
            Self::Caution => AnsiColor::Yellow.on_default().bold(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Text(Vec<Line>);

struct Line {
    label: String,
    tone: Tone,
    body: String,
    /// Commands and rows stay whole, to be copied.
    wraps: bool,
}

impl Text {
    pub(crate) fn saying(tone: Tone, sentence: impl Display) -> Self {
        let mut text = Self::default();
        text.line(tone, sentence);
        text
    }

    pub(crate) fn line(&mut self, tone: Tone, sentence: impl Display) {
        self.push(String::new(), tone, sentence, true);
    }

    pub(crate) fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub(crate) fn gap(&mut self) {
        self.line(Tone::Plain, "");
    }

    pub(crate) fn heading(&mut self, title: impl Display) {
        self.gap();
        self.line(Tone::Strong, title);
    }

    pub(crate) fn field(&mut self, label: &str, value: impl Display) {
        self.toned(label, Tone::Plain, value);
    }

    pub(crate) fn toned(&mut self, label: &str, tone: Tone, value: impl Display) {
        self.push(column(label), tone, value, true);
    }

    pub(crate) fn bullet(&mut self, item: impl Display) {
        self.push("  - ".into(), Tone::Plain, item, true);
    }

    /// For a label of any width.
    pub(crate) fn labelled(&mut self, label: &str, tone: Tone, value: impl Display) {
        self.push(visible(label), tone, value, true);
    }

    /// A line whose spacing matters, such as one from a file.
    pub(crate) fn verbatim(&mut self, label: &str, tone: Tone, line: impl Display) {
        self.push(visible(label), tone, line, false);
    }

    /// One value to a line, the first beside the label; nothing if there are none.
    pub(crate) fn fields(&mut self, mut label: &str, values: impl IntoIterator<Item: Display>) {
        for value in values {
            self.field(std::mem::take(&mut label), value);
        }
    }

    /// Suggests running `onceward` with these arguments.
    pub(crate) fn command(&mut self, label: &str, arguments: &[&str]) {
        // Only a NUL cannot be quoted, and no argument can hold one.
        if let Ok(arguments) = shlex::try_join(arguments.iter().copied()) {
            self.push(column(label), Tone::Strong, format!("onceward {arguments}"), false);
        }
    }

    pub(crate) fn table<const N: usize>(
        &mut self,
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let rows = rows.into_iter().map(|row| row.map(|cell| visible(&cell)));
        let rows = Vec::from_iter([titles.map(String::from)].into_iter().chain(rows));
        let mut widths = [0; N];
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            if let Some(width) = widths.get_mut(column) {
                *width = display_width(cell).max(*width);
            }
        }
        let mut tone = Tone::Strong;
        for row in rows {
            let cells = row.iter().zip(widths).map(|(cell, width)| pad(cell, width + 2));
            self.push(String::new(), tone, String::from_iter(cells).trim_end(), false);
            tone = Tone::Plain;
        }
    }

    fn push(&mut self, label: String, tone: Tone, body: impl Display, wraps: bool) {
        self.0.push(Line { label, tone, body: visible(&body.to_string()), wraps });
    }

    /// Wraps to `width` under each value's own column. Left to the terminal, a value padded with
    /// spaces would start a line where a label belongs.
    pub(super) fn render(&self, width: Option<usize>) -> String {
        let mut rendered = String::new();
        for Line { label, tone, body, wraps } in &self.0 {
            let (style, indent) = (tone.style(), display_width(label));
            let room = width.filter(|_| *wraps).map_or(usize::MAX, |w| w.saturating_sub(indent));
            let options = Options::new(room)
                .break_words(false)
                .word_separator(WordSeparator::AsciiSpace)
                .word_splitter(WordSplitter::NoHyphenation);
            let mut margin = label.clone();
            for piece in textwrap::wrap(body, options) {
                rendered += &format!("{LABEL}{margin}{LABEL:#}{style}{piece}{style:#}\n");
                margin = " ".repeat(indent);
            }
        }
        rendered
    }
}

fn column(label: &str) -> String {
    pad(&format!("  {} ", visible(label)), VALUE_COLUMN)
}

fn pad(cell: &str, width: usize) -> String {
    format!("{cell}{}", " ".repeat(width.saturating_sub(display_width(cell))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(text: &Text, width: Option<usize>) -> String {
        anstream::adapter::strip_str(&text.render(width)).to_string()
    }

    #[test]
    fn padding_cannot_push_a_value_into_the_labels() {
        let mut text = Text::default();
        text.field("after", format!("evil{}  approvals     2 of 2", " ".repeat(20)));
        assert_eq!(
            plain(&text, Some(40)),
            "  after         evil\n                approvals     2 of 2\n"
        );
    }

    #[test]
    fn a_suggested_command_is_quoted_for_the_shell() {
        let mut text = Text::default();
        text.command("next", &["list", "--key", "a b; $(reboot)"]);
        assert_eq!(
            plain(&text, Some(20)),
            "  next          onceward list --key 'a b; $(reboot)'\n"
        );
    }
}
