//! One walk of the composed tree, which notes what each node's own style does to it.

mod element;
mod entrance;
mod geometry;
mod ink;

use html5ever::{QualName, local_name, ns};
use ink::{Contrast, Ink, Paint};

use super::cascade::{Cascade, defaults};
use super::{Case, Display, Hidden, Own, WhiteSpace};
use crate::{Composed, Dom, Edge, NodeId, Tree};

/// Whether `<noscript>` is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Noscript {
    Hidden,
    Shown,
}

pub struct Survey {
    /// By node.
    pub notes: Vec<Note>,
    /// The elements that hide themselves, and might be opened.
    pub closed: Vec<Closed>,
    /// Elements with an attribute that may point at another, each with the root of its tree.
    pub controls: Vec<(NodeId, NodeId)>,
    /// The elements that a filter takes off the page.
    pub removed: Vec<NodeId>,
    /// Whether any box is painted, which one that overlaps others might lie on.
    pub has_paint: bool,
    pub is_cut: bool,
}

/// What a node's own style does to it.
#[derive(Clone, Copy)]
pub struct Note {
    /// What hides the node and all under it.
    pub concealment: Option<Hidden>,
    pub is_aria_hidden: bool,
    /// `visibility`, where it is not inherited.
    pub is_visible: Option<bool>,
    /// It is folded away or about to appear.
    pub is_openable: bool,
    /// It was closed, and a person could open it.
    pub is_opened: bool,
    /// For text: it has the colour of its ancestors' background.
    pub is_camouflaged: bool,
    /// It has an opaque background of its own.
    pub is_opaque: bool,
    /// A painted box that is no ancestor may lie behind its content.
    pub has_backdrop: bool,
    /// It may lie on any box.
    pub may_overlap: bool,
    pub display: Display,
    pub white_space: WhiteSpace,
    pub case: Case,
    /// Opening the node leaves this as it is.
    pub own: Own,
    /// The [`letters`] at or under it, hidden or not.
    pub letters: u32,
}

#[derive(Clone, Copy)]
pub struct Closed {
    pub element: NodeId,
    pub root: NodeId,
}

impl Note {
    const fn concealed(concealment: Option<Hidden>) -> Note {
        Note {
            concealment,
            is_aria_hidden: false,
            is_visible: None,
            is_openable: false,
            is_opened: false,
            is_camouflaged: false,
            is_opaque: false,
            has_backdrop: false,
            may_overlap: false,
            display: Display::Inline,
            white_space: WhiteSpace::Collapse,
            case: Case::Written,
            own: Own { concealment, is_visible: None },
            letters: 0,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.concealment.is_some() || self.is_aria_hidden || self.is_visible == Some(false)
    }
}

/// The measure of text: its bytes, but for white space.
pub fn letters(text: &str) -> usize {
    text.bytes().filter(|&byte| byte > b' ').count()
}

pub fn of<'a>(dom: &'a Dom, composed: &'a Composed, cascade: Cascade<'a>, noscript: Noscript) -> Survey {
    let mut notes = vec![Note::concealed(Some(Hidden::Undecided)); dom.node_count()];
    notes[Dom::DOCUMENT.index()] = Note::concealed(None);
    let survey = Survey {
        notes,
        closed: Vec::new(),
        controls: Vec::new(),
        removed: Vec::new(),
        has_paint: false,
        is_cut: false,
    };
    let (outer, root_font_size) = (Vec::new(), Frame::DOCUMENT.font_size);
    let mut surveyor = Surveyor { dom, cascade, noscript, survey, frame: Frame::DOCUMENT, outer, root_font_size };
    let mut walk = composed.walk(Dom::DOCUMENT);
    walk.next();
    while let Some(edge) = walk.next() {
        match edge {
            Edge::Open(node) if !surveyor.open(node) => walk.skip_node(),
            Edge::Open(_) => {}
            Edge::Close(_) => surveyor.close(),
        }
    }
    surveyor.survey
}

struct Surveyor<'a> {
    dom: &'a Dom,
    cascade: Cascade<'a>,
    noscript: Noscript,
    survey: Survey,
    /// The innermost open node, and those around it.
    frame: Frame,
    outer: Vec<Frame>,
    root_font_size: f32,
}

/// What an open element passes down, and what it gathers from below.
#[derive(Clone, Copy)]
struct Frame {
    node: NodeId,
    holds: Holds,
    display: &'static str,
    white_space: WhiteSpace,
    case: Case,
    font_size: f32,
    opacity: f32,
    is_indented_away: bool,
    is_invisible: bool,
    ink: Ink,
    /// The nearest positioned element, which may be this one.
    positioned: Option<NodeId>,
    position: &'static str,
    is_in_scroller: bool,
    /// Whether its `::before` and `::after` have been looked at.
    is_backdrop_known: bool,
    paint: Paint,
}

/// Which children an element shows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    All,
    /// Not text, as in SVG outside `text`.
    Elements,
    /// They are for browsers that cannot show the element.
    Fallback,
    /// All but the first `summary` are folded away.
    Details {
        has_summary: bool,
    },
}

impl Frame {
    const DOCUMENT: Frame = Frame {
        node: Dom::DOCUMENT,
        holds: Holds::All,
        display: "block",
        white_space: WhiteSpace::Collapse,
        case: Case::Written,
        font_size: 16.0,
        opacity: 1.0,
        is_indented_away: false,
        is_invisible: false,
        ink: Ink::INITIAL,
        positioned: None,
        position: "static",
        is_in_scroller: false,
        is_backdrop_known: true,
        paint: Paint::Nothing,
    };
}

/// Letters of this size or less are specks.
const SPECK: f32 = 1.5;

impl Surveyor<'_> {
    /// Notes a node, and says whether the walk should go into it.
    fn open(&mut self, node: NodeId) -> bool {
        let dom = self.dom;
        if self.survey.is_cut {
            return false;
        }
        let mut is_folded = false;
        if let Holds::Details { has_summary } = &mut self.frame.holds {
            is_folded = *has_summary || !dom.is(node, &local_name!("summary"));
            *has_summary |= !is_folded;
        }
        let depth = self.outer.len();
        let mut note = match (dom.name(node), dom.text(node)) {
            _ if self.frame.holds == Holds::Fallback => Note::concealed(Some(Hidden::NotRendered)),
            (Some(name), _) if self.is_rendered(node, name) => self.enter(node, name),
            (None, Some(text)) if self.frame.holds != Holds::Elements => self.text(text),
            _ => Note::concealed(Some(Hidden::NotRendered)),
        };
        if self.cascade.budget().is_spent() {
            (note, self.survey.is_cut) = (Note::concealed(Some(Hidden::Undecided)), true);
        }
        note.is_openable |= is_folded;
        let concealment = is_folded.then_some(Hidden::Display).or(note.own.concealment).or(note.concealment);
        note.own = Own { concealment, is_visible: note.is_visible };
        self.survey.notes[node.index()] = note;
        self.outer.len() > depth
    }

    fn is_rendered(&self, element: NodeId, name: &QualName) -> bool {
        let dom = self.dom;
        match name.local {
            local_name!("noscript") => self.noscript == Noscript::Shown,
            local_name!("script") => is_formula_source(dom, element),
            local_name!("annotation") | local_name!("annotation-xml") if name.ns == ns!(mathml) => {
                is_formula_source(dom, element)
            }
            _ => !defaults::is_never_rendered(dom, element, name),
        }
    }

    fn text(&mut self, text: &str) -> Note {
        let frame = &self.frame;
        let mut note = Note {
            white_space: frame.white_space,
            case: frame.case,
            letters: letters(text) as u32,
            ..Note::concealed(None)
        };
        // White space parts words in any size and colour.
        if note.letters == 0 {
            return note;
        }
        self.survey.notes[frame.node.index()].letters += note.letters;
        match frame.ink.contrast() {
            _ if frame.font_size <= SPECK => note.concealment = Some(Hidden::FontSize),
            _ if frame.is_indented_away => note.concealment = Some(Hidden::OffScreen),
            Contrast::Transparent => note.concealment = Some(Hidden::Color),
            Contrast::Camouflaged => {
                note.is_camouflaged = true;
                self.find_generated_backdrops();
            }
            Contrast::Legible => {}
        }
        note
    }

    /// Few pages have camouflaged text, so only then are the rules for `::before` and `::after` matched.
    fn find_generated_backdrops(&mut self) {
        let depths = (0..self.outer.len()).rev();
        for (frame, depth) in std::iter::once(&mut self.frame).chain(self.outer.iter_mut().rev()).zip(depths) {
            if std::mem::replace(&mut frame.is_backdrop_known, true) {
                break;
            }
            self.survey.notes[frame.node.index()].has_backdrop |=
                awaits_background(self.dom, frame.node) || self.cascade.has_generated_background(depth);
        }
    }

    fn close(&mut self) {
        let Some(parent) = self.outer.pop() else { return };
        let frame = std::mem::replace(&mut self.frame, parent);
        self.cascade.leave();
        let notes = &mut self.survey.notes;
        let note = notes[frame.node.index()];
        notes[parent.node.index()].letters += note.letters;
        // A picture that is transparent may only be waiting to load.
        if frame.paint <= Paint::Same || note.concealment.is_some_and(|reason| reason != Hidden::Opacity) {
            return;
        }
        self.frame.paint = parent.paint.max(frame.paint);
        self.survey.has_paint = true;
        // An overlapping box with no text of its own is there to lie behind some.
        if note.may_overlap && note.letters == 0 {
            let covered = match frame.position {
                "fixed" if frame.paint < Paint::Picture => return,
                "absolute" | "fixed" => parent.positioned.unwrap_or(parent.node),
                _ => parent.node,
            };
            notes[covered.index()].has_backdrop = true;
        }
    }
}

/// Whether the element holds TeX for a formula: one that a script will typeset, or one that MathML shows.
fn is_formula_source(dom: &Dom, element: NodeId) -> bool {
    let attribute = |name| dom.attribute(element, &name).unwrap_or_default();
    attribute(local_name!("type")).starts_with("math/tex")
        || dom.tag(element).is_none() && matches!(attribute(local_name!("encoding")), "application/x-tex" | "TeX")
}

/// Whether a script will give the element a picture once it scrolls into view.
fn awaits_background(dom: &Dom, element: NodeId) -> bool {
    dom.attributes(element).any(|(name, value)| match name.local.strip_prefix("data-") {
        Some(name) => name.contains("bg") || name.contains("background"),
        None => name.local == local_name!("class") && value.contains("lazy") && !dom.is(element, &local_name!("body")),
    })
}
