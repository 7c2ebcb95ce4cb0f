//! Finds a page's main content in linear steps. The [`outline`] splits it into blocks, the [`model`] scores each by
//! its [`features`] and again by the scores around it, and a [`choice`] is made that keeps things whole.

mod choice;
mod claims;
mod features;
mod hints;
mod layout;
mod model;
mod outline;
mod protect;
mod rules;
mod tally;
pub mod training;
mod words;

use gleaner_dom::{NodeId, Tree};

use self::choice::{Choice, choose};
use self::model::LANES;
pub use self::model::Model;
use self::outline::Outline;
use crate::view::View;

/// What `article` mode reads.
pub struct MainContent {
    /// The element that holds it.
    pub root: NodeId,
    /// By node: whether it is left out, with all that is under it.
    pub left_out: Vec<bool>,
    /// Whether the model is unsure, so that more was kept.
    pub is_doubtful: bool,
}

pub fn main_content(view: View, headline: Option<NodeId>) -> MainContent {
    main_content_by(&Model::BUILT_IN, view, headline)
}

pub fn main_content_by(model: &Model, view: View, headline: Option<NodeId>) -> MainContent {
    let outline = Outline::of(view, headline);
    let mut features = features::features(&outline, |word| model.leaning(word));
    let mut odds = vec![[0.0; LANES]; features.batches.len()];
    features.batches.iter().zip(&mut odds).for_each(|(batch, odds)| model.first.add(batch, odds));
    features::add_context(&outline, &mut features, &odds.as_flattened()[..outline.blocks.len()]);
    features.batches.iter().zip(&mut odds).for_each(|(batch, odds)| model.second.add(batch, odds));
    MainContent::of(view, &outline, &choose(&outline, &features, odds.as_flattened()))
}

impl MainContent {
    /// Turns a choice of regions into one of nodes.
    fn of(view: View, outline: &Outline, choice: &Choice) -> MainContent {
        let (regions, kept) = (&outline.regions, &choice.kept);
        let mut holds_kept = kept.to_vec();
        // By node: whether it is kept only as the way to a region that is.
        let mut leads_on = vec![false; view.dom.node_count()];
        let mut ways = Vec::new();
        for (index, region) in regions.iter().enumerate().skip(1).rev() {
            holds_kept[region.parent] |= holds_kept[index];
            if holds_kept[index] && !kept[region.parent] {
                leads_on[region.node.index()] = true;
                for node in view.page.ancestors(region.node) {
                    if std::mem::replace(&mut leads_on[node.index()], true) {
                        break;
                    }
                    ways.push(node);
                    if node == regions[region.parent].node {
                        break;
                    }
                }
            }
        }
        let mut left_out = vec![false; view.dom.node_count()];
        for child in ways.into_iter().flat_map(|way| view.page.children(way)) {
            left_out[child.index()] = !leads_on[child.index()];
        }
        for (region, holds_kept) in regions.iter().zip(&holds_kept) {
            left_out[region.node.index()] = !holds_kept;
        }
        let mut root = 0;
        while !kept[root] {
            let mut inner = outline.children(root).filter(|&child| holds_kept[child]);
            let (Some(only), None) = (inner.next(), inner.next()) else { break };
            root = only;
        }
        MainContent { root: regions[root].node, left_out, is_doubtful: choice.is_doubtful }
    }
}

fn likelihood(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds).exp())
}
