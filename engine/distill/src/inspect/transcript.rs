//! All the text that a page shows, in one string, with the place of each node in it.

use std::ops::Range;

use gleaner_dom::style::Display;
use gleaner_dom::{Dom, Edge, NodeId, Tree, local_name};

use crate::output::{clings_to_last, clings_to_next};
use crate::safety::strip_invisible;
use crate::view::View;

/// White space is collapsed: to a line feed between blocks, and otherwise to a space.
pub struct Transcript {
    text: String,
    spans: Vec<Range<usize>>,
    /// Whether the side of a box within a line has been passed since the last text.
    is_at_edge: bool,
}

impl Transcript {
    pub fn new(view: View) -> Transcript {
        let mut transcript =
            Transcript { text: String::new(), spans: vec![0..0; view.dom.node_count()], is_at_edge: false };
        let mut walk = view.page.walk(Dom::DOCUMENT);
        while let Some(edge) = walk.next() {
            match edge {
                // White space is blank, but it still parts two words.
                Edge::Open(node) if view.skips(node) => {
                    if view.dom.text(node).is_some_and(|text| text.starts_with(char::is_whitespace)) {
                        transcript.separate(' ');
                    }
                    walk.skip_node();
                }
                Edge::Open(node) => {
                    transcript.edge_of(view, node);
                    transcript.spans[node.index()].start = transcript.text.len();
                    match view.text(node) {
                        Some(text) if view.options.safe => transcript.push(&strip_invisible(text)),
                        text => transcript.push(text.unwrap_or_default()),
                    }
                }
                Edge::Close(node) => {
                    transcript.spans[node.index()].end = transcript.text.len();
                    transcript.edge_of(view, node);
                }
            }
        }
        transcript
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the node's text lies. Empty for a node that shows nothing.
    pub fn span(&self, node: NodeId) -> Range<usize> {
        self.spans[node.index()].clone()
    }

    pub fn of(&self, node: NodeId) -> &str {
        self.text[self.span(node)].trim_ascii()
    }

    fn edge_of(&mut self, view: View, node: NodeId) {
        match (view.dom.tag(node), view.page.style(node).display) {
            (None, _) if !view.dom.is_element(node) => {}
            (_, Display::Block) | (Some(&local_name!("br") | &local_name!("option")), _) => self.separate('\n'),
            (_, Display::InlineBlock) => self.is_at_edge = true,
            (_, Display::Inline) => {}
        }
    }

    fn push(&mut self, text: &str) {
        if !text.is_empty()
            && std::mem::take(&mut self.is_at_edge)
            && !clings_to_last(text)
            && !clings_to_next(&self.text)
        {
            self.separate(' ');
        }
        for (number, word) in text.split(char::is_whitespace).enumerate() {
            if number > 0 {
                self.separate(' ');
            }
            self.text.push_str(word);
        }
    }

    fn separate(&mut self, gap: char) {
        match self.text.as_bytes().last() {
            None | Some(b'\n') => {}
            Some(b' ') if gap == ' ' => {}
            Some(b' ') => self.text.replace_range(self.text.len() - 1.., "\n"),
            Some(_) => self.text.push(gap),
        }
    }
}

/// `text` on one line, with an ellipsis after `most` characters.
pub fn clip(text: &str, most: usize) -> String {
    let (mut line, mut length, mut is_after_space) = (String::new(), 0, false);
    for character in text.chars() {
        if character.is_whitespace() {
            is_after_space = length > 0;
            continue;
        }
        length += 1 + usize::from(is_after_space);
        if length > most {
            line.push('…');
            break;
        }
        if std::mem::take(&mut is_after_space) {
            line.push(' ');
        }
        line.push(character);
    }
    line
}
