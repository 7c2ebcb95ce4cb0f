//! Formulas, once each and as TeX, however they were typeset.

use gleaner_dom::{LocalName, NodeId, Tree, local_name, ns};

use super::{Step, Writer, mathml};
use crate::view::View;

impl Writer<'_> {
    /// Writes the element as a formula, if it is one.
    pub(super) fn formula(&mut self, node: NodeId, tag: &LocalName) -> bool {
        let view = self.view;
        let Some(kind) = Typesetting::of(view, node, tag).filter(|_| self.is_markdown() && view.shows(node)) else {
            return false;
        };
        let found = match kind {
            Typesetting::BesideScript if is_before_script(view, node) => return true,
            Typesetting::Image => Some((view.attribute(node, local_name!("alt")).to_owned(), false)),
            Typesetting::Waiting => view.short_text(node, 1 << 14).and_then(|text| delimited(&text)),
            Typesetting::MathMl | Typesetting::BesideScript => source(view, node),
        };
        let Some((tex, is_display)) = found.filter(|(tex, _)| !tex.trim().is_empty()) else { return false };
        let is_display = is_display
            || matches!(view.attribute(node, local_name!("display")), "true" | "block")
            || view.has_class(node, |class| class == "katex-display");
        self.out.formula(without_style(tex.trim()), is_display);
        true
    }

    /// MathJax 2 keeps each formula's source in a script.
    pub(super) fn tex_script(&mut self, node: NodeId) -> Step {
        let view = self.view;
        let kind = view.attribute(node, local_name!("type"));
        let is_shown = || view.page.parent(node).is_some_and(|parent| !view.skips(parent));
        if kind.starts_with("math/tex") && self.is_markdown() && is_shown() {
            self.out.formula(&shown_text(view, node), kind.contains("display"));
        }
        Step::Skip
    }
}

enum Typesetting {
    /// MathML, or a drawing with MathML or TeX tucked into it.
    MathMl,
    /// What MathJax 2 drew.
    BesideScript,
    /// A picture whose description is its source.
    Image,
    /// TeX between delimiters, in an element of its own.
    Waiting,
}

impl Typesetting {
    fn of(view: View, node: NodeId, tag: &LocalName) -> Option<Typesetting> {
        match *tag {
            local_name!("math") => Some(Typesetting::MathMl),
            local_name!("img") => {
                let is_formula =
                    |class: &str| matches!(class, "tex" | "latex" | "math") || class.starts_with("mwe-math");
                view.has_class(node, is_formula).then_some(Typesetting::Image)
            }
            local_name!("span") | local_name!("div") => view.dom.classes(node).find_map(|class| match class {
                "katex" | "katex-display" | "mwe-math-element" => Some(Typesetting::MathMl),
                "math" | "arithmatex" => Some(Typesetting::Waiting),
                _ => (class.starts_with("MathJax") || class == "mjx-chtml").then_some(Typesetting::BesideScript),
            }),
            _ => (&**tag == "mjx-container").then_some(Typesetting::MathMl),
        }
    }
}

fn is_before_script(view: View, node: NodeId) -> bool {
    let siblings = std::iter::successors(Some(node), |&sibling| view.page.next_sibling(sibling));
    siblings.take(5).any(|sibling| view.attribute(sibling, local_name!("type")).starts_with("math/tex"))
}

/// The TeX of the formula under `root`, and whether it is set on a line of its own.
fn source(view: View, root: NodeId) -> Option<(String, bool)> {
    let is_math = |node: &NodeId| {
        view.dom.name(*node).is_some_and(|name| name.ns == ns!(mathml) || name.local == local_name!("math"))
    };
    // MathJax 3 puts the source after the drawing, which may be large.
    let beside_drawing = || view.page.children(root).flat_map(|child| view.glance(child).take(3)).find(is_math);
    let Some(math) = view.glance(root).take(8).find(is_math).or_else(beside_drawing) else {
        let tex = view.glance(root).take(4).find_map(|node| view.dom.attribute_named(node, "data-latex"))?;
        return Some((tex.to_owned(), false));
    };
    let first_symbol = view.glance(math).find(|&node| view.dom.text(node).is_some_and(|text| !text.trim().is_empty()));
    if !view.shows(first_symbol.unwrap_or(math)) {
        return None;
    }
    let is_tex = |node: &NodeId| view.attribute(*node, local_name!("encoding")).to_ascii_lowercase().ends_with("tex");
    let annotation = view.page.children(math).flat_map(|semantics| view.page.children(semantics)).find(is_tex);
    let tex = annotation
        .map(|annotation| shown_text(view, annotation))
        .or_else(|| view.dom.attribute_named(math, "alttext").map(str::to_owned))
        .unwrap_or_else(|| mathml::to_tex(view, math));
    Some((tex, view.attribute(math, local_name!("display")) == "block"))
}

fn shown_text(view: View, element: NodeId) -> String {
    view.page.children(element).filter_map(|child| view.text(child)).collect()
}

fn delimited(text: &str) -> Option<(String, bool)> {
    [("\\(", "\\)", false), ("\\[", "\\]", true), ("$$", "$$", true), ("$", "$", false)].into_iter().find_map(
        |(open, close, is_display)| {
            let tex = text.strip_prefix(open)?.strip_suffix(close).filter(|tex| !tex.contains(close))?;
            Some((tex.to_owned(), is_display))
        },
    )
}

/// MediaWiki wraps every formula in a style.
fn without_style(tex: &str) -> &str {
    let inner =
        ["{\\displaystyle ", "{\\textstyle "].iter().find_map(|style| tex.strip_prefix(style)?.strip_suffix('}'));
    inner.unwrap_or(tex)
}
