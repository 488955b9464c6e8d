use super::{SEEDS, draw};
use crate::permits::{EntryError, Location, MAX_ENTRY_BYTES, PathGlob, PathGrants, Permits};

fn glob(pattern: &str) -> PathGlob {
    pattern.parse().unwrap()
}

#[test]
fn a_grant_admits_these_paths_and_no_others() {
    let table: &[(&str, &[&str], &[&str])] = &[
        ("./notes/*", &["notes/a.md", "./notes//.hidden"], &["notes", "notes/old/a.md", "Notes/a"]),
        ("data/*.csv", &["data/a.csv", "data/.csv"], &["data/x/y.csv", "data/a.csv.bak"]),
        ("data/**", &["data", "data/x/y", "data/../data/z"], &["database/x", "data/../key"]),
        ("data", &["data/", "./data/."], &["data/x"]),
        (
            "./**",
            &[".", "a/b", "./~/a", "~user/a"],
            &["../x", "/srv/x", "~/x", "$HOME/x", "a/../.."],
        ),
        ("**", &["a"], &["/a", "../a"]),
        ("/**", &["/", "/../etc/x"], &["etc/x", "~/x"]),
        ("../common/**", &["../common/a", "x/../../common"], &["common/a", "../../common/a"]),
        ("../*/a", &["../b/a"], &["../../a"]),
        ("~/notes/*", &["$HOME/notes/a", "${HOME}/notes/a"], &["notes/a", "~/notes/../.ssh"]),
        ("a/**/z", &["a/z", "a/b/c/z"], &["a/b", "a/z/b"]),
        ("a*b*c", &["abc", "a-b-b-c"], &["ac", "a/b/c"]),
        ("ab*ba", &["abba"], &["aba"]),
        ("a**b", &["axb"], &["ax/xb"]),
        ("a?[b]", &["a?[b]"], &["axb", "a?b"]),
        ("!secret", &["!secret"], &["other"]),
    ];
    for (grant, admitted, refused) in table {
        for path in *admitted {
            assert!(glob(grant).matches(&Location::parse(path)), "{grant} must admit {path}");
        }
        for path in *refused {
            assert!(!glob(grant).matches(&Location::parse(path)), "{grant} must refuse {path}");
        }
    }
}

#[test]
fn an_entry_that_is_empty_or_too_long_or_holds_nul_is_refused() {
    assert_eq!("".parse::<PathGlob>(), Err(EntryError::Empty));
    assert_eq!("a\0b".parse::<PathGlob>(), Err(EntryError::Nul));
    assert_eq!("a".repeat(MAX_ENTRY_BYTES + 1).parse::<PathGlob>(), Err(EntryError::TooLong));
    assert!("a".repeat(MAX_ENTRY_BYTES).parse::<PathGlob>().is_ok());
}

#[test]
fn a_search_needs_its_pattern_or_its_directory() {
    let allowed = |grant: &str, pattern: &str| {
        let permits = Permits { read: super::entries(&[grant]), ..Permits::default() };
        permits.judge_search(&glob(pattern)).is_allowed()
    };
    assert!(allowed("logs/*.txt", "logs/*.txt"));
    assert!(allowed("logs/*", "logs/a*.txt"));
    assert!(allowed("logs", "logs/*.txt"));
    assert!(!allowed("logs/*.txt", "logs/*"));
    assert!(!allowed("logs/**", "**/*.txt"));
}

/// A matcher that backtracks would not finish this.
#[test]
fn many_wildcards_do_not_multiply_the_work() {
    let path = Location::parse(&"a/".repeat(400));
    assert!(!glob(&format!("{}b", "**/a/".repeat(150))).matches(&path));
    assert!(!glob(&format!("{}b*", "*a".repeat(400))).matches(&Location::parse(&"a".repeat(900))));
}

/// The format's rule, word for word, with no care for speed.
fn model(pattern: &str, path: &str) -> bool {
    fn normal(text: &str) -> Vec<&str> {
        let mut kept = Vec::new();
        for segment in text.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
            match (segment, kept.last()) {
                ("..", Some(&last)) if last != ".." => drop(kept.pop()),
                ("..", _) if text.starts_with('/') => {}
                _ => kept.push(segment),
            }
        }
        kept
    }
    fn name(pattern: &[u8], text: &[u8]) -> bool {
        match pattern {
            [] => text.is_empty(),
            [b'*', rest @ ..] => (0..=text.len()).any(|skip| name(rest, &text[skip..])),
            [first, rest @ ..] => text.first() == Some(first) && name(rest, &text[1..]),
        }
    }
    fn segments(pattern: &[&str], path: &[&str]) -> bool {
        match (pattern, path) {
            ([], _) => path.is_empty(),
            (["..", pattern @ ..], ["..", path @ ..]) => segments(pattern, path),
            (_, ["..", ..]) => false,
            (["**", rest @ ..], _) => (0..=path.len()).any(|skip| segments(rest, &path[skip..])),
            ([first, pattern @ ..], [head, path @ ..]) => {
                name(first.as_bytes(), head.as_bytes()) && segments(pattern, path)
            }
            (_, []) => false,
        }
    }
    pattern.starts_with('/') == path.starts_with('/') && segments(&normal(pattern), &normal(path))
}

fn some_pattern(random: &mut fastrand::Rng) -> String {
    let root = if random.u8(..8) == 0 { "/" } else { "" };
    let pieces = ["a", "b", "*", "*", "**", "**", "a*", "*b", "*a*", ".", ".."];
    format!("{root}{}", draw(random, &pieces, 4, "/"))
}

fn some_path(random: &mut fastrand::Rng) -> String {
    draw(random, &["a", "a", "b", "b", "ab", "ba", "*", ".", "..", ""], 5, "/")
}

#[test]
fn matching_agrees_with_the_model() {
    let mut admitted = 0;
    for seed in 0..SEEDS {
        let random = &mut fastrand::Rng::with_seed(seed);
        let patterns = [some_pattern(random), some_pattern(random)];
        let grants: PathGrants = patterns.iter().map(|pattern| glob(pattern)).collect();
        let path = some_path(random);
        let location = Location::parse(&path);
        let expected = patterns.iter().any(|pattern| model(pattern, &path));
        assert_eq!(grants.covering(&location).is_some(), expected, "{seed}: {patterns:?} {path}");
        assert_eq!(Location::parse(&location.to_string()), location, "{seed}");
        assert!(grants.iter().all(|grant| glob(&grant.to_string()) == *grant), "{seed}");
        admitted += u64::from(expected);
    }
    assert!((SEEDS / 10..SEEDS * 9 / 10).contains(&admitted), "{admitted} is too one-sided");
}

#[test]
fn a_glob_that_covers_another_admits_all_its_paths() {
    let mut tried = 0;
    for seed in 0..SEEDS {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (wide, narrow) = (some_pattern(random), some_pattern(random));
        assert!(glob(&wide).covers(&glob(&wide)), "{seed}: {wide}");
        if glob(&wide).covers(&glob(&narrow)) {
            for path in (0..30).map(|_| some_path(random)).filter(|path| model(&narrow, path)) {
                assert!(model(&wide, &path), "{seed}: {wide} covers {narrow}, but not {path}");
                tried += 1;
            }
        }
    }
    assert!(tried > 500, "{tried}");
}

#[test]
fn a_walk_enters_every_directory_above_a_match_and_no_hopeless_one() {
    for seed in 0..SEEDS {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (grant, location) = (glob(&some_pattern(random)), Location::parse(&some_path(random)));
        for depth in (0..location.names().len()).filter(|_| grant.matches(&location)) {
            assert!(grant.reaches_beneath(&location.truncated(depth)), "{seed}");
        }
    }
    assert!(!glob("logs/*.txt").reaches_beneath(&Location::parse("logs/old.txt")));
    assert!(!glob("logs/**").reaches_beneath(&Location::parse("data")));
}
