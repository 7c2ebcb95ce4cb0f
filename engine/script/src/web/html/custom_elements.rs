//! Defining and constructing custom elements. <https://html.spec.whatwg.org/#custom-elements-api>

use std::cell::RefCell;
use std::rc::Rc;

use gleaner_dom::{LocalName, NodeId, QualName};

use super::reactions::Definition;
use crate::bridge::{FromJs, Table};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;
use crate::web::dom::{html_name, plain_name};

const RESERVED: &[&str] = &[
    "annotation-xml",
    "color-profile",
    "font-face",
    "font-face-src",
    "font-face-uri",
    "font-face-format",
    "font-face-name",
    "missing-glyph",
];

pub fn define(table: &mut Table) {
    let mut registry = table.on::<Value>();
    registry.method("define", |realm, _, arguments| add_definition(realm, arguments));
    registry.method("get", |realm, _, name: String| {
        realm
            .web
            .custom_elements
            .named(&name.into())
            .map_or(Value::UNDEFINED, |definition| definition.constructor.clone())
    });
    registry.method("getName", |realm, _, constructor: Value| {
        realm.web.custom_elements.constructed_by(&constructor).map(|definition| definition.name.to_string())
    });
    registry.method("whenDefined", |realm, _, name: String| when_defined(realm, name.into()));
    registry.method("upgrade", |realm, _, root: NodeId| realm.upgrade_subtree(root));
}

/// <https://html.spec.whatwg.org/#dom-customelementregistry-define>
fn add_definition(realm: &Realm, (name, constructor, options): (String, Value, Value)) -> Result<()> {
    let registry = &realm.web.custom_elements;
    if !constructor.is_constructor() {
        return Err(Exception::type_error("The second argument is not a constructor."));
    }
    let is_valid = name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.contains('-')
        && !name.contains(|own: char| {
            own.is_ascii_uppercase() || own.is_ascii_whitespace() || matches!(own, '/' | '>' | '\0')
        });
    if !is_valid || RESERVED.contains(&name.as_str()) {
        return Err(Exception::dom(c"SyntaxError", &format!("{name:?} is not a valid custom element name.")));
    }
    let name = LocalName::from(name);
    if registry.named(&name).or_else(|| registry.constructed_by(&constructor)).is_some() {
        return Err(Exception::dom(
            c"NotSupportedError",
            &format!("The name \"{name}\" or its constructor is already in use."),
        ));
    }
    let prototype = constructor.get("prototype")?;
    let attribute_changed: Option<Value> = prototype.member("attributeChangedCallback")?;
    let observed = attribute_changed.as_ref().map_or(Ok(None), |_| constructor.member("observedAttributes"))?;
    registry.add(Rc::new(Definition {
        tag: options.member::<Option<String>>("extends")?.map_or_else(|| name.clone(), LocalName::from),
        name: name.clone(),
        connected: prototype.member("connectedCallback")?,
        disconnected: prototype.member("disconnectedCallback")?,
        attribute_changed,
        observed: observed.map_or(Ok(Vec::new()), |names| attribute_names(realm, names))?,
        constructor: constructor.clone(),
        upgrading: RefCell::default(),
    }));
    realm.upgrade_subtree(realm.document())?;
    let promised = registry.promises.borrow_mut().remove(&name);
    promised.map_or(Ok(()), |(_, resolve)| resolve.call(&Value::UNDEFINED, &[constructor]).map(drop))
}

fn attribute_names(realm: &Realm, iterable: Value) -> Result<Vec<LocalName>> {
    let arrays = realm.primordial("Array");
    Ok(Vec::<String>::from_js(&arrays.get("from")?.call(arrays, &[iterable])?)?
        .into_iter()
        .map(LocalName::from)
        .collect())
}

fn when_defined(realm: &Realm, name: LocalName) -> Result<Value> {
    let registry = &realm.web.custom_elements;
    if let Some(definition) = registry.named(&name) {
        return Value::fulfilled(&definition.constructor);
    }
    let fresh = Value::promise()?;
    Ok(registry.promises.borrow_mut().entry(name).or_insert(fresh).0.clone())
}

impl Realm {
    /// <https://dom.spec.whatwg.org/#concept-create-element>
    pub fn create_element(&self, document: NodeId, name: QualName, is: Option<String>) -> Result<NodeId> {
        let element =
            self.edit(|dom| dom.create_element(dom.document_of(document), name, is.map(|is| (plain_name("is"), is))))?;
        if !self.dom().is_defined(element) {
            self.upgrade_subtree(element)?;
        }
        Ok(element)
    }

    /// What `super()` does in a custom element. <https://html.spec.whatwg.org/#html-element-constructors>
    pub(super) fn construct_custom_element(&self, new_target: &Value) -> Result<Value> {
        let registry = &self.web.custom_elements;
        let definition =
            registry.constructed_by(new_target).ok_or_else(|| Exception::type_error("Illegal constructor"))?;
        let upgrading = definition.upgrading.borrow_mut().last_mut().and_then(Option::take);
        if let Some(element) = upgrading {
            return self.wrap_constructed(element, new_target);
        }
        let is = (definition.tag != definition.name).then(|| (plain_name("is"), &*definition.name));
        let element = self.edit(|dom| {
            let element = dom.create_element(self.document(), html_name(definition.tag.clone()), is);
            dom.mark_defined(element);
            element
        })?;
        registry.set_custom(element, definition.clone());
        self.wrap_constructed(element, new_target)
    }
}
