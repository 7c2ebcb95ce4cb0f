//! Takes values from a page by selectors.

use gleaner_dom::select::Path;
use gleaner_dom::{NodeId, Tree};

use super::{Inspector, clip};

const LONGEST_VALUE: usize = 8000;

/// Where one field of a record is.
pub struct Probe {
    /// The element, under the record's root. `None` is the root itself.
    pub path: Option<Path>,
    /// The attribute to take. `None` is the text.
    pub attribute: Option<String>,
}

impl Inspector<'_> {
    /// The elements that `path` finds and that can be records.
    pub fn roots(&self, path: &Path, should_stop: &dyn Fn() -> bool) -> Vec<NodeId> {
        let mut roots = path.select_under(self.dom, gleaner_dom::Dom::DOCUMENT, should_stop);
        roots.retain(|&root| self.shows(root) || matches!(self.tag(root), "head" | "meta" | "link"));
        roots
    }

    /// The first value that `probe` finds under `root`, or else on it, and the element that has it.
    pub fn take(&self, root: NodeId, probe: &Probe, should_stop: &dyn Fn() -> bool) -> Option<(NodeId, String)> {
        let value = |node| {
            let value = match &probe.attribute {
                Some(name) => self.verbatim(node, name),
                None => self.reading(node),
            };
            Some((node, value?))
        };
        let Some(path) = &probe.path else { return value(root) };
        let under = path.find_under(self.dom, root, should_stop, value);
        under.or_else(|| path.matches(self.dom, root).then(|| value(root))?)
    }

    /// An element's text. For a control that is its value, and for an image or an icon its description.
    fn reading(&self, node: NodeId) -> Option<String> {
        let text = match self.tag(node) {
            "input" | "textarea" | "select" => clip(&self.value(node), LONGEST_VALUE),
            "title" if self.is_in_head(node) => clip(&self.dom.child_text(node), LONGEST_VALUE),
            "img" if self.shows(node) => clip(self.attribute(node, "alt"), LONGEST_VALUE),
            _ => self.text_or_icon(node, LONGEST_VALUE),
        };
        Some(text).filter(|text| !text.is_empty())
    }

    fn verbatim(&self, node: NodeId, name: &str) -> Option<String> {
        let (_, value) = self.dom.attributes(node).find(|(own, _)| (*own.local).eq_ignore_ascii_case(name))?;
        let is_value = name.eq_ignore_ascii_case("value");
        let may_tell = match self.tag(node) {
            "input" if self.dom.is_for_password(node) && is_value => false,
            _ if !self.view.options.safe => true,
            _ if is_script_address(value) => false,
            "input" if self.dom.control_type(node) == "hidden" => !is_value || self.value(node) == value,
            // These are never drawn, so they are as visible as what they describe.
            "meta" | "link" | "source" => {
                self.is_in_head(node) || self.view.page.parent(node).is_some_and(|parent| self.shows(parent))
            }
            _ => self.shows(node) || self.is_usable(node),
        };
        let end = value.floor_char_boundary(LONGEST_VALUE);
        may_tell.then(|| [&value[..end], if end < value.len() { "…" } else { "" }].concat())
    }

    fn is_in_head(&self, node: NodeId) -> bool {
        self.dom.parent(node).is_some_and(|parent| self.tag(parent) == "head")
    }
}

/// Whether following the address would run a script. Browsers skip control characters in a scheme.
pub fn is_script_address(address: &str) -> bool {
    let scheme = address.bytes().filter(|&byte| byte > b' ').map(|byte| byte.to_ascii_lowercase());
    ["javascript:", "vbscript:"].iter().any(|known| scheme.clone().take(known.len()).eq(known.bytes()))
}
