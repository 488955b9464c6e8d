use proptest::prelude::*;
use serde_json::json;

use super::parse::MAX_NESTING;
use super::*;
use crate::check::testing::{cases, soup};
use crate::diagnostic::Diagnostics;

/// The members of an object, as inputs.
struct Inputs(Value);

impl Scope for Inputs {
    fn lookup(&self, root: Root, name: &str) -> Option<Cow<'_, Value>> {
        self.0.get(name).filter(|_| root == Root::Inputs).map(Cow::Borrowed)
    }
}

fn inputs() -> Inputs {
    Inputs(json!({
        "n": 2, "name": "Zoë", "none": null, "list": [1, "two"], "my-key": true,
        "map": { "z": 1, "a": { "y": 2, "b": 3 } }, "trick": "${{ inputs.n }}",
        "blob": bytes::to_value(b"abc"),
    }))
}

fn parse(text: &str) -> Result<Template, &'static str> {
    let mut found = Diagnostics::default();
    let template = Template::parse(text, text, Span { start: 0, end: text.len() }, &mut found);
    found.into_sorted().first().map_or(Ok(template), |error| Err(error.code.as_str()))
}

fn render(text: &str) -> Result<Value, &'static str> {
    parse(text)?.render(&inputs()).map_err(|error| error.code.as_str())
}

fn evaluate(expression: &str) -> Result<Value, &'static str> {
    render(&format!("${{{{ {expression} }}}}"))
}

#[test]
fn these_are_true() {
    for expression in [
        "1 == 1.0 && -1.5 < -1 && 9007199254740993 != 9007199254740992",
        "[1, [2]] == [1.0, [2.0]] && 'a' < 'b' && 2 >= 2",
        "true || false && false",
        "!!true && !false == true",
        "inputs.none == null && inputs.n != null && !(null in [1])",
        "'two' in inputs.list && 'z' in inputs.map && !(3 in [])",
        "size(inputs.name) == 3 && inputs.list.size() == 2 && size(inputs.blob) == 3",
        "inputs.name.startsWith('Z') && inputs.name.endsWith(\"ë\") && 'abc'.contains('b')",
        "has(inputs.map.a) && !has(inputs.none) && !has(inputs.map.q.r) && !has(inputs.n[0])",
        "inputs['my-key'] && inputs.map['a'].b == 3 && inputs.list[inputs.map.z] == 'two'",
        "(false ? 1 : true ? 'x' : 2) == 'x'",
        "true || inputs.absent",
        r#"size('\\\'\"\n\t}}') == 7"#,
    ] {
        assert_eq!(evaluate(expression), Ok(json!(true)), "{expression}");
    }
}

#[test]
fn these_fail_with_their_codes() {
    let table: [(&str, &[&str]); 6] = [
        (
            "NIKA-VAR-005",
            &["", "1 + 1", "1 < 2 < 3", "{}", "[1,]", "1 2", "(1", "a = 1", "'a", r"'\d'", "1."],
        ),
        (
            "NIKA-VAR-005",
            &["inputs.name.matches('a')", "int('1')", "size()", "inputs.in", "true ? 1"],
        ),
        (
            "NIKA-VAR-006",
            &["1 == '1'", "1 in ['1']", "true < false", "!1", "1 && true", "1 ? 2 : 3", "size(1)"],
        ),
        ("NIKA-VAR-006", &["inputs.list.contains('a')", "inputs.list['a'.size() > 0]", "1 in 1"]),
        ("NIKA-VAR-001", &["inputs.absent", "inputs.map.q", "inputs.list[2]", "inputs.list[-1]"]),
        ("NIKA-VALUES-003", &["params.x", "run.missed"]),
    ];
    for (code, expressions) in table {
        for expression in expressions {
            assert_eq!(evaluate(expression), Err(code), "{expression}");
        }
    }
}

#[test]
fn text_is_rendered_in_one_pass() {
    for (template, expected) in [
        ("${{inputs.n}}", Ok(json!(2))),
        (" ${{ inputs.n }}", Ok(json!(" 2"))),
        ("${{ inputs.none }}${{ inputs.name }}", Ok(json!("nullZoë"))),
        ("=${{ inputs.map }}", Ok(json!(r#"={"a":{"b":3,"y":2},"z":1}"#))),
        ("=${{ inputs.trick }}", Ok(json!("=${{ inputs.n }}"))),
        (r"\${{ a }} \\${{ 1 }} \\\${{ \\", Ok(json!(r"${{ a }} \1 \${{ \\"))),
        ("{${{ 1 }}} $ {{ }}", Ok(json!("{1} $ {{ }}"))),
        ("${{ inputs.blob }}", Ok(bytes::to_value(b"abc"))),
        ("=${{ inputs.blob }}", Err("NIKA-VAR-007")),
        ("${{ 1 }} ${{ 2 }", Err("NIKA-VAR-008")),
    ] {
        assert_eq!(render(template), expected, "{template}");
    }
}

#[test]
fn nesting_is_bounded_and_chains_are_not() {
    for (open, close) in [("(", ")"), ("[", "]"), ("!", ""), ("false ? 0 : ", ""), ("has(", ")")] {
        let nested = |depth| format!("{}true{}", open.repeat(depth), close.repeat(depth));
        assert!(evaluate(&nested(MAX_NESTING)).is_ok(), "{open}");
        assert_eq!(evaluate(&nested(MAX_NESTING + 1)), Err("NIKA-VAR-005"), "{open}");
    }
    assert_eq!(evaluate(&format!("true{}", "&&true".repeat(10_000))), Ok(json!(true)));
    assert_eq!(evaluate(&format!("has(inputs{})", ".a".repeat(30_000))), Ok(json!(false)));
}

#[test]
fn a_short_template_cannot_build_a_huge_value() {
    let scope = Inputs(json!({ "big": "x".repeat(8 << 20) }));
    let list = format!("${{{{ [{}1] }}}}", "inputs.big, ".repeat(1_000));
    for text in ["${{ inputs.big }}".repeat(1_000), list] {
        assert_eq!(parse(&text).unwrap().render(&scope).unwrap_err().code, Code::TOO_LARGE);
    }
}

#[test]
fn each_expression_is_placed_in_the_source_whatever_its_quoting() {
    let source = r#""\t\\${{ a }} ${{ \"}}\" }} é ${{ 2 }}""#;
    let text: String = serde_json::from_str(source).unwrap();
    let whole = Span { start: 0, end: source.len() };
    let template = Template::parse(&text, source, whole, &mut Diagnostics::default());
    let placed = template.expressions().map(|it| source.get(it.span.start..it.span.end).unwrap());
    assert_eq!(Vec::from_iter(placed), [r#"${{ \"}}\" }}"#, "${{ 2 }}"]);
}

const PIECES: &[&str] = &[
    "${{",
    "}}",
    "}",
    "\\",
    "'",
    "\"",
    " ",
    "é",
    "inputs",
    ".list",
    ".map",
    ".n",
    ".",
    "[",
    "]",
    "(",
    ")",
    ",",
    "?",
    ":",
    "!",
    "==",
    "<",
    " in ",
    "&&",
    "||",
    "size(",
    "has(",
    ".contains(",
    "1",
    "-",
    "null",
    "true",
];

proptest! {
    #![proptest_config(cases(2_000))]

    #[test]
    fn any_text_is_refused_or_read_whole(inside in soup(PIECES, 8), after in soup(PIECES, 4)) {
        let text = format!("${{{{{inside}}}}}{after}");
        let Ok(template) = parse(&text) else { return Ok(()) };
        for expr in template.expressions() {
            let written = text.get(expr.span.start..expr.span.end).unwrap();
            prop_assert!(written.starts_with(OPENER) && written.ends_with("}}"), "{written}");
        }
        let code = template.render(&inputs()).err().map(|error| error.code);
        prop_assert_ne!(code, Some(Code::BAD_EXPRESSION));
    }

    #[test]
    fn any_text_can_be_written_as_a_literal(text in soup(PIECES, 8)) {
        let escaped = text.replace('\\', r"\\").replace('\'', r"\'");
        prop_assert_eq!(evaluate(&format!("'{escaped}'")), Ok(Value::from(text)));
    }
}
