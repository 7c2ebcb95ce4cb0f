//! The sheets that a document and its shadow trees ask for.

use std::borrow::Cow;
use std::collections::HashSet;

use html5ever::{local_name, ns};
use url::Url;

use crate::style::{Sheet, media_matches};
use crate::{Dom, NodeId, Tree};

/// An `@import` rule is taken to end within this many bytes.
const LONGEST_IMPORT: usize = 4096;

pub enum Source<'a> {
    Text(Cow<'a, str>),
    Link(Url),
}

/// The addresses of the sheets that the document links to or imports, and that would apply on a screen.
pub fn linked_urls(dom: &Dom, base_url: &Url) -> Vec<Url> {
    linked_urls_of(dom, Dom::DOCUMENT, base_url)
}

/// As [`linked_urls`], for the document of a frame.
pub fn linked_urls_of(dom: &Dom, document: NodeId, base_url: &Url) -> Vec<Url> {
    let mut urls = Vec::new();
    let mut seen_texts = HashSet::new();
    for (_, source) in &sources(dom, document, base_url) {
        match source {
            Source::Link(url) => urls.push(url.clone()),
            Source::Text(css) if seen_texts.insert(css.as_ptr()) => {
                urls.extend_from_slice(Sheet::parse(up_to_last_import(css), base_url, dom.viewport()).imports());
            }
            Source::Text(_) => {}
        }
    }
    let mut seen = HashSet::new();
    urls.retain(|url| seen.insert(url.clone()));
    urls
}

fn up_to_last_import(css: &str) -> &str {
    let is_import = |&at: &usize| matches!(css.as_bytes().get(at + 1), Some(b'i' | b'I' | b'\\'));
    let last = memchr::memrchr_iter(b'@', css.as_bytes()).find(is_import);
    &css[..last.map_or(0, |at| css.floor_char_boundary(at + LONGEST_IMPORT))]
}

/// Each sheet that applies, with the root of its tree. Those of one tree are in the order of the cascade.
pub fn sources<'a>(dom: &'a Dom, document: NodeId, base_url: &Url) -> Vec<(NodeId, Source<'a>)> {
    if dom.measured_styles.is_some() {
        return Vec::new();
    }
    let (mut own, mut adopted) = (Vec::new(), Vec::new());
    let mut preferred_title = None;
    let scripted = |owner, root| {
        dom.scripted_sheets(owner).map(|sheets| sheets.iter().map(move |css| (root, Source::Text(Cow::Borrowed(css)))))
    };
    for node in dom.subtree_through_shadows(document) {
        if node == document || dom.host(node).is_some() {
            adopted.extend(scripted(node, node).into_iter().flatten());
        } else if owns_sheet(dom, node) {
            let root = dom.root(node);
            let title = dom.attribute(node, &local_name!("title")).filter(|title| !title.is_empty());
            if root == document && title.is_some_and(|title| *preferred_title.get_or_insert(title) != title) {
                continue;
            }
            match scripted(node, root) {
                Some(sheets) => own.extend(sheets),
                None => own.extend(source_of(dom, node, base_url).map(|source| (root, source))),
            }
        }
    }
    own.append(&mut adopted);
    own
}

#[inline]
fn owns_sheet(dom: &Dom, node: NodeId) -> bool {
    let Some(name) = dom.name(node) else { return false };
    let is_link = name.local == local_name!("link") && name.ns == ns!(html);
    let is_style = name.local == local_name!("style") && matches!(name.ns, ns!(html) | ns!(svg));
    if !is_link && !is_style {
        return false;
    }
    let attribute = |name| dom.attribute(node, &name).unwrap_or_default();
    let has_relation =
        |name| attribute(local_name!("rel")).split_ascii_whitespace().any(|own| own.eq_ignore_ascii_case(name));
    // A sheet that must not hold up the first paint is loaded as something else, and switched on by its handler.
    let switches = |property| attribute(local_name!("onload")).contains(property);
    let media_type = attribute(local_name!("type")).split(';').next().unwrap_or_default().trim_ascii();
    let is_enabled_link = || {
        (has_relation("stylesheet") || has_relation("preload") && switches("stylesheet"))
            && !has_relation("alternate")
            && !dom.has_attribute(node, &local_name!("disabled"))
    };
    (media_type.is_empty() || media_type.eq_ignore_ascii_case("text/css"))
        && (!is_link || is_enabled_link())
        && (media_matches(attribute(local_name!("media")), dom.viewport()) || is_link && switches("media"))
}

fn source_of<'a>(dom: &'a Dom, owner: NodeId, base_url: &Url) -> Option<Source<'a>> {
    if dom.is(owner, &local_name!("link")) {
        let href = dom.attribute(owner, &local_name!("href")).filter(|href| !href.trim_ascii().is_empty())?;
        return base_url.join(href).ok().map(Source::Link);
    }
    let first = dom.first_child(owner)?;
    Some(Source::Text(match dom.next_sibling(first) {
        None => dom.text(first)?.into(),
        Some(_) => dom.child_text(owner).into(),
    }))
}
