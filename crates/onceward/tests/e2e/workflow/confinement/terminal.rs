//! A real shell on a terminal of the test's own, and a person typing at it.

use std::{
    fs::File,
    io::{Read, Write},
    os::fd::AsFd,
    sync::mpsc::{Receiver, channel},
    thread,
    time::Duration,
};

use rustix::{
    pty::{self, OpenptFlags},
    termios::{self, Winsize},
};
use serde_json::json;
use tokio::process::Child;

use super::{Site, sites, structured};

const CONFINE: &str = "/proc/self/fd/9 confine --permits permits.yaml --";
const PROMPT: &str = "[outer]";
const CTRL_C: &str = "\x03";
const CTRL_Z: &str = "\x1a";

struct Person {
    keyboard: File,
    screen: Receiver<String>,
    unread: String,
    _shell: Child,
}

impl Person {
    fn sit_at(site: &Site) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keyboard = File::from(pty::openpt(flags).unwrap());
        pty::unlockpt(&keyboard).unwrap();
        let device = File::from(pty::ioctl_tiocgptpeer(keyboard.as_fd(), flags).unwrap());
        site.write("permits.yaml", "permits: {}");
        // Tests that were started in the background inherit an ignored SIGINT.
        let line = "env --default-signal setsid --ctty bash --norc --noediting -i";
        let mut shell = site.as_user(&Vec::from_iter(line.split(' ')));
        let stream = || device.try_clone().unwrap();
        shell.env("PS1", PROMPT).stdin(stream()).stdout(stream()).stderr(stream());

        let (sender, screen) = channel();
        let mut display = keyboard.try_clone().unwrap();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut bytes) {
                _ = sender.send(String::from_utf8_lossy(&bytes[..length]).into_owned());
            }
        });
        let mut person =
            Self { keyboard, screen, unread: String::new(), _shell: shell.spawn().unwrap() };
        // With no echo, all that is seen was printed by a program.
        person.see(PROMPT).enter("stty -echo").see(PROMPT);
        person
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn enter(&mut self, line: &str) -> &mut Self {
        self.press(line).press("\n")
    }

    fn resize(&mut self, ws_row: u16, ws_col: u16) -> &mut Self {
        let size = Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 };
        termios::tcsetwinsize(&self.keyboard, size).unwrap();
        self
    }

    #[track_caller]
    fn see(&mut self, text: &str) -> &mut Self {
        while !self.unread.contains(text) {
            let Ok(more) = self.screen.recv_timeout(Duration::from_secs(60)) else {
                panic!("no {text:?} in {:?}", self.unread);
            };
            self.unread += &more;
        }
        self.unread = self.unread.split_once(text).unwrap().1.to_owned();
        self
    }
}

#[tokio::test]
async fn the_program_has_the_terminal_its_size_and_its_keys() {
    for site in sites() {
        let mut person = Person::sit_at(&site);
        let program = r#"trap "stty size" WINCH; stty size; read -r word < /dev/tty; echo "got $word"
            while :; do sleep 600 & wait; done"#;
        person.resize(24, 80).enter(&format!("{CONFINE} sh -c '{program}'")).see("24 80");
        person.enter("hello").see("got hello").resize(50, 132).see("50 132");
        person.press(CTRL_C).see(PROMPT).enter("echo status $?").see("status 130");
    }
}

#[tokio::test]
async fn the_program_is_a_job_like_any_other() {
    for site in sites() {
        let mut person = Person::sit_at(&site);
        person.enter(&format!("{CONFINE} sed s/^/1:/")).enter("a").see("1:a");
        person.press(CTRL_Z).see("Stopped").see(PROMPT).enter("echo outer $?").see("outer 148");
        person.enter("set -b; bg").see("Stopped").enter("fg").see("sed");
        person.enter("b").see("1:b").press(CTRL_C).see(PROMPT);

        // In a pipeline it is lent the terminal when it first reads.
        person.enter(&format!("{CONFINE} sed -u s/^/2:/ | cat")).enter("c").see("2:c");
        person.press(CTRL_Z).see("Stopped").see(PROMPT).enter("fg").see("cat");
        person.enter("d").see("2:d").press(CTRL_C).see(PROMPT);

        // A script that calls it has the terminal again afterwards.
        person.enter(&format!("sh -c '{CONFINE} echo first; sed s/^/3:/'")).see("first");
        person.enter("e").see("3:e");
    }
}

#[tokio::test]
async fn a_shell_inside_has_job_control_of_its_own() {
    for site in sites() {
        let mut person = Person::sit_at(&site);
        person.enter(&format!("{CONFINE} env PS1=[inner] bash --norc --noediting")).see("[inner]");
        person.enter("sed s/^/1:/").enter("a").see("1:a").press(CTRL_Z).see("[inner]");
        person.enter("suspend").see(PROMPT).enter("fg").see("[inner]");
        person.enter("fg").see("sed").enter("b").see("1:b").press(CTRL_C).see("[inner]");
        person.enter("exit 9").see(PROMPT).enter("echo status $?").see("status 9");
    }
}

#[tokio::test]
async fn nothing_can_be_typed_into_the_terminal() {
    for site in sites() {
        site.workflow(json!({}), structured("echo x > /dev/tty || ls /dev/console || exit 9"));
        let mut person = Person::sit_at(&site);
        person.enter("/proc/self/fd/9 run flow.nika --json | grep -o 'exit_code[^}]*'").see(":9");
        let typing =
            r#"python3 -Sc 'import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b"x")'"#;
        person.see(PROMPT).enter(&format!("{CONFINE} {typing}")).see("Operation not permitted");
    }
}

#[tokio::test]
async fn ctrl_c_stops_the_script_that_called_it() {
    for (site, shell) in sites().into_iter().zip(["sh", "bash"]) {
        let mut person = Person::sit_at(&site);
        person.enter(&format!("{shell} -c '{CONFINE} sed s/^/1:/; exit 0'")).enter("a").see("1:a");
        person.press(CTRL_C).see(PROMPT).enter("echo status $?").see("status 130");
    }
}
