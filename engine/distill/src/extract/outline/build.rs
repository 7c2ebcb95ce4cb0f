//! One walk over a page, which splits it into regions and counts what is in each.

use std::ops::Range;

use gleaner_dom::style::{Display, Visibility};
use gleaner_dom::{Dom, Edge, LocalName, NodeId, Tree, local_name};
use rustc_hash::FxHashMap;

use super::{Outline, Region, Shape};
use crate::extract::claims::Claims;
use crate::extract::hints::Hint;
use crate::extract::tally::Tally;
use crate::extract::words::{self, Opening};
use crate::view::View;

/// Beyond this, elements are part of the region around them. It bounds the memory that a page can take here.
const MOST_REGIONS: usize = 200_000;

/// What follows from an element's tag and classes, which most elements share with others.
#[derive(Clone)]
struct Kind {
    hint: Hint,
    template: u64,
    words: Range<u32>,
}

struct Builder<'a> {
    view: View<'a>,
    outline: Outline,
    /// The open regions, with their first words.
    open: Vec<(usize, Opening)>,
    kinds: FxHashMap<(&'a LocalName, &'a str), Kind>,
    link: Option<NodeId>,
    bold: Option<NodeId>,
}

impl Outline {
    pub fn of(view: View, headline: Option<NodeId>) -> Outline {
        let outline = Outline {
            regions: Vec::new(),
            blocks: Vec::new(),
            headline: None,
            is_headline_marked: headline.is_some_and(|node| view.heading_level(node) == Some(1)),
            claims: Claims::of_address(view),
            words: Vec::new(),
        };
        let mut builder =
            Builder { view, outline, open: Vec::new(), kinds: FxHashMap::default(), link: None, bold: None };
        builder.open(Dom::DOCUMENT, Shape::Other, Hint::None, Kind { hint: Hint::None, template: 0, words: 0..0 });
        let mut walk = view.page.walk(Dom::DOCUMENT);
        walk.next();
        while let Some(edge) = walk.next() {
            match edge {
                Edge::Open(node) if view.skips(node) => {
                    builder.outline.claims.add_unseen(view, node);
                    walk.skip_node();
                }
                Edge::Open(node) if let Some(text) = view.text(node) => {
                    builder.text(node, text);
                    walk.skip_node();
                }
                Edge::Open(node) => builder.element(node),
                Edge::Close(node) => builder.close(node),
            }
        }
        let mut outline = builder.outline;
        let regions = || outline.regions.iter();
        outline.headline = headline.and_then(|node| regions().position(|region| region.node == node));
        outline.blocks = (0..).zip(regions()).filter(|(_, it)| it.own.length > 0.0).map(|(index, _)| index).collect();
        outline
    }
}

impl<'a> Builder<'a> {
    fn current(&mut self) -> &mut Region {
        &mut self.outline.regions[self.open.last().map_or(0, |(index, _)| *index)]
    }

    fn text(&mut self, node: NodeId, text: &str) {
        let text = text.trim_ascii();
        let (Some((index, opening)), Some(last_byte)) = (self.open.last_mut(), text.bytes().next_back()) else {
            return;
        };
        let region = &mut self.outline.regions[*index];
        let length = region.own.add_text(text);
        region.own.linked += length * f32::from(self.link.is_some());
        region.own.bold += length * f32::from(self.bold.is_some());
        region.own.folded += length * f32::from(self.view.page.style(node).visibility == Visibility::Openable);
        region.last_byte = last_byte;
        opening.add(text);
    }

    fn element(&mut self, node: NodeId) {
        let view = self.view;
        // The classes of a highlighter are no hints, and links in code are no menu.
        let Some(tag) = view.dom.tag(node).filter(|_| self.current().shape != Shape::Code) else { return };
        self.count(node, tag);
        let kind = self.kind(tag, view.attribute(node, local_name!("class")));
        let (shape, hint) = (Shape::of(view, node, tag), Hint::of(view, node, tag, kind.hint));
        let is_region = shape != Shape::Other
            || hint > Hint::Header
            || view.page.style(node).display == Display::Block
            || *tag == local_name!("div");
        if is_region && self.outline.regions.len() < MOST_REGIONS {
            self.open(node, shape, hint, kind);
        }
    }

    fn count(&mut self, node: NodeId, tag: &LocalName) {
        match *tag {
            local_name!("a") if let Some(address) = self.view.dom.attribute(node, &local_name!("href")) => {
                let is_inner = address.starts_with('#') || address.starts_with("javascript:");
                // A heading that links to its own section is not a link to read instead.
                if !(is_inner && matches!(self.current().shape, Shape::Heading(_))) {
                    self.link.get_or_insert(node);
                    self.current().own.links += 1.0;
                    self.current().own.inner_links += f32::from(is_inner);
                }
            }
            local_name!("b") | local_name!("strong") => _ = self.bold.get_or_insert(node),
            local_name!("code") | local_name!("tt") => self.current().own.terms += 1.0,
            local_name!("img") => self.current().own.images += 1.0,
            local_name!("input") | local_name!("button") | local_name!("select") | local_name!("textarea") => {
                self.current().own.controls += 1.0;
            }
            _ => {}
        }
    }

    fn kind(&mut self, tag: &'a LocalName, classes: &'a str) -> Kind {
        let all = &mut self.outline.words;
        let new = || {
            let start = all.len() as u32;
            all.push(words::of_tag(tag));
            words::of_names(classes, all);
            Kind { hint: Hint::of_classes(classes), template: template(tag, classes), words: start..all.len() as u32 }
        };
        self.kinds.entry((tag, classes)).or_insert_with(new).clone()
    }

    fn open(&mut self, node: NodeId, shape: Shape, hint: Hint, kind: Kind) {
        let Outline { regions, words, claims, .. } = &mut self.outline;
        let start = words.len() as u32;
        for (name, value) in self.view.dom.attributes(node) {
            match &*name.local {
                "id" if Hint::is_named_by_id(self.view, node) => words::of_names(value, words),
                "role" | "itemprop" | "data-testid" | "data-component" | "data-hook" => words::of_names(value, words),
                "itemtype" => claims.add_type(value),
                _ => {}
            }
        }
        let parent = self.open.last().map_or(0, |(index, _)| *index);
        self.open.push((regions.len(), Opening::default()));
        regions.push(Region {
            node,
            parent,
            end: 0,
            shape,
            hint,
            template: kind.template,
            has_class: kind.words.len() > 1,
            class_words: kind.words,
            name_words: start..words.len() as u32,
            text_words: 0..0,
            start: 0,
            fingerprint: 0,
            last_byte: 0,
            own: Tally::default(),
            total: Tally::default(),
        });
    }

    fn close(&mut self, node: NodeId) {
        self.link.take_if(|link| *link == node);
        self.bold.take_if(|bold| *bold == node);
        let Outline { regions, words, claims, .. } = &mut self.outline;
        let Some((index, opening)) = self.open.pop_if(|(index, _)| regions[*index].node == node) else { return };
        let (end, region) = (regions.len(), &mut regions[index]);
        let is_heading = matches!(region.shape, Shape::Heading(_));
        if region.own.length > 0.0 {
            let start = words.len() as u32;
            opening.write(is_heading, words);
            let topical = opening.words().iter().filter(|word| claims.topic.contains(word)).count();
            region.own.topical = region.own.length * topical as f32 / (opening.words().len() + 1) as f32;
            region.text_words = start..words.len() as u32;
            (region.start, region.fingerprint) = (opening.start(), opening.fingerprint(region.own.length));
        }
        region.end = end;
        region.own.end_block(region.shape == Shape::Code, is_heading);
        region.total += &region.own;
        let (parent, total) = (region.parent, region.total);
        if index != parent {
            regions[parent].total += &total;
        }
    }
}

impl Shape {
    fn of(view: View, node: NodeId, tag: &LocalName) -> Shape {
        match *tag {
            local_name!("p") | local_name!("dd") | local_name!("dt") => Shape::Paragraph,
            local_name!("blockquote") => Shape::Quote,
            local_name!("figure") => Shape::Figure,
            local_name!("figcaption") | local_name!("caption") => Shape::Caption,
            local_name!("pre") => Shape::Code,
            local_name!("table") => Shape::Table,
            local_name!("tr") => Shape::Row,
            local_name!("td") | local_name!("th") => Shape::Cell,
            local_name!("ul") | local_name!("ol") | local_name!("dl") => Shape::List,
            local_name!("li") => Shape::Item,
            _ => view.heading_level(node).map_or(Shape::Other, |level| Shape::Heading(level as u8)),
        }
    }
}

/// A hash of the tag and the first class, without the numbers that tell one record from the next.
fn template(tag: &str, classes: &str) -> u64 {
    let class = classes.split_ascii_whitespace().next().unwrap_or_default();
    let letters = tag.bytes().chain(class.bytes().filter(|byte| !byte.is_ascii_digit()));
    letters.fold(0, |hash: u64, byte| hash.wrapping_mul(131).wrapping_add(byte.into()))
}
