//! The tools of the `nika:` namespace, and what can be said of their arguments before a run.

mod arguments;
mod fetch;
mod media;
pub(crate) mod pattern;
mod rules;
pub(crate) mod signature;

pub(crate) use self::arguments::check_call;
pub(crate) use self::fetch::MAX_PARTS;

macro_rules! builtins {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Builtin {
            $($variant,)*
        }

        impl Builtin {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Such as `nika:read`.
            pub(crate) fn id(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("nika:", $name),)*
                }
            }
        }
    };
}

builtins! {
    Assert = "assert",
    Chart = "chart",
    Compose = "compose",
    Convert = "convert",
    Date = "date",
    Decide = "decide",
    Done = "done",
    Edit = "edit",
    Emit = "emit",
    Fetch = "fetch",
    Glob = "glob",
    Grep = "grep",
    Hash = "hash",
    ImageCompose = "image_compose",
    ImageFx = "image_fx",
    ImageGenerate = "image_generate",
    Inspect = "inspect",
    Jq = "jq",
    JsonDiff = "json_diff",
    JsonMergePatch = "json_merge_patch",
    Log = "log",
    Notify = "notify",
    Prompt = "prompt",
    Read = "read",
    RemoveFile = "remove_file",
    TtsGenerate = "tts_generate",
    Uuid = "uuid",
    Validate = "validate",
    Wait = "wait",
    Write = "write",
}

/// The modes of `nika:fetch` that run. The others check as valid.
pub(crate) const RUNNABLE_FETCH_MODES: [&str; 4] = ["markdown", "text", "raw", "jq"];

/// Whether `nika:emit` takes `name` as an `event_type`.
pub(crate) fn is_event_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.' | b'-'))
}

impl Builtin {
    pub(crate) fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|builtin| builtin.id() == id)
    }

    /// Whether it touches nothing outside the run. `decide` given a path is the exception.
    pub(crate) fn is_pure(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            Assert
                | Compose
                | Convert
                | Date
                | Decide
                | Done
                | Emit
                | Hash
                | Inspect
                | Jq
                | JsonDiff
                | JsonMergePatch
                | Log
                | Prompt
                | Uuid
                | Validate
                | Wait
        )
    }

    /// Whether this engine carries it out. The others check as valid.
    pub(crate) fn can_run(self) -> bool {
        use Builtin::*;
        !matches!(
            self,
            Chart | Compose | Decide | ImageCompose | ImageFx | ImageGenerate | TtsGenerate
        )
    }
}
