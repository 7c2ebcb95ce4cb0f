//! `NodeList` and `HTMLCollection`. <https://dom.spec.whatwg.org/#old-style-collections>

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use gleaner_dom::{ChildKind, DocumentMode, Dom, NodeId, QualName, Tree, local_name};

use super::all;
use super::names::has_qualified_name;
use crate::bridge::Table;
use crate::quickjs::{Key, Result, Value};
use crate::realm::Realm;

/// A list of nodes. A live one is gathered again when the tree has changed.
pub struct Collection {
    root: NodeId,
    source: Source,
    nodes: RefCell<Vec<NodeId>>,
    gathered_at: Cell<Option<u64>>,
}

/// Which nodes a collection holds.
pub enum Source {
    Fixed,
    ChildNodes,
    Children,
    Tag(String),
    /// The same in an XML document, where case counts.
    ExactTag(String),
    Namespaced(String, String),
    Classes(String),
    Name(String),
    /// What `document.all` finds under a name.
    AllNamed(String),
    Found(fn(&Dom, NodeId) -> Vec<NodeId>),
}

impl Collection {
    pub fn new(root: NodeId, source: Source) -> Collection {
        Collection { root, source, nodes: RefCell::default(), gathered_at: Cell::default() }
    }

    pub fn live(realm: &Realm, interface: &str, root: NodeId, source: Source) -> Result<Value> {
        realm.exotic_instance(interface, Collection::new(root, source))
    }

    /// Declares an attribute whose value is the live `HTMLCollection` of what `find` finds.
    pub fn declare(table: &mut Table, name: &'static str, find: fn(&Dom, NodeId) -> Vec<NodeId>) {
        table.on::<NodeId>().getter(name, move |realm, root| {
            realm.same_object(root, name, || Collection::live(realm, "HTMLCollection", root, Source::Found(find)))
        });
    }

    /// A `NodeList` that never changes.
    pub fn fixed(realm: &Realm, nodes: Vec<NodeId>) -> Result<Value> {
        nodes.iter().for_each(|&node| realm.pin(node));
        let (root, source) = (Dom::DOCUMENT, Source::Fixed);
        realm
            .exotic_instance("NodeList", Collection { root, source, nodes: nodes.into(), gathered_at: Cell::default() })
    }

    pub fn nodes(&self, realm: &Realm) -> Ref<'_, Vec<NodeId>> {
        let dom = realm.dom();
        let version = match self.source {
            Source::Fixed => None,
            Source::ChildNodes | Source::Children | Source::Tag(_) | Source::ExactTag(_) | Source::Namespaced(..) => {
                Some(dom.structure_version())
            }
            Source::Classes(_) | Source::Name(_) | Source::AllNamed(_) | Source::Found(_) => Some(dom.version()),
        };
        if self.gathered_at.replace(version) != version {
            self.nodes.replace(self.gather(&dom));
        }
        self.nodes.borrow()
    }

    pub fn length(&self, realm: &Realm) -> usize {
        match self.child_kind() {
            Some(kind) => realm.tree.borrow_mut().count_children(self.root, kind),
            None => self.nodes(realm).len(),
        }
    }

    /// The tree keeps these lists itself, so that a change need not gather them again.
    fn child_kind(&self) -> Option<ChildKind> {
        match self.source {
            Source::ChildNodes => Some(ChildKind::Any),
            Source::Children => Some(ChildKind::Element),
            _ => None,
        }
    }

    pub fn property(&self, realm: &Realm, key: Key) -> Option<NodeId> {
        match key {
            Key::Index(index) if let Some(kind) = self.child_kind() => {
                realm.tree.borrow_mut().child_at(self.root, kind, index)
            }
            Key::Index(index) => self.nodes(realm).get(index).copied(),
            Key::Name(_) if !self.has_names() => None,
            Key::Name(name) => {
                self.nodes(realm).iter().copied().find(|&node| names_of(&realm.dom(), node).any(|own| own == name))
            }
        }
    }

    pub fn names(&self, realm: &Realm) -> Vec<String> {
        let (dom, nodes) = (realm.dom(), self.nodes(realm));
        nodes
            .iter()
            .take_while(|_| self.has_names())
            .flat_map(|&node| names_of(&dom, node))
            .map(str::to_owned)
            .collect()
    }

    fn has_names(&self) -> bool {
        !matches!(self.source, Source::Fixed | Source::ChildNodes | Source::Name(_))
    }

    fn gather(&self, dom: &Dom) -> Vec<NodeId> {
        let keep = |is_kept: &dyn Fn(NodeId, &QualName) -> bool| {
            dom.subtree(self.root)
                .skip(1)
                .filter(|&node| dom.name(node).is_some_and(|name| is_kept(node, name)))
                .collect()
        };
        match &self.source {
            Source::Fixed => Vec::new(),
            Source::ChildNodes => dom.children(self.root).collect(),
            Source::Children => dom.child_elements(self.root).collect(),
            Source::Found(find) => find(dom, self.root),
            Source::Tag(tag) => {
                let folded = tag.to_ascii_lowercase();
                keep(&|node, name| {
                    tag == "*" || has_qualified_name(name, if dom.tag(node).is_some() { &folded } else { tag })
                })
            }
            Source::ExactTag(tag) => keep(&|_, name| tag == "*" || has_qualified_name(name, tag)),
            Source::Namespaced(namespace, local) => keep(&|_, name| {
                (namespace == "*" || *name.ns == **namespace) && (local == "*" || *name.local == **local)
            }),
            Source::Classes(names) => {
                let wanted: Vec<_> = names.split_ascii_whitespace().collect();
                let is_quirky = dom.mode(self.root) == DocumentMode::Quirks;
                let is_same =
                    |own: &str, class: &str| if is_quirky { own.eq_ignore_ascii_case(class) } else { own == class };
                keep(&|node, _| {
                    !wanted.is_empty() && wanted.iter().all(|class| dom.classes(node).any(|own| is_same(own, class)))
                })
            }
            Source::Name(wanted) => keep(&|node, _| html_name_of(dom, node) == Some(wanted)),
            Source::AllNamed(wanted) => keep(&|node, _| all::is_named(dom, node, wanted)),
        }
    }
}

fn html_name_of(dom: &Dom, element: NodeId) -> Option<&str> {
    dom.tag(element).and_then(|_| dom.attribute(element, &local_name!("name")))
}

fn names_of(dom: &Dom, element: NodeId) -> impl Iterator<Item = &str> {
    dom.attribute(element, &local_name!("id"))
        .into_iter()
        .chain(html_name_of(dom, element))
        .filter(|name| !name.is_empty())
}

pub fn define_node_list(table: &mut Table) {
    table.iterable();
    define_items(table);
}

fn define_items(table: &mut Table) {
    let mut list = table.on::<Rc<Collection>>();
    list.getter("length", |realm, list| list.length(realm));
    list.method("item", |realm, list, index: usize| list.property(realm, Key::Index(index)));
}

pub fn define_html_collection(table: &mut Table) {
    table.indexed();
    define_items(table);
    table.on::<Rc<Collection>>().method("namedItem", |realm, list, name: String| list.property(realm, Key::Name(name)));
}
