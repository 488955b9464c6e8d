//! The rules of `nika:fetch`.

use url::Url;

use super::arguments::{Call, count};
use crate::expr::{Data, Shape};
use crate::suggest::{choose, quoted};

const METHODS: [&str; 6] = ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD"];
const BODIES: [&str; 3] = ["body", "form", "multipart"];
pub(crate) const MAX_PARTS: usize = 64;
const MAX_PAGES: u64 = 25;

pub(super) fn check(call: &mut Call<'_>) {
    if let Some(Err(why)) = call.text("url").map(Url::parse) {
        let remedy = "write it whole, as in `https://example.com/page`";
        call.refuse("url", &format!("cannot read its `url`: {why}"), remedy);
    }
    let method = call.text_or("method", "GET").map(str::to_ascii_uppercase);
    let method = method.as_deref();
    if let Some(unknown) = method.filter(|method| !METHODS.contains(method)) {
        let problem = format!("has no `method` called {}", quoted(unknown));
        call.refuse("method", &problem, choose(unknown, &METHODS));
    }
    if let Some(mode) = call.text_or("mode", "markdown") {
        for paired in ["jq", "selector"] {
            if mode == paired {
                call.require(&[paired], &format!(" for `mode: {paired}`"));
            } else {
                call.forbid(&[paired], &format!(" without `mode: {paired}`"));
            }
        }
    }
    if let Some(encoded) = call.at_most_one(&BODIES).filter(|body| *body != "body") {
        check_encoded_body(call, encoded, method);
    }
    if let Some(form) = call.arg("form") {
        check_form(call, form);
    }
    if let Some(parts) = call.arg("multipart").and_then(Data::as_list) {
        check_parts(call, parts);
    }
    if let Some(traverse) = call.arg("traverse") {
        check_traverse(call, traverse, method);
    }
}

fn members(data: &Data) -> impl Iterator<Item = (&str, &Data)> {
    let members = if let Shape::Map(members) = &data.shape { Some(members) } else { None };
    members.into_iter().flatten().map(|(key, member)| (key.as_str(), member))
}

fn check_encoded_body(call: &mut Call<'_>, name: &str, method: Option<&str>) {
    if method.is_some_and(|method| !["POST", "PUT", "PATCH"].contains(&method)) {
        let problem = format!("sends `{name}` only with POST, PUT or PATCH");
        call.refuse("method", &problem, "write `method: POST`");
    }
    let headers = call.arg("headers").into_iter().flat_map(members);
    for (_, value) in headers.filter(|(header, _)| header.eq_ignore_ascii_case("content-type")) {
        let problem = format!("sets the content type of `{name}` itself");
        call.refuse_at(value.span, &problem, "remove the header");
    }
}

fn check_form(call: &mut Call<'_>, form: &Data) {
    for (_, value) in members(form) {
        if matches!(value.shape, Shape::List(_) | Shape::Map(_)) {
            call.refuse_at(value.span, "needs `form` to be flat", "send nested data as `body`");
        }
    }
}

fn check_parts(call: &mut Call<'_>, parts: &[Data]) {
    if !(1..=MAX_PARTS).contains(&parts.len()) {
        let problem = format!("sends 1 to {MAX_PARTS} parts, not {}", parts.len());
        call.refuse("multipart", &problem, "change the number of parts");
    }
    for part in parts.iter().filter(|part| part.sole().is_none()) {
        let (needed, others): (_, &[&str]) = match part.get("path") {
            Some(_) => (["name", "path"], &["filename", "content_type"]),
            None => (["name", "value"], &[]),
        };
        if needed.iter().any(|key| part.get(key).is_none())
            || members(part).any(|(key, _)| !needed.contains(&key) && !others.contains(&key))
        {
            let remedy = "write `{name, value}`, or `{name, path}` with `filename` and \
                          `content_type` if needed";
            call.refuse_at(part.span, "cannot read this part of `multipart`", remedy);
        }
    }
}

fn check_traverse(call: &mut Call<'_>, traverse: &Data, method: Option<&str>) {
    call.forbid(&["mode", "selector", "jq"], " with `traverse`");
    call.forbid(&BODIES, " with `traverse`");
    if method.is_some_and(|method| method != "GET") {
        call.refuse("method", "traverses only with GET", "remove `method`");
    }
    let is_right = |(key, value): (&str, &Data)| match key {
        "max_pages" | "respect_robots" if value.sole().is_some() => true,
        "max_pages" => count(value).is_some_and(|pages| (1..=MAX_PAGES).contains(&pages)),
        "respect_robots" => value.literal().is_some_and(|value| value.is_boolean()),
        _ => false,
    };
    let is_map = matches!(traverse.shape, Shape::Map(_));
    if is_map && (traverse.get("max_pages").is_none() || !members(traverse).all(is_right)) {
        let remedy =
            format!("give `max_pages` from 1 to {MAX_PAGES}, and at most `respect_robots`");
        call.refuse("traverse", "cannot read `traverse`", remedy);
    }
}
