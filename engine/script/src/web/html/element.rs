//! What all HTML elements share, and SVG and MathML elements with them. <https://html.spec.whatwg.org/#htmlelement>

use gleaner_dom::{Dom, MutationError, NodeId, Tree, local_name};

use super::reflect::{integer, reflect, write};
use super::rendered_text::rendered_text;
use super::{handlers, reflect_all};
use crate::bridge::Table;
use crate::quickjs::{Exception, Value};
use crate::realm::Realm;
use crate::web::cssom;
use crate::web::dom::html_name;

pub fn define(table: &mut Table) {
    table.constructor(|realm, new_target, ()| realm.construct_custom_element("HTMLElement", new_target));
    define_foreign(table);
    cssom::define_offsets(table);
    reflect_all(
        table,
        "title lang dir=,ltr,rtl,auto accessKey inert! autocapitalize=,none,sentences,words,characters \
        enterKeyHint=,enter,done,go,next,previous,search,send inputMode=,none,text,tel,url,email,numeric,decimal,search",
    );
    define_editing(table);
    define_hidden(table);
    table.in_library("html/internals.js", &[], &["attachInternals"]);
    table.in_library("html/top_layer.js", &["popover"], &["hidePopover", "showPopover", "togglePopover"]);
    table.in_library("html/interaction.js", &[], &["click"]);
    let mut element = table.on::<NodeId>();
    element.attribute("innerText", inner_text, |realm, element, text: Option<String>| {
        Ok(realm.edit(|dom| {
            let lines = lines_of(dom, element, &text.unwrap_or_default())?;
            dom.replace_children(element, lines)
        })??)
    });
    element.attribute("outerText", inner_text, |realm, element, text: Option<String>| {
        let parent = realm.dom().parent(element);
        let parent =
            parent.ok_or_else(|| Exception::dom(c"NoModificationAllowedError", "The element has no parent."))?;
        Ok(realm.edit(|dom| {
            let lines = lines_of(dom, element, &text.unwrap_or_default())?;
            dom.replace_child(parent, lines, element)
        })??)
    });
}

fn define_editing(table: &mut Table) {
    let mut element = table.on::<NodeId>();
    element.getter("isContentEditable", |realm, element| realm.dom().is_content_editable(element));
    element.attribute(
        "contentEditable",
        |realm, element| realm.dom().content_editable(element),
        |realm, element, state: String| match state.to_ascii_lowercase().as_str() {
            "inherit" => write(realm, element, local_name!("contenteditable"), None),
            state @ ("true" | "false" | "plaintext-only") => {
                write(realm, element, local_name!("contenteditable"), Some(state))
            }
            _ => Err(Exception::dom(c"SyntaxError", &format!("{state:?} is not a state of contenteditable."))),
        },
    );
    for (name, on, off) in [("spellcheck", "true", "false"), ("translate", "yes", "no"), ("draggable", "true", "false")]
    {
        let get = move |realm: &Realm, element| {
            let dom = realm.dom();
            let stated = |node| {
                let given = dom.attribute_named(node, name)?;
                let is_on = given.eq_ignore_ascii_case(on) || given.is_empty() && name != "draggable";
                (is_on || given.eq_ignore_ascii_case(off)).then_some(is_on)
            };
            let is_link = dom.is(element, &local_name!("a")) && dom.has_attribute(element, &local_name!("href"));
            match name {
                "draggable" => stated(element).unwrap_or(is_link || dom.is(element, &local_name!("img"))),
                _ => dom.lineage(element).find_map(stated).unwrap_or(true),
            }
        };
        element.attribute(name, get, move |realm, element, is_on: bool| {
            write(realm, element, name, Some(if is_on { on } else { off }))
        });
    }
}

fn define_hidden(table: &mut Table) {
    const UNTIL_FOUND: &str = "until-found";
    let get = |_: &Realm, text: Option<&str>| match text {
        Some(text) if text.eq_ignore_ascii_case(UNTIL_FOUND) => Value::string(UNTIL_FOUND),
        _ => Ok(Value::boolean(text.is_some())),
    };
    reflect(table, "hidden", get, |value: Value| {
        let is_findable = !value.is_object() && value.to_text()?.eq_ignore_ascii_case(UNTIL_FOUND);
        Ok(value.to_bool().then(|| if is_findable { UNTIL_FOUND } else { "" }.to_owned()))
    });
}

/// <https://html.spec.whatwg.org/#dom-tabindex>
fn tab_index(dom: &Dom, element: NodeId) -> i32 {
    let is_stop = || match dom.name(element).map_or("", |name| &name.local) {
        "a" | "area" | "button" | "frame" | "iframe" | "input" | "object" | "select" | "textarea" => true,
        "summary" => dom.parent(element).is_some_and(|parent| dom.is(parent, &local_name!("details"))),
        _ => matches!(dom.content_editable(element), "true" | "plaintext-only"),
    };
    integer(dom.attribute(element, &local_name!("tabindex"))).unwrap_or_else(|| if is_stop() { 0 } else { -1 })
}

pub fn define_foreign(table: &mut Table) {
    table.include("GlobalEventHandlers", handlers::define_global);
    table.include("HTMLOrSVGElement", |table| {
        reflect_all(table, "autofocus!");
        table.on::<NodeId>().attribute(
            "nonce",
            |realm, element| realm.nonce(element),
            |realm, element, nonce: String| {
                realm.set_nonce(element, nonce);
                Ok(())
            },
        );
        table.on::<NodeId>().attribute(
            "tabIndex",
            |realm, element| tab_index(&realm.dom(), element),
            |realm, element, index: i32| write(realm, element, local_name!("tabindex"), Some(&index.to_string())),
        );
        table.in_library("dom/dataset.js", &["dataset"], &[]);
        table.in_library("cssom/declarations.js", &["style"], &[]);
        table.in_library("html/focus.js", &[], &["focus", "blur"]);
    });
}

/// <https://html.spec.whatwg.org/#the-innertext-idl-attribute>
fn inner_text(realm: &Realm, element: NodeId) -> String {
    if cssom::is_rendered(realm, element) {
        rendered_text(realm, &*realm.dom(), element)
    } else {
        realm.dom().text_content(element)
    }
}

/// <https://html.spec.whatwg.org/#rendered-text-fragment>
fn lines_of(dom: &mut Dom, element: NodeId, text: &str) -> Result<NodeId, MutationError> {
    let document = dom.document_of(element);
    let fragment = dom.create_fragment(document);
    for (number, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let line_break = (number > 0).then(|| dom.create_bare_element(document, html_name(local_name!("br"))));
        let line = (!line.is_empty()).then(|| dom.create_text(document, line));
        line_break.into_iter().chain(line).try_for_each(|node| dom.insert_before(fragment, node, None))?;
    }
    Ok(fragment)
}
