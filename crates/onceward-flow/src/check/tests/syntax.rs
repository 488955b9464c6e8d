use super::*;

/// Each case is added to the smallest workflow.
#[track_caller]
fn assert_envelope(expected: &str, cases: &[&str]) {
    assert_codes(
        expected,
        cases.iter().map(|more| format!("nika: x\ntasks: {{a: {{ASK}}}}\n{more}")),
    );
}

#[test]
fn a_workflow_has_a_name_and_a_map_of_tasks() {
    let whole =
        |expected, cases: &[&str]| assert_codes(expected, cases.iter().map(|&it| it.into()));
    whole("", &[r#"{"nika": "a-1", "tasks": {"a_1": {"infer": {"prompt": "hi"}}}}"#]);
    whole("PARSE-002", &["", "[]", "nika: x", "tasks: {a: {ASK}}", "nika: x\ntasks: {}"]);
    whole("PARSE-003", &["{nika: v1, tasks: {a: {ASK}}}", "{nika: My_Flow, tasks: {a: {ASK}}}"]);
    whole("PARSE-022", &["nika: x\ntasks: [{id: a, ASK}]"]);
    whole("PARSE-006", &["nika: x\ntasks: {a-b: {ASK}}", "nika: x\ntasks: {_a: {ASK}}"]);
}

#[test]
fn the_envelope() {
    assert_envelope(
        "",
        &[
            "const: {a: {type: money}, b: {type: integer, value: 1}, c: '${{ not read'}",
            "secrets: {a: {source: vault, key: k}, b: {source: file, path: p, egress: [{to: exec}]}}",
            "run: {entropy: {seeded: 7}, clock: virtual}",
            "outputs: {a: text, b: {value: '${{ tasks.a.status }}', type: string}}",
        ],
    );
    assert_envelope("PARSE-005", &["description: x", "run: {access: x}", "permits: {files: []}"]);
    assert_envelope("VALUES-001", &["vars: {a: 1}"]);
    assert_envelope("VALUES-002", &["env: {A: b}"]);
    assert_envelope(
        "PARSE-019",
        &[
            "inputs: {a: {required: true}}",
            "inputs: {a: string}",
            "outputs: {a: 1}",
            "run: {entropy: {seeded: -1}}",
            "permits: {tools: 'nika:read'}",
            "secrets: {a: {source: env, key: K, egress: [{to: 'nika:*'}]}}",
            "secrets: {a: {source: env, key: K, egress: [{to: exec, host: h, host_from_self: true}]}}",
        ],
    );
    assert_envelope(
        "PARSE-014",
        &[
            "secrets: {a: hunter2}",
            "secrets: {a: {value: x}}",
            "secrets: {a: {source: file, key: K}}",
        ],
    );
    assert_envelope(
        "DEFAULT-001",
        &["inputs: {a: {type: integer, default: '1'}}", "const: {a: {type: bool, value: no}}"],
    );
    assert_envelope("PARSE-026", &["run: {entropy: ambient, clock: virtual}"]);
    assert_envelope("PARSE-027", &["run: {entropy: {seeded: 0}, clock: system}"]);
    assert_envelope("PROVIDER-001", &["model: gpt", "model: acme/x", "model: mock/"]);
    assert_envelope(
        "VAR-001",
        &["model: ${{ inputs.m }}", "outputs: {a: '${{ tasks.b.output }}'}"],
    );
    assert_envelope("VAR-021", &["model: ${{ tasks.a.output }}"]);
}

#[test]
fn patterns_are_counted_before_they_are_compiled() {
    let input = |number| format!("i{number}: {{type: {{string: {{pattern: a}}}}}}, ");
    assert_envelope(
        "LIMIT-001",
        &[&format!("inputs: {{{}}}", String::from_iter((0..1_025).map(input)))],
    );
}

#[test]
fn no_entropy_means_no_uuid_and_no_jitter() {
    let workflow = |task| format!("nika: x\nrun: {{entropy: none}}\ntasks: {{a: {{{task}}}}}");
    let random = ["invoke: {tool: 'nika:uuid'}", "ASK, retry: {max_attempts: 2}"];
    assert_codes("PARSE-028", random.map(workflow));
    let steady = ["ASK, retry: {max_attempts: 1}", "ASK, retry: {max_attempts: 2, backoff_ms: 0}"];
    assert_codes("", steady.map(workflow));
}

#[test]
fn the_fields_of_a_task() {
    assert_task(
        "",
        &[
            "ASK, timeout: 24h, group: g, on_error: {recover: null}, extract: {n: '.a | length'}",
            "ASK, retry: {max_attempts: 2, on_codes: [NIKA-BUILTIN-JSON_DIFF-001, NIKA-EXEC-001]}",
            "ASK, for_each: {items: [], max_parallel: 2, max_items: 9, fail_fast: false}",
            "ASK, when: \"${{ has(inputs.n) }}\\n\"",
        ],
    );
    assert_task("PARSE-008", &["", "timeout: 1s"]);
    assert_task("PARSE-009", &["ASK, exec: {command: [ls]}"]);
    assert_task("PARSE-023", &["ASK, id: a"]);
    assert_task("PARSE-024", &["ASK, depends_on: []"]);
    assert_task("PARSE-005", &["ASK, fail_fast: true", "agent: {prompt: hi, images: []}"]);
    assert_task("PARSE-010", &["ASK, timeout: 30", "ASK, timeout: 24h1s", "ASK, timeout: 0s"]);
    assert_task(
        "PARSE-011",
        &[
            "ASK, retry: {}",
            "ASK, retry: {max_attempts: 0}",
            "ASK, retry: {max_attempts: 1, on_codes: [NIKA-X-1]}",
        ],
    );
    assert_task(
        "PARSE-012",
        &[
            "ASK, on_error: {}",
            "ASK, on_error: {skip: true, recover: 1}",
            "ASK, on_error: {skip: true, on_codes: []}",
        ],
    );
    assert_task("PARSE-013", &["ASK, extract: {output: .}"]);
    assert_task("VAR-004 VAR-005", &["ASK, extract: {n: '.['}"]);
    assert_task(
        "VAR-005",
        &[
            "ASK, when: 'true'",
            "ASK, when: '${{ inputs.n }}'",
            "ASK, when: '${{ true }} && ${{ true }}'",
        ],
    );
    assert_task(
        "PARSE-019",
        &[
            "ASK, for_each: [1]",
            "ASK, for_each: {items: text}",
            "ASK, group: G",
            "ASK, lift: []",
            "ASK, lift: [{law: taint, because: why}]",
            "ASK, lift: [{law: data-as-code, from: inputs.n, because: why}]",
        ],
    );
}

#[test]
fn the_verbs() {
    assert_task(
        "",
        &[
            "exec: {command: [ls], capture: structured}, returns: {map: {union: [string, integer]}}",
            "exec: {shell: ls, decode: jsonl, env: {A: b}}, returns: {array: integer}",
            "invoke: {tool: 'mcp:3d/a/B_c'}",
            "infer: {prompt: hi, max_tokens: '${{ inputs.n }}', temperature: 2, model: '${{ const.list[0] }}'}",
        ],
    );
    assert_task("PARSE-018", &["exec: {cwd: .}", "invoke: {}", "infer: {}", "agent: {}"]);
    assert_task(
        "PARSE-019",
        &[
            "exec: {command: ls -l}",
            "exec: {command: []}",
            "exec: {command: [sleep, 1]}",
            "exec: {command: [ls], shell: ls}",
            "invoke: {tool: 'mcp:server'}",
            "invoke: {tool: read}",
            "infer: {prompt: {file: prompt.md}}",
            "infer: {prompt: hi, temperature: 2.5}",
            "infer: {prompt: hi, schema: {type: text}}",
            "infer: {prompt: hi, schema: {$ref: 'https://example.com/schema'}}",
            "agent: {prompt: hi, max_turns: 0}",
        ],
    );
    assert_task(
        "INVOKE-001",
        &["invoke: {tool: 'nika:reed'}", "agent: {prompt: hi, tools: ['nika:x']}"],
    );
    assert_task("PARSE-025", &["exec: {command: [ls], capture: structured, decode: text}"]);
    assert_task("TYPE-003", &["infer: {prompt: hi, schema: {}}, returns: string"]);
    assert_task(
        "TYPE-004",
        &[
            "exec: {command: [ls]}, returns: integer",
            "exec: {command: [ls], decode: jsonl}, returns: string",
        ],
    );
}

#[test]
fn every_error_comes_at_once_in_its_place_with_a_remedy() {
    let source = "nika: report
inputs: {region: {type: strng}}
tasks:
  gather:
    infer: {prompt: 'in ${{ inputs.regoin }}', model: opnai/x}
    timeuot: 5s
  send:
    with: {text: '${{ tasks.gahter.output }}'}
    invoke: {tool: 'nika:lgo', args: {message: '${{ with.txt }}'}}
";
    let report = report(source);
    let seen = report.errors().map(|(_, error)| {
        let remedy = error.remedy.split(',').next().unwrap();
        (source.get(error.span.start..error.span.end).unwrap(), remedy)
    });
    assert_eq!(
        Vec::from_iter(seen),
        [
            ("strng", "write `string`"),
            ("${{ inputs.regoin }}", "write `region`"),
            ("opnai/x", "write `openai`"),
            ("timeuot", "write `timeout`"),
            ("${{ tasks.gahter.output }}", "write `gather`"),
            ("'nika:lgo'", "write `nika:log`"),
            ("${{ with.txt }}", "write `text`"),
        ]
    );
}
