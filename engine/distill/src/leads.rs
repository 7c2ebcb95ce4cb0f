//! Where a document leads a crawler. Links in closed menus count too: their words only rank them and are never shown.

use gleaner_dom::{Dom, NodeId, Page, Tree, local_name, parse};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use rustc_hash::FxHashSet;
use url::Url;

use crate::markdown;

/// For one document. A relative link costs as much as the address that it is resolved against.
const MOST_LEADS: usize = 100_000;
const MOST_BYTES: usize = 16 << 20;

/// How many of a link's nodes are searched for its words, and how many bytes of them are kept.
const MOST_NODES: usize = 16;
const LONGEST_TEXT: usize = 200;

/// How much of what a page offers in place of scripts and frames is parsed for its links.
const MOST_FALLBACK_BYTES: usize = 256 << 10;

/// The relations by which a `link` element leads to a page.
const TO_PAGES: &[&str] = &["contents", "first", "index", "last", "next", "prev", "search", "up"];

/// A link, of those with one target the first.
#[derive(Debug)]
pub struct Lead {
    /// Its target, with a fragment only if that may be an application's route.
    pub url: Url,
    /// Its first words.
    pub text: String,
}

/// The links of a page, and the address that it gives as its own.
pub fn leads(page: &Page) -> (Vec<Lead>, Option<Url>) {
    let (dom, base_url) = (page.dom(), page.base_url());
    let (mut leads, mut canonical, mut seen, mut bytes) = (Vec::new(), None, FxHashSet::default(), 0);
    let mut fallback = String::new();
    for node in page.subtree(Dom::DOCUMENT) {
        let attribute = |name| dom.attribute(node, &name);
        let is_related = |wanted: &[&str]| {
            let mut relations = attribute(local_name!("rel")).unwrap_or_default().split_ascii_whitespace();
            relations.any(|relation| wanted.iter().any(|it| it.eq_ignore_ascii_case(relation)))
        };
        let target = match dom.name(node).map(|name| &name.local) {
            Some(&local_name!("a") | &local_name!("area")) => attribute(local_name!("href")),
            Some(&local_name!("frame") | &local_name!("iframe")) => attribute(local_name!("src")),
            Some(&local_name!("link")) if canonical.is_none() && is_related(&["canonical"]) => {
                canonical = attribute(local_name!("href")).and_then(|target| base_url.join(target).ok());
                continue;
            }
            Some(&local_name!("link")) if is_related(TO_PAGES) && attribute(local_name!("type")).is_none() => {
                attribute(local_name!("href"))
            }
            Some(&local_name!("noscript") | &local_name!("noframes")) if fallback.len() < MOST_FALLBACK_BYTES => {
                fallback.push_str(&dom.child_text(node));
                continue;
            }
            _ => continue,
        };
        let target = target.map(without_anchor).filter(|&target| !target.is_empty() && seen.insert(target));
        if let Some(url) = target.and_then(|target| base_url.join(target).ok()) {
            bytes += url.as_str().len();
            leads.push(Lead { url, text: words(page, node) });
        }
        if leads.len() == MOST_LEADS || bytes > MOST_BYTES {
            break;
        }
    }
    let further = fallback_targets(&fallback[..fallback.floor_char_boundary(MOST_FALLBACK_BYTES)]);
    for target in further.iter().map(|target| without_anchor(target)) {
        let has_room = leads.len() < MOST_LEADS && bytes <= MOST_BYTES;
        if has_room
            && !target.is_empty()
            && seen.insert(target)
            && let Ok(url) = base_url.join(target)
        {
            bytes += url.as_str().len();
            leads.push(Lead { url, text: String::new() });
        }
    }
    (leads, canonical)
}

/// The parser leaves this markup as text. It is often the only menu that a visitor without scripts gets.
fn fallback_targets(html: &str) -> Vec<String> {
    if html.is_empty() {
        return Vec::new();
    }
    let dom = parse::document(html, &|| false).dom;
    let target = |node| match *dom.tag(node)? {
        local_name!("a") => dom.attribute(node, &local_name!("href")),
        local_name!("iframe") => dom.attribute(node, &local_name!("src")),
        _ => None,
    };
    dom.subtree(Dom::DOCUMENT).filter_map(target).map(str::to_owned).collect()
}

/// The links of the Markdown at `url`.
pub fn markdown_leads(text: &str, url: &Url) -> Vec<Lead> {
    let (mut events, mut leads, mut bytes) = (markdown::parser(text), Vec::new(), 0);
    while let Some(event) = events.next().filter(|_| leads.len() < MOST_LEADS && bytes <= MOST_BYTES) {
        if let Event::Start(Tag::Link { link_type, dest_url, .. }) = event
            && let target = without_anchor(&dest_url)
            && link_type != LinkType::Email
            && !target.is_empty()
            && let Ok(url) = url.join(target)
        {
            let inside = events.by_ref().take_while(|event| !matches!(event, Event::End(TagEnd::Link)));
            bytes += url.as_str().len();
            leads.push(Lead { url, text: markdown::text_of(inside) });
        }
    }
    leads
}

fn without_anchor(target: &str) -> &str {
    match target.split_once('#') {
        Some((document, fragment)) if !fragment.starts_with(['/', '!']) => document,
        _ => target,
    }
}

fn words(page: &Page, link: NodeId) -> String {
    let mut words = String::new();
    for text in page.subtree(link).take(MOST_NODES).filter_map(|node| page.dom().text(node)) {
        words.push_str(&text[..text.floor_char_boundary(LONGEST_TEXT.saturating_sub(words.len()))]);
    }
    words
}
