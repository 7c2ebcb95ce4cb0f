//! Carries out html5ever's tree operations on a [`Dom`].

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use html5ever::interface::ElemName;
use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, LocalName, Namespace, QualName, local_name, ns};
use rustc_hash::FxHashMap;

use super::MAX_ATTRIBUTES;
use crate::{Doctype, DocumentMode, Dom, NodeId, ShadowInit, Tree};

static NO_NAME: QualName = QualName { prefix: None, ns: ns!(), local: local_name!("") };

pub(super) struct Sink {
    pub dom: Rc<RefCell<Dom>>,
    /// A document, or the fragment that stands in for one.
    root: NodeId,
    document: NodeId,
    elements_made: Cell<usize>,
    /// The SVG script that was made last.
    pub svg_script: Cell<Option<NodeId>>,
    /// The shadow root that each `<template shadowrootmode>` fills.
    shadow_templates: RefCell<FxHashMap<NodeId, NodeId>>,
    pub attaches_shadows: Cell<bool>,
    pub withheld: Cell<Option<Withheld>>,
    /// The element that each stand-in gave way to. The builder goes on naming the stand-in.
    constructed: RefCell<FxHashMap<NodeId, NodeId>>,
}

/// A custom element's start tag, which waits for the page's constructor to make the element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Withheld {
    /// An element with the tag's name and attributes.
    pub stand_in: NodeId,
    parent: NodeId,
    next: Option<NodeId>,
}

impl Withheld {
    /// Gives `element` the tag's attributes.
    pub fn copy_attributes(&self, dom: &mut Dom, element: NodeId) {
        let attributes: Vec<_> =
            dom.attributes(self.stand_in).map(|(name, value)| (name.clone(), value.to_owned())).collect();
        attributes.into_iter().for_each(|(name, value)| dom.set_attribute(element, name, &value));
    }
}

impl Sink {
    pub fn new(dom: Rc<RefCell<Dom>>, root: NodeId) -> Sink {
        let (document, attaches_shadows) = (dom.borrow().document_of(root), dom.borrow().has_window(root).into());
        let (elements_made, svg_script, shadow_templates, withheld, constructed) = Default::default();
        Sink {
            dom,
            root,
            document,
            elements_made,
            svg_script,
            shadow_templates,
            attaches_shadows,
            withheld,
            constructed,
        }
    }

    /// Puts an element, or else the stand-in, where the withheld tag belongs.
    pub fn place(&self, element: Option<NodeId>) {
        let Some(Withheld { stand_in, parent, next }) = self.withheld.take() else { return };
        let (mut dom, element) = (self.dom.borrow_mut(), element.unwrap_or(stand_in));
        dom.pin(stand_in);
        self.constructed.borrow_mut().insert(stand_in, element);
        let next = next.filter(|&next| dom.parent(next) == Some(parent));
        // The constructor may have put it where it cannot be taken from.
        let _ = dom.insert_before(parent, element, next);
    }

    #[inline]
    fn real(&self, node: NodeId) -> NodeId {
        self.constructed.borrow().get(&node).copied().unwrap_or(node)
    }

    #[inline]
    fn must_withhold(&self, dom: &Dom, node: NodeId, parent: NodeId) -> bool {
        !dom.is_defined(node)
            && dom.definition_allows_shadow(node).is_some()
            && (dom.parent(node), self.withheld.get()) == (None, None)
            && dom.document_of(parent) == self.root
    }

    pub fn elements_made(&self) -> usize {
        self.elements_made.get()
    }

    #[inline]
    fn insert(&self, parent: NodeId, child: NodeOrText<NodeId>, next: Option<NodeId>) {
        let (mut dom, parent) = (self.dom.borrow_mut(), self.real(parent));
        match child {
            NodeOrText::AppendText(text) => dom.insert_text(parent, next, &text),
            // Scripts may have rearranged the elements that the builder still holds open.
            NodeOrText::AppendNode(node) if next == Some(node) || dom.would_cycle(parent, node) => {}
            NodeOrText::AppendNode(stand_in) if self.must_withhold(&dom, stand_in, parent) => {
                self.withheld.set(Some(Withheld { stand_in, parent, next }));
            }
            NodeOrText::AppendNode(node) => dom.insert(parent, node, next),
        }
    }
}

#[derive(Debug)]
pub(super) struct Name<'a>(Ref<'a, QualName>);

impl ElemName for Name<'_> {
    #[inline]
    fn ns(&self) -> &Namespace {
        &self.0.ns
    }

    #[inline]
    fn local_name(&self) -> &LocalName {
        &self.0.local
    }
}

impl TreeSink for Sink {
    type Handle = NodeId;
    type Output = ();
    type ElemName<'a> = Name<'a>;

    fn finish(self) {}

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> NodeId {
        self.root
    }

    #[inline]
    fn elem_name<'a>(&'a self, target: &'a NodeId) -> Name<'a> {
        Name(Ref::map(self.dom.borrow(), |dom| dom.name(*target).unwrap_or(&NO_NAME)))
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> NodeId {
        self.elements_made.update(|made| made + 1);
        let attributes = attributes.into_iter().map(|attribute| (attribute.name, attribute.value));
        let is_svg_script = name.local == local_name!("script") && name.ns == ns!(svg);
        let element = self.dom.borrow_mut().create_element(self.document, name, attributes);
        if is_svg_script {
            // It may run only if its own end tag closes it.
            self.dom.borrow_mut().set_started(element, true);
            self.svg_script.set(Some(element));
        }
        element
    }

    fn create_comment(&self, text: StrTendril) -> NodeId {
        self.dom.borrow_mut().create_comment(self.document, &text)
    }

    fn create_pi(&self, target: StrTendril, data: StrTendril) -> NodeId {
        self.dom.borrow_mut().create_instruction(self.document, &target, &data)
    }

    fn append(&self, parent: &NodeId, child: NodeOrText<NodeId>) {
        self.insert(*parent, child, None);
    }

    fn append_before_sibling(&self, sibling: &NodeId, child: NodeOrText<NodeId>) {
        let parent = self.dom.borrow().parent(*sibling);
        if let Some(parent) = parent {
            self.insert(parent, child, Some(*sibling));
        }
    }

    fn append_based_on_parent_node(&self, element: &NodeId, previous: &NodeId, child: NodeOrText<NodeId>) {
        let has_parent = self.dom.borrow().parent(*element).is_some();
        if has_parent { self.append_before_sibling(element, child) } else { self.append(previous, child) }
    }

    fn append_doctype_to_document(&self, name: StrTendril, public_id: StrTendril, system_id: StrTendril) {
        let doctype = Doctype { name: name.into(), public_id: public_id.into(), system_id: system_id.into() };
        let doctype = self.dom.borrow_mut().create_doctype(self.document, doctype);
        self.append(&self.root, NodeOrText::AppendNode(doctype));
    }

    fn mark_script_already_started(&self, script: &NodeId) {
        self.dom.borrow_mut().set_started(*script, true);
    }

    fn get_template_contents(&self, template: &NodeId) -> NodeId {
        let shadow_root = self.shadow_templates.borrow().get(template).copied();
        shadow_root.or_else(|| self.dom.borrow().template_contents(*template)).unwrap_or(*template)
    }

    fn same_node(&self, first: &NodeId, second: &NodeId) -> bool {
        first == second
    }

    fn set_quirks_mode(&self, mode: QuirksMode) {
        if mode == QuirksMode::Quirks {
            self.dom.borrow_mut().set_mode(self.root, DocumentMode::Quirks);
        }
    }

    fn add_attrs_if_missing(&self, element: &NodeId, attributes: Vec<Attribute>) {
        let mut dom = self.dom.borrow_mut();
        for Attribute { name, value } in attributes {
            if dom.attributes(*element).len() < MAX_ATTRIBUTES && !dom.has_attribute(*element, &name.local) {
                dom.set_attribute(*element, name, &value);
            }
        }
    }

    fn associate_with_form(&self, &control: &NodeId, &form: &NodeId, (&parent, _): (&NodeId, Option<&NodeId>)) {
        let mut dom = self.dom.borrow_mut();
        if !dom.control_type(control).is_empty() && dom.lineage(self.real(parent)).all(|node| node != form) {
            dom.pin(control);
            dom.pin(form);
            dom.stray_controls.insert(control, form);
        }
    }

    fn remove_from_parent(&self, node: &NodeId) {
        self.dom.borrow_mut().remove(*node);
    }

    fn reparent_children(&self, node: &NodeId, new_parent: &NodeId) {
        let children: Vec<_> = self.dom.borrow().children(*node).collect();
        children.into_iter().for_each(|child| self.append(new_parent, NodeOrText::AppendNode(child)));
    }

    fn is_mathml_annotation_xml_integration_point(&self, element: &NodeId) -> bool {
        let dom = self.dom.borrow();
        let encoding = dom.attribute(*element, &local_name!("encoding")).unwrap_or_default();
        encoding.eq_ignore_ascii_case("text/html") || encoding.eq_ignore_ascii_case("application/xhtml+xml")
    }

    fn allow_declarative_shadow_roots(&self, _: &NodeId) -> bool {
        self.attaches_shadows.get()
    }

    fn attach_declarative_shadow(&self, host: &NodeId, template: &NodeId, attributes: &[Attribute]) -> bool {
        let value =
            |name: &str| attributes.iter().find(|attribute| &*attribute.name.local == name).map(|found| &found.value);
        let init = ShadowInit {
            closed: value("shadowrootmode").is_some_and(|mode| mode.eq_ignore_ascii_case("closed")),
            clonable: value("shadowrootclonable").is_some(),
            serializable: value("shadowrootserializable").is_some(),
            delegates_focus: value("shadowrootdelegatesfocus").is_some(),
            available_to_internals: true,
            declarative: true,
            manual_slots: false,
        };
        let (mut dom, host) = (self.dom.borrow_mut(), self.real(*host));
        let is_allowed = dom.definition_allows_shadow(host) != Some(false);
        let Some(root) = is_allowed.then(|| dom.attach_shadow(host, init)).flatten() else { return false };
        self.shadow_templates.borrow_mut().insert(*template, root);
        true
    }
}
