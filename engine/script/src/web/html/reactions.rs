//! Upgrades and lifecycle callbacks of custom elements. <https://html.spec.whatwg.org/#custom-element-reactions>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use gleaner_dom::{Change, NodeId, QualName};
use rustc_hash::FxHashMap;

use super::custom_elements::Definition;
use crate::bridge::{FromJs, IntoJs, Rest, Table, record};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// The custom elements of a tab, and what they are waiting to hear.
#[derive(Default)]
pub struct Reactions {
    /// Whether any window has defined one.
    pub(super) are_in_use: Cell<bool>,
    elements: RefCell<FxHashMap<NodeId, (State, Rc<Definition>)>>,
    queues: RefCell<FxHashMap<NodeId, VecDeque<Reaction>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Its constructor is running, for an upgrade.
    Upgrading,
    Custom,
    Failed,
}

enum Reaction {
    Upgrade(Rc<Definition>),
    Call(Value, Vec<Value>),
}

impl Reactions {
    pub(super) fn set_state(&self, element: NodeId, state: State, definition: &Rc<Definition>) {
        self.elements.borrow_mut().insert(element, (state, definition.clone()));
    }

    fn definition_of(&self, element: NodeId, states: &[State]) -> Option<Rc<Definition>> {
        self.elements.borrow().get(&element).filter(|(state, _)| states.contains(state)).map(|(_, own)| own.clone())
    }

    fn enqueue(&self, element: NodeId, reaction: Reaction) -> NodeId {
        self.queues.borrow_mut().entry(element).or_default().push_back(reaction);
        element
    }

    /// Gives the element if its class has this callback.
    fn enqueue_call(
        &self,
        element: NodeId,
        definition: &Definition,
        name: &str,
        arguments: Vec<Value>,
    ) -> Option<NodeId> {
        Some(self.enqueue(element, Reaction::Call(definition.callback(name)?.clone(), arguments)))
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

pub fn define_host(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("customElement", |realm, _, element: NodeId| {
        let definition = realm.custom_definition(element).filter(|definition| definition.tag == definition.name)?;
        Some(record([
            ("isFormAssociated", Value::boolean(definition.is_form_associated)),
            ("disablesInternals", Value::boolean(definition.disables_internals)),
        ]))
    });
    host.method("react", |realm, _, Rest(list): Rest<Value>| match &list[..] {
        [element, name, arguments @ ..] => realm.react(NodeId::from_js(element)?, &name.to_text()?, arguments.to_vec()),
        _ => Err(Exception::type_error("Not enough arguments.")),
    });
}

impl Realm {
    /// The definition of an element that is custom, or whose constructor is running.
    pub fn custom_definition(&self, element: NodeId) -> Option<Rc<Definition>> {
        self.web.reactions.definition_of(element, &[State::Upgrading, State::Custom])
    }

    /// The definition that the element's name has in its document's window.
    pub fn definition_for(&self, element: NodeId) -> Option<Rc<Definition>> {
        self.in_realm_of(element, |realm| {
            let dom = realm.dom();
            let tag = dom.tag(element).filter(|_| dom.document_of(element) == realm.document())?;
            realm.web.custom_elements.look_up(tag, dom.is_value(element))
        })
    }

    /// Calls one of a custom element's callbacks, after those that it is still waiting for.
    pub fn react(&self, element: NodeId, callback: &str, arguments: Vec<Value>) -> Result<()> {
        let reactions = &self.web.reactions;
        let definition = reactions.definition_of(element, &[State::Custom]);
        self.run_reactions(Vec::from_iter(
            definition.and_then(|own| reactions.enqueue_call(element, &own, callback, arguments)),
        ))
    }

    /// Queues what a change means for a custom element, and gives that element.
    #[inline]
    pub fn queue_reactions(&self, change: &Change) -> Result<Option<NodeId>> {
        let reactions = &self.web.reactions;
        let Some(element) = change.element().filter(|_| reactions.are_in_use.get()) else { return Ok(None) };
        let Some(definition) = reactions.definition_of(element, &[State::Custom]) else {
            return Ok(matches!(change, Change::Connected(_)).then(|| self.queue_upgrade(element)).flatten());
        };
        let call = |name, arguments| reactions.enqueue_call(element, &definition, name, arguments);
        Ok(match *change {
            Change::Connected(_) => call("connectedCallback", Vec::new()),
            Change::Disconnected(_) => call("disconnectedCallback", Vec::new()),
            Change::Moved(_) => call("connectedMoveCallback", Vec::new())
                .or_else(|| call("disconnectedCallback", Vec::new()).or(call("connectedCallback", Vec::new()))),
            Change::Adopted { old, new, .. } => call("adoptedCallback", vec![self.wrap(old)?, self.wrap(new)?]),
            Change::Attribute { ref name, old, new, .. } => {
                let dom = self.dom();
                self.queue_attribute(element, &definition, name, [old, new].map(|own| own.map(|own| dom.resolve(own))))?
            }
            _ => None,
        })
    }

    fn queue_attribute(
        &self,
        element: NodeId,
        definition: &Definition,
        name: &QualName,
        [old, new]: [Option<&str>; 2],
    ) -> Result<Option<NodeId>> {
        if !definition.observed.contains(&name.local) {
            return Ok(None);
        }
        let arguments = [Some(&*name.local), old, new, Some(&*name.ns).filter(|ns| !ns.is_empty())];
        let arguments = arguments.into_iter().map(|argument| argument.into_js(self)).collect::<Result<_>>()?;
        Ok(self.web.reactions.enqueue_call(element, definition, "attributeChangedCallback", arguments))
    }

    fn queue_upgrade(&self, element: NodeId) -> Option<NodeId> {
        let reactions = &self.web.reactions;
        if self.dom().is_defined(element) || reactions.elements.borrow().contains_key(&element) {
            return None;
        }
        Some(reactions.enqueue(element, Reaction::Upgrade(self.definition_for(element)?)))
    }

    /// Gives the elements at and under `root` that [`Realm::run_reactions`] will now upgrade.
    pub fn queue_upgrades(&self, root: NodeId) -> Vec<NodeId> {
        if !self.web.reactions.are_in_use.get() {
            return Vec::new();
        }
        let due: Vec<_> =
            self.dom().subtree_through_shadows(root).filter_map(|node| self.queue_upgrade(node)).collect();
        if !due.is_empty() {
            due.iter().chain([&root]).for_each(|&node| self.pin(node));
        }
        due
    }

    /// Upgrades what can be, at and under `root`.
    pub fn upgrade_subtree(&self, root: NodeId) -> Result<()> {
        self.run_reactions(self.queue_upgrades(root))
    }

    /// <https://html.spec.whatwg.org/#invoke-custom-element-reactions>
    #[inline]
    pub fn run_reactions(&self, elements: Vec<NodeId>) -> Result<()> {
        for element in elements {
            while let Some(reaction) = self.web.reactions.dequeue(element) {
                match reaction {
                    Reaction::Upgrade(own) => {
                        self.enter_callback(&own.constructor, || self.upgrade(element, &own))?;
                        self.update_association(element)?;
                    }
                    Reaction::Call(callback, arguments) => {
                        drop(self.invoke(&callback, &self.wrap(element)?, &arguments)?)
                    }
                }
            }
        }
        Ok(())
    }

    /// <https://html.spec.whatwg.org/#concept-upgrade-an-element>
    fn upgrade(&self, element: NodeId, definition: &Rc<Definition>) -> Result<Value> {
        let reactions = &self.web.reactions;
        if reactions.elements.borrow().contains_key(&element) {
            return Ok(Value::UNDEFINED);
        }
        reactions.set_state(element, State::Upgrading, definition);
        definition.upgrading.borrow_mut().push(Some(element));
        let outcome = self.run_constructor(element, definition);
        definition.upgrading.borrow_mut().pop();
        reactions.set_state(element, if outcome.is_ok() { State::Custom } else { State::Failed }, definition);
        match outcome {
            Ok(()) => self.tree.borrow_mut().mark_defined(element),
            Err(_) => drop(reactions.queues.borrow_mut().remove(&element)),
        }
        outcome.map(|()| Value::UNDEFINED)
    }

    fn run_constructor(&self, element: NodeId, definition: &Definition) -> Result<()> {
        let dom = self.dom();
        for (name, value) in dom.attributes(element) {
            self.queue_attribute(element, definition, name, [None, Some(value)])?;
        }
        if dom.is_connected(element) {
            self.web.reactions.enqueue_call(element, definition, "connectedCallback", Vec::new());
        }
        if definition.disables_shadow && dom.shadow_root(element).is_some() {
            return Err(Exception::dom(
                c"NotSupportedError",
                "The element has a shadow root, which its class forbids.",
            ));
        }
        drop(dom);
        if definition.is_form_associated {
            self.tree.borrow_mut().control_state_mut(element).is_form_associated = true;
        }
        if !definition.constructor.construct()?.is(&self.wrap(element)?) {
            return Err(Exception::type_error(
                "A custom element's constructor must call super() and return nothing else.",
            ));
        }
        Ok(())
    }
}
