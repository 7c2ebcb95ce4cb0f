//! What HTML adds to `Document`. <https://html.spec.whatwg.org/#the-document-object>

use gleaner_dom::{Dom, LocalName, MutationError, NodeId, Tree, local_name};

use super::handlers;
use crate::bridge::{Rest, Table};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;
use crate::web::dom::{Collection, Source, document_all, html_name};

pub fn define(table: &mut Table) {
    table.include("GlobalEventHandlers", handlers::define_global);
    handlers::define(table, "onreadystatechange onvisibilitychange");
    table.in_library("html/history.js", &["location", "domain"], &[]);
    table.in_library("html/permissions.js", &["fullscreenEnabled"], &["exitFullscreen", "exitPointerLock"]);
    table.in_library("html/elements.js", &["dir", "lastModified"], &[]);
    table.in_library("cssom/fonts.js", &["fonts"], &[]);
    table.in_library("cssom/effects.js", &["timeline"], &[]);
    Collection::declare(table, "forms", |dom, root| tagged(dom, root, local_name!("form")).collect());
    Collection::declare(table, "images", |dom, root| tagged(dom, root, local_name!("img")).collect());
    Collection::declare(table, "scripts", |dom, root| tagged(dom, root, local_name!("script")).collect());
    Collection::declare(table, "links", |dom, root| {
        let may_link = |&node: &NodeId| matches!(dom.tag(node), Some(&local_name!("a") | &local_name!("area")));
        dom.subtree(root).filter(may_link).filter(|&link| dom.has_attribute(link, &local_name!("href"))).collect()
    });
    Collection::declare(table, "anchors", |dom, root| {
        tagged(dom, root, local_name!("a")).filter(|&link| dom.has_attribute(link, &local_name!("name"))).collect()
    });
    for name in ["embeds", "plugins"] {
        Collection::declare(table, name, |dom, root| tagged(dom, root, local_name!("embed")).collect());
    }
    Collection::declare(table, "applets", |_, _| Vec::new());
    let commands = [
        "execCommand",
        "queryCommandEnabled",
        "queryCommandIndeterm",
        "queryCommandState",
        "queryCommandSupported",
        "queryCommandValue",
    ];
    table.in_library("input/commands.js", &[], &commands);
    let mut document = table.on::<NodeId>();
    document.getter("all", document_all);
    document.getter("head", |realm, document| realm.dom().head(document));
    document.attribute("body", |realm, document| realm.dom().body(document), set_body);
    document.attribute("title", |realm, document| realm.dom().title(document), set_title);
    document.getter("scrollingElement", |realm, document| realm.dom().document_element(document));
    document.getter("defaultView", |realm, document| {
        (document == realm.document() && !realm.is_closed()).then(Value::global)
    });
    document.getter("currentScript", |realm, document| {
        realm
            .current_script()
            .filter(|&script| document == realm.document() && realm.dom().host(realm.dom().root(script)).is_none())
    });
    document.getter(
        "readyState",
        |realm, document| if document == realm.document() { realm.ready_state() } else { "complete" },
    );
    document.getter("referrer", |realm, _| realm.environment.referrer());
    document.attribute(
        "designMode",
        |realm, document| if realm.dom().is_content_editable(document) { "on" } else { "off" },
        |realm, document, mode: String| match mode.to_ascii_lowercase().as_str() {
            mode @ ("on" | "off") => realm.edit(|dom| dom.control_state_mut(document).is_in_design_mode = mode == "on"),
            _ => Ok(()),
        },
    );
    document.getter("visibilityState", |_, _| "visible");
    document.getter("hidden", |_, _| false);
    document.method("hasFocus", |_, _, ()| true);
    document.attribute(
        "cookie",
        |realm, _| realm.cookies(),
        |realm, _, cookie: String| {
            realm.set_cookie(cookie);
            Ok(())
        },
    );
    document.method("getElementsByName", |realm, document, name: String| {
        Collection::live(realm, "NodeList", document, Source::Name(name))
    });
    document.method("open", |realm, document, ()| realm.open_document(document).map(|()| document));
    document.method("close", |realm, document, ()| realm.close_document(document));
    document
        .method("write", |realm, document, Rest(parts): Rest<String>| realm.write_document(document, &parts.concat()));
    document.method("writeln", |realm, document, Rest(parts): Rest<String>| {
        realm.write_document(document, &(parts.concat() + "\n"))
    });
}

fn tagged(dom: &Dom, root: NodeId, tag: LocalName) -> impl Iterator<Item = NodeId> {
    dom.subtree(root).filter(move |&node| dom.is(node, &tag))
}

fn set_body(realm: &Realm, document: NodeId, body: NodeId) -> Result<()> {
    Ok(realm.edit(|dom| match (dom.document_element(document), dom.body(document)) {
        (Some(root), Some(old)) => dom.replace_child(root, body, old),
        (Some(root), None) => dom.insert_before(root, body, None),
        (None, _) => Err(MutationError::Hierarchy("The document has no root element.")),
    })??)
}

fn set_title(realm: &Realm, document: NodeId, text: String) -> Result<()> {
    realm.edit(|dom| {
        let existing = tagged(dom, document, local_name!("title")).next();
        let title = existing.or_else(|| {
            let (head, title) =
                (dom.head(document)?, dom.create_bare_element(document, html_name(local_name!("title"))));
            dom.insert_before(head, title, None).ok().map(|()| title)
        });
        title.into_iter().for_each(|title| dom.replace_with_text(title, &text));
    })
}

impl Realm {
    /// <https://html.spec.whatwg.org/#the-indicated-part-of-the-document>
    pub fn find_target(&self) {
        let url = self.environment.url();
        let fragment = percent_encoding::percent_decode_str(url.fragment().unwrap_or_default()).decode_utf8_lossy();
        self.tree.borrow_mut().find_target(self.document(), &fragment);
    }
}
