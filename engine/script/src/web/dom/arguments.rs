//! The finer ways in which Web IDL takes null and undefined.

use gleaner_dom::{NodeId, NodeKind};

use crate::bridge::FromJs;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// It must be given, but may be null.
pub struct Nullable<T>(pub Option<T>);

impl<T: FromJs> FromJs for Nullable<T> {
    #[inline]
    fn from_js(value: &Value) -> Result<Nullable<T>> {
        Option::from_js(value).map(Nullable)
    }
}

/// It may be left out, but null is converted like anything else.
pub struct Optional<T>(pub Option<T>);

impl<T: FromJs> FromJs for Optional<T> {
    const IS_REQUIRED: bool = false;

    fn from_js(value: &Value) -> Result<Optional<T>> {
        (!value.is_undefined()).then(|| T::from_js(value)).transpose().map(Optional)
    }
}

/// Text for which null is empty, though undefined is a word.
pub struct NullAsEmpty(pub String);

impl FromJs for NullAsEmpty {
    #[inline]
    fn from_js(value: &Value) -> Result<NullAsEmpty> {
        if value.is_nullish() && !value.is_undefined() { Ok(String::new()) } else { value.to_text() }.map(NullAsEmpty)
    }
}

/// Refuses a node of another kind.
pub fn of_kind(realm: &Realm, node: NodeId, kind: NodeKind) -> Result<NodeId> {
    let is_right = realm.dom().kind(node) == kind;
    is_right.then_some(node).ok_or_else(|| Exception::type_error(&format!("The node is no {kind:?}.")))
}
