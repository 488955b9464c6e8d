//! How the time for the rules of authority grows, on workflows that are the worst for each.

use super::checking::growth;

type Header = fn(usize) -> String;
/// The task with a given number, among so many.
type Line = fn(usize, usize) -> String;

const GATED: &str = "permits: { fs: { write: [out/*] }, tools: ['nika:*'] }";
const PRIVATE: &str = "permits: { fs: { read: [notes/*], write: [out/*] }, \
    net: { http: ['*'] }, tools: ['nika:*'] }";
const ASK: &str = "invoke: { tool: 'nika:prompt', args: { message: sure? } }";
const LOG: &str = "invoke: { tool: 'nika:log', args: { message: a } }";

/// Says whether every ratio is within the target.
pub(crate) fn run() -> bool {
    println!("| Workflow | Tasks | 100 tasks, ms | 1,000 tasks, ms | Ratio |");
    println!("|---|---|--:|--:|--:|");
    let shapes: [(_, Header, Line, _); 7] = [
        ("a gate before each write", |_| GATED.into(), gate_and_write, true),
        ("many gates before one chain", |_| GATED.into(), gates_then_chain, true),
        ("writes to one path", |_| GATED.into(), |n, _| after(n, &write("a", "a")), true),
        ("untrusted data behind prompts", |_| PRIVATE.into(), untrusted_chain, true),
        ("a secret for each task", secrets, secret_chain, true),
        ("a grant for each task", grants, granted, true),
        ("no block", |_| String::new(), granted, false),
    ];
    let results = shapes.map(|(name, head, line, is_valid)| {
        let source = |tasks| {
            let lines = (0..tasks).map(|n| format!("  t{n}: {{ {} }}\n", line(n, tasks)));
            let source =
                format!("nika: bench\n{}\ntasks:\n{}", head(tasks), String::from_iter(lines));
            source.replace("<<", "${{ ").replace(">>", " }}")
        };
        growth(name, !is_valid, source)
    });
    println!();
    !results.contains(&false)
}

fn write(name: impl std::fmt::Display, content: &str) -> String {
    format!("invoke: {{ tool: 'nika:write', args: {{ path: out/{name}, content: '{content}' }} }}")
}

fn after(n: usize, verb: &str) -> String {
    n.checked_sub(1).map_or(verb.into(), |last| format!("after: {{ t{last}: success }}, {verb}"))
}

fn reading_last(n: usize, verb: &str) -> String {
    let last = n.checked_sub(1).map_or("a".into(), |last| format!("<<tasks.t{last}.output>>"));
    format!("with: {{ a: '{last}' }}, {verb}")
}

fn gate_and_write(n: usize, _: usize) -> String {
    if n.is_multiple_of(2) {
        return after(n, ASK);
    }
    reading_last(n, &format!("when: '<<with.a == true>>', {}", write(n, "a")))
}

/// One task binds every gate, and runs whichever of them is refused.
fn gates_then_chain(n: usize, tasks: usize) -> String {
    if n != tasks / 2 {
        return if n < tasks / 2 { ASK.into() } else { after(n, LOG) };
    }
    let with = Vec::from_iter((0..n).map(|gate| format!("g{gate}: '<<tasks.t{gate}.output>>'")));
    let when = Vec::from_iter((0..n).map(|gate| format!("!with.g{gate}")));
    format!("with: {{ {} }}, when: '<<{}>>', {LOG}", with.join(", "), when.join(" || "))
}

fn untrusted_chain(n: usize, _: usize) -> String {
    let verb = match n % 3 {
        0 => "invoke: { tool: 'nika:prompt', args: { mode: input, message: '<<with.a>>' } }".into(),
        1 => "invoke: { tool: 'nika:fetch', args: { url: '<<with.a>>' } }".into(),
        _ => write(n, "<<with.a>>"),
    };
    reading_last(n, &verb)
}

fn secrets(tasks: usize) -> String {
    let secret = |n| format!("\n  s{n}: {{ source: env, key: A, egress: [{{ to: exec }}] }}");
    format!("permits: {{ exec: [cat] }}\nsecrets:{}", String::from_iter((0..tasks).map(secret)))
}

fn secret_chain(n: usize, _: usize) -> String {
    reading_last(n, &format!("exec: {{ command: [cat], stdin: '<<with.a>><<secrets.s{n}>>' }}"))
}

fn grants(tasks: usize) -> String {
    let list = |kind, entry: fn(usize) -> String| {
        Vec::from_iter((kind..tasks).step_by(4).map(entry)).join(", ")
    };
    format!(
        "permits: {{ fs: {{ write: [{}] }}, net: {{ http: [{}] }}, exec: [{}], tools: ['nika:*', {}] }}",
        list(0, |n| format!("out/{n}")),
        list(1, |n| format!("h{n}.example")),
        list(2, |n| format!("p{n}")),
        list(3, |n| format!("mcp:a/t{n}")),
    )
}

fn granted(n: usize, _: usize) -> String {
    match n % 4 {
        0 => write(n, "a"),
        1 => format!("invoke: {{ tool: 'nika:fetch', args: {{ url: 'https://h{n}.example' }} }}"),
        2 => format!("exec: {{ command: [p{n}] }}"),
        _ => format!("invoke: {{ tool: 'mcp:a/t{n}' }}"),
    }
}
