//! Which heading is the page's title.

use gleaner_dom::{Dom, Edge, NodeId, Tree, local_name};

use crate::Format;
use crate::view::View;

const LONGEST: usize = 400;

/// A title is among a page's first headings.
const MOST_CANDIDATES: usize = 48;

/// What a page calls itself.
pub struct Title {
    /// The heading that shows the title, if one does.
    pub headline: Option<NodeId>,
    declared: String,
}

impl Title {
    pub fn of(view: View) -> Title {
        let mut declared = view.dom.title(Dom::DOCUMENT);
        declared.truncate(declared.floor_char_boundary(LONGEST));
        let separator =
            [" - ", " | ", " – ", " — ", " · "].iter().filter_map(|separator| declared.rfind(separator)).max();
        let names = [&declared, &declared[..separator.unwrap_or(0)], shared_title(view)].map(letters);
        let site = letters(&declared[separator.unwrap_or(declared.len())..]);
        let (mut best, mut candidates, mut walk) = (None, 0, view.page.walk(Dom::DOCUMENT));
        while let Some(edge) = walk.next().filter(|_| candidates < MOST_CANDIDATES) {
            let Edge::Open(node) = edge else { continue };
            if view.skips(node) {
                walk.skip_node();
            } else if let Some(level @ 1..=3) = view.heading_level(node) {
                candidates += usize::from(level == 1 || best.is_some());
                let merit = merit(view, node, level, &names, &site);
                if merit > best.map_or(0.0, |(_, merit)| merit) {
                    best = Some((node, merit));
                }
                walk.skip_node();
            }
        }
        Title { headline: best.map(|(node, _)| node), declared }
    }

    /// The title to write when no heading shows it. Plain text holds only what is on the page.
    pub fn unseen(&self, view: View) -> &str {
        if view.options.format == Format::Markdown { &self.declared } else { "" }
    }
}

/// Above zero for any `h1` that is not a logo, and for a lesser heading that is most of a declared title.
fn merit(view: View, heading: NodeId, level: usize, names: &[String], site: &str) -> f32 {
    let text = letters(&view.short_text(heading, LONGEST).unwrap_or_default());
    if text.is_empty() {
        return 0.0;
    }
    let agreement = |name: &String| {
        let (short, long) = if text.len() < name.len() { (&text, name) } else { (name, &text) };
        if long.contains(short.as_str()) { short.len() as f32 / long.len() as f32 } else { 0.0 }
    };
    let agreement = names.iter().map(agreement).fold(0.0, f32::max);
    let mut around = view.glance(heading).take(4).chain(view.page.ancestors(heading).take(2));
    let is_logo = around.any(|node| {
        view.attribute(node, local_name!("href")) == "/"
            || view.attribute(node, local_name!("rel")) == "home"
            || view.has_class(node, |class| matches!(class, "logo" | "site-title" | "site-name" | "menu-title"))
    });
    match level {
        1 if is_logo => 0.0,
        // The end of a declared title is more often the site's name than the page's.
        1 if text == site => 0.3,
        1 => 0.6 + agreement,
        _ if agreement >= 0.5 => agreement * 0.59,
        _ => 0.0,
    }
}

/// The title for social cards, which seldom has the site's name in it.
fn shared_title(view: View<'_>) -> &str {
    let mut metas = view.dom.head(Dom::DOCUMENT).into_iter().flat_map(|head| view.dom.children(head));
    let meta = metas.find(|&meta| view.attribute(meta, local_name!("property")) == "og:title");
    meta.map_or("", |meta| view.attribute(meta, local_name!("content")))
}

fn letters(text: &str) -> String {
    text.chars().take(LONGEST).filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
