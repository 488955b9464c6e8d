//! The rules of the builtins that make pictures.

use serde_json::Value;

use super::arguments::Call;
use crate::expr::Data;

pub(super) fn chart(call: &mut Call<'_>) {
    if call.text("out").is_some_and(|out| !out.to_ascii_lowercase().ends_with(".svg")) {
        call.refuse("out", "draws SVG only", "end the path in `.svg`");
    }
}

pub(super) fn image_generate(call: &mut Call<'_>) {
    call.forbid(&["reference_images"], "");
    if call.arg("save").and_then(Data::literal) == Some(Value::Bool(false)) {
        call.refuse("save", "always saves its images", "remove `save`");
    }
    let source = call.at_most_one(&["image", "images"]);
    match call.text_or("mode", "generate") {
        Some("generate") => call.forbid(&["image", "images", "mask"], " without `mode: edit`"),
        Some("edit") if source.is_none() => {
            call.refuse("mode", "has nothing to edit", "add `image` or `images` to `args`");
        }
        _ => {}
    }
}
