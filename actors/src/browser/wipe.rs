//! Tells when scripts have wiped out what the HTML held.
//!
//! Scripts remove text for good reasons too: they page a table, or swap a fallback for the real thing. So a page whose
//! scripts ran cleanly must have lost nearly everything, and one whose scripts were in trouble a good part.

use gleaner_dom::{Dom, Edge, NodeId, Page, RenderReport, RequestRecord, Tree, local_name};

use super::survey::{is_never_shown, letters};

/// A page with this much text is more than a notice.
const SUBSTANCE: usize = 200;
/// A page with this much text says more than "Loading".
const SENTENCE: usize = 30;

/// What a render has left to read.
pub struct Remains {
    /// All that it shows, `<noscript>` too.
    shown: usize,
    /// What it shows outside links.
    prose: usize,
    has_errors: bool,
    was_in_trouble: bool,
    is_as_awaited: bool,
}

impl Remains {
    /// `is_leaving` says that a navigation ended the render.
    pub fn of(page: &Page, report: &RenderReport, is_leaving: bool) -> Remains {
        let has_errors = !report.errors.is_empty();
        let has_failed = |request: &RequestRecord| {
            request.rule.is_none() && (request.error.is_some() || request.status >= Some(400))
        };
        Remains {
            shown: page.shown_text_with_noscript(),
            prose: shown_prose(page, usize::MAX),
            has_errors,
            was_in_trouble: has_errors || is_leaving || report.budget_hit || report.requests.iter().any(has_failed),
            is_as_awaited: report.wait_met == Some(true),
        }
    }

    /// Like [`Remains::is_wiped_from`] if all the HTML's text were visible, which saves styling it in most cases.
    pub fn may_be_wiped_from(&self, dom: &Dom) -> bool {
        let prose = text_outside_links(dom, dom, |node| is_never_shown(dom, node), usize::MAX);
        self.is_wipe_of(usize::MAX, prose)
    }

    pub fn is_wiped_from(&self, plain: &Page) -> bool {
        self.is_wipe_of(plain.shown_text_with_noscript(), shown_prose(plain, usize::MAX))
    }

    fn is_wipe_of(&self, shown_before: usize, prose_before: usize) -> bool {
        if self.is_as_awaited || self.shown >= shown_before {
            return false;
        }
        let fell = |from: usize, factor: usize| prose_before >= from && self.prose * factor < prose_before;
        (self.shown == 0 && shown_before >= SENTENCE)
            || (self.prose < SUBSTANCE && fell(SUBSTANCE, 10))
            || (self.was_in_trouble && fell(SUBSTANCE, 2))
            || (self.has_errors && fell(SUBSTANCE / 2, 3))
    }
}

/// Whether the page has something to read, and is not just a notice.
pub fn has_substance(page: &Page) -> bool {
    shown_prose(page, SUBSTANCE) >= SUBSTANCE
}

fn shown_prose(page: &Page, enough: usize) -> usize {
    let is_skipped = |node| {
        let style = page.style(node);
        let is_hidden_text = !page.dom().is_element(node) && !style.is_shown();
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
        assert!(is_wiped(&menu, "", 0));
        assert!(is_wiped(&format!("<body><noscript>{}</noscript>", rows(1)), "", 0));
        assert!(!is_wiped(&rows(10), &menu, 1));
        assert!(is_wiped(&rows(100), &rows(10), 1));
        assert!(!is_wiped(&rows(100), &rows(10), 0));
        assert!(!is_wiped(&rows(100), &rows(80), 1));
        assert!(!is_wiped("<p>Please turn on JavaScript to see the tide tables.</p>", "<p>High at six.</p>", 1));
        assert!(!is_wiped("<p>Loading…</p>", "", 1));
    }
}
