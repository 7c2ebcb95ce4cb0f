//! A node's contents as markup. <https://html.spec.whatwg.org/#dom-parsing-and-serialization>

use gleaner_dom::parse::{self, ShadowRoots};
use gleaner_dom::serialize::{self, Shadows};
use gleaner_dom::{DocumentMode, Dom, MutationError, NodeId, NodeKind, Tree, local_name, xml};

use super::arguments::{NullAsEmpty, of_kind};
use super::html_name;
use super::mixins::Step;
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// What elements and shadow roots share.
pub fn define_inner_html(table: &mut Table) {
    let get = |realm: &Realm, node| match realm.dom() {
        dom if is_xml(&dom, node) => xml::serialize_children(&dom, node),
        dom => serialize::inner_html(&dom, node, Shadows::Omit),
    };
    let mut parent = table.on::<NodeId>();
    parent.attribute("innerHTML", get, |realm, node, NullAsEmpty(markup)| {
        fill(realm, node, parse_fragment(realm, node, &markup)?)
    });
    parent.method("setHTMLUnsafe", |realm, node, html: String| {
        fill(realm, node, parse_html(realm, node, &html, ShadowRoots::Attached)?)
    });
    parent.method("getHTML", |realm, node, options: Value| -> Result<String> {
        let serializable = options.member("serializableShadowRoots")?;
        let roots = options.member::<Option<Vec<NodeId>>>("shadowRoots")?.unwrap_or_default();
        Ok(serialize::inner_html(&realm.dom(), node, Shadows::Chosen { serializable, roots: &roots }))
    });
}

pub fn define_element(table: &mut Table) {
    define_inner_html(table);
    let get = |realm: &Realm, node| match realm.dom() {
        dom if is_xml(&dom, node) => xml::serialize(&dom, node),
        dom => serialize::outer_html(&dom, node, Shadows::Omit),
    };
    let mut element = table.on::<NodeId>();
    element.attribute("outerHTML", get, set_outer_html);
    element.method("insertAdjacentElement", |realm, element, (side, node): (String, NodeId)| -> Result<_> {
        let node = of_kind(realm, node, NodeKind::Element)?;
        let Some((parent, next)) = adjacent(realm, element, &side)? else { return Ok(None) };
        realm.edit(|dom| dom.insert_before(parent, node, next(dom, element)))??;
        Ok(Some(node))
    });
    element.method("insertAdjacentText", |realm, element, (side, text): (String, String)| -> Result<()> {
        let Some((parent, next)) = adjacent(realm, element, &side)? else { return Ok(()) };
        let node = realm.edit(|dom| dom.create_text(dom.document_of(parent), &text))?;
        Ok(realm.edit(|dom| dom.insert_before(parent, node, next(dom, element)))??)
    });
    element.method("insertAdjacentHTML", |realm, element, (side, markup): (String, String)| {
        let place =
            adjacent(realm, element, &side)?.filter(|&(parent, _)| realm.dom().kind(parent) != NodeKind::Document);
        let (parent, next) = place.ok_or_else(unmodifiable)?;
        let fragment = parse_fragment(realm, body_for_root(realm, parent)?, &markup)?;
        place_parsed(realm, parent, fragment, |dom| dom.insert_before(parent, fragment, next(dom, element)))
    });
}

fn is_xml(dom: &Dom, node: NodeId) -> bool {
    dom.mode(node) == DocumentMode::Xml
}

fn unmodifiable() -> Exception {
    Exception::dom(c"NoModificationAllowedError", "The element has no parent that markup can go into.")
}

/// Parses `markup` as the contents of `parent`, into a new fragment.
fn parse_fragment(realm: &Realm, parent: NodeId, markup: &str) -> Result<NodeId> {
    if !is_xml(&realm.dom(), parent) {
        return parse_html(realm, parent, markup, ShadowRoots::Inert);
    }
    realm.charge_tree(markup.len())?;
    let fragment = realm.edit(|dom| xml::parse_fragment(dom, dom.host(parent).unwrap_or(parent), markup))?;
    fragment.map_err(|error| Exception::dom(c"SyntaxError", &format!("The markup is not XML: {error}.")))
}

fn parse_html(realm: &Realm, parent: NodeId, html: &str, roots: ShadowRoots) -> Result<NodeId> {
    realm.charge_tree(html.len())?;
    realm.edit(|dom| {
        let context = match dom.host(parent) {
            Some(host) => host,
            None if dom.is_element(parent) => parent,
            None => new_body(dom, parent),
        };
        if html.contains(['<', '&', '\r', '\0']) || dom.is(context, &local_name!("html")) {
            return parse::fragment_with(dom, context, html, roots, &|| realm.must_stop());
        }
        // Plain text is the most common markup, and needs no parser.
        let fragment = dom.create_fragment(dom.document_of(context));
        dom.replace_with_text(fragment, html);
        fragment
    })
}

fn new_body(dom: &mut Dom, near: NodeId) -> NodeId {
    dom.create_bare_element(dom.document_of(near), html_name(local_name!("body")))
}

/// Markup that is added to an `html` element is parsed as if it went into a body.
fn body_for_root(realm: &Realm, node: NodeId) -> Result<NodeId> {
    realm.edit(|dom| if dom.is(node, &local_name!("html")) && !is_xml(dom, node) { new_body(dom, node) } else { node })
}

/// Has `place` put a parsed fragment under `parent`, and then upgrades its custom elements.
fn place_parsed(
    realm: &Realm,
    parent: NodeId,
    fragment: NodeId,
    place: impl FnOnce(&mut Dom) -> std::result::Result<(), MutationError>,
) -> Result<()> {
    // Entering a document upgrades them anyway.
    let is_connected = realm.dom().is_connected(parent);
    let due = if is_connected { Vec::new() } else { realm.queue_upgrades(fragment) };
    let placed = realm.edit(place)?;
    realm.run_reactions(due)?;
    Ok(placed?)
}

fn fill(realm: &Realm, node: NodeId, fragment: NodeId) -> Result<()> {
    let parent = realm.dom().template_contents(node).unwrap_or(node);
    place_parsed(realm, parent, fragment, |dom| dom.replace_children(parent, fragment))
}

fn set_outer_html(realm: &Realm, element: NodeId, NullAsEmpty(markup): NullAsEmpty) -> Result<()> {
    let Some(parent) = realm.dom().parent(element) else { return Ok(()) };
    if realm.dom().kind(parent) == NodeKind::Document {
        return Err(unmodifiable());
    }
    realm.pin(parent);
    let fragment = parse_fragment(realm, parent, &markup)?;
    place_parsed(realm, parent, fragment, |dom| dom.replace_child(parent, fragment, element))
}

/// Its scripts run when they are inserted. <https://html.spec.whatwg.org/#dom-range-createcontextualfragment>
pub fn contextual_fragment(realm: &Realm, start: NodeId, markup: &str) -> Result<NodeId> {
    let parent = realm.dom().data(start).and_then(|_| realm.dom().parent(start));
    let fragment = parse_fragment(realm, body_for_root(realm, parent.unwrap_or(start))?, markup)?;
    let scripts: Vec<_> = realm.dom().subtree(fragment).filter(|&node| realm.dom().is_script(node)).collect();
    for script in scripts {
        realm.edit(|dom| dom.set_started(script, false))?;
        realm.stop_forcing_async(script);
    }
    realm.upgrade_subtree(fragment).map(|()| fragment)
}

/// The parent that a node on this side of `element` gets, if there is one, and how to find its next sibling.
fn adjacent(realm: &Realm, element: NodeId, side: &str) -> Result<Option<(NodeId, Step)>> {
    let own_parent = realm.dom().parent(element);
    let (parent, next): (_, Step) = match side.to_ascii_lowercase().as_str() {
        "beforebegin" => (own_parent, |_, element| Some(element)),
        "afterbegin" => (Some(element), Dom::first_child),
        "beforeend" => (Some(element), |_, _| None),
        "afterend" => (own_parent, Dom::next_sibling),
        _ => return Err(Exception::dom(c"SyntaxError", &format!("{side:?} is not a position."))),
    };
    Ok(parent.inspect(|&parent| realm.pin(parent)).map(|parent| (parent, next)))
}
