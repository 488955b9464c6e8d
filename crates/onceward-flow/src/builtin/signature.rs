//! The arguments that each builtin takes.

use super::Builtin;

/// What an argument must be where it is written out. A computed one is judged at run time.
#[derive(Clone, Copy)]
pub(crate) enum Expect {
    Any,
    Text,
    Bool,
    Map,
    List,
    /// A whole number of at least 1.
    Count,
    Duration,
    Timestamp,
    Jq,
    OneOf(&'static [&'static str]),
}

pub(crate) type Parameters = &'static [(&'static str, Expect)];

pub(crate) struct Signature {
    pub(crate) required: Parameters,
    pub(crate) optional: Parameters,
}

const FORMATS: Expect = Expect::OneOf(&["json", "yaml", "toml", "csv"]);

const UNITS: Expect = Expect::OneOf(&[
    "milliseconds",
    "seconds",
    "minutes",
    "hours",
    "days",
    "weeks",
    "ms",
    "s",
    "m",
    "h",
    "d",
    "w",
]);

const FETCH: Parameters = &[
    ("method", Expect::Text),
    ("headers", Expect::Map),
    (
        "mode",
        Expect::OneOf(&[
            "markdown", "text", "raw", "jq", "article", "selector", "metadata", "links", "feed",
            "sitemap",
        ]),
    ),
    ("jq", Expect::Jq),
    ("selector", Expect::Text),
    ("body", Expect::Any),
    ("form", Expect::Map),
    ("multipart", Expect::List),
    ("traverse", Expect::Map),
];

const HASH: Parameters = &[
    ("op", Expect::OneOf(&["hash", "sign", "verify"])),
    ("algo", Expect::OneOf(&["blake3", "sha256", "sha512"])),
    ("encoding", Expect::OneOf(&["hex", "base64"])),
    ("key", Expect::Text),
    ("public_key", Expect::Text),
    ("signature", Expect::Text),
];

const DATE: Parameters = &[
    ("tz", Expect::Text),
    ("base", Expect::Text),
    ("duration", Expect::Text),
    ("input", Expect::Text),
    ("format", Expect::Text),
    ("start", Expect::Text),
    ("end", Expect::Text),
    ("unit", UNITS),
];

const NOTIFY: Parameters = &[
    ("channel", Expect::Text),
    ("target", Expect::Text),
    ("severity", Expect::Text),
    ("data", Expect::Any),
];

const PROMPT: Parameters = &[
    ("mode", Expect::OneOf(&["confirm", "input", "choice"])),
    ("choices", Expect::List),
    ("default", Expect::Any),
];

const LOG: Parameters = &[
    ("level", Expect::OneOf(&["debug", "info", "warn", "error"])),
    ("message", Expect::Any),
    ("data", Expect::Any),
];

impl Builtin {
    /// For a builtin that does not run, only the arguments that the check has a rule about.
    pub(crate) fn signature(self) -> Signature {
        use Expect::*;
        let (required, optional): (Parameters, Parameters) = match self {
            Self::Log => (&[], LOG),
            Self::Emit => (&[("event_type", Text)], &[("payload", Any)]),
            Self::Assert => (&[("condition", Bool)], &[("message", Any)]),
            Self::Prompt => (&[("message", Text)], PROMPT),
            Self::Wait => {
                (&[], &[("duration", Duration), ("until", Timestamp), ("timeout", Duration)])
            }
            Self::Done => (&[], &[("result", Any)]),
            Self::Compose => (&[], &[("workflow_yaml", Text)]),
            Self::Inspect => (&[("view", OneOf(&["cost", "records", "dag_info", "threads"]))], &[]),
            Self::Read => (&[("path", Text)], &[("binary", Bool)]),
            Self::Write => {
                (&[("path", Text), ("content", Any)], &[("overwrite", Bool), ("create_dirs", Bool)])
            }
            Self::Edit => {
                (&[("path", Text), ("find", Text), ("replace", Text)], &[("count", Count)])
            }
            Self::RemoveFile => (&[("path", Text)], &[]),
            Self::Glob => (&[("pattern", Text)], &[("exclude", Any)]),
            Self::Grep => (&[("pattern", Text)], &[("path", Text), ("case_insensitive", Bool)]),
            Self::Jq => (&[("expression", Jq)], &[("input", Any)]),
            Self::JsonDiff => (&[("before", Any), ("after", Any)], &[]),
            Self::JsonMergePatch => (&[("target", Any), ("patch", Any)], &[]),
            Self::Validate => {
                (&[("data", Any), ("schema", Any)], &[("format", OneOf(&["json", "yaml"]))])
            }
            Self::Convert => (
                &[("input", Any), ("from", FORMATS), ("to", FORMATS)],
                &[("has_header", Bool), ("formula_guard", Bool)],
            ),
            Self::Uuid => (&[], &[("version", OneOf(&["v7", "v4"]))]),
            Self::Date => {
                (&[("op", OneOf(&["now", "add", "subtract", "format", "parse", "diff"]))], DATE)
            }
            Self::Hash => (&[("content", Any)], HASH),
            Self::Fetch => (&[("url", Text)], FETCH),
            Self::Notify => (&[("message", Text)], NOTIFY),
            Self::Decide => (&[("bundle", Any), ("evidence", Any)], &[]),
            Self::Chart => (&[("data", Any), ("out", Text)], &[]),
            Self::ImageFx => (&[("input", Text), ("out", Text), ("ops", List)], &[]),
            Self::ImageCompose => (&[], &[]),
            Self::ImageGenerate => (
                &[("prompt", Text), ("output_dir", Text)],
                &[("mode", OneOf(&["generate", "edit"])), ("images", List), ("save", Bool)],
            ),
            Self::TtsGenerate => (&[("text", Text), ("output_dir", Text)], &[]),
        };
        Signature { required, optional }
    }
}
