//! The value of any property, as `getComputedStyle` gives it. <https://drafts.csswg.org/cssom/#resolved-values>

use std::borrow::Cow;

use super::{Keywords, Live, Rules, Style, enter_known};
use crate::select::Budget;
use crate::style::cascade::substitute;
use crate::style::css::{Color, Length, Longhand, Shorthand, Written, list_items, physical, seconds, transform_matrix};
use crate::{Dom, NodeId};

const MEDIUM: f32 = 16.0;

impl Live {
    /// A property of an element, or of its `::before` or `::after` if `is_after` is given. Empty if it is not known.
    pub fn value(&mut self, dom: &Dom, element: NodeId, is_after: Option<bool>, property: &str) -> String {
        let Some(mut style) = self.resolve(dom, element).cloned() else { return String::new() };
        if let Some(is_after) = is_after {
            let rules = enter_known(dom, &self.scopes, &self.styles, Some(element)).generated_rules(is_after);
            style = Style::new(element, Some(element), rules.into(), Keywords { is_rendered: false, ..style.keywords });
        }
        if property.starts_with("--") {
            return self.substituted(dom, &style, &format!("var({property})")).unwrap_or_default();
        }
        let property = physical(&property.to_ascii_lowercase());
        let mut resolved = |name: &str| self.resolved(dom, &style, is_after.is_some(), name);
        match Shorthand::named(&property) {
            Some(shorthand) => shorthand.contract(&shorthand.longhands().map(resolved).collect::<Vec<_>>()),
            None => resolved(&property),
        }
    }

    fn resolved(&mut self, dom: &Dom, style: &Style, is_generated: bool, name: &str) -> String {
        let Keywords { display, visibility, position, is_rendered } = style.keywords;
        let has_box = is_rendered && !matches!(display, "inline" | "contents");
        let value = self.computed(dom, style, name);
        match name {
            "content" if is_generated && value == "normal" => "none".to_owned(),
            _ if is_generated => value,
            "display" => display.to_owned(),
            "visibility" => visibility.to_owned(),
            "position" => position.to_owned(),
            "width" | "height" if has_box => {
                let (size, axis) = (self.size(dom, style.element), usize::from(name == "height"));
                let includes_edges = self.computed(dom, style, "box-sizing") == "border-box";
                pixels(if includes_edges { size.border_box[axis] } else { size.content_box[axis] })
            }
            "transform" if value != "none" => {
                let size = if value.contains('%') { self.size(dom, style.element).border_box } else { [0.0; 2] };
                transform_matrix(&value, size)
                    .map_or(value, |matrix| format!("matrix({})", matrix.map(number).join(", ")))
            }
            "top" | "right" | "bottom" | "left" if has_box && position != "static" && value == "auto" => pixels(0.0),
            _ if has_box && name.starts_with("margin") && value == "auto" => pixels(0.0),
            _ => value,
        }
    }

    /// A longhand, with its lengths in pixels and its colours as `rgb()`.
    pub(super) fn computed(&self, dom: &Dom, style: &Style, name: &str) -> String {
        if name == "font-size" {
            return pixels(self.font_size(dom, style));
        }
        let is_edge = name.ends_with("-width") && (name.starts_with("border") || name.starts_with("outline"));
        if is_edge && matches!(&*self.specified(dom, style, &name.replace("width", "style")).0, "none" | "hidden") {
            return pixels(0.0);
        }
        let (text, source) = self.specified(dom, style, name);
        let word = |word: &str| self.computed_word(dom, style, source, name, word);
        match name {
            "animation-name" | "content" | "font-family" | "transform" => text.into_owned(),
            _ if name.starts_with("grid") => text.into_owned(),
            "overflow-x" | "overflow-y" if text == "visible" => {
                let other =
                    self.specified(dom, style, if name == "overflow-x" { "overflow-y" } else { "overflow-x" }).0;
                if matches!(&*other, "visible" | "clip") { "visible" } else { "auto" }.to_owned()
            }
            _ => {
                let item = |words: Vec<&str>| words.into_iter().map(word).collect::<Vec<_>>().join(" ");
                list_items(&text).into_iter().map(item).collect::<Vec<_>>().join(", ")
            }
        }
    }

    /// `source` is the style that declared the word, whose font its `em` is of.
    fn computed_word(&self, dom: &Dom, style: &Style, source: &Style, name: &str, word: &str) -> String {
        let takes_color = name.ends_with("color") || name.ends_with("shadow") || matches!(name, "fill" | "stroke");
        if let Ok(amount) = word.parse::<f32>() {
            return match Longhand::named(name).initial {
                _ if name == "line-height" => pixels(amount * self.font_size(dom, style)),
                initial if initial.ends_with("px") || takes_size(name) => pixels(amount),
                _ => number(amount),
            };
        } else if let Some(length) = Length::from_text(word) {
            let em = self.font_size(dom, source);
            return match name {
                _ if name.ends_with("opacity") => number(length.share),
                _ if length.share == 0.0 && !word.ends_with('%') || name == "line-height" => {
                    pixels(length.resolve(em, self.root_font_size(dom, style), em))
                }
                _ => word.to_owned(),
            };
        }
        match (name, &*word.to_ascii_lowercase()) {
            ("font-weight", "normal" | "lighter") => "400".to_owned(),
            ("font-weight", "bold" | "bolder") => "700".to_owned(),
            (_, "currentcolor") if name != "color" => self.computed(dom, style, "color"),
            (_, width @ ("thin" | "medium" | "thick")) if name.ends_with("width") && name != "scrollbar-width" => {
                pixels(if width == "thin" {
                    1.0
                } else if width == "medium" {
                    3.0
                } else {
                    5.0
                })
            }
            _ if takes_color && let Some(color) = Color::from_text(word) => color.to_string(),
            _ if let Some(time) = seconds(word).filter(|_| name.ends_with("delay") || name.ends_with("duration")) => {
                format!("{}s", number(time))
            }
            (_, lower) if !word.contains(['(', '"', '\'']) && !word.starts_with("--") => lower.to_owned(),
            _ => word.to_owned(),
        }
    }

    /// A longhand's text after inheritance, with the style that it came from.
    pub(super) fn specified<'a>(&'a self, dom: &Dom, style: &'a Style, name: &str) -> (Cow<'a, str>, &'a Style) {
        let Longhand { initial, is_inherited } = Longhand::named(name);
        for source in self.lineage(style) {
            let text = self.declared(dom, source, name);
            match text.as_deref() {
                Some("inherit") => {}
                Some("currentcolor" | "currentColor") if name == "color" => {}
                None | Some("unset" | "revert" | "revert-layer") if is_inherited => {}
                None | Some("initial" | "unset" | "revert" | "revert-layer") => break,
                Some(_) => return (text.unwrap_or_default(), source),
            }
        }
        (initial.into(), style)
    }

    /// The winning declaration of a longhand on the element itself, with its variables filled in.
    fn declared<'a>(&self, dom: &Dom, style: &'a Style, name: &str) -> Option<Cow<'a, str>> {
        let Written { text, pending, .. } = winner(&style.rules, name)?;
        let Some(declared_as) = pending else { return Some(Cow::Borrowed(text)) };
        let text = self.substituted(dom, style, text)?;
        match Shorthand::named(declared_as) {
            Some(shorthand) => {
                shorthand.expand(&text).find(|&(longhand, _)| longhand == name).map(|(_, part)| part.into())
            }
            None => Some(text.into()),
        }
    }

    fn substituted(&self, dom: &Dom, style: &Style, text: &str) -> Option<String> {
        let levels: Vec<_> = self.lineage(style).map(|style| &style.rules[..]).collect();
        Some(substitute(levels.into_iter().rev(), text, &Budget::for_tree(dom, &|| false))?.trim_ascii().to_owned())
    }

    pub(super) fn font_size(&self, dom: &Dom, style: &Style) -> f32 {
        if let Some(&size) = style.font_size.get() {
            return size;
        }
        let unknown: Vec<_> = self.lineage(style).take_while(|style| style.font_size.get().is_none()).collect();
        let known = unknown.last().and_then(|outermost| self.parent(outermost)?.font_size.get().copied());
        unknown.into_iter().rev().fold(known.unwrap_or(MEDIUM), |above, style| {
            let size = match self.declared(dom, style, "font-size").as_deref() {
                Some(text) if let Some(length) = Length::from_text(text) => {
                    let is_relative_to_root = length.rem != 0.0 && style.parent.is_some();
                    let root = if is_relative_to_root { self.root_font_size(dom, style) } else { MEDIUM };
                    length.resolve(above, root, above)
                }
                Some("smaller") => above / 1.2,
                Some("larger") => above * 1.2,
                Some("xx-small") => 9.0,
                Some("x-small") => 10.0,
                Some("small") => 13.0,
                Some("medium" | "initial") => MEDIUM,
                Some("large") => 18.0,
                Some("x-large") => 24.0,
                Some("xx-large") => 32.0,
                _ => above,
            };
            *style.font_size.get_or_init(|| size)
        })
    }

    pub(super) fn root_font_size(&self, dom: &Dom, style: &Style) -> f32 {
        let root = dom.document_element(dom.document_of(style.element)).and_then(|root| self.styles.get(&root));
        root.map_or(MEDIUM, |root| self.font_size(dom, root))
    }
}

pub(super) fn winner<'a>(rules: &'a Rules, name: &str) -> Option<&'a Written> {
    rules.iter().rev().find_map(|(block, is_important)| {
        block.written.iter().rfind(|own| own.is_important == *is_important && *own.name == *name)
    })
}

/// Whether a longhand whose initial value is a word takes a length.
pub(super) fn takes_size(name: &str) -> bool {
    matches!(name, "top" | "right" | "bottom" | "left" | "flex-basis" | "letter-spacing")
        || ["width", "height", "gap", "shadow"].iter().any(|ending| name.ends_with(ending))
}

fn pixels(length: f32) -> String {
    format!("{}px", number(length))
}

/// Browsers write six digits.
fn number(number: f32) -> String {
    let rounded: f32 = format!("{number:.5e}").parse().unwrap_or(number);
    if rounded.abs() < 1e-6 { "0".to_owned() } else { rounded.to_string() }
}
