//! Upgrades and lifecycle callbacks of custom elements. <https://html.spec.whatwg.org/#custom-element-reactions>

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use gleaner_dom::{Change, Dom, LocalName, NodeId, QualName};
use rustc_hash::FxHashMap;

use crate::bridge::IntoJs;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// A realm's registry, and what its elements are waiting to hear.
#[derive(Default)]
pub struct CustomElements {
    by_name: RefCell<FxHashMap<LocalName, Rc<Definition>>>,
    by_constructor: RefCell<FxHashMap<Option<usize>, Rc<Definition>>>,
    /// The promise of `whenDefined`, and the function that fulfils it.
    pub(super) promises: RefCell<FxHashMap<LocalName, (Value, Value)>>,
    /// `None` while an element's constructor runs, and for good if it throws.
    elements: RefCell<FxHashMap<NodeId, Option<Rc<Definition>>>>,
    queues: RefCell<FxHashMap<NodeId, VecDeque<Reaction>>>,
}

pub(super) struct Definition {
    pub name: LocalName,
    /// Differs from the name for a customized built-in element.
    pub tag: LocalName,
    pub constructor: Value,
    pub connected: Option<Value>,
    pub disconnected: Option<Value>,
    pub attribute_changed: Option<Value>,
    pub observed: Vec<LocalName>,
    /// The elements whose constructors are running, until `super()` takes them.
    pub upgrading: RefCell<Vec<Option<NodeId>>>,
}

enum Reaction {
    Upgrade(Rc<Definition>),
    Call(Value, Vec<Option<String>>),
}

impl Definition {
    fn attribute_reaction(&self, name: &QualName, old: Option<&str>, new: Option<&str>) -> Option<Reaction> {
        let callback = self.attribute_changed.clone().filter(|_| self.observed.contains(&name.local))?;
        let arguments = [Some(&*name.local), old, new, Some(&*name.ns).filter(|ns| !ns.is_empty())];
        Some(Reaction::Call(callback, arguments.map(|argument| argument.map(str::to_owned)).into()))
    }
}

fn plain_reaction(callback: &Option<Value>) -> Option<Reaction> {
    callback.clone().map(|callback| Reaction::Call(callback, Vec::new()))
}

impl CustomElements {
    pub(super) fn add(&self, definition: Rc<Definition>) {
        self.by_constructor.borrow_mut().insert(definition.constructor.address(), definition.clone());
        self.by_name.borrow_mut().insert(definition.name.clone(), definition);
    }

    pub(super) fn named(&self, name: &LocalName) -> Option<Rc<Definition>> {
        self.by_name.borrow().get(name).cloned()
    }

    pub(super) fn constructed_by(&self, constructor: &Value) -> Option<Rc<Definition>> {
        self.by_constructor.borrow().get(&constructor.address()).cloned()
    }

    pub(super) fn set_custom(&self, element: NodeId, definition: Rc<Definition>) {
        self.elements.borrow_mut().insert(element, Some(definition));
    }

    fn definition_of(&self, element: NodeId) -> Option<Rc<Definition>> {
        self.elements.borrow().get(&element)?.clone()
    }

    /// The upgrade that an element is due, if any.
    fn upgrade_for(&self, dom: &Dom, element: NodeId) -> Option<Reaction> {
        let tag = dom.tag(element).filter(|_| !dom.is_defined(element) && dom.document_of(element) == Dom::DOCUMENT)?;
        let definition = self.named(tag).or_else(|| self.named(&dom.attribute_named(element, "is")?.into()))?;
        (definition.tag == *tag).then_some(Reaction::Upgrade(definition))
    }

    fn enqueue(&self, element: NodeId, reaction: Reaction) -> NodeId {
        self.queues.borrow_mut().entry(element).or_default().push_back(reaction);
        element
    }

    fn dequeue(&self, element: NodeId) -> Option<Reaction> {
        let mut queues = self.queues.borrow_mut();
        let reaction = queues.get_mut(&element)?.pop_front();
        if reaction.is_none() {
            queues.remove(&element);
        }
        reaction
    }
}

impl Realm {
    /// Queues what a change means for a custom element, and gives that element.
    #[inline]
    pub fn queue_reactions(&self, change: &Change) -> Option<NodeId> {
        let (registry, dom) = (&self.web.custom_elements, self.dom());
        if registry.by_name.borrow().is_empty() {
            return None;
        }
        let (element, reaction) = match *change {
            Change::Connected(element) => match registry.definition_of(element) {
                Some(definition) => (element, plain_reaction(&definition.connected)),
                None => (element, registry.upgrade_for(&dom, element)),
            },
            Change::Disconnected(element) => (element, plain_reaction(&registry.definition_of(element)?.disconnected)),
            Change::Attribute { element, ref name, old, new } => {
                let [old, new] = [old, new].map(|span| span.map(|span| dom.resolve(span)));
                (element, registry.definition_of(element)?.attribute_reaction(name, old, new))
            }
            Change::Children(_) | Change::Data { .. } => return None,
        };
        Some(registry.enqueue(element, reaction?))
    }

    /// Upgrades what can be, at and under `root`.
    pub fn upgrade_subtree(&self, root: NodeId) -> Result<()> {
        let registry = &self.web.custom_elements;
        if registry.by_name.borrow().is_empty() {
            return Ok(());
        }
        let mut dom = self.tree.borrow_mut();
        let enqueue = |node| Some(registry.enqueue(node, registry.upgrade_for(&dom, node)?));
        let elements: Vec<_> = dom.subtree_through_shadows(root).filter_map(enqueue).collect();
        if !elements.is_empty() {
            elements.iter().chain([&root]).for_each(|&node| dom.pin(node));
        }
        drop(dom);
        self.run_reactions(elements)
    }

    /// <https://html.spec.whatwg.org/#invoke-custom-element-reactions>
    #[inline]
    pub fn run_reactions(&self, elements: Vec<NodeId>) -> Result<()> {
        for element in elements {
            while let Some(reaction) = self.web.custom_elements.dequeue(element) {
                match reaction {
                    Reaction::Upgrade(definition) => self.enter(|| self.upgrade(element, definition))?,
                    Reaction::Call(callback, arguments) => {
                        let arguments = arguments.into_iter().map(|argument| argument.into_js(self));
                        self.invoke(&callback, &self.wrap(element)?, &arguments.collect::<Result<Vec<_>>>()?)?
                    }
                };
            }
        }
        Ok(())
    }

    /// <https://html.spec.whatwg.org/#concept-upgrade-an-element>
    fn upgrade(&self, element: NodeId, definition: Rc<Definition>) -> Result<Value> {
        let registry = &self.web.custom_elements;
        if registry.elements.borrow().contains_key(&element) {
            return Ok(Value::UNDEFINED);
        }
        registry.elements.borrow_mut().insert(element, None);
        let dom = self.dom();
        let attributes =
            dom.attributes(element).filter_map(|(name, value)| definition.attribute_reaction(name, None, Some(value)));
        let reactions: Vec<_> =
            attributes.chain(plain_reaction(&definition.connected).filter(|_| dom.is_connected(element))).collect();
        drop(dom);
        definition.upgrading.borrow_mut().push(Some(element));
        let constructed = definition.constructor.construct();
        definition.upgrading.borrow_mut().pop();
        if !constructed?.is(&self.wrap(element)?) {
            return Err(Exception::type_error(
                "A custom element's constructor must call super() and return nothing else.",
            ));
        }
        self.tree.borrow_mut().mark_defined(element);
        registry.set_custom(element, definition);
        registry.queues.borrow_mut().entry(element).or_default().extend(reactions);
        Ok(Value::UNDEFINED)
    }
}
