//! Finds a page's main content in three linear steps: the [`outline`] and its [`zones`] are the features of each
//! block, [`score`] says what each is worth, and [`select`] chooses the region to read and what to leave out of it.

mod hints;
mod outline;
mod score;
mod select;
mod zones;

use gleaner_dom::NodeId;

use crate::view::View;

/// What `article` mode reads.
pub struct MainContent {
    /// The element that holds it.
    pub root: NodeId,
    /// By node: whether it is left out, with all that is under it.
    pub left_out: Vec<bool>,
    /// Whether no region stood out, so that more was kept.
    pub is_doubtful: bool,
}

pub fn main_content(view: View, headline: Option<NodeId>) -> MainContent {
    let outline = outline::Outline::of(view, headline);
    let scores = score::score(&outline, &zones::zones(&outline));
    select::select(&outline, &scores, view.dom.node_count())
}
