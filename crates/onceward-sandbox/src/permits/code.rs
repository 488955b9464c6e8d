//! URLs that name a file which runs when it is loaded.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::verdict::{Plane, Verdict};

const SERIALISED: [&str; 7] = ["pkl", "pickle", "dill", "joblib", "pt", "pth", "ckpt"];
const SCRIPTS: [&str; 13] =
    ["py", "sh", "bash", "zsh", "ps1", "bat", "cmd", "rb", "pl", "php", "js", "mjs", "ipynb"];
const BINARIES: [&str; 6] = ["exe", "dll", "so", "dylib", "wasm", "jar"];

/// Judges a URL to fetch by the extension of its path. Only a `data-as-code` lift overrides it.
pub fn judge_fetched_code(url: &Url) -> Verdict {
    let last = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let name = percent_decode_str(last).decode_utf8_lossy().to_ascii_lowercase();
    match classify(name.trim_end_matches('.')) {
        Some((extension, class)) => {
            let why = format!("the URL names {class} (.{extension}), which runs when it is loaded");
            Verdict::deny(Plane::Code, format!(".{extension}"), why)
        }
        None => Verdict::allow(Plane::Code, "url", "the URL does not name code"),
    }
}

fn classify(name: &str) -> Option<(&str, &'static str)> {
    let (_, extensions) = name.split_once('.')?;
    let last = extensions.rsplit('.').next()?;
    if SERIALISED.contains(&last) {
        return Some((last, "a serialised object"));
    }
    if SCRIPTS.contains(&last) {
        return Some((last, "a script"));
    }
    // A library's version follows its extension: `libz.so.1.3`.
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unversioned = extensions.rsplit('.').find(|part| !is_number(part))?;
    BINARIES.contains(&unversioned).then_some((unversioned, "a binary"))
}
