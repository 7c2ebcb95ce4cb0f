//! What a person can press, type into or switch.

use gleaner_dom::{NodeId, Tree, local_name};
use serde::Serialize;

use super::{Inspector, clip, is_false};

const LONGEST_VALUE: usize = 200;

/// The ARIA roles that take input, each with its kind.
const ROLES: [(&str, &str); 16] = [
    ("button", "button"),
    ("checkbox", "checkbox"),
    ("combobox", "select"),
    ("link", "link"),
    ("menuitem", "menuitem"),
    ("menuitemcheckbox", "checkbox"),
    ("menuitemradio", "radio"),
    ("option", "option"),
    ("radio", "radio"),
    ("searchbox", "input"),
    ("slider", "input"),
    ("spinbutton", "input"),
    ("switch", "checkbox"),
    ("tab", "tab"),
    ("textbox", "input"),
    ("treeitem", "option"),
];

/// How the attributes start by which HTML and frameworks give any element something to do.
const HANDLERS: [&str; 18] = [
    "onclick",
    "ondblclick",
    "onmousedown",
    "@click",
    "v-on:click",
    "x-on:click",
    "ng-click",
    "wire:click",
    "phx-click",
    "hx-get",
    "hx-post",
    "hx-put",
    "hx-patch",
    "hx-delete",
    "data-action",
    "data-toggle",
    "data-bs-toggle",
    "popovertarget",
];

/// A control and its state now.
#[derive(Debug, Serialize)]
pub struct Control {
    /// What a person would call it.
    pub text: String,
    /// A selector that matches it alone.
    pub selector: String,
    kind: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    role: &'static str,
    #[serde(skip_serializing_if = "is_false")]
    disabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expanded: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pressed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selected: Option<bool>,
    #[serde(skip_serializing_if = "String::is_empty")]
    value: String,
}

impl Inspector<'_> {
    /// The controls, in page order. Ordinary links are not among them.
    pub fn controls(&self) -> Vec<NodeId> {
        self.elements().filter(|&node| self.kind(node).is_some() && self.is_usable(node)).collect()
    }

    /// Describes one of [`Inspector::controls`].
    pub fn control(&self, node: NodeId) -> Control {
        let (kind, native) = (self.kind(node).unwrap_or("clickable"), self.dom.control_type(node));
        let aria = |name| self.attribute(node, name).parse::<bool>().ok();
        let details = self.dom.parent(node).filter(|_| self.tag(node) == "summary");
        let value = match (kind, native) {
            ("input" | "editable", "") => match self.attribute(node, "aria-valuenow") {
                "" => self.text(node, LONGEST_VALUE),
                number => clip(number, LONGEST_VALUE),
            },
            ("checkbox" | "radio", _) if !self.has(node, local_name!("value")) => String::new(),
            ("button", _) => String::new(),
            _ => clip(&self.value(node), LONGEST_VALUE),
        };
        let text = match (kind, native) {
            ("input" | "editable", "") => self.label(node),
            _ => self.name(node),
        };
        Control {
            text: if text.is_empty() { self.caption(node, kind) } else { text },
            selector: self.selector(node),
            kind,
            role: self.control_role(node),
            disabled: !native.is_empty() && self.dom.is_disabled(node) || aria("aria-disabled") == Some(true),
            checked: matches!(native, "checkbox" | "radio")
                .then(|| self.dom.checkedness(node))
                .or(aria("aria-checked")),
            expanded: details.map(|details| self.has(details, local_name!("open"))).or(aria("aria-expanded")),
            pressed: aria("aria-pressed"),
            selected: aria("aria-selected"),
            value,
        }
    }

    /// For a field without a label: the words that follow a box or come before anything else, or its name.
    fn caption(&self, node: NodeId, kind: &str) -> String {
        let step = |&node: &NodeId| match kind {
            "checkbox" | "radio" => self.dom.next_sibling(node),
            "input" | "select" | "textarea" => self.dom.previous_sibling(node),
            _ => None,
        };
        let beside = std::iter::successors(step(&node), step).take(2);
        // What holds another control describes that one.
        let is_free = |&other: &NodeId| self.dom.subtree(other).take(16).all(|inner| self.kind(inner).is_none());
        let beside = beside.take_while(is_free).map(|other| self.text(other, 60));
        beside.chain([clip(self.attribute(node, "name"), 60)]).find(|text| !text.is_empty()).unwrap_or_default()
    }

    fn kind(&self, node: NodeId) -> Option<&'static str> {
        let by_role = self.known_role(node).map(|(_, kind)| kind);
        match (self.tag(node), self.dom.control_type(node)) {
            (_, "hidden") | ("html" | "body" | "form" | "option", _) => None,
            (_, kind @ ("checkbox" | "radio" | "file" | "textarea" | "password")) => Some(kind),
            ("select", _) => Some("select"),
            (_, "submit" | "button" | "reset" | "image") => by_role.or(Some("button")),
            ("input", _) => Some("input"),
            ("summary", _) => Some("summary"),
            ("a", _) if self.has(node, local_name!("href")) => {
                let href = self.attribute(node, "href").trim_ascii();
                let stays = matches!(href, "" | "#")
                    || href.starts_with("#/")
                    || href.starts_with("#!")
                    || super::records::is_script_address(href);
                let acts = stays || !self.attribute(node, "aria-expanded").is_empty();
                let is_navigation = !href.starts_with('#') && matches!(by_role, Some("link" | "menuitem"));
                by_role.filter(|_| !is_navigation).or(acts.then_some("link"))
            }
            _ if by_role.is_some() => by_role,
            _ if self.dom.attribute(node, &local_name!("contenteditable")).is_some_and(|value| value != "false") => {
                Some("editable")
            }
            _ => self.is_clickable(node).then_some("clickable"),
        }
    }

    fn is_clickable(&self, node: NodeId) -> bool {
        let is_handler = |name: &str| HANDLERS.iter().any(|handler| name.starts_with(handler));
        // Long text takes the focus only so that it can be scrolled.
        let takes_focus = || {
            self.attribute(node, "tabindex").parse::<u32>().is_ok()
                && self.role(node).is_empty()
                && !matches!(self.tag(node), "pre" | "code" | "iframe" | "table")
                && (1..=80).contains(&self.transcript().of(node).len())
        };
        let is_bare_link =
            || self.tag(node) == "a" && !self.has(node, local_name!("name")) && !self.has(node, local_name!("id"));
        self.dom.attributes(node).any(|(name, _)| is_handler(&name.local))
            || takes_focus()
            || is_bare_link() && !self.transcript().of(node).is_empty()
    }

    fn known_role(&self, node: NodeId) -> Option<(&'static str, &'static str)> {
        let role = Some(self.role(node)).filter(|role| !role.is_empty())?;
        ROLES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(role))
    }

    fn control_role(&self, node: NodeId) -> &'static str {
        self.known_role(node).map(|(role, _)| role).unwrap_or_else(|| {
            match (self.tag(node), self.dom.control_type(node)) {
                ("summary", _) | (_, "submit" | "button" | "reset" | "image" | "file") => "button",
                (_, role @ ("checkbox" | "radio")) => role,
                (_, "select-one") => "combobox",
                (_, "select-multiple") => "listbox",
                (_, "range") => "slider",
                (_, "number") => "spinbutton",
                (_, "search") => "searchbox",
                ("input" | "textarea", _) => "textbox",
                ("a", _) => "link",
                _ => "",
            }
        })
    }
}
