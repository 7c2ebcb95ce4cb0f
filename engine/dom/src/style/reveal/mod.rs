//! Adds the survey's notes up into what each node shows, and opens what a person could open.

mod controls;
mod patterns;

pub use controls::is_telling;

use super::survey::{Closed, Note, Survey};
use super::{Computed, Hidden, Own, Styles, Visibility};
use crate::{Composed, Dom, Edge, NodeId, Tree};

/// A panel may hold the control of another, and so on, this deep.
const MOST_ROUNDS: usize = 6;

pub fn styles(dom: &Dom, composed: &Composed, survey: Survey) -> Styles {
    let own = Own { concealment: Some(Hidden::NotRendered), is_visible: None };
    let outside =
        Computed { visibility: Visibility::Hidden(Hidden::NotRendered), is_blank: true, own, ..Computed::default() };
    let styles = Styles { by_node: vec![outside; dom.node_count()], shown_letters: 0, is_cut: survey.is_cut };
    let mut view = View { dom, composed, survey, styles };
    // Nobody serves a page that is never shown: a script lifts this once fonts or an experiment have loaded.
    let roots = [dom.document_element(Dom::DOCUMENT), dom.body(Dom::DOCUMENT)];
    for root in roots.into_iter().flatten() {
        view.open(root);
        let note = &mut view.survey.notes[root.index()];
        note.own = Own { concealment: note.concealment, is_visible: note.is_visible };
    }
    for element in view.read_out_by_twins() {
        view.survey.notes[element.index()].is_aria_hidden = false;
    }
    view.add_up();
    for _ in 0..MOST_ROUNDS {
        let notes = &view.survey.notes;
        view.survey.closed.retain(|closed| notes[closed.element.index()].is_closed());
        if view.survey.closed.is_empty() {
            break;
        }
        let mut openable = view.pointed_at();
        openable.extend(view.behind_modal());
        openable.extend(view.slides());
        openable.extend(view.folded_sections());
        openable.extend(view.closed().filter(|&element| view.is_formula_source(element)));
        if openable.is_empty() {
            openable.extend(view.cloaked_root());
        }
        if openable.is_empty() {
            break;
        }
        openable.into_iter().for_each(|element| view.open(element));
        view.add_up();
    }
    view.styles
}

/// The page as it is known so far.
struct View<'a> {
    dom: &'a Dom,
    composed: &'a Composed,
    survey: Survey,
    styles: Styles,
}

/// What an open node passes down.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// No descendant can undo this.
    visibility: Visibility,
    /// `visibility: hidden`, which one can.
    is_invisible: bool,
    has_backdrop: bool,
}

impl View<'_> {
    fn note(&self, node: NodeId) -> &Note {
        &self.survey.notes[node.index()]
    }

    fn is_shown(&self, node: NodeId) -> bool {
        self.styles.of(node).is_shown()
    }

    fn closed(&self) -> impl Iterator<Item = NodeId> {
        self.survey.closed.iter().map(|&Closed { element, .. }| element)
    }

    /// Lifts the element's own reasons to be hidden. Those of its ancestors and descendants stand.
    fn open(&mut self, element: NodeId) {
        let note = &mut self.survey.notes[element.index()];
        if note.is_closed() && !matches!(note.concealment, Some(Hidden::NotRendered | Hidden::Undecided)) {
            let is_visible = note.is_visible.filter(|&is_visible| is_visible);
            *note = Note {
                concealment: None,
                is_aria_hidden: false,
                is_visible,
                is_openable: true,
                is_opened: true,
                ..*note
            };
        }
    }

    fn add_up(&mut self) {
        let Styles { by_node, shown_letters, .. } = &mut self.styles;
        *shown_letters = 0;
        let mut open = vec![Inherited::default()];
        for edge in self.composed.walk(Dom::DOCUMENT) {
            match edge {
                Edge::Open(node) => {
                    let note = &self.survey.notes[node.index()];
                    let own = open.last().copied().unwrap_or_default().with(note, self.survey.has_paint);
                    let visibility = match own.visibility {
                        Visibility::Hidden(_) => own.visibility,
                        _ if own.is_invisible => Visibility::Hidden(Hidden::Visibility),
                        _ if note.is_camouflaged && !own.has_backdrop => Visibility::Hidden(Hidden::Color),
                        shown => shown,
                    };
                    let is_blank = matches!(visibility, Visibility::Hidden(_));
                    by_node[node.index()] = Computed {
                        visibility,
                        is_blank,
                        display: note.display,
                        white_space: note.white_space,
                        case: note.case,
                        own: note.own,
                    };
                    if !is_blank && self.composed.first_child(node).is_none() {
                        *shown_letters += note.letters as usize;
                    }
                    open.push(own);
                }
                Edge::Close(node) => {
                    open.pop();
                    if let Some(parent) = self.composed.parent(node) {
                        by_node[parent.index()].is_blank &= by_node[node.index()].is_blank;
                    }
                }
            }
        }
    }
}

impl Inherited {
    #[inline]
    fn with(self, note: &Note, has_paint: bool) -> Inherited {
        let visibility = match (self.visibility, note.concealment) {
            (Visibility::Hidden(_), _) => self.visibility,
            (_, Some(reason)) => Visibility::Hidden(reason),
            _ if note.is_aria_hidden => Visibility::Hidden(Hidden::Aria),
            _ if note.is_openable => Visibility::Openable,
            _ => self.visibility,
        };
        let lies_on_other = self.has_backdrop || note.may_overlap && has_paint;
        Inherited {
            visibility,
            is_invisible: note.is_visible.map_or(self.is_invisible, |is_visible| !is_visible),
            has_backdrop: note.has_backdrop || lies_on_other && !note.is_opaque,
        }
    }
}
