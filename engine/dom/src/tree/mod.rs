//! The arena that holds every node of a tab, and the ways to read it.

mod attribute_nodes;
mod change;
mod child_lists;
mod composed;
mod documents;
mod edit;
mod frames;
mod ids;
mod mutation;
mod node;
mod range;
mod slots;
mod storage;
mod text;
mod tracked;
mod walk;

use std::sync::Arc;

pub use change::{Change, ChildChange, Effects};
pub use child_lists::ChildKind;
pub use composed::Composed;
pub use edit::is_custom_name;
use html5ever::{LocalName, QualName, local_name, ns};
pub use mutation::MutationError;
pub(crate) use node::{Data, Flags, Node};
pub use node::{Doctype, DocumentMode, LiveId, NodeId, NodeKind, ShadowInit};
pub use range::{Fate, Point, Range};
use rustc_hash::FxHashMap;
pub use storage::Span;
pub(crate) use storage::StoredAttribute;
pub use tracked::{Cursor, Tracked};
pub use walk::{Edge, Tree, Walk};

pub use crate::forms::ControlState;
use crate::style::Viewport;

/// All the nodes of one tab, in three flat buffers: nodes, attributes and text.
///
/// A [`NodeId`] is only meaningful in the `Dom` that made it.
#[derive(Clone)]
pub struct Dom {
    nodes: Vec<Node>,
    attributes: Vec<StoredAttribute>,
    text: String,
    /// Slots of reclaimed nodes.
    free: Vec<NodeId>,
    /// The size of the buffers when they were last compacted.
    compacted_bytes: usize,
    /// A host's shadow root, or a template's contents.
    attached: FxHashMap<NodeId, NodeId>,
    documents: documents::Documents,
    slots: slots::Slots,
    trackers: tracked::Trackers,
    /// For each element, those of its attributes that scripts have asked for as nodes.
    attribute_nodes: FxHashMap<NodeId, Vec<NodeId>>,
    /// The custom element that each customized built-in element was made to be.
    is_values: FxHashMap<NodeId, LocalName>,
    controls: FxHashMap<NodeId, ControlState>,
    /// Controls that the parser gave to a form that they are not inside, as in `<table><form><tr>`.
    pub(crate) stray_controls: FxHashMap<NodeId, NodeId>,
    scripted_sheets: FxHashMap<NodeId, Vec<Arc<str>>>,
    /// Set if a browser has computed the style. An element's declarations here stand for all that sheets say of it.
    pub(crate) measured_styles: Option<FxHashMap<NodeId, Arc<str>>>,
    viewport: Viewport,
    frames: frames::Frames,
    child_lists: child_lists::ChildLists,
    ids: Option<ids::IdIndex>,
    journal: Option<Vec<Change>>,
    version: u64,
    structure_version: u64,
    content_version: u64,
    sheets_version: u64,
    /// Whether a `base` element was ever made. Most documents have none to search for.
    pub(crate) may_have_base: bool,
    /// The element that has the focus.
    pub focused: Option<NodeId>,
    /// The element that the pointer is over.
    pub hovered: Option<NodeId>,
}

impl Default for Dom {
    fn default() -> Self {
        let mut document = Node::new(Data::Document(DocumentMode::Standard), Dom::DOCUMENT);
        document.flags.set(Flags::CONNECTED, true);
        Dom {
            nodes: vec![document],
            attributes: Vec::new(),
            text: String::new(),
            free: Vec::new(),
            compacted_bytes: 0,
            attached: FxHashMap::default(),
            documents: documents::Documents::default(),
            slots: slots::Slots::default(),
            trackers: tracked::Trackers::default(),
            attribute_nodes: FxHashMap::default(),
            is_values: FxHashMap::default(),
            controls: FxHashMap::default(),
            stray_controls: FxHashMap::default(),
            scripted_sheets: FxHashMap::default(),
            measured_styles: None,
            viewport: Viewport::default(),
            frames: frames::Frames::default(),
            child_lists: FxHashMap::default(),
            ids: None,
            journal: None,
            version: 0,
            structure_version: 0,
            content_version: 0,
            sheets_version: 0,
            may_have_base: false,
            focused: None,
            hovered: None,
        }
    }
}

impl Tree for Dom {
    #[inline]
    fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).parent
    }

    #[inline]
    fn first_child(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).first_child
    }

    #[inline]
    fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).next_sibling
    }
}

impl Dom {
    /// The tab's own document.
    pub const DOCUMENT: NodeId = NodeId::from_index(0);

    /// One more than the highest [`NodeId::index`], for sizing tables by node.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Rises with every mutation, so that what is derived from the tree can be cached.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Rises when any node gains or loses children.
    pub fn structure_version(&self) -> u64 {
        self.structure_version
    }

    /// Rises when connected nodes or their text change. Attributes do not count.
    pub fn content_version(&self) -> u64 {
        self.content_version
    }

    /// Rises when a style sheet may have come, gone or changed.
    pub fn sheets_version(&self) -> u64 {
        self.sheets_version
    }

    /// The last of the node's children.
    #[inline]
    pub fn last_child(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).last_child
    }

    /// The child of the same parent that comes just before the node.
    #[inline]
    pub fn previous_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).previous_sibling
    }

    /// What sort of node it is.
    #[inline]
    pub fn kind(&self, node: NodeId) -> NodeKind {
        self.node(node).data.kind()
    }

    /// Whether the node is an element.
    #[inline]
    pub fn is_element(&self, node: NodeId) -> bool {
        matches!(self.node(node).data, Data::Element { .. })
    }

    /// An element's name.
    #[inline]
    pub fn name(&self, node: NodeId) -> Option<&QualName> {
        match &self.node(node).data {
            Data::Element { name, .. } => Some(name),
            _ => None,
        }
    }

    /// An HTML element's local name, to match against `local_name!`.
    #[inline]
    pub fn tag(&self, node: NodeId) -> Option<&LocalName> {
        self.name(node).filter(|name| name.ns == ns!(html)).map(|name| &name.local)
    }

    /// Whether the node is the HTML element `tag`.
    #[inline]
    pub fn is(&self, node: NodeId, tag: &LocalName) -> bool {
        self.tag(node) == Some(tag)
    }

    /// Whether the node is a script element of HTML or SVG.
    #[inline]
    pub fn is_script(&self, node: NodeId) -> bool {
        self.name(node)
            .is_some_and(|name| name.local == local_name!("script") && matches!(name.ns, ns!(html) | ns!(svg)))
    }

    /// An element's attributes in order; none for other nodes.
    #[inline]
    pub fn attributes(&self, node: NodeId) -> impl ExactSizeIterator<Item = (&QualName, &str)> {
        self.stored_attributes(node).iter().map(|attribute| (&attribute.name, self.resolve(attribute.value)))
    }

    /// The value of an attribute that has no namespace.
    #[inline]
    pub fn attribute(&self, node: NodeId, name: &LocalName) -> Option<&str> {
        let attributes = self.stored_attributes(node);
        let found = attributes.iter().find(|attribute| attribute.name.local == *name && attribute.name.ns == ns!())?;
        Some(self.resolve(found.value))
    }

    /// As [`Dom::attribute`], for names that `local_name!` does not know.
    pub fn attribute_named(&self, node: NodeId, name: &str) -> Option<&str> {
        self.attributes(node).find(|(own, _)| &*own.local == name && own.ns == ns!()).map(|(_, value)| value)
    }

    /// Whether the element has an attribute of this name with no namespace.
    #[inline]
    pub fn has_attribute(&self, node: NodeId, name: &LocalName) -> bool {
        self.attribute(node, name).is_some()
    }

    /// The words of the `class` attribute.
    pub fn classes(&self, node: NodeId) -> impl Iterator<Item = &str> {
        self.attribute(node, &local_name!("class")).unwrap_or_default().split_ascii_whitespace()
    }

    /// The text of a text node.
    #[inline]
    pub fn text(&self, node: NodeId) -> Option<&str> {
        match self.node(node).data {
            Data::Text(span) | Data::Section(span) => Some(self.resolve(span)),
            _ => None,
        }
    }

    /// The data of a text node, comment or processing instruction.
    pub fn data(&self, node: NodeId) -> Option<&str> {
        self.node(node).data.span().map(|span| self.resolve(span))
    }

    /// The text of all the text nodes at or under `node`, hidden or not.
    pub fn text_content(&self, node: NodeId) -> String {
        self.subtree(node).filter_map(|node| self.text(node)).collect()
    }

    /// The text of the node's own text children, which is what a script or style element holds.
    pub fn child_text(&self, node: NodeId) -> String {
        self.children(node).filter_map(|child| self.text(child)).collect()
    }

    /// A doctype's name and identifiers.
    pub fn doctype(&self, node: NodeId) -> Option<&Doctype> {
        match &self.node(node).data {
            Data::Doctype(doctype) => Some(doctype),
            _ => None,
        }
    }

    /// A processing instruction's target.
    pub fn instruction_target(&self, node: NodeId) -> Option<&str> {
        match &self.node(node).data {
            Data::Instruction { target, .. } => Some(target),
            _ => None,
        }
    }

    /// The document that the node belongs to; for a document, itself.
    #[inline]
    pub fn document_of(&self, node: NodeId) -> NodeId {
        self.node(node).document
    }

    /// The mode of the node's document.
    pub fn mode(&self, node: NodeId) -> DocumentMode {
        match self.node(self.document_of(node)).data {
            Data::Document(mode) => mode,
            _ => DocumentMode::Standard,
        }
    }

    /// Whether the node is in a document, directly or through shadow hosts.
    #[inline]
    pub fn is_connected(&self, node: NodeId) -> bool {
        self.node(node).flags.has(Flags::CONNECTED)
    }

    /// False for a custom element that has not been upgraded.
    pub fn is_defined(&self, node: NodeId) -> bool {
        !self.node(node).flags.has(Flags::UNDEFINED)
    }

    /// <https://dom.spec.whatwg.org/#concept-element-is-value>
    pub fn is_value(&self, element: NodeId) -> Option<&LocalName> {
        self.is_values.get(&element)
    }

    /// Whether a script element has had its one chance to run.
    pub fn has_started(&self, script: NodeId) -> bool {
        self.node(script).flags.has(Flags::STARTED)
    }

    /// The top of the node's own tree. It does not cross shadow roots.
    pub fn root(&self, node: NodeId) -> NodeId {
        self.ancestors(node).last().unwrap_or(node)
    }

    /// An element's shadow root, open or closed.
    #[inline]
    pub fn shadow_root(&self, host: NodeId) -> Option<NodeId> {
        self.node(host).flags.has(Flags::SHADOW_HOST).then(|| self.attached.get(&host).copied())?
    }

    /// The element that a shadow root is attached to.
    #[inline]
    pub fn host(&self, root: NodeId) -> Option<NodeId> {
        match self.node(root).data {
            Data::ShadowRoot { host, .. } => Some(host),
            _ => None,
        }
    }

    /// How a shadow root was attached.
    pub fn shadow_init(&self, root: NodeId) -> Option<ShadowInit> {
        match self.node(root).data {
            Data::ShadowRoot { init, .. } => Some(init),
            _ => None,
        }
    }

    /// The fragment that holds a template's contents.
    pub fn template_contents(&self, template: NodeId) -> Option<NodeId> {
        self.is(template, &local_name!("template")).then(|| self.attached.get(&template).copied())?
    }

    /// The node's parent, or a shadow root's host.
    #[inline]
    pub fn parent_or_host(&self, node: NodeId) -> Option<NodeId> {
        self.parent(node).or_else(|| self.host(node))
    }

    /// The children that are elements.
    pub fn child_elements(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.children(node).filter(|&child| self.is_element(child))
    }

    /// A document's root element.
    pub fn document_element(&self, document: NodeId) -> Option<NodeId> {
        self.child_elements(document).next()
    }

    /// A document's `head`.
    pub fn head(&self, document: NodeId) -> Option<NodeId> {
        self.children(self.document_element(document)?).find(|&child| self.is(child, &local_name!("head")))
    }

    /// A document's `body` or `frameset`.
    pub fn body(&self, document: NodeId) -> Option<NodeId> {
        self.children(self.document_element(document)?)
            .find(|&child| matches!(self.tag(child), Some(&local_name!("body") | &local_name!("frameset"))))
    }

    /// A document's title, with its white space collapsed.
    pub fn title(&self, document: NodeId) -> String {
        let title = self.subtree(document).find(|&node| self.is(node, &local_name!("title")));
        let text = title.map(|title| self.child_text(title)).unwrap_or_default();
        text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// What scripts or the user have set on a form control, over and above its attributes.
    pub fn control_state(&self, control: NodeId) -> Option<&ControlState> {
        self.controls.get(&control)
    }

    /// Style sheets that exist only through the CSS object model. For a `style` or `link` element they replace its
    /// own; for a document or shadow root they are its adopted sheets.
    pub fn scripted_sheets(&self, owner: NodeId) -> Option<&[Arc<str>]> {
        self.scripted_sheets.get(&owner).map(Vec::as_slice)
    }

    #[inline]
    pub(crate) fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }

    #[inline]
    fn node_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.index()]
    }
}
