//! What a document knows about itself, and the moving of nodes from one to another.

use html5ever::{LocalName, local_name};
use rustc_hash::FxHashMap;
use url::Url;

use super::{Change, DocumentMode, Dom, Flags, NodeId, Tree};

#[derive(Clone, Default)]
pub(super) struct Documents(FxHashMap<NodeId, Facts>);

#[derive(Clone, Default)]
struct Facts {
    content_type: Option<Box<str>>,
    url: Option<Url>,
    /// The element that the fragment of its address names.
    target: Option<NodeId>,
    /// The inert document that owns the contents of its templates.
    template_owner: Option<NodeId>,
    /// The autonomous custom elements that its window has defined, and whether each may have a shadow root.
    custom_names: FxHashMap<LocalName, bool>,
}

impl Dom {
    /// What the document was parsed as.
    pub fn content_type(&self, document: NodeId) -> &str {
        let by_mode = if self.mode(document) == DocumentMode::Xml { "application/xml" } else { "text/html" };
        self.documents.0.get(&document).and_then(|facts| facts.content_type.as_deref()).unwrap_or(by_mode)
    }

    /// See [`Dom::content_type`].
    pub fn set_content_type(&mut self, document: NodeId, content_type: &str) {
        self.documents.0.entry(document).or_default().content_type = Some(content_type.into());
    }

    /// The address of a document that has no window to know it.
    pub fn document_url(&self, document: NodeId) -> Option<&Url> {
        self.documents.0.get(&document)?.url.as_ref()
    }

    /// See [`Dom::document_url`].
    pub fn set_document_url(&mut self, document: NodeId, url: Url) {
        self.documents.0.entry(document).or_default().url = Some(url);
    }

    /// Notes which element, if any, a fragment of the document's address names.
    pub fn find_target(&mut self, document: NodeId, fragment: &str) {
        let by_id = (!fragment.is_empty()).then(|| self.element_by_id(document, fragment));
        let is_anchor = |&node: &NodeId| {
            self.is(node, &local_name!("a")) && self.attribute(node, &local_name!("name")) == Some(fragment)
        };
        let target = by_id.and_then(|by_id| by_id.or_else(|| self.subtree(document).find(is_anchor)));
        target.into_iter().for_each(|target| self.pin(target));
        let before = std::mem::replace(&mut self.documents.0.entry(document).or_default().target, target);
        self.version += u64::from(before != target);
    }

    /// Whether the element matches `:target`.
    pub fn is_target(&self, element: NodeId) -> bool {
        let facts = self.documents.0.get(&self.document_of(element));
        self.is_connected(element) && facts.is_some_and(|facts| facts.target == Some(element))
    }

    /// From now on the document's parser pauses to have elements of this name constructed.
    pub fn note_custom_name(&mut self, document: NodeId, name: LocalName, allows_shadow: bool) {
        self.documents.0.entry(document).or_default().custom_names.insert(name, allows_shadow);
    }

    /// `None` unless the element's name was noted for its document.
    pub(crate) fn definition_allows_shadow(&self, element: NodeId) -> Option<bool> {
        self.documents.0.get(&self.document_of(element))?.custom_names.get(self.tag(element)?).copied()
    }

    /// An empty document of the same kind.
    pub(super) fn clone_document(&mut self, document: NodeId) -> NodeId {
        let copy = self.create_document(self.mode(document));
        if let Some(Facts { content_type, url, .. }) = self.documents.0.get(&document) {
            let facts = Facts { content_type: content_type.clone(), url: url.clone(), ..Facts::default() };
            self.documents.0.insert(copy, facts);
        }
        copy
    }

    /// <https://html.spec.whatwg.org/#appropriate-template-contents-owner-document>
    pub(super) fn template_owner(&mut self, document: NodeId) -> NodeId {
        if let Some(owner) = self.documents.0.get(&document).and_then(|facts| facts.template_owner) {
            return owner;
        }
        let is_xml = self.mode(document) == DocumentMode::Xml;
        let owner = self.create_document(if is_xml { DocumentMode::Xml } else { DocumentMode::Standard });
        for own in [document, owner] {
            self.documents.0.entry(own).or_default().template_owner = Some(owner);
        }
        owner
    }

    /// <https://dom.spec.whatwg.org/#concept-node-adopt>
    pub fn adopt(&mut self, node: NodeId, document: NodeId) {
        if let Some((element, (name, _))) = self.owner_element(node).zip(self.attribute_parts(node)) {
            self.remove_attribute(element, &name.clone());
        }
        self.remove(node);
        self.change_document(node, document);
    }

    /// Hands over a subtree, with its shadow trees, attribute nodes and the contents of its templates.
    pub(super) fn change_document(&mut self, root: NodeId, document: NodeId) {
        let mut templates = Vec::new();
        let mut subtree = Some((root, document));
        while let Some((root, new)) = subtree {
            let old = self.document_of(root);
            let mut next = Some(root).filter(|_| old != new);
            while let Some(node) = next {
                self.node_mut(node).document = new;
                if self.node(node).flags.has(Flags::REACTIVE) && self.is_defined(node) {
                    self.record(|| Change::Adopted { element: node, old, new });
                }
                for attribute in self.attribute_nodes.get(&node).into_iter().flatten() {
                    self.nodes[attribute.index()].document = new;
                }
                templates.extend(self.template_contents(node));
                next = self.following_through_shadows(node, root);
            }
            subtree = templates.pop().map(|contents| (contents, self.template_owner(document)));
        }
    }
}
