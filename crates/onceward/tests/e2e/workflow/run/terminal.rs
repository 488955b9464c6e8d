use std::{
    fs::File,
    io::{Read, Write},
};

use rustix::pty::{OpenptFlags, grantpt, ioctl_tiocgptpeer, openpt, unlockpt};

use super::*;

#[tokio::test]
async fn a_person_at_a_terminal_sees_text_as_text_and_answers_only_what_was_shown() {
    let rig = Rig::new();
    rig.write(
        "w.nika",
        r#"nika: ask
tasks:
  tell: { invoke: { tool: "nika:log", args: { message: "\e]0;title\a" } } }
  ask: { after: { tell: success }, invoke: { tool: "nika:prompt", args: { message: "Go?\e[8m" } } }
outputs: { answer: "${{ tasks.ask.output }}" }
"#,
    );
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let mut screen = File::from(openpt(flags).unwrap());
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let side = ioctl_tiocgptpeer(&screen, flags).unwrap();
    screen.write_all(b"yes\n").unwrap();

    let mut command = rig.command(&["run", "w.nika"]);
    command.stdin(side.try_clone().unwrap()).stderr(side).stdout(Stdio::piped());
    let child = command.kill_on_drop(true).spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    while !shown.ends_with(b"[yes/no] ") {
        let mut byte = [0];
        screen.read_exact(&mut byte).expect("it asks");
        shown.extend(byte);
    }
    screen.write_all(b"no\n").unwrap();

    assert_eq!(child.wait_with_output().await.unwrap().stdout, b"{\"answer\":false}\n");
    let shown = String::from_utf8(shown).unwrap();
    for text in [r"\u001b]0;title\u0007", r"Go?\u001b[8m", "1/2 running ask"] {
        assert!(shown.contains(text), "{text}: {shown}");
    }
}
