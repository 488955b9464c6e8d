//! The splitting of a shell line into commands and words.

use fastrand::Rng;

use super::{SEEDS, draw};
use crate::permits::blocked_line;
use crate::permits::blocklist::commands;

const PIECES: [&str; 17] =
    ["a", "su", "é", " ", "\t", "\n", ";", "|", "&", "(", ")", "`", "'", "\"", "\\", "#", "<"];

/// One of the three ways in which a shell takes `word` literally.
fn quote(random: &mut Rng, word: &str) -> String {
    match random.u8(..3) {
        0 if !word.contains('\n') => word.chars().flat_map(|it| ['\\', it]).collect(),
        1 => format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('`', r"\`")),
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[test]
fn quoted_words_come_back_as_they_were() {
    for seed in 0..SEEDS {
        let random = &mut Rng::with_seed(seed);
        let (mut line, mut expected) = (String::new(), Vec::new());
        for _ in 0..random.usize(1..4) {
            let words =
                Vec::from_iter((0..random.usize(1..4)).map(|_| draw(random, &PIECES, 4, "")));
            for word in &words {
                line += &quote(random, word);
                line += random.choice([" ", "\t", " \\\n"]).unwrap();
            }
            line += random.choice([";", "\n", "&&", "|", "# it's; su\n"]).unwrap();
            expected.push(words);
        }
        let mut found = commands(&line);
        found.retain(|words| !words.is_empty());
        assert_eq!(found, expected, "{seed}: {line:?}");
    }
}

#[test]
fn no_text_gives_words_that_it_lacks_or_hides_an_earlier_command() {
    for seed in 0..SEEDS {
        let line = draw(&mut Rng::with_seed(seed), &PIECES, 24, "");
        let (found, mut rest) = (commands(&line).concat().concat(), line.chars());
        assert!(found.chars().all(|it| rest.any(|next| next == it)), "{seed}: {line:?}");
        assert!(blocked_line(&format!("reboot;{line}")).is_some(), "{seed}: {line:?}");
    }
}
