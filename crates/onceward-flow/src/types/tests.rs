use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::check::testing::{any_json, cases, soup};
use crate::diagnostic::Diagnostics;
use crate::yaml;

fn read(written: &str) -> Result<Type, &'static str> {
    let (source, mut found) = (format!("type: {written}"), Diagnostics::default());
    let root = yaml::read(source.as_bytes(), &mut found).1.unwrap();
    let ty = Type::read(root.get("type").unwrap(), &mut found);
    found.into_sorted().first().map_or(Ok(ty), |error| Err(error.code.as_str()))
}

#[test]
fn these_are_not_types() {
    for written in [
        "boolean",
        "String",
        "array",
        "money",
        "3",
        "[string]",
        "{}",
        "{optional: string}",
        "{array: {optional: string}}",
        "{object: {a: {optional: {optional: string}}}}",
        "{array: string, map: string}",
        "{array: string, additional: true}",
        "{object: [a]}",
        "{union: [string]}",
        "{enum: []}",
        "{enum: [a, a]}",
        "{enum: [1]}",
        "{integer: {min: 2, max: 1}}",
        "{integer: {min: 0.5}}",
        "{string: {min_len: 2, max_len: 1}}",
        "{string: {length: 2}}",
    ] {
        assert_eq!(read(written), Err("NIKA-TYPE-001"), "{written}");
    }
}

#[test]
fn patterns_keep_to_the_dialect() {
    let long = "a".repeat(513);
    let refused = [
        r"(a)\1",
        "(?=a)",
        "(?<!a)",
        "(?P<n>a)",
        "(?i)a",
        "a*?",
        "a++",
        "a{2}?",
        r"\bx",
        r"\p{L}",
        "(",
        "a\\",
        "(.{999}){999}",
        &long,
    ];
    for pattern in refused {
        let written = format!("{{string: {{pattern: '{pattern}'}}}}");
        assert_eq!(read(&written), Err("NIKA-TYPE-006"), "{pattern}");
    }
    for (pattern, matching, other) in [
        (r"b\d+", "ab12c", "b٣"),
        (r"^(?:a|b)?[^\s\]]{2}$", "axy", "a ]"),
        (r"^[+?[&&]\*?\<$", "[*<", "a<"),
    ] {
        let pattern = Pattern::parse(pattern).unwrap();
        assert!(pattern.is_found_in(matching) && !pattern.is_found_in(other), "{pattern:?}");
    }
}

#[test]
fn values_fit_or_miss() {
    for (written, fitting, missing) in [
        ("null", json!(null), json!(false)),
        ("integer", json!(2.0), json!(2.5)),
        ("{number: {min: 0, max: 1}}", json!(1), json!(1.01)),
        ("{string: {max_len: 2}}", json!("éé"), json!("abc")),
        ("{enum: [a, b]}", json!("b"), json!("c")),
        ("uri", json!("https://example.com/a"), json!("example")),
        ("duration", json!("1h30m"), json!("2d")),
        ("timestamp", json!("2030-01-31T09:00:00+01:00"), json!("2030-01-31")),
        ("bytes", crate::expr::bytes::to_value(b"a"), json!({ "a": 1 })),
        ("{map: bool}", json!({ "a": true }), json!({ "a": 1 })),
        ("{union: [string, null]}", json!(null), json!(1)),
        ("{object: {a: {optional: string}}}", json!({}), json!({ "a": null })),
        ("{object: {a: bool}}", json!({ "a": true }), json!({ "a": true, "b": 1 })),
        ("{object: {a: bool}, additional: true}", json!({ "a": true, "b": 1 }), json!({ "b": 1 })),
    ] {
        let ty = read(written).unwrap();
        assert_eq!(ty.fit(&fitting), Ok(()), "{written}");
        assert!(ty.fit(&missing).is_err(), "{written}");
    }
}

#[test]
fn a_misfit_gives_its_place_and_keeps_a_string_to_itself() {
    let ty = read("{object: {rows: {array: integer}}}").unwrap();
    let misfit = ty.fit(&json!({ "rows": [1, "hunter2"] })).unwrap_err();
    assert_eq!(misfit.to_string(), "at `.rows[1]`, this string is not an integer");
}

#[test]
fn each_of_these_is_strictly_narrower() {
    for (narrow, wide) in [
        ("integer", "number"),
        ("uri", "string"),
        ("{enum: [a]}", "{enum: [b, a]}"),
        ("{integer: {min: 1, max: 2}}", "{integer: {min: 0}}"),
        ("{string: {pattern: a}}", "string"),
        ("{array: integer}", "{array: number}"),
        ("{union: [integer, null]}", "{union: [null, number]}"),
        ("{object: {a: bool}}", "{object: {a: {optional: bool}}}"),
        ("{object: {a: bool}}", "{object: {a: bool}, additional: true}"),
        ("{object: {a: bool, b: bool}}", "{object: {a: bool}, additional: true}"),
    ] {
        let [narrow, wide] = [narrow, wide].map(|written| read(written).unwrap());
        assert!(narrow.is_subtype_of(&wide) && !wide.is_subtype_of(&narrow), "{narrow:?}");
    }
}

fn any_type() -> impl Strategy<Value = Type> {
    let leaves = [
        "null",
        "bool",
        "integer",
        "number",
        "string",
        "{integer: {min: 0, max: 4}}",
        "{number: {max: 2.5}}",
        "{string: {pattern: a, max_len: 2}}",
        "{enum: [a, '']}",
    ];
    let leaf = prop::sample::select(leaves.to_vec()).prop_map(String::from);
    let written = leaf.prop_recursive(2, 6, 2, |inner| {
        (inner.clone(), inner, 0..5).prop_map(|(one, other, form)| match form {
            0 => format!("{{array: {one}}}"),
            1 => format!("{{map: {one}}}"),
            2 => format!("{{union: [{one}, {other}]}}"),
            3 => format!("{{object: {{a: {one}}}, additional: true}}"),
            _ => format!("{{object: {{a: {{optional: {one}}}, b: {{optional: {other}}}}}}}"),
        })
    });
    written.prop_map(|written| read(&written).unwrap())
}

fn any_values() -> impl Strategy<Value = Vec<Value>> {
    prop::collection::vec(any_json(), 12)
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn a_type_and_its_json_schema_admit_the_same_values(ty in any_type(), values in any_values()) {
        let validator = jsonschema::draft202012::new(&ty.to_json_schema()).unwrap();
        for value in values {
            prop_assert_eq!(ty.fit(&value).is_ok(), validator.is_valid(&value), "{}", value);
        }
    }

    #[test]
    fn a_value_of_a_subtype_fits_the_wider_type(
        types in prop::collection::vec(any_type(), 6),
        values in any_values(),
    ) {
        for narrow in &types {
            prop_assert!(narrow.is_subtype_of(narrow));
            for wide in types.iter().filter(|wide| narrow.is_subtype_of(wide)) {
                for value in values.iter().filter(|value| narrow.fit(value).is_ok()) {
                    prop_assert_eq!(wide.fit(value), Ok(()), "{:?} under {:?}", narrow, wide);
                }
            }
        }
    }

    #[test]
    fn an_accepted_pattern_means_what_it_means_to_the_regex_crate(
        written in soup(&["a", ".", "[", "]", "^", "$", "(", "(?:", ")", "|", "*", "?", "{2}", "\\", r"\d", "é"], 6),
        text in soup(&["a", "1", ".", "]", "é"], 4),
    ) {
        if let (Ok(pattern), Ok(plain)) = (Pattern::parse(&written), regex::Regex::new(&written)) {
            // That crate nests classes, where the dialect reads an inner `[` as itself.
            prop_assume!(written.matches('[').count() < 2);
            prop_assert_eq!(pattern.is_found_in(&text), plain.is_match(&text));
        }
    }
}
