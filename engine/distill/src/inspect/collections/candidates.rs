//! Finds the elements that may be records, weighs them, and writes the selector that finds them again.

use gleaner_dom::select::Path;
use gleaner_dom::{NodeId, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inspect::Inspector;
use crate::inspect::selectors::{Mark, is_generated};
use crate::inspect::summary::Landmarks;

const LEAST_RECORDS: usize = 3;

/// On average, anything larger is a part of the page and not a record.
const MOST_ELEMENTS: usize = 500;
const MOST_TEXT: usize = 8000;

/// Text past this adds nothing to a record's weight, nor records past this to a collection's.
const WEIGHED_TEXT: usize = 160;
const WEIGHED_RECORDS: usize = 60;

/// Elements that may be records, and the class that they share.
pub struct Candidate<'a> {
    records: Vec<NodeId>,
    class: Option<&'a str>,
    pub weight: usize,
}

impl Candidate<'_> {
    pub fn first(&self) -> NodeId {
        self.records[0]
    }
}

impl<'a> Inspector<'a> {
    /// The weightiest first.
    pub(super) fn candidates(&self, landmarks: &Landmarks, in_content: &[bool]) -> Vec<Candidate<'a>> {
        let mut candidates: Vec<_> =
            self.families().into_iter().filter_map(|it| self.candidate(it, landmarks, in_content)).collect();
        candidates.sort_by_key(|candidate| (usize::MAX - candidate.weight, candidate.records[0].index()));
        candidates
    }

    /// Elements of one name with one parent, or with parents that are alike, as the rows of a grid are.
    fn families(&self) -> Vec<Vec<NodeId>> {
        let mut families: FxHashMap<_, Vec<NodeId>> = FxHashMap::default();
        for node in self.elements().filter(|&node| !self.transcript().of(node).is_empty()) {
            let (Some(tag), Some(parent)) = (self.plain_tag(node), self.dom.parent(node)) else { continue };
            let is_prose = matches!(tag, "p" | "td" | "th" | "pre" | "code" | "option" | "em" | "b" | "i" | "strong")
                || self.view.heading_level(node).is_some();
            let is_list = matches!(tag, "thead" | "tbody" | "optgroup")
                || matches!(tag, "ul" | "ol") && self.attribute(node, "class").is_empty();
            let is_header = tag == "tr" && self.dom.child_elements(node).all(|cell| self.tag(cell) == "th");
            if !is_prose && !is_list && !is_header && self.dom.is_element(parent) {
                let classes = self.attribute(parent, "class");
                let kind = (self.tag(parent), &classes[..classes.floor_char_boundary(200)]);
                families.entry((self.dom.parent(parent), kind, tag)).or_default().push(node);
            }
        }
        families.into_values().filter(|family| family.len() >= LEAST_RECORDS).collect()
    }

    fn candidate(&self, mut records: Vec<NodeId>, landmarks: &Landmarks, in_content: &[bool]) -> Option<Candidate<'a>> {
        let is_host = self.dom.shadow_root(records[0]).is_some();
        let has_parts = is_host || self.tag(records[0]) == "a" || records.iter().any(|&it| self.index().size(it) > 1);
        // A menu is a list of links, and `links` has those.
        let is_peripheral = landmarks.is_peripheral(records[0]);
        if !has_parts || is_peripheral && landmarks.role_at(records[0]) != "complementary" {
            return None;
        }
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        records
            .iter()
            .flat_map(|&record| self.classes(record))
            .for_each(|class| *counts.entry(class).or_default() += 1);
        let classes = records.iter().take(8).flat_map(|&record| self.classes(record));
        let class = classes.min_by_key(|class| (usize::MAX - counts[class], is_generated(class)));
        // Stripes divide the records evenly between two classes, and so name none of them.
        let is_stripe = |class: &str| ["odd", "even", "alt", "row1", "row2"].iter().any(|it| class.ends_with(it));
        let class = class.filter(|class| counts[class] >= LEAST_RECORDS && !is_stripe(class));
        let class = class.filter(|class| counts[class] * 3 >= records.len() - 1);
        records.retain(|&record| class.is_none_or(|class| self.classes(record).any(|own| own == class)));

        let sum = |measure: &dyn Fn(NodeId) -> usize| records.iter().map(|&record| measure(record)).sum::<usize>();
        let text = |record| self.transcript().of(record).len();
        let (count, elements) = (records.len(), sum(&|record| self.index().size(record)));
        if count < LEAST_RECORDS || elements > MOST_ELEMENTS * count || sum(&text) > MOST_TEXT * count {
            return None;
        }
        // The parts of a layout have nothing in common but their name.
        let middle = self.build_of(records[count / 2]);
        let alike = sum(&|record| usize::from(self.build_of(record)[0] == middle[0]));
        let is_layout = matches!(self.tag(records[0]), "div" | "section")
            && alike * if class.is_some() { 9 } else { 3 } < count * 2;
        let weight = sum(&|record| text(record).min(WEIGHED_TEXT) * self.index().size(record).min(6));
        let is_content = sum(&|record| usize::from(in_content[record.index()])) * 2 > count;
        let is_menu = (is_peripheral || !is_content) && sum(&text) < 30 * count && elements < 4 * count;
        let discount = if is_peripheral { 6 } else { 2 - usize::from(is_content) };
        let weight = weight * count.min(WEIGHED_RECORDS) / count / discount;
        (!is_menu && !is_layout).then_some(Candidate { class, weight, records })
    }

    /// What the template of an element gives each of its instances: the name and class of its first parts.
    fn build_of(&self, record: NodeId) -> [(&'a str, Option<&'a str>); 2] {
        let mut firsts = std::iter::successors(Some(record), |&node| self.dom.child_elements(node).next()).skip(1);
        [(); 2].map(|()| firsts.next().map_or(("", None), |node| (self.tag(node), self.classes(node).next())))
    }

    /// The shortest selector that finds the records, others like them and little else, and what it finds.
    pub(super) fn root_of(&self, candidate: &Candidate, landmarks: &Landmarks) -> Option<(String, Vec<NodeId>)> {
        let Candidate { records, class, .. } = candidate;
        let css = |node, class: Option<&str>| Some(class.map_or(Mark::Tag, Mark::Class).css(self.plain_tag(node)?));
        let (own, parent) = (css(records[0], *class)?, self.dom.parent(records[0])?);
        let parent_class = self.classes(parent).next();
        let find = |root: String| {
            let mut found = self.roots(&Path::parse(&root).ok()?, &|| false);
            found.retain(|&record| !self.transcript().of(record).is_empty());
            Some((root, found))
        };
        // A page often spreads one kind of record over several sections.
        let builds: FxHashSet<_> = records.iter().map(|&record| self.build_of(record)).collect();
        let is_alike = |&other: &NodeId| {
            builds.contains(&self.build_of(other)) && landmarks.role_at(other) == landmarks.role_at(records[0])
        };
        let is_row = self.tag(records[0]) == "tr";
        let is_whole = |(_, found): &(String, Vec<NodeId>)| {
            found == records || class.is_some() && !is_row && found.len() > records.len() && found.iter().all(is_alike)
        };
        let plain = || (class.is_some() || own == "article").then(|| find(own.clone()))?;
        let by_parent = || find(format!("{} > {own}", css(parent, Some(parent_class?))?));
        let within = || match self.dom.parent(*records.last()?) == Some(parent) {
            true => Some(self.selector(parent)),
            false => {
                let above = self.dom.parent(parent).filter(|&above| self.dom.is_element(above))?;
                Some(format!("{} > {}", self.selector(above), css(parent, parent_class)?))
            }
        };
        let nested = || find(format!("{} > {own}", within()?)).filter(|(_, found)| !is_row || found == records);
        let without_headers = || find(format!("{} > {own}:has(> td)", within()?));
        let found = plain().filter(is_whole).or_else(|| by_parent().filter(is_whole));
        found.or_else(nested).or_else(without_headers).filter(|(_, found)| found.len() >= LEAST_RECORDS)
    }
}
