//! A page as a flat list of nested regions, each with the features of its text.

use std::ops::AddAssign;

use gleaner_dom::style::Display;
use gleaner_dom::{Dom, Edge, LocalName, NodeId, Tree, local_name};

use super::hints::Hint;
use crate::view::View;

/// The regions in tree order. The first is the document.
pub struct Outline {
    pub regions: Vec<Region>,
    /// The region of the title.
    pub headline: Option<usize>,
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
    #[expect(dead_code)]
    pub template: u64,
    /// The text that is in no region under it.
    pub own: Text,
    pub total: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Heading(usize),
    Paragraph,
    Code,
    Table,
    Cell,
    List,
    Item,
    Caption,
    Header,
    Form,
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

    pub fn unlinked(self) -> f32 {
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
        let mut outline = Outline { regions: Vec::new(), headline: None };
        outline.open(Dom::DOCUMENT, 0, Shape::Other, Hint::None, 0);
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
                    if *tag == local_name!("a") && link.is_none() && view.dom.has_attribute(node, &local_name!("href"))
                    {
                        link = Some(node);
                    }
                    let (shape, hint) = (Shape::of(view, node, tag), Hint::of(view, node, tag));
                    if shape != Shape::Other
                        || hint > Hint::Body
                        || view.page.style(node).display == Display::Block
                        || *tag == local_name!("div")
                    {
                        current = outline.open(node, current, shape, hint, template(view, node, tag));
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
        std::iter::successors(within(parent + 1), move |&child| within(self.regions[child].end))
    }

    pub fn holds_headline(&self, index: usize) -> bool {
        self.headline.is_some_and(|headline| (index..self.regions[index].end).contains(&headline))
    }

    fn open(&mut self, node: NodeId, parent: usize, shape: Shape, hint: Hint, template: u64) -> usize {
        let (own, total) = Default::default();
        self.regions.push(Region { node, parent, end: 0, shape, hint, template, own, total });
        self.regions.len() - 1
    }

    fn close(&mut self, index: usize) -> usize {
        let end = self.regions.len();
        let region = &mut self.regions[index];
        region.end = end;
        region.total += region.own;
        let (parent, total) = (region.parent, region.total);
        if index != parent {
            self.regions[parent].total += total;
        }
        parent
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
            local_name!("figcaption") => Shape::Caption,
            local_name!("header") => Shape::Header,
            local_name!("form") => Shape::Form,
            _ => view.heading_level(node).map_or(Shape::Other, Shape::Heading),
        }
    }
}

/// The tag and the first class, without the numbers that tell one record from the next.
fn template(view: View, node: NodeId, tag: &LocalName) -> u64 {
    let class = view.dom.classes(node).next().unwrap_or_default();
    let letters = tag.bytes().chain(class.bytes().filter(|byte| !byte.is_ascii_digit()));
    letters.fold(0, |hash: u64, byte| hash.wrapping_mul(131).wrapping_add(byte.into()))
}

/// Bytes that are not white space, counting the two of a Greek, Cyrillic or Arabic letter as one.
fn length(text: &str) -> f32 {
    text.bytes().filter(|byte| !matches!(byte, 0..=b' ' | 0xc0..=0xdf)).count() as f32
}
