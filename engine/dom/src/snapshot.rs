//! A document as it crosses from a worker to the server: flat lists in tree order, and one buffer of text.
//!
//! The worker may be hostile. A node can only name an earlier one as its parent, so any snapshot that restores is a
//! tree.

use std::sync::Arc;

use html5ever::{QualName, local_name};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::parse::{MAX_ATTRIBUTES, MAX_DEPTH, MAX_NODES};
use crate::style::Viewport;
use crate::{ControlState, Doctype, DocumentMode, Dom, LiveId, NodeId, NodeKind, ShadowInit, Tree};

/// Scripts can nest deeper than the parser. Past this depth, nodes become siblings of their parents.
pub(crate) const DEEPEST: u32 = 2 * MAX_DEPTH as u32;

/// The nodes of a tab's document, with their live state.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    is_quirks: bool,
    viewport: Viewport,
    /// Prefix, namespace and local name.
    names: Vec<(Option<String>, String, String)>,
    /// Every node but the document, which has place 0.
    nodes: Vec<Record>,
    /// The name and the value's length, for all elements in turn.
    attributes: Vec<(u32, u32)>,
    text: String,
    controls: Vec<(u32, ControlState)>,
    /// A control and its form, by their ids in the worker.
    stray_controls: Vec<(NodeId, NodeId)>,
    /// A slot and the nodes that a script gave it, likewise.
    manual_slots: Vec<(NodeId, Vec<NodeId>)>,
    sheets: Vec<String>,
    sheet_owners: Vec<(u32, Vec<u32>)>,
    focused: Option<u32>,
    hovered: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Record {
    id: LiveId,
    parent: u32,
    content: Content,
}

#[derive(Debug, Serialize, Deserialize)]
enum Content {
    Element { name: u32, attributes: u32, is_defined: bool },
    Text(u32),
    Comment(u32),
    Doctype(Box<Doctype>),
    ShadowRoot(ShadowInit),
    TemplateContents,
    FrameDocument,
}

/// A snapshot that no honest worker would send.
#[derive(Debug, thiserror::Error)]
#[error("the snapshot is malformed")]
pub struct Malformed;

/// A tree made from a [`Snapshot`].
pub struct Restored {
    /// The tree.
    pub dom: Dom,
    /// For each node by index, its id in the worker.
    pub live_ids: Vec<LiveId>,
}

impl Snapshot {
    /// Captures the tab's document, with those of its frames in their places.
    pub fn of(dom: &Dom) -> Snapshot {
        let mut writer = Writer::default();
        writer.snapshot.is_quirks = dom.mode(Dom::DOCUMENT) == DocumentMode::Quirks;
        writer.snapshot.viewport = dom.viewport();
        writer.snapshot.stray_controls.extend(dom.stray_controls.iter().map(|(&control, &form)| (control, form)));
        writer.snapshot.manual_slots.extend(dom.manual_assignments());
        writer.add_state(dom, Dom::DOCUMENT, 0);
        let mut pending = Vec::from_iter(dom.first_child(Dom::DOCUMENT).map(|child| (child, 0)));
        while let Some((node, parent)) = pending.pop().filter(|_| writer.snapshot.nodes.len() < MAX_NODES) {
            pending.extend(dom.next_sibling(node).map(|sibling| (sibling, parent)));
            if dom.is_private_to_frame(node) {
                continue;
            }
            let Some(content) = writer.content(dom, node) else { continue };
            writer.snapshot.nodes.push(Record { id: dom.live_id(node), parent, content });
            let place = writer.snapshot.nodes.len() as u32;
            writer.add_state(dom, node, place);
            let inner =
                [dom.first_child(node), dom.shadow_root(node), dom.template_contents(node), dom.content_document(node)];
            pending.extend(inner.into_iter().flatten().map(|inner| (inner, place)));
        }
        writer.snapshot
    }

    /// Builds the tree again.
    pub fn restore(self) -> Result<Restored, Malformed> {
        if self.nodes.len() > MAX_NODES || self.text.len() > Dom::MAX_BYTES {
            return Err(Malformed);
        }
        let mut dom = Dom::default();
        dom.set_mode(Dom::DOCUMENT, if self.is_quirks { DocumentMode::Quirks } else { DocumentMode::Standard });
        dom.set_viewport(self.viewport);
        let names = self.names.iter();
        let names: Vec<_> = names
            .map(|(prefix, ns, local)| {
                QualName::new(prefix.as_deref().map(Into::into), (&**ns).into(), (&**local).into())
            })
            .collect();
        let mut reader = Reader { names: &names, attributes: &self.attributes, text: &self.text };
        // For each place: its node, and that node's depth.
        let mut places = vec![(Dom::DOCUMENT, 0)];
        let mut live_ids = vec![dom.live_id(Dom::DOCUMENT)];
        for Record { id, parent, content } in self.nodes {
            let &(parent, depth) = places.get(parent as usize).ok_or(Malformed)?;
            let node = reader.add(&mut dom, parent, depth >= DEEPEST, content).ok_or(Malformed)?;
            places.push((node, DEEPEST.min(depth + 1)));
            live_ids.resize(dom.node_count(), id);
            live_ids[node.index()] = id;
        }
        let node_at = |place: u32| places.get(place as usize).map(|&(node, _)| node).ok_or(Malformed);
        for (place, state) in self.controls {
            *dom.control_state_mut(node_at(place)?) = state;
        }
        if !self.stray_controls.is_empty() || !self.manual_slots.is_empty() {
            let own: FxHashMap<_, _> = places.iter().map(|&(node, _)| (live_ids[node.index()].node, node)).collect();
            let pair = |(control, form): &(NodeId, NodeId)| Some((*own.get(control)?, *own.get(form)?));
            dom.stray_controls = self.stray_controls.iter().filter_map(pair).collect();
            for (slot, nodes) in &self.manual_slots {
                let nodes = nodes.iter().filter_map(|node| own.get(node).copied()).collect();
                if let Some(&slot) = own.get(slot) {
                    dom.assign_to_slot(slot, nodes);
                }
            }
        }
        let sheets: Vec<Arc<str>> = self.sheets.into_iter().map(Arc::from).collect();
        for (place, own) in self.sheet_owners {
            let own = own.into_iter().map(|sheet| sheets.get(sheet as usize).cloned()).collect::<Option<_>>();
            dom.set_scripted_sheets(node_at(place)?, Some(own.ok_or(Malformed)?));
        }
        dom.focused = self.focused.map(node_at).transpose()?;
        dom.hovered = self.hovered.map(node_at).transpose()?;
        Ok(Restored { dom, live_ids })
    }
}

#[derive(Default)]
struct Writer<'a> {
    snapshot: Snapshot,
    names: FxHashMap<&'a QualName, u32>,
    /// By address, since a component library adopts one sheet in every instance.
    sheets: FxHashMap<*const u8, u32>,
    /// The base URL of each frame's document.
    bases: FxHashMap<NodeId, Url>,
}

impl<'a> Writer<'a> {
    fn content(&mut self, dom: &'a Dom, node: NodeId) -> Option<Content> {
        Some(match dom.kind(node) {
            NodeKind::Element => {
                let attributes = dom.attributes(node).take(MAX_ATTRIBUTES);
                let count = attributes.len() as u32;
                for (name, value) in attributes {
                    let base = self.bases.get(&dom.document_of(node));
                    let absolute = base.and_then(|base| made_absolute(name, value, base));
                    let attribute = (self.name(name), self.text(absolute.as_deref().unwrap_or(value)));
                    self.snapshot.attributes.push(attribute);
                }
                Content::Element {
                    name: self.name(dom.name(node)?),
                    attributes: count,
                    is_defined: dom.is_defined(node),
                }
            }
            NodeKind::Text | NodeKind::CData => Content::Text(self.text(dom.data(node)?)),
            NodeKind::Comment => Content::Comment(self.text(dom.data(node)?)),
            NodeKind::Doctype => Content::Doctype(Box::new(dom.doctype(node)?.clone())),
            NodeKind::ShadowRoot => Content::ShadowRoot(dom.shadow_init(node)?),
            NodeKind::Fragment => Content::TemplateContents,
            NodeKind::Document => {
                self.bases.insert(node, dom.frame_base_url(node)?);
                Content::FrameDocument
            }
            NodeKind::Attribute | NodeKind::Instruction => return None,
        })
    }

    fn add_state(&mut self, dom: &Dom, node: NodeId, place: u32) {
        let snapshot = &mut self.snapshot;
        snapshot.controls.extend(dom.control_state(node).map(|state| (place, state.clone())));
        if dom.focused == Some(node) {
            snapshot.focused = Some(place);
        }
        if dom.hovered == Some(node) {
            snapshot.hovered = Some(place);
        }
        let Some(sheets) = dom.scripted_sheets(node) else { return };
        let numbers = sheets.iter().map(|sheet| {
            *self.sheets.entry(sheet.as_ptr()).or_insert_with(|| {
                snapshot.sheets.push(sheet.to_string());
                snapshot.sheets.len() as u32 - 1
            })
        });
        let numbers = numbers.collect();
        snapshot.sheet_owners.push((place, numbers));
    }

    fn name(&mut self, name: &'a QualName) -> u32 {
        *self.names.entry(name).or_insert_with(|| {
            let prefix = name.prefix.as_deref().map(str::to_owned);
            self.snapshot.names.push((prefix, name.ns.to_string(), name.local.to_string()));
            self.snapshot.names.len() as u32 - 1
        })
    }

    fn text(&mut self, text: &str) -> u32 {
        self.snapshot.text.push_str(text);
        text.len() as u32
    }
}

/// A page has one base URL, so the addresses in its frames cannot stay relative.
pub(crate) fn made_absolute(name: &QualName, value: &str, base: &Url) -> Option<String> {
    let absolute = |address: &str| base.join(address).ok().map(String::from);
    match &*name.local {
        "action" | "cite" | "data-src" | "formaction" | "href" | "poster" | "src" if !value.is_empty() => {
            absolute(value)
        }
        "srcset" if !value.contains("data:") => {
            let candidates = value.split(',').map(|candidate| {
                let (address, size) = candidate.trim_ascii().split_once(' ').unwrap_or((candidate.trim_ascii(), ""));
                Some(format!("{} {size}", absolute(address)?))
            });
            Some(candidates.collect::<Option<Vec<_>>>()?.join(", "))
        }
        _ => None,
    }
}

struct Reader<'a> {
    names: &'a [QualName],
    attributes: &'a [(u32, u32)],
    text: &'a str,
}

impl<'a> Reader<'a> {
    fn add(&mut self, dom: &mut Dom, parent: NodeId, is_too_deep: bool, content: Content) -> Option<NodeId> {
        if dom.data(parent).is_some() || dom.kind(parent) == NodeKind::Doctype {
            return None;
        }
        let document = dom.document_of(parent);
        let node = match content {
            Content::ShadowRoot(_) | Content::FrameDocument if is_too_deep => return Some(parent),
            Content::FrameDocument => return dom.attach_frame_root(parent),
            Content::ShadowRoot(init) => return dom.attach_shadow(parent, init),
            Content::TemplateContents => return dom.template_contents(parent),
            Content::Text(length) => dom.create_text(document, self.text(length)?),
            Content::Comment(length) => dom.create_comment(document, self.text(length)?),
            Content::Doctype(doctype) => dom.create_doctype(document, *doctype),
            Content::Element { name, attributes, is_defined } => {
                self.element(dom, document, name, attributes, is_defined)?
            }
        };
        let is_lifted = is_too_deep && dom.is_element(node) && !dom.is(parent, &local_name!("template"));
        dom.insert(dom.parent(parent).filter(|_| is_lifted).unwrap_or(parent), node, None);
        Some(node)
    }

    fn element(&mut self, dom: &mut Dom, document: NodeId, name: u32, count: u32, is_defined: bool) -> Option<NodeId> {
        let own;
        (own, self.attributes) =
            self.attributes.split_at_checked(count as usize).filter(|(own, _)| own.len() <= MAX_ATTRIBUTES)?;
        let name = self.names.get(name as usize)?.clone();
        let attributes =
            own.iter().map_while(|&(name, length)| Some((self.names.get(name as usize)?.clone(), self.text(length)?)));
        let element = dom.create_element(document, name, attributes);
        if is_defined && !dom.is_defined(element) {
            dom.mark_defined(element);
        }
        (dom.attributes(element).len() == own.len()).then_some(element)
    }

    fn text(&mut self, length: u32) -> Option<&'a str> {
        let text;
        (text, self.text) = self.text.split_at_checked(length as usize)?;
        Some(text)
    }
}
