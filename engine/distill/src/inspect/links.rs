//! A page's links.

use gleaner_dom::{NodeId, Tree, local_name};
use serde::Serialize;
use url::Url;

use super::{Inspector, clip};

/// A link that a person can see and follow.
#[derive(Debug, Serialize)]
pub struct Link {
    /// Its place among all the page's links, from 0.
    pub index: usize,
    /// The element.
    #[serde(skip)]
    pub node: NodeId,
    /// What it says.
    pub text: String,
    /// Where it leads, in full.
    pub href: String,
    /// Its `rel` attribute.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub rel: String,
    /// Whether it stays on the page's host.
    pub internal: bool,
}

impl Inspector<'_> {
    /// The links, in page order. What only runs a script is a control instead.
    pub fn links(&self) -> Vec<Link> {
        let link = |(index, (node, url)): (usize, (NodeId, Url))| Link {
            index,
            node,
            text: self.name(node),
            rel: clip(self.attribute(node, "rel"), 60),
            internal: host(&url).is_some() && host(&url) == host(&self.view.page.source.url),
            href: url.into(),
        };
        self.link_targets().enumerate().map(link).collect()
    }

    pub(super) fn link_targets(&self) -> impl Iterator<Item = (NodeId, Url)> {
        let mut targets = self.targets();
        let links = self.elements().filter(|&node| self.is_shown_link(node));
        links.filter_map(move |node| Some((node, targets.absolute(self.dom.attribute(node, &local_name!("href"))?)?)))
    }

    fn is_shown_link(&self, node: NodeId) -> bool {
        match self.dom.name(node).map(|name| &name.local) {
            Some(&local_name!("a")) => self.shows(node) && !self.is_bait(node),
            // An area has no box of its own.
            Some(&local_name!("area")) => self.view.page.parent(node).is_some_and(|map| self.view.shows(map)),
            _ => false,
        }
    }

    /// Whether a link has words, but none that a person can read, and nothing else to stand for it.
    fn is_bait(&self, link: NodeId) -> bool {
        let has_words = |child| self.dom.text(child).is_some_and(|text| !text.trim().is_empty());
        self.transcript().of(link).is_empty()
            && self.view.page.children(link).any(has_words)
            && self.name(link).is_empty()
    }
}

fn host(url: &Url) -> Option<(&str, Option<u16>)> {
    url.host_str().map(|host| (host.strip_prefix("www.").unwrap_or(host), url.port()))
}
