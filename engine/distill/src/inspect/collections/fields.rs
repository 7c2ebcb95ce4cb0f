//! Proposes the values that records share, and keeps those that a sample bears out.

use gleaner_dom::select::Path;
use gleaner_dom::{NodeId, Tree};
use rustc_hash::FxHashSet;

use super::naming::{is_price, meaning};
use crate::inspect::selectors::{Mark, is_generated, is_identifier};
use crate::inspect::{Inspector, Probe};

const SAMPLES: usize = 8;
const MOST_NODES: usize = 500;
const MOST_PROPOSALS: usize = 96;

/// A cell with more text lays out a page.
const LONGEST_CELL: usize = 400;
/// An element amid more text than this is part of a sentence.
const LONGEST_CAPTION: usize = 60;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proposal {
    pub selector: String,
    pub attribute: Option<&'static str>,
}

/// A proposal, and what it takes from each sample.
pub struct Trial {
    pub proposal: Proposal,
    pub values: Vec<Option<(NodeId, String)>>,
}

/// Records from all along the list.
pub fn samples(records: &[NodeId]) -> Vec<NodeId> {
    records.iter().step_by(records.len().div_ceil(SAMPLES)).copied().collect()
}

impl Inspector<'_> {
    /// The values that most samples have, each once.
    pub(super) fn shared_values(&self, samples: &[NodeId]) -> Vec<Trial> {
        let mut seen = FxHashSet::default();
        // The first record is often the odd one out.
        let proposals = samples.iter().skip(1).take(2).chain(&samples[..1]).flat_map(|&record| self.proposals(record));
        let proposals = proposals.filter(|proposal| seen.insert(proposal.clone())).take(MOST_PROPOSALS);
        let mut trials: Vec<Trial> = proposals.filter_map(|proposal| self.try_out(proposal, samples)).collect();
        // Of two selectors for one element, the one that more records answer to comes first.
        trials.sort_by_key(|trial| samples.len() - trial.found().count());
        let mut kept: Vec<Trial> = Vec::new();
        for trial in trials {
            if !kept.iter().any(|earlier| self.repeats(&trial, earlier)) {
                kept.push(trial);
            }
        }
        kept
    }

    /// For each value in the record, the selectors that might find it, the most telling first.
    fn proposals(&self, record: NodeId) -> Vec<Proposal> {
        let (mut proposals, mut seen) = (Vec::new(), FxHashSet::default());
        let nodes = self.view.page.subtree(record).take(MOST_NODES);
        for node in nodes.filter(|&node| self.plain_tag(node).is_some() && self.shows(node)) {
            let mut selectors = self.relative_selectors(record, node);
            // A selector takes its first match, so a later element needs another.
            selectors.retain(|selector| seen.insert(selector.clone()));
            if selectors.is_empty() || node != record && self.is_in_prose(node) {
                continue;
            }
            let attribute = match self.tag(node) {
                "a" => Some("href"),
                "img" if self.attribute(node, "data-src").is_empty() => Some("src"),
                "img" => Some("data-src"),
                "time" if !self.attribute(node, "datetime").is_empty() => Some("datetime"),
                _ => None,
            };
            let is_text = attribute != Some("datetime") && self.holds_value(record, node);
            for attribute in is_text.then_some(None).into_iter().chain(attribute.map(Some)) {
                proposals.extend(selectors.iter().take(2).map(|it| Proposal { selector: it.clone(), attribute }));
            }
        }
        proposals
    }

    /// The length of the text that is in none of the element's children.
    fn own_words(&self, node: NodeId) -> usize {
        let texts = self.view.page.children(node).take(MOST_NODES).filter(|&child| self.dom.text(child).is_some());
        texts.map(|text| self.transcript().of(text).len()).sum()
    }

    /// Whether the element is a token of some code, or words within a sentence. A link may open one.
    fn is_in_prose(&self, node: NodeId) -> bool {
        let Some(parent) = self.view.page.parent(node) else { return false };
        let opens = self.tag(node) == "a" && self.transcript().of(parent).starts_with(self.transcript().of(node));
        self.view.page.ancestors(node).take(3).any(|above| matches!(self.tag(above), "pre" | "code" | "button"))
            || !opens && self.tag(node) != "img" && self.own_words(parent) > LONGEST_CAPTION
    }

    fn holds_value(&self, record: NodeId, node: NodeId) -> bool {
        match self.tag(node) {
            "button" | "pre" => false,
            "td" | "th" if self.dom.parent(node) == Some(record) => self.transcript().of(node).len() <= LONGEST_CELL,
            _ => self.view.heading_level(node).is_some() || self.own_words(node) > 0 || self.is_passage(record, node),
        }
    }

    /// Whether the element holds running text, as the body of a post does: bare paragraphs, and no title of its own.
    fn is_passage(&self, record: NodeId, node: NodeId) -> bool {
        let children = || self.dom.child_elements(node).take(32);
        let is_bare = |child| self.attribute(child, "class").is_empty();
        let is_running = |child| match self.tag(child) {
            "p" => is_bare(child),
            tag => matches!(tag, "ul" | "ol" | "pre" | "blockquote" | "aside" | "br" | "hr" | "figure" | "table"),
        };
        node != record && !is_bare(node) && children().any(|child| self.tag(child) == "p") && children().all(is_running)
    }

    fn relative_selectors(&self, record: NodeId, node: NodeId) -> Vec<String> {
        let tag = self.tag(node);
        if node == record {
            return vec![":scope".to_owned()];
        } else if matches!(tag, "td" | "th") && self.dom.parent(node) == Some(record) {
            return vec![self.position(node)];
        }
        let property = Some(self.attribute(node, "itemprop")).filter(|name| is_identifier(name));
        let mut classes: Vec<&str> = self.classes(node).collect();
        classes.sort_by_key(|class| (meaning(class).is_none(), is_generated(class)));
        let marks = (property.map(|name| Mark::Attribute("itemprop", name)).into_iter())
            .chain(self.view.heading_level(node).map(|_| Mark::Tag))
            .chain(classes.into_iter().take(2).map(Mark::Class))
            .chain([Mark::Tag]);
        let mut selectors: Vec<String> = marks.map(|mark| mark.css(tag)).collect();
        if let Some(parent) = self.dom.parent(node).filter(|&parent| parent != record) {
            let class = self.classes(parent).next().filter(|_| self.view.heading_level(parent).is_none());
            let outer = self.plain_tag(parent).filter(|outer| class.is_some() || !matches!(*outer, "div" | "span"));
            let by_parent = outer.map(|outer| format!("{} > {tag}", class.map_or(Mark::Tag, Mark::Class).css(outer)));
            let place = if self.view.heading_level(parent).is_some() { 0 } else { selectors.len() };
            selectors.splice(place..place, by_parent);
        }
        // The second item of a list is more of the first, and no other field.
        let steps = || self.dom.lineage(node).take(3).take_while(|&step| self.tag(step) != "li" || step == record);
        if let Some(depth) = steps().position(|above| above == record) {
            let mut steps: Vec<String> = steps().take(depth).map(|step| self.position(step)).collect();
            steps.reverse();
            selectors.push(format!(":scope > {}", steps.join(" > ")));
        }
        selectors
    }

    /// Keeps a proposal that most samples answer to, and not all with the same value.
    fn try_out(&self, proposal: Proposal, samples: &[NodeId]) -> Option<Trial> {
        let path = Some(Path::parse(&proposal.selector).ok()?);
        let probe = Probe { path, attribute: proposal.attribute.map(str::to_owned) };
        let mut misses_left = samples.len() * 2 / 5;
        let take = |&record| {
            let value = self.take(record, &probe, &|| false);
            misses_left = misses_left.checked_sub(usize::from(value.is_none()))?;
            Some(value)
        };
        let values = samples.iter().map(take).collect::<Option<_>>()?;
        let trial = Trial { proposal, values };
        let (first_node, first) = trial.found().next()?;
        let is_data = matches!(self.tag(*first_node), "td" | "th") || is_price(first);
        let varies = is_data || trial.found().any(|(_, value)| value != first);
        // A bare name finds something in any record, but is a field only if it finds the same thing.
        let place = |node| self.dom.parent(node).map(|parent| (self.tag(parent), self.classes(parent).next()));
        let is_bare = is_identifier(&trial.proposal.selector) && self.view.heading_level(*first_node).is_none();
        let in_place =
            |&(node, _): &(NodeId, String)| trial.found().filter(|it| !is_bare || place(it.0) == place(node)).count();
        let is_common = trial.found().map(in_place).max()? * 5 >= samples.len() * 3;
        let is_useful = |(_, value): &(NodeId, String)| match trial.proposal.attribute {
            Some("href") => !value.starts_with('#') || value.starts_with("#/") || value.starts_with("#!"),
            Some(_) => !value.starts_with("data:"),
            None => is_data || value.chars().nth(1).is_some() || value.contains(char::is_numeric) || !value.is_ascii(),
        };
        let is_kept = is_common && varies && trial.mostly(is_useful);
        is_kept.then_some(trial)
    }

    /// Whether `trial` mostly takes what `earlier` does, or a part of its text.
    fn repeats(&self, trial: &Trial, earlier: &Trial) -> bool {
        let is_text = trial.proposal.attribute.is_none() && earlier.proposal.attribute.is_none();
        let pairs =
            trial.values.iter().zip(&earlier.values).filter_map(|(own, other)| own.as_ref().zip(other.as_ref()));
        let repeated = pairs.filter(|((node, value), (other, other_value))| {
            let is_inside = || self.view.page.ancestors(*node).take(8).any(|above| above == *other);
            let stands_out = is_price(value) && !is_price(other_value) && self.tag(*other) != "td";
            value == other_value || is_text && earlier.proposal.selector != ":scope" && is_inside() && !stands_out
        });
        repeated.count() * 3 > trial.found().count() * 2
    }
}

impl Trial {
    pub fn found(&self) -> impl Iterator<Item = &(NodeId, String)> {
        self.values.iter().flatten()
    }

    pub fn mostly(&self, holds: impl Fn(&(NodeId, String)) -> bool) -> bool {
        self.found().filter(|found| holds(found)).count() * 2 > self.found().count()
    }

    /// Whether the value of one is mostly a part of the other's.
    pub fn overlaps(&self, other: &Trial) -> bool {
        let pairs = self.values.iter().zip(&other.values).filter_map(|(own, other)| own.as_ref().zip(other.as_ref()));
        pairs.filter(|((_, own), (_, other))| own.contains(other) || other.contains(own)).count() * 2
            > other.found().count()
    }

    pub fn mean_length(&self) -> usize {
        self.found().map(|(_, value)| value.len()).sum::<usize>() / self.found().count().max(1)
    }
}
