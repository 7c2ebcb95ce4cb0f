//! What an element is. <https://w3c.github.io/html-aam/#html-element-role-mappings>

use gleaner_dom::forms::leading_integer;
use gleaner_dom::{NodeId, Tree};

use super::Observer;

/// What a role is to an agent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Control,
    Heading,
    /// A landmark, a dialog, or what gathers controls.
    Area,
    /// Its text is news.
    Live,
    Structure,
    /// It has no line of its own.
    Plain,
}

pub const GENERIC: &str = "generic";

/// The kind of a role, and the role as it is written out. <https://w3c.github.io/aria/#role_definitions>
pub fn known(role: &str) -> Option<(&'static str, Kind)> {
    macro_rules! table {
        ($($kind:ident: $($name:literal)*;)*) => {
            match role {
                $($($name => Some(($name, Kind::$kind)),)*)*
                "image" => Some(("img", Kind::Structure)),
                "directory" => Some(("list", Kind::Structure)),
                "presentation" => Some(("none", Kind::Plain)),
                _ => None,
            }
        };
    }
    table! {
        Control: "button" "checkbox" "combobox" "link" "listbox" "menuitem" "menuitemcheckbox" "menuitemradio" "option"
            "radio" "scrollbar" "searchbox" "slider" "spinbutton" "switch" "tab" "textbox" "treeitem" "doc-backlink"
            "doc-biblioref" "doc-glossref" "doc-noteref";
        Heading: "heading";
        Area: "alertdialog" "application" "banner" "complementary" "contentinfo" "dialog" "form" "grid" "iframe" "main"
            "menu" "menubar" "navigation" "radiogroup" "region" "search" "tablist" "tabpanel" "toolbar" "tree" "treegrid";
        Live: "alert" "log" "status" "tooltip";
        Structure: "article" "blockquote" "caption" "cell" "columnheader" "definition" "document" "feed" "figure"
            "gridcell" "group" "img" "list" "listitem" "marquee" "math" "meter" "note" "paragraph" "progressbar"
            "row" "rowheader" "separator" "table" "term" "timer";
        Plain: "code" "deletion" "emphasis" "generic" "insertion" "mark" "none" "rowgroup" "strong" "subscript"
            "superscript" "time";
    }
}

/// <https://w3c.github.io/aria/#namefromcontent>, but for cells and rows, whose content has lines of its own.
pub fn is_named_by_content(role: &str) -> bool {
    matches!(
        role,
        "button"
            | "checkbox"
            | "heading"
            | "link"
            | "menuitem"
            | "menuitemcheckbox"
            | "menuitemradio"
            | "option"
            | "radio"
            | "switch"
            | "tab"
            | "tooltip"
            | "treeitem"
    ) || role.starts_with("doc-")
}

impl Observer<'_> {
    pub(super) fn role(&self, element: NodeId) -> (&'static str, Kind) {
        let mut written = self.attribute(element, "role").split_ascii_whitespace().take(8);
        let role = match written.find_map(|role| known(&role.to_ascii_lowercase())) {
            // What a person can turn to, or an author has named, cannot be nothing.
            Some(("none", _)) if self.is_focusable(element) || self.is_labelled(element) => None,
            Some(("region" | "form", _)) if !self.is_named(element) => None,
            role => role,
        };
        role.or_else(|| known(self.implicit_role(element))).unwrap_or((GENERIC, Kind::Plain))
    }

    /// Whether an element with no role is there to be used all the same.
    pub(super) fn invites_action(&self, element: NodeId) -> bool {
        let is_tab_stop = leading_integer(self.attribute(element, "tabindex")).is_some_and(|index| index >= 0);
        !matches!(self.tag(element), "html" | "body")
            && (is_tab_stop || self.has(element, "onclick") || self.is_true(element, "draggable"))
            || self.is_editing_host(element)
    }

    pub(super) fn is_editing_host(&self, element: NodeId) -> bool {
        self.has(element, "contenteditable") && matches!(self.dom.content_editable(element), "true" | "plaintext-only")
    }

    fn is_focusable(&self, element: NodeId) -> bool {
        match self.tag(element) {
            "a" | "area" if self.has(element, "href") => true,
            "button" | "input" | "select" | "textarea" => !self.has(element, "disabled"),
            _ => self.has(element, "tabindex"),
        }
    }

    fn is_labelled(&self, element: NodeId) -> bool {
        ["aria-label", "aria-labelledby"].iter().any(|name| !self.attribute(element, name).is_empty())
    }

    fn is_named(&self, element: NodeId) -> bool {
        self.is_labelled(element) || !self.attribute(element, "title").is_empty()
    }

    fn implicit_role(&self, element: NodeId) -> &'static str {
        match self.tag(element) {
            "a" | "area" if self.dom.attributes(element).any(|(name, _)| &*name.local == "href") => "link",
            "article" => "article",
            "aside" if self.is_named(element) || !self.is_in_section(element, false) => "complementary",
            "blockquote" => "blockquote",
            "button" => "button",
            "summary" if self.page.parent(element).is_some_and(|parent| self.tag(parent) == "details") => "button",
            "caption" | "figcaption" => "caption",
            "dd" => "definition",
            "dt" => "term",
            "details" | "fieldset" | "hgroup" | "optgroup" | "address" => "group",
            "dialog" => "dialog",
            "figure" => "figure",
            "footer" if !self.is_in_section(element, true) => "contentinfo",
            "header" if !self.is_in_section(element, true) => "banner",
            "form" if self.is_named(element) => "form",
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
            "hr" => "separator",
            "iframe" | "frame" => "iframe",
            "img" if self.dom.attribute_named(element, "alt") == Some("") && !self.is_named(element) => "none",
            "img" | "svg" => "img",
            "input" => self.role_of_input(element),
            "li" => "listitem",
            "ul" | "ol" | "menu" => "list",
            "main" => "main",
            "math" => "math",
            "meter" => "meter",
            "nav" => "navigation",
            "option" => "option",
            "output" => "status",
            "p" => "paragraph",
            "progress" => "progressbar",
            "search" => "search",
            "section" if self.is_named(element) => "region",
            "select" if self.has(element, "multiple") || leading_integer(self.attribute(element, "size")) > Some(1) => {
                "listbox"
            }
            "select" => "combobox",
            "table" => "table",
            "textarea" => "textbox",
            tag @ ("tr" | "td" | "th") => self.role_in_table(element, tag),
            _ => GENERIC,
        }
    }

    /// ARIA has no role for a date, a colour or a file. They get that of what an agent does to them.
    fn role_of_input(&self, input: NodeId) -> &'static str {
        let has_list =
            || self.references.by_id(input, self.attribute(input, "list")).is_some_and(|it| self.tag(it) == "datalist");
        match self.dom.control_type(input) {
            "button" | "file" | "image" | "reset" | "submit" => "button",
            "checkbox" if self.has(input, "switch") => "switch",
            "checkbox" => "checkbox",
            "radio" => "radio",
            "range" => "slider",
            "email" | "search" | "tel" | "text" | "url" if has_list() => "combobox",
            "number" => "spinbutton",
            "search" => "searchbox",
            _ => "textbox",
        }
    }

    fn role_in_table(&self, part: NodeId, tag: &str) -> &'static str {
        let table = self.page.ancestors(part).take(4).find(|&above| self.tag(above) == "table");
        let has_data_beside = || {
            let row = self.page.parent(part).into_iter().flat_map(|row| self.page.children(row));
            row.take(16).any(|cell| self.tag(cell) == "td")
        };
        let is_in_head = || self.page.ancestors(part).take(2).any(|above| self.tag(above) == "thead");
        match (tag, table.map_or("", |table| self.attribute(table, "role")), self.attribute(part, "scope")) {
            (_, "none" | "presentation", _) => GENERIC,
            ("tr", ..) => "row",
            ("th", _, "row" | "rowgroup") => "rowheader",
            ("th", _, "") if has_data_beside() && !is_in_head() => "rowheader",
            ("th", ..) => "columnheader",
            (_, "grid" | "treegrid", _) => "gridcell",
            _ => "cell",
        }
    }

    fn is_in_section(&self, element: NodeId, counts_main: bool) -> bool {
        self.page.ancestors(element).take(64).any(|above| match (self.tag(above), self.attribute(above, "role")) {
            ("main", _) | (_, "main") => counts_main,
            ("article" | "aside" | "nav" | "section", _) => true,
            (_, role) => matches!(role, "article" | "complementary" | "navigation" | "region"),
        })
    }
}
