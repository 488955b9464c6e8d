//! The format's dialect of regular expressions: what every engine agrees on.

use regex::{Regex, RegexBuilder};

const MAX_CHARACTERS: usize = 512;
const MAX_COMPILED_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    written: String,
    compiled: Regex,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl Pattern {
    /// The error completes "the pattern ...".
    pub(super) fn parse(written: &str) -> Result<Self, String> {
        if written.chars().count() > MAX_CHARACTERS {
            return Err(format!("is longer than {MAX_CHARACTERS} characters"));
        }
        match RegexBuilder::new(&translate(written)?).size_limit(MAX_COMPILED_BYTES).build() {
            Ok(compiled) => Ok(Self { written: written.to_owned(), compiled }),
            Err(regex::Error::CompiledTooBig(_)) => Err("repeats too much".to_owned()),
            Err(_) => Err("is not a regular expression".to_owned()),
        }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.written
    }

    pub(super) fn is_found_in(&self, text: &str) -> bool {
        self.compiled.is_match(text)
    }
}

/// Into the `regex` crate's syntax, which gives meanings to more than the dialect does.
fn translate(written: &str) -> Result<String, String> {
    let (mut translated, mut characters) = (String::new(), written.chars());
    let (mut in_class, mut after_quantifier) = (false, false);
    while let Some(character) = characters.next() {
        let is_quantifier = !in_class && matches!(character, '*' | '+' | '?' | '}');
        match character {
            '?' | '+' if after_quantifier => {
                return Err("has a lazy or possessive quantifier".into());
            }
            '\\' => translated.push_str(&escape(characters.next())?),
            '[' | '&' | '~' if in_class => translated.extend(['\\', character]),
            '(' if !in_class && characters.as_str().starts_with('?') => {
                let group = characters.as_str().strip_prefix("?:");
                characters = group.ok_or("has look-around, a named group or a flag")?.chars();
                translated.push_str("(?:");
            }
            _ => {
                in_class = character == '[' || (in_class && character != ']');
                translated.push(character);
            }
        }
        after_quantifier = is_quantifier;
    }
    Ok(translated)
}

/// The classes are ASCII, as in JSON Schema.
fn escape(escaped: Option<char>) -> Result<String, String> {
    let class = match escaped.ok_or("ends in a backslash")? {
        'd' => "digit",
        'D' => "^digit",
        'w' => "word",
        'W' => "^word",
        's' => "space",
        'S' => "^space",
        control @ ('n' | 'r' | 't' | 'f' | 'v') => return Ok(format!("\\{control}")),
        other if other.is_ascii_alphanumeric() => return Err(format!("uses `\\{other}`")),
        literal => return Ok(regex::escape(&literal.to_string())),
    };
    Ok(format!("[[:{class}:]]"))
}
