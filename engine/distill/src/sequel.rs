//! Where a document that comes in parts goes on.

use gleaner_dom::{Dom, NodeId, Page, Tree, local_name};
use url::Url;

/// The target of the first `rel=next` that leads to another document on the page's own host.
pub fn next_part(page: &Page) -> Option<Url> {
    next_among(page, |_| true)
}

/// The same, of the elements that `counts`.
pub(crate) fn next_among(page: &Page, counts: impl Fn(NodeId) -> bool) -> Option<Url> {
    let (dom, own) = (page.dom(), &page.source.url);
    let target = |node| {
        let is_link = [local_name!("a"), local_name!("link")].iter().any(|tag| dom.is(node, tag));
        let mut relations = dom.attribute(node, &local_name!("rel")).filter(|_| is_link)?.split_ascii_whitespace();
        relations.find(|relation| relation.eq_ignore_ascii_case("next"))?;
        let mut url = page.base_url().join(dom.attribute(node, &local_name!("href"))?).ok()?;
        url.set_fragment(None);
        let is_elsewhere = own.as_str().split('#').next() != Some(url.as_str());
        (matches!(url.scheme(), "http" | "https") && url.host() == own.host() && is_elsewhere && counts(node))
            .then_some(url)
    };
    page.subtree(Dom::DOCUMENT).find_map(target)
}
