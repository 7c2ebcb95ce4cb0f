//! A fast lane for plain text and plain tags, which are nearly all of a page.
//!
//! html5ever's tokenizer reads tags one character at a time. While it rests between tokens, these are cut out here and
//! handed straight to its tree builder. Whatever has any subtlety is left to the tokenizer: character references,
//! carriage returns, comments, loose attribute syntax, and tags that change how what follows is read.

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tag, TagKind, Token};
use html5ever::{Attribute, LocalName, QualName, ns};

use super::guard::holds_raw_text;

/// Each attribute is compared with those before it.
const MOST_ATTRIBUTES: usize = 32;

/// A tendril holds this much in itself, and copying it is quicker than sharing.
const INLINE_BYTES: usize = 8;

/// The token that starts at `start` and where it ends, if it is plain.
#[inline]
pub(super) fn token(html: &StrTendril, start: usize) -> Option<(Token, usize)> {
    let mut cursor = Cursor { html, bytes: html.as_bytes(), at: start };
    let token = if cursor.eat(b'<') { Token::TagToken(cursor.tag()?) } else { Token::CharacterTokens(cursor.text()?) };
    Some((token, cursor.at))
}

struct Cursor<'a> {
    html: &'a StrTendril,
    bytes: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    #[inline]
    fn text(&mut self) -> Option<StrTendril> {
        let rest = &self.bytes[self.at..];
        let length = memchr::memchr3(b'<', b'&', b'\r', rest).unwrap_or(rest.len());
        self.take(length).filter(|text| !text.is_empty())
    }

    #[inline]
    fn tag(&mut self) -> Option<Tag> {
        let kind = if self.eat(b'/') { TagKind::EndTag } else { TagKind::StartTag };
        let name = self.name().filter(|name| !holds_raw_text(name))?;
        let mut attrs: Vec<Attribute> = Vec::new();
        loop {
            let is_apart = self.skip_while(|byte| matches!(byte, b' ' | b'\n' | b'\t')) > 0;
            let self_closing = self.eat(b'/');
            if self.eat(b'>') {
                return Some(Tag { kind, name, self_closing, attrs, had_duplicate_attributes: false });
            }
            if !is_apart || self_closing || kind == TagKind::EndTag || attrs.len() == MOST_ATTRIBUTES {
                return None;
            }
            let local = self.name().filter(|local| attrs.iter().all(|earlier| earlier.name.local != *local))?;
            let value = if self.eat(b'=') { self.quoted()? } else { StrTendril::new() };
            attrs.push(Attribute { name: QualName::new(None, ns!(), local), value });
        }
    }

    #[inline]
    fn name(&mut self) -> Option<LocalName> {
        let start = self.at;
        self.bytes.get(start).filter(|first| first.is_ascii_lowercase())?;
        self.skip_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b':'));
        Some(self.html[start..self.at].into())
    }

    #[inline]
    fn quoted(&mut self) -> Option<StrTendril> {
        let quote = [b'"', b'\''].into_iter().find(|&quote| self.eat(quote))?;
        let value = self.take(memchr::memchr3(quote, b'&', b'\r', &self.bytes[self.at..])?)?;
        self.eat(quote).then_some(value)
    }

    /// The next `length` bytes, unless one of them is NUL.
    #[inline]
    fn take(&mut self, length: usize) -> Option<StrTendril> {
        let start = self.at;
        self.at += length;
        let text = Some(&self.html[start..self.at]).filter(|text| !text.as_bytes().contains(&0))?;
        Some(if length <= INLINE_BYTES { text.into() } else { self.html.subtendril(start as u32, length as u32) })
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.bytes.get(self.at) == Some(&byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline]
    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) -> usize {
        let length = self.bytes[self.at..].iter().take_while(|&&byte| is_skipped(byte)).count();
        self.at += length;
        length
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use html5ever::tendril::TendrilSink;
    use html5ever::tokenizer::TokenizerOpts;

    use crate::parse::sink::Sink;
    use crate::serialize::{Shadows, outer_html};
    use crate::{Dom, parse};

    const PIECES: &str = "<|</|>|/>|/|=|\"|'| |\n|\r|\r\n|\t|\x0c|\0|&|&amp;|&amp|&#x3c;|a|B|é|-|p|<p|<a |<p>|</p>|<b a=\"1\">|\
        <i a='>' b c=\"\">|<u a=1 a=2>|<br/>|</br>|<pre>|<table>|<td>|<script>|</script>|<title>|</title>|<textarea>|<svg>|\
        <script/>|<![CDATA[|]]>|<!|<!--|-->|<!doctype html>|<?x|<meta charset=\"utf-8\">|<select>|<noscript>|\u{feff}";

    #[test]
    fn the_tree_is_the_one_that_the_tokenizer_alone_would_give() {
        let (pieces, mut random): (Vec<_>, _) = (PIECES.split('|').collect(), fastrand::Rng::with_seed(7));
        for _ in 0..20_000 {
            let html: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let plain = Rc::new(RefCell::new(Dom::default()));
            let tokenizer = TokenizerOpts { discard_bom: false, ..Default::default() };
            let options = html5ever::ParseOpts { tokenizer, ..Default::default() };
            html5ever::parse_document(Sink::new(plain.clone(), Dom::DOCUMENT), options).one(html.as_str());
            let trees = [parse::document(&html, &|| false).dom, plain.take()];
            let [got, wanted] = trees.map(|dom| outer_html(&dom, Dom::DOCUMENT, Shadows::Declare));
            assert_eq!(got, wanted, "from {html:?}");
        }
    }
}
