//! The interface of each HTML element. <https://html.spec.whatwg.org/#element-interfaces>

use gleaner_dom::{Dom, LocalName, NodeId, Tree, local_name};
use rustc_hash::FxHashMap;

use super::{forms, handlers, hyperlink, reflect_all, tables};
use crate::bridge::{Global, Table};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;
use crate::web::dom::{TokenList, plain_name};

/// An interface, its tags, and the attributes that it reflects as [`reflect_all`] spells them.
const INTERFACES: &[(&str, &str, &str)] = &[
    ("HTMLAnchorElement", "a", "href@ target download ping rel hreflang type referrerPolicy name"),
    ("HTMLAreaElement", "area", "href@ alt coords shape target download rel"),
    ("HTMLAudioElement", "audio", ""),
    ("HTMLBaseElement", "base", "href@ target"),
    ("HTMLBodyElement", "body", ""),
    ("HTMLBRElement", "br", ""),
    ("HTMLButtonElement", "button", "name disabled! formAction@ formMethod formNoValidate!"),
    ("HTMLCanvasElement", "canvas", "width#300 height#150"),
    ("HTMLDataElement", "data", "value"),
    ("HTMLDataListElement", "datalist", ""),
    ("HTMLDetailsElement", "details", "name open!"),
    ("HTMLDialogElement", "dialog", "open!"),
    ("HTMLDivElement", "div", "align"),
    ("HTMLDListElement", "dl", ""),
    ("HTMLEmbedElement", "embed", "src@ type width height"),
    ("HTMLFieldSetElement", "fieldset", "name disabled!"),
    ("HTMLFontElement", "font", "color face size"),
    ("HTMLFormElement", "form", "name target acceptCharset autocomplete enctype noValidate!"),
    ("HTMLFrameElement", "frame", "name src@"),
    ("HTMLFrameSetElement", "frameset", "cols rows"),
    ("HTMLHeadElement", "head", ""),
    ("HTMLHeadingElement", "h1 h2 h3 h4 h5 h6", "align"),
    ("HTMLHRElement", "hr", ""),
    ("HTMLHtmlElement", "html", ""),
    ("HTMLIFrameElement", "iframe", "src@ srcdoc name allow width height loading referrerPolicy allowFullscreen!"),
    ("HTMLImageElement", "img", "src@ alt srcset sizes crossOrigin? useMap loading decoding name width#0 height#0"),
    (
        "HTMLInputElement",
        "input",
        "name accept alt autocomplete max min pattern placeholder step src@ defaultValue defaultChecked! \
         disabled! multiple! readOnly! required! maxLength#-1 minLength#-1 size#20",
    ),
    ("HTMLLabelElement", "label", "htmlFor"),
    ("HTMLLegendElement", "legend", ""),
    ("HTMLLIElement", "li", "value#0"),
    ("HTMLLinkElement", "link", "href@ rel as media type hreflang integrity crossOrigin? referrerPolicy disabled!"),
    ("HTMLMapElement", "map", "name"),
    ("HTMLMediaElement", "", "src@ preload crossOrigin? autoplay! loop! controls! defaultMuted!"),
    ("HTMLMenuElement", "menu", ""),
    ("HTMLMetaElement", "meta", "name content httpEquiv media"),
    ("HTMLMeterElement", "meter", "value#0 min#0 max#1"),
    ("HTMLModElement", "ins del", "cite@ dateTime"),
    ("HTMLObjectElement", "object", "data@ type name width height"),
    ("HTMLOListElement", "ol", "type reversed! start#1"),
    ("HTMLOptGroupElement", "optgroup", "label disabled!"),
    ("HTMLOptionElement", "option", "label disabled! defaultSelected!"),
    ("HTMLOutputElement", "output", "name"),
    ("HTMLParagraphElement", "p", "align"),
    ("HTMLPictureElement", "picture", ""),
    ("HTMLPreElement", "pre listing xmp", ""),
    ("HTMLProgressElement", "progress", "value#0 max#1"),
    ("HTMLQuoteElement", "blockquote q", "cite@"),
    ("HTMLScriptElement", "script", "src@ type charset integrity crossOrigin? referrerPolicy defer! noModule!"),
    ("HTMLSelectElement", "select", "name autocomplete disabled! multiple! required! size#0"),
    ("HTMLSlotElement", "slot", "name"),
    ("HTMLSourceElement", "source", "src@ type srcset sizes media"),
    ("HTMLSpanElement", "span", ""),
    ("HTMLStyleElement", "style", "media type"),
    ("HTMLTableCaptionElement", "caption", ""),
    ("HTMLTableCellElement", "td th", "headers scope abbr align colSpan#1 rowSpan#1"),
    ("HTMLTableColElement", "col colgroup", "span#1"),
    ("HTMLTableElement", "table", "border width"),
    ("HTMLTableRowElement", "tr", ""),
    ("HTMLTableSectionElement", "thead tbody tfoot", ""),
    ("HTMLTemplateElement", "template", "shadowRootMode"),
    (
        "HTMLTextAreaElement",
        "textarea",
        "name placeholder wrap disabled! readOnly! required! cols#20 rows#2 maxLength#-1",
    ),
    ("HTMLTimeElement", "time", "dateTime"),
    ("HTMLTitleElement", "title", ""),
    ("HTMLTrackElement", "track", "src@ kind label srclang default!"),
    ("HTMLUListElement", "ul", ""),
    ("HTMLUnknownElement", "", ""),
    ("HTMLVideoElement", "video", "poster@ playsInline! width#0 height#0"),
];

/// The tags whose interface is `HTMLElement` itself.
const PLAIN: &str = "abbr acronym address article aside b basefont bdi bdo big center cite code dd dfn dt em \
    figcaption figure footer header hgroup i kbd main mark marquee nav nobr noembed noframes noscript plaintext rb rp \
    rt rtc ruby s samp search section small strike strong sub summary sup tt u var wbr";

pub fn element_interfaces() -> impl Iterator<Item = Global> {
    INTERFACES.iter().map(|&(name, tags, _)| {
        Global::native(name, if matches!(tags, "audio" | "video") { "HTMLMediaElement" } else { "HTMLElement" }, define)
    })
}

pub fn element_interface(tag: &LocalName) -> &'static str {
    thread_local! {
        static BY_TAG: FxHashMap<LocalName, &'static str> = (INTERFACES.iter().chain(&[("HTMLElement", PLAIN, "")]))
            .flat_map(|&(name, tags, _)| tags.split_ascii_whitespace().map(move |tag| (tag.into(), name)))
            .collect();
    }
    BY_TAG
        .with(|by_tag| by_tag.get(tag).copied())
        .unwrap_or_else(|| if tag.contains('-') { "HTMLElement" } else { "HTMLUnknownElement" })
}

fn define(table: &mut Table) {
    const FILE: &str = "html/elements.js";
    let Some(&(_, tags, reflected)) = INTERFACES.iter().find(|(name, ..)| *name == table.name()) else { return };
    table.constructor(|realm, new_target, ()| realm.construct_custom_element(new_target));
    reflect_all(table, reflected);
    forms::define(table, tags);
    tables::define(table, tags);
    match table.name() {
        "HTMLAnchorElement" | "HTMLAreaElement" => {
            hyperlink::define(table);
            define_text(table);
            TokenList::reflect(table, "relList", "rel");
        }
        "HTMLBodyElement" => handlers::define_window(table),
        "HTMLCanvasElement" => table.in_library(FILE, &[], &["getContext", "toDataURL"]),
        "HTMLDialogElement" => table.in_library(FILE, &[], &["show", "showModal", "close"]),
        "HTMLIFrameElement" | "HTMLFrameElement" => super::frames::define_element(table),
        "HTMLImageElement" => {
            table.in_library(FILE, &["complete", "currentSrc", "naturalWidth", "naturalHeight"], &["decode"])
        }
        "HTMLLinkElement" => {
            TokenList::reflect(table, "relList", "rel");
            table.in_library("cssom/sheets.js", &["sheet"], &[]);
        }
        "HTMLMediaElement" => {
            table.in_library(FILE, &["paused", "readyState"], &["canPlayType", "load", "pause", "play"])
        }
        "HTMLScriptElement" => define_script(table),
        "HTMLSlotElement" => define_slot(table),
        "HTMLStyleElement" => table.in_library("cssom/sheets.js", &["sheet"], &[]),
        "HTMLTemplateElement" => {
            table.on::<NodeId>().getter("content", |realm, template| realm.dom().template_contents(template))
        }
        "HTMLTitleElement" => define_text(table),
        _ => {}
    }
}

fn define_text(table: &mut Table) {
    table.on::<NodeId>().attribute(
        "text",
        |realm, element| realm.dom().text_content(element),
        |realm, element, text: String| realm.edit(|dom| dom.replace_with_text(element, &text)),
    );
}

fn define_script(table: &mut Table) {
    define_text(table);
    table.on::<NodeId>().attribute("async", Realm::is_async_script, |realm, script, is_async: bool| {
        realm.stop_forcing_async(script);
        let name = plain_name(local_name!("async"));
        realm.edit(
            |dom| if is_async { dom.set_attribute(script, name, "") } else { dom.remove_attribute(script, &name) },
        )
    });
}

fn define_slot(table: &mut Table) {
    let assigned = |realm: &Realm, slot, options: Value| -> Result<Vec<NodeId>> {
        let is_flattened = options.member("flatten")?;
        Ok(assigned_nodes(&realm.dom(), slot, is_flattened))
    };
    let mut slot = table.on::<NodeId>();
    slot.method("assignedNodes", assigned);
    slot.method("assignedElements", move |realm, slot, options: Value| {
        assigned(realm, slot, options)
            .map(|nodes| nodes.into_iter().filter(|&node| realm.dom().is_element(node)).collect::<Vec<_>>())
    });
}

/// <https://dom.spec.whatwg.org/#find-flattened-slotables>
fn assigned_nodes(dom: &Dom, slot: NodeId, is_flattened: bool) -> Vec<NodeId> {
    let (mut found, mut pending) = (Vec::new(), vec![slot]);
    while let Some(node) = pending.pop() {
        let is_expanded = dom.is(node, &local_name!("slot")) && (is_flattened || node == slot);
        let Some(host) = dom.host(dom.root(node)).filter(|_| is_expanded) else {
            found.extend(Some(node).filter(|&node| node != slot));
            continue;
        };
        let mut own: Vec<_> =
            dom.slot_assignments(host).filter(|&(_, slot)| slot == node).map(|(child, _)| child).collect();
        if own.is_empty() && is_flattened {
            own.extend(dom.children(node));
        }
        pending.extend(own.into_iter().rev());
    }
    found
}
