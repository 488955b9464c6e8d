//! The part of the profile that is about parser events, judged as the tree is built.

use std::borrow::Cow;
use std::collections::HashSet;

use granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError, Tag};

use super::{Entry, Kind, MAX_DEPTH, MAX_SCALAR_BYTES, Node, scalar};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::suggest::quoted;

/// `None` if the text cannot be read to its end. An empty document is null.
pub(super) fn parse<'a>(source: &'a str, found: &mut Diagnostics) -> Option<Node<'a>> {
    let options = granit_parser::options! {
        emit_anchor_events: true,
        emit_unresolved_aliases: true,
    };
    let mut builder = Builder { source, found, open: Vec::new(), root: None };
    for event in Parser::new_from_str_with_options(source, options) {
        match event {
            Ok((event, at)) => {
                let span = Span { start: offset(&at.start), end: offset(&at.end) };
                builder.accept(event, span)?;
            }
            Err(error) => {
                builder.report_syntax(&error);
                return None;
            }
        }
    }
    builder.root.or(Some(Node { span: Span::default(), source: "", kind: Kind::Null }))
}

fn offset(marker: &Marker) -> usize {
    marker.byte_offset().unwrap_or_default()
}

struct Builder<'a, 'd> {
    source: &'a str,
    found: &'d mut Diagnostics,
    open: Vec<Collection<'a>>,
    root: Option<Node<'a>>,
}

struct Collection<'a> {
    start: usize,
    is_map: bool,
    /// In a map, keys and values by turns.
    children: Vec<Node<'a>>,
}

impl<'a> Builder<'a, '_> {
    /// `None` to stop reading.
    fn accept(&mut self, event: Event<'a>, span: Span) -> Option<()> {
        let write_it_out = "write the value out where it is used, or put it under `const:`";
        match event {
            Event::DocumentStart { .. } if self.root.is_some() => {
                let message = "a second YAML document starts here";
                self.found.report(Code::NOT_YAML, span, message, "keep one workflow to a file");
                return None;
            }
            Event::Anchor { .. } => {
                self.found.report(Code::ANCHOR, span, "anchors are not allowed", write_it_out);
            }
            Event::Alias { .. } | Event::UnresolvedAlias { .. } => {
                let remedy = format!("{write_it_out}; quote a string that starts with `*`");
                self.found.report(Code::ALIAS, span, "aliases are not allowed", remedy);
                self.add(Kind::Refused, span);
            }
            Event::Scalar { value, style, tag, .. } => {
                let kind = self.scalar(value, style, tag.as_deref(), span);
                self.add(kind, span);
            }
            Event::SequenceStart { tag, .. } => self.start(false, tag.as_deref(), span)?,
            Event::MappingStart { tag, .. } => self.start(true, tag.as_deref(), span)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(span)?,
            _ => {}
        }
        Some(())
    }

    fn scalar(
        &mut self,
        text: Cow<'a, str>,
        style: ScalarStyle,
        tag: Option<&Tag>,
        span: Span,
    ) -> Kind<'a> {
        if text.len() > MAX_SCALAR_BYTES {
            let message = format!("this scalar is longer than {MAX_SCALAR_BYTES} bytes");
            self.found.report(Code::LONG_SCALAR, span, message, "read it from a file instead");
            return Kind::Refused;
        }
        let core = tag.and_then(Tag::core_suffix);
        if core == Some("str") || (core.is_none() && !matches!(style, ScalarStyle::Plain { .. })) {
            self.check_tag(tag, &["str"], span);
            return Kind::Text(text);
        }
        let Some(kind) = scalar::resolve(text) else {
            let remedy = "use a finite number, or quote it to make it a string";
            self.found.report(Code::NOT_FINITE, span, "this number is not finite", remedy);
            return Kind::Refused;
        };
        let fitting: &[&str] = match &kind {
            Kind::Null => &["null"],
            Kind::Bool(_) => &["bool"],
            Kind::Number(number) if number.is_f64() => &["float"],
            Kind::Number(_) => &["int", "float"],
            _ => &[],
        };
        self.check_tag(tag, fitting, span);
        kind
    }

    fn check_tag(&mut self, tag: Option<&Tag>, fitting: &[&str], span: Span) {
        let Some(tag) = tag else { return };
        let problem = match tag.core_suffix() {
            Some(core) if fitting.contains(&core) => return,
            Some(_) => "does not fit its value",
            None => "is outside YAML's core schema",
        };
        let message = format!("the tag {} {problem}", quoted(&tag.original()));
        let remedy = "remove the tag; quote a string that starts with `!`";
        self.found.report(Code::FOREIGN_TAG, span, message, remedy);
    }

    fn start(&mut self, is_map: bool, tag: Option<&Tag>, span: Span) -> Option<()> {
        if self.open.len() == MAX_DEPTH {
            self.report_depth(span);
            return None;
        }
        self.check_tag(tag, &[if is_map { "map" } else { "seq" }], span);
        self.open.push(Collection { start: span.start, is_map, children: Vec::new() });
        Some(())
    }

    fn end(&mut self, closer: Span) -> Option<()> {
        let Collection { start, is_map, children } = self.open.pop()?;
        // A block has no closing bracket: its end is reported where the next thing starts.
        let last = children.last().filter(|_| closer.start == closer.end);
        let end = last.map_or(closer.end, |last| last.span.end);
        let kind = if is_map { Kind::Map(self.entries(children)) } else { Kind::List(children) };
        self.add(kind, Span { start, end });
        Some(())
    }

    fn add(&mut self, kind: Kind<'a>, span: Span) {
        let source = self.source.get(span.start..span.end).unwrap_or_default();
        let node = Node { span, source, kind };
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => self.root = Some(node),
        }
    }

    /// Pairs keys with values. An entry whose key is refused is left out.
    fn entries(&mut self, children: Vec<Node<'a>>) -> Vec<Entry<'a>> {
        let (mut entries, mut seen) = (Vec::with_capacity(children.len() / 2), HashSet::new());
        let mut children = children.into_iter();
        while let (Some(Node { span, source, kind }), Some(value)) =
            (children.next(), children.next())
        {
            match kind {
                Kind::Refused => {}
                Kind::Text(_) if source == "<<" => {
                    let message = "the merge key `<<` is not allowed";
                    self.found.report(Code::MERGE_KEY, span, message, "write the keys out");
                }
                Kind::Text(key) if seen.insert(key.clone()) => {
                    entries.push(Entry { key, key_span: span, value });
                }
                Kind::Text(key) => self.report_repeat(&key, span),
                other => {
                    let message = format!("this key is {}, not a string", other.name());
                    self.found.report(Code::KEY_NOT_TEXT, span, message, "put it in quotes");
                }
            }
        }
        entries
    }

    fn report_repeat(&mut self, key: &str, span: Span) {
        let is_task = matches!(self.open.as_slice(), [root]
            if root.children.last().and_then(Node::as_str) == Some("tasks"));
        let codes = [Code::REPEATED_KEY, Code::REPEATED_ENTRY].into_iter();
        for code in codes.chain(is_task.then_some(Code::REPEATED_TASK)) {
            let message = format!("the key {} is repeated", quoted(key));
            self.found.report(code, span, message, "remove or rename one of the two");
        }
    }

    fn report_depth(&mut self, span: Span) {
        let message = format!("collections are nested more than {MAX_DEPTH} deep");
        self.found.report(Code::DEEP_NESTING, span, message, "flatten the data");
    }

    fn report_syntax(&mut self, error: &ScanError) {
        let start = offset(error.marker());
        let span = Span { start, end: start };
        // The scanner looks ahead, and may reach its own limit before the events reach ours.
        if matches!(error.kind(), granit_parser::ErrorKind::RecursionLimitExceeded) {
            return self.report_depth(span);
        }
        let line = self.source.lines().nth(error.marker().line().saturating_sub(1));
        let remedy = match line {
            Some(line) if line.trim_start_matches(' ').starts_with('\t') => "indent with spaces",
            Some(line) if line.starts_with("```") => "remove the Markdown fence",
            _ if self.source.contains(":\u{a0}") || self.source.contains("\n\u{a0}") => {
                "replace the file's no-break spaces (U+00A0) with plain ones"
            }
            Some(line) if line.contains("${{") => "put a string that holds `${{ }}` in quotes",
            _ => "check the indentation, brackets and quotes here and just above",
        };
        self.found.report(
            Code::NOT_YAML,
            span,
            format!("this is not YAML: {}", error.info()),
            remedy,
        );
    }
}
