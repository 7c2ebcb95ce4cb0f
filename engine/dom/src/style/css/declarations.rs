//! A block of declarations as scripts edit it. <https://drafts.csswg.org/cssom/#css-declaration-blocks>

use std::fmt;

use cssparser::{Parser, Token};

use super::block::has_variable;
use super::split::for_each_declaration;
use super::{Grammar, Parsed, Shorthand, find_word, rest};

/// Declarations in order. A shorthand stays as it was written until one of its longhands is removed.
#[derive(Default)]
pub struct Declarations(Vec<Declared>);

struct Declared {
    name: String,
    value: String,
    is_important: bool,
}

impl Declarations {
    /// Reads a `style` attribute, or the body of a rule.
    pub fn parse(css: &str) -> Declarations {
        let mut declarations = Declarations::default();
        let mut names = std::collections::HashSet::new();
        for_each_declaration(css, |name, value, is_important| {
            declarations.0.push(Declared { name: normal_name(name), value: value.to_owned(), is_important });
        });
        // Of those with one name the last valid one stays, unless an earlier one is important.
        declarations.0.reverse();
        declarations.0.retain(|own| is_valid(&own.name, &own.value));
        let important: std::collections::HashSet<_> =
            declarations.0.iter().filter(|own| own.is_important).map(|own| own.name.clone()).collect();
        declarations
            .0
            .retain(|own| (own.is_important || !important.contains(&own.name)) && names.insert(own.name.clone()));
        declarations.0.reverse();
        declarations
    }

    /// The names that are declared.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|own| own.name.as_str())
    }

    /// A property's value, and whether it is important.
    pub fn get(&self, name: &str) -> Option<(String, bool)> {
        let name = normal_name(name);
        let Some(shorthand) = Shorthand::named(&name) else { return self.longhand(&name) };
        let last = self.0.iter().rfind(|own| shorthand.longhands().any(|longhand| sets(&own.name, longhand)))?;
        if last.name == name {
            return Some((last.value.clone(), last.is_important));
        }
        let parts = shorthand.longhands().map(|longhand| self.longhand(longhand)).collect::<Option<Vec<_>>>()?;
        let is_important = parts.iter().all(|&(_, is_important)| is_important);
        Some((shorthand.contract(&parts.into_iter().map(|(value, _)| value).collect::<Vec<_>>()), is_important))
    }

    fn longhand(&self, name: &str) -> Option<(String, bool)> {
        let own = self.0.iter().filter(|own| sets(&own.name, name)).max_by_key(|own| own.is_important)?;
        let value = match Shorthand::named(&own.name) {
            None => own.value.clone(),
            Some(_) if has_variable(&own.value) => String::new(),
            Some(shorthand) => shorthand.expand(&own.value).find(|&(longhand, _)| longhand == name)?.1,
        };
        Some((value, own.is_important))
    }

    /// Sets a property, or removes it for an empty value. False if that changes nothing.
    pub fn set(&mut self, name: &str, value: &str, is_important: bool) -> bool {
        let (name, value) = (normal_name(name), value.trim_ascii());
        if value.is_empty() {
            return self.remove(&name);
        }
        let is_same = |own: &Declared| own.name == name && own.value == value && own.is_important == is_important;
        if !stays_in_place(&name, value) || !is_valid(&name, value) {
            return false;
        }
        let overlaps = |other: &str| parts_of(&name).any(|longhand| sets(other, longhand));
        let declared = Declared { name: name.clone(), value: value.to_owned(), is_important };
        match self.0.iter().rposition(|own| overlaps(&own.name)) {
            Some(place) if is_same(&self.0[place]) => return false,
            Some(place) if self.0[place].name == name => self.0[place] = declared,
            _ => {
                self.0.retain(|own| !parts_of(&own.name).all(|longhand| sets(&name, longhand)));
                self.0.push(declared);
            }
        }
        true
    }

    fn remove(&mut self, name: &str) -> bool {
        let mut is_changed = false;
        for own in std::mem::take(&mut self.0) {
            if !parts_of(name).any(|longhand| sets(&own.name, longhand)) {
                self.0.push(own);
                continue;
            }
            is_changed = true;
            let shorthand = Shorthand::named(&own.name).filter(|_| !has_variable(&own.value));
            let left = shorthand.into_iter().flat_map(|shorthand| shorthand.expand(&own.value));
            self.0.extend(left.filter(|(longhand, _)| !sets(name, longhand)).map(|(longhand, value)| Declared {
                name: longhand.to_owned(),
                value,
                is_important: own.is_important,
            }));
        }
        is_changed
    }
}

impl fmt::Display for Declarations {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(place, Declared { name, value, is_important })| {
            let (gap, mark) = (if place > 0 { " " } else { "" }, if *is_important { " !important" } else { "" });
            write!(out, "{gap}{name}: {value}{mark};")
        })
    }
}

fn normal_name(name: &str) -> String {
    if name.starts_with("--") { name.to_owned() } else { name.to_ascii_lowercase() }
}

/// A shorthand's longhands, or a longhand itself.
fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    let shorthand = Shorthand::named(name);
    shorthand
        .into_iter()
        .flat_map(Shorthand::longhands)
        .map(|longhand| longhand as &str)
        .chain(shorthand.is_none().then_some(name))
}

fn sets(property: &str, longhand: &str) -> bool {
    parts_of(property).any(|own| own == longhand)
}

/// Whether the two read back as this one declaration, whatever follows them.
fn stays_in_place(name: &str, value: &str) -> bool {
    let is_plain = |own: char| own.is_alphanumeric() || "-_".contains(own);
    if name.is_empty() || !name.chars().all(is_plain) {
        return false;
    }
    if value.chars().all(|own| is_plain(own) || " .,%#".contains(own)) {
        return true;
    }
    let (css, mut values) = (format!("a:{value};b:c"), Vec::new());
    for_each_declaration(&css, |_, value, _| values.push(value));
    values == [value, "c"]
}

/// Only what is surely wrong is refused: functions are too many to know, and quirks mode takes bare numbers.
pub(super) fn is_valid(name: &str, value: &str) -> bool {
    let is_foreign = |text: &str| ["-moz-", "-ms-", "-o-"].iter().any(|prefix| text.starts_with(prefix));
    let fits = |grammar: Grammar| {
        grammar.parse(&mut Parser::new(value)).is_some()
            || value.contains('(') && (has_variable(value) || !has_stray_word(&mut Parser::new(value), false))
            || value.parse::<f32>().is_ok_and(f32::is_finite)
    };
    name.starts_with("--") || !is_foreign(name) && !is_foreign(value) && Grammar::of(name).is_none_or(fits)
}

/// Whether a calculation holds a word that is no constant, such as a script's `undefined`.
/// The recursion ends at cssparser's limit on nested blocks.
fn has_stray_word(input: &mut Parser, is_in_math: bool) -> bool {
    while let Ok(token) = input.next() {
        let is_math = match token {
            Token::Ident(word) if is_in_math && find_word("e pi infinity -infinity nan none", word).is_none() => {
                return true;
            }
            Token::Function(name) => find_word("calc min max clamp", name).is_some(),
            Token::ParenthesisBlock => is_in_math,
            _ => false,
        };
        let look = |input: &mut Parser| Parsed::Ok((has_stray_word(input, true), rest(input)).0);
        if is_math && input.parse_nested_block(look) == Ok(true) {
            return true;
        }
    }
    false
}
