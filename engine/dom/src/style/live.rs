//! The style of single elements in a tree that keeps changing, for `getComputedStyle`.

use std::iter::successors;
use std::sync::Arc;

use html5ever::local_name;
use url::Url;

use super::cascade::{Cascade, Library, Scopes, defaults};
use super::css::{Property, Value};
use super::{LinkedSheets, Sheet};
use crate::select::Budget;
use crate::{Dom, NodeId};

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

    fn resolve(&mut self, dom: &Dom, element: NodeId) -> Resolved {
        let budget = Budget::for_tree(dom, &|| false);
        if self.sheets_version.replace(dom.sheets_version()) != Some(dom.sheets_version()) {
            self.scopes = Scopes::new(dom, &dom.base_url(&self.url), &self.linked, &mut self.library, &budget);
        }
        let above = |&node: &NodeId| dom.assigned_slot(node).or_else(|| dom.parent_or_host(node));
        let path: Vec<_> = successors(Some(element), above).filter_map(|node| Some((node, dom.name(node)?))).collect();
        let mut cascade = Cascade::new(dom, None, &self.scopes, budget);
        let initial = Resolved { display: "block", visibility: "visible", position: "static" };
        path.into_iter().rev().fold(initial, |parent, (node, name)| {
            cascade.enter(node, name);
            let is_data = dom.tag(node).is_some() && defaults::is_never_rendered(dom, node, name);
            let display = match cascade.display(node, name, parent.display) {
                _ if is_data || name.local == local_name!("noscript") => "none",
                display if cascade.is_blockified(parent.display) => blockified(display),
                display => display,
            };
            let visibility = match cascade.get(Property::Visibility) {
                Some(Value::Keyword(keyword)) => keyword,
                Some(Value::Initial) => "visible",
                _ => parent.visibility,
            };
            Resolved { display, visibility, position: cascade.keyword(Property::Position).unwrap_or("static") }
        })
    }
}

/// <https://drafts.csswg.org/css-display/#blockify>
fn blockified(display: &'static str) -> &'static str {
    match display.strip_prefix("inline-") {
        Some(inner) => inner,
        None if display == "inline" || display.starts_with("table-") => "block",
        None => display,
    }
}
