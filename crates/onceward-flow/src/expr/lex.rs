//! Splits an expression into tokens.

use serde_json::{Number, Value};

use crate::suggest::quoted;

/// Longer ones first.
const SYMBOLS: [&str; 17] =
    ["==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "?", ":", ".", ",", "(", ")", "[", "]"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Literal(Value),
    Name(&'a str),
    /// Punctuation, or `in`.
    Symbol(&'static str),
}

#[derive(Debug)]
pub(super) struct SyntaxError {
    pub(super) message: String,
    pub(super) remedy: &'static str,
}

pub(super) fn fail<T>(message: impl Into<String>, remedy: &'static str) -> Result<T, SyntaxError> {
    Err(SyntaxError { message: message.into(), remedy })
}

pub(super) fn tokens(text: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_ascii_start());
    while let Some(first) = rest.chars().next() {
        let (token, after) = match first {
            '\'' | '"' => string(rest, first)?,
            'a'..='z' | 'A'..='Z' | '_' => word(rest),
            _ if rest.strip_prefix('-').unwrap_or(rest).starts_with(is_digit) => number(rest)?,
            _ => symbol(rest, first)?,
        };
        tokens.push(token);
        rest = after.trim_ascii_start();
    }
    Ok(tokens)
}

type Lexed<'a> = (Token<'a>, &'a str);

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

fn word(text: &str) -> Lexed<'_> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let token = match text.split_at(text.len() - rest.len()).0 {
        "true" => Token::Literal(Value::Bool(true)),
        "false" => Token::Literal(Value::Bool(false)),
        "null" => Token::Literal(Value::Null),
        "in" => Token::Symbol("in"),
        name => Token::Name(name),
    };
    (token, rest)
}

fn number(text: &str) -> Result<Lexed<'_>, SyntaxError> {
    let after_whole = text.trim_start_matches('-').trim_start_matches(is_digit);
    let fraction = after_whole.strip_prefix('.').filter(|digits| digits.starts_with(is_digit));
    let rest = fraction.map_or(after_whole, |digits| digits.trim_start_matches(is_digit));
    let written = text.split_at(text.len() - rest.len()).0;
    let number = match fraction {
        Some(_) => written.parse().ok().and_then(Number::from_f64),
        None => written.parse().ok().and_then(Number::from_i128),
    };
    match number {
        Some(number) => Ok((Token::Literal(Value::Number(number)), rest)),
        None => fail(format!("the number {} is too large", quoted(written)), "use a smaller one"),
    }
}

fn string(text: &str, quote: char) -> Result<Lexed<'_>, SyntaxError> {
    let (mut value, mut characters) = (String::new(), text.chars());
    characters.next();
    while let Some(character) = characters.next() {
        value.push(match character {
            '\\' => match characters.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some(escaped @ ('\\' | '\'' | '"')) => escaped,
                _ => return fail("a string has an unknown escape", r#"use \\, \', \", \n or \t"#),
            },
            _ if character == quote => {
                return Ok((Token::Literal(Value::String(value)), characters.as_str()));
            }
            _ => character,
        });
    }
    fail("a string is never closed", "add the closing quote")
}

fn symbol(text: &str, first: char) -> Result<Lexed<'_>, SyntaxError> {
    let known = SYMBOLS.iter().find_map(|s| Some((Token::Symbol(s), text.strip_prefix(s)?)));
    known.ok_or_else(|| SyntaxError {
        message: format!("`{first}` has no meaning in an expression"),
        remedy: match first {
            '-' => "write a name that has a dash as `['a-b']`; for arithmetic, use `nika:jq`",
            '+' | '*' | '/' | '%' => "compute with `nika:jq`; join texts by writing them in a row",
            '=' => "compare with `==`",
            '&' | '|' => "combine conditions with `&&` and `||`; transform values with `nika:jq`",
            '{' | '}' | '$' => "write maps in YAML, and do not nest `${{ }}`",
            _ => "remove it, or put it in a string between plain quotes",
        },
    })
}
