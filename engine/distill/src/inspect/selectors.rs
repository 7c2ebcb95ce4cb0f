//! Writes the selector that finds one element, from the marks that are least likely to change.

use std::fmt::Write;
use std::hash::Hasher;
use std::ops::Range;

use gleaner_dom::select::Path;
use gleaner_dom::{Dom, Edge, NodeId, Tree, local_name};
use rustc_hash::{FxHashMap, FxHasher};

use super::Inspector;

/// Attributes that name an element and outlast a render, the best first.
const NAMING: [&str; 11] = [
    "data-testid",
    "data-test",
    "data-test-id",
    "data-cy",
    "data-qa",
    "name",
    "data-id",
    "data-key",
    "itemprop",
    "placeholder",
    "aria-label",
];

/// Words in the classes that come and go as a page is used.
const STATES: [&str; 24] = [
    "active",
    "checked",
    "closed",
    "collapsed",
    "completed",
    "current",
    "dirty",
    "disabled",
    "done",
    "editing",
    "expanded",
    "focus",
    "focused",
    "hidden",
    "hover",
    "invalid",
    "is",
    "loading",
    "ng",
    "on",
    "open",
    "selected",
    "show",
    "visible",
];

const MOST_SIBLINGS: usize = 16;
const MOST_CLASSES: usize = 6;
const LONGEST_MARK: usize = 48;

/// One thing that a selector can ask of an element.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    Id(&'a str),
    Attribute(&'static str, &'a str),
    Class(&'a str),
    Tag,
}

/// Where each mark occurs. Elements are numbered in tree order, one tree after another, so that those under an element
/// or in a tree are a range of numbers.
pub struct Index {
    ranges: Vec<Range<u32>>,
    /// By node: its place among the siblings of its name, from 1.
    ordinals: Vec<u32>,
    /// By a mark's hash. Two marks with one hash only seem more common than they are.
    places: FxHashMap<u64, Vec<u32>>,
}

impl Index {
    fn new(dom: &Dom) -> Index {
        let nodes = dom.node_count();
        let mut index = Index { ranges: vec![0..0; nodes], ordinals: vec![0; nodes], places: FxHashMap::default() };
        let (mut pending, mut next, mut siblings) = (vec![Dom::DOCUMENT], 0, FxHashMap::default());
        while let Some(tree) = pending.pop() {
            for edge in dom.walk(tree) {
                match edge {
                    Edge::Close(node) => index.ranges[node.index()].end = next,
                    Edge::Open(node) => {
                        index.ranges[node.index()].start = next;
                        let Some(name) = dom.name(node) else { continue };
                        let ordinal = siblings.entry((dom.parent(node), &name.local)).or_insert(0);
                        *ordinal += 1;
                        index.ordinals[node.index()] = *ordinal;
                        for mark in all_marks(dom, node) {
                            let places = index.places.entry(mark.hash(&name.local)).or_default();
                            if places.last() != Some(&next) {
                                places.push(next);
                            }
                        }
                        pending.extend(dom.shadow_root(node));
                        next += 1;
                    }
                }
            }
        }
        index
    }

    /// How many elements there are at and under the node.
    pub fn size(&self, node: NodeId) -> usize {
        self.ranges[node.index()].len()
    }

    /// The highest ancestor, and how high it is, under which only `node` has the mark.
    fn reach(&self, dom: &Dom, node: NodeId, mark: Mark) -> Option<(usize, NodeId)> {
        let places = self.places.get(&mark.hash(&dom.name(node)?.local))?;
        let own = places.binary_search(&self.ranges[node.index()].start).ok()?;
        let rivals = [own.checked_sub(1).map(|before| places[before]), places.get(own + 1).copied()];
        let is_alone =
            |&ancestor: &NodeId| !rivals.iter().flatten().any(|it| self.ranges[ancestor.index()].contains(it));
        dom.ancestors(node).take_while(is_alone).enumerate().last()
    }
}

impl Mark<'_> {
    /// Blind to case, as some documents and some attributes are.
    fn hash(self, tag: &str) -> u64 {
        let parts = match self {
            Mark::Id(id) => ["", "#", id],
            Mark::Attribute(name, value) => [tag, name, value],
            Mark::Class(class) => [tag, ".", class],
            Mark::Tag => [tag, "", ""],
        };
        let mut hasher = FxHasher::default();
        for part in parts {
            part.bytes().take(LONGEST_MARK + 1).for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
            hasher.write_u8(0xff);
        }
        hasher.finish()
    }

    /// As CSS, for an element of this name.
    pub fn css(self, tag: &str) -> String {
        match self {
            Mark::Id(id) if is_identifier(id) => format!("#{id}"),
            Mark::Id(id) => format!("[id='{id}']"),
            Mark::Attribute(name, value) if is_identifier(value) => format!("{tag}[{name}={value}]"),
            Mark::Attribute(name, value) => format!("{tag}[{name}='{value}']"),
            Mark::Class(class) => format!("{tag}.{class}"),
            Mark::Tag => tag.to_owned(),
        }
    }
}

fn all_marks(dom: &Dom, node: NodeId) -> impl Iterator<Item = Mark<'_>> {
    let named = dom.attributes(node).filter_map(|(name, value)| match &*name.local {
        "id" => Some(Mark::Id(value)),
        name => {
            NAMING.iter().chain(&["value", "href"]).find(|known| **known == name).map(|it| Mark::Attribute(it, value))
        }
    });
    named.chain(dom.classes(node).map(Mark::Class)).chain([Mark::Tag])
}

impl<'a> Inspector<'a> {
    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.dom))
    }

    /// A [`Path`] that finds this element and no other.
    pub fn selector(&self, element: NodeId) -> String {
        let (mut steps, mut node) = (Vec::new(), element);
        while let Some(parent) = self.dom.parent(node) {
            let (css, anchor, combinator) = match self.best_mark(node) {
                Some((mark, anchor)) => (mark.css(self.tag(node)), anchor, " "),
                None => (self.position(node), parent, " > "),
            };
            steps.push(css);
            if self.dom.is_element(anchor) {
                steps.push(combinator.to_owned());
                node = anchor;
            } else if let Some(host) = self.dom.host(anchor) {
                steps.push(format!(" {} {}", Path::INTO_SHADOW, if combinator == " " { "" } else { ":host > " }));
                node = host;
            } else {
                break;
            }
        }
        steps.into_iter().rev().collect()
    }

    /// The element by its place among its siblings.
    pub(super) fn position(&self, node: NodeId) -> String {
        let mut css = self.plain_tag(node).unwrap_or_default().to_owned();
        if self.dom.parent(node) == Some(Dom::DOCUMENT) {
            css = ":root".to_owned();
        } else if css.is_empty() {
            let earlier = std::iter::successors(Some(node), |&node| self.dom.previous_sibling(node));
            _ = write!(css, ":nth-child({})", earlier.filter(|&node| self.dom.is_element(node)).count());
        } else if !self.is_only_of_type(node) {
            _ = write!(css, ":nth-of-type({})", self.index().ordinals[node.index()]);
        }
        css
    }

    /// It looks at a few siblings only, and says no if there are more.
    fn is_only_of_type(&self, node: NodeId) -> bool {
        let later = || std::iter::successors(self.dom.next_sibling(node), |&node| self.dom.next_sibling(node));
        let local = |node| self.dom.name(node).map(|name| &name.local);
        self.index().ordinals[node.index()] == 1
            && later().nth(MOST_SIBLINGS).is_none()
            && later().all(|other| local(other) != local(node))
    }

    /// The name of an HTML element, if it can be written as it is.
    pub(super) fn plain_tag(&self, node: NodeId) -> Option<&'a str> {
        Some(self.tag(node)).filter(|tag| is_identifier(tag) && !tag.contains(|it: char| it.is_ascii_uppercase()))
    }

    /// The mark that sets the element apart in the largest part of its tree, and the top of that part. Among equals
    /// the first is best.
    fn best_mark(&self, node: NodeId) -> Option<(Mark<'a>, NodeId)> {
        let reaches =
            self.stable_marks(node).filter_map(|mark| Some((mark, self.index().reach(self.dom, node, mark)?)));
        reaches.min_by_key(|(_, (height, _))| std::cmp::Reverse(*height)).map(|(mark, (_, anchor))| (mark, anchor))
    }

    fn stable_marks(&self, node: NodeId) -> impl Iterator<Item = Mark<'a>> {
        let id =
            Some(self.attribute(node, "id")).filter(|id| is_quotable(id) && !id.contains(' ') && !is_generated(id));
        let is_choice = matches!(self.dom.control_type(node), "radio" | "checkbox") && !self.dom.is_for_password(node);
        let is_route = self.attribute(node, "href").starts_with('#');
        // What a switch is called changes with its state.
        let is_switch = ["aria-pressed", "aria-expanded"].iter().any(|name| !self.attribute(node, name).is_empty());
        let names = NAMING.into_iter().filter(move |&name| !is_switch || name != "aria-label");
        let names = names.chain(is_choice.then_some("value")).chain(is_route.then_some("href"));
        let may_tell = move |value: &str| is_quotable(value) && (self.view.shows(node) || !value.contains(' '));
        let attributes = names.map(move |name| (name, self.attribute(node, name))).filter(move |(_, it)| may_tell(it));
        let classes = self.classes(node).filter(|class| !is_generated(class)).map(Mark::Class);
        let tagged = attributes.map(|(name, value)| Mark::Attribute(name, value)).chain(classes).chain([Mark::Tag]);
        let has_tag = self.plain_tag(node).is_some();
        id.map(Mark::Id).into_iter().chain(tagged.filter(move |_| has_tag))
    }

    /// The first classes that need no escape and name no state.
    pub(super) fn classes(&self, node: NodeId) -> impl Iterator<Item = &'a str> + use<'a> {
        let is_state =
            |class: &str| class.split(['-', '_']).any(|word| STATES.iter().any(|it| it.eq_ignore_ascii_case(word)));
        let classes = self.view.attribute(node, local_name!("class")).split_ascii_whitespace().take(4 * MOST_CLASSES);
        classes.filter(move |class| is_identifier(class) && !is_state(class)).take(MOST_CLASSES)
    }
}

pub fn is_identifier(text: &str) -> bool {
    text.len() <= LONGEST_MARK
        && text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

/// Whether it can stand between quotes as it is, and no cleaning of the reply will change it.
fn is_quotable(text: &str) -> bool {
    (1..=LONGEST_MARK).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -_.:/#[]$".contains(&byte))
        && !text.contains("]:")
        && !text.to_ascii_lowercase().contains("untrusted")
}

/// Whether a tool made the name up, so that the next build or render will make up another.
pub fn is_generated(name: &str) -> bool {
    const PREFIXES: [&str; 10] =
        ["css-", "sc-", "jsx-", "ember", "radix-", "headlessui-", "mui-", "react-aria", "svelte-", "_r_"];
    let is_hash = |word: &str| {
        let turns = word.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        word.len() >= 5 && turns.count() >= 2
    };
    name.starts_with(':')
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.split(['-', '_']).any(is_hash)
}
