//! Makes untrusted text safe to show.

use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup},
};

/// Unicode calls it a symbol, but it draws nothing.
const BRAILLE_BLANK: char = '\u{2800}';

/// Spells out each character that could move the cursor, reorder a line or go unseen. The spelling
/// is JSON's, so a line of JSON keeps its meaning.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_deceptive(character) {
            let mut units = [0; 2];
            let units = character.encode_utf16(&mut units).iter();
            shown.extend(units.map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(character);
        }
    }
    shown
}

fn is_deceptive(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    let unprintable = GeneralCategoryGroup::Other.union(GeneralCategoryGroup::Separator);
    unprintable.contains(CodePointMapData::<GeneralCategory>::new().get(character))
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
        || character == BRAILLE_BLANK
}

#[cfg(test)]
mod tests {
    use super::*;

    const DECEPTIVE: &str =
        "\x1b\r\n\x7f\u{9b}\u{a0}\u{202e}\u{2066}\u{200b}\u{2028}\u{3164}\u{fe0f}\u{2800}\u{e0041}";

    #[test]
    fn deceptive_characters_are_spelled_out_and_json_keeps_its_meaning() {
        let shown = visible(DECEPTIVE);
        assert!(shown.bytes().all(|byte| byte.is_ascii_graphic()), "{shown}");
        assert_eq!(serde_json::from_str::<String>(&format!("\"{shown}\"")).unwrap(), DECEPTIVE);
    }

    #[test]
    fn writing_in_any_script_is_left_alone() {
        let text = "Zoë's \"v2\" \\ 本番 नमस्ते שלום 🚀";
        assert_eq!(visible(text), text);
    }
}
