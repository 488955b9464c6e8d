//! `onceward completions`.

use onceward_testkit::Scratch;
use tokio::process::Command;

use crate::harness::{onceward, run};

/// Calls the function that the script registered, as bash does on a tab after the last word.
const TAB: &str = r#"
    source /dev/stdin
    [[ $(complete -p onceward) =~ -F\ ([^ ]+) ]] || exit 9
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    "${BASH_REMATCH[1]}" onceward "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
"#;

#[tokio::test]
async fn bash_completes_commands_flags_and_values() {
    let home = Scratch::create();
    let script = run(&mut onceward(home.path(), &["completions", "bash"]), "").await.expect(0);
    for (typed, offered) in [
        ("onceward doc", "doctor"),
        ("onceward break-", "break-glass"),
        ("onceward config s", "schema"),
        ("onceward doctor --c", "--config"),
        ("onceward break-glass --js", "--json"),
        ("onceward grant revoke --j", "--json"),
        ("onceward completions z", "zsh"),
        ("onceward nothing-", ""),
    ] {
        let mut bash = Command::new("bash");
        bash.args(["--norc", "-c", TAB, "bash"]).args(typed.split(' ')).current_dir(home.path());
        assert_eq!(
            run(&mut bash, &script.stdout).await.expect(0).stdout.trim(),
            offered,
            "{typed}"
        );
    }
}

#[tokio::test]
async fn each_other_shell_has_a_script_and_an_unknown_one_is_refused() {
    let home = Scratch::create();
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        let script = run(&mut onceward(home.path(), &["completions", shell]), "").await.expect(0);
        assert!(script.stdout.contains("break-glass"), "{shell}");
    }
    let refused = run(&mut onceward(home.path(), &["completions", "csh"]), "").await.expect(2);
    assert!(refused.stderr.contains("bash"), "{refused:?}");
}
