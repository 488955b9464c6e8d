//! What confinement adds to the start of a task's process, beside what bubblewrap adds.

use std::{
    error::Error,
    fs,
    path::Path,
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use onceward_sandbox::{
    Boundary, Permits, Verdict,
    permits::Programs,
    process::{Capture, Command, Launcher, Program},
};

const ROUNDS: usize = 300;
/// The kernel takes a namespace down in the background. No start should pay for the one before it.
const SETTLE: Duration = Duration::from_millis(20);

const BUBBLEWRAP_LEAST: &str = "bwrap --unshare-user --unshare-net --ro-bind / / true";
const BUBBLEWRAP_ALIKE: &str = "bwrap --unshare-all --die-with-parent --new-session --ro-bind / / --proc /proc --dev /dev true";

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Clone, Copy)]
enum Way {
    Command(&'static str),
    Confined,
}

const WAYS: [(&str, Way); 4] = [
    ("no sandbox", Way::Command("true")),
    ("Onceward: two grants and the proxy", Way::Confined),
    ("bubblewrap: user and network namespaces", Way::Command(BUBBLEWRAP_LEAST)),
    ("bubblewrap: all namespaces, /proc and /dev", Way::Command(BUBBLEWRAP_ALIKE)),
];

/// Whether confinement adds no more than the least that bubblewrap adds.
pub(crate) fn run() -> bool {
    measure().inspect_err(|error| eprintln!("error: {error}")).is_ok_and(|ratio| ratio <= 1.0)
}

/// Prints the median of each way to run `true`, taken in turns.
#[tokio::main]
async fn measure() -> Outcome<f64> {
    let project = tempfile::tempdir()?;
    let boundary = boundary(project.path())?;
    let mut samples = WAYS.map(|_| Vec::with_capacity(ROUNDS));
    for _ in 0..ROUNDS {
        for ((name, way), samples) in WAYS.iter().zip(&mut samples) {
            tokio::time::sleep(SETTLE).await;
            let start = Instant::now();
            let status = way.run(&boundary).await?;
            samples.push(start.elapsed());
            if !status.success() {
                return Err(format!("{name}: {status}").into());
            }
        }
    }
    let medians =
        samples.map(|mut samples| samples.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1000.0);
    let [bare, ours, least, alike] = medians;
    println!("\n| `true`, from start to exit | Median of {ROUNDS} | Added |\n|---|---|---|");
    for ((name, _), median) in WAYS.iter().zip(medians) {
        println!("| {name} | {median:.2} ms | {:.2} ms |", median - bare);
    }
    let [least, alike] = [least, alike].map(|theirs| (ours - bare) / (theirs - bare));
    println!(
        "\nConfinement adds {least:.2} times what the first bubblewrap adds (at most 1 is the aim), \
         and {alike:.2} times what the second does."
    );
    Ok(least)
}

fn boundary(project: &Path) -> Outcome<Boundary> {
    fs::create_dir(project.join("data"))?;
    let permits = Permits {
        read: FromIterator::from_iter(["data/**".parse()?]),
        write: FromIterator::from_iter(["out/**".parse()?]),
        hosts: vec!["api.example".parse()?],
        programs: Programs::Any,
        ..Permits::default()
    };
    Ok(Boundary::new(permits, project, None)?)
}

impl Way {
    async fn run(self, boundary: &Boundary) -> Outcome<ExitStatus> {
        let Self::Command(line) = self else {
            let command = Command::new(Program::Argv(vec!["true".into()]));
            let capture = Capture { stdin: b"", merged: false, limit: 0 };
            let witness = Arc::new(|_: &Verdict| Ok(()));
            return Ok(Launcher::Confined
                .output(boundary, witness, &command, capture)
                .await?
                .status);
        };
        let mut words = line.split(' ');
        let program = words.next().unwrap_or_default();
        let output =
            tokio::process::Command::new(program).args(words).stdin(Stdio::piped()).output().await;
        let advice = "`bwrap` is in the package bubblewrap";
        Ok(output.map_err(|error| format!("cannot run `{program}`: {error}; {advice}"))?.status)
    }
}
