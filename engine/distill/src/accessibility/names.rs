//! What an element is called. <https://w3c.github.io/accname/#computation-steps>
//!
//! It departs from the standard in one way, for the content boundary: text that nobody can see joins a name only if it is
//! a few words for screen readers, or if there is no other name.

use gleaner_dom::style::{Case, Display, Hidden};
use gleaner_dom::{Edge, NodeId, Tree};

use super::roles::{Kind, is_named_by_content};
use super::states::is_password;
use super::{Observer, Presence};
use crate::inspect::clip;

pub const LONGEST_NAME: usize = 200;
const LONGEST_CONCEALED_NAME: usize = 80;
/// What is concealed for screen readers, such as "opens in a new tab", has no more bytes than this in one name.
const MOST_WHISPERED: usize = 40;
/// One name looks at no more, so that many names of one large element cost no more than their number.
const MOST_NODES: usize = 400;
const MOST_BYTES: usize = 4096;
const MOST_LABELS: usize = 8;

#[derive(Default)]
pub struct Name {
    pub text: String,
    /// Whether it says all that the element's own text does.
    pub is_content: bool,
}

/// The making of one name.
struct Naming<'a> {
    observer: &'a Observer<'a>,
    subject: NodeId,
    takes_concealed: bool,
    text: String,
    nodes_left: usize,
    whispered: usize,
}

impl Observer<'_> {
    /// With `from_content`, its text may name it whatever its role.
    pub(super) fn name(&self, element: NodeId, role: &str, from_content: bool) -> Name {
        let attempt = |takes_concealed, longest| {
            let mut naming = Naming {
                observer: self,
                subject: element,
                takes_concealed,
                text: String::new(),
                nodes_left: MOST_NODES,
                whispered: 0,
            };
            let is_content = naming.name(from_content || is_named_by_content(role));
            let text = clip(&naming.text, longest);
            let is_whole = naming.nodes_left > 0 && naming.text.len() < MOST_BYTES && text.chars().count() <= longest;
            (!text.is_empty()).then_some(Name { text, is_content: is_content && is_whole })
        };
        let hint = || {
            let hints = ["title", "placeholder", "aria-placeholder"].map(|name| self.attribute(element, name));
            let hint = hints.into_iter().find(|hint| !hint.is_empty())?;
            Some(Name { text: clip(hint, LONGEST_NAME), is_content: false })
        };
        attempt(false, LONGEST_NAME).or_else(|| attempt(true, LONGEST_CONCEALED_NAME)).or_else(hint).unwrap_or_default()
    }

    /// The text that an element's own markup gives in place of its content.
    fn alternative(&self, element: NodeId) -> Option<String> {
        let given =
            |name| Some(self.attribute(element, name)).filter(|text| !text.is_empty()).map(|it| clip(it, LONGEST_NAME));
        match (self.tag(element), self.dom.control_type(element)) {
            ("img" | "area", _) => given("alt"),
            ("input", "image") => {
                given("alt").or_else(|| given("value")).or_else(|| given("title")).or(Some("Submit".into()))
            }
            ("input", "submit") if !self.has(element, "value") => Some("Submit".into()),
            ("input", "reset") if !self.has(element, "value") => Some("Reset".into()),
            ("input", "button" | "reset" | "submit") => given("value"),
            ("input", "file") => Some("Choose File".into()),
            ("option" | "optgroup", _) => given("label"),
            ("svg" | "g" | "a" | "use" | "path", _) if self.dom.tag(element).is_none() => {
                let title = self.dom.children(element).take(8).find(|&child| self.tag(child) == "title")?;
                Some(clip(self.dom.text(self.dom.first_child(title)?)?, LONGEST_NAME))
            }
            _ => None,
        }
    }
}

impl Naming<'_> {
    /// True if the name came from the subject's content.
    fn name(&mut self, from_content: bool) -> bool {
        let (observer, subject) = (self.observer, self.subject);
        if self.add_referenced(subject) || self.add(observer.attribute(subject, "aria-label")) {
            return false;
        }
        if self.add_labels() || observer.alternative(subject).is_some_and(|text| self.add(&text)) {
            return observer.tag(subject) == "option";
        }
        from_content && self.add_content(subject, false)
    }

    fn add(&mut self, text: &str) -> bool {
        let text = &text[..text.floor_char_boundary(MOST_BYTES.saturating_sub(self.text.len()))];
        self.text.push_str(text);
        !text.trim().is_empty()
    }

    fn add_as_shown(&mut self, text: &str, case: Case) -> bool {
        let text = &text[..text.floor_char_boundary(MOST_BYTES)];
        match case {
            Case::Written => self.add(text),
            Case::Upper => self.add(&text.to_uppercase()),
            Case::Lower => self.add(&text.to_lowercase()),
            Case::Title => text.chars().fold(false, |has_text, letter| {
                let is_in_word = self.text.ends_with(|last: char| last.is_alphanumeric() || matches!(last, '\'' | '’'));
                has_text | self.add(&if is_in_word { letter.to_string() } else { letter.to_uppercase().to_string() })
            }),
        }
    }

    fn add_apart(&mut self, text: &str) -> bool {
        self.add(" ") | self.add(text) | self.add(" ")
    }

    /// Adds the elements that `aria-labelledby` names. None of them is followed further.
    fn add_referenced(&mut self, element: NodeId) -> bool {
        let observer = self.observer;
        let ids = observer.attribute(element, "aria-labelledby").split_ascii_whitespace().take(MOST_LABELS);
        let mut has_text = false;
        for target in ids.filter_map(|id| observer.references.by_id(element, id)) {
            let is_itself = target == self.subject
                && (self.add_apart(observer.attribute(target, "aria-label")) || self.add_labels());
            has_text |= is_itself || (self.add_element(target, true) | self.add(" "));
        }
        has_text
    }

    fn add_labels(&mut self) -> bool {
        let (observer, subject) = (self.observer, self.subject);
        let caption = match observer.tag(subject) {
            "fieldset" => "legend",
            "table" => "caption",
            _ => "",
        };
        let children = observer.page.children(subject).take(if caption.is_empty() { 0 } else { 8 });
        let captions = children.filter(|&child| observer.tag(child) == caption).take(1);
        let labels = observer.references.labels(subject).iter().copied().take(MOST_LABELS).chain(captions);
        labels.fold(false, |has_text, label| has_text | self.add_element(label, true) | self.add(" "))
    }

    /// Adds what stands for an element that names another.
    fn add_element(&mut self, element: NodeId, is_referenced: bool) -> bool {
        let before = self.text.len();
        if !self.add_substitute(element, is_referenced) && !self.add_content(element, is_referenced) {
            self.add(self.observer.attribute(element, "title"));
        }
        !self.text[before..].trim().is_empty()
    }

    /// Adds what takes the place of an element's content, and says whether there is such a thing.
    fn add_substitute(&mut self, element: NodeId, is_referenced: bool) -> bool {
        let observer = self.observer;
        if !is_referenced && self.add_referenced(element) {
            return true;
        }
        let value = match observer.role(element).0 {
            _ if element == self.subject || is_password(observer.dom, element) => None,
            role @ ("combobox" | "listbox" | "searchbox" | "slider" | "spinbutton" | "textbox") => {
                observer.value(element, role)
            }
            _ => None,
        };
        let label = || Some(observer.attribute(element, "aria-label").to_owned()).filter(|it| !it.is_empty());
        let is_field = matches!(observer.tag(element), "input" | "select" | "textarea");
        value.or_else(label).or_else(|| observer.alternative(element)).is_some_and(|text| self.add_apart(&text))
            || is_field
    }

    fn add_content(&mut self, root: NodeId, is_referenced: bool) -> bool {
        let (observer, before) = (self.observer, self.text.len());
        // An element that is not displayed may still name another.
        let is_undisplayed = matches!(observer.presence(root), Presence::Absent | Presence::Ignored);
        let (mut walk, mut starts) = (observer.page.walk(root), Vec::new());
        walk.next();
        while let Some(edge) = walk.next().filter(|_| self.nodes_left > 0 && self.text.len() < MOST_BYTES) {
            match edge {
                Edge::Open(node) => {
                    self.nodes_left -= 1;
                    if self.enter(node, is_referenced, is_undisplayed) {
                        starts.push(self.text.len())
                    } else {
                        walk.skip_node()
                    }
                }
                Edge::Close(node) => {
                    let Some(start) = starts.pop() else { break };
                    let has_title = observer.presence(node) == Presence::Shown && is_titled(observer.role(node));
                    if has_title && self.text[start..].trim().is_empty() {
                        self.add_apart(observer.attribute(node, "title"));
                    }
                    self.part_words_at(node);
                }
            }
        }
        !self.text[before..].trim().is_empty()
    }

    /// Adds what a node says for itself. True if its children are to follow.
    fn enter(&mut self, node: NodeId, is_referenced: bool, is_undisplayed: bool) -> bool {
        let observer = self.observer;
        let (text, presence) = (observer.dom.text(node), observer.presence(node));
        let is_code = observer.page.style(node).own.concealment == Some(Hidden::NotRendered);
        let counts = match presence {
            _ if node == self.subject || is_code => return false,
            Presence::Shown => true,
            Presence::Absent if !is_undisplayed => return false,
            Presence::Ignored if !is_undisplayed => false,
            Presence::Concealed(Hidden::Clip | Hidden::OffScreen | Hidden::Size)
            | Presence::Absent
            | Presence::Ignored => {
                self.whispered += text.unwrap_or_else(|| observer.attribute(node, "aria-label")).trim().len();
                self.takes_concealed || self.whispered <= MOST_WHISPERED
            }
            Presence::Concealed(_) => self.takes_concealed,
        };
        if let Some(text) = text {
            self.add_as_shown(if counts { text } else { " " }, observer.page.style(node).case);
            return false;
        }
        self.part_words_at(node);
        // These have names of their own, as in Chromium.
        let is_apart = || !is_referenced && matches!(observer.role(node).0, "dialog" | "group" | "menu" | "tree");
        !(counts && (self.add_substitute(node, is_referenced) || is_apart()))
    }

    fn part_words_at(&mut self, element: NodeId) {
        if self.observer.page.style(element).display != Display::Inline
            || matches!(self.observer.tag(element), "br" | "wbr")
        {
            self.add(" ");
        }
    }
}

/// Whether the `title` of an element without text counts in the name of one around it.
fn is_titled((role, kind): (&str, Kind)) -> bool {
    role == "img" || kind == Kind::Control
}
