use super::*;
use crate::check::testing::checked;

/// Each case is the inside of a task `b`, beside a task `a` that is made of `producer`.
#[track_caller]
fn assert_consumer(expected: &str, producer: &str, cases: &[&str]) {
    for case in cases {
        assert_tasks(expected, &[&format!("a: {{{producer}}}, b: {{{case}}}")]);
    }
}

#[test]
fn names_must_be_declared_and_in_reach() {
    assert_task(
        "",
        &["infer: {prompt: '${{ with.x }} ${{ index }}'}, with: {x: '${{ item.id }}', all: [1]}, \
           for_each: {items: '${{ with.all }}'}, on_error: {recover: '${{ item }}'}"],
    );
    assert_task(
        "VAR-001",
        &[
            "infer: {prompt: '${{ const.x }}'}",
            "infer: {prompt: '${{ inputs }}'}",
            "infer: {prompt: '${{ const[inputs.n] }}'}",
            "infer: {prompt: '${{ [1][index] }}'}",
            "ASK, with: {x: 1, y: '${{ with.x }}'}",
            "ASK, for_each: {items: [1]}, when: '${{ item > 0 }}'",
            "ASK, on_error: {recover: '${{ tasks.z.output }}'}",
        ],
    );
    assert_task("VAR-005", &["ASK, with: {x: '${{ item }}'}, for_each: {items: '${{ with.x }}'}"]);
    assert_task("VALUES-001 VAR-001", &["infer: {prompt: '${{ vars.x }}'}"]);
    assert_task("VALUES-002 VAR-001", &["infer: {prompt: '${{ env.X }}'}"]);
}

#[test]
fn a_task_is_read_by_field_and_only_where_an_edge_is_made() {
    let a = "ASK, group: g, extract: {n: length}";
    assert_consumer(
        "",
        a,
        &[
            "ASK, with: {x: ['${{ tasks.a.n }}', {y: \"${{ tasks['a'].cause }}\"}], z: '${{ group.g }}'}",
            "infer: {prompt: '${{ tasks.a.error }}'}, after: {a: unwind}",
            "ASK, on_error: {recover: '${{ tasks.a.output }}'}",
        ],
    );
    assert_consumer("VAR-001", a, &["ASK, with: {x: '${{ tasks.a.m }}'}"]);
    assert_consumer(
        "VAR-020",
        a,
        &["ASK, with: {x: '${{ tasks.a }}'}", "ASK, with: {x: '${{ tasks[inputs.n].output }}'}"],
    );
    assert_consumer(
        "VAR-021",
        a,
        &[
            "infer: {prompt: '${{ tasks.a.output }}'}, after: {a: success}",
            "ASK, for_each: {items: '${{ tasks.a.output }}'}",
            "ASK, on_error: {recover: '${{ group.g }}'}",
        ],
    );
    assert_consumer(
        "DAG-002",
        a,
        &["ASK, after: {z: success}", "ASK, with: {x: '${{ tasks.z.n }}'}"],
    );
    assert_consumer("DAG-005", a, &["ASK, after: {a: done}", "ASK, after: {a: true}"]);
    assert_consumer(
        "DAG-008",
        a,
        &["ASK, with: {x: '${{ group.h }}'}", "ASK, with: {x: '${{ group }}'}"],
    );
    assert_consumer("DAG-009", a, &["ASK, group: g, after: {a: unwind}"]);
}

#[test]
fn a_path_into_an_output_must_be_possible() {
    let typed =
        "ASK, returns: {object: {rows: {array: {object: {id: integer}}}, meta: {map: string}}}";
    let schema = "infer: {prompt: hi, schema: {properties: {
        rows: {type: array, items: {properties: {id: {type: integer}}}},
        meta: {anyOf: [{type: string}]}}}}";
    let each = "ASK, for_each: {items: [1]}, returns: {object: {id: integer}}";
    for (producer, possible, impossible) in [
        (typed, ".rows[0].id", ".rows[0].name"),
        (typed, ".meta.any", ".rows.id"),
        (typed, ".rows.size()", ".meta[0]"),
        (schema, ".rows[0].id", ".rows[0].id.more"),
        (schema, ".meta.any[0]", ".other"),
        (each, "[0].id", ".id"),
    ] {
        let read = |path| format!("ASK, with: {{x: '${{{{ tasks.a.output{path} }}}}'}}");
        assert_consumer("", producer, &[&read(possible)]);
        assert_consumer("VAR-003", producer, &[&read(impossible)]);
    }
}

#[test]
fn nothing_may_wait_for_itself() {
    assert_tasks(
        "DAG-001",
        &[
            "a: {ASK, after: {a: success}}",
            "a: {ASK, with: {x: '${{ tasks.b.status }}'}}, b: {ASK, after: {a: terminal}}",
            "a: {ASK, group: g, with: {x: '${{ group.g }}'}}",
            "a: {ASK, after: {b: unwind}}, b: {ASK, after: {a: unwind}}",
        ],
    );
    let recovering = "a: {ASK, on_error: {recover: '${{ tasks.c.output }}'}}";
    for (expected, others) in [
        ("DAG-004", "b: {ASK, after: {a: failure}}, c: {ASK, after: {b: success}}"),
        ("DAG-004", "c: {ASK, on_error: {recover: '${{ tasks.a.output }}'}}"),
        ("", "b: {ASK, after: {a: success, c: success}}, c: {ASK}"),
    ] {
        assert_tasks(expected, &[&format!("{recovering}, {others}")]);
    }
}

#[test]
fn a_task_that_can_never_run_is_an_error() {
    let after_skip = "ASK, after: {a: skipped}";
    assert_consumer("DAG-006", "ASK", &[after_skip]);
    for skippable in ["when: '${{ 1 > 2 }}'", "for_each: {items: []}", "on_error: {skip: true}"] {
        assert_consumer("", &format!("ASK, {skippable}"), &[after_skip]);
    }
    assert_consumer("DAG-006", "ASK, when: false", &["ASK, after: {a: failure}"]);
    assert_consumer("", "ASK, when: false", &["ASK, with: {x: '${{ tasks.a.output }}'}"]);

    for (expected, condition) in [
        ("DAG-006", "with.s == 'skipped'"),
        ("DAG-006", "inputs.n > 0 && with.s == 'success' && with.s == 'failure'"),
        ("", "with.s == 'skipped' || has(inputs.n)"),
        ("", "with.s in ['failure', 'cancelled']"),
        ("DAG-007", "'failed' != with.s"),
        ("DAG-007", "with.s in ['success', 'ok']"),
    ] {
        let task = format!(
            "ASK, with: {{s: '${{{{ tasks.a.status }}}}'}}, when: \"${{{{ {condition} }}}}\""
        );
        assert_consumer(expected, "ASK", &[&task]);
    }
}

#[test]
fn the_order_is_by_wave_and_then_as_written() {
    let source = "nika: x
tasks:
  last: {infer: {prompt: hi}, after: {first: success, middle: success}}
  tidy: {infer: {prompt: hi}, after: {last: unwind}, with: {s: '${{ tasks.last.status }}'}}
  middle: {infer: {prompt: hi}, with: {x: '${{ tasks.first.output }}'}}
  first: {infer: {prompt: hi}}";
    let graph = &checked(&[("x", source)]).graph;
    assert_eq!(graph.order(), [1, 3, 2, 0]);
    assert_eq!([0, 1, 2, 3].map(|task| graph.wave(task)), [2, 0, 1, 0]);
    assert_eq!(graph.cleanups(0), [1]);
}

#[test]
fn a_long_chain_and_a_long_cycle_need_no_deep_stack() {
    const TASKS: usize = 2_000;
    let link = |task| format!("\n  t{task}: {{ASK, after: {{t{}: success}}}}", task + 1);
    let chain = String::from_iter((0..TASKS).map(link));
    let workflow = move |last| format!("nika: x\ntasks:{chain}\n  t{TASKS}: {{{last}}}");
    let checks = move || {
        assert_codes("", [workflow("ASK")]);
        assert_codes("DAG-001", [workflow("ASK, after: {t0: success}")]);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(checks).unwrap().join().unwrap();
}

#[test]
fn groups_cannot_multiply_into_too_many_edges() {
    let members = String::from_iter((0..501).map(|task| format!("t{task}: {{ASK, group: g}}, ")));
    let folds = "${{ group.g }}".repeat(500);
    assert_tasks("LIMIT-001", &[&format!("{members}all: {{ASK, with: {{x: '{folds}'}}}}")]);
}

#[test]
fn conditions_share_one_budget_of_evaluations() {
    let each = |part: fn(usize) -> String, joint| Vec::from_iter((0..6).map(part)).join(joint);
    let producers = each(|n| format!("p{n}: {{infer: {{prompt: hi}}}}"), ", ");
    let with = each(|n| format!("s{n}: '${{{{ tasks.p{n}.status }}}}'"), ", ");
    let when = each(|n| format!("with.s{n} == 'skipped'"), " && ");
    let task = format!("{{infer: {{prompt: hi}}, with: {{{with}}}, when: \"${{{{ {when} }}}}\"}}");
    let tasks = String::from_iter((0..300).map(|n| format!(", t{n}: {task}")));
    let reported = report(&format!("nika: x\ntasks: {{{producers}{tasks}}}")).errors().count();
    assert!((100..300).contains(&reported), "{reported}");
}
