//! Proposes the fields that records share, and keeps those that a sample bears out.

use gleaner_dom::select::Path;
use gleaner_dom::{NodeId, Tree, local_name};
use rustc_hash::FxHashSet;

use super::CollectionField;
use crate::inspect::selectors::{Mark, is_generated, is_identifier};
use crate::inspect::{Inspector, Probe};

const SAMPLES: usize = 8;
const MOST_NODES: usize = 400;
const MOST_PROPOSALS: usize = 64;
const MOST_FIELDS: usize = 6;
const MOST_COLUMNS: usize = 10;

/// Words in a class that say what a value is.
const MEANINGS: [&str; 24] = [
    "price",
    "title",
    "name",
    "author",
    "date",
    "time",
    "rating",
    "score",
    "description",
    "summary",
    "excerpt",
    "category",
    "location",
    "company",
    "brand",
    "status",
    "count",
    "comments",
    "tag",
    "sku",
    "stock",
    "user",
    "votes",
    "label",
];

#[derive(Clone, PartialEq, Eq, Hash)]
struct Proposal {
    selector: String,
    attribute: Option<&'static str>,
}

/// A proposal, and what it takes from each sample.
struct Trial {
    proposal: Proposal,
    values: Vec<Option<(NodeId, String)>>,
}

impl Inspector<'_> {
    /// The fields, and in what percentage of the samples they are found on average.
    pub(super) fn common_fields(&self, records: &[NodeId]) -> (Vec<CollectionField>, usize) {
        let samples: Vec<NodeId> = records.iter().step_by(records.len().div_ceil(SAMPLES)).copied().collect();
        let mut seen = FxHashSet::default();
        let proposals = samples.iter().take(3).flat_map(|&record| self.proposals(record));
        let proposals = proposals.filter(|proposal| seen.insert(proposal.clone())).take(MOST_PROPOSALS);
        let mut trials: Vec<Trial> = proposals.filter_map(|proposal| self.try_out(proposal, &samples)).collect();
        // Of two selectors for one element, the one that more records answer to comes first.
        trials.sort_by_key(|trial| samples.len() - trial.found().count());
        let mut kept: Vec<Trial> = Vec::new();
        for trial in trials {
            if !kept.iter().any(|earlier| self.repeats(&trial, earlier)) {
                kept.push(trial);
            }
        }
        let mut named: Vec<(String, Trial)> = kept.into_iter().map(|trial| (self.field_name(&trial), trial)).collect();
        let is_table = self.tag(records[0]) == "tr";
        if !is_table {
            let mut earlier = FxHashSet::default();
            named.sort_by_cached_key(|(name, _)| (!earlier.insert(name.clone()), importance(name)));
        }
        named.truncate(if is_table { MOST_COLUMNS } else { MOST_FIELDS });
        let found: usize = named.iter().map(|(_, trial)| trial.found().count()).sum();
        let likeness = 100 * found / (named.len() * samples.len()).max(1);

        let mut fields: Vec<CollectionField> = Vec::new();
        for (base, Trial { proposal, .. }) in named {
            let mut names = std::iter::once(base.clone()).chain((2..).map(|number| format!("{base}_{number}")));
            let name = names.find(|name| fields.iter().all(|field| field.name != *name)).unwrap_or_default();
            fields.push(CollectionField { name, selector: proposal.selector, attr: proposal.attribute });
        }
        (fields, likeness)
    }

    /// For each value in the record, the selectors that might find it, the most telling first.
    fn proposals(&self, record: NodeId) -> Vec<Proposal> {
        let (mut proposals, mut seen) = (Vec::new(), FxHashSet::default());
        let nodes = self.view.page.subtree(record).take(MOST_NODES);
        for node in nodes.filter(|&node| self.plain_tag(node).is_some() && self.shows(node)) {
            let mut selectors = self.relative_selectors(record, node);
            let is_text = self.holds_value(node);
            let attribute = match self.tag(node) {
                "a" => Some("href"),
                "img" if self.attribute(node, "data-src").is_empty() => Some("src"),
                "img" => Some("data-src"),
                "time" => Some("datetime"),
                _ => None,
            };
            // A selector takes its first match, so a later element needs another.
            selectors.retain(|selector| seen.insert(selector.clone()));
            for attribute in is_text.then_some(None).into_iter().chain(attribute.map(Some)) {
                proposals.extend(selectors.iter().take(2).map(|it| Proposal { selector: it.clone(), attribute }));
            }
        }
        proposals
    }

    fn holds_value(&self, node: NodeId) -> bool {
        let has_words = |child| self.dom.text(child).is_some() && !self.transcript().of(child).is_empty();
        let is_whole = self.view.heading_level(node).is_some()
            || matches!(self.tag(node), "td" | "th") && self.index().size(node) <= 6;
        self.tag(node) != "button" && (is_whole || self.view.page.children(node).any(has_words))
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
            .chain(classes.into_iter().take(1).map(Mark::Class))
            .chain([Mark::Tag]);
        let mut selectors: Vec<String> = marks.map(|mark| mark.css(tag)).collect();
        if let Some(parent) = self.dom.parent(node).filter(|&parent| parent != record) {
            let (class, outer) = (self.classes(parent).next(), self.plain_tag(parent));
            let outer = outer.map(|outer| class.map_or(Mark::Tag, Mark::Class).css(outer));
            selectors.extend(outer.map(|outer| format!("{outer} > {tag}")));
        }
        if let Some(depth) = self.dom.lineage(node).take(4).position(|above| above == record) {
            let mut steps: Vec<String> = self.dom.lineage(node).take(depth).map(|step| self.position(step)).collect();
            steps.reverse();
            selectors.push(format!(":scope > {}", steps.join(" > ")));
        }
        selectors
    }

    /// Keeps a proposal that most samples answer to, and not all with the same value.
    fn try_out(&self, proposal: Proposal, samples: &[NodeId]) -> Option<Trial> {
        let probe = Probe {
            path: Some(Path::parse(&proposal.selector).ok()?),
            attribute: proposal.attribute.map(str::to_owned),
        };
        let values = samples.iter().map(|&record| self.take(record, &probe, &|| false)).collect();
        let trial = Trial { proposal, values };
        let (first_node, first) = trial.found().next()?;
        let is_data = matches!(self.tag(*first_node), "td" | "th") || is_price(first);
        let varies = is_data || trial.found().any(|(_, value)| value != first);
        let is_common = trial.found().count() * 5 >= samples.len() * 3;
        (is_common && varies && !first.starts_with("data:")).then_some(trial)
    }

    /// Whether `trial` mostly takes what `earlier` does, or a part of its text.
    fn repeats(&self, trial: &Trial, earlier: &Trial) -> bool {
        let is_text = trial.proposal.attribute.is_none() && earlier.proposal.attribute.is_none();
        let pairs =
            trial.values.iter().zip(&earlier.values).filter_map(|(own, other)| own.as_ref().zip(other.as_ref()));
        let repeated = pairs.filter(|((node, value), (other, other_value))| {
            let is_inside = || self.view.page.ancestors(*node).take(8).any(|above| above == *other);
            value == other_value || is_text && earlier.proposal.selector != ":scope" && is_inside() && !is_price(value)
        });
        repeated.count() * 3 > trial.found().count() * 2
    }

    fn field_name(&self, trial: &Trial) -> String {
        let Some(&(node, ref value)) = trial.found().next() else { return String::new() };
        let near = || self.dom.lineage(node).take(2);
        let by_class = || near().flat_map(|node| self.classes(node)).find_map(meaning);
        let property = Some(self.attribute(node, "itemprop")).filter(|name| is_identifier(name));
        let name = match (trial.proposal.attribute, self.column_name(node)) {
            (Some("href"), _) => "link",
            (Some("datetime"), _) => "datetime",
            (Some(_), _) => "image",
            (None, Some(column)) => return column,
            _ if is_price(value) => "price",
            _ if near().any(|node| self.view.heading_level(node).is_some()) => "title",
            _ => property.or_else(by_class).unwrap_or(match self.tag(node) {
                "time" => "date",
                "a" => "label",
                _ => "text",
            }),
        };
        name.to_owned()
    }

    /// The header above a cell, as a name.
    fn column_name(&self, cell: NodeId) -> Option<String> {
        let row = self.dom.parent(cell).filter(|&row| self.dom.is(row, &local_name!("tr")))?;
        let column = self.dom.child_elements(row).position(|other| other == cell)?;
        let table = self.dom.ancestors(row).take(2).find(|&above| self.tag(above) == "table")?;
        let first_row = self.view.glance(table).find(|&node| self.tag(node) == "tr")?;
        let header = self.dom.child_elements(first_row).nth(column).filter(|&header| self.tag(header) == "th")?;
        let text = self.text(header, 30).to_lowercase();
        let words: Vec<&str> = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Some(words.join("_")).filter(|name| !name.is_empty())
    }
}

impl Trial {
    fn found(&self) -> impl Iterator<Item = &(NodeId, String)> {
        self.values.iter().flatten()
    }
}

fn meaning(class: &str) -> Option<&'static str> {
    class.rsplit(['-', '_']).find_map(|word| MEANINGS.into_iter().find(|known| known.eq_ignore_ascii_case(word)))
}

fn is_price(text: &str) -> bool {
    text.len() <= 24 && text.contains(['$', '€', '£', '¥', '₹']) && text.contains(|it: char| it.is_ascii_digit())
}

/// Lower is kept first.
fn importance(name: &str) -> usize {
    match name {
        "title" | "name" => 0,
        "link" | "price" => 1,
        "image" | "text" | "label" | "datetime" => 3,
        _ => 2,
    }
}
