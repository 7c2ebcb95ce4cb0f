//! Making nodes and changing what they hold.

use std::sync::Arc;

use html5ever::{LocalName, Prefix, QualName, local_name, ns};

use super::{
    Change, ControlState, Data, Doctype, DocumentMode, Dom, Flags, NodeId, ShadowInit, Span, StoredAttribute, Tree,
};
use crate::style::Viewport;

impl Dom {
    /// Makes a further document, such as `DOMParser` returns.
    pub fn create_document(&mut self, mode: DocumentMode) -> NodeId {
        let document = self.allocate(Data::Document(mode), Dom::DOCUMENT);
        let node = self.node_mut(document);
        node.document = document;
        node.flags.set(Flags::CONNECTED | Flags::PINNED, true);
        document
    }

    /// Makes an element that is in no tree yet.
    pub fn create_element(
        &mut self,
        document: NodeId,
        name: QualName,
        attributes: impl IntoIterator<Item = (QualName, impl AsRef<str>)>,
    ) -> NodeId {
        let attributes = self.store_attributes(attributes);
        self.create_element_with(document, name, attributes)
    }

    /// As [`Dom::create_element`], with no attributes.
    pub fn create_bare_element(&mut self, document: NodeId, name: QualName) -> NodeId {
        self.create_element_with(document, name, Span::default())
    }

    fn create_element_with(&mut self, document: NodeId, name: QualName, attributes: Span) -> NodeId {
        let is_html = name.ns == ns!(html);
        let is_template = is_html && name.local == local_name!("template");
        self.may_have_base |= name.local == local_name!("base");
        self.slots.are_in_use |= name.local == local_name!("slot");
        let is = self.attributes[attributes.range()].iter().find(|attribute| &*attribute.name.local == "is");
        let is = is.filter(|_| is_html).map(|attribute| LocalName::from(self.resolve(attribute.value)));
        let may_be_custom = is_html && is_custom_name(&name.local);
        let loads = matches!(
            name.local,
            local_name!("script")
                | local_name!("link")
                | local_name!("style")
                | local_name!("img")
                | local_name!("iframe")
                | local_name!("frame")
                | local_name!("base")
                | local_name!("meta")
                | local_name!("body")
                | local_name!("frameset")
        );
        let is_control = name.local == local_name!("input")
            || self.attributes[attributes.range()].iter().any(|own| own.name.local == local_name!("autofocus"));
        let has_nonce = self.attributes[attributes.range()].iter().any(|own| own.name.local == local_name!("nonce"));
        let element = self.allocate(Data::Element { name, attributes }, document);
        let flags = &mut self.node_mut(element).flags;
        flags.set(Flags::UNDEFINED, may_be_custom);
        flags.set(Flags::REACTIVE, may_be_custom || loads || is_control || has_nonce);
        if let Some(is) = is {
            self.set_is_value(element, is);
        }
        if is_template {
            let owner = self.template_owner(document);
            let contents = self.allocate(Data::Fragment { template: Some(element) }, owner);
            self.attached.insert(element, contents);
        }
        self.index_id(element);
        element
    }

    /// Makes a new element a customized built-in one, which waits for the definition of `name`.
    pub fn set_is_value(&mut self, element: NodeId, name: LocalName) {
        if self.tag(element).is_some() {
            self.node_mut(element).flags.set(Flags::UNDEFINED | Flags::REACTIVE, true);
            self.is_values.insert(element, name);
        }
    }

    /// For an element that a constructor made, which could not know its prefix.
    pub fn set_prefix(&mut self, element: NodeId, prefix: Option<Prefix>) {
        if let Data::Element { name, .. } = &mut self.node_mut(element).data {
            name.prefix = prefix;
        }
    }

    /// Makes a text node.
    pub fn create_text(&mut self, document: NodeId, text: &str) -> NodeId {
        let span = self.store(text);
        self.allocate(Data::Text(span), document)
    }

    /// Makes a CDATA section.
    pub fn create_cdata(&mut self, document: NodeId, text: &str) -> NodeId {
        let span = self.store(text);
        self.allocate(Data::Section(span), document)
    }

    /// Makes a comment.
    pub fn create_comment(&mut self, document: NodeId, text: &str) -> NodeId {
        let span = self.store(text);
        self.allocate(Data::Comment(span), document)
    }

    /// Makes a processing instruction.
    pub fn create_instruction(&mut self, document: NodeId, target: &str, text: &str) -> NodeId {
        let data = self.store(text);
        self.allocate(Data::Instruction { target: target.into(), data }, document)
    }

    /// Makes a doctype.
    pub fn create_doctype(&mut self, document: NodeId, doctype: Doctype) -> NodeId {
        self.allocate(Data::Doctype(Box::new(doctype)), document)
    }

    /// Makes an empty fragment.
    pub fn create_fragment(&mut self, document: NodeId) -> NodeId {
        self.allocate(Data::Fragment { template: None }, document)
    }

    /// Gives `host` a shadow root, unless it has one or is not an element that may.
    pub fn attach_shadow(&mut self, host: NodeId, init: ShadowInit) -> Option<NodeId> {
        if !self.tag(host).is_some_and(may_host_shadow) || self.shadow_root(host).is_some() {
            return None;
        }
        Some(self.attach_root(host, init))
    }

    /// The size of the window that shows the tree.
    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Changes what media queries are asked about.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.viewport = viewport;
        (self.version, self.sheets_version) = (self.version + 1, self.sheets_version + 1);
    }

    /// Gives a frame element the root that stands for its document in a snapshot.
    pub(crate) fn attach_frame_root(&mut self, element: NodeId) -> Option<NodeId> {
        (self.is_frame(element) && self.shadow_root(element).is_none())
            .then(|| self.attach_root(element, ShadowInit::default()))
    }

    /// All such roots.
    pub fn frame_roots(&self) -> impl Iterator<Item = NodeId> {
        self.attached.iter().filter(|&(&host, _)| self.is_frame(host)).map(|(_, &root)| root)
    }

    fn attach_root(&mut self, host: NodeId, init: ShadowInit) -> NodeId {
        let root = self.allocate(Data::ShadowRoot { host, init }, self.document_of(host));
        let is_connected = self.is_connected(host);
        self.node_mut(root).flags.set(Flags::CONNECTED, is_connected);
        self.node_mut(host).flags.set(Flags::SHADOW_HOST, true);
        self.attached.insert(host, root);
        root
    }

    /// Empties a declarative shadow root and hands it to a script, which may happen once.
    pub fn claim_shadow(&mut self, host: NodeId, closed: bool) -> Option<NodeId> {
        let root = self.shadow_root(host)?;
        match &mut self.node_mut(root).data {
            Data::ShadowRoot { init, .. } if init.declarative && init.closed == closed => init.declarative = false,
            _ => return None,
        }
        self.replace_all(root, None);
        Some(root)
    }

    /// Sets the attribute with this namespace and local name.
    pub fn set_attribute(&mut self, element: NodeId, name: QualName, value: &str) {
        let watch = self.watch_attribute(element, &name);
        let (range, value) = (self.attribute_range(element), self.store(value));
        let old = if let Some(index) = self.attribute_index(element, &name) {
            Some(std::mem::replace(&mut self.attributes[index].value, value))
        } else {
            // An element's attributes lie together, so they move to the end of the buffer to gain one.
            if range.end != self.attributes.len() {
                self.attributes.extend_from_within(range.clone());
            }
            self.attributes.push(StoredAttribute { name: name.clone(), value });
            let end = self.attributes.len();
            self.set_attribute_span(element, Span::new(end - range.len() - 1..end));
            None
        };
        if matches!(name.local, local_name!("id") | local_name!("name")) {
            self.index_id(element);
        }
        self.signal_slot_changes(watch);
        self.note_sheet_change(element);
        let steering = Dom::steers_controls(&name).then(|| name.local.clone());
        self.record(|| Change::Attribute { element, name, old, new: Some(value) });
        steering.into_iter().for_each(|name| self.follow_attribute(element, &name, old));
    }

    /// Removes the attribute with this namespace and local name, if there is one.
    pub fn remove_attribute(&mut self, element: NodeId, name: &QualName) {
        let Some(index) = self.attribute_index(element, name) else { return };
        let (range, watch) = (self.attribute_range(element), self.watch_attribute(element, name));
        self.release_attribute_node(element, name);
        let StoredAttribute { name, value } = self.attributes[index].clone();
        self.attributes[index..range.end].rotate_left(1);
        self.set_attribute_span(element, Span::new(range.start..range.end - 1));
        self.signal_slot_changes(watch);
        self.note_sheet_change(element);
        let steering = Dom::steers_controls(&name).then(|| name.local.clone());
        self.record(|| Change::Attribute { element, name, old: Some(value), new: None });
        steering.into_iter().for_each(|name| self.follow_attribute(element, &name, Some(value)));
    }

    pub(super) fn attribute_index(&self, element: NodeId, name: &QualName) -> Option<usize> {
        self.attribute_range(element).find(|&index| {
            let own = &self.attributes[index].name;
            own.local == name.local && own.ns == name.ns
        })
    }

    /// Adds text before `next` as the parser does: to the text node that is there, or as a new one.
    pub(crate) fn insert_text(&mut self, parent: NodeId, next: Option<NodeId>, text: &str) {
        /// Copying longer text to join it could be made quadratic, and a second node reads the same.
        const LONGEST_MOVED: usize = 1024;
        if let Some(node) = self.child_before(parent, next)
            && let Data::Text(old) = self.node(node).data
            && (self.is_last(old) || old.range().len() <= LONGEST_MOVED)
        {
            let new = self.extended(old, text);
            return self.set_data_span(node, new);
        }
        let node = self.create_text(self.document_of(parent), text);
        self.insert(parent, node, next);
    }

    /// <https://dom.spec.whatwg.org/#concept-node-clone>
    pub fn clone_node(&mut self, node: NodeId, document: NodeId, deep: bool) -> NodeId {
        let copy = self.clone_one(node, document);
        let mut pending = Vec::from_iter(self.clone_shadow(node, copy));
        if deep {
            pending.push((node, copy));
        }
        while let Some((source, target)) = pending.pop() {
            pending.extend(self.template_contents(source).zip(self.template_contents(target)));
            let mut next = self.first_child(source);
            while let Some(child) = next {
                let child_copy = self.clone_one(child, self.document_of(target));
                self.link(target, child_copy, None);
                let is_connected = self.is_connected(target);
                self.node_mut(child_copy).flags.set(Flags::CONNECTED, is_connected);
                pending.extend(self.clone_shadow(child, child_copy));
                pending.push((child, child_copy));
                next = self.next_sibling(child);
            }
        }
        copy
    }

    fn clone_one(&mut self, node: NodeId, document: NodeId) -> NodeId {
        let copy = match self.node(node).data.clone() {
            Data::Document(_) => self.clone_document(node),
            Data::Attribute(_) => self.clone_attribute(node, document),
            Data::Fragment { .. } | Data::ShadowRoot { .. } => self.create_fragment(document),
            Data::Element { name, attributes } => {
                let start = self.attributes.len();
                self.attributes.extend_from_within(attributes.range());
                let copy = self.create_element_with(document, name, Span::new(start..self.attributes.len()));
                self.is_value(node).cloned().into_iter().for_each(|is| self.set_is_value(copy, is));
                copy
            }
            data => self.allocate(data, document),
        };
        if self.has_started(node) {
            self.set_started(copy, true);
        }
        if let Some(state) = self.controls.get(&node).map(ControlState::for_clone) {
            self.controls.insert(copy, state);
        }
        copy
    }

    fn clone_shadow(&mut self, host: NodeId, copy: NodeId) -> Option<(NodeId, NodeId)> {
        let root = self.shadow_root(host)?;
        let init = self.shadow_init(root).filter(|init| init.clonable)?;
        Some((root, self.attach_shadow(copy, init)?))
    }

    /// See [`Dom::has_started`].
    pub fn set_started(&mut self, script: NodeId, has_started: bool) {
        self.node_mut(script).flags.set(Flags::STARTED, has_started);
    }

    /// Notes that an element has become a custom element.
    pub fn mark_defined(&mut self, element: NodeId) {
        let flags = &mut self.node_mut(element).flags;
        flags.set(Flags::UNDEFINED, false);
        flags.set(Flags::REACTIVE, true);
        self.version += 1;
    }

    /// See [`Dom::control_state`].
    pub fn control_state_mut(&mut self, control: NodeId) -> &mut ControlState {
        self.version += 1;
        self.controls.entry(control).or_default()
    }

    /// See [`Dom::scripted_sheets`].
    pub fn set_scripted_sheets(&mut self, owner: NodeId, sheets: Option<Vec<Arc<str>>>) {
        self.version += 1;
        self.sheets_version += 1;
        match sheets {
            Some(sheets) => self.scripted_sheets.insert(owner, sheets),
            None => self.scripted_sheets.remove(&owner),
        };
    }

    /// Does nothing to a node that is no document.
    pub fn set_mode(&mut self, document: NodeId, mode: DocumentMode) {
        if let Data::Document(own) = &mut self.node_mut(document).data {
            *own = mode;
        }
    }
}

/// <https://dom.spec.whatwg.org/#valid-shadow-host-name>
fn may_host_shadow(tag: &LocalName) -> bool {
    const BUILT_IN: &str = "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span";
    is_custom_name(tag) || BUILT_IN.split(' ').any(|name| name == &**tag)
}

/// <https://html.spec.whatwg.org/#valid-custom-element-name>
#[inline]
pub fn is_custom_name(name: &str) -> bool {
    const RESERVED: &str = "annotation-xml color-profile font-face font-face-format font-face-name font-face-src \
        font-face-uri missing-glyph";
    let is_banned = |own: u8| own.is_ascii_uppercase() || own.is_ascii_whitespace() || matches!(own, b'/' | b'>' | 0);
    name.contains('-')
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && !name.bytes().any(is_banned)
        && RESERVED.split(' ').all(|reserved| reserved != name)
}
