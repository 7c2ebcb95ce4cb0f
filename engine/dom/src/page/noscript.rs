//! `<noscript>` as the content of a page that shows nothing else.

use html5ever::local_name;

use crate::style::letters;
use crate::{Dom, Edge, NodeId, Tree, parse};

/// A word or two, such as "Loading", is nothing beside a whole text.
const MOST_LETTERS_BESIDE: usize = 100;
const LEAST_LETTERS_OF_WHOLE_TEXT: usize = 250;

/// Each takes a parser of its own.
const MOST_ELEMENTS: usize = 256;

/// If the body's `noscript` elements are the page's content, turns their raw text into nodes and returns true.
pub fn unfold(dom: &mut Dom, shown_letters: usize, should_stop: &dyn Fn() -> bool) -> bool {
    let Some(body) = dom.body(Dom::DOCUMENT).filter(|_| shown_letters <= MOST_LETTERS_BESIDE) else { return false };
    let elements = dom.subtree(body).filter(|&node| dom.is(node, &local_name!("noscript")));
    let elements: Vec<_> = elements.take(MOST_ELEMENTS).collect();
    let parse = |noscript| {
        let html = dom.child_text(noscript);
        (noscript, parse::fragment(dom, noscript, &html, should_stop))
    };
    let fragments: Vec<_> = elements.into_iter().map(parse).collect();
    let own_letters: usize = fragments.iter().map(|&(_, fragment)| prose_letters(dom, fragment)).sum();
    if own_letters < if shown_letters == 0 { 1 } else { LEAST_LETTERS_OF_WHOLE_TEXT + 2 * shown_letters } {
        return false;
    }
    fragments.into_iter().all(|(noscript, fragment)| dom.replace_children(noscript, fragment).is_ok())
}

fn prose_letters(dom: &Dom, root: NodeId) -> usize {
    let (mut walk, mut count) = (dom.walk(root), 0);
    while let Some(edge) = walk.next() {
        let Edge::Open(node) = edge else { continue };
        match dom.tag(node) {
            Some(&local_name!("style") | &local_name!("script") | &local_name!("iframe")) => walk.skip_node(),
            _ => count += dom.text(node).map_or(0, letters),
        }
    }
    count
}
