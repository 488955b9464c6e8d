//! An HTML page as Markdown or as plain text.

use htmd::HtmlToMarkdown;
use htmd::node::Node;
use onceward_sandbox::worker::WorkerError;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::worker::{Job, MEMORY_GIB, TIME_LIMIT, Worker};

const MAX_PAGE_BYTES: usize = 8 << 20;
/// Rendering recurses.
const MAX_DEPTH: usize = 256;

const UNSEEN: [&str; 6] = ["head", "script", "style", "noscript", "template", "svg"];
const BLOCKS: &str = "address article aside blockquote br caption dd details div dt figcaption \
                      footer form h1 h2 h3 h4 h5 h6 header hr li main nav p pre section summary tr";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Format {
    Markdown,
    Text,
}

impl Worker {
    /// The parser slows with the square of a page's depth, so it runs where it can be stopped.
    pub(crate) async fn render(&self, format: Format, html: &str) -> Result<String, String> {
        if html.len() > MAX_PAGE_BYTES {
            let limit = MAX_PAGE_BYTES >> 20;
            return Err(format!("the page passes the limit of {limit} MiB; `mode: raw` takes it"));
        }
        let reply = self.ask(Job::Page, json!([format, html])).await.map_err(explain)?;
        serde_json::from_str(&reply).map_err(|error| format!("the converter's reply: {error}"))?
    }
}

/// The worker's side of [`Worker::render`].
pub(crate) fn answer(request: &str) -> String {
    let rendered = serde_json::from_str::<(Format, String)>(request)
        .map_err(|error| error.to_string())
        .and_then(|(format, html)| format.render(&html));
    json!(rendered).to_string()
}

fn explain(error: WorkerError) -> String {
    match error {
        WorkerError::NotStarted(cause) => {
            format!("no process could be started to convert the page: {cause}")
        }
        WorkerError::TimedOut => format!(
            "the page took more than {} seconds to convert; `mode: raw` takes it",
            TIME_LIMIT.as_secs()
        ),
        WorkerError::Died => format!(
            "the page nests too deep, or needs more than {MEMORY_GIB} GiB; `mode: raw` takes it"
        ),
    }
}

impl Format {
    fn render(self, html: &str) -> Result<String, String> {
        let converter = HtmlToMarkdown::builder().skip_tags(UNSEEN.into()).build();
        let tree = converter.html_to_tree(html).map_err(|error| error.to_string())?;
        if is_deeper(&tree.root(), MAX_DEPTH) {
            return Err(format!("the page nests more than {MAX_DEPTH} elements deep"));
        }
        match self {
            Self::Markdown => converter.convert(&tree).map_err(|error| error.to_string()),
            Self::Text => {
                let mut text = String::new();
                write_text(&tree.root(), false, &mut text);
                Ok(text.trim().to_owned())
            }
        }
    }
}

fn is_deeper(node: &Node<'_>, limit: usize) -> bool {
    node.children().iter().any(|child| limit == 0 || is_deeper(&child, limit - 1))
}

/// Each block gets a line of its own, and white space counts only inside `pre`.
fn write_text(node: &Node<'_>, is_verbatim: bool, text: &mut String) {
    for character in node.text().iter().flat_map(|words| words.chars()) {
        if is_verbatim || !character.is_ascii_whitespace() {
            text.push(character);
        } else {
            separate(text, ' ');
        }
    }
    let tag = node.tag_name().unwrap_or_default();
    let gap = match tag {
        _ if UNSEEN.contains(&tag) => return,
        _ if BLOCKS.split(' ').any(|block| block == tag) => Some('\n'),
        "td" | "th" => Some(' '),
        _ => None,
    };
    gap.inspect(|&gap| separate(text, gap));
    for child in node.children().iter() {
        write_text(&child, is_verbatim || tag == "pre", text);
    }
    gap.inspect(|&gap| separate(text, gap));
}

fn separate(text: &mut String, gap: char) {
    text.truncate(text.trim_end_matches(' ').len());
    if !text.ends_with('\n') {
        text.push(gap);
    }
}
