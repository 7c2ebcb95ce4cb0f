//! Makes text from the web safe to show to a model and to a Markdown viewer.

mod fence;
mod invisible;
mod live;

pub use fence::neutralise_fences;
pub use invisible::strip_invisible;
pub use live::{defang_json, defang_text};

/// Any string from the web, without invisible characters, look-alikes of the fence, or markup that a viewer would load.
pub fn clean(text: &str) -> String {
    let mut text = defang_text(&strip_invisible(text)).into_owned();
    neutralise_fences(&mut text);
    text
}

/// As [`clean`], for serialised JSON, which stays valid.
pub fn clean_json(json: &str) -> String {
    let mut json = defang_json(&strip_invisible(json)).into_owned();
    neutralise_fences(&mut json);
    json
}
