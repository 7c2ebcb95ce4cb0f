//! The cascade, for the properties that decide what is visible. There is no layout.
//!
//! `css` reads sheets, and `cascade` finds the values that they give an element. `survey` walks the page once and
//! notes what each node's own style does to it. `reveal` adds those notes up, and opens what a person could open.

mod cascade;
mod computed;
mod css;
mod live;
mod reveal;
mod survey;

use std::collections::HashMap;
use std::sync::Arc;

use cascade::{Cascade, Library, Scopes};
pub use cascade::{linked_urls, linked_urls_of};
pub use computed::{Case, Computed, Display, Hidden, Own, Visibility, WhiteSpace};
pub(crate) use css::opaque_hex;
pub use css::{
    DeclarationText, Declarations, Sheet, Viewport, longhand_names, media_matches, split_body, split_declarations,
    split_rules, supports, transform_matrix,
};
pub use live::{BoxSize, Live, MotionChange, Run};
pub(crate) use survey::{Noscript, letters};
use url::Url;

use crate::select::Budget;
use crate::{Composed, Dom, NodeId};

/// The linked and imported sheets that could be fetched, by the address that was asked for.
pub type LinkedSheets = HashMap<Url, Arc<Sheet>>;

/// The [imposed](Sheet::imposed) sheets of a page. They come before its own.
#[derive(Clone, Default)]
pub struct Imposed {
    /// For the tab's document.
    pub top: Vec<Arc<Sheet>>,
    /// For the document of each frame.
    pub framed: Vec<Arc<Sheet>>,
}

/// How every node of a page is shown.
#[derive(Clone)]
pub(crate) struct Styles {
    by_node: Vec<Computed>,
    /// The [`letters`] of all text that is visible or openable.
    pub shown_letters: usize,
    /// Whether some nodes are [`Hidden::Undecided`].
    pub is_cut: bool,
}

impl Styles {
    #[inline]
    pub fn of(&self, node: NodeId) -> Computed {
        self.by_node[node.index()]
    }
}

/// What imposed sheets remove is taken out of `composed`.
pub(crate) fn compute(
    dom: &Dom,
    composed: &mut Composed,
    base_url: &Url,
    (sheets, imposed): (&LinkedSheets, &Imposed),
    noscript: Noscript,
    should_stop: &dyn Fn() -> bool,
) -> Styles {
    let budget = Budget::for_tree(dom, should_stop);
    let scopes = Scopes::new(dom, Dom::DOCUMENT, base_url, sheets, imposed, &mut Library::default(), &budget);
    let cascade = Cascade::new(dom, Some(composed), &scopes, budget);
    let survey = survey::of(dom, composed, cascade, noscript);
    composed.prune(&survey.removed);
    reveal::styles(dom, composed, survey)
}
