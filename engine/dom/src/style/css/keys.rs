//! Hashes of the names that a selector needs an element and its ancestors to have.
//!
//! They are read from the selector's tokens, so that the many rules of a sheet that fit nothing on a page are never
//! parsed. They ignore case and may collide: they only rule matches out.

use cssparser::{Parser, Token, match_ignore_ascii_case};
use smallvec::SmallVec;

use super::Parsed;

/// Keys of selectors that need no name, and of those that reach into or out of a shadow tree.
pub const ANY: u32 = 1;
pub const HOST: u32 = 2;
pub const SLOTTED: u32 = 3;
pub const PART: u32 = 4;

pub fn id(name: &str) -> u32 {
    hash(b'#', name)
}

pub fn class(name: &str) -> u32 {
    hash(b'.', name)
}

pub fn attribute(name: &str) -> u32 {
    hash(b'[', name)
}

pub fn tag(name: &str) -> u32 {
    hash(b'<', name)
}

pub fn animation(name: &str) -> u32 {
    hash(b'@', name)
}

/// The key of the elements under the pointer, so that `:hover` rules cost the others nothing.
pub fn hovered() -> u32 {
    hash(b':', "hover")
}

/// The key for the `::before` and `::after` of an element with this key.
pub fn generated(key: u32) -> u32 {
    key ^ 0x4000_0000
}

/// FNV-1a, with the top bit set so that it is none of the constants.
#[inline]
fn hash(kind: u8, name: &str) -> u32 {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193);
    name.bytes().fold(mix(0x811c_9dc5, kind), mix) | 0x8000_0000
}

/// What one selector of a list needs.
#[derive(Clone, Copy, Default)]
pub struct Keys {
    subject: u32,
    /// How rare `subject` is likely to be.
    rarity: u8,
    /// The nearest few; 0 where there is none.
    pub ancestors: [u32; 4],
    /// It needs a pressed button or a history, or is for a pseudo-element that says nothing about text.
    pub never_matches: bool,
    pub is_for_generated: bool,
    pub is_after: bool,
}

impl Keys {
    pub fn subject(&self) -> u32 {
        let key = self.subject.max(ANY);
        if self.is_for_generated { generated(key) } else { key }
    }

    fn need(&mut self, key: u32, rarity: u8) {
        if rarity >= self.rarity {
            (self.subject, self.rarity) = (key, rarity);
        }
    }

    fn need_above(&mut self, key: u32) {
        if key > PART {
            self.ancestors.rotate_right(1);
            self.ancestors[0] = key;
        }
    }

    /// Takes on what is needed by the one selector that `&` or an `:is()` stands for.
    fn include(&mut self, inner: &[Keys]) {
        let [inner] = inner else { return };
        self.need(inner.subject, inner.rarity);
        self.never_matches |= inner.never_matches;
        inner.ancestors.into_iter().rev().for_each(|key| self.need_above(key));
    }

    fn end_compound(&mut self, is_ancestor: bool) {
        if is_ancestor {
            self.need_above(self.subject);
        }
        (self.subject, self.rarity) = (0, 0);
    }
}

pub type KeyList = SmallVec<[Keys; 4]>;

/// Consumes a selector list. `parent` is what `&` needs. The recursion ends at cssparser's limit on nested blocks.
pub fn scan(input: &mut Parser, parent: &[Keys]) -> KeyList {
    let (mut list, mut keys) = (KeyList::new(), Keys::default());
    // A `.`, `:` or `|` just before the token, or `;` for `::`.
    let mut prefix = ' ';
    // Set once a compound has ended: whether it is an ancestor of what follows.
    let mut ended = None;
    while let Ok(token) = input.next_including_whitespace() {
        match token {
            Token::WhiteSpace(_) | Token::Delim('>') => ended = ended.or(Some(true)),
            Token::Delim('+' | '~') => ended = Some(false),
            Token::Comma => {
                list.push(std::mem::take(&mut keys));
                ended = None;
            }
            _ => ended.take().into_iter().for_each(|is_ancestor| keys.end_compound(is_ancestor)),
        }
        match (std::mem::replace(&mut prefix, ' '), token) {
            (':', Token::Colon) => prefix = ';',
            (_, Token::Colon) => prefix = ':',
            (_, Token::Delim('.')) => prefix = '.',
            // What came before was a namespace.
            (_, Token::Delim('|')) => keys.end_compound(false),
            (_, Token::Delim('&')) => keys.include(parent),
            (_, Token::IDHash(name)) => keys.need(id(name), 4),
            ('.', Token::Ident(name)) => keys.need(class(name), 3),
            (' ', Token::Ident(name)) => keys.need(tag(name), 1),
            (_, Token::SquareBracketBlock) => {
                let _: Parsed<()> = input.parse_nested_block(|input| {
                    let name = attribute(input.expect_ident()?);
                    if !matches!(input.next(), Ok(Token::Delim('|'))) {
                        keys.need(name, if name == attribute("class") { 0 } else { 2 });
                    }
                    Ok(())
                });
            }
            (colons, Token::Ident(name)) => match_ignore_ascii_case! { name,
                "before" => keys.is_for_generated = true,
                "after" => (keys.is_for_generated, keys.is_after) = (true, true),
                "root" => keys.need(tag("html"), 1),
                "host" => keys.need(HOST, 5),
                "hover" => keys.need(hovered(), 4),
            "active" | "visited" => keys.never_matches = true,
                _ => keys.never_matches |= colons == ';',
            },
            (_, Token::Function(name)) => match_ignore_ascii_case! { name,
                "is" | "where" => {
                    let inner = input.parse_nested_block(|input| Parsed::Ok(scan(input, parent)));
                    keys.include(&inner.unwrap_or_default());
                },
                "host" => keys.need(HOST, 5),
                "slotted" => keys.need(SLOTTED, 6),
                "part" => keys.need(PART, 6),
                _ => {},
            },
            _ => {}
        }
    }
    list.push(keys);
    list
}
