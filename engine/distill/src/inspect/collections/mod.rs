//! Finds the records that repeat on a page: products, results, posts, rows.
//!
//! Siblings of one kind are [`candidates`]. The weightiest few get a root selector and [`fields`], which are tried with the
//! code that `extract` runs, so a collection gives what it promises. [`naming`] picks the fields worth telling.

mod candidates;
mod fields;
mod naming;

use gleaner_dom::{NodeId, Tree};
use serde::Serialize;

use super::Inspector;
use super::summary::Landmarks;
use crate::extract;
use crate::title::Title;

const MOST_CANDIDATES: usize = 10;
const MOST_COLLECTIONS: usize = 3;

/// A collection with less than this share of the best one's merit is not worth its tokens.
const LEAST_SHARE: usize = 8;
/// What fields add to a weight at best: four of them, three of which are key, in 100% of the records.
const BEST_FIELDS: usize = (4 + 3) * 100;

/// The percentage of records that must have a field, on average.
const LEAST_LIKENESS: usize = 75;

/// Repeating records, in the terms that `extract` takes.
#[derive(Debug, Serialize)]
pub struct Collection {
    /// The selector of the records.
    pub root: String,
    /// How many there are.
    pub count: usize,
    /// The role of the landmark that they are in.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub region: &'static str,
    /// What they have in common.
    pub fields: Vec<CollectionField>,
}

/// One value of each record.
#[derive(Debug, Serialize)]
pub struct CollectionField {
    /// A name for it.
    pub name: String,
    /// Its selector, under the record.
    pub selector: String,
    /// The attribute that holds it, if it is not text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attr: Option<&'static str>,
}

impl Inspector<'_> {
    /// The root selectors of the page's collections.
    pub fn collection_roots(&self) -> Vec<String> {
        let in_content = self.marks_of(&extract::main_content(self.view, Title::of(self.view).headline));
        self.collections(&self.landmarks(), &in_content).into_iter().map(|collection| collection.root).collect()
    }

    /// The likeliest first. `in_content` says by node whether it is in the main content.
    pub(super) fn collections(&self, landmarks: &Landmarks, in_content: &[bool]) -> Vec<Collection> {
        let mut found: Vec<(usize, Vec<NodeId>, Collection)> = Vec::new();
        for candidate in self.candidates(landmarks, in_content).iter().take(MOST_CANDIDATES) {
            // Trying fields is most of a summary's cost, so what cannot be listed is not tried.
            let at_best = candidate.weight * BEST_FIELDS;
            let is_beaten = found.iter().any(|(merit, records, _)| {
                let is_inside = || self.dom.lineage(candidate.first()).any(|above| records.contains(&above));
                at_best < merit / LEAST_SHARE || at_best <= *merit && is_inside()
            });
            if is_beaten {
                continue;
            }
            let Some((root, records)) = self.root_of(candidate, landmarks) else { continue };
            if found.iter().any(|(_, earlier, _)| *earlier == records) {
                continue;
            }
            let (fields, likeness) = self.common_fields(&records);
            // The items of a list in running text have parts too, but nothing names them and they come and go.
            let is_unnamed = |field: &CollectionField| field.name.starts_with("text") && !field.selector.contains('.');
            let is_prose = self.tag(records[0]) != "tr" && fields.iter().all(is_unnamed);
            if fields.len() >= 2 && likeness >= if is_prose { 100 } else { LEAST_LIKENESS } {
                let region = landmarks.role_at(records[0]);
                let is_key = |field: &&CollectionField| matches!(&*field.name, "title" | "link" | "price");
                let merit =
                    candidate.weight * (fields.len().min(4) + fields.iter().filter(is_key).take(3).count()) * likeness;
                found.push((merit, records.clone(), Collection { root, count: records.len(), region, fields }));
            }
        }
        found.sort_by_key(|(merit, ..)| usize::MAX - merit);
        let least_merit = found.first().map_or(0, |(merit, ..)| merit / LEAST_SHARE);
        let (mut is_taken, mut collections) = (vec![false; self.dom.node_count()], Vec::new());
        for (_, records, collection) in found.into_iter().filter(|(merit, ..)| *merit >= least_merit) {
            let nodes = || records.iter().flat_map(|&record| self.dom.subtree(record));
            if collections.len() < MOST_COLLECTIONS && !nodes().any(|node| is_taken[node.index()]) {
                nodes().for_each(|node| is_taken[node.index()] = true);
                collections.push(collection);
            }
        }
        collections
    }
}
