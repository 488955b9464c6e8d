use crate::permits::{EntryError, Permits, Programs, VariableName, blocked_argv, blocked_line};
use crate::verdict::Rule;

fn granting(programs: Programs) -> Permits {
    Permits { programs, ..Permits::default() }
}

fn listing(programs: &[&str]) -> Permits {
    granting(Programs::Listed(super::entries(programs)))
}

#[test]
fn a_list_admits_its_own_spellings_and_no_shell_line() {
    let git = listing(&["git", "/bin/sh"]);
    assert!(git.judge_argv(&["git", "log"]).is_allowed());
    for program in ["/usr/bin/git", "./git", "Git", "git ", ""] {
        assert_eq!(git.judge_argv(&[program]).refused_by, Some(Rule::Permits), "{program}");
    }
    assert_eq!(git.judge_shell("git log").refused_by, Some(Rule::Permits));
    assert!(!granting(Programs::None).judge_argv(&["git"]).is_allowed());
    assert!(granting(Programs::Any).judge_shell("git log | head").is_allowed());
}

#[test]
fn no_grant_opens_the_blocklist() {
    assert_eq!(listing(&["sudo"]).judge_argv(&["sudo", "true"]).refused_by, Some(Rule::Blocklist));
    assert_eq!(granting(Programs::Any).judge_shell("sudo true").refused_by, Some(Rule::Blocklist));
}

#[test]
fn the_blocklist_looks_at_the_program_and_its_arguments() {
    for (command, blocked) in [
        ("/usr/bin/sudo true", true),
        ("reboot", true),
        ("rm -rf /srv/x", true),
        ("rm -r --force ~/x", true),
        ("dd if=a of=/dev/sda", true),
        ("mkfs.ext4 /dev/sda1", true),
        ("nc -e prog host", true),
        ("rm -rf build", false),
        ("rm -f /srv/x", false),
        ("dd if=a of=/dev/null", false),
        ("mkfs.ext4 disk.img", false),
        ("echo sudo", false),
    ] {
        let argv: Vec<_> = command.split(' ').collect();
        assert_eq!(blocked_argv(&argv).is_some(), blocked, "{command}");
        assert_eq!(blocked_line(command).is_some(), blocked, "{command}");
    }
}

#[test]
fn each_command_of_a_line_is_looked_at_and_its_text_is_not() {
    for (line, blocked) in [
        ("true && sudo true", true),
        ("true\nA=b 'sudo' true", true),
        ("echo $(reboot)", true),
        ("if true; then halt; fi", true),
        ("# a note\nsu", true),
        ("echo 'a; sudo true'", false),
        ("echo a\\; sudo", false),
        ("true # ; sudo", false),
        ("cat <<END\nreboot\nEND", false),
        ("echo 'unclosed", false),
    ] {
        assert_eq!(blocked_line(line).is_some(), blocked, "{line}");
    }
}

#[test]
fn an_untrusted_argument_may_not_turn_the_next_into_code() {
    for token in ["-c", "eval", "-exec", "--exec", "-execdir", "--execdir"] {
        assert!(!listing(&["find"]).judge_untrusted_argument(token).is_allowed(), "{token}");
        assert!(listing(&["find", token]).judge_untrusted_argument(token).is_allowed());
        assert!(granting(Programs::Any).judge_untrusted_argument(token).is_allowed());
    }
    let data = listing(&["find"]).judge_untrusted_argument("s3cret");
    assert!(data.is_allowed() && !format!("{data:?}").contains("s3cret"));
}

#[test]
fn a_variable_is_granted_by_its_exact_name() {
    assert!("_API_KEY2".parse::<VariableName>().is_ok());
    for name in ["AWS_*", "2A", "A=B", "É"] {
        assert_eq!(name.parse::<VariableName>(), Err(EntryError::NotAName), "{name}");
    }
    for name in ["LD_PRELOAD", "IFS", "GIT_SSH_COMMAND", "NODE_OPTIONS", "TERMCAP"] {
        assert!(matches!(name.parse::<VariableName>(), Err(EntryError::Withheld(_))), "{name}");
    }
}
