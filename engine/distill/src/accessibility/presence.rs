//! Which nodes are there as the page stands. Unlike a reading, this leaves out what is still to be opened.

use gleaner_dom::forms::Layer;
use gleaner_dom::style::{Display, Hidden, Visibility};
use gleaner_dom::{Dom, Edge, NodeId, Page, Tree, local_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Shown,
    /// It is in the accessibility tree, but nobody can see it, for this reason.
    Concealed(Hidden),
    /// It is not in the tree, though something under it may be.
    Ignored,
    /// Neither it nor anything under it is in the tree.
    Absent,
}

/// What a node passes down.
#[derive(Clone, Copy, Default)]
struct Inherited {
    is_absent: bool,
    is_invisible: bool,
    is_behind_modal: bool,
}

/// By node. Unless `is_safe`, nothing counts as concealed.
pub fn of_all(page: &Page, is_safe: bool) -> Vec<Presence> {
    let (dom, modal) = (page.dom(), modal(page));
    let mut presence = vec![Presence::Absent; dom.node_count()];
    let mut inherited = vec![Inherited { is_behind_modal: modal.is_some(), ..Inherited::default() }; dom.node_count()];
    for node in page.subtree(Dom::DOCUMENT) {
        let (style, above) = (page.style(node), inherited[page.parent(node).unwrap_or(node).index()]);
        let is_root = matches!(dom.tag(node), Some(&local_name!("html") | &local_name!("body")));
        let is_aria_hidden = dom
            .attribute(node, &local_name!("aria-hidden"))
            .is_some_and(|it| it.trim_ascii().eq_ignore_ascii_case("true"));
        let own = Inherited {
            is_absent: above.is_absent
                || style.own.is_undisplayed()
                || (is_aria_hidden && !is_root)
                || dom.is_script(node),
            is_invisible: style.own.is_visible.map_or(above.is_invisible, |is_visible| !is_visible),
            is_behind_modal: (above.is_behind_modal && modal != Some(node)) || has_inert(dom, node),
        };
        inherited[node.index()] = own;
        presence[node.index()] = match style.visibility {
            _ if own.is_absent => Presence::Absent,
            _ if own.is_invisible || own.is_behind_modal => Presence::Ignored,
            Visibility::Hidden(reason) if is_safe => Presence::Concealed(reason),
            _ => Presence::Shown,
        };
    }
    presence
}

/// Whether a person cannot reach the node: it is `inert`, or behind a modal dialog.
pub fn is_inert(page: &Page, node: NodeId) -> bool {
    let modal = modal(page);
    let decider = page.lineage(node).find(|&own| Some(own) == modal || has_inert(page.dom(), own));
    decider.map_or(modal.is_some(), |decider| has_inert(page.dom(), decider))
}

fn has_inert(dom: &Dom, node: NodeId) -> bool {
    dom.attribute_named(node, "inert").is_some()
}

/// Of several, the last in the tree is taken to be on top. One in a frame holds up only that frame, and is passed over.
fn modal(page: &Page) -> Option<NodeId> {
    let dom = page.dom();
    let is_modal = |&node: &NodeId| dom.is(node, &local_name!("dialog")) && dom.layer(node) == Some(Layer::Modal);
    let is_pages_own = |&node: &NodeId| !page.ancestors(node).any(|above| dom.is_frame(above));
    page.subtree(Dom::DOCUMENT).filter(is_modal).filter(is_pages_own).last()
}

/// Whether the page displays `phrase` as it stands, whatever the case and the white space.
pub fn displays(page: &Page, phrase: &str) -> bool {
    let (dom, mut text, mut walk) = (page.dom(), String::new(), page.walk(Dom::DOCUMENT));
    while let Some(edge) = walk.next() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let style = page.style(node);
        if style.display != Display::Inline || dom.is(node, &local_name!("br")) {
            text.push(' ');
        }
        match edge {
            Edge::Open(_) if style.own.is_undisplayed() => walk.skip_node(),
            Edge::Open(_) if style.visibility == Visibility::Hidden(Hidden::Visibility) => {}
            Edge::Open(_) if matches!(dom.control_type(node), "button" | "reset" | "submit") => {
                text.extend(dom.attribute(node, &local_name!("value")).filter(|_| dom.first_child(node).is_none()));
            }
            Edge::Open(_) => text.extend(dom.text(node)),
            Edge::Close(_) => {}
        }
    }
    let folded = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    folded(&text).contains(&folded(phrase))
}
