//! A tree back to HTML. <https://html.spec.whatwg.org/#serialising-html-fragments>

use html5ever::{LocalName, QualName, local_name, ns};

use crate::{Dom, Edge, NodeId, NodeKind, Tree};

/// What to do with shadow trees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shadows<'a> {
    /// Leave them out, as `innerHTML` does.
    Omit,
    /// Write each as a `<template shadowrootmode>`.
    Declare,
    /// Write only some of them, as `getHTML` does.
    Chosen {
        /// Whether those that call themselves serializable are among them.
        serializable: bool,
        /// The others.
        roots: &'a [NodeId],
    },
}

impl Shadows<'_> {
    fn includes(self, dom: &Dom, root: NodeId) -> bool {
        match self {
            Shadows::Omit => false,
            Shadows::Declare => true,
            Shadows::Chosen { serializable, roots } => {
                roots.contains(&root) || serializable && dom.shadow_init(root).is_some_and(|init| init.serializable)
            }
        }
    }
}

/// The node and all under it.
pub fn outer_html(dom: &Dom, node: NodeId, shadows: Shadows) -> String {
    write(dom, node, shadows, true)
}

/// All that is under the node.
pub fn inner_html(dom: &Dom, node: NodeId, shadows: Shadows) -> String {
    write(dom, node, shadows, false)
}

fn write(dom: &Dom, root: NodeId, shadows: Shadows, includes_root: bool) -> String {
    let mut html = String::new();
    // One walk for each template or shadow tree that is open.
    let mut walks = vec![dom.walk(root)];
    while let Some(walk) = walks.last_mut() {
        match walk.next() {
            Some(Edge::Open(node)) => {
                if includes_root || node != root {
                    open(dom, node, &mut html);
                }
                if dom.tag(node).is_some_and(is_void) {
                    walk.skip_node();
                } else if let Some(contents) = dom.template_contents(node) {
                    walk.skip_children();
                    walks.push(dom.walk(contents));
                } else if let Some(shadow) = dom.shadow_root(node).filter(|&shadow| shadows.includes(dom, shadow)) {
                    walks.push(dom.walk(shadow));
                }
            }
            Some(Edge::Close(node)) if includes_root || node != root => close(dom, node, &mut html),
            Some(Edge::Close(_)) => {}
            None => drop(walks.pop()),
        }
    }
    html
}

fn open(dom: &Dom, node: NodeId, html: &mut String) {
    let data = dom.data(node).unwrap_or_default();
    match dom.kind(node) {
        NodeKind::Element => {
            html.push('<');
            dom.name(node).into_iter().for_each(|name| push_element_name(name, html));
            if let Some(is) = dom.is_value(node).filter(|_| dom.attribute_named(node, "is").is_none()) {
                html.push_str(" is=\"");
                escape(is, true, html);
                html.push('"');
            }
            for (name, value) in dom.attributes(node) {
                html.push(' ');
                match name.ns {
                    ns!(xml) => html.extend(["xml:", &name.local]),
                    ns!(xlink) => html.extend(["xlink:", &name.local]),
                    _ => push_qualified(name, html),
                }
                html.push_str("=\"");
                escape(value, true, html);
                html.push('"');
            }
            html.push('>');
        }
        NodeKind::Text | NodeKind::CData => match dom.parent(node).and_then(|parent| dom.tag(parent)) {
            // Where no script can run, its content is markup, and text in it is only text.
            Some(&local_name!("noscript")) if !dom.has_window(dom.document_of(node)) => escape(data, false, html),
            Some(tag) if holds_unescaped_text(tag) => html.push_str(data),
            _ => escape(data, false, html),
        },
        NodeKind::Comment => html.extend(["<!--", data, "-->"]),
        NodeKind::Instruction => html.extend(["<?", dom.instruction_target(node).unwrap_or_default(), " ", data, ">"]),
        NodeKind::Doctype => html.extend(["<!DOCTYPE ", dom.doctype(node).map_or("", |doctype| &doctype.name), ">"]),
        NodeKind::ShadowRoot => {
            let init = dom.shadow_init(node).unwrap_or_default();
            html.extend(["<template shadowrootmode=\"", if init.closed { "closed" } else { "open" }, "\""]);
            let flags = [
                ("delegatesfocus", init.delegates_focus),
                ("serializable", init.serializable),
                ("clonable", init.clonable),
            ];
            html.extend(
                flags.iter().filter(|(_, is_set)| *is_set).flat_map(|(name, _)| [" shadowroot", name, "=\"\""]),
            );
            html.push('>');
        }
        NodeKind::Document | NodeKind::Fragment | NodeKind::Attribute => {}
    }
}

fn close(dom: &Dom, node: NodeId, html: &mut String) {
    if let Some(name) = dom.name(node) {
        html.push_str("</");
        push_element_name(name, html);
        html.push('>');
    } else if dom.kind(node) == NodeKind::ShadowRoot {
        html.push_str("</template>");
    }
}

fn push_element_name(name: &QualName, html: &mut String) {
    match name.ns {
        ns!(html) | ns!(svg) | ns!(mathml) => html.push_str(&name.local),
        _ => push_qualified(name, html),
    }
}

/// Writes `prefix:local`, or `local` if there is no prefix.
pub fn push_qualified(name: &QualName, out: &mut String) {
    if let Some(prefix) = name.prefix.as_deref().filter(|prefix| !prefix.is_empty()) {
        out.extend([prefix, ":"]);
    }
    out.push_str(&name.local);
}

fn escape(text: &str, is_attribute: bool, html: &mut String) {
    for character in text.chars() {
        match character {
            '&' => html.push_str("&amp;"),
            '\u{a0}' => html.push_str("&nbsp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' if is_attribute => html.push_str("&quot;"),
            other => html.push(other),
        }
    }
}

pub(crate) fn is_void(tag: &LocalName) -> bool {
    matches!(
        &**tag,
        "area"
            | "base"
            | "basefont"
            | "bgsound"
            | "br"
            | "col"
            | "embed"
            | "frame"
            | "hr"
            | "img"
            | "input"
            | "keygen"
            | "link"
            | "meta"
            | "param"
            | "source"
            | "track"
            | "wbr"
    )
}

pub(crate) fn holds_unescaped_text(tag: &LocalName) -> bool {
    matches!(
        *tag,
        local_name!("script")
            | local_name!("style")
            | local_name!("xmp")
            | local_name!("iframe")
            | local_name!("noembed")
            | local_name!("noframes")
            | local_name!("noscript")
            | local_name!("plaintext")
    )
}
