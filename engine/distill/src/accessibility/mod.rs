//! A Page as assistive technology meets it: a tree of roles, names and states.
//!
//! `presence` says which nodes are there, `roles`, `names` and `states` what each one is, and `outline` puts them in
//! order. `lines` writes that out, with the `refs` by which an agent points at an element, and `diff` compares two texts.

mod diff;
mod lines;
mod names;
mod outline;
mod presence;
mod refs;
mod roles;
mod states;

pub use diff::{changes, diff, excerpts};
use gleaner_dom::{Dom, NodeId, Page};
pub use lines::{Layout, Mode};
pub use outline::Outline;
use presence::Presence;
pub use presence::{displays, is_inert};
pub use refs::Refs;
use states::is_password;

use crate::references::References;

/// What every question about one page needs.
struct Observer<'a> {
    page: &'a Page,
    dom: &'a Dom,
    references: References<'a>,
    /// By node.
    presence: Vec<Presence>,
}

impl<'a> Observer<'a> {
    fn new(page: &'a Page, is_safe: bool) -> Observer<'a> {
        let dom = page.dom();
        Observer { page, dom, references: References::new(dom), presence: presence::of_all(page, is_safe) }
    }

    fn presence(&self, node: NodeId) -> Presence {
        self.presence[node.index()]
    }

    /// An element's name in any namespace, or nothing.
    fn tag(&self, node: NodeId) -> &'a str {
        self.dom.name(node).map_or("", |name| &name.local)
    }

    /// An attribute's value without the white space around it, or nothing.
    fn attribute(&self, node: NodeId, name: &str) -> &'a str {
        self.dom.attribute_named(node, name).unwrap_or_default().trim_ascii()
    }

    fn has(&self, node: NodeId, name: &str) -> bool {
        self.dom.attribute_named(node, name).is_some()
    }

    fn is_true(&self, node: NodeId, name: &str) -> bool {
        self.attribute(node, name).eq_ignore_ascii_case("true")
    }
}
