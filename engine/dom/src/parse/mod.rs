//! HTML to a tree, with html5ever, within limits that hostile markup cannot pass.

mod guard;
mod lane;
mod sink;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use guard::Guard;
pub use guard::{MAX_ATTRIBUTES, MAX_DEPTH};
use html5ever::TokenizerResult;
use html5ever::buffer_queue::BufferQueue;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::State;
use html5ever::tokenizer::{Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use sink::Sink;
pub use sink::Withheld;

use crate::{Dom, NodeId, Tree};

/// The parser stops once a tree has this many nodes.
pub const MAX_NODES: usize = 4_000_000;

/// Limits are checked between chunks of this size.
const CHUNK: usize = 4096;

/// The tokenizer compares each attribute of a tag with all before it, and says nothing until the tag ends. So a run
/// of chunks that are silent and a hundred times too slow is the only sign of a tag with endless attributes.
const SLOW_CHUNK: Duration = Duration::from_millis(5);
const MOST_SLOW_CHUNKS: u32 = 8;

/// A parsed document.
pub struct Parsed {
    /// The tree.
    pub dom: Dom,
    /// Whether a limit or `should_stop` ended the parse before the end of the HTML.
    pub is_cut: bool,
}

/// Parses a whole document and runs nothing. `should_stop` is asked between chunks.
pub fn document(html: &str, should_stop: &dyn Fn() -> bool) -> Parsed {
    let mut dom = Dom::default();
    dom.reserve_for(html.len());
    let dom = Rc::new(RefCell::new(dom));
    let is_cut = !Parser::for_document(dom.clone(), Dom::DOCUMENT, Scripting::On).parse_all(html, should_stop);
    Parsed { dom: dom.take(), is_cut }
}

/// Parses `html` as the contents of the element `context`, into a new fragment. Its scripts will never run.
pub fn fragment(dom: &mut Dom, context: NodeId, html: &str, should_stop: &dyn Fn() -> bool) -> NodeId {
    fragment_with(dom, context, html, ShadowRoots::Inert, should_stop)
}

/// As [`fragment`], with a say in what becomes of declarative shadow roots.
pub fn fragment_with(
    dom: &mut Dom,
    context: NodeId,
    html: &str,
    roots: ShadowRoots,
    should_stop: &dyn Fn() -> bool,
) -> NodeId {
    let document = dom.document_of(dom.template_contents(context).unwrap_or(context));
    let fragment = dom.create_fragment(document);
    let shared = Rc::new(RefCell::new(std::mem::take(dom)));
    let scripting_enabled =
        shared.borrow().has_window(document) && !shared.borrow().is(context, &html5ever::local_name!("noscript"));
    let options = TreeBuilderOpts { scripting_enabled, ..Default::default() };
    let builder = TreeBuilder::new_for_fragment(Sink::new(shared.clone(), fragment), context, None, options);
    let state = builder.tokenizer_state_for_context_elem(scripting_enabled);
    Parser::new(builder, state).with_shadow_roots(roots).parse_all(html, should_stop);
    *dom = shared.take();
    if let Some(root) = dom.first_child(fragment) {
        while let Some(child) = dom.first_child(root) {
            dom.insert(fragment, child, Some(root));
        }
        dom.remove(root);
    }
    fragment
}

/// Whether the document's scripts could run, which decides how `<noscript>` is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scripting {
    /// `<noscript>` holds text.
    On,
    /// `<noscript>` holds elements.
    Off,
}

/// What `<template shadowrootmode>` makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShadowRoots {
    /// A shadow root, as in a window's document.
    Attached,
    /// A template, as everywhere else.
    Inert,
}

/// Why [`Parser::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// This script element has just ended.
    Script(NodeId),
    /// A custom element has begun. Unless [`Parser::place`] is given another, its stand-in goes in the tree.
    Element(Withheld),
    /// The input is used up.
    Drained,
    /// A limit was reached, or `should_stop` said so.
    Cut,
}

/// Text that waits for a [`Parser`]. Each `document.write` has its own, ahead of the document's.
#[derive(Default)]
pub struct Input {
    text: StrTendril,
    offset: usize,
}

impl Input {
    /// Adds text at the end.
    pub fn push(&mut self, text: &str) {
        // What has been read is shared with tokens, so it would be copied each time.
        self.text.pop_front(std::mem::take(&mut self.offset) as u32);
        self.text.push_slice(text);
    }

    /// Takes text up to the next `>`, so that if the tokenizer ends a tag there, it has read nothing more.
    fn next_piece(&mut self) -> StrTendril {
        let rest = &self.text[self.offset..];
        let chunk = &rest.as_bytes()[..rest.floor_char_boundary(CHUNK)];
        let length = memchr::memchr(b'>', chunk).map_or(chunk.len(), |close| close + 1);
        self.offset += length;
        self.text.subtendril((self.offset - length) as u32, length as u32)
    }
}

/// A parser that pauses at each script. The tree is only borrowed while it runs.
pub struct Parser {
    tokenizer: Tokenizer<Guard>,
    queue: BufferQueue,
    /// When the limits were last checked, and the tokens that had been read by then.
    checked: (Instant, u64),
    /// They are checked again once this much has been read.
    next_check: usize,
    slow_chunks: u32,
}

impl Parser {
    /// Builds into `document`, which should be empty.
    pub fn for_document(dom: Rc<RefCell<Dom>>, document: NodeId, scripting: Scripting) -> Parser {
        let options = TreeBuilderOpts { scripting_enabled: scripting == Scripting::On, ..Default::default() };
        Parser::new(TreeBuilder::new(Sink::new(dom, document), options), State::Data)
    }

    fn new(builder: TreeBuilder<NodeId, Sink>, state: State) -> Parser {
        // The tokenizer would look for a byte order mark at the start of every piece.
        let options = TokenizerOpts { discard_bom: false, initial_state: Some(state), ..Default::default() };
        let tokenizer = Tokenizer::new(Guard::new(builder), options);
        tokenizer.sink.is_between_tokens.set(state == State::Data);
        Parser { tokenizer, queue: BufferQueue::default(), checked: (Instant::now(), 0), next_check: 0, slow_chunks: 0 }
    }

    /// Overrides the default, which is to attach them only in a window's document.
    pub fn with_shadow_roots(self, roots: ShadowRoots) -> Parser {
        self.tokenizer.sink.sink().attaches_shadows.set(roots == ShadowRoots::Attached);
        self
    }

    /// Answers [`Pause::Element`].
    pub fn place(&self, element: NodeId) {
        self.tokenizer.sink.sink().place(Some(element));
    }

    /// Parses `input` up to the end of its next script, or the start of its next custom element.
    pub fn run(&mut self, input: &mut Input, should_stop: &dyn Fn() -> bool) -> Pause {
        let pause = self.advance(input, should_stop);
        // Scripts run next, and may remove elements that are still open.
        self.tokenizer.sink.pin_open_elements();
        pause
    }

    /// Parses all of `html` without pausing, and ends the document. False if it was cut short.
    pub fn parse_all(mut self, html: &str, should_stop: &dyn Fn() -> bool) -> bool {
        let mut input = Input { text: html.into(), offset: 0 };
        let is_whole = loop {
            match self.advance(&mut input, should_stop) {
                Pause::Script(script) => self.tokenizer.sink.dom().borrow_mut().set_started(script, true),
                Pause::Element(_) => {}
                pause => break pause == Pause::Drained,
            }
        };
        self.finish();
        is_whole
    }

    /// Closes what is still open.
    pub fn finish(self) {
        self.tokenizer.sink.sink().place(None);
        self.tokenizer.end();
    }

    fn advance(&mut self, input: &mut Input, should_stop: &dyn Fn() -> bool) -> Pause {
        self.tokenizer.sink.sink().place(None);
        while input.offset < input.text.len() && self.tokenizer.sink.sink().withheld.get().is_none() {
            if self.tokenizer.sink.input_bytes() >= self.next_check && self.must_stop(should_stop) {
                return Pause::Cut;
            }
            let guard = &self.tokenizer.sink;
            if guard.is_between_tokens.get()
                && let Some((token, end)) = lane::token(&input.text, input.offset)
            {
                guard.note_input(end - std::mem::replace(&mut input.offset, end));
                // The lane takes no tag that asks anything of the tokenizer.
                let _ = guard.build(token);
                continue;
            }
            let piece = input.next_piece();
            guard.note_input(piece.len());
            guard.is_between_tokens.set(false);
            self.queue.push_back(piece);
            if let TokenizerResult::Script(script) = self.tokenizer.feed(&self.queue) {
                return Pause::Script(script);
            }
        }
        self.tokenizer.sink.sink().withheld.get().map_or(Pause::Drained, Pause::Element)
    }

    fn must_stop(&mut self, should_stop: &dyn Fn() -> bool) -> bool {
        let (guard, now) = (&self.tokenizer.sink, Instant::now());
        if self.slow_chunks >= MOST_SLOW_CHUNKS || guard.is_full() || should_stop() {
            return true;
        }
        let (then, tokens) = std::mem::replace(&mut self.checked, (now, guard.tokens()));
        self.next_check = guard.input_bytes() + CHUNK;
        self.slow_chunks = if guard.tokens() == tokens && now - then > SLOW_CHUNK { self.slow_chunks + 1 } else { 0 };
        false
    }
}
