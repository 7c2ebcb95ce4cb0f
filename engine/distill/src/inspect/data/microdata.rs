//! Microdata. <https://html.spec.whatwg.org/#microdata>

use gleaner_dom::{Edge, NodeId, Tree, local_name};
use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use crate::inspect::{Inspector, clip};
use crate::targets::Targets;

const MOST_DEPTH: usize = 8;
const MOST_NAMES: usize = 4;
const LONGEST_VALUE: usize = 2000;

/// An item that is being filled in.
struct Open {
    scope: NodeId,
    /// The elements that give its properties, last first.
    pending: Vec<NodeId>,
    properties: Map<String, Value>,
}

struct Crawl<'a, 'p> {
    inspector: &'a Inspector<'p>,
    targets: Targets<'p>,
    /// The nodes and bytes left. With `itemref`, a small page can describe items without end.
    allowance: usize,
}

impl Inspector<'_> {
    /// The items that are no other's property, as `{type, id, properties}`, and whether a limit left any out. A
    /// property that has several values is a list.
    pub fn microdata(&self) -> (Vec<Value>, bool) {
        let mut crawl = Crawl { inspector: self, targets: self.targets(), allowance: (1 << 20) + self.dom.bytes() };
        let is_top =
            |&node: &NodeId| self.has(node, local_name!("itemscope")) && !self.has(node, local_name!("itemprop"));
        let items = self.elements().filter(is_top).filter_map(|scope| crawl.item(scope)).collect();
        (items, crawl.allowance == 0)
    }
}

impl Crawl<'_, '_> {
    fn item(&mut self, scope: NodeId) -> Option<Value> {
        let mut open = vec![self.open(scope)];
        loop {
            let (node, value) = match open.last_mut()?.pending.pop().filter(|_| self.allowance > 0) {
                Some(node) if !self.inspector.has(node, local_name!("itemscope")) => (node, self.value(node)),
                // An item that contains itself is only named the second time.
                Some(node) if open.len() >= MOST_DEPTH || open.iter().any(|item| item.scope == node) => {
                    (node, Some(self.heading(node).into()))
                }
                Some(node) => {
                    open.push(self.open(node));
                    continue;
                }
                None => {
                    let Open { scope, properties, .. } = open.pop()?;
                    let is_unseen = properties.is_empty() && !self.inspector.shows(scope);
                    let mut item = self.heading(scope);
                    item.insert("properties".into(), properties.into());
                    (scope, (!is_unseen).then(|| item.into()))
                }
            };
            let Some(owner) = open.last_mut() else { return value };
            let Some(value) = value else { continue };
            let names = self.inspector.attribute(node, "itemprop").split_ascii_whitespace().take(MOST_NAMES);
            for (number, name) in names.enumerate() {
                let cost = if number > 0 || value.is_string() { value.to_string().len() } else { 0 };
                self.allowance = self.allowance.saturating_sub(cost + name.len());
                match owner.properties.entry(clip(name, 100)).or_insert(Value::Null) {
                    _ if number > 0 && self.allowance == 0 => {}
                    slot @ Value::Null => *slot = value.clone(),
                    Value::Array(values) => values.push(value.clone()),
                    slot => *slot = vec![slot.take(), value.clone()].into(),
                }
            }
        }
    }

    fn heading(&mut self, scope: NodeId) -> Map<String, Value> {
        let members =
            [("type", "itemtype"), ("id", "itemid")].map(|(key, name)| (key, self.inspector.attribute(scope, name)));
        self.allowance = self.allowance.saturating_sub(members.iter().map(|(_, value)| 16 + value.len()).sum());
        let members = members.into_iter().filter(|(_, value)| !value.is_empty());
        members.map(|(key, value)| (key.to_owned(), clip(value, 300).into())).collect()
    }

    /// <https://html.spec.whatwg.org/#the-properties-of-an-item>
    fn open(&mut self, scope: NodeId) -> Open {
        let (inspector, dom) = (self.inspector, self.inspector.dom);
        let ids = inspector.attribute(scope, "itemref");
        self.allowance = self.allowance.saturating_sub(ids.len());
        let referred = ids.split_ascii_whitespace().filter_map(|id| inspector.references().by_id(scope, id));
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::from_iter([scope]));
        for root in dom.children(scope).chain(referred) {
            let mut walk = dom.walk(root);
            while let Some(edge) = walk.next().filter(|_| self.allowance > 0) {
                let Edge::Open(node) = edge else { continue };
                self.allowance -= 1;
                let is_new = dom.is_element(node) && seen.insert(node);
                if is_new && inspector.has(node, local_name!("itemprop")) {
                    pending.push(node);
                }
                if !is_new || inspector.has(node, local_name!("itemscope")) {
                    walk.skip_node();
                }
            }
        }
        pending.reverse();
        Open { scope, pending, properties: Map::new() }
    }

    /// <https://html.spec.whatwg.org/#values>
    fn value(&mut self, node: NodeId) -> Option<Value> {
        let inspector = self.inspector;
        let attribute = |name| inspector.dom.attribute_named(node, name);
        let mut address = |name| self.targets.absolute(attribute(name)?).map(String::from);
        let value = match inspector.tag(node) {
            "meta" => attribute("content")?.to_owned(),
            "link" => address("href")?,
            "source" | "track" => address("src")?,
            _ if !inspector.shows(node) => return None,
            "a" | "area" => address("href")?,
            "audio" | "embed" | "iframe" | "img" | "video" => address("src")?,
            "object" => address("data")?,
            "data" | "meter" => attribute("value")?.to_owned(),
            tag => {
                let given = attribute(if tag == "time" { "datetime" } else { "content" });
                given.map_or_else(|| inspector.text(node, LONGEST_VALUE), str::to_owned)
            }
        };
        self.allowance = self.allowance.saturating_sub(value.len());
        Some(clip(&value, LONGEST_VALUE)).filter(|value| !value.is_empty()).map(Value::from)
    }
}
