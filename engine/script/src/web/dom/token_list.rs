//! <https://dom.spec.whatwg.org/#interface-domtokenlist>

use std::rc::Rc;

use gleaner_dom::{LocalName, NodeId};
use rustc_hash::FxHashSet;

use super::plain_name;
use crate::bridge::{FromJs, Rest, Table};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// The link types that pages need no polyfill for.
const LINK_TYPES: &[&str] = &["modulepreload", "noopener", "noreferrer", "prefetch", "preload", "stylesheet"];

const SANDBOX_FLAGS: &str = "allow-downloads allow-forms allow-modals allow-orientation-lock allow-pointer-lock \
    allow-popups allow-popups-to-escape-sandbox allow-presentation allow-same-origin allow-scripts \
    allow-top-navigation allow-top-navigation-by-user-activation";

/// The words of one attribute.
pub struct TokenList {
    element: NodeId,
    attribute: LocalName,
}

/// A word that is not empty and has no spaces.
struct Token(String);

impl FromJs for Token {
    fn from_js(value: &Value) -> Result<Token> {
        Token::checked(value.to_text()?)
    }
}

impl Token {
    fn checked(text: String) -> Result<Token> {
        match text {
            token if token.is_empty() => Err(Exception::dom(c"SyntaxError", "The token is empty.")),
            token if token.contains(|own: char| own.is_ascii_whitespace()) => {
                Err(Exception::dom(c"InvalidCharacterError", "The token contains white space."))
            }
            token => Ok(Token(token)),
        }
    }
}

impl TokenList {
    /// Declares an attribute such as `classList`.
    pub fn reflect(table: &mut Table, property: &'static str, attribute: &'static str) {
        table.on::<NodeId>().attribute(
            property,
            move |realm, element| {
                let list = || realm.exotic_instance("DOMTokenList", TokenList { element, attribute: attribute.into() });
                realm.same_object(element, property, list)
            },
            move |realm, element, value: String| {
                realm.edit(|dom| dom.set_attribute(element, plain_name(attribute), &value))
            },
        );
    }

    pub fn tokens(&self, realm: &Realm) -> Vec<String> {
        let (dom, mut seen) = (realm.dom(), FxHashSet::default());
        let words = dom.attribute(self.element, &self.attribute).unwrap_or_default().split_ascii_whitespace();
        words.filter(|&word| seen.insert(word)).map(str::to_owned).collect()
    }

    fn contains(&self, realm: &Realm, token: &str) -> bool {
        realm
            .dom()
            .attribute(self.element, &self.attribute)
            .is_some_and(|value| value.split_ascii_whitespace().any(|own| own == token))
    }

    fn value(&self, realm: &Realm) -> Result<Value> {
        Value::string(realm.dom().attribute(self.element, &self.attribute).unwrap_or_default())
    }

    fn set_value(&self, realm: &Realm, value: &str) -> Result<()> {
        realm.edit(|dom| dom.set_attribute(self.element, plain_name(self.attribute.clone()), value))
    }

    fn update(&self, realm: &Realm, change: impl FnOnce(&mut Vec<String>)) -> Result<()> {
        let mut tokens = self.tokens(realm);
        change(&mut tokens);
        if tokens.is_empty() && !realm.dom().has_attribute(self.element, &self.attribute) {
            return Ok(());
        }
        let mut seen = FxHashSet::default();
        let unique: Vec<_> = tokens.iter().map(String::as_str).filter(|&token| seen.insert(token)).collect();
        self.set_value(realm, &unique.join(" "))
    }
}

pub fn define(table: &mut Table) {
    table.iterable();
    let mut list = table.on::<Rc<TokenList>>();
    list.getter("length", |realm, list| list.tokens(realm).len());
    list.attribute(
        "value",
        |realm, list| list.value(realm),
        |realm, list, value: String| list.set_value(realm, &value),
    );
    list.method("toString", |realm, list, ()| list.value(realm));
    list.method("item", |realm, list, index: usize| list.tokens(realm).into_iter().nth(index));
    list.method("contains", |realm, list, token: String| list.contains(realm, &token));
    list.method("supports", |_, list, token: String| match &*list.attribute {
        "rel" => Ok(LINK_TYPES.contains(&token.to_ascii_lowercase().as_str())),
        "sandbox" => Ok(SANDBOX_FLAGS.split_ascii_whitespace().any(|own| own.eq_ignore_ascii_case(&token))),
        "blocking" => Ok(token.eq_ignore_ascii_case("render")),
        _ => Err(Exception::type_error("The attribute has no list of supported tokens.")),
    });
    list.method("add", |realm, list, Rest(added): Rest<Token>| {
        list.update(realm, |tokens| tokens.extend(added.into_iter().map(|Token(token)| token)))
    });
    list.method("remove", |realm, list, Rest(removed): Rest<Token>| {
        list.update(realm, |tokens| tokens.retain(|own| !removed.iter().any(|Token(token)| token == own)))
    });
    list.method("toggle", |realm, list, (Token(token), force): (Token, Value)| -> Result<bool> {
        let has = list.contains(realm, &token);
        let wanted = if force.is_undefined() { !has } else { force.to_bool() };
        if wanted != has {
            list.update(realm, |tokens| if wanted { tokens.push(token) } else { tokens.retain(|own| *own != token) })?;
        }
        Ok(wanted)
    });
    list.method("replace", |realm, list, (old, new): (String, String)| -> Result<bool> {
        // An empty token is the first fault to be found, whichever it is.
        let Token(old) = Token::checked(if new.is_empty() { String::new() } else { old })?;
        let Token(new) = Token::checked(new)?;
        let has = list.contains(realm, &old);
        if has {
            list.update(realm, |tokens| {
                tokens.iter_mut().filter(|own| **own == old).for_each(|own| own.clone_from(&new))
            })?;
        }
        Ok(has)
    });
}
