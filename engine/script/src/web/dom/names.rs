//! The names of elements and attributes. <https://dom.spec.whatwg.org/#namespaces>

use gleaner_dom::{DocumentMode, Dom, LocalName, NodeId, QualName, ns, serialize};

use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// Declares the parts of the name that `name_of` finds for a node.
pub fn define_parts(table: &mut Table, name_of: fn(&Dom, NodeId) -> Option<&QualName>) {
    let part = move |part: fn(&QualName) -> Option<&str>| {
        move |realm: &Realm, node| {
            name_of(&realm.dom(), node).and_then(part).filter(|part| !part.is_empty()).map(Value::string)
        }
    };
    let mut node = table.on::<NodeId>();
    node.getter("namespaceURI", part(|name| Some(&name.ns)));
    node.getter("prefix", part(|name| name.prefix.as_deref()));
    node.getter("localName", part(|name| Some(&name.local)));
}

/// An attribute name with no namespace.
pub fn plain_name(local: impl Into<LocalName>) -> QualName {
    QualName::new(None, ns!(), local.into())
}

pub fn html_name(tag: LocalName) -> QualName {
    QualName::new(None, ns!(html), tag)
}

pub fn qualified(name: &QualName) -> String {
    let mut text = String::new();
    serialize::push_qualified(name, &mut text);
    text
}

pub fn has_qualified_name(name: &QualName, wanted: &str) -> bool {
    match name.prefix.as_deref().filter(|prefix| !prefix.is_empty()) {
        None => &*name.local == wanted,
        Some(prefix) => wanted.split_once(':') == Some((prefix, &name.local)),
    }
}

/// Whether names are in lower case for this element, whatever a script passes.
pub fn folds_case(dom: &Dom, element: NodeId) -> bool {
    dom.tag(element).is_some() && dom.mode(element) != DocumentMode::Xml
}

pub fn tag_name(dom: &Dom, element: NodeId) -> String {
    let mut name = dom.name(element).map(qualified).unwrap_or_default();
    if folds_case(dom, element) {
        name.make_ascii_uppercase();
    }
    name
}

/// <https://dom.spec.whatwg.org/#valid-element-local-name>
pub fn check_element_name(name: &str) -> Result<()> {
    let is_valid = match name.chars().next() {
        Some(first) if first.is_ascii_alphabetic() => !name.contains(ends_name),
        Some(first) if matches!(first, ':' | '_') || !first.is_ascii() => name
            .chars()
            .all(|own| own.is_ascii_alphanumeric() || matches!(own, '-' | '.' | ':' | '_') || !own.is_ascii()),
        _ => false,
    };
    if is_valid { Ok(()) } else { Err(invalid(name)) }
}

/// <https://dom.spec.whatwg.org/#valid-attribute-local-name>
pub fn check_attribute_name(name: &str) -> Result<()> {
    if name.is_empty() || name.contains(|own| own == '=' || ends_name(own)) { Err(invalid(name)) } else { Ok(()) }
}

/// <https://dom.spec.whatwg.org/#valid-doctype-name>
pub fn check_doctype_name(name: &str) -> Result<()> {
    if name.contains(|own| own != '/' && ends_name(own)) { Err(invalid(name)) } else { Ok(()) }
}

/// <https://dom.spec.whatwg.org/#validate-and-extract>
pub fn extract(namespace: Option<String>, name: &str, check: fn(&str) -> Result<()>) -> Result<QualName> {
    let (prefix, local) = name.split(':').nth(1).map_or((None, name), |local| (name.split(':').next(), local));
    if prefix.is_some_and(|prefix| prefix.is_empty() || prefix.contains(ends_name)) {
        return Err(invalid(name));
    }
    check(local)?;
    let name = QualName::new(prefix.map(Into::into), namespace.unwrap_or_default().into(), local.into());
    let is_xmlns = prefix.unwrap_or(local) == "xmlns";
    if prefix.is_some() && name.ns == ns!()
        || prefix == Some("xml") && name.ns != ns!(xml)
        || is_xmlns != (name.ns == ns!(xmlns))
    {
        return Err(Exception::dom(c"NamespaceError", "The name does not go with this namespace."));
    }
    Ok(name)
}

fn ends_name(character: char) -> bool {
    character.is_ascii_whitespace() || matches!(character, '\0' | '/' | '>')
}

pub fn invalid(name: &str) -> Exception {
    Exception::dom(c"InvalidCharacterError", &format!("{name:?} has a character that is not allowed there."))
}
