//! What elements say of one another, by ids and labels.

use gleaner_dom::{Dom, Edge, NodeId, Tree, local_name};
use rustc_hash::FxHashMap;

pub struct References<'a> {
    /// By node: the document or shadow root that it is in.
    trees: Vec<NodeId>,
    ids: FxHashMap<(NodeId, &'a str), NodeId>,
    /// The labels of each control.
    labels: FxHashMap<NodeId, Vec<NodeId>>,
}

impl<'a> References<'a> {
    pub fn new(dom: &'a Dom) -> References<'a> {
        let (ids, labels) = Default::default();
        let mut references = References { trees: vec![Dom::DOCUMENT; dom.node_count()], ids, labels };
        let (mut pending, mut pointing, mut waiting) = (vec![Dom::DOCUMENT], Vec::new(), Vec::new());
        while let Some(tree) = pending.pop() {
            for edge in dom.walk(tree) {
                let node = match edge {
                    Edge::Open(node) => node,
                    Edge::Close(node) => {
                        waiting.pop_if(|label| *label == node);
                        continue;
                    }
                };
                references.trees[node.index()] = tree;
                pending.extend(dom.shadow_root(node));
                if let Some(id) = dom.attribute(node, &local_name!("id")) {
                    references.ids.entry((tree, id)).or_insert(node);
                }
                if dom.is(node, &local_name!("label")) {
                    if dom.has_attribute(node, &local_name!("for")) { pointing.push(node) } else { waiting.push(node) }
                } else if !waiting.is_empty() && !matches!(dom.control_type(node), "" | "hidden" | "fieldset") {
                    references.labels.entry(node).or_default().append(&mut waiting);
                }
            }
        }
        for label in pointing {
            if let Some(control) =
                references.by_id(label, dom.attribute(label, &local_name!("for")).unwrap_or_default())
            {
                references.labels.entry(control).or_default().push(label);
            }
        }
        references
    }

    /// The element with this id in the same tree as `from`.
    pub fn by_id(&self, from: NodeId, id: &str) -> Option<NodeId> {
        self.ids.get(&(self.trees[from.index()], id)).copied()
    }

    pub fn labels(&self, control: NodeId) -> &[NodeId] {
        self.labels.get(&control).map_or(&[], Vec::as_slice)
    }
}
