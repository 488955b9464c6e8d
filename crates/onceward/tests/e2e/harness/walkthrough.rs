//! Follows an example's README, in a copy of `examples/`.

use std::{fs, path::Path};

use onceward_testkit::{Daemon, Port, Scratch, path_with_tools};

use super::PROGRAM;

pub(crate) struct Walkthrough {
    pub(crate) folder: Scratch,
    example: &'static str,
    /// Stands for 7420.
    port: Port,
}

impl Walkthrough {
    /// Copies `examples`, with each pair's first text replaced by its second. The first is followed.
    pub(crate) fn of(examples: &[&'static str], replaced: &[(&str, &str)]) -> Self {
        let copy = Self { folder: Scratch::create(), example: examples[0], port: Port::reserve() };
        let port = copy.port.number().to_string();
        for example in examples {
            let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(example);
            for file in fs::read_dir(source)
                .unwrap()
                .map(|entry| entry.unwrap().path())
                .filter(|it| it.is_file())
            {
                let original = fs::read_to_string(&file).unwrap().replace("7420", &port);
                let text =
                    replaced.iter().fold(original, |text, (from, to)| text.replace(from, to));
                copy.folder
                    .write(&format!("{example}/{}", file.file_name().unwrap().display()), text);
            }
        }
        copy
    }

    /// Runs its `sh` blocks as one script, which stops at the first command that fails. What it has
    /// started goes on until this is dropped.
    pub(crate) fn start(&self, variables: &[(&str, &str)]) -> Daemon {
        let folder = self.folder.path().join(self.example);
        let readme = fs::read_to_string(folder.join("README.md")).unwrap();
        let blocks =
            readme.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
        let path = path_with_tools(Path::new(PROGRAM).parent().unwrap());
        Daemon::spawn(&self.folder, "sh", |sh| {
            sh.args(["-ec", &String::from_iter(blocks)]).current_dir(folder);
            sh.env("PATH", path).env("no_proxy", "*").envs(variables.iter().copied())
        })
    }
}

/// Waits for a script to succeed, and gives all that it printed.
pub(crate) async fn finished(script: &Daemon) -> String {
    let printed = Printed(script);
    assert!(script.exited().await.success());
    printed.0.log()
}

struct Printed<'a>(&'a Daemon);

impl Drop for Printed<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("---- the script printed ----\n{}", self.0.log());
        }
    }
}
