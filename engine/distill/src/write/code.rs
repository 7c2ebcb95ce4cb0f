//! Code, with its exact white space and without what highlighters put around it.

use std::mem;

use gleaner_dom::style::{Display, WhiteSpace};
use gleaner_dom::{Edge, NodeId, Tree, local_name};

use super::{Step, Writer};
use crate::safety::strip_invisible;
use crate::view::View;

/// What stands before a language's name in a class.
const LANGUAGE_PREFIXES: [&str; 6] = ["language-", "lang-", "highlight-source-", "highlight-", "brush:", "src-"];

/// Languages that some generators give as a bare class.
const BARE_LANGUAGES: [&str; 24] = [
    "bash",
    "c",
    "cpp",
    "csharp",
    "css",
    "go",
    "haskell",
    "html",
    "java",
    "javascript",
    "js",
    "json",
    "kotlin",
    "php",
    "python",
    "r",
    "ruby",
    "rust",
    "sh",
    "shell",
    "sql",
    "typescript",
    "xml",
    "yaml",
];

impl Writer<'_> {
    pub(super) fn code_block(&mut self, node: NodeId) -> Step {
        let mut code = mem::take(&mut self.buffer);
        collect(self.view, node, &mut code);
        let cleaned = if self.view.options.safe { strip_invisible(&code) } else { code.as_str().into() };
        let start = cleaned[..cleaned.len() - cleaned.trim_start().len()].rfind('\n').map_or(0, |newline| newline + 1);
        let lines = cleaned[start..].trim_end();
        if !lines.is_empty() {
            self.out.code_block(language(self.view, node), lines);
        }
        self.buffer = code;
        Step::Skip
    }

    pub(super) fn code(&mut self, node: NodeId) -> Step {
        let view = self.view;
        let style = view.page.style(node);
        // Markdown has no links inside code, but code inside a link is the same to a reader.
        let mut children = view.page.children(node);
        let only_child = children.next().filter(|_| children.next().is_none());
        let link = only_child.filter(|&child| view.dom.is(child, &local_name!("a")) && self.writes_links());
        let mut code = mem::take(&mut self.buffer);
        collect(view, node, &mut code);
        let is_listing = code.trim().contains('\n')
            && (style.white_space != WhiteSpace::Collapse
                || view.glance(node).any(|inner| {
                    matches!(view.dom.tag(inner), Some(&local_name!("br") | &local_name!("pre") | &local_name!("div")))
                }));
        if is_listing {
            return self.code_block(node);
        }
        match link.and_then(|link| self.targets.resolve(view.attribute(link, local_name!("href")))) {
            Some(target) => {
                self.out.open_link(target);
                self.out.code(&code);
                self.out.close_span();
            }
            None => self.out.code(&code),
        }
        self.buffer = code;
        Step::Skip
    }

    /// A listing that is preformatted by its style alone, as editors and some highlighters make them.
    pub(super) fn is_styled_listing(&self, node: NodeId) -> bool {
        let style = self.view.page.style(node);
        style.white_space == WhiteSpace::Keep
            && style.display == Display::Block
            && (self.view.attribute(node, local_name!("style")).contains("monospace")
                || self.view.has_class(node, |class| {
                    class.split(['-', '_']).any(|word| {
                        matches!(word, "code" | "codeblock" | "highlight" | "hljs" | "cm" | "language" | "mono")
                    })
                }))
    }

    /// A diagram's source that a script has replaced with the drawing.
    pub(super) fn is_drawn(&self, listing: NodeId) -> bool {
        let dom = self.view.dom;
        let is_blank = |node| !dom.is_element(node) && dom.text(node).is_none_or(|text| text.trim_ascii().is_empty());
        let mut children = self.view.page.children(listing).filter(|&child| !is_blank(child));
        children.next().and_then(|only| dom.name(only)).is_some_and(|name| name.local == local_name!("svg"))
            && children.next().is_none()
    }

    pub(super) fn is_copy_button(&self, node: NodeId) -> bool {
        let class = self.view.attribute(node, local_name!("class"));
        let id = self.view.attribute(node, local_name!("id"));
        ["copy", "Copy", "clipboard"].iter().any(|word| class.contains(word) || id.contains(word))
    }
}

/// Replaces `code` with the text under `root`.
fn collect(view: View, root: NodeId, code: &mut String) {
    code.clear();
    // Lines that are boxes may have line breaks between them as well, and those do not count twice.
    let mut owes_newline = false;
    let mut walk = view.page.walk(root);
    while let Some(edge) = walk.next() {
        match edge {
            Edge::Open(node) if view.skips(node) => walk.skip_node(),
            Edge::Open(node) if !view.dom.is_element(node) => {
                if let Some(text) = view.text(node).filter(|text| !is_indentation_of_markup(view, node, root, text)) {
                    if mem::take(&mut owes_newline) && !text.starts_with('\n') {
                        code.push('\n');
                    }
                    push_normalised(text, code);
                }
                walk.skip_node();
            }
            Edge::Open(node) if node == root => {}
            Edge::Open(node) => match view.dom.tag(node) {
                Some(&local_name!("br")) => {
                    code.push('\n');
                    owes_newline = false;
                    walk.skip_node();
                }
                Some(&local_name!("button")) | None => walk.skip_node(),
                _ if is_gutter(view, node) => walk.skip_node(),
                _ if is_marked_line(view, node) => {
                    if mem::take(&mut owes_newline) || !code.is_empty() && !code.ends_with('\n') {
                        code.push('\n');
                    }
                    owes_newline = view.page.first_child(node).is_none();
                }
                _ if view.page.style(node).display == Display::Block => {
                    owes_newline |= !code.is_empty() && !code.ends_with('\n')
                }
                _ => {}
            },
            Edge::Close(node) if node != root && view.page.style(node).display == Display::Block => {
                owes_newline |= !code.is_empty() && !code.ends_with('\n');
            }
            Edge::Close(_) => {}
        }
    }
}

fn push_normalised(text: &str, code: &mut String) {
    if memchr::memchr2(b'\r', 0xa0, text.as_bytes()).is_none() {
        code.push_str(text);
    } else {
        code.push_str(&text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " "));
    }
}

/// White space between the tags of a table that holds a listing.
fn is_indentation_of_markup(view: View, node: NodeId, root: NodeId, text: &str) -> bool {
    view.page.style(node).white_space == WhiteSpace::Collapse
        && view.dom.is(root, &local_name!("table"))
        && text.contains('\n')
        && text.trim_ascii().is_empty()
}

fn is_marked_line(view: View, node: NodeId) -> bool {
    view.dom.is(node, &local_name!("tr"))
        || view.attribute(node, local_name!("class")).len() >= 4
            && view
                .has_class(node, |class| matches!(class, "line" | "code-line" | "token-line" | "cm-line" | "ec-line"))
}

/// Line numbers, or the bar of buttons that some highlighters put inside a listing.
pub(super) fn is_gutter(view: View, node: NodeId) -> bool {
    let class = view.attribute(node, local_name!("class"));
    let is_numbers = |class: &str| {
        matches!(class, "ln" | "lnt" | "gl" | "blob-num" | "hljs-ln-numbers" | "hljs-ln-n")
            || class.len() >= 6
                && ["lineno", "line-num", "linenum", "line_num", "lineNum", "gutter"]
                    .iter()
                    .any(|word| class.contains(word))
    };
    let holds_only_numbers = || {
        view.glance(node)
            .filter_map(|inner| view.dom.text(inner))
            .flat_map(|text| text.chars().take(256))
            .all(|sign| sign.is_ascii_digit() || sign.is_whitespace() || matches!(sign, '.' | ':' | '|'))
    };
    class.split_ascii_whitespace().any(|class| {
        is_numbers(class) && holds_only_numbers() || matches!(class, "copy" | "copy-button" | "copybtn" | "buttons")
    })
}

fn language<'a>(view: View<'a>, node: NodeId) -> &'a str {
    // A bar of buttons may come before the code.
    let inside = view.glance(node).filter(|&inner| inner == node || view.dom.is(inner, &local_name!("code"))).take(3);
    let in_table = view.dom.is(node, &local_name!("table")).then(|| view.glance(node)).into_iter().flatten();
    let declared = inside
        .map(|element| (element, true))
        .chain(view.page.ancestors(node).take(3).map(|element| (element, false)))
        .chain(in_table.map(|element| (element, false)))
        .filter_map(|(element, is_own)| declared_language(view, element, is_own))
        .find(|name| {
            name.len() <= 24 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+#-_.".contains(&byte))
        });
    declared
        .filter(|name| !matches!(*name, "none" | "default" | "plain" | "plaintext" | "text" | "undefined"))
        .unwrap_or_default()
}

fn declared_language<'a>(view: View<'a>, element: NodeId, is_own: bool) -> Option<&'a str> {
    let classes = view.attribute(element, local_name!("class"));
    let classes = classes.get(..classes.len().min(256))?;
    let words = || classes.split_ascii_whitespace();
    let prefixed = || {
        words().find_map(|class| {
            LANGUAGE_PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)).filter(|name| !name.is_empty())
        })
    };
    let announced = || {
        words()
            .skip_while(|class| !matches!(*class, "brush:" | "sourceCode"))
            .nth(1)
            .map(|name| name.trim_end_matches(';'))
    };
    let bare =
        || words().chain([view.attribute(element, local_name!("lang"))]).find(|class| BARE_LANGUAGES.contains(class));
    let data = || ["data-language", "data-lang"].iter().find_map(|name| view.dom.attribute_named(element, name));
    prefixed().or_else(data).or_else(announced).or_else(|| is_own.then(bare)?)
}
