//! A page as a flat list of nested regions, each with the features of its text.

use std::iter::successors;
use std::ops::{AddAssign, Range};

use gleaner_dom::style::Display;
use gleaner_dom::{Dom, Edge, LocalName, NodeId, Tree, local_name};

use super::hints::{Hint, claims_thread};
use crate::view::View;

/// A block with this many letters is prose.
const FULL_LINE: f32 = 100.0;

/// The regions in tree order. The first is the document.
pub struct Outline {
    pub regions: Vec<Region>,
    /// The region of the title.
    pub headline: Option<usize>,
    /// Whether the title is an `h1`, and so less of a guess.
    pub is_headline_marked: bool,
    /// Whether the page's address or metadata call it a discussion.
    pub claims_thread: bool,
}

/// A block, or an inline element with a hint.
pub struct Region {
    pub node: NodeId,
    pub parent: usize,
    /// The regions before this index are under it.
    pub end: usize,
    pub shape: Shape,
    pub hint: Hint,
    /// The same for regions that were made from one template.
    pub template: u64,
    pub has_class: bool,
    /// Whether it is or holds a block of code.
    pub is_technical: bool,
    /// The text that is in no region under it.
    pub own: Text,
    pub total: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Heading,
    Paragraph,
    Code,
    Table,
    Cell,
    List,
    Item,
    Other,
}

/// Amounts of text. A Chinese character says about as much as the three Latin letters that have as many bytes.
#[derive(Clone, Copy, Default)]
pub struct Text {
    pub length: f32,
    pub linked: f32,
}

impl Text {
    pub fn link_density(self) -> f32 {
        self.linked / self.length.max(1.0)
    }

    fn unlinked(self) -> f32 {
        self.length - self.linked
    }
}

impl AddAssign for Text {
    fn add_assign(&mut self, other: Text) {
        self.length += other.length;
        self.linked += other.linked;
    }
}

impl Outline {
    pub fn of(view: View, headline: Option<NodeId>) -> Outline {
        let mut outline = Outline {
            regions: Vec::new(),
            headline: None,
            is_headline_marked: headline.is_some_and(|node| view.heading_level(node) == Some(1)),
            claims_thread: claims_thread(view),
        };
        outline.open(view, Dom::DOCUMENT, 0, Shape::Other, Hint::None);
        let (mut current, mut link) = (0, None);
        let mut walk = view.page.walk(Dom::DOCUMENT);
        walk.next();
        while let Some(edge) = walk.next() {
            match edge {
                Edge::Open(node) if view.skips(node) => walk.skip_node(),
                Edge::Open(node) if let Some(text) = view.text(node) => {
                    let length = length(text);
                    outline.regions[current].own += Text { length, linked: if link.is_some() { length } else { 0.0 } };
                    walk.skip_node();
                }
                // The classes of a highlighter are no hints, and links in code are no menu.
                Edge::Open(_) if outline.regions[current].shape == Shape::Code => {}
                Edge::Open(node) => {
                    let Some(tag) = view.dom.tag(node) else { continue };
                    if link.is_none() && *tag == local_name!("a") && leads_away(view, node, &outline.regions[current]) {
                        link = Some(node);
                    }
                    let (shape, hint) = (Shape::of(view, node, tag), Hint::of(view, node, tag));
                    if shape != Shape::Other
                        || hint > Hint::Header
                        || view.page.style(node).display == Display::Block
                        || *tag == local_name!("div")
                    {
                        current = outline.open(view, node, current, shape, hint);
                        if headline == Some(node) {
                            outline.headline = Some(current);
                        }
                    }
                }
                Edge::Close(node) => {
                    link = link.filter(|&link| link != node);
                    if outline.regions[current].node == node {
                        current = outline.close(current);
                    }
                }
            }
        }
        outline
    }

    /// The regions directly under one.
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let within = move |index: usize| (index < self.regions[parent].end).then_some(index);
        successors(within(parent + 1), move |&child| within(self.regions[child].end))
    }

    /// All the regions under one.
    pub fn under(&self, index: usize) -> Range<usize> {
        index + 1..self.regions[index].end
    }

    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        (outer..self.regions[outer].end).contains(&inner)
    }

    pub fn holds_headline(&self, index: usize) -> bool {
        self.headline.is_some_and(|headline| self.holds(index, headline))
    }

    /// The title's region and those around it, innermost first.
    pub fn around_headline(&self) -> impl Iterator<Item = usize> {
        successors(self.headline, |&index| (index != 0).then(|| self.regions[index].parent))
    }

    fn open(&mut self, view: View, node: NodeId, parent: usize, shape: Shape, hint: Hint) -> usize {
        let class = view.dom.classes(node).next().unwrap_or_default();
        self.regions.push(Region {
            node,
            parent,
            end: 0,
            shape,
            hint,
            template: template(view.dom.tag(node).map_or("", |tag| tag), class),
            has_class: !class.is_empty(),
            is_technical: shape == Shape::Code,
            own: Text::default(),
            total: Text::default(),
        });
        self.regions.len() - 1
    }

    fn close(&mut self, index: usize) -> usize {
        let end = self.regions.len();
        let region = &mut self.regions[index];
        region.end = end;
        region.total += region.own;
        let (parent, total, is_technical) = (region.parent, region.total, region.is_technical);
        if index != parent {
            self.regions[parent].total += total;
            self.regions[parent].is_technical |= is_technical;
        }
        parent
    }
}

impl Region {
    /// How much of its own text is running prose, or as good as it. A short line counts for less than its length.
    pub fn prose(&self) -> f32 {
        let text = self.own;
        let fullness = (text.unlinked() / FULL_LINE).min(1.0);
        match self.shape {
            Shape::Code => text.length,
            Shape::Cell if text.length < FULL_LINE => text.length * 0.4,
            _ if text.link_density() > 0.6 => 0.0,
            Shape::Other => text.unlinked() * fullness * 0.8,
            _ => text.unlinked() * fullness.max(0.3),
        }
    }
}

impl Shape {
    fn of(view: View, node: NodeId, tag: &LocalName) -> Shape {
        match *tag {
            local_name!("p") | local_name!("blockquote") | local_name!("dd") | local_name!("dt") => Shape::Paragraph,
            local_name!("pre") => Shape::Code,
            local_name!("table") => Shape::Table,
            local_name!("td") | local_name!("th") => Shape::Cell,
            local_name!("ul") | local_name!("ol") | local_name!("dl") => Shape::List,
            local_name!("li") => Shape::Item,
            _ => view.heading_level(node).map_or(Shape::Other, |_| Shape::Heading),
        }
    }
}

/// A hash of the tag and the first class, without the numbers that tell one record from the next.
fn template(tag: &str, class: &str) -> u64 {
    let letters = tag.bytes().chain(class.bytes().filter(|byte| !byte.is_ascii_digit()));
    letters.fold(0, |hash: u64, byte| hash.wrapping_mul(131).wrapping_add(byte.into()))
}

/// Bytes that are not white space, counting the two of a Greek, Cyrillic or Arabic letter as one.
fn length(text: &str) -> f32 {
    text.bytes().filter(|byte| !matches!(byte, 0..=b' ' | 0xc0..=0xdf)).count() as f32
}

/// A heading that links to its own section is not a link to read instead.
fn leads_away(view: View, link: NodeId, around: &Region) -> bool {
    let address = view.dom.attribute(link, &local_name!("href"));
    address.is_some_and(|address| around.shape != Shape::Heading || !address.starts_with('#'))
}
