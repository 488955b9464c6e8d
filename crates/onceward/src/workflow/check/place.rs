//! Byte offsets as lines and columns.

use std::{iter::Peekable, str::CharIndices};

use onceward_flow::{Diagnostic, Findings};

/// Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub(super) line: usize,
    pub(super) column: usize,
}

/// Each finding with the place where it starts, in one pass over the source.
pub(super) fn placed(file: &Findings) -> impl Iterator<Item = (Place, &Diagnostic)> {
    let mut cursor = Cursor::new(&file.source);
    file.diagnostics.iter().map(move |found| (cursor.advance(found.span.start), found))
}

struct Cursor<'a> {
    characters: Peekable<CharIndices<'a>>,
    place: Place,
}

impl<'a> Cursor<'a> {
    fn new(source: &'a str) -> Self {
        Self { characters: source.char_indices().peekable(), place: Place { line: 1, column: 1 } }
    }

    fn advance(&mut self, offset: usize) -> Place {
        while let Some((_, character)) = self.characters.next_if(|(at, _)| *at < offset) {
            match (character, self.characters.peek()) {
                ('\r', Some((_, '\n'))) => {}
                ('\n' | '\r', _) => self.place = Place { line: self.place.line + 1, column: 1 },
                _ => self.place.column += 1,
            }
        }
        self.place
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_break_counts_once_and_columns_count_characters() {
        for source in ["a\nb\néé x", "a\r\nb\r\néé x", "a\rb\réé x"] {
            let place = Cursor::new(source).advance(source.find('x').unwrap());
            assert_eq!(place, Place { line: 3, column: 4 }, "{source:?}");
        }
    }
}
