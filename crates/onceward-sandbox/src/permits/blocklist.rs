//! Commands that are refused even when their program is granted.
//!
//! This is a courtesy that catches a slip early. It is not the boundary: a script or a renamed
//! program passes it, and is then held by the operating system's confinement like any other.

use std::mem;

use super::location::{Anchor, Location};

/// Why the command is on the blocklist, if it is.
pub fn blocked_argv(argv: &[impl AsRef<str>]) -> Option<String> {
    let (program, arguments) = argv.split_first()?;
    let program = base_name(program.as_ref());
    let any = |test: fn(&str) -> bool| arguments.iter().any(|argument| test(argument.as_ref()));
    let harm = match program {
        "sudo" | "doas" | "pkexec" | "su" | "runas" => "it takes another user's privileges",
        "shutdown" | "reboot" | "halt" | "poweroff" => "it stops the machine",
        _ if program.split('.').next() == Some("mkfs") && any(is_device) => "it formats a device",
        "dd" if any(|word| word.strip_prefix("of=").is_some_and(is_device)) => {
            "it overwrites a device"
        }
        "nc" | "ncat" | "netcat" if any(|word| has_flag(word, &['e', 'c'], "--exec")) => {
            "it hands a program to the network"
        }
        "rm" if any(|word| has_flag(word, &['r', 'R'], "--recursive"))
            && any(|word| has_flag(word, &['f'], "--force"))
            && any(|word| Location::parse(word).anchor() != Anchor::Start) =>
        {
            "it deletes a whole tree, by force, at an absolute path"
        }
        _ => return None,
    };
    Some(format!("this use of `{program}` is on the blocklist: {harm}"))
}

/// Why one of the line's commands is on the blocklist, if one is.
pub fn blocked_line(line: &str) -> Option<String> {
    commands(line).iter().find_map(|words| {
        let start = words.iter().position(|word| !precedes_a_command(word))?;
        blocked_argv(words.get(start..)?)
    })
}

fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

fn is_device(path: &str) -> bool {
    let harmless = ["null", "stdout", "stderr", "fd/", "shm/"];
    path.strip_prefix("/dev/").is_some_and(|name| !harmless.iter().any(|h| name.starts_with(h)))
}

fn has_flag(word: &str, short: &[char], long: &str) -> bool {
    word == long || (word.starts_with('-') && !word.starts_with("--") && word.contains(short))
}

fn precedes_a_command(word: &str) -> bool {
    word.contains('=')
        || matches!(word, "!" | "{" | "if" | "then" | "else" | "do" | "exec" | "env" | "nohup")
}

/// The words of each simple command. It knows quotes, comments and separators, and expands nothing.
/// It stops at a here-document, whose lines are not commands.
pub(super) fn commands(line: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let (mut words, mut word) = (Vec::new(), String::new());
    let mut quote = None;
    let mut characters = line.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None | Some('"'), '\\') => word.extend(characters.next().filter(|&next| next != '\n')),
            (Some(_), _) => word.push(character),
            (None, '\'' | '"') => quote = Some(character),
            (None, '<') if word.ends_with('<') => break,
            (None, '#') if word.is_empty() => {
                characters.find(|&skipped| skipped == '\n');
                commands.push(mem::take(&mut words));
            }
            (None, ' ' | '\t' | '\n' | ';' | '|' | '&' | '(' | ')' | '`') => {
                words.extend(Some(mem::take(&mut word)).filter(|word| !word.is_empty()));
                if !matches!(character, ' ' | '\t') {
                    commands.push(mem::take(&mut words));
                }
            }
            (None, _) => word.push(character),
        }
    }
    commands.push(words);
    commands
}
