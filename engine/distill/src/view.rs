//! The part of a page that one reading may use.

use gleaner_dom::style::Visibility;
use gleaner_dom::{Dom, Edge, LocalName, NodeId, Page, Tree, local_name};

use crate::{Format, ReadOptions};

/// How many nodes a look at a label or a heading may visit, so that nested looks stay linear.
const GLANCE: usize = 96;

/// A page, and the rule for which of its nodes count.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub page: &'a Page,
    pub dom: &'a Dom,
    pub options: &'a ReadOptions,
    takes_openable: bool,
    /// By node: what the extractor left out. Empty if it did not run.
    left_out: &'a [bool],
}

impl<'a> View<'a> {
    pub fn new(page: &'a Page, options: &'a ReadOptions) -> View<'a> {
        View {
            page,
            dom: page.dom(),
            options,
            takes_openable: options.format == Format::Markdown || is_cloaked(page),
            left_out: &[],
        }
    }

    pub fn without(self, left_out: &'a [bool]) -> View<'a> {
        View { left_out, ..self }
    }

    /// Whether the node's own text or box counts.
    #[inline]
    pub fn shows(&self, node: NodeId) -> bool {
        match self.page.style(node).visibility {
            Visibility::Visible => true,
            Visibility::Openable => self.takes_openable,
            Visibility::Hidden(_) => self.takes_hidden(),
        }
    }

    /// Whether nothing at or under the node counts.
    #[inline]
    pub fn skips(&self, node: NodeId) -> bool {
        if self.left_out.get(node.index()) == Some(&true) {
            return true;
        }
        if self.takes_hidden() {
            self.dom.name(node).is_some_and(|name| is_inert(&name.local))
        } else {
            self.page.style(node).is_blank
        }
    }

    fn takes_hidden(&self) -> bool {
        !self.options.safe && self.options.format == Format::Markdown
    }

    /// The text of a text node that counts.
    #[inline]
    pub fn text(&self, node: NodeId) -> Option<&'a str> {
        self.dom.text(node).filter(|_| self.shows(node))
    }

    /// The first nodes at and under `root`, hidden or not.
    pub fn glance(&self, root: NodeId) -> impl Iterator<Item = NodeId> + 'a {
        self.page.subtree(root).take(GLANCE)
    }

    /// The trimmed text under `root`, unless it has more than `most` bytes or is spread over very many nodes.
    pub fn short_text(&self, root: NodeId, most: usize) -> Option<String> {
        let (mut text, mut walk) = (String::new(), self.page.walk(root));
        for _ in 0..2 * GLANCE {
            match walk.next() {
                None => return Some(text.trim().to_owned()).filter(|text| text.len() <= most),
                Some(Edge::Open(node)) if self.skips(node) => walk.skip_node(),
                Some(Edge::Open(node)) if self.dom.is(node, &local_name!("br")) => text.push(' '),
                Some(Edge::Open(node)) => match self.text(node) {
                    Some(own) if text.len() + own.len() > most + 1024 => return None,
                    own => text.push_str(own.unwrap_or_default()),
                },
                Some(Edge::Close(_)) => {}
            }
        }
        None
    }

    /// Whether a frame element shows a document with text that counts.
    pub fn has_framed_text(&self, frame: NodeId) -> bool {
        let mut walk = self.page.walk(frame);
        while let Some(edge) = walk.next().filter(|_| self.dom.shadow_root(frame).is_some()) {
            match edge {
                Edge::Open(node) if self.skips(node) => walk.skip_node(),
                Edge::Open(node) if self.text(node).is_some_and(|text| !text.trim().is_empty()) => return true,
                _ => {}
            }
        }
        false
    }

    /// An attribute's value, or nothing.
    #[inline]
    pub fn attribute(&self, node: NodeId, name: LocalName) -> &'a str {
        self.dom.attribute(node, &name).unwrap_or_default()
    }

    pub fn has_class(&self, node: NodeId, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.dom.classes(node).any(is_wanted)
    }

    /// The level of a heading, by its tag or its role.
    pub fn heading_level(&self, node: NodeId) -> Option<usize> {
        match self.dom.tag(node)?.as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            _ if self.attribute(node, local_name!("role")) == "heading" => {
                Some(self.attribute(node, local_name!("aria-level")).parse().unwrap_or(2).clamp(1, 6))
            }
            _ => None,
        }
    }
}

/// Whether no text is visible now, as on a page that waits for a script to reveal it.
fn is_cloaked(page: &Page) -> bool {
    let has_letters = |node| page.dom().text(node).is_some_and(|text| !text.trim().is_empty());
    !page.subtree(Dom::DOCUMENT).any(|node| page.style(node).visibility == Visibility::Visible && has_letters(node))
}

/// Elements whose text is not prose, even for a reader who takes hidden text.
fn is_inert(name: &LocalName) -> bool {
    matches!(
        *name,
        local_name!("head")
            | local_name!("title")
            | local_name!("script")
            | local_name!("style")
            | local_name!("template")
            | local_name!("noscript")
            | local_name!("noembed")
            | local_name!("noframes")
    )
}
