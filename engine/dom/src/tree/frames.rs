//! The documents that frames show.
//!
//! In a live tab each is a document of its own in the tab's tree. In a snapshot it becomes a shadow root on the frame's
//! element, which keeps its styles, ids and forms apart and shows it in the element's place.

use html5ever::local_name;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::{Dom, NodeId};

#[derive(Clone, Default)]
pub(super) struct Frames {
    documents: FxHashMap<NodeId, NodeId>,
    /// For each document: its element, and what its relative addresses start from unless it has a `base`.
    places: FxHashMap<NodeId, (NodeId, Url)>,
    error_pages: FxHashSet<NodeId>,
}

impl Dom {
    /// Whether the node is an `iframe` or a `frame`.
    #[inline]
    pub fn is_frame(&self, node: NodeId) -> bool {
        matches!(self.tag(node), Some(&local_name!("iframe") | &local_name!("frame")))
    }

    /// Shows a document in a frame element, with its fallback base URL, or shows none.
    pub fn set_content_document(&mut self, element: NodeId, content: Option<(NodeId, Url)>) {
        self.version += 1;
        if let Some(before) = self.frames.documents.remove(&element) {
            self.frames.places.remove(&before);
        }
        if let Some((document, url)) = content {
            self.frames.documents.insert(element, document);
            self.frames.places.insert(document, (element, url));
        }
    }

    /// The document that a live tab shows in this element.
    #[inline]
    pub fn content_document(&self, element: NodeId) -> Option<NodeId> {
        if self.frames.documents.is_empty() { None } else { self.frames.documents.get(&element).copied() }
    }

    /// Notes that what a frame element now shows came with an error status.
    pub fn mark_error_page(&mut self, element: NodeId) {
        self.frames.error_pages.extend(self.content_document(element));
    }

    /// Whether a snapshot leaves the node out. A frame's error page is not the page's text, nor its metadata the page's.
    pub(crate) fn is_private_to_frame(&self, node: NodeId) -> bool {
        let is_metadata = || match self.tag(node) {
            Some(&local_name!("link")) => !self
                .attribute(node, &local_name!("rel"))
                .is_some_and(|rel| rel.to_ascii_lowercase().contains("stylesheet")),
            tag => matches!(
                tag,
                Some(&local_name!("base") | &local_name!("meta") | &local_name!("script") | &local_name!("title"))
            ),
        };
        self.frames.places.contains_key(&self.document_of(node))
            && (self.frames.error_pages.contains(&node) || is_metadata())
    }

    /// The element that a live tab shows this document in.
    pub fn frame_element(&self, document: NodeId) -> Option<NodeId> {
        self.frames.places.get(&document).map(|&(element, _)| element)
    }

    /// The tab's own document, and then those of its frames.
    pub fn shown_documents(&self) -> impl Iterator<Item = NodeId> {
        [Dom::DOCUMENT].into_iter().chain(self.frames.places.keys().copied())
    }

    /// Whether the tab or one of its frames shows this document.
    pub fn has_window(&self, document: NodeId) -> bool {
        document == Dom::DOCUMENT || self.frames.places.contains_key(&document)
    }

    /// The base URL of a frame's document.
    pub fn frame_base_url(&self, document: NodeId) -> Option<Url> {
        self.frames.places.get(&document).map(|(_, url)| self.base_url_of(document, url))
    }

    /// In a snapshot: whether the node stands for a frame's document.
    pub fn is_frame_root(&self, node: NodeId) -> bool {
        self.host(node).is_some_and(|host| self.is_frame(host))
    }
}
