//! What is on a page, as records: its links, forms, controls, data and structure.
//!
//! All text comes from one [`Transcript`] of what a person can see or open, so hidden text reaches no record, and the
//! text of an element costs the same however deeply elements nest.

mod byline;
mod collections;
mod controls;
mod data;
mod dates;
mod find;
mod forms;
mod links;
mod messages;
mod metadata;
mod names;
mod nearest;
mod onward;
mod records;
mod selectors;
mod summary;
mod transcript;

use std::cell::OnceCell;
use std::sync::LazyLock;

pub use collections::{Collection, CollectionField};
pub use controls::Control;
pub use data::{JsonLd, Table};
pub use find::{Haystack, Hit};
pub use forms::Form;
use gleaner_dom::{Dom, LocalName, NodeId, Page, Tree, local_name};
pub use links::Link;
pub use onward::Pager;
pub use records::Probe;
use selectors::Index;
pub use summary::Summary;
use transcript::Transcript;
pub use transcript::clip;

use crate::references::References;
use crate::targets::Targets;
use crate::view::View;
use crate::{ReadOptions, Wall, wall};

static SAFE: LazyLock<ReadOptions> = LazyLock::new(ReadOptions::default);
static UNSAFE: LazyLock<ReadOptions> = LazyLock::new(|| ReadOptions { safe: false, ..ReadOptions::default() });

/// Answers questions about one page. Each index that an answer needs is built once, on first use.
pub struct Inspector<'a> {
    view: View<'a>,
    dom: &'a Dom,
    transcript: OnceCell<Transcript>,
    references: OnceCell<References<'a>>,
    index: OnceCell<Index>,
}

impl<'a> Inspector<'a> {
    /// `is_safe` says whether the content boundary applies.
    pub fn new(page: &'a Page, is_safe: bool) -> Inspector<'a> {
        let view = View::new(page, if is_safe { &SAFE } else { &UNSAFE });
        let (transcript, references, index) = Default::default();
        Inspector { view, dom: page.dom(), transcript, references, index }
    }

    /// The page.
    pub fn page(&self) -> &'a Page {
        self.view.page
    }

    /// What stands in front of the page, if that is all it shows.
    pub fn wall(&self) -> Option<Wall> {
        wall::recognise(self.view)
    }

    /// Whether its content is a form to sign in with, however much text goes with that.
    pub fn asks_to_sign_in(&self) -> bool {
        wall::asks_to_sign_in(self.view, usize::MAX)
    }

    /// Whether a person can see or open anything at or under the node.
    pub fn shows(&self, node: NodeId) -> bool {
        !self.view.skips(node)
    }

    /// The text under a node, on one line, with an ellipsis after `most` characters.
    pub fn text(&self, node: NodeId, most: usize) -> String {
        clip(self.transcript().of(node), most)
    }

    fn transcript(&self) -> &Transcript {
        self.transcript.get_or_init(|| Transcript::new(self.view))
    }

    /// Every element of the page as it is composed, hidden or not.
    fn elements(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let dom = self.dom;
        self.view.page.subtree(Dom::DOCUMENT).filter(move |&node| dom.is_element(node))
    }

    /// An HTML element's name, or nothing.
    fn tag(&self, node: NodeId) -> &'a str {
        self.dom.tag(node).map_or("", |tag| tag)
    }

    /// An attribute's value, or nothing.
    fn attribute(&self, node: NodeId, name: &str) -> &'a str {
        self.dom.attribute_named(node, name).unwrap_or_default()
    }

    fn has(&self, node: NodeId, name: LocalName) -> bool {
        self.dom.has_attribute(node, &name)
    }

    /// The first word of the `role` attribute.
    fn role(&self, node: NodeId) -> &'a str {
        self.view.attribute(node, local_name!("role")).split_ascii_whitespace().next().unwrap_or_default()
    }

    fn targets(&self) -> Targets<'a> {
        Targets::new(self.view.page.base_url(), self.dom.bytes())
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
