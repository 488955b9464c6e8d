//! How the time to check a workflow grows with its tasks. The check is called in this process,
//! since starting a program would hide the growth under a constant.

use std::{
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use onceward_flow::Files;
use onceward_sandbox::Permits;

const SIZES: [usize; 2] = [100, 1_000];
const MOST_GROWTH: f64 = 15.0;
const ROUNDS: usize = 25;

/// The producers of a task, given its number and the number of tasks.
type Shape = fn(usize, usize) -> Vec<usize>;

const SHAPES: [(&str, Shape); 3] = [
    ("chain", |task, _| Vec::from_iter(task.checked_sub(1))),
    ("fan out and in", |task, tasks| match task {
        0 => Vec::new(),
        _ if task + 1 == tasks => (1..task).collect(),
        _ => vec![0],
    }),
    ("diamonds", |task, _| match (task, task % 3) {
        (0, _) => Vec::new(),
        (_, 0) => vec![task - 2, task - 1],
        (_, side) => vec![task - side],
    }),
];

/// Says whether every ratio is within the target.
pub(crate) fn run() -> bool {
    println!("| Graph | Tasks | 100 tasks, ms | 1,000 tasks, ms | Ratio (at most {MOST_GROWTH}) |");
    println!("|---|---|--:|--:|--:|");
    let mut is_linear = true;
    for (name, shape) in SHAPES {
        for faulty in [false, true] {
            is_linear &= growth(name, faulty, |tasks| workflow(shape, tasks, faulty));
        }
    }
    println!();
    is_linear
}

/// Prints one row, and says whether its ratio is within the target.
pub(crate) fn growth(name: &str, faulty: bool, source: impl Fn(usize) -> String) -> bool {
    let sources = SIZES.map(|tasks| (tasks, source(tasks)));
    let mut best = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for (best, (tasks, source)) in best.iter_mut().zip(&sources) {
            *best = time(source, if faulty { *tasks } else { 0 }).min(*best);
        }
    }
    let [small, large] = best.map(|time| time.as_secs_f64() * 1000.0);
    let tasks_are = if faulty { "each with errors" } else { "valid" };
    println!("| {name} | {tasks_are} | {small:.2} | {large:.2} | {:.1} |", large / small);
    large / small <= MOST_GROWTH
}

fn time(source: &str, least_errors: usize) -> Duration {
    let started = Instant::now();
    let report = onceward_flow::check(Path::new("bench.nika"), source.as_bytes(), &NoFiles);
    let elapsed = started.elapsed();
    if least_errors == 0 {
        report.checked().expect("the workflow is valid");
    }
    assert!(report.errors().count() >= least_errors, "every task has an error");
    elapsed
}

/// Logs, programs, models and writes by turns, so that the rules about permits have work too. A
/// faulty task has a misspelt key, a misspelt producer and any effect outside the block.
fn workflow(shape: Shape, tasks: usize, faulty: bool) -> String {
    let mut source = String::from(
        "nika: bench
model: mock/echo
permits:
  fs: { write: [./out/**] }
  exec: [wc]
  tools: ['nika:write', 'nika:log']
tasks:
",
    );
    let (directory, program) = if faulty { ("elsewhere", "sort") } else { ("out", "wc") };
    for task in 0..tasks {
        let read = |producer| format!("'${{{{ tasks.step_{producer}.output }}}}'");
        let reads = Vec::from_iter(shape(task, tasks).into_iter().map(read)).join(", ");
        let text = "'${{ with.all }}'";
        let verb = match task % 4 {
            0 => format!("invoke: {{ tool: 'nika:log', args: {{ message: {text} }} }}"),
            1 => format!("exec: {{ command: [{program}, -c], stdin: {text} }}"),
            2 => format!("infer: {{ prompt: {text} }}"),
            _ => format!(
                "invoke: {{ tool: 'nika:write', args: {{ path: ./{directory}/{task}, content: {text} }} }}"
            ),
        };
        source += &format!("  step_{task}:\n    with: {{ all: [{reads}] }}\n    {verb}\n");
        source += "    when: ${{ size(with.all) >= 0 }}\n";
        if faulty {
            source += &format!("    timeuot: 5s\n    after: {{ stpe_{task}: success }}\n");
        }
    }
    source
}

struct NoFiles;

impl Files for NoFiles {
    fn identify(&self, directory: &Path) -> io::Result<PathBuf> {
        Ok(directory.to_owned())
    }

    fn read_workflow(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn read_skill(&self, _: &Path, _: &str, _: &Permits) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}
