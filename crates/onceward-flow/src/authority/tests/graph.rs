use super::{assert_codes, call, errors, task, workflow};
use crate::check::testing::{Memory, codes};

const OPEN: &str = "permits: { fs: { write: [out/*] }, net: { http: [example.com] }, \
    exec: ['true'], tools: ['nika:*'] }";
const RUN: &str = "exec: { command: ['true'] }";

fn get(keys: &str) -> String {
    task("get", keys, &call("fetch", "url: 'https://example.com'"))
}

fn write(path: &str, content: &str) -> String {
    call("write", &format!("path: '{path}', content: '{content}'"))
}

fn after(producer: &str) -> String {
    format!("after: {{ {producer}: success }}")
}

#[test]
fn no_program_runs_downstream_of_the_network() {
    let between = task("between", &after("get"), &call("log", "message: a"));
    for (keys, refused) in [
        ("", false),
        ("after: { get: failure }", true),
        ("after: { get: unwind }", true),
        ("with: { a: '<<tasks.between.status>>' }", true),
    ] {
        let source = workflow(OPEN, &[get(""), between.clone(), task("run", keys, RUN)]);
        assert_codes(&source, if refused { &["SEC-015"] } else { &[] });
    }
    assert_codes(&workflow(OPEN, &[get(&after("run")), task("run", "", RUN)]), &[]);
}

#[test]
fn moving_a_task_into_another_file_escapes_no_rule() {
    let caller = workflow(OPEN, &[get(""), task("run", &after("get"), "invoke: { workflow: b }")]);
    let called = workflow(OPEN, &[task("run", "", RUN)]);
    assert_eq!(codes(&Memory::new(&[("a", &caller), ("b", &called)]).check()), ["SEC-015"]);
}

#[test]
fn writes_to_one_path_need_an_order() {
    let each = "for_each: { items: [a, b] }";
    for (keys, path, races) in [
        ("", "./out/../out/a", true),
        ("", "out/b", false),
        ("after: { first: terminal }", "out/a", false),
        ("after: { first: unwind }", "out/a", false),
        (each, "out/b", true),
        (each, "out/<<item>>", false),
    ] {
        let tasks =
            [task("first", "", &write("out/a", "a")), task("second", keys, &write(path, "b"))];
        assert_codes(&workflow(OPEN, &tasks), if races { &["SEC-012"] } else { &[] });
    }
}

#[test]
fn cleanups_write_in_order_and_before_dependants() {
    for (one, other, races) in [
        ("a: success", "a: unwind", false),
        ("a: unwind", "a: unwind", false),
        ("a: success", "tidy: unwind", false),
        ("a: unwind", "tidy: unwind", false),
        ("a: success", "b: unwind", true),
        ("a: success", "a: unwind, b: unwind", true),
    ] {
        let log = |id, keys| task(id, keys, &call("log", "message: a"));
        let put = |id, keys| task(id, &format!("after: {{ {keys} }}"), &write("out/a", "a"));
        let tidy = log("tidy", "after: { a: unwind }");
        let tasks = [log("a", ""), log("b", ""), tidy, put("one", one), put("other", other)];
        assert_codes(&workflow(OPEN, &tasks), if races { &["SEC-012"] } else { &[] });
    }
}

const PRIVATE: &str = "permits: { fs: { read: [notes/*], write: [out/*] }, \
    net: { http: [example.com] }, tools: ['nika:*'] }";
const PAGE: &str = "with: { a: '<<tasks.get.output>>' }";

fn name(id: &str, keys: &str) -> String {
    task(id, keys, &call("prompt", "mode: input, message: who?"))
}

#[test]
fn untrusted_data_is_followed_to_every_way_out() {
    let think = |keys: &str, prompt: &str| {
        task("mid", keys, &format!("infer: {{ model: mock/echo, prompt: '{prompt}' }}"))
    };
    for (middle, flows) in [
        (think(PAGE, "<<with.a>>"), true),
        (think(&format!("{PAGE}, for_each: {{ items: '<<with.a>>' }}"), "<<item>>"), true),
        (think("on_error: { recover: '<<tasks.get.output>>' }", "a"), true),
        (think(&format!("{PAGE}, when: '<<with.a != null>>'"), "a"), false),
        (think("with: { a: '<<tasks.get.status>>' }", "<<with.a>>"), false),
    ] {
        let save =
            task("save", "with: { b: '<<tasks.mid.output>>' }", &write("out/a", "<<with.b>>"));
        let tasks = [get(""), middle, save];
        assert_codes(&workflow(PRIVATE, &tasks), if flows { &["SEC-009"] } else { &[] });
        assert_codes(&workflow(OPEN, &tasks), &[]);
    }
}

#[test]
fn one_prompt_with_no_default_must_stand_on_every_route() {
    let save = |keys: &str| task("save", &format!("{keys}{PAGE}"), &write("out/a", "<<with.a>>"));
    let check =
        |tasks: &[String], expected: &[&str]| assert_codes(&workflow(PRIVATE, tasks), expected);
    check(&[name("ask", ""), get(&after("ask")), save("")], &[]);
    check(&[name("ask", ""), get(""), save("after: { ask: success }, ")], &["SEC-009"]);
    let unattended = task("ask", "", &call("prompt", "mode: input, message: who?, default: a"));
    check(&[unattended, get(&after("ask")), save("")], &["SEC-009"]);
    for keys in ["on_error: { recover: a }", "on_error: { skip: true }", "when: false"] {
        check(&[name("ask", keys), get("after: { ask: terminal }"), save("")], &["SEC-009"]);
    }
}

#[test]
fn a_later_program_may_read_what_an_earlier_task_stored() {
    let tasks = [
        task("get", "", RUN),
        task("save", PAGE, &write("out/a", "<<with.a>>")),
        task("run", &after("save"), RUN),
    ];
    let errors = errors(&workflow(&PRIVATE.replace("tools:", "exec: ['true'], tools:"), &tasks));
    assert_eq!(errors.len(), 2, "{errors:#?}");
    assert!(errors[1].message.contains("`run` may read untrusted data that `save` has stored"));
}

/// Random graphs, long enough for several batches, against the definitions of order and dominance.
#[test]
fn races_and_gates_agree_with_a_plain_search() {
    let (mut all_races, mut all_ungated) = (0, 0);
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut producers: Vec<Vec<usize>> = vec![vec![]];
        for n in 1..400_usize {
            let mut own: Vec<_> =
                (0..random.usize(1..4)).map(|_| random.usize(n.saturating_sub(5)..n)).collect();
            own.sort_unstable();
            own.dedup();
            producers.push(own);
        }
        let reaches = |from: usize, to: usize, avoiding: usize| {
            let mut reached = vec![false; to + 1];
            for n in (from..=to).filter(|&n| n != avoiding) {
                reached[n] = n == from || producers[n].iter().any(|&producer| reached[producer]);
            }
            reached[to]
        };
        // Odd tasks ask. Even ones write the page, and each shares its path with one other.
        let line = |n: usize| {
            let keys: Vec<_> = producers[n].iter().map(|it| format!("t{it}: success")).collect();
            let Some(first) = producers[n].first() else { return get("").replacen("get", "t0", 1) };
            let keys = keys.join(", ");
            let keys = format!("after: {{ {keys} }}, with: {{ a: '<<tasks.t{first}.output>>' }}");
            let verb = match n % 2 {
                1 => call("prompt", "mode: input, message: '<<with.a>>'"),
                _ => write(&format!("out/{}", n / 4), "<<with.a>>"),
            };
            task(&format!("t{n}"), &keys, &verb)
        };
        let errors = errors(&workflow(PRIVATE, &Vec::from_iter((0..400).map(line))));
        let count = |code: &str| errors.iter().filter(|error| error.code.as_str() == code).count();

        let races = (4..400).step_by(4).filter(|&n| !reaches(n, n + 2, usize::MAX)).count();
        let is_gated = |n: usize| (1..n).step_by(2).any(|prompt| !reaches(0, n, prompt));
        let ungated = (2..400).step_by(2).filter(|&n| !is_gated(n)).count();
        assert_eq!((count("NIKA-SEC-012"), count("NIKA-SEC-009")), (races, ungated), "{seed}");
        assert_eq!(errors.len(), races + ungated, "{seed}");
        (all_races, all_ungated) = (all_races + races, all_ungated + ungated);
    }
    assert!(all_races > 20 && all_ungated > 20, "{all_races} and {all_ungated} prove little");
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let mut tasks = vec![task("t0", "", &write("out/a", "a"))];
    for n in 1..3000 {
        let keys = format!("with: {{ a: '<<tasks.t{}.output>>' }}", n - 1);
        tasks.push(task(&format!("t{n}"), &keys, &write("out/a", "<<with.a>>")));
    }
    tasks[1500] = task("t1500", "", &write("out/a", "a"));
    tasks[2999] = task("t2999", &after("t2998"), RUN);
    let source = workflow(OPEN, &tasks);
    let small = std::thread::Builder::new().stack_size(256 << 10);
    small.spawn(move || assert_codes(&source, &["SEC-012"])).unwrap().join().unwrap();
}
