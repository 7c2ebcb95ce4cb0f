//! <https://dom.spec.whatwg.org/#interface-document>

use gleaner_dom::{Doctype, DocumentMode, Dom, MutationError, NodeId, NodeKind, QualName, Tree, local_name, ns};

use super::{mixins, names, node, query, shadow, traversal};
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;
use crate::web::html;

pub fn define(table: &mut Table) {
    table.constructor(|realm, new_target, ()| {
        realm.wrap_constructed(realm.edit(|dom| dom.create_document(DocumentMode::Xml))?, new_target)
    });
    table.include("ParentNode", mixins::define_parent_node);
    table.include("Finders", query::define_finders);
    table.include("DocumentOrShadowRoot", shadow::define_document_or_root);
    table.in_library("dom/attributes.js", &[], &["createAttribute"]);
    table.in_library("dom/events.js", &[], &["createEvent"]);
    table.in_library("dom/range.js", &[], &["createRange", "getSelection"]);
    html::define_document(table);
    let mut document = table.on::<NodeId>();
    document.getter("implementation", |realm, document| {
        realm.same_object(document, "implementation", || realm.instance("DOMImplementation", ()))
    });
    for name in ["URL", "documentURI"] {
        document.getter(name, |realm, document| match () {
            _ if document == realm.document() => String::from(realm.environment.url()),
            _ => "about:blank".to_owned(),
        });
    }
    for name in ["characterSet", "charset", "inputEncoding"] {
        document.getter(name, |realm, _| realm.environment.encoding().name());
    }
    let mode = |realm: &Realm, document| realm.dom().mode(document);
    document.getter(
        "compatMode",
        move |realm, own| if mode(realm, own) == DocumentMode::Quirks { "BackCompat" } else { "CSS1Compat" },
    );
    document.getter(
        "contentType",
        move |realm, own| if mode(realm, own) == DocumentMode::Xml { "application/xml" } else { "text/html" },
    );
    document.getter("doctype", |realm, document| {
        realm.dom().children(document).find(|&child| realm.dom().doctype(child).is_some())
    });
    document.getter("documentElement", |realm, document| realm.dom().document_element(document));
    document.method("getElementById", query::by_id);
    document.method("createElement", create_element);
    document.method(
        "createElementNS",
        |realm, document, (namespace, name, options): (Option<String>, String, Value)| {
            realm.create_element(
                document,
                names::extract(namespace, &name, names::check_element_name)?,
                options.member("is")?,
            )
        },
    );
    document.method("createDocumentFragment", |realm, document, ()| realm.edit(|dom| dom.create_fragment(document)));
    document
        .method("createTextNode", |realm, document, text: String| realm.edit(|dom| dom.create_text(document, &text)));
    document
        .method("createComment", |realm, document, text: String| realm.edit(|dom| dom.create_comment(document, &text)));
    document.method("createCDATASection", |realm, document, text: String| {
        realm.edit(|dom| dom.create_cdata(document, &text))
    });
    document.method("createProcessingInstruction", |realm, document, (target, text): (String, String)| {
        names::check_element_name(&target)?;
        realm.edit(|dom| dom.create_instruction(document, &target, &text))
    });
    document.method("importNode", |realm, document, (source, deep): (NodeId, bool)| {
        node::clone(realm, movable(realm, source)?, document, deep)
    });
    document.method("adoptNode", |realm, document, node: NodeId| {
        let node = movable(realm, node)?;
        realm.edit(|dom| dom.adopt(node, dom.document_of(document))).map(|()| node)
    });
    document.method("createTreeWalker", |realm, _, arguments| traversal::create(realm, "TreeWalker", arguments));
    document.method("createNodeIterator", |realm, _, arguments| traversal::create(realm, "NodeIterator", arguments));
}

/// <https://dom.spec.whatwg.org/#dom-document-createelement>
fn create_element(realm: &Realm, document: NodeId, (mut name, options): (String, Value)) -> Result<NodeId> {
    names::check_element_name(&name)?;
    let is_html = realm.dom().mode(document) != DocumentMode::Xml;
    if is_html {
        name.make_ascii_lowercase();
    }
    realm.create_element(
        document,
        QualName::new(None, if is_html { ns!(html) } else { ns!() }, name.into()),
        options.member("is")?,
    )
}

fn movable(realm: &Realm, node: NodeId) -> Result<NodeId> {
    let kind = realm.dom().kind(node);
    match kind {
        NodeKind::Document | NodeKind::ShadowRoot => {
            Err(Exception::dom(c"NotSupportedError", "This node cannot change documents."))
        }
        _ => Ok(node),
    }
}

pub fn define_doctype(table: &mut Table) {
    table.include("ChildNode", mixins::define_child_node);
    let part =
        |part: fn(&Doctype) -> &str| move |realm: &Realm, node| realm.dom().doctype(node).map(part).map(Value::string);
    let mut doctype = table.on::<NodeId>();
    doctype.getter("name", part(|doctype| &doctype.name));
    doctype.getter("publicId", part(|doctype| &doctype.public_id));
    doctype.getter("systemId", part(|doctype| &doctype.system_id));
}

/// <https://dom.spec.whatwg.org/#interface-domimplementation>
pub fn define_implementation(table: &mut Table) {
    let mut implementation = table.on::<Value>();
    implementation.method("hasFeature", |_, _, ()| true);
    implementation.method("createDocumentType", |realm, _, (name, public_id, system_id): (String, String, String)| {
        realm.edit(|dom| dom.create_doctype(realm.document(), Doctype { name, public_id, system_id }))
    });
    implementation.method("createHTMLDocument", |realm, _, title: Option<String>| -> Result<NodeId> {
        Ok(realm.edit(|dom| html_document(dom, title))??)
    });
    implementation.method("createDocument", create_document);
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
        let element = add(dom, head, local_name!("title"))?;
        dom.replace_with_text(element, &title);
    }
    add(dom, root, local_name!("body")).map(|_| document)
}

fn create_document(
    realm: &Realm,
    _: Value,
    (namespace, name, doctype): (Option<String>, Option<String>, Option<NodeId>),
) -> Result<NodeId> {
    let name = name
        .filter(|name| !name.is_empty())
        .map(|name| names::extract(namespace, &name, names::check_element_name))
        .transpose()?;
    Ok(realm.edit(|dom| {
        let document = dom.create_document(DocumentMode::Xml);
        let root = name.map(|name| dom.create_bare_element(document, name));
        doctype
            .into_iter()
            .chain(root)
            .try_for_each(|child| dom.insert_before(document, child, None))
            .map(|()| document)
    })??)
}
