//! Properties that mirror an attribute. <https://html.spec.whatwg.org/#reflect>

use gleaner_dom::forms::leading_integer;
use gleaner_dom::{LocalName, NodeId};

use crate::bridge::{FromJs, IntoJs, Table};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;
use crate::web::dom::plain_name;

/// Declares each of the words of `properties`, by its ending:
///
/// | Word | Type |
/// | --- | --- |
/// | `alt`, `role?` | Text, and text or null |
/// | `src@` | A URL |
/// | `disabled!` | A boolean |
/// | `method=get,post` | One of these words, and the first for any other. After `?=`, null if there is no attribute |
/// | `start#1` | A whole number, with its default |
/// | `maxLength+-1` | One that is not negative |
/// | `rows*2` | One that is positive |
pub fn reflect_all(table: &mut Table, properties: &'static str) {
    let plain = |text: String| Ok(Some(text));
    let nullable = |text: Option<String>| Ok(text);
    for word in properties.split_ascii_whitespace() {
        let (property, kind) = word.split_at(word.find(['?', '@', '!', '=', '#', '+', '*']).unwrap_or(word.len()));
        match kind {
            "" => reflect(table, property, |_, text| Value::string(text.unwrap_or_default()), plain),
            "?" => reflect(table, property, |_, text| text.map(Value::string), nullable),
            "@" => reflect(table, property, resolved, plain),
            "!" => reflect(table, property, |_, text| text.is_some(), |is_set: bool| Ok(is_set.then(String::new))),
            _ if let Some(words) = kind.strip_prefix('=') => {
                reflect(table, property, move |_, text| known(words, text.unwrap_or_default()), plain);
            }
            _ if let Some(words) = kind.strip_prefix("?=") => {
                reflect(table, property, move |_, text| text.map(|text| known(words, text)), nullable);
            }
            _ => reflect_integer(table, property, kind),
        }
    }
}

fn known(words: &'static str, given: &str) -> &'static str {
    let mut words = words.split(',');
    words.clone().find(|word| word.eq_ignore_ascii_case(given)).or(words.next()).unwrap_or_default()
}

fn reflect_integer(table: &mut Table, property: &'static str, kind: &str) {
    let default: i32 = kind[1..].parse().expect("a number follows the mark");
    let least = match &kind[..1] {
        "+" => 0,
        "*" => 1,
        _ => i32::MIN,
    };
    let get = move |_: &Realm, text: Option<&str>| integer(text).filter(|&number| number >= least).unwrap_or(default);
    reflect(table, property, get, move |number: i32| match number {
        _ if number >= least => Ok(Some(number.to_string())),
        // Of the rest, the standard lets all but these fall back on their default.
        _ if default < least || property == "size" && number == 0 => {
            Err(Exception::dom(c"IndexSizeError", &format!("{property} cannot be {number}.")))
        }
        _ => Ok(Some(default.to_string())),
    });
}

/// The `long` that an attribute stands for.
pub(super) fn integer(text: Option<&str>) -> Option<i32> {
    leading_integer(text?)?.try_into().ok()
}

/// Declares a property that is read from its attribute with `get`, and written to it with `to_text`.
pub(super) fn reflect<R: IntoJs, V: FromJs>(
    table: &mut Table,
    property: &'static str,
    get: impl Fn(&Realm, Option<&str>) -> R + 'static,
    to_text: impl Fn(V) -> Result<Option<String>> + 'static,
) {
    let read = attribute_of(property);
    let written = read.clone();
    table.on::<NodeId>().attribute(
        property,
        move |realm, element| get(realm, realm.dom().attribute(element, &read)),
        move |realm, element, value: V| write(realm, element, written.clone(), to_text(value)?.as_deref()),
    );
}

/// Sets an attribute, or removes it.
pub(super) fn write(realm: &Realm, element: NodeId, name: impl Into<LocalName>, text: Option<&str>) -> Result<()> {
    let name = plain_name(name.into());
    realm.edit(|dom| match text {
        Some(text) => dom.set_attribute(element, name, text),
        None => dom.remove_attribute(element, &name),
    })
}

fn attribute_of(property: &str) -> LocalName {
    let lower = property.to_ascii_lowercase();
    match (property, lower.strip_prefix("aria"), lower.strip_prefix("default")) {
        ("className", ..) => "class".into(),
        ("htmlFor", ..) => "for".into(),
        ("httpEquiv", ..) => "http-equiv".into(),
        ("acceptCharset", ..) => "accept-charset".into(),
        ("encoding", ..) => "enctype".into(),
        ("ch", ..) => "char".into(),
        ("chOff", ..) => "charoff".into(),
        (_, Some(state), _) => format!("aria-{state}").into(),
        (_, _, Some(name)) if !name.is_empty() => name.into(),
        _ => lower.as_str().into(),
    }
}

fn resolved(realm: &Realm, address: Option<&str>) -> String {
    address.map(|address| realm.resolve(address).map_or_else(|| address.to_owned(), String::from)).unwrap_or_default()
}
