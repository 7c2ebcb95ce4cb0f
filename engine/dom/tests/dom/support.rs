//! What the tests share.

use gleaner_dom::style::{LinkedSheets, Sheet, Visibility};
use gleaner_dom::{Dom, NodeId, Page, Source, Tree, local_name, parse};
use url::Url;

pub fn url(path: &str) -> Url {
    Url::parse("https://example.com/").unwrap().join(path).unwrap()
}

pub fn dom(html: &str) -> Dom {
    parse::document(html, &|| false).dom
}

pub fn by_id(dom: &Dom, id: &str) -> NodeId {
    let mut nodes = dom.subtree_through_shadows(Dom::DOCUMENT);
    nodes.find(|&node| dom.attribute(node, &local_name!("id")) == Some(id)).expect(id)
}

pub fn source(path: &str) -> Source {
    Source { url: url(path), status: 200, html: "".into(), is_cut: false }
}

/// A page of `dom`, with linked sheets given by path.
pub fn page_with(dom: Dom, sheets: &[(&str, &str)]) -> Page {
    let sheets: LinkedSheets = sheets
        .iter()
        .map(|(path, css)| (url(path), Sheet::parse(css, &url(path), Default::default()).into()))
        .collect();
    Page::new(source("/"), dom, &sheets, &|| false)
}

/// The page's text: what is visible as it is, what is openable in brackets, and nothing of what is hidden.
pub fn shown(page: &Page) -> String {
    let texts = page.subtree(Dom::DOCUMENT).filter_map(|node| {
        let text = page.dom().text(node).map(str::trim).filter(|text| !text.is_empty())?;
        assert_eq!(page.style(node).is_shown(), !page.style(node).is_blank);
        match page.style(node).visibility {
            Visibility::Hidden(_) => return None,
            _ => assert!(page.ancestors(node).all(|ancestor| !page.style(ancestor).is_blank)),
        }
        Some(if page.style(node).visibility == Visibility::Visible { text.to_owned() } else { format!("[{text}]") })
    });
    texts.collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn check(html: &str, expected: &str) {
    assert_eq!(shown(&Page::from_html(&format!("<!doctype html>{html}"))), expected, "in {html}");
}

/// Up to `most` of the pieces, at random.
pub fn soup(random: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

pub fn random_html(random: &mut fastrand::Rng) -> String {
    let pieces = "<div>|</div>|<p id=a>|</p>|<b class=a>|</b>|<i>|</i>|<a href=#a>|</a>|<table>|<tr>|<td>|</table>|\
        <template>|</template>|<template shadowrootmode=open>|<slot>|<slot name=a>|</slot>|<span slot=a part=a>|<svg>|\
        <text>|</svg>|<math>|<select>|<option>|</select>|<details>|<summary>|<p hidden>|<x-a>|</x-a>|<!--$?-->|\
        <template id=B:0>|<div id=S:0>|<!--/$-->|<noscript>|</noscript>|<frameset>|<body a=b>|<br>|text|é| |&amp;|<";
    soup(random, &pieces.split('|').collect::<Vec<_>>(), 60)
}

/// Asserts that every link has its counterpart, and that each node knows its document and whether it is in it.
pub fn assert_sound(dom: &Dom) {
    for node in (0..dom.node_count()).map(NodeId::from_index) {
        let children: Vec<_> = dom.children(node).take(dom.node_count()).collect();
        assert!(children.len() < dom.node_count(), "siblings form a loop");
        assert_eq!(dom.last_child(node), children.last().copied());
        for (place, &child) in children.iter().enumerate() {
            assert_eq!(dom.parent(child), Some(node));
            assert_eq!(dom.previous_sibling(child), place.checked_sub(1).map(|before| children[before]));
        }
        assert!(dom.ancestors(node).take(dom.node_count()).count() < dom.node_count(), "ancestors form a loop");
        assert!(dom.parent(node).is_none_or(|parent| dom.children(parent).any(|child| child == node)));
        match dom.parent_or_host(node) {
            Some(above) => {
                assert_eq!(dom.is_connected(node), dom.is_connected(above));
                assert_eq!(dom.document_of(node), dom.document_of(above));
            }
            None => assert_eq!(dom.is_connected(node), dom.document_of(node) == node),
        }
    }
}
