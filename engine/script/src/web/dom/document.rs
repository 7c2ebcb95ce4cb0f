//! <https://dom.spec.whatwg.org/#interface-document>

use gleaner_dom::{Doctype, DocumentMode, NodeId, NodeKind, QualName, Tree, ns, xml};

use super::arguments::{Nullable, Optional};
use super::implementation::Implementation;
use super::{mixins, names, node, parser, query, range, shadow, traversal, xpath};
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
    table.include("XPathEvaluatorBase", xpath::define_base);
    table.in_library("dom/events.js", &[], &["createEvent"]);
    html::define_document(table);
    parser::define_document(table);
    define_facts(table);
    define_factories(table);
    let mut document = table.on::<NodeId>();
    document.method("getElementById", query::by_id);
    document.method("importNode", import);
    document.method("adoptNode", adopt);
    document.method("createRange", range::create);
    document.method("createTreeWalker", |realm, _, arguments| traversal::create_walker(realm, arguments));
    document.method("createNodeIterator", |realm, _, arguments| traversal::create_iterator(realm, arguments));
}

fn define_facts(table: &mut Table) {
    let mut document = table.on::<NodeId>();
    document.getter("implementation", |realm, document| {
        realm.same_object(document, "implementation", || realm.instance("DOMImplementation", Implementation(document)))
    });
    for name in ["URL", "documentURI"] {
        document.getter(name, |realm, document| match realm.dom().document_url(document) {
            _ if document == realm.document() => String::from(realm.environment.url()),
            url => url.map_or("about:blank", |url| url.as_str()).to_owned(),
        });
    }
    for name in ["characterSet", "charset", "inputEncoding"] {
        document.getter(
            name,
            |realm, own| if own == realm.document() { realm.environment.encoding().name() } else { "UTF-8" },
        );
    }
    document.getter("compatMode", |realm, own| {
        if realm.dom().mode(own) == DocumentMode::Quirks { "BackCompat" } else { "CSS1Compat" }
    });
    document.getter("contentType", |realm, document| Value::string(realm.dom().content_type(document)));
    document.getter("doctype", |realm, document| {
        realm.dom().children(document).find(|&child| realm.dom().doctype(child).is_some())
    });
    document.getter("documentElement", |realm, document| realm.dom().document_element(document));
}

fn define_factories(table: &mut Table) {
    let mut document = table.on::<NodeId>();
    document.method("createElement", |realm, document, (name, options): (String, Value)| {
        names::check_element_name(&name)?;
        let is_xhtml = |content_type| content_type == "application/xhtml+xml";
        let is_html = is_html(realm, document) || is_xhtml(realm.dom().content_type(document));
        let name = QualName::new(None, if is_html { ns!(html) } else { ns!() }, folded(realm, document, name).into());
        create_element(realm, document, name, &options)
    });
    document.method("createElementNS", |realm, document, (Nullable(namespace), name, options): (_, String, Value)| {
        create_element(realm, document, names::extract(namespace, &name, names::check_element_name)?, &options)
    });
    document.method("createAttribute", |realm, document, name: String| {
        names::check_attribute_name(&name)?;
        let name = names::plain_name(folded(realm, document, name));
        realm.edit(|dom| dom.create_attribute(document, name, ""))
    });
    document.method("createAttributeNS", |realm, document, (Nullable(namespace), name): (_, String)| {
        let name = names::extract(namespace, &name, names::check_attribute_name)?;
        realm.edit(|dom| dom.create_attribute(document, name, ""))
    });
    document.method("createDocumentFragment", |realm, document, ()| realm.edit(|dom| dom.create_fragment(document)));
    document
        .method("createTextNode", |realm, document, text: String| realm.edit(|dom| dom.create_text(document, &text)));
    document
        .method("createComment", |realm, document, text: String| realm.edit(|dom| dom.create_comment(document, &text)));
    document.method("createCDATASection", |realm, document, text: String| match () {
        () if is_html(realm, document) => Err(Exception::dom(c"NotSupportedError", "HTML has no CDATA sections.")),
        () if text.contains("]]>") => Err(names::invalid(&text)),
        () => realm.edit(|dom| dom.create_cdata(document, &text)),
    });
    document.method("createProcessingInstruction", |realm, document, (target, text): (String, String)| match () {
        () if !xml::is_name(&target) => Err(names::invalid(&target)),
        () if text.contains("?>") => Err(names::invalid(&text)),
        () => realm.edit(|dom| dom.create_instruction(document, &target, &text)),
    });
}

fn is_html(realm: &Realm, document: NodeId) -> bool {
    realm.dom().mode(document) != DocumentMode::Xml
}

fn folded(realm: &Realm, document: NodeId, mut name: String) -> String {
    if is_html(realm, document) {
        name.make_ascii_lowercase();
    }
    name
}

fn create_element(realm: &Realm, document: NodeId, name: QualName, options: &Value) -> Result<NodeId> {
    let Optional(is) = options.member("is")?;
    realm.create_element(document, name, is)
}

/// <https://dom.spec.whatwg.org/#dom-document-importnode>
fn import(realm: &Realm, document: NodeId, (source, options): (NodeId, Value)) -> Result<NodeId> {
    let is_deep = if options.is_object() { !options.member::<bool>("selfOnly")? } else { options.to_bool() };
    check_movable(realm, source)?;
    node::clone(realm, source, document, is_deep)
}

/// <https://dom.spec.whatwg.org/#dom-document-adoptnode>
fn adopt(realm: &Realm, document: NodeId, node: NodeId) -> Result<NodeId> {
    check_movable(realm, node)?;
    if realm.dom().host(node).is_some() {
        return Err(Exception::dom(c"HierarchyRequestError", "A shadow root stays with its host."));
    }
    realm.edit(|dom| dom.adopt(node, dom.document_of(document))).map(|()| node)
}

fn check_movable(realm: &Realm, node: NodeId) -> Result<()> {
    let is_document = realm.dom().kind(node) == NodeKind::Document;
    if is_document { Err(Exception::dom(c"NotSupportedError", "A document cannot join another.")) } else { Ok(()) }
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
