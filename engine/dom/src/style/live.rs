//! The style of single elements in a tree that keeps changing, for `getComputedStyle`.

use std::iter::successors;
use std::sync::Arc;

use html5ever::{QualName, local_name};
use rustc_hash::FxHashMap;
use url::Url;

use super::cascade::{Cascade, Library, Scopes, defaults};
use super::css::{Property, Value};
use super::{LinkedSheets, Sheet};
use crate::select::Budget;
use crate::{Dom, Edge, NodeId, Tree};

/// The parsed sheets of a [`Dom`]. They are read again, on first use, when [`Dom::sheets_version`] has moved on.
pub struct Live {
    url: Url,
    linked: LinkedSheets,
    library: Library,
    scopes: Scopes,
    sheets_version: Option<u64>,
}

struct Resolved {
    display: &'static str,
    visibility: &'static str,
    position: &'static str,
    is_rendered: bool,
}

impl Live {
    /// For the document at `url`. It does no work yet.
    pub fn new(url: Url) -> Live {
        let (linked, library, scopes) = Default::default();
        Live { url, linked, library, scopes, sheets_version: None }
    }

    /// Supplies the sheet that a `link` or an `@import` asks for at `url`.
    pub fn add_linked(&mut self, url: Url, sheet: Arc<Sheet>) {
        self.linked.insert(url, sheet);
        self.sheets_version = None;
    }

    /// The element's computed `display`.
    pub fn display(&mut self, dom: &Dom, element: NodeId) -> &'static str {
        self.resolve(dom, element).display
    }

    /// The element's computed `visibility`.
    pub fn visibility(&mut self, dom: &Dom, element: NodeId) -> &'static str {
        self.resolve(dom, element).visibility
    }

    /// The element's computed `position`.
    pub fn position(&mut self, dom: &Dom, element: NodeId) -> &'static str {
        self.resolve(dom, element).position
    }

    /// Whether neither the element nor anything around it has `display: none`.
    pub fn is_rendered(&mut self, dom: &Dom, element: NodeId) -> bool {
        self.resolve(dom, element).is_rendered
    }

    /// The `display` of each element at or under `root`, in one pass. What is inside `display: none` is left out.
    pub fn displays(&mut self, dom: &Dom, tree: &impl Tree, root: NodeId) -> FxHashMap<NodeId, &'static str> {
        let (mut cascade, above) = self.enter_path(dom, around(dom, root));
        let (mut open, mut displays) = (vec![above], FxHashMap::default());
        let mut walk = tree.walk(root);
        while let Some(edge) = walk.next() {
            match edge {
                Edge::Open(node) if let (Some(name), Some(parent)) = (dom.name(node), open.last()) => {
                    let resolved = parent.enter(&mut cascade, dom, node, name);
                    displays.insert(node, resolved.display);
                    if resolved.display == "none" {
                        walk.skip_children();
                    }
                    open.push(resolved);
                }
                Edge::Close(node) if dom.is_element(node) => {
                    cascade.leave();
                    open.pop();
                }
                _ => {}
            }
        }
        displays
    }

    fn resolve(&mut self, dom: &Dom, element: NodeId) -> Resolved {
        self.enter_path(dom, Some(element)).1
    }

    /// Enters each element from the top of the tree down to `innermost`.
    fn enter_path<'a>(&'a mut self, dom: &'a Dom, innermost: Option<NodeId>) -> (Cascade<'a>, Resolved) {
        let budget = Budget::for_tree(dom, &|| false);
        if self.sheets_version.replace(dom.sheets_version()) != Some(dom.sheets_version()) {
            self.scopes = Scopes::new(dom, &dom.base_url(&self.url), &self.linked, &mut self.library, &budget);
        }
        let path = successors(innermost, |&node| around(dom, node));
        let path: Vec<_> = path.filter_map(|node| Some((node, dom.name(node)?))).collect();
        let mut cascade = Cascade::new(dom, None, &self.scopes, budget);
        let initial = Resolved { display: "block", visibility: "visible", position: "static", is_rendered: true };
        let resolved =
            path.into_iter().rev().fold(initial, |parent, (node, name)| parent.enter(&mut cascade, dom, node, name));
        (cascade, resolved)
    }
}

impl Resolved {
    /// Resolves a child of this element.
    fn enter(&self, cascade: &mut Cascade, dom: &Dom, node: NodeId, name: &QualName) -> Resolved {
        cascade.enter(node, name);
        let is_data = dom.tag(node).is_some() && defaults::is_never_rendered(dom, node, name);
        let display = match cascade.display(node, name, self.display) {
            _ if is_data || name.local == local_name!("noscript") => "none",
            display if cascade.is_blockified(self.display) => blockified(display),
            display => display,
        };
        let visibility = match cascade.get(Property::Visibility) {
            Some(Value::Keyword(keyword)) => keyword,
            Some(Value::Initial) => "visible",
            _ => self.visibility,
        };
        let position = cascade.keyword(Property::Position).unwrap_or("static");
        Resolved { display, visibility, position, is_rendered: self.is_rendered && display != "none" }
    }
}

/// The node that `node` is shown in.
fn around(dom: &Dom, node: NodeId) -> Option<NodeId> {
    dom.assigned_slot(node).or_else(|| dom.parent_or_host(node))
}

/// <https://drafts.csswg.org/css-display/#blockify>
fn blockified(display: &'static str) -> &'static str {
    match display.strip_prefix("inline-") {
        Some(inner) => inner,
        None if display == "inline" || display.starts_with("table-") => "block",
        None => display,
    }
}
