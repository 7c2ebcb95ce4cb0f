//! <https://dom.spec.whatwg.org/#interface-domimplementation>

use std::rc::Rc;

use gleaner_dom::{Doctype, DocumentMode, Dom, MutationError, NodeId, NodeKind, local_name, ns};

use super::arguments::{NullAsEmpty, Nullable, Optional, of_kind};
use super::names;
use crate::bridge::Table;
use crate::quickjs::Result;
use crate::realm::Realm;

/// With the document that it belongs to.
pub struct Implementation(pub NodeId);

pub fn define(table: &mut Table) {
    let mut implementation = table.on::<Rc<Implementation>>();
    implementation.method("hasFeature", |_, _, ()| true);
    implementation.method(
        "createDocumentType",
        |realm, own, (name, public_id, system_id): (String, String, String)| {
            names::check_doctype_name(&name)?;
            realm.edit(|dom| dom.create_doctype(own.0, Doctype { name, public_id, system_id }))
        },
    );
    implementation.method("createHTMLDocument", |realm, _, Optional(title)| -> Result<NodeId> {
        Ok(realm.edit(|dom| html_document(dom, title))??)
    });
    implementation.method("createDocument", |realm, _, arguments| xml_document(realm, arguments));
}

fn html_document(dom: &mut Dom, title: Option<String>) -> std::result::Result<NodeId, MutationError> {
    let document = dom.create_document(DocumentMode::Standard);
    let doctype = dom.create_doctype(document, Doctype { name: "html".to_owned(), ..Doctype::default() });
    dom.insert_before(document, doctype, None)?;
    let add = |dom: &mut Dom, parent, tag| {
        let element = dom.create_bare_element(document, names::html_name(tag));
        dom.insert_before(parent, element, None).map(|()| element)
    };
    let root = add(dom, document, local_name!("html"))?;
    let head = add(dom, root, local_name!("head"))?;
    if let Some(title) = title {
        let (element, text) = (add(dom, head, local_name!("title"))?, dom.create_text(document, &title));
        dom.insert_before(element, text, None)?;
    }
    add(dom, root, local_name!("body")).map(|_| document)
}

fn xml_document(
    realm: &Realm,
    (Nullable(namespace), NullAsEmpty(name), doctype): (Nullable<String>, NullAsEmpty, Option<NodeId>),
) -> Result<NodeId> {
    let doctype = doctype.map(|doctype| of_kind(realm, doctype, NodeKind::Doctype)).transpose()?;
    let content_type = match namespace.as_deref().unwrap_or_default() {
        own if *own == *ns!(html) => "application/xhtml+xml",
        own if *own == *ns!(svg) => "image/svg+xml",
        _ => "application/xml",
    };
    let name = (!name.is_empty()).then(|| names::extract(namespace, &name, names::check_element_name)).transpose()?;
    Ok(realm.edit(|dom| {
        let document = dom.create_document(DocumentMode::Xml);
        dom.set_content_type(document, content_type);
        let root = name.map(|name| dom.create_bare_element(document, name));
        let mut children = doctype.into_iter().chain(root);
        children.try_for_each(|child| dom.insert_before(document, child, None)).map(|()| document)
    })??)
}
