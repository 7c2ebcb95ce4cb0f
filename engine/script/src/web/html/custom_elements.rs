//! A window's registry of custom elements. <https://html.spec.whatwg.org/#custom-elements-api>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gleaner_dom::{LocalName, NodeId, is_custom_name};
use rustc_hash::FxHashMap;

use super::element_interface;
use crate::bridge::{FromJs, Table};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// In the order in which they are read from the prototype.
const LIFECYCLE_CALLBACKS: [&str; 5] = [
    "connectedCallback",
    "disconnectedCallback",
    "connectedMoveCallback",
    "adoptedCallback",
    "attributeChangedCallback",
];
const FORM_CALLBACKS: [&str; 4] =
    ["formAssociatedCallback", "formResetCallback", "formDisabledCallback", "formStateRestoreCallback"];

#[derive(Default)]
pub struct CustomElements {
    by_name: RefCell<FxHashMap<LocalName, Rc<Definition>>>,
    by_constructor: RefCell<FxHashMap<Option<usize>, Rc<Definition>>>,
    /// The promise of `whenDefined`, and the function that fulfils it.
    promises: RefCell<FxHashMap<LocalName, (Value, Value)>>,
    is_defining: Cell<bool>,
    /// Whether the parser is waiting for an element's code, which may therefore not write to the document.
    pub(super) holds_parser: Cell<bool>,
}

pub struct Definition {
    pub name: LocalName,
    /// Differs from the name for a customized built-in element.
    pub tag: LocalName,
    pub constructor: Value,
    pub observed: Vec<LocalName>,
    pub is_form_associated: bool,
    pub disables_internals: bool,
    pub disables_shadow: bool,
    callbacks: Vec<(&'static str, Value)>,
    /// The elements that are being upgraded. `super()` takes the last.
    pub(super) upgrading: RefCell<Vec<Option<NodeId>>>,
}

impl Definition {
    pub(super) fn callback(&self, name: &str) -> Option<&Value> {
        self.callbacks.iter().find(|(own, _)| *own == name).map(|(_, callback)| callback)
    }

    /// Reads the class's members, which runs the page's code.
    fn read(realm: &Realm, name: LocalName, tag: LocalName, constructor: Value) -> Result<Definition> {
        let prototype = constructor.get("prototype")?;
        if !prototype.is_object() {
            return Err(Exception::type_error("The constructor's prototype is not an object."));
        }
        let mut callbacks = read_callbacks(&prototype, &LIFECYCLE_CALLBACKS)?;
        let observes = callbacks.iter().any(|(name, _)| *name == "attributeChangedCallback");
        let observed = if observes { read_names(realm, &constructor, "observedAttributes")? } else { Vec::new() };
        let disabled = read_names(realm, &constructor, "disabledFeatures")?;
        let is_form_associated = constructor.member("formAssociated")?;
        if is_form_associated {
            realm.web.associations.are_in_use.set(true);
            callbacks.extend(read_callbacks(&prototype, &FORM_CALLBACKS)?);
        }
        Ok(Definition {
            name,
            tag,
            constructor,
            observed,
            is_form_associated,
            disables_internals: disabled.iter().any(|feature| &**feature == "internals"),
            disables_shadow: disabled.iter().any(|feature| &**feature == "shadow"),
            callbacks,
            upgrading: RefCell::default(),
        })
    }
}

fn read_callbacks(prototype: &Value, names: &[&'static str]) -> Result<Vec<(&'static str, Value)>> {
    let read = |&name: &&'static str| match prototype.get(name) {
        Ok(callback) if callback.is_undefined() => None,
        Ok(callback) if !callback.is_function() => {
            Some(Err(Exception::type_error(&format!("{name} is not a function."))))
        }
        callback => Some(callback.map(|callback| (name, callback))),
    };
    names.iter().filter_map(read).collect()
}

fn read_names(realm: &Realm, constructor: &Value, member: &str) -> Result<Vec<LocalName>> {
    let list = constructor.get(member)?;
    if list.is_undefined() {
        return Ok(Vec::new());
    }
    let arguments = [list, realm.primordial("String").clone()];
    let names = Vec::<String>::from_js(&realm.call_library("idl_types.js", "sequence", &arguments)?)?;
    Ok(names.into_iter().map(LocalName::from).collect())
}

impl CustomElements {
    pub(super) fn is_empty(&self) -> bool {
        self.by_name.borrow().is_empty()
    }

    fn named(&self, name: &LocalName) -> Option<Rc<Definition>> {
        self.by_name.borrow().get(name).cloned()
    }

    pub(super) fn constructed_by(&self, constructor: &Value) -> Option<Rc<Definition>> {
        self.by_constructor.borrow().get(&constructor.address()).cloned()
    }

    /// <https://html.spec.whatwg.org/#look-up-a-custom-element-definition>
    pub(super) fn look_up(&self, tag: &LocalName, is: Option<&LocalName>) -> Option<Rc<Definition>> {
        [tag].into_iter().chain(is).filter_map(|name| self.named(name)).find(|definition| definition.tag == *tag)
    }
}

pub fn define(table: &mut Table) {
    let mut registry = table.on::<Value>();
    registry.method("define", |realm, _, arguments| add_definition(realm, arguments));
    registry.method("get", |realm, _, name: String| {
        let definition = realm.web.custom_elements.named(&name.into());
        definition.map_or(Value::UNDEFINED, |definition| definition.constructor.clone())
    });
    registry.method("getName", |realm, _, constructor: Value| match constructor.is_function() {
        true => Ok(realm.web.custom_elements.constructed_by(&constructor).map(|own| own.name.to_string())),
        false => Err(Exception::type_error("The argument is not a function.")),
    });
    registry.method("whenDefined", |realm, _, name: String| when_defined(realm, &name));
    registry.method("upgrade", |realm, _, root: NodeId| realm.upgrade_subtree(root));
}

fn valid_name(name: &str) -> Result<LocalName> {
    let invalid = || Exception::dom(c"SyntaxError", &format!("{name:?} is not a valid custom element name."));
    is_custom_name(name).then(|| name.into()).ok_or_else(invalid)
}

/// <https://html.spec.whatwg.org/#dom-customelementregistry-define>
fn add_definition(realm: &Realm, (name, constructor, options): (String, Value, Value)) -> Result<()> {
    let (registry, refuse) = (&realm.web.custom_elements, |why: &str| Err(Exception::dom(c"NotSupportedError", why)));
    let extended = options.member::<Option<String>>("extends")?.map(LocalName::from);
    if !constructor.is_constructor() {
        return Err(Exception::type_error("The second argument is not a constructor."));
    }
    let name = valid_name(&name)?;
    if registry.named(&name).or_else(|| registry.constructed_by(&constructor)).is_some() {
        return refuse(&format!("The name \"{name}\" or its constructor is already in use."));
    }
    if extended.as_ref().is_some_and(|tag| is_custom_name(tag) || element_interface(tag) == "HTMLUnknownElement") {
        return refuse("Only a built-in element can be extended.");
    }
    if registry.is_defining.replace(true) {
        return refuse("Another element is being defined.");
    }
    let definition =
        Definition::read(realm, name.clone(), extended.unwrap_or_else(|| name.clone()), constructor.clone());
    registry.is_defining.set(false);
    let definition = Rc::new(definition?);
    if definition.tag == name {
        realm.tree.borrow_mut().note_custom_name(realm.document(), name.clone(), !definition.disables_shadow);
    }
    realm.web.reactions.are_in_use.set(true);
    registry.by_constructor.borrow_mut().insert(constructor.address(), definition.clone());
    registry.by_name.borrow_mut().insert(name.clone(), definition);
    let due = realm.queue_upgrades(realm.document());
    let promised = registry.promises.borrow_mut().remove(&name);
    promised.map(|(_, resolve)| resolve.call(&Value::UNDEFINED, &[constructor])).transpose()?;
    realm.run_reactions(due)
}

fn when_defined(realm: &Realm, name: &str) -> Result<Value> {
    let (registry, promises) = (&realm.web.custom_elements, realm.primordial("Promise"));
    let name = match valid_name(name) {
        Ok(name) => name,
        Err(Exception(error)) => return promises.get("reject")?.call(promises, &[error]),
    };
    if let Some(definition) = registry.named(&name) {
        return Value::fulfilled(&definition.constructor);
    }
    let fresh = Value::promise()?;
    Ok(registry.promises.borrow_mut().entry(name).or_insert(fresh).0.clone())
}
