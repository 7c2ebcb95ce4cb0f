//! Properties that mirror an attribute. <https://html.spec.whatwg.org/#reflect>

use gleaner_dom::{LocalName, NodeId};

use crate::bridge::{FromJs, IntoJs, Table};
use crate::quickjs::Value;
use crate::realm::Realm;
use crate::web::dom::plain_name;

/// Declares each of the words of `properties`, by its ending: `alt` is text, `role?` text or null, `src@` a URL,
/// `disabled!` a boolean, and `colSpan#1` a whole number with its default.
pub fn reflect_all(table: &mut Table, properties: &'static str) {
    for word in properties.split_ascii_whitespace() {
        let (property, kind) = word.split_at(word.find(['?', '@', '!', '#']).unwrap_or(word.len()));
        match kind {
            "" => reflect(table, property, |_, text| Value::string(text.unwrap_or_default()), Some::<String>),
            "?" => reflect(table, property, |_, text| text.map(Value::string), |text: Option<String>| text),
            "@" => reflect(table, property, resolved, Some::<String>),
            "!" => reflect(table, property, |_, text| text.is_some(), |is_set: bool| is_set.then(String::new)),
            _ => {
                let default: i32 = kind[1..].parse().expect("a number follows the mark");
                let get = move |_: &Realm, text: Option<&str>| text.and_then(leading_integer).unwrap_or(default);
                reflect(table, property, get, |number: i32| Some(number.to_string()));
            }
        }
    }
}

fn reflect<R: IntoJs, V: FromJs>(
    table: &mut Table,
    property: &'static str,
    get: impl Fn(&Realm, Option<&str>) -> R + 'static,
    to_text: impl Fn(V) -> Option<String> + 'static,
) {
    let read = attribute_of(property);
    let written = plain_name(read.clone());
    table.on::<NodeId>().attribute(
        property,
        move |realm, element| get(realm, realm.dom().attribute(element, &read)),
        move |realm, element, value: V| {
            realm.edit(|dom| match to_text(value) {
                Some(text) => dom.set_attribute(element, written.clone(), &text),
                None => dom.remove_attribute(element, &written),
            })
        },
    );
}

fn attribute_of(property: &str) -> LocalName {
    let lower = property.to_ascii_lowercase();
    match (property, lower.strip_prefix("aria"), lower.strip_prefix("default")) {
        ("className", ..) => "class".into(),
        ("htmlFor", ..) => "for".into(),
        ("httpEquiv", ..) => "http-equiv".into(),
        ("acceptCharset", ..) => "accept-charset".into(),
        (_, Some(state), _) => format!("aria-{state}").into(),
        (_, _, Some(name)) if !name.is_empty() => name.into(),
        _ => lower.as_str().into(),
    }
}

fn resolved(realm: &Realm, address: Option<&str>) -> String {
    address.map(|address| realm.resolve(address).map_or_else(|| address.to_owned(), String::from)).unwrap_or_default()
}

/// <https://html.spec.whatwg.org/#rules-for-parsing-integers>
fn leading_integer(text: &str) -> Option<i32> {
    let text = text.trim_ascii_start();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let rest = digits.trim_start_matches(|own: char| own.is_ascii_digit());
    text[..text.len() - rest.len()].parse().ok()
}
