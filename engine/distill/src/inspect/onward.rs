//! Where a reader would go from here: to the part that a fragment names, or to the next page of a list.

use gleaner_dom::{Dom, NodeId, Tree, local_name};
use percent_encoding::percent_decode_str;
use url::Url;

use super::Inspector;
use crate::sequel::next_among;

/// What the way to the next page is called, without its arrows.
const NEXT: [&str; 6] = ["next", "next page", "older posts", "older entries", "load more", "more results"];
const LONGEST_LABEL: usize = 32;
/// Judging one may take a look through the whole page.
const MOST_CANDIDATES: usize = 16;

/// How far above its buttons a carousel may name itself.
const MOST_WRAPPERS: usize = 4;

/// The way to a page's next page.
#[derive(Debug, PartialEq, Eq)]
pub enum Pager {
    /// Its address.
    Link(Url),
    /// The selector of the control that loads it.
    Control(String),
}

impl Inspector<'_> {
    /// A `rel=next`, or else the first link or button that says as much.
    pub fn pager(&self) -> Option<Pager> {
        let page = self.view.page;
        let is_offered = |node| self.dom.is(node, &local_name!("link")) || self.view.shows(node);
        next_among(page, is_offered).map(Pager::Link).or_else(|| {
            let mut named = page.subtree(Dom::DOCUMENT).filter(|&node| self.says_next(node)).take(MOST_CANDIDATES);
            let next = named.find(|&node| self.may_turn_page(node))?;
            let href = self.attribute(next, "href").trim();
            match page.base_url().join(href).ok().filter(|_| !href.is_empty() && !href.starts_with('#')) {
                Some(url) if matches!(url.scheme(), "http" | "https") => {
                    (url.host() == page.source.url.host() && url != page.source.url).then_some(Pager::Link(url))
                }
                _ => Some(Pager::Control(self.selector(next))),
            }
        })
    }

    fn says_next(&self, node: NodeId) -> bool {
        let is_link = self.dom.is(node, &local_name!("a"));
        if !(is_link || self.dom.is(node, &local_name!("button"))) || !self.view.shows(node) {
            return false;
        }
        let is_next = |text: &str| {
            let words = text.trim_matches(|sign: char| !sign.is_alphanumeric());
            NEXT.iter().any(|next| next.eq_ignore_ascii_case(words))
        };
        // An arrow that is only labelled "Next" most often turns a picture.
        self.view.short_text(node, LONGEST_LABEL).is_some_and(|text| is_next(&text))
            || self.view.attribute(node, local_name!("aria-label")).eq_ignore_ascii_case("next page")
    }

    fn may_turn_page(&self, node: NodeId) -> bool {
        let is_unfit = |around: NodeId| {
            let class = self.attribute(around, "class");
            self.has(around, local_name!("disabled"))
                || self.attribute(around, "aria-disabled") == "true"
                || class.split_ascii_whitespace().any(|class| class == "disabled")
                || ["carousel", "slide", "slick", "swiper", "gallery"].iter().any(|word| class.contains(word))
        };
        // A form's Next sends it.
        let sends_form = || self.dom.control_type(node) == "submit" && self.dom.form_owner(node).is_some();
        !self.view.page.lineage(node).take(1 + MOST_WRAPPERS).any(is_unfit) && !sends_form()
    }

    /// The headings of the part that `fragment` points at or into, outermost first, and without the title.
    pub fn headings_at(&self, fragment: &str) -> Vec<String> {
        let decoded = percent_decode_str(fragment).decode_utf8_lossy();
        let is_target = |node| {
            let name = if self.tag(node) == "a" { self.attribute(node, "name") } else { "" };
            [self.attribute(node, "id"), name].iter().any(|own| !own.is_empty() && [fragment, &decoded].contains(own))
        };
        let Some(target) = self.elements().find(|&node| is_target(node)) else { return Vec::new() };
        let is_heading = |node| self.view.heading_level(node).is_some() && !self.transcript().of(node).is_empty();
        // The target holds its heading, or stands just before it, or somewhere under it.
        let own = self.view.glance(target).find(|&node| is_heading(node)).or_else(|| {
            let has_words = |node| self.view.text(node).is_some_and(|text| !text.trim().is_empty());
            let mut later = self.view.page.subtree(Dom::DOCUMENT).skip_while(|&node| node != target);
            later.find(|&node| is_heading(node) || has_words(node)).filter(|&node| is_heading(node))
        });
        let mut path = Vec::<(NodeId, usize)>::new();
        for node in self.elements() {
            if let Some(level) = self.view.heading_level(node).filter(|_| is_heading(node)) {
                path.retain(|&(_, outer)| outer < level);
                path.push((node, level));
            }
            if node == own.unwrap_or(target) {
                break;
            }
        }
        path.into_iter().filter(|&(_, level)| level > 1).map(|(node, level)| self.heading(node, level).text).collect()
    }
}
