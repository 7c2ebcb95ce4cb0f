//! What an element says of itself, by its tag, its role and the words in its class and id.

use gleaner_dom::{LocalName, NodeId, local_name};

use crate::view::View;

/// No word that matters is longer.
const LONGEST_WORD: usize = 16;

/// A claim about an element. Where there are several, the later in this list wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    #[default]
    None,
    /// The text of a story, a post or a description.
    Body,
    /// Bylines, dates, tags, buttons and the like, in or near the content.
    Trimming,
    /// Comments and replies: furniture under a story, and the content of a thread.
    Discussion,
    /// What a site puts around every page.
    Furniture,
    /// What lies over the page, such as a demand for consent.
    Overlay,
    /// The landmark for the main content.
    Main,
}

impl Hint {
    pub fn of(view: View, node: NodeId, tag: &LocalName) -> Hint {
        let mut hint = match *tag {
            local_name!("html") | local_name!("body") => return Hint::None,
            local_name!("main") => return Hint::Main,
            local_name!("dialog") => Hint::Overlay,
            local_name!("nav") | local_name!("footer") | local_name!("aside") | local_name!("search") => {
                Hint::Furniture
            }
            local_name!("select") | local_name!("textarea") | local_name!("label") => Hint::Trimming,
            local_name!("button") if !is_disclosure(view, node) => Hint::Trimming,
            local_name!("input") if view.attribute(node, local_name!("type")) != "checkbox" => Hint::Trimming,
            local_name!("article") => Hint::Body,
            _ => Hint::None,
        };
        for (name, value) in view.dom.attributes(node) {
            hint = hint.max(match name.local {
                local_name!("role") => match value {
                    "main" => return Hint::Main,
                    "note" | "doc-footnote" | "doc-endnotes" => return Hint::None,
                    _ => by_role(value),
                },
                local_name!("class") => value.split_ascii_whitespace().map(by_name).max().unwrap_or_default(),
                // An id made from a heading's words says nothing of its section.
                local_name!("id") if !names_section(view, node, tag) => by_name(value),
                local_name!("itemprop") if value == "articleBody" => return Hint::Body,
                _ => Hint::None,
            });
        }
        hint
    }
}

fn is_disclosure(view: View, button: NodeId) -> bool {
    view.dom.has_attribute(button, &local_name!("aria-controls"))
        || view.dom.has_attribute(button, &local_name!("aria-expanded"))
        || view.short_text(button, 30).is_none()
}

fn names_section(view: View, node: NodeId, tag: &LocalName) -> bool {
    let is_heading = |node| view.heading_level(node).is_some();
    let is_section = *tag == local_name!("section") || view.has_class(node, |class| class == "section");
    is_heading(node)
        || matches!(*tag, local_name!("dt") | local_name!("span") | local_name!("a"))
        || is_section
            && view.dom.classes(node).all(|class| class == "section")
            && view.dom.child_elements(node).take(2).any(is_heading)
}

fn by_role(role: &str) -> Hint {
    match role {
        "dialog" | "alertdialog" => Hint::Overlay,
        "navigation" | "banner" | "contentinfo" | "complementary" | "search" | "menu" | "menubar" | "toolbar" => {
            Hint::Furniture
        }
        "article" => Hint::Body,
        _ => Hint::None,
    }
}

/// One class or id, whose words are parted by signs or by capitals.
fn by_name(name: &str) -> Hint {
    // Utility classes hold any word in their conditions and values.
    if name.contains([':', '[']) {
        return Hint::None;
    }
    let (mut hint, mut word, mut length, mut previous) = (Hint::None, [0; LONGEST_WORD], 0, 0u8);
    for byte in name.bytes().chain([b' ']) {
        if !byte.is_ascii_alphabetic() || byte.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            match word.get(..length).unwrap_or_default() {
                // What follows is a state or a subject, as in `has-sidebar` and `category-social`.
                b"has" | b"with" | b"no" | b"not" | b"is" | b"category" | b"tag" if byte == b'-' => return hint,
                word => hint = hint.max(by_word(word)),
            }
            length = 0;
        }
        if byte.is_ascii_alphabetic() {
            if let Some(slot) = word.get_mut(length) {
                *slot = byte.to_ascii_lowercase();
            }
            length += 1;
        }
        previous = byte;
    }
    hint
}

fn by_word(word: &[u8]) -> Hint {
    match word {
        b"cookie" | b"cookies" | b"consent" | b"gdpr" | b"modal" | b"popup" | b"dialog" | b"drawer" | b"offcanvas" => {
            Hint::Overlay
        }
        b"nav" | b"navbar" | b"navigation" | b"menu" | b"megamenu" | b"submenu" | b"subnav" | b"topbar"
        | b"masthead" | b"footer" | b"sidebar" | b"breadcrumb" | b"breadcrumbs" | b"pagination" | b"pager"
        | b"share" | b"sharing" | b"social" | b"related" | b"recommended" | b"recommendations" | b"popular"
        | b"trending" | b"newsletter" | b"subscribe" | b"subscription" | b"signup" | b"login" | b"ad" | b"ads"
        | b"advert" | b"advertisement" | b"promo" | b"toolbar" | b"filter" | b"filters" | b"facets" | b"toc"
        | b"skip" | b"copyright" | b"upsell" => Hint::Furniture,
        b"comment" | b"comments" | b"commentlist" | b"respond" | b"reviews" => Hint::Discussion,
        b"byline" | b"author" | b"meta" | b"tags" | b"bio" | b"signature" | b"actions" | b"credit" | b"tooltip"
        | b"cta" => Hint::Trimming,
        b"article" | b"entry" | b"story" | b"prose" | b"markdown" => Hint::Body,
        _ => Hint::None,
    }
}
