//! Attributes as nodes. One is made only when a script asks for it, and reads its value from its element.

use html5ever::QualName;

use super::{Data, Dom, NodeId};

#[derive(Clone)]
pub(crate) struct AttributeNode {
    name: QualName,
    /// What it is worth while it has no element.
    value: String,
    element: Option<NodeId>,
}

impl Dom {
    /// Makes an attribute that no element has.
    pub fn create_attribute(&mut self, document: NodeId, name: QualName, value: &str) -> NodeId {
        let attribute = AttributeNode { name, value: value.to_owned(), element: None };
        self.allocate(Data::Attribute(Box::new(attribute)), document)
    }

    pub(super) fn clone_attribute(&mut self, node: NodeId, document: NodeId) -> NodeId {
        let parts = self.attribute_parts(node).map(|(name, value)| (name.clone(), value.to_owned()));
        parts.map_or(node, |(name, value)| self.create_attribute(document, name, &value))
    }

    /// The node for the element's attribute with this namespace and local name.
    pub fn attribute_node(&mut self, element: NodeId, name: &QualName) -> Option<NodeId> {
        let name = self.attributes[self.attribute_index(element, name)?].name.clone();
        if let Some(known) = self.known_attribute_node(element, &name) {
            return Some(known);
        }
        let node = self.create_attribute(self.document_of(element), name, "");
        self.give_attribute_node(element, node);
        Some(node)
    }

    /// An attribute node's name and value.
    pub fn attribute_parts(&self, node: NodeId) -> Option<(&QualName, &str)> {
        let Data::Attribute(own) = &self.node(node).data else { return None };
        let index = own.element.and_then(|element| self.attribute_index(element, &own.name));
        Some((&own.name, index.map_or(&own.value, |index| self.resolve(self.attributes[index].value))))
    }

    /// The element that has this attribute node.
    pub fn owner_element(&self, node: NodeId) -> Option<NodeId> {
        if let Data::Attribute(own) = &self.node(node).data { own.element } else { None }
    }

    /// Changes an attribute node, and so its element.
    pub fn set_attribute_value(&mut self, node: NodeId, value: &str) {
        let Data::Attribute(own) = &mut self.node_mut(node).data else { return };
        match (own.element, own.name.clone()) {
            (Some(element), name) => self.set_attribute(element, name, value),
            (None, _) => value.clone_into(&mut own.value),
        }
    }

    /// Gives the element an attribute node that has none, and returns the node that it replaces.
    pub fn set_attribute_node(&mut self, element: NodeId, node: NodeId) -> Option<NodeId> {
        let (name, value) = self.attribute_parts(node).map(|(name, value)| (name.clone(), value.to_owned()))?;
        let old = self.attribute_node(element, &name);
        self.release_attribute_node(element, &name);
        if let Some(index) = self.attribute_index(element, &name) {
            self.attributes[index].name = name.clone();
        }
        self.give_attribute_node(element, node);
        self.set_attribute(element, name, &value);
        old
    }

    fn known_attribute_node(&self, element: NodeId, name: &QualName) -> Option<NodeId> {
        let is_named = |&node: &NodeId| matches!(&self.node(node).data, Data::Attribute(own) if own.name.expanded() == name.expanded());
        self.attribute_nodes.get(&element)?.iter().copied().find(is_named)
    }

    fn give_attribute_node(&mut self, element: NodeId, node: NodeId) {
        self.pin(element);
        self.attribute_nodes.entry(element).or_default().push(node);
        self.node_mut(node).document = self.document_of(element);
        if let Data::Attribute(own) = &mut self.node_mut(node).data {
            own.element = Some(element);
        }
    }

    /// Call before the attribute is removed. Its node keeps the last value.
    pub(super) fn release_attribute_node(&mut self, element: NodeId, name: &QualName) {
        let Some(node) = self.known_attribute_node(element, name) else { return };
        let value = self.attribute_parts(node).map(|(_, value)| value.to_owned()).unwrap_or_default();
        self.attribute_nodes.entry(element).or_default().retain(|&own| own != node);
        if let Data::Attribute(own) = &mut self.node_mut(node).data {
            (own.value, own.element) = (value, None);
        }
    }
}
