//! JSON and YAML from the web, within bounds.

use serde_json::Value;

/// A value takes some 150 bytes once it is parsed, however few it is written in.
const MOST_VALUES: usize = 1_000_000;
const MOST_LEAVES: usize = 50_000;
const DEEPEST_LEAF: usize = 12;
const LONGEST_KEY: usize = 64;

const TOO_LARGE: &str = "it has more than a million values";

/// The value, or why there is none.
pub fn parse(text: &str) -> Result<Value, String> {
    if memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).nth(MOST_VALUES).is_some() {
        return Err(TOO_LARGE.into());
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| format!("it is not JSON: {error}"))
}

/// As [`parse`], for what may be YAML too. The parser's own budget ends aliases that expand without bound.
pub fn parse_either(text: &str) -> Result<Value, String> {
    if text.trim_start().starts_with(['{', '[']) {
        return parse(text);
    }
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| format!("it is not YAML that can be used: {error}"))
}

/// A string, number or boolean as it is written in an address.
pub fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The items of a list, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The string, or nothing.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A string, number or boolean within a value.
pub(crate) struct Leaf<'a> {
    /// As in RFC 6901.
    pub pointer: String,
    /// The same with `*` for each index, and for each key that is data itself.
    pub path: String,
    /// The outermost list of several that it is in: how long its path is, and which item this is in.
    pub record: Option<(usize, usize)>,
    pub value: &'a Value,
}

impl Leaf<'_> {
    /// The last key on its path.
    pub fn key(&self) -> &str {
        self.path.rsplit('/').find(|key| *key != "*").unwrap_or_default()
    }
}

pub(crate) fn leaves(value: &Value) -> Vec<Leaf<'_>> {
    fn visit<'a>(at: Leaf<'a>, depth: usize, found: &mut Vec<Leaf<'a>>) {
        let child = |step: &str, general: &str, record, value| Leaf {
            pointer: format!("{}/{step}", at.pointer),
            path: format!("{}/{general}", at.path),
            record: at.record.or(record),
            value,
        };
        match at.value {
            _ if found.len() >= MOST_LEAVES || depth > DEEPEST_LEAF => {}
            Value::Array(items) => items.iter().enumerate().take(MOST_LEAVES).for_each(|(index, item)| {
                let record = (items.len() > 1).then_some((at.path.len(), index));
                visit(child(&index.to_string(), "*", record, item), depth + 1, found);
            }),
            Value::Object(members) => {
                for (key, member) in members.iter().filter(|(key, _)| key.len() <= LONGEST_KEY) {
                    let (step, general) =
                        (key.replace('~', "~0").replace('/', "~1"), if is_field_name(key) { key } else { "*" });
                    visit(child(&step, general, None, member), depth + 1, found);
                }
            }
            Value::Null => {}
            _ => found.push(at),
        }
    }
    let mut found = Vec::new();
    visit(Leaf { pointer: String::new(), path: String::new(), record: None, value }, 0, &mut found);
    found
}

/// Whether any value at a [`Leaf::path`] passes `test`.
pub(crate) fn any_at(value: &Value, path: &str, test: &dyn Fn(&Value) -> bool) -> bool {
    let Some(path) = path.strip_prefix('/') else { return test(value) };
    match (path.split_at(path.find('/').unwrap_or(path.len())), value) {
        (("*", rest), Value::Array(items)) => items.iter().any(|item| any_at(item, rest, test)),
        (("*", rest), Value::Object(members)) => members.values().any(|member| any_at(member, rest, test)),
        ((key, rest), _) => value.get(key).is_some_and(|member| any_at(member, rest, test)),
    }
}

/// Whether a key is one that a programmer chose, and not an id or an address.
pub(crate) fn is_field_name(key: &str) -> bool {
    key.len() <= LONGEST_KEY
        && key.starts_with(|first: char| first.is_alphabetic() || "_$@".contains(first))
        && key.chars().skip(1).all(|letter| letter.is_alphanumeric() || "_-.:[]".contains(letter))
        && key.bytes().filter(u8::is_ascii_digit).count() <= 3
}
