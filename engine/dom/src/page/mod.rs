//! The immutable result of loading a document, of which every reading tool is a pure function.

mod masking;
mod noscript;
mod report;
mod streaming;

use std::sync::Arc;

use html5ever::local_name;
pub use report::{ConsoleLevel, ConsoleMessage, RenderReport, RequestRecord, ResourceType};
use url::Url;

use crate::style::{self, Computed, Imposed, LinkedSheets, Noscript, Own, Styles};
use crate::{Composed, Dom, LiveId, NodeId, Tree, parse};

/// A document as a person would see it, and how it came to be. As a [`Tree`] it is the composed tree.
pub struct Page {
    /// Where it came from.
    pub source: Source,
    /// What happened while its scripts ran, if they did.
    pub render: Option<RenderReport>,
    /// Where the page asked to go next, if that could not be followed.
    pub pending_navigation: Option<Url>,
    /// The linked sheets that a filter kept from being fetched.
    pub stopped_sheets: Vec<RequestRecord>,
    dom: Dom,
    composed: Composed,
    styles: Styles,
    base_url: Url,
    shown_text: usize,
}

/// The reply that a [`Page`] was made from.
#[derive(Clone)]
pub struct Source {
    /// The address after redirects.
    pub url: Url,
    /// The HTTP status.
    pub status: u16,
    /// The HTML, decoded.
    pub html: Arc<str>,
    /// Whether the page stops short of the HTML's end, at a limit or a deadline.
    pub is_cut: bool,
}

impl Page {
    /// Composes the tree and decides what is visible. `should_stop` is asked from time to time. If it or a limit
    /// ends the work early, the rest of the page is hidden and [`Source::is_cut`] is set.
    pub fn new(source: Source, dom: Dom, sheets: &LinkedSheets, should_stop: &dyn Fn() -> bool) -> Page {
        Page::filtered(source, dom, sheets, &Imposed::default(), should_stop)
    }

    /// The same with the sheets of filter lists and extensions.
    pub fn filtered(
        mut source: Source,
        mut dom: Dom,
        sheets: &LinkedSheets,
        imposed: &Imposed,
        should_stop: &dyn Fn() -> bool,
    ) -> Page {
        let base_url = dom.base_url(&source.url);
        streaming::place_segments(&mut dom);
        dom.find_target(Dom::DOCUMENT, source.url.fragment().unwrap_or_default());
        let show = |dom: &Dom, noscript| {
            let mut composed = Composed::new(dom);
            let styles = style::compute(dom, &mut composed, &base_url, (sheets, imposed), noscript, should_stop);
            (composed, styles)
        };
        let (mut composed, mut styles) = show(&dom, Noscript::Hidden);
        let shown_text = styles.shown_letters;
        if !styles.is_cut && noscript::unfold(&mut dom, shown_text, should_stop) {
            (composed, styles) = show(&dom, Noscript::Shown);
        }
        source.is_cut |= styles.is_cut;
        dom.shrink();
        let stopped_sheets = Vec::new();
        Page {
            source,
            render: None,
            pending_navigation: None,
            stopped_sheets,
            dom,
            composed,
            styles,
            base_url,
            shown_text,
        }
    }

    /// A page at `https://example.com/` with no linked sheets and no scripts run.
    pub fn from_html(html: &str) -> Page {
        let parse::Parsed { dom, is_cut } = parse::document(html, &|| false);
        let url = Url::parse("https://example.com/").expect("the address is valid");
        Page::new(Source { url, status: 200, html: html.into(), is_cut }, dom, &LinkedSheets::default(), &|| false)
    }

    /// The nodes, with their names, attributes and text.
    #[inline]
    pub fn dom(&self) -> &Dom {
        &self.dom
    }

    /// How a node of the composed tree is shown.
    #[inline]
    pub fn style(&self, node: NodeId) -> Computed {
        self.styles.of(node)
    }

    /// The bytes of text that a person can see or open, without white space and without `<noscript>`.
    pub fn shown_text(&self) -> usize {
        self.shown_text
    }

    /// The same with `<noscript>`, which adds to it only on a page that shows nothing else.
    pub fn shown_text_with_noscript(&self) -> usize {
        self.styles.shown_letters
    }

    /// What relative addresses start from.
    pub fn base_url(&self) -> &Url {
        &self.base_url
    }

    /// Whether the node makes a box as the page stands, however faint or small. What is folded away makes none.
    pub fn is_rendered(&self, node: NodeId) -> bool {
        let styles = || self.lineage(node).map(|own| self.style(own).own);
        !styles().any(Own::is_undisplayed) && styles().find_map(|own| own.is_visible) != Some(false)
    }

    /// A node's id where the page runs, if it is there.
    pub fn live_id(&self, node: NodeId) -> Option<LiveId> {
        self.render.as_ref()?.live_ids.get(node.index()).copied()
    }

    /// Names the run of its scripts that this is a snapshot of.
    pub fn run(&self) -> Option<u64> {
        self.render.as_ref().map(|report| report.run)
    }

    /// The node that has this id in the given run, unless it has been removed or the run has ended.
    pub fn node_of(&self, run: u64, id: LiveId) -> Option<NodeId> {
        let report = self.render.as_ref().filter(|report| report.run == run)?;
        let nodes = (0..report.live_ids.len()).map(NodeId::from_index);
        nodes.filter(|node| report.live_ids[node.index()] == id).find(|&node| self.dom.is_connected(node))
    }

    /// What a node of an `earlier` snapshot of the same tab is in this one, unless it has been removed.
    pub fn successor(&self, earlier: &Page, node: NodeId) -> Option<NodeId> {
        self.node_of(earlier.run()?, earlier.live_id(node)?)
    }

    /// The memory that the page takes, for caches.
    pub fn bytes(&self) -> usize {
        self.source.html.len()
            + self.dom.bytes()
            + self.composed.bytes()
            + self.dom.node_count() * size_of::<Computed>()
            + self.render.as_ref().map_or(0, |it| size_of_val(&it.live_ids[..]) + size_of_val(&it.boxes[..]))
    }
}

impl Tree for Page {
    #[inline]
    fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.composed.parent(node)
    }

    #[inline]
    fn first_child(&self, node: NodeId) -> Option<NodeId> {
        self.composed.first_child(node)
    }

    #[inline]
    fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.composed.next_sibling(node)
    }
}

impl Dom {
    /// The base URL of the tab's document, which is at `url`. <https://html.spec.whatwg.org/#document-base-url>
    pub fn base_url(&self, url: &Url) -> Url {
        self.base_url_of(Dom::DOCUMENT, url)
    }

    /// The same for any document.
    pub fn base_url_of(&self, document: NodeId, url: &Url) -> Url {
        let mut bases = self
            .subtree(document)
            .take_while(|_| self.may_have_base)
            .filter(|&node| self.is(node, &local_name!("base")));
        let href = bases.find_map(|base| self.attribute(base, &local_name!("href")));
        let base =
            href.and_then(|href| url.join(href).ok()).filter(|base| !matches!(base.scheme(), "data" | "javascript"));
        base.unwrap_or_else(|| url.clone())
    }
}
