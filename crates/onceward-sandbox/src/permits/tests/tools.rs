use super::{SEEDS, draw, entries};
use crate::permits::{Permits, ToolGlob, ToolSet};

fn glob(pattern: &str) -> ToolGlob {
    pattern.parse().unwrap()
}

#[test]
fn a_list_admits_these_tools_and_no_others() {
    let table: &[(&[&str], &str, bool)] = &[
        (&["nika:read"], "nika:read", true),
        (&["nika:read"], "nika:reader", false),
        (&["nika:*"], "nika:write", true),
        (&["nika:*"], "mcp:git/log", false),
        (&["mcp:git/*"], "mcp:git/log", true),
        (&["mcp:git/*"], "mcp:git/refs/list", false),
        (&["mcp:git/**"], "mcp:git/refs/list", true),
        (&["mcp:git*"], "mcp:git-other/log", false),
        (&["n*"], "nika:read", false),
        (&["*"], "mcp:git/refs/list", true),
        (&["nika:*", "!nika:write"], "nika:write", false),
        (&["!nika:w*", "nika:write"], "nika:write", false),
        (&["!nika:write"], "nika:read", false),
    ];
    for (list, id, allowed) in table {
        assert_eq!(entries::<_, ToolSet>(list).allows(id), *allowed, "{list:?} and {id}");
    }
}

#[test]
fn a_pure_tool_needs_an_entry_only_in_a_block() {
    assert!(Permits::absent().judge_pure_tool("nika:jq").is_allowed());
    assert!(!Permits::absent().judge_tool("nika:read").is_allowed());
    assert!(!Permits::default().judge_pure_tool("nika:jq").is_allowed());
}

#[test]
fn a_namespace_is_reached_unless_it_is_excluded() {
    let reaches = |list: &[&str]| entries::<_, ToolSet>(list).reaches("mcp:");
    assert!(reaches(&["*"]) && reaches(&["mcp:git/log"]) && reaches(&["*", "!mcp:git/*"]));
    assert!(!reaches(&["nika:*"]) && !reaches(&["mcp:git/log", "!mcp:git/*"]));
    assert!(!reaches(&["*", "!mcp:**"]));
}

fn model(pattern: &[u8], id: &[u8]) -> bool {
    let after = |rest, most| (0..=most).any(|skip| model(rest, &id[skip..]));
    match pattern {
        [] => id.is_empty(),
        [b'*', b'*', rest @ ..] => after(rest, id.len()),
        [b'*', rest @ ..] => {
            after(rest, id.iter().take_while(|byte| !b"/:".contains(byte)).count())
        }
        [first, rest @ ..] => id.first() == Some(first) && model(rest, &id[1..]),
    }
}

#[test]
fn matching_and_covering_agree_with_the_model() {
    let mut covered = 0;
    for seed in 0..SEEDS {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut pattern = || format!("m{}", draw(random, &["a", "b", "/", ":", "*", "**"], 4, ""));
        let (wide, narrow) = (pattern(), pattern());
        let (wide_glob, narrow_glob) = (glob(&wide), glob(&narrow));
        for _ in 0..10 {
            let id = format!("m{}", draw(random, &["a", "b", "/", ":"], 4, ""));
            let expected = model(wide.as_bytes(), id.as_bytes());
            assert_eq!(wide_glob.matches(&id), expected, "{seed}: {wide} and {id}");
            if narrow_glob.matches(&id) && wide_glob.covers(&narrow_glob) {
                assert!(expected, "{seed}: {wide} covers {narrow}, but not {id}");
                covered += 1;
            }
        }
    }
    assert!(covered > 200, "{covered}");
}
