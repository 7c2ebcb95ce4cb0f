//! A document type declaration, and the entities that it declares. Nothing outside the text is ever read.

use rustc_hash::FxHashMap;

use super::{continues_name, is_name};
use crate::Doctype;

/// The replacement text of each general entity.
pub(super) type Entities = FxHashMap<String, String>;

/// Reads what follows `<!DOCTYPE`. `None` if it is ill-formed.
pub(super) fn parse(source: &str) -> Option<(Doctype, Entities)> {
    let (name, mut rest) = name(source)?;
    let (mut public_id, mut system_id) = ("", "");
    if let Some(after) = rest.strip_prefix("PUBLIC") {
        (public_id, rest) = literal(after)?;
        (system_id, rest) = literal(rest)?;
    } else if let Some(after) = rest.strip_prefix("SYSTEM") {
        (system_id, rest) = literal(after)?;
    }
    let subset = if rest.is_empty() { rest } else { rest.trim_ascii_end().strip_prefix('[')?.strip_suffix(']')? };
    Some((Doctype { name: name.into(), public_id: public_id.into(), system_id: system_id.into() }, entities(subset)?))
}

fn entities(mut subset: &str) -> Option<Entities> {
    let mut entities = Entities::default();
    while let Some(start) = subset.find(['<', '"', '\'']) {
        subset = &subset[start..];
        subset = if let Some(comment) = subset.strip_prefix("<!--") {
            comment.split_once("-->")?.1
        } else if let Some((name, rest)) = subset.strip_prefix("<!ENTITY").and_then(name) {
            // One that lives in another file stands for nothing.
            let (value, rest) = literal(rest).unwrap_or(("", rest));
            entities.entry(name.to_owned()).or_insert_with(|| value.to_owned());
            rest
        } else {
            subset.strip_prefix('<').or_else(|| Some(literal(subset)?.1))?
        };
    }
    Some(entities)
}

fn name(source: &str) -> Option<(&str, &str)> {
    let source = source.trim_ascii_start();
    let (name, rest) = source.split_at(source.find(|own| !continues_name(own)).unwrap_or(source.len()));
    is_name(name).then(|| (name, rest.trim_ascii_start()))
}

fn literal(source: &str) -> Option<(&str, &str)> {
    let source = source.trim_ascii_start();
    let quote = source.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    source[1..].split_once(quote).map(|(value, rest)| (value, rest.trim_ascii_start()))
}
