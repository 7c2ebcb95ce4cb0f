//! Web IDL's conversions, for arguments and results. <https://webidl.spec.whatwg.org/#js-type-mapping>

use std::any::Any;
use std::rc::Rc;

use gleaner_dom::{MutationError, NodeId};

use crate::quickjs::{Attributes, Exception, Result, Value};
use crate::realm::Realm;

/// A type that a binding can take.
pub trait FromJs: Sized {
    /// Whether leaving the argument out is an error.
    const IS_REQUIRED: bool = true;

    fn from_js(value: &Value) -> Result<Self>;
}

impl FromJs for Value {
    const IS_REQUIRED: bool = false;

    fn from_js(value: &Value) -> Result<Value> {
        Ok(value.clone())
    }
}

impl FromJs for String {
    #[inline]
    fn from_js(value: &Value) -> Result<String> {
        value.to_text()
    }
}

impl FromJs for bool {
    const IS_REQUIRED: bool = false;

    fn from_js(value: &Value) -> Result<bool> {
        Ok(value.to_bool())
    }
}

impl FromJs for f64 {
    fn from_js(value: &Value) -> Result<f64> {
        value.to_f64()
    }
}

impl FromJs for i32 {
    fn from_js(value: &Value) -> Result<i32> {
        value.to_i32()
    }
}

/// An `unsigned long`.
impl FromJs for usize {
    fn from_js(value: &Value) -> Result<usize> {
        Ok(value.to_i32()? as u32 as usize)
    }
}

impl FromJs for NodeId {
    #[inline]
    fn from_js(value: &Value) -> Result<NodeId> {
        value.as_handle().map(NodeId::from_index).ok_or_else(|| Exception::type_error("The value is not a Node."))
    }
}

impl<T: Any> FromJs for Rc<T> {
    fn from_js(value: &Value) -> Result<Rc<T>> {
        value.data().ok_or_else(|| Exception::type_error("Illegal invocation"))
    }
}

/// Null, undefined and a missing argument are all `None`.
impl<T: FromJs> FromJs for Option<T> {
    const IS_REQUIRED: bool = false;

    #[inline]
    fn from_js(value: &Value) -> Result<Option<T>> {
        if value.is_nullish() { Ok(None) } else { T::from_js(value).map(Some) }
    }
}

impl<T: FromJs> FromJs for Vec<T> {
    fn from_js(value: &Value) -> Result<Vec<T>> {
        value.items()?.iter().map(T::from_js).collect()
    }
}

impl Value {
    /// A member of a dictionary. Null and undefined are empty dictionaries.
    pub fn member<T: FromJs>(&self, name: &str) -> Result<T> {
        T::from_js(&if self.is_object() { self.get(name)? } else { Value::UNDEFINED })
    }
}

/// The whole argument list of a binding: `()`, one type, a tuple, or [`Rest`].
pub trait Arguments: Sized {
    const REQUIRED: usize;

    fn from_list(list: &[Value]) -> Result<Self>;
}

/// Any number of arguments of one type.
pub struct Rest<T>(pub Vec<T>);

impl<T: FromJs> Arguments for Rest<T> {
    const REQUIRED: usize = 0;

    fn from_list(list: &[Value]) -> Result<Rest<T>> {
        list.iter().map(T::from_js).collect::<Result<_>>().map(Rest)
    }
}

impl Arguments for () {
    const REQUIRED: usize = 0;

    fn from_list(_: &[Value]) -> Result<()> {
        Ok(())
    }
}

impl<T: FromJs> Arguments for T {
    const REQUIRED: usize = T::IS_REQUIRED as usize;

    #[inline]
    fn from_list(list: &[Value]) -> Result<T> {
        argument(list, 0)
    }
}

macro_rules! tuple_arguments {
    ($($kind:ident $index:literal),+) => {
        impl<$($kind: FromJs),+> Arguments for ($($kind,)+) {
            const REQUIRED: usize = 0 $(+ $kind::IS_REQUIRED as usize)+;

            #[inline]
            fn from_list(list: &[Value]) -> Result<Self> {
                Ok(($(argument::<$kind>(list, $index)?,)+))
            }
        }
    };
}

tuple_arguments!(A 0, B 1);
tuple_arguments!(A 0, B 1, C 2);
tuple_arguments!(A 0, B 1, C 2, D 3);

#[inline]
fn argument<T: FromJs>(list: &[Value], index: usize) -> Result<T> {
    match list.get(index) {
        Some(value) => T::from_js(value),
        None if T::IS_REQUIRED => Err(Exception::type_error("Not enough arguments.")),
        None => T::from_js(&Value::UNDEFINED),
    }
}

/// A type that a binding can return. The tree must not be borrowed during the conversion.
pub trait IntoJs {
    fn into_js(self, realm: &Realm) -> Result<Value>;
}

macro_rules! into_js {
    ($($kind:ty, |$value:pat_param, $realm:pat_param| $convert:expr;)+) => {$(
        impl IntoJs for $kind {
            #[inline]
            fn into_js(self, $realm: &Realm) -> Result<Value> {
                let $value = self;
                $convert
            }
        }
    )+};
}

into_js! {
    (), |(), _| Ok(Value::UNDEFINED);
    Value, |value, _| Ok(value);
    bool, |holds, _| Ok(Value::boolean(holds));
    f64, |number, _| Ok(Value::number(number));
    i32, |number, _| Ok(Value::number(number.into()));
    usize, |number, _| Ok(Value::number(number as f64));
    &str, |text, _| Value::string(text);
    String, |text, _| Value::string(&text);
    NodeId, |node, realm| realm.wrap(node);
}

/// `None` is null.
impl<T: IntoJs> IntoJs for Option<T> {
    #[inline]
    fn into_js(self, realm: &Realm) -> Result<Value> {
        self.map_or(Ok(Value::NULL), |value| value.into_js(realm))
    }
}

impl<T: IntoJs> IntoJs for Result<T> {
    #[inline]
    fn into_js(self, realm: &Realm) -> Result<Value> {
        self?.into_js(realm)
    }
}

impl<T: IntoJs> IntoJs for Vec<T> {
    fn into_js(self, realm: &Realm) -> Result<Value> {
        Value::array(self.into_iter().map(|item| item.into_js(realm)).collect::<Result<_>>()?)
    }
}

/// A pair is an array of two.
impl<A: IntoJs, B: IntoJs> IntoJs for (A, B) {
    fn into_js(self, realm: &Realm) -> Result<Value> {
        Value::array(vec![self.0.into_js(realm)?, self.1.into_js(realm)?])
    }
}

/// A plain object with these fields.
pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Result<Value> {
    let object = Value::object()?;
    fields.into_iter().try_for_each(|(name, value)| object.define(name, value, Attributes::PLAIN))?;
    Ok(object)
}

impl From<MutationError> for Exception {
    fn from(error: MutationError) -> Exception {
        let name = if error == MutationError::NotAChild { c"NotFoundError" } else { c"HierarchyRequestError" };
        Exception::dom(name, &error.to_string())
    }
}
