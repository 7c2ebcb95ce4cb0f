//! What an element says of itself, by its tag, its role and the words in its class and id.

use gleaner_dom::{LocalName, NodeId, Tree, local_name};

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
    /// The top of something: of the site, if it comes before the title.
    Header,
    /// When something was written, and the like.
    Byline,
    /// Who wrote it.
    Author,
    /// Tags, buttons and the like, in or near the content.
    Trimming,
    /// Comments and replies: furniture under a story, and the content of a thread.
    Discussion,
    /// What a site puts around every page.
    Furniture,
    /// The site's own menus and foot, however much they say.
    Chrome,
    /// What lies over the page, such as a demand for consent.
    Overlay,
    /// The landmark for the main content.
    Main,
}

impl Hint {
    /// `by_classes` is from [`Hint::of_classes`].
    pub fn of(view: View, node: NodeId, tag: &LocalName, by_classes: Hint) -> Hint {
        let mut hint = match *tag {
            local_name!("html") | local_name!("body") => return Hint::None,
            local_name!("main") => return Hint::Main,
            local_name!("dialog") => Hint::Overlay,
            local_name!("footer") if parent_is(view, node, &local_name!("blockquote")) => Hint::None,
            local_name!("aside") if view.has_class(node, is_callout) => return Hint::None,
            local_name!("nav") | local_name!("footer") => Hint::Chrome,
            local_name!("aside") | local_name!("search") => Hint::Furniture,
            local_name!("select") | local_name!("textarea") => Hint::Trimming,
            local_name!("label") if !parent_is(view, node, &local_name!("li")) => Hint::Trimming,
            local_name!("button") if !is_disclosure(view, node) => Hint::Trimming,
            local_name!("input") if view.attribute(node, local_name!("type")) != "checkbox" => Hint::Trimming,
            local_name!("form") | local_name!("fieldset") => Hint::Trimming,
            local_name!("header") => Hint::Header,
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
                local_name!("class") => by_classes,
                local_name!("id") if Hint::is_named_by_id(view, node) => by_name(value),
                local_name!("itemprop") if value == "articleBody" => return Hint::Body,
                _ => Hint::None,
            });
        }
        hint
    }

    pub fn of_classes(classes: &str) -> Hint {
        classes.split_ascii_whitespace().map(by_name).max().unwrap_or_default()
    }

    /// An id made from a heading's words says nothing of its section.
    pub fn is_named_by_id(view: View, node: NodeId) -> bool {
        view.dom.tag(node).is_some_and(|tag| !names_section(view, node, tag))
    }
}

fn parent_is(view: View, node: NodeId, tag: &LocalName) -> bool {
    view.page.parent(node).is_some_and(|parent| view.dom.is(parent, tag))
}

fn is_callout(class: &str) -> bool {
    ["note", "tip", "warning", "caution", "callout", "admonition", "example"].iter().any(|word| class.contains(word))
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
        "navigation" | "contentinfo" => Hint::Chrome,
        "banner" | "complementary" | "search" | "menu" | "menubar" | "toolbar" => Hint::Furniture,
        "article" => Hint::Body,
        _ => Hint::None,
    }
}

/// One class or id, whose words are parted by signs or by capitals.
fn by_name(name: &str) -> Hint {
    // Utility classes hold any word in their conditions and values.
    if name.contains([':', '[', '/']) || name.contains("embed") {
        return Hint::None;
    }
    let (mut hint, mut word, mut length, mut previous) = (Hint::None, [0; LONGEST_WORD], 0, 0u8);
    let mut is_apart = true;
    for byte in name.bytes().chain([b' ']) {
        if !byte.is_ascii_alphabetic() || byte.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            match word.get(..length).unwrap_or_default() {
                // What follows is a state or a subject, as in `has-sidebar` and `category-social`.
                b"has" | b"with" | b"no" | b"not" | b"is" | b"category" | b"tag" if byte == b'-' => return hint,
                // Two or three letters turn up by chance in generated names.
                word if word.len() <= 3 && !(is_apart && matches!(byte, b'-' | b'_' | b' ') || word == b"nav") => {}
                word => hint = hint.max(by_word(word)),
            }
            (length, is_apart) = (0, matches!(byte, b'-' | b'_'));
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
        b"cookie" | b"cookies" | b"consent" | b"gdpr" | b"modal" | b"popup" | b"dialog" | b"drawer" | b"offcanvas"
        | b"flyout" | b"minicart" => Hint::Overlay,
        b"nav" | b"navbar" | b"navigation" | b"menu" | b"megamenu" | b"submenu" | b"subnav" | b"topbar"
        | b"masthead" | b"breadcrumb" | b"breadcrumbs" | b"pagination" | b"pager" | b"share" | b"sharing"
        | b"social" | b"related" | b"recommended" | b"recommendations" | b"popular" | b"trending" | b"newsletter"
        | b"subscribe" | b"signup" | b"login" | b"ad" | b"ads" | b"advert" | b"advertisement" | b"promo"
        | b"toolbar" | b"filter" | b"filters" | b"facets" | b"toc" | b"copyright" | b"upsell" | b"ticker"
        | b"latest" | b"widgets" | b"dropdown" | b"mega" | b"mainmenu" | b"hamburger" | b"recent" | b"announcement"
        | b"optin" | b"nocontent" | b"noprint" | b"sponsored" | b"prev" | b"similar" | b"recirc" | b"cart" => {
            Hint::Furniture
        }
        b"comment" | b"comments" | b"commentlist" | b"respond" | b"reviews" => Hint::Discussion,
        b"tags" | b"bio" | b"actions" | b"credit" | b"tooltip" | b"cta" | b"buttons" | b"categories"
        | b"disclaimer" | b"avatar" | b"votes" | b"feedback" | b"popover" | b"reactions" | b"editsection" | b"logo"
        | b"form" => Hint::Trimming,
        _ if word == b"navheader" || word.ends_with(b"footer") => Hint::Chrome,
        _ if word.ends_with(b"sidebar") => Hint::Furniture,
        b"byline" | b"date" | b"timestamp" | b"dateline" | b"published" | b"meta" => Hint::Byline,
        b"author" | b"username" | b"creator" => Hint::Author,
        b"header" => Hint::Header,
        b"article" | b"entry" | b"story" | b"prose" | b"markdown" => Hint::Body,
        _ => Hint::None,
    }
}
