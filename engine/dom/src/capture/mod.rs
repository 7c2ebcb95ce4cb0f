//! A tree from what Chrome shows: the reply to `DOMSnapshot.captureSnapshot`.
//!
//! Chrome gives the composed tree, with the computed style and the box of each node that it laid out. Shadow roots and
//! slots are put back, so that ids and selectors keep their scope, and the styles stand in for the sheets.

mod format;
mod styles;

use std::sync::Arc;

pub use format::Capture;
use format::{Document, ELEMENT, TEXT};
use html5ever::{LocalName, Namespace, QualName, local_name, ns};
use rustc_hash::FxHashMap;
use styles::Layout;
pub use styles::computed_styles;
use url::Url;

use crate::forms::Layer;
use crate::parse::{MAX_ATTRIBUTES, MAX_NODES};
use crate::snapshot::{DEEPEST, made_absolute};
use crate::{Dom, LiveId, NodeId, ShadowInit, is_custom_name};

/// What one of Chrome's processes holds of a tab.
pub struct Part {
    /// Its documents.
    pub capture: Capture,
    /// The generation of its nodes' ids, since each process numbers its own.
    pub generation: u32,
    /// The frame element that shows it, in an earlier part. `None` for the tab's own document.
    pub owner: Option<LiveId>,
}

/// The tree of a whole tab.
#[derive(Default)]
pub struct Assembled {
    /// The tree.
    pub dom: Dom,
    /// See [`RenderReport::live_ids`](crate::RenderReport::live_ids).
    pub live_ids: Vec<LiveId>,
    /// See [`RenderReport::boxes`](crate::RenderReport::boxes).
    pub boxes: Vec<Option<[i32; 4]>>,
    /// Whether nodes were left out at a limit.
    pub is_cut: bool,
}

/// Joins the parts, of which the first has the tab's own document.
pub fn assemble(parts: &[Part]) -> Assembled {
    let mut builder = Builder::default();
    builder.tree.live_ids.push(builder.tree.dom.live_id(Dom::DOCUMENT));
    for part in parts {
        let owner = part.owner.map(|owner| builder.frames.get(&owner).copied());
        let mut pending = match owner {
            Some(None) => continue,
            owner => vec![(0, owner.flatten())],
        };
        let mut is_added = vec![false; part.capture.documents.len()];
        while let Some((index, owner)) = pending.pop() {
            if is_added.get_mut(index).is_some_and(|is_added| !std::mem::replace(is_added, true)) {
                let inner = builder.add_document(part, &part.capture.documents[index], owner);
                pending.extend(inner.into_iter().map(|(index, owner)| (index, Some(owner))));
            }
        }
    }
    let Builder { mut tree, slots, styles, .. } = builder;
    slots.into_iter().for_each(|(slot, nodes)| tree.dom.assign_to_slot(slot, nodes));
    tree.dom.measured_styles = Some(styles);
    tree.boxes.resize(tree.dom.node_count(), None);
    tree
}

#[derive(Default)]
struct Builder {
    tree: Assembled,
    frames: FxHashMap<LiveId, Place>,
    slots: FxHashMap<NodeId, Vec<NodeId>>,
    styles: FxHashMap<NodeId, Arc<str>>,
}

/// Where a node of the capture has gone.
#[derive(Clone, Copy)]
struct Place {
    node: NodeId,
    depth: u32,
    /// The index in the capture of the host whose shadow tree it is in.
    host: Option<usize>,
}

impl Builder {
    /// Gives the index of each document that a frame of this one shows, with that frame.
    fn add_document(&mut self, part: &Part, document: &Document, owner: Option<Place>) -> Vec<(usize, Place)> {
        let (capture, nodes) = (&part.capture, &document.nodes);
        let root = match owner {
            None => Some(Dom::DOCUMENT),
            Some(owner) if owner.depth < DEEPEST => self.tree.dom.attach_frame_root(owner.node),
            Some(_) => None,
        };
        let Some(root) = root else { return Vec::new() };
        let base = owner.and_then(|_| Url::parse(capture.text(document.base_url)).ok());
        let corner = owner.and_then(|owner| self.tree.boxes.get(owner.node.index()).copied()?).unwrap_or_default();
        let (mut layout, in_shadow) = (Layout::new(capture, document), nodes.in_shadow_trees());
        let mut places: Vec<Option<Place>> = vec![None; nodes.len().max(1)];
        places[0] = Some(Place { node: root, depth: owner.map_or(0, |owner| owner.depth + 1), host: None });

        for index in 1..nodes.len() {
            if self.tree.dom.node_count() >= MAX_NODES || self.tree.dom.bytes() >= Dom::MAX_BYTES {
                self.tree.is_cut = true;
                break;
            }
            let Some((above, parent)) = nodes.parent(index).and_then(|above| Some((above, places[above]?))) else {
                continue;
            };
            let Some(node) = self.create(capture, document, index, parent.node, base.as_ref()) else { continue };
            let place = self.insert(node, (above, parent), &places, in_shadow[index]);
            let id = LiveId { node: NodeId::from_index(nodes.backend_id(index)), generation: part.generation };
            // A shadow root gets the id of no node.
            self.tree.live_ids.resize(self.tree.dom.node_count(), self.tree.live_ids[0]);
            self.tree.live_ids[node.index()] = id;
            if !self.tree.dom.is_element(node) {
                continue;
            }
            places[index] = Some(place);
            self.frames.extend(self.tree.dom.is_frame(node).then_some((id, place)));
            if self.tree.dom.is_element(node) && layout.is_in_top_layer(index) {
                let dom = &mut self.tree.dom;
                let is_modal = dom.is(node, &local_name!("dialog")) && dom.has_attribute(node, &local_name!("open"));
                dom.control_state_mut(node).layer = Some(if is_modal { Layer::Modal } else { Layer::Popover });
            }
            self.styles.extend(layout.declarations(index).map(|style| (node, style)));
            self.tree.boxes.resize(self.tree.dom.node_count(), None);
            let in_tab = |[x, y, width, height]: [i32; 4]| {
                [x.saturating_add(corner[0]), y.saturating_add(corner[1]), width, height]
            };
            self.tree.boxes[node.index()] = layout.box_in_viewport(index).map(in_tab);
        }
        self.add_states(capture, document, &places);
        let shown = nodes.content_document_index.entries();
        shown.filter_map(|(index, inner)| Some((usize::try_from(inner).ok()?, (*places.get(index)?)?))).collect()
    }

    /// `base` is set in a frame, whose metadata is not the page's.
    fn create(
        &mut self,
        capture: &Capture,
        document: &Document,
        index: usize,
        parent: NodeId,
        base: Option<&Url>,
    ) -> Option<NodeId> {
        let (dom, nodes) = (&mut self.tree.dom, &document.nodes);
        let name = capture.text(*nodes.node_name.get(index)?);
        match *nodes.node_type.get(index)? {
            TEXT => Some(dom.create_text(Dom::DOCUMENT, capture.text(*nodes.node_value.get(index)?))),
            ELEMENT if name.starts_with("::") => None,
            ELEMENT if base.is_some() && matches!(name, "BASE" | "LINK" | "META" | "SCRIPT" | "TITLE") => None,
            ELEMENT => {
                let attributes = nodes.attributes.get(index)?.chunks_exact(2).take(MAX_ATTRIBUTES).map(|pair| {
                    let (name, value) = (attribute_name(capture.text(pair[0])), capture.text(pair[1]));
                    let value = base.and_then(|base| made_absolute(&name, value, base)).unwrap_or_else(|| value.into());
                    (name, value)
                });
                let name = element_name(name, dom.name(parent));
                Some(dom.create_element(Dom::DOCUMENT, name, attributes))
            }
            _ => None,
        }
    }

    /// Puts a node where it was before the tree was composed.
    fn insert(
        &mut self,
        node: NodeId,
        (above, parent): (usize, Place),
        places: &[Option<Place>],
        is_in_shadow: bool,
    ) -> Place {
        let dom = &mut self.tree.dom;
        let is_slot = dom.is(parent.node, &local_name!("slot"));
        // Within a shadow tree, Chrome does not say where a further one begins. Custom elements nearly always have one.
        let is_host =
            is_in_shadow && (parent.host.is_none() || dom.tag(parent.node).is_some_and(|it| is_custom_name(it)));
        let (container, host) = match parent.host.and_then(|host| places[host]).filter(|_| is_slot) {
            Some(host) => {
                self.slots.entry(parent.node).or_default().push(node);
                (host.node, host.host)
            }
            None if parent.depth >= DEEPEST => {
                (crate::Tree::parent(dom, parent.node).unwrap_or(parent.node), parent.host)
            }
            None if is_host => {
                let init = ShadowInit { manual_slots: true, ..ShadowInit::default() };
                let root = dom.shadow_root(parent.node).or_else(|| dom.attach_shadow(parent.node, init));
                root.map_or((parent.node, parent.host), |root| (root, Some(above)))
            }
            None => (parent.node, parent.host),
        };
        dom.insert(container, node, None);
        Place { node, depth: DEEPEST.min(parent.depth + 1), host }
    }

    /// What fields hold.
    fn add_states(&mut self, capture: &Capture, document: &Document, places: &[Option<Place>]) {
        let (dom, nodes) = (&mut self.tree.dom, &document.nodes);
        let node_at = |index: usize| Some((*places.get(index)?)?.node);
        for (index, value) in nodes.input_value.entries().chain(nodes.text_value.entries()) {
            if let Some(field) = node_at(index) {
                let is_checkable = matches!(dom.control_type(field), "checkbox" | "radio");
                let state = dom.control_state_mut(field);
                if is_checkable { state.checked = Some(false) } else { state.value = Some(capture.text(value).into()) }
            }
        }
        for option in places.iter().flatten().map(|place| place.node) {
            if dom.is(option, &local_name!("option")) {
                dom.control_state_mut(option).checked = Some(false);
            }
        }
        for &index in nodes.input_checked.index.iter().chain(&nodes.option_selected.index) {
            node_at(index).into_iter().for_each(|control| dom.control_state_mut(control).checked = Some(true));
        }
    }
}

/// Chrome names no namespaces, so they are inferred as the HTML parser does.
fn element_name(name: &str, parent: Option<&QualName>) -> QualName {
    let is_foreign = |parent: &&QualName| parent.ns != ns!(html) && parent.local != local_name!("foreignObject");
    let namespace: Namespace = match name {
        "svg" => ns!(svg),
        "math" => ns!(mathml),
        _ if name.bytes().any(|byte| byte.is_ascii_lowercase()) => {
            parent.filter(is_foreign).map_or(ns!(html), |parent| parent.ns.clone())
        }
        _ => ns!(html),
    };
    let local = if namespace == ns!(html) { LocalName::from(name.to_ascii_lowercase()) } else { name.into() };
    QualName::new(None, namespace, local)
}

fn attribute_name(name: &str) -> QualName {
    match name.strip_prefix("xlink:") {
        Some(local) => QualName::new(Some("xlink".into()), ns!(xlink), local.into()),
        None => QualName::new(None, ns!(), name.into()),
    }
}
