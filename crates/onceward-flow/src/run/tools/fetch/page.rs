//! An HTML page as Markdown or as plain text.

use htmd::HtmlToMarkdown;
use htmd::node::Node;

const MAX_PAGE_BYTES: usize = 8 << 20;
/// Rendering recurses, and the parser slows with the square of the depth.
const MAX_DEPTH: usize = 256;
/// So little that it parses quickly however deep it is.
const SAMPLE_BYTES: usize = 8 << 10;

const UNSEEN: [&str; 6] = ["head", "script", "style", "noscript", "template", "svg"];
const BLOCKS: &str = "address article aside blockquote br caption dd details div dt figcaption \
                      footer form h1 h2 h3 h4 h5 h6 header hr li main nav p pre section summary tr";

#[derive(Clone, Copy)]
pub(super) enum Format {
    Markdown,
    Text,
}

impl Format {
    pub(super) fn render(self, html: &str) -> Result<String, String> {
        if html.len() > MAX_PAGE_BYTES {
            let limit = MAX_PAGE_BYTES >> 20;
            return Err(format!("the page passes the limit of {limit} MiB; `mode: raw` takes it"));
        }
        let converter = HtmlToMarkdown::builder().skip_tags(UNSEEN.into()).build();
        let parse = |html: &str| {
            let tree = converter.html_to_tree(html).map_err(|error| error.to_string())?;
            match is_deeper(&tree.root(), MAX_DEPTH) {
                true => Err(format!("the page nests more than {MAX_DEPTH} elements deep")),
                false => Ok(tree),
            }
        };
        // A run of opening tags is found piece by piece, before it can stall the whole parse.
        for sample in html.as_bytes().chunks(SAMPLE_BYTES) {
            parse(&String::from_utf8_lossy(sample))?;
        }
        let tree = parse(html)?;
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
