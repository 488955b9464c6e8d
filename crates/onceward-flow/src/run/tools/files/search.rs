//! `nika:glob` and `nika:grep`.

use std::io::{self, BufRead, BufReader, Read};

use onceward_sandbox::Boundary;
use onceward_sandbox::files::Search;
use onceward_sandbox::permits::Location;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{BOM, failure, with_files};
use crate::builtin::pattern::Pattern;
use crate::run::{Args, Failure, MAX_VALUE_BYTES, Step, parse_args};

const MAX_RESULTS: usize = 100_000;
const MAX_EXCLUSIONS: usize = 256;
const MAX_LINE_BYTES: usize = 8 << 20;

pub(crate) async fn glob(step: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Glob {
        pattern: String,
        exclude: Option<OneOrMany>,
    }

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`exclude` is a pattern or a list of patterns")]
    enum OneOrMany {
        One(String),
        Many(Vec<String>),
    }

    let bad = |why| Failure::builtin("glob", 1, why);
    let Glob { pattern: written, exclude } = parse_args("nika:glob", args)?;
    let exclude = match exclude {
        None => Vec::new(),
        Some(OneOrMany::One(one)) => vec![one],
        Some(OneOrMany::Many(many)) if many.len() <= MAX_EXCLUSIONS => many,
        Some(_) => return Err(bad(format!("`exclude` has more than {MAX_EXCLUSIONS} patterns"))),
    };
    let pattern = Pattern::new(step.boundary(), &written).map_err(bad)?;
    let exclusions = exclude.iter().map(|text| Exclusion::new(step.boundary(), text));
    let exclusions = exclusions.collect::<Result<Vec<_>, _>>().map_err(bad)?;

    with_files(step, move |files, stop| {
        let root = pattern.widened.prefix();
        let skip = |location: &Location| exclusions.iter().any(|it| it.matches(root, location));
        let found = files.glob(&Search { pattern: &pattern.widened, skip: &skip, stop });
        let found = found.map_err(|error| failure("glob", error, |_| 1))?;
        let matching = found.iter().filter(|location| pattern.matches(location));
        let mut paths: Vec<_> = matching.map(|location| spell(location, &written)).collect();
        if paths.len() > MAX_RESULTS {
            return Err(bad(format!("more than {MAX_RESULTS} files match")));
        }
        paths.sort_unstable();
        Ok(paths.into())
    })
    .await
}

enum Exclusion {
    /// It has no `/`: any one name beneath the search's root.
    Name(Pattern),
    /// It begins with `**`, and so applies wherever the search is.
    Anywhere(Pattern),
    Path(Pattern),
}

impl Exclusion {
    fn new(boundary: &Boundary, text: &str) -> Result<Self, String> {
        Ok(match text {
            _ if !text.contains('/') => Self::Name(Pattern::new(boundary, &format!("**/{text}"))?),
            _ if text.starts_with("**") => Self::Anywhere(Pattern::new(boundary, text)?),
            _ => Self::Path(Pattern::new(boundary, text)?),
        })
    }

    fn matches(&self, root: &Location, location: &Location) -> bool {
        match self {
            Self::Name(pattern) => {
                location.beneath(root).is_some_and(|it| pattern.matches_names(it))
            }
            Self::Anywhere(pattern) => pattern.matches_names(location.names()),
            Self::Path(pattern) => pattern.matches(location),
        }
    }
}

/// With a leading `./` if what the user wrote has one, or if the path would be misread without it.
fn spell(location: &Location, written: &str) -> String {
    let path = location.to_string();
    match path.strip_prefix("./") {
        Some(bare) if !written.starts_with("./") && Location::parse(bare) == *location => {
            bare.into()
        }
        _ => path,
    }
}

pub(crate) async fn grep(step: &Step, args: Args) -> Result<Value, Failure> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Grep {
        pattern: String,
        path: Option<String>,
        #[serde(default)]
        case_insensitive: bool,
    }

    let Grep { pattern, path, case_insensitive } = parse_args("nika:grep", args)?;
    let pattern = RegexBuilder::new(&pattern).case_insensitive(case_insensitive).build();
    let pattern = pattern.map_err(|error| Failure::builtin("grep", 1, error))?;
    let path = path.unwrap_or_else(|| ".".to_owned());
    with_files(step, move |files, stop| {
        let mut matches = Matches { pattern, stop, found: Vec::new(), bytes: 0 };
        let scanned = files.scan(&path, stop, |at, file| matches.add(&spell(at, &path), file));
        scanned.map_err(|error| failure("grep", error, |_| 1))?;
        Ok(matches.found.into())
    })
    .await
}

struct Matches<'a> {
    pattern: Regex,
    stop: &'a CancellationToken,
    found: Vec<Value>,
    bytes: usize,
}

impl Matches<'_> {
    /// A file with a NUL near its start is taken for binary, and passed over.
    fn add(&mut self, path: &str, file: impl Read) -> io::Result<()> {
        let too_much = |why| Err(io::Error::other(why));
        let (mut file, mut line) = (BufReader::new(file), Vec::new());
        if file.fill_buf()?.contains(&0) {
            return Ok(());
        }
        for number in 1_u64.. {
            line.clear();
            match (&mut file).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? {
                0 => break,
                _ if self.stop.is_cancelled() => return Err(io::ErrorKind::Interrupted.into()),
                MAX_LINE_BYTES => {
                    return too_much(format!("line {number} reaches {} MiB", MAX_LINE_BYTES >> 20));
                }
                _ => {}
            }
            let text = String::from_utf8_lossy(&line);
            let text = text.trim_start_matches(BOM).trim_end_matches(['\r', '\n']);
            if self.pattern.is_match(text) {
                self.bytes += path.len() + text.len();
                if self.found.len() == MAX_RESULTS || self.bytes > MAX_VALUE_BYTES {
                    let size = MAX_VALUE_BYTES >> 20;
                    return too_much(format!("the matches pass {MAX_RESULTS} lines or {size} MiB"));
                }
                self.found.push(json!({ "path": path, "line": number, "match": text }));
            }
        }
        Ok(())
    }
}
