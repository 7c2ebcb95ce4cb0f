//! The style of single elements in a tree that keeps changing, as the page's scripts see it.
//!
//! This file finds the rules that apply to an element. `values` reads any property from them, `boxes` guesses sizes,
//! and `motion` notices when a transition or an animation begins.

mod boxes;
mod motion;
mod user_agent;
mod values;

use std::iter::successors;
use std::ops::ControlFlow;
use std::sync::Arc;

pub use boxes::BoxSize;
use html5ever::{QualName, local_name};
pub use motion::{MotionChange, Run};
use rustc_hash::FxHashMap;
use url::Url;

use super::cascade::{Cascade, Library, Scopes, defaults};
use super::css::{Block, Property, Value};
use super::{LinkedSheets, Sheet};
use crate::select::Budget;
use crate::{Dom, Edge, NodeId, Tree};

/// The parsed sheets of a document. They are read again, on first use, when [`Dom::sheets_version`] has moved on.
pub struct Live {
    url: Url,
    linked: LinkedSheets,
    library: Library,
    scopes: Scopes,
    sheets_version: Option<(NodeId, u64)>,
    /// The elements that have been asked about, and those around them, while the tree has been in this state.
    styles: FxHashMap<NodeId, Style>,
    tree_state: (u64, [Option<NodeId>; 2]),
    watched: FxHashMap<NodeId, motion::Watched>,
    user_agent: user_agent::UserAgent,
}

/// What the cascade has found for one element.
#[derive(Clone)]
struct Style {
    element: NodeId,
    /// The element that it is shown in.
    parent: Option<NodeId>,
    rules: Rules,
    keywords: Keywords,
    measures: boxes::Measures,
    font_size: std::cell::OnceCell<f32>,
}

/// The blocks that apply, from weak to strong. Each comes once, and again with `true` for its important declarations.
type Rules = Arc<[(Arc<Block>, bool)]>;

#[derive(Clone, Copy)]
struct Keywords {
    display: &'static str,
    visibility: &'static str,
    position: &'static str,
    is_rendered: bool,
}

impl Live {
    /// For the document at `url`. It does no work yet.
    pub fn new(url: Url) -> Live {
        let (linked, scopes, styles, tree_state, watched, user_agent) = Default::default();
        let library = Library::of_whole_sheets();
        Live { url, linked, library, scopes, sheets_version: None, styles, tree_state, watched, user_agent }
    }

    /// What the addresses of a document's sheets start from. A later change of its own address does not move them.
    pub fn base_url(&self, dom: &Dom, document: NodeId) -> Url {
        dom.frame_base_url(document).unwrap_or_else(|| dom.base_url(&self.url))
    }

    /// Supplies the sheet that a `link` or an `@import` asks for at `url`. See [`Sheet::parse_whole`].
    pub fn add_linked(&mut self, url: Url, sheet: Arc<Sheet>) {
        self.linked.insert(url, sheet);
        self.sheets_version = None;
    }

    /// The element's computed `display`.
    pub fn display(&mut self, dom: &Dom, element: NodeId) -> &'static str {
        self.keywords(dom, element).display
    }

    /// The element's computed `visibility`.
    pub fn visibility(&mut self, dom: &Dom, element: NodeId) -> &'static str {
        self.keywords(dom, element).visibility
    }

    /// The element's computed `position`.
    pub fn position(&mut self, dom: &Dom, element: NodeId) -> &'static str {
        self.keywords(dom, element).position
    }

    /// Whether neither the element nor anything around it has `display: none`.
    pub fn is_rendered(&mut self, dom: &Dom, element: NodeId) -> bool {
        self.keywords(dom, element).is_rendered
    }

    /// Walks what is at or under `root`, with each element's `display`, until `visit` breaks off. An element with
    /// `display: none` is left out whole.
    pub fn walk_displayed(
        &mut self,
        dom: &Dom,
        tree: &impl Tree,
        root: NodeId,
        mut visit: impl FnMut(Edge, Option<&'static str>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let parent = around(dom, root);
        let above = parent.map_or(Keywords::INITIAL, |parent| self.keywords(dom, parent));
        self.catch_up(dom, root);
        let (mut cascade, mut open) = (enter_known(dom, &self.scopes, &self.styles, parent), vec![above]);
        let mut walk = tree.walk(root);
        while let Some(edge) = walk.next() {
            let keywords = match edge {
                Edge::Open(node) if let (Some(name), Some(parent)) = (dom.name(node), open.last()) => {
                    let keywords = parent.enter(&mut cascade, dom, node, name);
                    Some(*open.push_mut(keywords))
                }
                Edge::Close(node) if dom.is_element(node) => {
                    cascade.leave();
                    open.pop()
                }
                _ => None,
            };
            match (edge, keywords.map(|own| own.display)) {
                (Edge::Open(_), Some("none")) => walk.skip_children(),
                (Edge::Close(_), Some("none")) => {}
                (_, display) => visit(edge, display)?,
            }
        }
        ControlFlow::Continue(())
    }

    fn keywords(&mut self, dom: &Dom, element: NodeId) -> Keywords {
        self.resolve(dom, element).map_or(Keywords::INITIAL, |style| style.keywords)
    }

    /// Forgets what the tree's changes have outdated.
    fn catch_up(&mut self, dom: &Dom, member: NodeId) {
        let document = dom.document_of(member);
        let sheets_version = Some((document, dom.sheets_version()));
        let tree_state = (dom.version(), [dom.focused, dom.hovered]);
        let has_new_sheets = std::mem::replace(&mut self.sheets_version, sheets_version) != sheets_version;
        if has_new_sheets {
            let base_url = self.base_url(dom, document);
            let budget = Budget::for_tree(dom, &|| false);
            self.scopes =
                Scopes::new(dom, document, &base_url, &self.linked, &Default::default(), &mut self.library, &budget);
        }
        if std::mem::replace(&mut self.tree_state, tree_state) != tree_state || has_new_sheets {
            // Clearing a table that has once been large would cost as much each time.
            self.styles = FxHashMap::default();
        }
    }

    /// Finds the style of an element and of all around it. `None` for any other node.
    fn resolve(&mut self, dom: &Dom, element: NodeId) -> Option<&Style> {
        self.catch_up(dom, element);
        let upwards = successors(Some(element).filter(|&node| dom.is_element(node)), |&node| around(dom, node));
        let unknown: Vec<_> = upwards.take_while(|node| !self.styles.contains_key(node)).collect();
        if let Some(&outermost) = unknown.last() {
            let mut parent = around(dom, outermost);
            let mut cascade = enter_known(dom, &self.scopes, &self.styles, parent);
            for (element, name) in unknown.into_iter().rev().filter_map(|node| Some((node, dom.name(node)?))) {
                let above = parent.map_or(Keywords::INITIAL, |parent| self.styles[&parent].keywords);
                let keywords = above.enter(&mut cascade, dom, element, name);
                let rules = self.user_agent.rules_for(dom, element).into_iter().chain(cascade.rules()).collect();
                self.styles.insert(element, Style::new(element, parent, rules, keywords));
                parent = Some(element);
            }
        }
        self.styles.get(&element)
    }

    /// The style and those of the elements around it.
    fn lineage<'a>(&'a self, style: &'a Style) -> impl Iterator<Item = &'a Style> + Clone {
        successors(Some(style), |style| self.parent(style))
    }

    fn parent(&self, style: &Style) -> Option<&Style> {
        self.styles.get(&style.parent?)
    }
}

impl Style {
    fn new(element: NodeId, parent: Option<NodeId>, rules: Rules, keywords: Keywords) -> Style {
        Style { element, parent, rules, keywords, measures: Default::default(), font_size: Default::default() }
    }
}

/// A cascade that stands inside `innermost`, whose style is known.
fn enter_known<'a>(
    dom: &'a Dom,
    scopes: &'a Scopes,
    styles: &FxHashMap<NodeId, Style>,
    innermost: Option<NodeId>,
) -> Cascade<'a> {
    let mut cascade = Cascade::new(dom, None, scopes, Budget::for_tree(dom, &|| false));
    let path: Vec<_> =
        successors(innermost.and_then(|node| styles.get(&node)), |style| styles.get(&style.parent?)).collect();
    path.into_iter().rev().for_each(|style| cascade.pass(style.element, &style.rules));
    cascade
}

impl Keywords {
    const INITIAL: Keywords =
        Keywords { display: "block", visibility: "visible", position: "static", is_rendered: true };

    /// Those of a child of this element.
    fn enter(&self, cascade: &mut Cascade, dom: &Dom, node: NodeId, name: &QualName) -> Keywords {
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
        Keywords { display, visibility, position, is_rendered: self.is_rendered && display != "none" }
    }
}

/// The element that `node` is shown in.
fn around(dom: &Dom, node: NodeId) -> Option<NodeId> {
    let parent = dom.assigned_slot(node).or_else(|| dom.parent(node))?;
    dom.host(parent).or(Some(parent)).filter(|&parent| dom.is_element(parent))
}

/// The nodes that are shown in an element.
fn shown_in(dom: &Dom, element: NodeId) -> Vec<NodeId> {
    let host = dom.is(element, &local_name!("slot")).then(|| dom.host(dom.root(element))).flatten();
    let assigned = host.into_iter().flat_map(|host| dom.slot_assignments(host));
    let assigned: Vec<_> = assigned.filter(|&(_, slot)| slot == element).map(|(node, _)| node).collect();
    if assigned.is_empty() { dom.children(dom.shadow_root(element).unwrap_or(element)).collect() } else { assigned }
}

/// <https://drafts.csswg.org/css-display/#blockify>
fn blockified(display: &'static str) -> &'static str {
    match display.strip_prefix("inline-") {
        Some(inner) => inner,
        None if display == "inline" || display.starts_with("table-") => "block",
        None => display,
    }
}
