//! `document.all`. <https://html.spec.whatwg.org/#the-htmlallcollection-interface>

use std::rc::Rc;

use gleaner_dom::{Dom, NodeId, local_name};

use super::arguments::Optional;
use super::{Collection, Source};
use crate::bridge::Table;
use crate::quickjs::{Key, Result, Value};
use crate::realm::Realm;

const NAMED: &str = "a button embed form frame frameset iframe img input map meta object select textarea";

pub struct All {
    document: NodeId,
    pub elements: Collection,
}

pub fn of(realm: &Realm, document: NodeId) -> Result<Value> {
    realm.same_object(document, "all", || {
        let all = All { document, elements: Collection::new(document, Source::Tag("*".to_owned())) };
        Value::undetectable(&realm.prototype("HTMLAllCollection")?, Rc::new(all))
    })
}

pub fn define(table: &mut Table) {
    table.indexed();
    let mut all = table.on::<Rc<All>>();
    all.getter("length", |realm, all| all.elements.nodes(realm).len());
    all.method("namedItem", |realm, all, name: String| all.property(realm, Key::Name(name)));
    all.method("item", |realm, all, Optional::<String>(key)| {
        let Some(key) = key else { return Ok(None) };
        let index = key.parse().ok().filter(|index: &usize| index.to_string() == key);
        all.property(realm, index.map_or(Key::Name(key), Key::Index))
    });
}

pub(super) fn is_named(dom: &Dom, element: NodeId, name: &str) -> bool {
    let has = |attribute| !name.is_empty() && dom.attribute(element, &attribute) == Some(name);
    has(local_name!("id"))
        || has(local_name!("name")) && dom.tag(element).is_some_and(|tag| NAMED.split(' ').any(|own| *own == **tag))
}

impl All {
    pub fn property(&self, realm: &Realm, key: Key) -> Result<Option<Value>> {
        let found: Vec<_> = match &key {
            Key::Index(index) => self.elements.nodes(realm).get(*index).copied().into_iter().collect(),
            Key::Name(name) => {
                self.elements.nodes(realm).iter().copied().filter(|&own| is_named(&realm.dom(), own, name)).collect()
            }
        };
        match (&found[..], key) {
            ([_, _, ..], Key::Name(name)) => {
                Collection::live(realm, "HTMLCollection", self.document, Source::AllNamed(name)).map(Some)
            }
            _ => found.first().map(|&only| realm.wrap(only)).transpose(),
        }
    }
}
