//! Where a person's pointer or typing lands, when an agent names the element around it.

use std::collections::HashSet;
use std::iter::successors;

use gleaner_dom::style::{Hidden, Visibility};
use gleaner_dom::{Dom, NodeId, Page, Tree, local_name};

/// Controls that pages restyle are often transparent or tiny, and work all the same.
pub fn is_in_reach(page: &Page, element: NodeId) -> bool {
    let element = page.dom().select_of(element).unwrap_or(element);
    !matches!(
        page.style(element).visibility,
        Visibility::Openable | Visibility::Hidden(Hidden::NotRendered | Hidden::Display | Hidden::Visibility)
    )
}

fn is_field(dom: &Dom, element: NodeId) -> bool {
    let is_editing_host = || dom.attribute_named(element, "contenteditable").is_some_and(|state| state != "false");
    match dom.control_type(element) {
        "" | "fieldset" | "output" => is_editing_host(),
        kind => !matches!(kind, "button" | "submit" | "reset" | "image"),
    }
}

/// The field that `element` is, labels, lies in or wraps.
pub fn field_of(page: &Page, element: NodeId) -> Option<NodeId> {
    let dom = page.dom();
    let labelled = || {
        let id = dom.attribute(element, &local_name!("for")).filter(|_| dom.is(element, &local_name!("label")))?;
        dom.subtree(dom.root(element)).find(|&node| dom.attribute(node, &local_name!("id")) == Some(id))
    };
    let inner = || page.subtree(element).find(|&node| is_field(dom, node) && is_in_reach(page, node));
    dom.lineage(element).find(|&node| is_field(dom, node)).or_else(labelled).or_else(inner)
}

/// A component listens inside its shadow root, where a real click lands: on the control around its first text, or else on
/// its first control.
pub fn inner_control(page: &Page, host: NodeId) -> Option<NodeId> {
    let dom = page.dom();
    dom.shadow_root(host)?;
    let is_control = |&node: &NodeId| node != host && is_control(dom, node) && is_in_reach(page, node);
    let is_label = |&node: &NodeId| dom.is(node, &local_name!("label"));
    let control = match texts(page, host).next() {
        Some(text) => page.ancestors(text).take_while(|&node| node != host).find(is_control),
        None => page.subtree(host).find(is_control),
    }?;
    // Keys and the focus would not pass through a label.
    let labelled = || field_of(page, control).or_else(|| page.subtree(host).find(|it| is_control(it) && !is_label(it)));
    Some(is_label(&control).then(labelled).flatten().unwrap_or(control))
}

/// Widgets listen on an element inside their wrapper. So the pointer goes on to the innermost element that holds all the
/// text, or with no text towards its field or through only children, and stops at a control.
pub fn under_pointer(page: &Page, element: NodeId) -> NodeId {
    let (dom, mut texts) = (page.dom(), texts(page, element));
    let way_down: Vec<_> = match (texts.next(), texts.last()) {
        (Some(first), last) => {
            let around_last: HashSet<_> = page.ancestors(last.unwrap_or(first)).collect();
            let within = page.ancestors(first).take_while(|&node| node != element);
            let way_up: Vec<_> = within.filter(|node| around_last.contains(node)).chain([element]).collect();
            way_up.into_iter().rev().collect()
        }
        (None, _) => {
            let mut fields = page.subtree(element).filter(|&node| is_field(dom, node) && is_in_reach(page, node));
            let field = fields.next().filter(|_| fields.next().is_none());
            let around_field: HashSet<_> = field.into_iter().flat_map(|field| page.ancestors(field)).collect();
            let next = |&parent: &NodeId| {
                let mut shown = page.children(parent).filter(|&node| dom.is_element(node) && is_in_reach(page, node));
                let only_child = shown.next().filter(|_| shown.next().is_none());
                only_child.or_else(|| page.children(parent).find(|node| around_field.contains(node)))
            };
            successors(Some(element), next).collect()
        }
    };
    let control = way_down.iter().find(|&&node| is_control(dom, node));
    control.or(way_down.last()).copied().unwrap_or(element)
}

fn is_control(dom: &Dom, node: NodeId) -> bool {
    let has = |name| dom.has_attribute(node, &name);
    matches!(dom.tag(node).map(|tag| &**tag), Some("a" | "button" | "input" | "label" | "summary"))
        || has(local_name!("tabindex")) && has(local_name!("role"))
        || is_field(dom, node)
}

fn texts(page: &Page, element: NodeId) -> impl Iterator<Item = NodeId> {
    let has_words = |node| page.dom().text(node).is_some_and(|text| !text.trim().is_empty());
    page.subtree(element).filter(move |&node| has_words(node) && is_in_reach(page, node))
}
