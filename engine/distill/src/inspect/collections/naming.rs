//! Says what each shared value is, and picks the few that make the best record.

use std::cmp::Reverse;

use gleaner_dom::{NodeId, Tree};

use super::CollectionField;
use super::fields::{Trial, samples};
use crate::inspect::Inspector;
use crate::inspect::selectors::is_identifier;

const MOST_FIELDS: usize = 6;
const MOST_COLUMNS: usize = 10;

/// The words of a link are a title from this length on, and text is a record's body from that one on.
const SHORTEST_TITLE: usize = 16;
const SHORTEST_BODY: usize = 60;

/// What a value is, by one word of a class.
pub fn meaning(class: &str) -> Option<&'static str> {
    const OWN_NAMES: &str = "price title name author date rating score description summary excerpt category location company brand status \
         count comments tag sku stock votes";
    let by_word = |word: &str| match &*word.to_ascii_lowercase() {
        "headline" | "heading" => Some("title"),
        "time" | "published" | "timestamp" => Some("date"),
        "byline" | "user" | "username" | "writer" => Some("author"),
        "desc" | "snippet" => Some("description"),
        word => OWN_NAMES.split(' ').find(|known| *known == word),
    };
    // In `company-name`, the first word says more.
    class.rsplit(['-', '_']).filter_map(by_word).min_by_key(|name| *name == "name")
}

pub fn is_price(text: &str) -> bool {
    text.len() <= 24 && text.contains(['$', '€', '£', '¥', '₹']) && text.contains(|it: char| it.is_ascii_digit())
}

impl Inspector<'_> {
    /// The fields, and in what percentage of the samples they are found on average.
    pub(super) fn common_fields(&self, records: &[NodeId]) -> (Vec<CollectionField>, usize) {
        let samples = samples(records);
        let mut trials = self.shared_values(&samples);
        self.keep_main_link(&mut trials, &samples);
        let mut named: Vec<(String, Trial)> =
            trials.into_iter().map(|it| (self.field_name(&it, &samples), it)).collect();
        if self.tag(records[0]) == "tr" && named.iter().filter(|(_, trial)| self.is_column(trial)).count() > 1 {
            named.retain(|(name, trial)| self.is_column(trial) || matches!(&**name, "link" | "title" | "price"));
            named.truncate(MOST_COLUMNS);
        } else {
            named = most_telling(named);
        }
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

    /// Of a record's links, keeps the one that leads where its title does, or else where its longest words do.
    fn keep_main_link(&self, trials: &mut Vec<Trial>, samples: &[NodeId]) {
        let is_heading = |node| self.view.heading_level(node).is_some();
        let prominence = |link| {
            let is_title = self.dom.lineage(link).take(3).any(is_heading) || self.view.glance(link).any(is_heading);
            self.transcript().of(link).len().min(100) + if is_title { 200 } else { 1 }
        };
        let merit_in = |(value, &record): (&Option<(NodeId, String)>, &NodeId)| {
            let (_, href) = value.as_ref()?;
            self.view.page.subtree(record).filter(|&it| self.attribute(it, "href") == href).map(prominence).max()
        };
        let is_link = |trial: &Trial| trial.proposal.attribute == Some("href");
        let merit = |trial: &&Trial| Reverse(trial.values.iter().zip(samples).filter_map(merit_in).sum::<usize>());
        let main = trials.iter().filter(|trial| is_link(trial)).min_by_key(merit).map(|trial| trial.proposal.clone());
        trials.retain(|trial| !is_link(trial) || Some(&trial.proposal) == main.as_ref());
    }

    fn is_column(&self, trial: &Trial) -> bool {
        trial.mostly(|(node, _)| matches!(self.tag(*node), "td" | "th"))
    }

    fn field_name(&self, trial: &Trial, samples: &[NodeId]) -> String {
        let Some(&(node, _)) = trial.found().nth(1).or(trial.found().next()) else { return String::new() };
        let near = || self.dom.lineage(node).take(2).take_while(|above| !samples.contains(above));
        let is_long = trial.mean_length() > 2 * SHORTEST_BODY;
        let fits = |name: &&str| match *name {
            "description" | "summary" | "excerpt" => true,
            "price" => trial.mostly(|(_, value)| value.starts_with(|it: char| !it.is_alphabetic()) || is_price(value)),
            _ => !is_long,
        };
        let by_class = || near().flat_map(|node| self.classes(node)).filter_map(meaning).find(fits);
        let property = Some(self.attribute(node, "itemprop")).filter(|name| is_identifier(name) && *name != "url");
        let name = match (trial.proposal.attribute, self.column_name(node)) {
            (Some("href"), _) => "link",
            (Some("datetime"), _) => "date",
            (Some(_), _) => "image",
            (None, Some(column)) => return column,
            _ if trial.mostly(|(_, value)| is_price(value)) => "price",
            _ if near().any(|node| self.view.heading_level(node).is_some()) => "title",
            _ => property.or_else(by_class).unwrap_or(match self.tag(node) {
                "time" => "date",
                "summary" | "dt" => "title",
                _ if self.tag(node) == "a" || near().any(|above| self.tag(above) == "a") => "label",
                _ => "text",
            }),
        };
        name.to_owned()
    }

    /// The header above a cell, as a name.
    fn column_name(&self, cell: NodeId) -> Option<String> {
        let row = self.dom.parent(cell).filter(|&row| self.tag(row) == "tr")?;
        let column = self.dom.child_elements(row).position(|other| other == cell)?;
        let table = self.dom.ancestors(row).take(2).find(|&above| self.tag(above) == "table")?;
        let first_row = self.view.glance(table).find(|&node| self.tag(node) == "tr")?;
        let is_wide = |cell| !matches!(self.attribute(cell, "colspan"), "" | "1");
        let is_aligned = !self.dom.child_elements(first_row).take(column).any(is_wide);
        let header = self.dom.child_elements(first_row).nth(column).filter(|&it| is_aligned && self.tag(it) == "th")?;
        let text = self.text(header, 30).to_lowercase();
        let words: Vec<&str> = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Some(words.join("_")).filter(|name| !name.is_empty())
    }
}

/// A title, a link, a price and a body come before the rest, and one value of each kind before a second.
fn most_telling(mut named: Vec<(String, Trial)>) -> Vec<(String, Trial)> {
    // Of values that have no better name, the longest says most.
    named.sort_by_key(|(name, trial)| {
        Reverse(if matches!(&**name, "text" | "label") { trial.mean_length() } else { 0 })
    });
    let has_title = named.iter().any(|(name, _)| matches!(&**name, "title" | "name"));
    let is_title = |(name, trial): &&mut (String, Trial)| name == "label" && trial.mean_length() >= SHORTEST_TITLE;
    if let Some((name, _)) = named.iter_mut().find(is_title).filter(|_| !has_title) {
        *name = "title".to_owned();
    }
    let mut ranked: Vec<((usize, usize), (String, Trial))> = Vec::new();
    for (name, trial) in named {
        let namesakes = ranked.iter().filter(|(_, (other, _))| *other == name).count();
        let (importance, most) = match &*name {
            "title" | "name" => (0, 2),
            "link" | "price" => (1, 2),
            "text" | "description" | "summary" | "excerpt" if trial.mean_length() >= SHORTEST_BODY => (2, 2),
            "text" => (5, 3),
            "image" | "label" => (4, 1),
            _ => (3, 1),
        };
        if namesakes < most && !ranked.iter().any(|(_, (other, first))| *other == name && first.overlaps(&trial)) {
            ranked.push(((namesakes, importance), (name, trial)));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(MOST_FIELDS).map(|(_, field)| field).collect()
}
