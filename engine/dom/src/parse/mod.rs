//! HTML to a tree, with html5ever, within limits that hostile markup cannot pass.

mod guard;
mod sink;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use guard::Guard;
pub use guard::{MAX_ATTRIBUTES, MAX_DEPTH};
use html5ever::TokenizerResult;
use html5ever::buffer_queue::BufferQueue;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use sink::Sink;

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
    let document = dom.document_of(dom.template_contents(context).unwrap_or(context));
    let fragment = dom.create_fragment(document);
    let shared = Rc::new(RefCell::new(std::mem::take(dom)));
    let scripting_enabled =
        document == Dom::DOCUMENT && !shared.borrow().is(context, &html5ever::local_name!("noscript"));
    let options = TreeBuilderOpts { scripting_enabled, ..Default::default() };
    let builder = TreeBuilder::new_for_fragment(Sink::new(shared.clone(), fragment), context, None, options);
    let state = builder.tokenizer_state_for_context_elem(scripting_enabled);
    Parser::new(builder, TokenizerOpts { initial_state: Some(state), ..Default::default() })
        .parse_all(html, should_stop);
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

/// Why [`Parser::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// This script element has just ended.
    Script(NodeId),
    /// The input is used up.
    Drained,
    /// A limit was reached or `should_stop` said so. Nothing more will be parsed.
    Cut,
}

/// Text that waits for a [`Parser`]. Each `document.write` has its own, ahead of the document's.
#[derive(Default)]
pub struct Input {
    /// What the tokenizer has been given and has not read.
    queue: BufferQueue,
    text: String,
    offset: usize,
}

impl Input {
    /// Adds text at the end.
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn next_chunk(&mut self) -> Option<StrTendril> {
        let chunk = first_chunk(&self.text[self.offset..])?;
        self.offset += chunk.len();
        Some(chunk.into())
    }
}

fn first_chunk(text: &str) -> Option<&str> {
    (!text.is_empty()).then(|| &text[..text.floor_char_boundary(CHUNK)])
}

/// A parser that pauses at each script. The tree is only borrowed while it runs.
pub struct Parser {
    tokenizer: Tokenizer<Guard>,
    slow_chunks: u32,
}

impl Parser {
    /// Builds into `document`, which should be empty.
    pub fn for_document(dom: Rc<RefCell<Dom>>, document: NodeId, scripting: Scripting) -> Parser {
        let options = TreeBuilderOpts { scripting_enabled: scripting == Scripting::On, ..Default::default() };
        Parser::new(TreeBuilder::new(Sink::new(dom, document), options), TokenizerOpts::default())
    }

    fn new(builder: TreeBuilder<NodeId, Sink>, options: TokenizerOpts) -> Parser {
        // The tokenizer would look for a byte order mark at the start of every chunk.
        let options = TokenizerOpts { discard_bom: false, ..options };
        Parser { tokenizer: Tokenizer::new(Guard::new(builder), options), slow_chunks: 0 }
    }

    /// Parses `input` up to the end of its next script.
    pub fn run(&mut self, input: &mut Input, should_stop: &dyn Fn() -> bool) -> Pause {
        let pause = loop {
            match self.feed(&input.queue, should_stop) {
                Pause::Drained => match input.next_chunk() {
                    Some(chunk) => self.enqueue(&input.queue, chunk),
                    None => break Pause::Drained,
                },
                pause => break pause,
            }
        };
        // Scripts run next, and may remove elements that are still open.
        self.tokenizer.sink.pin_open_elements();
        pause
    }

    /// Parses all of `html` without pausing, and ends the document. False if it was cut short.
    pub fn parse_all(mut self, mut html: &str, should_stop: &dyn Fn() -> bool) -> bool {
        let queue = BufferQueue::default();
        let is_whole = loop {
            match self.feed(&queue, should_stop) {
                Pause::Script(script) => self.tokenizer.sink.dom().borrow_mut().set_started(script, true),
                Pause::Cut => break false,
                Pause::Drained => {
                    let Some(chunk) = first_chunk(html) else { break true };
                    html = &html[chunk.len()..];
                    self.enqueue(&queue, chunk.into());
                }
            }
        };
        self.finish();
        is_whole
    }

    /// Closes what is still open.
    pub fn finish(self) {
        self.tokenizer.end();
    }

    fn enqueue(&self, queue: &BufferQueue, chunk: StrTendril) {
        self.tokenizer.sink.note_input(chunk.len());
        queue.push_back(chunk);
    }

    fn feed(&mut self, queue: &BufferQueue, should_stop: &dyn Fn() -> bool) -> Pause {
        if queue.is_empty() {
            return Pause::Drained;
        }
        if self.slow_chunks >= MOST_SLOW_CHUNKS || self.tokenizer.sink.is_full() || should_stop() {
            return Pause::Cut;
        }
        let (started, tokens) = (Instant::now(), self.tokenizer.sink.tokens());
        loop {
            match self.tokenizer.feed(queue) {
                TokenizerResult::Script(script) => return Pause::Script(script),
                TokenizerResult::EncodingIndicator(_) => {}
                TokenizerResult::Done => break,
            }
        }
        let is_slow = self.tokenizer.sink.tokens() == tokens && started.elapsed() > SLOW_CHUNK;
        self.slow_chunks = if is_slow { self.slow_chunks + 1 } else { 0 };
        Pause::Drained
    }
}
