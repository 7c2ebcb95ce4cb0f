//! Stands between tokenizer and tree builder, and withholds the tags that would make building quadratic.
//!
//! The builder searches its open elements at most tags, so depth is capped. It also reopens every unclosed formatting
//! element in each new block, so that a few kilobytes can become millions of nodes. In both cases text is kept.

use std::cell::{Cell, RefCell};

use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{Tracer, TreeBuilder};
use html5ever::{LocalName, local_name};
use rustc_hash::FxHashMap;

use super::MAX_NODES;
use super::sink::Sink;
use crate::{Dom, NodeId};

/// Start tags are dropped past this many open elements.
pub const MAX_DEPTH: usize = 512;

/// An element keeps this many attributes.
pub const MAX_ATTRIBUTES: usize = 512;

/// Further levels for elements whose loss would turn code or hidden text into content.
const SPARE_DEPTH: usize = 32;

/// Honest markup makes fewer elements than it has bytes, give or take those that the parser implies.
const IMPLIED_ELEMENTS: usize = 1024;

pub(super) struct Guard {
    builder: TreeBuilder<NodeId, Sink>,
    /// Whether the tokenizer has read nothing since it ended a tag, and expects ordinary markup next.
    pub is_between_tokens: Cell<bool>,
    tokens: Cell<u64>,
    input_bytes: Cell<usize>,
    /// The depth when it was last counted, and the elements made by then.
    counted: Cell<(usize, usize)>,
    /// Set for good once elements outnumber bytes.
    is_text_only: Cell<bool>,
    /// How many start tags of each name were dropped, so that their end tags are too.
    dropped: RefCell<FxHashMap<LocalName, usize>>,
}

impl Guard {
    pub fn new(builder: TreeBuilder<NodeId, Sink>) -> Guard {
        Guard {
            builder,
            is_between_tokens: Cell::default(),
            tokens: Cell::default(),
            input_bytes: Cell::default(),
            counted: Cell::default(),
            is_text_only: Cell::default(),
            dropped: RefCell::default(),
        }
    }

    pub fn dom(&self) -> &RefCell<Dom> {
        &self.builder.sink.dom
    }

    #[inline]
    pub fn sink(&self) -> &Sink {
        &self.builder.sink
    }

    pub fn tokens(&self) -> u64 {
        self.tokens.get()
    }

    pub fn input_bytes(&self) -> usize {
        self.input_bytes.get()
    }

    pub fn note_input(&self, bytes: usize) {
        self.input_bytes.update(|before| before + bytes);
    }

    pub fn is_full(&self) -> bool {
        let dom = self.dom().borrow();
        dom.node_count() >= MAX_NODES || dom.bytes() >= Dom::MAX_BYTES
    }

    pub fn pin_open_elements(&self) {
        self.builder.trace_handles(&Visit(|node| self.dom().borrow_mut().pin(node)));
    }

    /// Exact near the cap; elsewhere an upper bound, since counting takes as long as the stack is deep.
    fn depth(&self) -> usize {
        let (depth, made_then) = self.counted.get();
        // A formatting element is both open and listed as active, and so is counted twice.
        let bound = depth + 2 * (self.builder.sink.elements_made() - made_then);
        if bound < MAX_DEPTH { bound } else { self.count_depth() }
    }

    fn count_depth(&self) -> usize {
        let depth = Cell::new(0);
        self.builder.trace_handles(&Visit(|_| depth.update(|depth| depth + 1)));
        self.counted.set((depth.get(), self.builder.sink.elements_made()));
        depth.get()
    }

    fn admits(&self, tag: &Tag) -> bool {
        if self.builder.sink.elements_made() > self.input_bytes.get() + IMPLIED_ELEMENTS {
            self.is_text_only.set(true);
        }
        if self.is_text_only.get() {
            return holds_raw_text(&tag.name) && (tag.kind == TagKind::EndTag || self.depth() < MAX_DEPTH);
        }
        let mut dropped = self.dropped.borrow_mut();
        if tag.kind == TagKind::EndTag {
            let Some(count) = dropped.get_mut(&tag.name).filter(|count| **count > 0) else { return true };
            *count -= 1;
            return false;
        }
        let depth = self.depth();
        if depth < MAX_DEPTH {
            if !dropped.is_empty() {
                *dropped = FxHashMap::default();
            }
            return true;
        }
        if depth < MAX_DEPTH + spare_depth(tag) {
            return true;
        }
        *dropped.entry(tag.name.clone()).or_default() += 1;
        false
    }

    /// Hands a token to the tree builder, if it may have it.
    #[inline]
    pub fn build(&self, mut token: Token) -> TokenSinkResult<NodeId> {
        match &mut token {
            Token::ParseError(_) => return TokenSinkResult::Continue,
            Token::TagToken(tag) => {
                if tag.attrs.len() > MAX_ATTRIBUTES {
                    // A flood must not push out the attribute that hides the element.
                    tag.attrs.sort_by_key(|attribute| {
                        !may_hide(&attribute.name.local) && !is_selectable(&attribute.name.local)
                    });
                    tag.attrs.truncate(MAX_ATTRIBUTES);
                }
                if !self.admits(tag) {
                    // The words on either side of a dropped tag stay apart.
                    token = Token::CharacterTokens(" ".into());
                }
            }
            _ => {}
        }
        self.tokens.update(|tokens| tokens + 1);
        match token {
            Token::TagToken(tag) if tag.name == local_name!("script") => self.build_script_tag(tag),
            token => self.builder.process_token(token, 1),
        }
    }

    /// html5ever does not pause for SVG's scripts. <https://html.spec.whatwg.org/#scriptForeignEndTag>
    fn build_script_tag(&self, tag: Tag) -> TokenSinkResult<NodeId> {
        let (is_empty, closed) = (tag.self_closing, (tag.kind == TagKind::EndTag).then(|| self.current_svg_script()));
        let result = self.builder.process_token(Token::TagToken(tag), 1);
        let opened = self.builder.sink.svg_script.take();
        let Some(script) = closed.flatten().or(opened.filter(|_| is_empty)) else { return result };
        self.dom().borrow_mut().set_started(script, false);
        TokenSinkResult::Script(script)
    }

    fn current_svg_script(&self) -> Option<NodeId> {
        if !self.builder.adjusted_current_node_present_but_not_in_html_namespace() {
            return None;
        }
        // The builder lists its open elements from the outermost in, and no other foreign ones in a document.
        let (dom, innermost) = (self.dom().borrow(), Cell::new(None));
        self.builder.trace_handles(&Visit(|node| {
            if dom.is_element(node) && dom.tag(node).is_none() {
                innermost.set(Some(node));
            }
        }));
        innermost.get().filter(|&node| dom.is_script(node))
    }
}

impl TokenSink for Guard {
    type Handle = NodeId;

    fn process_token(&self, token: Token, _: u64) -> TokenSinkResult<NodeId> {
        let is_markup = matches!(token, Token::TagToken(_) | Token::CommentToken(_) | Token::DoctypeToken(_));
        let result = self.build(token);
        self.is_between_tokens
            .set(is_markup && !matches!(result, TokenSinkResult::RawData(_) | TokenSinkResult::Plaintext));
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

fn spare_depth(tag: &Tag) -> usize {
    let has = |is_kind: fn(&LocalName) -> bool| tag.attrs.iter().any(|attribute| is_kind(&attribute.name.local));
    if holds_raw_text(&tag.name) || matches!(tag.name, local_name!("template") | local_name!("br") | local_name!("img"))
    {
        SPARE_DEPTH
    } else if has(may_hide) {
        SPARE_DEPTH * 3 / 4
    } else if has(is_selectable) {
        SPARE_DEPTH / 2
    } else {
        0
    }
}

fn may_hide(attribute: &LocalName) -> bool {
    matches!(*attribute, local_name!("hidden") | local_name!("style") | local_name!("aria-hidden"))
}

fn is_selectable(attribute: &LocalName) -> bool {
    matches!(*attribute, local_name!("class") | local_name!("id"))
}

#[inline]
pub(super) fn holds_raw_text(tag: &LocalName) -> bool {
    crate::serialize::holds_unescaped_text(tag) || matches!(*tag, local_name!("textarea") | local_name!("title"))
}

struct Visit<F>(F);

impl<F: Fn(NodeId)> Tracer for Visit<F> {
    type Handle = NodeId;

    fn trace_handle(&self, node: &NodeId) {
        (self.0)(*node);
    }
}
