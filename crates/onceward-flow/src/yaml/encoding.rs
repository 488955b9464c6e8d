//! The part of the profile that is about bytes.

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::MAX_SOURCE_BYTES;
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};

const BOM: char = '\u{feff}';

/// The text, if there is any that is worth reading on.
pub(super) fn decode<'a>(bytes: &'a [u8], found: &mut Diagnostics) -> Option<&'a str> {
    let mut refuse = |code, message: String, remedy: &str| {
        found.report(code, Span::default(), message, remedy);
        None
    };
    let line_of = |at: usize| bytes.iter().take(at).filter(|byte| **byte == b'\n').count() + 1;
    let save_as_utf8 = "save it as UTF-8, without a byte order mark";

    if bytes.len() > MAX_SOURCE_BYTES {
        let message = format!("the file is larger than {MAX_SOURCE_BYTES} bytes");
        return refuse(Code::LARGE_SOURCE, message, "move data into files, or tasks into children");
    }
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..] = bytes {
        return refuse(Code::ENCODING, "the file is in UTF-16 or UTF-32".into(), save_as_utf8);
    }
    if let Some(at) = bytes.iter().position(|byte| *byte == 0) {
        return refuse(Code::NOT_YAML, format!("line {} holds a NUL", line_of(at)), "remove it");
    }
    match str::from_utf8(bytes) {
        Ok(text) => {
            check_form(text, found);
            Some(text)
        }
        Err(error) => {
            let message = format!("line {} is not UTF-8", line_of(error.valid_up_to()));
            refuse(Code::ENCODING, message, save_as_utf8)
        }
    }
}

fn check_form(text: &str, found: &mut Diagnostics) {
    if text.starts_with(BOM) {
        let span = Span { start: 0, end: BOM.len_utf8() };
        let message = "the file starts with a byte order mark (BOM), which the format forbids";
        found.report(Code::ENCODING, span, message, "save it as UTF-8, without one");
    }
    if is_nfc(text) {
        return;
    }
    let differing = text.char_indices().zip(text.nfc()).find(|((_, own), normal)| own != normal);
    let (start, character) = differing.map_or((0, BOM), |(first, _)| first);
    found.report(
        Code::ENCODING,
        Span { start, end: start + character.len_utf8() },
        "the text is not in Unicode normal form C (NFC), first here",
        "retype the character, or normalise the file, as `uconv -x nfc` does",
    );
}
