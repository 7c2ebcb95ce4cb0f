//! Making custom elements, for `createElement`, the parser and `new`.

use std::rc::Rc;

use gleaner_dom::parse::Withheld;
use gleaner_dom::{NodeId, QualName, Tree, ns};

use super::custom_elements::Definition;
use super::element_interface;
use super::reactions::State;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;
use crate::web::dom::html_name;

impl Realm {
    /// <https://dom.spec.whatwg.org/#concept-create-element>
    pub fn create_element(&self, document: NodeId, name: QualName, is: Option<String>) -> Result<NodeId> {
        let (registry, is) = (&self.web.custom_elements, is.map(Into::into));
        let may_be_custom = !registry.is_empty() && name.ns == ns!(html) && document == self.document();
        let definition = may_be_custom.then(|| registry.look_up(&name.local, is.as_ref())).flatten();
        if let Some(definition) = definition.as_ref().filter(|definition| definition.name == name.local) {
            return self.construct_now(definition, name);
        }
        let element = self.edit(|dom| {
            let element = dom.create_bare_element(dom.document_of(document), name);
            is.into_iter().for_each(|is| dom.set_is_value(element, is));
            element
        })?;
        definition.map_or(Ok(()), |_| self.upgrade_subtree(element)).map(|()| element)
    }

    /// A constructor that misbehaves is reported, and an unknown element takes the place of its own.
    fn construct_now(&self, definition: &Rc<Definition>, name: QualName) -> Result<NodeId> {
        let made = self.enter_callback(&definition.constructor, || definition.constructor.construct())?;
        match (!made.is_undefined()).then(|| self.check_constructed(&made, &name)) {
            Some(Ok(element)) => return self.edit(|dom| dom.set_prefix(element, name.prefix)).map(|()| element),
            Some(Err(error)) => self.enter_callback(&definition.constructor, || Err(error)).map(drop)?,
            None => {}
        }
        let element = self.edit(|dom| dom.create_bare_element(self.document(), name))?;
        self.web.reactions.set_state(element, State::Failed, definition);
        self.wrap(element)?.set_prototype(&self.prototype("HTMLUnknownElement")?).map(|()| element)
    }

    fn check_constructed(&self, made: &Value, name: &QualName) -> Result<NodeId> {
        let dom = self.dom();
        let element = made.as_handle().map(NodeId::from_index).filter(|&element| dom.tag(element).is_some());
        let element = element.ok_or_else(|| Exception::type_error("The constructor did not give an HTMLElement."))?;
        let is_bare = dom.attributes(element).len() == 0 && dom.first_child(element).or(dom.parent(element)).is_none();
        if !is_bare || dom.document_of(element) != self.document() || !dom.is(element, &name.local) {
            let why = "A new element must have its own name and document, and no attributes, children or parent.";
            return Err(Exception::dom(c"NotSupportedError", why));
        }
        Ok(element)
    }

    /// Makes and places the element that the parser has paused for.
    /// <https://html.spec.whatwg.org/#create-an-element-for-the-token>
    pub fn construct_for_parser(&self, withheld: &Withheld) -> Result<NodeId> {
        let Some(name) = self.dom().name(withheld.stand_in).cloned() else { return Ok(withheld.stand_in) };
        let holds_parser = &self.web.custom_elements.holds_parser;
        let was_held = holds_parser.replace(true);
        self.checkpoint();
        let element = self.create_element(self.document(), name, None);
        let element = element.and_then(|own| self.edit(|dom| withheld.copy_attributes(dom, own)).map(|()| own));
        holds_parser.set(was_held);
        element
    }

    /// <https://html.spec.whatwg.org/#throw-on-dynamic-markup-insertion-counter>
    pub fn check_markup_insertion(&self) -> Result<()> {
        if self.web.custom_elements.holds_parser.get() {
            return Err(Exception::dom(c"InvalidStateError", "The parser is constructing a custom element."));
        }
        Ok(())
    }

    /// What `super()` does in a custom element. <https://html.spec.whatwg.org/#html-element-constructors>
    pub(super) fn construct_custom_element(&self, interface: &str, new_target: &Value) -> Result<Value> {
        let is_own = self.global(interface)?.is(new_target);
        let definition = self.web.custom_elements.constructed_by(new_target);
        let definition = definition.filter(|definition| !is_own && element_interface(&definition.tag) == interface);
        let definition = definition.ok_or_else(|| Exception::type_error("Illegal constructor"))?;
        let prototype = Some(new_target.get("prototype")?).filter(Value::is_object);
        let upgrading = definition.upgrading.borrow_mut().last_mut().map(Option::take);
        let element = match upgrading {
            Some(element) => {
                element.ok_or_else(|| Exception::type_error("The element has been constructed already."))?
            }
            None => self.new_custom_element(&definition)?,
        };
        let wrapper = self.wrap(element)?;
        let fallback = || self.context_of(new_target).enter(|home| home.prototype(interface));
        wrapper.set_prototype(&prototype.map_or_else(fallback, Ok)?).map(|()| wrapper)
    }

    fn new_custom_element(&self, definition: &Rc<Definition>) -> Result<NodeId> {
        let element = self.edit(|dom| {
            let element = dom.create_bare_element(self.document(), html_name(definition.tag.clone()));
            if definition.tag != definition.name {
                dom.set_is_value(element, definition.name.clone());
            }
            dom.mark_defined(element);
            if definition.is_form_associated {
                dom.control_state_mut(element).is_form_associated = true;
            }
            element
        })?;
        self.web.reactions.set_state(element, State::Custom, definition);
        Ok(element)
    }
}
