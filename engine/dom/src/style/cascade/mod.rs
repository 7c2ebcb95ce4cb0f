//! Finds the value that wins for each property of an element, as a walk enters and leaves elements.

pub mod defaults;
mod index;
mod sources;
mod variables;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::iter::successors;
use std::ops::Deref;
use std::sync::Arc;

use cssparser::Parser;
use html5ever::{QualName, local_name, ns};
use index::Index;
pub use index::{Library, Scopes};
use rustc_hash::{FxHashMap, FxHashSet};
use selectors::bloom::BloomFilter;
pub use sources::{linked_urls, linked_urls_of};
pub use variables::substitute;
use variables::{Unresolved, Variables};

use super::css::{Block, Declaration, Property, Value, keys};
use crate::select::{Budget, Matcher, Subject};
use crate::{Composed, Dom, NodeId, Tree};

/// `style` attributes repeat, so up to this many are kept parsed.
const KEPT_INLINE_STYLES: usize = 4096;

/// The trees that rules come from, for normal declarations from weak to strong. Slots count down from the element's
/// own tree, and the trees that style it as a part count up.
const HINTS: i32 = i32::MIN;
/// Only for important declarations, among which the weakest tree wins.
const IMPOSED: i32 = HINTS + 1;
const OWN_SHADOW_TREE: i32 = IMPOSED + 1;
const OWN_TREE: i32 = 0;
const ANIMATIONS: i32 = i32::MAX;

const _: () = assert!(Property::COUNT <= u64::BITS as usize);

pub struct Cascade<'a> {
    dom: &'a Dom,
    pub scopes: &'a Scopes,
    matcher: Matcher<'a>,
    open: Vec<Open<'a>>,
    /// The keys of all open elements, and a filter of them.
    keys: Vec<u32>,
    filter: Box<BloomFilter>,
    /// The root of the tree that each shadow host is in.
    roots_of_hosts: FxHashMap<NodeId, NodeId>,
    /// The element under the pointer, and those around it.
    hovered: FxHashSet<NodeId>,
    inline_styles: HashMap<&'a str, Arc<Block>>,
    variables: Variables<'a>,
    /// The rest is about the element that was entered last.
    matches: Vec<Match<'a>>,
    /// A bit for each property that has a winner: its value, and the match that it came from.
    declared: u64,
    winners: [(Value, usize); Property::COUNT],
}

#[derive(Clone, Copy)]
struct Open<'a> {
    element: NodeId,
    root: NodeId,
    index: Option<&'a Index>,
    first_key: usize,
}

struct Match<'a> {
    block: BlockRef<'a>,
    precedence: Precedence,
    is_after: bool,
    is_imposed: bool,
}

impl Match<'_> {
    fn of_attribute(block: Arc<Block>, precedence: Precedence) -> Self {
        Match { block: BlockRef::Attribute(block), precedence, is_after: false, is_imposed: false }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    tree: i32,
    is_inline: bool,
    layer: u32,
    specificity: u32,
    order: u32,
}

#[derive(Clone)]
enum BlockRef<'a> {
    Rule(&'a Arc<Block>),
    Attribute(Arc<Block>),
}

impl Deref for BlockRef<'_> {
    type Target = Block;

    #[inline]
    fn deref(&self) -> &Block {
        match self {
            BlockRef::Rule(block) => block,
            BlockRef::Attribute(block) => block,
        }
    }
}

/// Where to look for rules, and as what to match the element.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    index: &'a Index,
    root: NodeId,
    tree: i32,
    subject: Subject,
}

impl<'a> Cascade<'a> {
    pub fn new(dom: &'a Dom, composed: Option<&'a Composed>, scopes: &'a Scopes, budget: Budget<'a>) -> Cascade<'a> {
        Cascade {
            dom,
            scopes,
            matcher: Matcher::new(dom, composed, budget),
            open: Vec::new(),
            keys: Vec::new(),
            filter: Box::default(),
            roots_of_hosts: FxHashMap::default(),
            hovered: successors(dom.hovered, |&node| dom.parent_or_host(node)).collect(),
            inline_styles: HashMap::new(),
            variables: Variables::default(),
            matches: Vec::new(),
            declared: 0,
            winners: [(Value::Other, 0); Property::COUNT],
        }
    }

    /// Once it is spent, no value can be trusted.
    pub fn budget(&self) -> &Budget<'a> {
        &self.matcher.search.budget
    }

    /// Enters an element whose parent in the composed tree is the innermost open one.
    pub fn enter(&mut self, element: NodeId, name: &QualName) {
        let open = self.locate(element);
        self.open.push(open);
        self.matches.clear();
        if !self.scopes.is_empty() {
            self.push_keys(element, name);
            self.match_rules(open);
            self.keys[open.first_key..].iter().for_each(|&key| self.filter.insert_hash(key));
        }
        self.match_attributes(element, name);
        self.pick_winners();
    }

    /// Enters an element whose [`Cascade::rules`] are known, only to reach what is inside it.
    pub fn pass(&mut self, element: NodeId, rules: &[(Arc<Block>, bool)]) {
        let open = self.locate(element);
        self.open.push(open);
        if let Some(name) = self.dom.name(element).filter(|_| !self.scopes.is_empty()) {
            self.push_keys(element, name);
            self.keys[open.first_key..].iter().for_each(|&key| self.filter.insert_hash(key));
        }
        self.variables.push_rules(rules, self.open.len());
    }

    /// The blocks of the element that was entered last, from weak to strong, each with the importance that it has there.
    pub fn rules(&self) -> impl Iterator<Item = (Arc<Block>, bool)> {
        let places = (0..self.matches.len()).map(|place| (place, false));
        places.chain(self.important_matches().into_iter().map(|place| (place, true))).map(|(place, is_important)| {
            let (&BlockRef::Rule(block) | BlockRef::Attribute(block)) = &self.matches[place].block;
            (block.clone(), is_important)
        })
    }

    /// As [`Cascade::rules`], for the `::before` or `::after` of the innermost open element.
    pub fn generated_rules(&mut self, is_after: bool) -> Vec<(Arc<Block>, bool)> {
        self.matches.clear();
        self.open.len().checked_sub(1).into_iter().for_each(|depth| self.match_generated(depth));
        self.matches.retain(|own| own.is_after == is_after);
        self.matches.sort_unstable_by_key(|own| own.precedence);
        self.rules().collect()
    }

    #[inline]
    pub fn leave(&mut self) {
        self.variables.leave(self.open.len());
        if let Some(open) = self.open.pop() {
            self.keys.drain(open.first_key..).for_each(|key| self.filter.remove_hash(key));
        }
    }

    /// The root of the tree that the innermost open element is in.
    pub fn root(&self) -> NodeId {
        self.open.last().map_or(Dom::DOCUMENT, |open| open.root)
    }

    /// Whether any property is declared on the element that was entered last.
    #[inline]
    pub fn declares_any(&self) -> bool {
        self.declared != 0
    }

    /// What is declared on the element that was entered last. `None` leaves the user agent's default.
    #[inline]
    pub fn get(&self, property: Property) -> Option<Value> {
        if self.declared & 1 << property as u8 == 0 { None } else { self.winner(property) }
    }

    fn winner(&self, property: Property) -> Option<Value> {
        let value = match self.winners[property as usize] {
            (Value::Pending(pending), from) => self.substitute(property, &self.matches[from].block, pending),
            (value, _) => value,
        };
        match value {
            Value::Revert => None,
            Value::Unset if property.is_inherited() => Some(Value::Inherit),
            Value::Unset => Some(Value::Initial),
            value => Some(value),
        }
    }

    fn substitute(&self, property: Property, block: &Block, pending: u32) -> Value {
        let (grammar, text) = &block.pending[pending as usize];
        self.budget().spend(text.len() / 16);
        match self.variables.substitute(text, self.budget()) {
            Ok(text) => {
                let mut values = grammar.parse(&mut Parser::new(&text)).into_iter().flatten();
                values.find(|&(own, _)| own == property).map_or(Value::Unset, |(_, value)| value)
            }
            Err(Unresolved::Undefined) if !self.scopes.lacks_sheets => Value::Unset,
            Err(_) => Value::Other,
        }
    }

    /// Whether a rule gives a background to the `::before` or `::after` of the open element at this depth.
    pub fn has_generated_background(&mut self, depth: usize) -> bool {
        let own_matches = self.matches.len();
        self.match_generated(depth);
        let paints = |declaration: &Declaration| match (declaration.property, declaration.value) {
            (Property::BackgroundColor, Value::Color(color)) => color.alpha > 0.0,
            (Property::BackgroundColor | Property::HasBackgroundImage, value) => {
                matches!(value, Value::Flag(true) | Value::Pending(_) | Value::Keyword(_) | Value::Other)
            }
            _ => false,
        };
        let budget = &self.matcher.search.budget;
        self.matches
            .drain(own_matches..)
            .any(|own| own.block.declarations.iter().any(|own| budget.spend(1) && paints(own)))
    }

    fn match_generated(&mut self, depth: usize) {
        let open = self.open[depth];
        let Some(index) = open.index else { return };
        let lookup = Lookup { index, root: open.root, tree: OWN_TREE, subject: Subject::Generated };
        let end = self.open.get(depth + 1).map_or(self.keys.len(), |inner| inner.first_key);
        self.match_key(lookup, open.element, keys::generated(keys::ANY));
        (open.first_key..end).for_each(|key| self.match_key(lookup, open.element, keys::generated(self.keys[key])));
    }

    fn locate(&mut self, element: NodeId) -> Open<'a> {
        let (parent, first_key) = (self.dom.parent(element), self.keys.len());
        let open = match self.open.last() {
            Some(&outer) if Some(outer.element) == parent => Open { element, first_key, ..outer },
            _ => {
                let root = parent.map_or(element, |parent| *self.roots_of_hosts.get(&parent).unwrap_or(&parent));
                Open { element, root, index: self.scopes.of(root), first_key }
            }
        };
        if self.dom.shadow_root(element).is_some() {
            self.roots_of_hosts.insert(element, open.root);
        }
        open
    }

    fn push_keys(&mut self, element: NodeId, name: &QualName) {
        self.keys.push(keys::tag(&name.local));
        self.keys.extend(self.hovered.contains(&element).then(keys::hovered));
        for (attribute, value) in self.dom.attributes(element) {
            match attribute.local {
                local_name!("class") => self.keys.extend(value.split_ascii_whitespace().map(keys::class)),
                local_name!("id") => self.keys.push(keys::id(value)),
                _ => {}
            }
            self.keys.push(keys::attribute(&attribute.local));
        }
    }

    fn match_rules(&mut self, Open { element, root, index, first_key }: Open<'a>) {
        let (dom, scopes) = (self.dom, self.scopes);
        let lookup = |root, tree, subject| Some(Lookup { index: scopes.of(root)?, root, tree, subject });
        if let Some(index) = index {
            let own = Lookup { index, root, tree: OWN_TREE, subject: Subject::Element };
            self.match_key(own, element, keys::ANY);
            (first_key..self.keys.len()).for_each(|key| self.match_key(own, element, self.keys[key]));
        }
        if let Some(inner) = dom.shadow_root(element).and_then(|root| lookup(root, OWN_SHADOW_TREE, Subject::Host)) {
            self.match_key(inner, element, keys::HOST);
            self.match_key(inner, element, keys::ANY);
        }
        // The slots that show the element are the innermost open elements.
        let mut slotted = element;
        for (tree, depth) in (1..).zip((0..self.open.len() - 1).rev()) {
            let slot = self.open[depth];
            if dom.parent(slotted).and_then(|parent| dom.shadow_root(parent)) != Some(slot.root) {
                break;
            }
            lookup(slot.root, -tree, Subject::Element)
                .into_iter()
                .for_each(|at| self.match_key(at, element, keys::SLOTTED));
            slotted = slot.element;
        }
        if root != Dom::DOCUMENT && dom.has_attribute(element, &local_name!("part")) {
            let (mut next, mut tree) = (Some(root), OWN_TREE);
            while let Some(root) = next.filter(|_| self.budget().spend(1)) {
                lookup(root, tree, Subject::Element).into_iter().for_each(|at| self.match_key(at, element, keys::PART));
                (next, tree) = (dom.host(root).and_then(|host| self.roots_of_hosts.get(&host).copied()), tree + 1);
            }
        }
    }

    fn match_key(&mut self, Lookup { index, root, tree, subject }: Lookup<'a>, element: NodeId, key: u32) {
        for (order, filed) in index.chain(key) {
            let (entry, budget) = (&filed.entry, &self.matcher.search.budget);
            if !budget.spend(1) {
                return;
            }
            let may_be_above = |&key: &u32| key == 0 || self.filter.might_contain_hash(key);
            if entry.subject != key || !entry.ancestors.iter().all(may_be_above) {
                continue;
            }
            let sheet = index.sheet(filed);
            let Some(selector) = sheet.selector(entry, budget) else { continue };
            self.matcher.host = self.dom.host(root);
            if self.matcher.matches(selector, element, subject) {
                let (layer, specificity) = (index.layer_rank(filed), selector.specificity());
                let (block, is_imposed) = (sheet.block(entry), sheet.is_imposed);
                let tree = if is_imposed && block.has_important { IMPOSED } else { tree };
                let precedence = Precedence { tree, is_inline: false, layer, specificity, order };
                self.matches.push(Match {
                    block: BlockRef::Rule(block),
                    precedence,
                    is_after: entry.is_after,
                    is_imposed,
                });
            }
        }
    }

    fn match_attributes(&mut self, element: NodeId, name: &QualName) {
        if let Some(hints) = defaults::hints(self.dom, element, name) {
            let precedence = Precedence { tree: HINTS, ..Precedence::default() };
            self.matches.push(Match::of_attribute(Arc::new(hints), precedence));
        }
        let takes_style = matches!(name.ns, ns!(html) | ns!(svg) | ns!(mathml));
        let measured = self.dom.measured_styles.as_ref().and_then(|styles| Some(&**styles.get(&element)?));
        if let Some(css) =
            measured.or_else(|| self.dom.attribute(element, &local_name!("style"))).filter(|_| takes_style)
        {
            if self.inline_styles.len() == KEPT_INLINE_STYLES {
                self.inline_styles.clear();
            }
            self.budget().spend(css.len() / 16);
            let block = self
                .inline_styles
                .entry(css)
                .or_insert_with(|| Arc::new(Block::parse(css, self.scopes.is_whole)))
                .clone();
            let precedence = Precedence { tree: OWN_TREE, is_inline: true, ..Precedence::default() };
            self.matches.push(Match::of_attribute(block, precedence));
        }
        if let Some(css) = self.dom.animated_style(element).filter(|css| self.budget().spend(css.len() / 16)) {
            let precedence = Precedence { tree: ANIMATIONS, ..Precedence::default() };
            self.matches.push(Match::of_attribute(Arc::new(Block::parse(css, self.scopes.is_whole)), precedence));
        }
    }

    fn pick_winners(&mut self) {
        self.declared = 0;
        self.matches.sort_unstable_by_key(|own| own.precedence);
        for place in 0..self.matches.len() {
            self.apply(place, false);
            let block = &self.matches[place].block;
            if !block.variables.is_empty() {
                self.variables.push(block.clone(), self.open.len());
            }
        }
        self.important_matches().into_iter().for_each(|place| self.apply(place, true));
    }

    /// Among important declarations, the order of trees and of layers is reversed.
    #[inline]
    fn important_matches(&self) -> Vec<usize> {
        let mut important = Vec::from_iter((0..self.matches.len()).filter(|&at| self.matches[at].block.has_important));
        important.sort_by_key(|&place| {
            let Precedence { tree, is_inline, layer, .. } = self.matches[place].precedence;
            (Reverse(tree), is_inline, Reverse(layer))
        });
        important
    }

    fn apply(&mut self, place: usize, importance: bool) {
        let declarations = &self.matches[place].block.declarations;
        if self.matcher.search.budget.spend(1 + declarations.len() / 4) {
            for &Declaration { property, value, .. } in declarations.iter().filter(|own| own.is_important == importance)
            {
                self.declared |= 1 << property as u8;
                self.winners[property as usize] = (value, place);
            }
        }
    }

    /// The keyword that is declared for a property, if one is.
    #[inline]
    pub fn keyword(&self, property: Property) -> Option<&'static str> {
        if let Value::Keyword(keyword) = self.get(property)? { Some(keyword) } else { None }
    }

    /// Whether an imposed sheet takes the element that was entered last off the page.
    #[inline]
    pub fn is_removed(&self) -> bool {
        self.keyword(Property::Display) == Some("none")
            && self.matches[self.winners[Property::Display as usize].1].is_imposed
    }

    /// The `display` of the element that was entered last, before floats and flex boxes make it a block.
    pub fn display(&self, element: NodeId, name: &QualName, inherited: &'static str) -> &'static str {
        match self.get(Property::Display) {
            Some(Value::Keyword(keyword)) => keyword,
            Some(Value::Inherit) => inherited,
            Some(Value::Initial) => "inline",
            _ if defaults::is_closed(self.dom, element) => "none",
            _ => defaults::display(name),
        }
    }

    /// Whether the element that was entered last has left the lines of its parent, whose `display` is given.
    pub fn is_blockified(&self, parent_display: &str) -> bool {
        matches!(parent_display, "flex" | "inline-flex" | "grid" | "inline-grid")
            || matches!(self.keyword(Property::Position), Some("absolute" | "fixed"))
            || self.keyword(Property::Float).is_some_and(|float| float != "none")
    }
}
