//! The elements that a selector means, or the controls that it may have meant.

use gleaner_actors::{Call, Error};
use gleaner_dom::select::Path;
use gleaner_dom::{Dom, NodeId, Page};

use crate::server::Server;
use crate::tools::page::{Survey, path};

const MOST_COMPARED: usize = 300;
const MOST_SUGGESTED: usize = 5;

/// A selector that is known to be valid.
#[derive(Clone)]
pub struct Locator {
    source: String,
    path: Path,
    survey: Survey,
}

impl Locator {
    pub fn new(source: String, server: &Server) -> Result<Locator, Error> {
        Ok(Locator { path: path("selector", &source)?, source, survey: Survey::new(&server.settings) })
    }

    /// At least one element.
    pub fn matches(&self, page: &Page, call: &Call) -> Result<Vec<NodeId>, Error> {
        let is_late = || call.remaining().is_zero();
        match self.path.select_under(page.dom(), Dom::DOCUMENT, &is_late) {
            _ if is_late() => Err(Error::deadline()),
            matches if matches.is_empty() => Err(self.no_match(page)),
            matches => Ok(matches),
        }
    }

    fn no_match(&self, page: &Page) -> Error {
        let (inspector, wanted) = (self.survey.inspector(page), format!("{:.80}", self.source).to_lowercase());
        let likeness = |text: &str| strsim::sorensen_dice(&wanted, &format!("{text:.80}").to_lowercase());
        let controls = inspector.controls().into_iter().take(MOST_COMPARED).map(|node| inspector.control(node));
        let mut scored: Vec<_> = controls.map(|it| (likeness(&it.selector).max(likeness(&it.text)), it)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest = scored.iter().take(MOST_SUGGESTED).map(|(_, it)| format!("{} {:?}", it.selector, it.text));
        let cause = "selector matches nothing on the page";
        match inspector.nearest_selector(&self.source).into_iter().chain(nearest).collect::<Vec<_>>().join("\n") {
            lines if lines.is_empty() => Error::bad_input(cause, "see the markup with read format=raw_html"),
            lines => Error::bad_input(cause, "use one of these, or another from controls").with_detail(lines),
        }
    }
}
