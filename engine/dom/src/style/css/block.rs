//! The declarations of one rule or `style` attribute.

use std::collections::BTreeMap;

use cssparser::Parser;

use super::split::for_each_declaration;
use super::{Grammar, Property, Shorthand, Value, declarations, physical};

#[derive(Default)]
pub struct Block {
    pub declarations: Vec<Declaration>,
    pub has_important: bool,
    /// The text of each [`Value::Pending`].
    pub pending: Vec<(Grammar, Box<str>)>,
    /// Custom properties: their text, and whether it is important.
    pub variables: BTreeMap<Box<str>, (Box<str>, bool)>,
    /// Every longhand, in a block that was parsed whole.
    pub written: Vec<Written>,
}

/// A longhand as text.
pub struct Written {
    pub name: Box<str>,
    pub text: Box<str>,
    /// For text that has a `var()`: the property that all of it was declared for, which may be a shorthand.
    pub pending: Option<Box<str>>,
    pub is_important: bool,
}

#[derive(Clone, Copy)]
pub struct Declaration {
    pub property: Property,
    pub value: Value,
    pub is_important: bool,
}

impl Block {
    pub fn parse(css: &str, is_whole: bool) -> Block {
        let mut block = Block::default();
        for_each_declaration(css, |name, value, is_important| {
            block.declare(name, value, is_important);
            if is_whole && !name.starts_with("--") && declarations::is_valid(name, value) {
                block.write(&physical(&name.to_ascii_lowercase()), value, is_important);
            }
        });
        block
    }

    fn write(&mut self, name: &str, text: &str, is_important: bool) {
        self.has_important |= is_important;
        let pending = has_variable(text).then(|| Box::from(name));
        let written = |name: &str, text: &str| Written {
            name: name.into(),
            text: text.into(),
            pending: pending.clone(),
            is_important,
        };
        match Shorthand::named(name) {
            None => self.written.push(written(name, text)),
            Some(shorthand) if pending.is_some() => {
                self.written.extend(shorthand.longhands().map(|name| written(name, text)))
            }
            Some(shorthand) => self.written.extend(shorthand.expand(text).map(|(name, part)| written(name, &part))),
        }
    }

    pub fn declare(&mut self, name: &str, text: &str, is_important: bool) {
        if name.starts_with("--") {
            if is_important || !self.variables.get(name).is_some_and(|&(_, was_important)| was_important) {
                self.variables.insert(name.into(), (text.into(), is_important));
            }
            return;
        }
        let Some(grammar) = Grammar::of(name) else { return };
        let declaration = |(property, value)| Declaration { property, value, is_important };
        self.has_important |= is_important;
        if has_variable(text) {
            let value = Value::Pending(self.pending.len() as u32);
            self.pending.push((grammar, text.into()));
            self.declarations.extend(grammar.properties.iter().map(|&property| declaration((property, value))));
        } else if let Some(values) = grammar.parse(&mut Parser::new(text)) {
            self.declarations.extend(values.map(declaration));
        }
    }

    pub fn set(&mut self, property: Property, value: Value) {
        self.declarations.push(Declaration { property, value, is_important: false });
    }
}

pub(super) fn has_variable(text: &str) -> bool {
    if !text.contains('(') {
        return false;
    }
    let mut input = Parser::new(text);
    input.look_for_arbitrary_substitution_functions(&["var"]);
    super::rest(&mut input);
    input.seen_arbitrary_substitution_functions()
}
