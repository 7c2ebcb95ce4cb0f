//! `document.open`, `write` and `close`. <https://html.spec.whatwg.org/#dynamic-markup-insertion>

use std::cell::RefCell;

use gleaner_dom::parse::{Input, Parser, Pause, Scripting};
use gleaner_dom::{DocumentMode, NodeId, Tree};
use rustc_hash::FxHashMap;

use crate::page::Author;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// The parser of each open document that has no window. None of their scripts run.
#[derive(Default)]
pub(super) struct Windowless(RefCell<FxHashMap<NodeId, Parser>>);

impl Realm {
    pub fn open_document(&self, document: NodeId) -> Result<()> {
        if self.is_own_html(document)? {
            return self.open_own_document();
        }
        self.empty_document(document)?;
        let parser = Parser::for_document(self.tree.clone(), document, Scripting::Off);
        self.loader.written.0.borrow_mut().insert(document, parser);
        Ok(())
    }

    pub fn write_document(&self, document: NodeId, html: &str) -> Result<()> {
        self.charge_tree(html.len())?;
        if self.is_own_html(document)? {
            return self.write_own_document(html);
        }
        let parsers = &self.loader.written.0;
        if !parsers.borrow().contains_key(&document) {
            self.open_document(document)?;
        }
        if let Some(parser) = parsers.borrow_mut().get_mut(&document) {
            let mut input = Input::default();
            input.push(html);
            while let Pause::Script(script) = parser.run(&mut input, &|| self.must_stop()) {
                self.tree.borrow_mut().set_started(script, true);
            }
        }
        self.run_effects(Author::Parser)
    }

    pub fn close_document(&self, document: NodeId) -> Result<()> {
        if self.is_own_html(document)? {
            return self.close_own_document();
        }
        self.loader.written.0.borrow_mut().remove(&document).into_iter().for_each(Parser::finish);
        self.run_effects(Author::Parser)
    }

    /// Whether this window shows the document. One that is XML cannot be written to.
    fn is_own_html(&self, document: NodeId) -> Result<bool> {
        if self.dom().mode(document) == DocumentMode::Xml {
            return Err(Exception::dom(c"InvalidStateError", "Only an HTML document can be written to."));
        }
        let is_own = document == self.document() && !self.is_closed();
        if is_own { self.check_markup_insertion().map(|()| true) } else { Ok(false) }
    }

    pub(super) fn empty_document(&self, document: NodeId) -> Result<()> {
        self.edit(|dom| {
            dom.children(document).collect::<Vec<_>>().into_iter().for_each(|child| dom.remove(child));
            dom.set_mode(document, DocumentMode::Standard);
        })
    }

    /// Makes the window and the document's nodes forget their listeners and handlers.
    pub(super) fn erase_listeners(&self) -> Result<()> {
        let nodes = self.dom().subtree(self.document()).filter_map(|node| self.wrapper(node)).collect::<Vec<_>>();
        let targets = Value::array([vec![Value::global()], nodes].concat())?;
        self.call_library("html/handlers.js", "erase", &[targets]).map(drop)
    }
}
