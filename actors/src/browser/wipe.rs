//! Tells when scripts have wiped out what the HTML held.
//!
//! Scripts remove text for good reasons too: they page a table, or swap a fallback for the real thing. So a page whose
//! scripts ran cleanly must have lost nearly everything, and one whose scripts were in trouble a good part.

use gleaner_dom::style::Visibility;
use gleaner_dom::{Dom, Edge, NodeId, Page, RenderReport, Tree, local_name};

use super::survey::{is_never_shown, letters};

/// A page with this much text is more than a notice.
const SUBSTANCE: usize = 200;
/// A page with this much text says more than "Loading".
const SENTENCE: usize = 30;

/// What a render has left to read.
pub struct Remains {
    text: usize,
    was_in_trouble: bool,
    is_as_awaited: bool,
}

impl Remains {
    /// `is_leaving` says that a navigation ended the render.
    pub fn of(page: &Page, report: &RenderReport, is_leaving: bool) -> Remains {
        let mut requests = report.requests.iter();
        let was_in_trouble = is_leaving
            || report.budget_hit
            || !report.errors.is_empty()
            || requests.any(|request| request.error.is_some() || request.status.is_some_and(|status| status >= 400));
        Remains { text: readable_text(page, usize::MAX), was_in_trouble, is_as_awaited: report.wait_met == Some(true) }
    }

    /// Like [`Remains::is_wiped_from`] if all the HTML's text were visible, which saves styling it in most cases.
    pub fn may_be_wiped_from(&self, dom: &Dom) -> bool {
        self.is_wipe_of(text_outside_links(dom, dom, |node| is_never_shown(dom, node), usize::MAX))
    }

    pub fn is_wiped_from(&self, plain: &Page) -> bool {
        self.is_wipe_of(readable_text(plain, usize::MAX))
    }

    fn is_wipe_of(&self, before: usize) -> bool {
        match self.text {
            _ if self.is_as_awaited => false,
            0 => before >= SENTENCE,
            after if self.was_in_trouble => before >= SUBSTANCE && after * 2 < before,
            after => before >= SUBSTANCE && after < SUBSTANCE && after * 10 < before,
        }
    }
}

/// Whether the page has something to read, and is not just a notice.
pub fn has_substance(page: &Page) -> bool {
    readable_text(page, SUBSTANCE) >= SUBSTANCE
}

fn readable_text(page: &Page, enough: usize) -> usize {
    let is_skipped = |node| {
        let style = page.style(node);
        let is_hidden_text = !page.dom().is_element(node) && matches!(style.visibility, Visibility::Hidden(_));
        node != Dom::DOCUMENT && (style.is_blank || is_hidden_text || is_never_shown(page.dom(), node))
    };
    text_outside_links(page, page.dom(), is_skipped, enough)
}

/// Links are left out, since an error screen often keeps the site's menus.
fn text_outside_links(tree: &impl Tree, dom: &Dom, is_skipped: impl Fn(NodeId) -> bool, enough: usize) -> usize {
    let (mut walk, mut text) = (tree.walk(Dom::DOCUMENT), 0);
    while let Some(edge) = walk.next().filter(|_| text < enough) {
        match edge {
            Edge::Open(node) if dom.is(node, &local_name!("a")) || is_skipped(node) => walk.skip_node(),
            Edge::Open(node) => text += dom.text(node).map_or(0, letters),
            Edge::Close(_) => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_wiped(before: &str, after: &str, errors: usize) -> bool {
        let (before, after) = (Page::from_html(before), Page::from_html(after));
        let report = RenderReport { errors: vec![String::new(); errors], ..RenderReport::default() };
        let remains = Remains::of(&after, &report, false);
        remains.may_be_wiped_from(before.dom()) && remains.is_wiped_from(&before)
    }

    #[test]
    fn trouble_lowers_the_bar() {
        let rows = |count| "<p>The ferry leaves the north quay at dawn.</p>".repeat(count);
        let menu = "<a href=/>A long and winding entry in the menu</a>".repeat(50);
        assert!(is_wiped(&(rows(20) + &menu), &format!("{menu}<h2>Something went wrong.</h2>"), 0));
        assert!(is_wiped(&rows(1), "<script>go()</script>", 0));
        assert!(is_wiped(&rows(100), &rows(10), 1));
        assert!(!is_wiped(&rows(100), &rows(10), 0));
        assert!(!is_wiped(&rows(100), &rows(80), 1));
        assert!(!is_wiped("<p>Please turn on JavaScript to see the tide tables.</p>", "<p>High at six.</p>", 1));
        assert!(!is_wiped("<p>Loading…</p>", "", 1));
    }
}
