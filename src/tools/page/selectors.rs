//! Selectors as arguments, and what to say when one is wrong.

use gleaner_actors::Error;
use gleaner_distill::inspect::Inspector;
use gleaner_dom::select::Path;

use crate::tools::read::pattern;

/// The argument `name` as a path.
pub fn path(name: &str, source: &str) -> Result<Path, Error> {
    pattern(name, Some(source))?;
    Path::parse(source).map_err(|why| Error::bad_input(format!("{name} cannot be used: {why}"), fix_for(source)))
}

/// What to write in place of a selector that does not parse, by the other language that it looks like.
pub fn fix_for(source: &str) -> &'static str {
    if source.trim_start().starts_with("//") || source.starts_with("./") {
        "pass CSS, such as \"ul.results > li\", and not XPath"
    } else if [":contains(", ":has-text(", "text="].iter().any(|foreign| source.contains(foreign)) {
        "pass plain CSS, which cannot match by text; the find and controls tools can"
    } else if source.contains('@') || source.contains("::attr") {
        "pass plain CSS, and an attribute as {\"selector\": \"a\", \"attr\": \"href\"}"
    } else {
        "pass a selector such as \"ul.results > li\""
    }
}

/// The argument `name`, a valid `source`, finds nothing that a person can see.
pub fn no_match(name: &str, source: &str, inspector: &Inspector) -> Error {
    if Path::parse(source).is_ok_and(|path| !path.select(inspector.page().dom()).is_empty()) {
        return Error::bad_input(format!("{name} matches only hidden elements"), "pick one that a person can see");
    }
    let error = Error::bad_input(format!("{name} matches nothing on the page"), "see browse, or read's raw_html");
    match inspector.nearest_selector(source) {
        Some(near) => error.with_fix("the nearest selector that matches follows").with_detail(near),
        None => error,
    }
}
