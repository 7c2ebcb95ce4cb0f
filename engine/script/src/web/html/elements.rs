//! The interface of each HTML element. <https://html.spec.whatwg.org/#element-interfaces>

use gleaner_dom::{LocalName, NodeId, Tree, is_custom_name, local_name};
use rustc_hash::FxHashMap;

use super::interfaces::{INTERFACES, PLAIN, SHARED};
use super::{forms, handlers, hyperlink, reflect_all, tables};
use crate::bridge::{Global, Table};
use crate::realm::Realm;
use crate::web::dom::{Collection, TokenList, define_slot, plain_name};

const MEDIA: &str = "html/media.js";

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
        .unwrap_or_else(|| if is_custom_name(tag) { "HTMLElement" } else { "HTMLUnknownElement" })
}

fn define(table: &mut Table) {
    const FILE: &str = "html/elements.js";
    let Some(&(_, tags, reflected)) = INTERFACES.iter().find(|(name, ..)| *name == table.name()) else { return };
    let interface = table.name();
    table.constructor(move |realm, new_target, ()| realm.construct_custom_element(interface, new_target));
    reflect_all(table, reflected);
    let kind = table.name().trim_start_matches("HTML").trim_end_matches("Element");
    for (_, reflected) in SHARED.iter().filter(|(kinds, _)| kinds.split(' ').any(|own| own == kind)) {
        reflect_all(table, reflected);
    }
    forms::define(table, tags);
    tables::define(table, tags);
    match table.name() {
        "HTMLAnchorElement" | "HTMLAreaElement" => {
            hyperlink::define(table);
            define_text(table);
            TokenList::reflect(table, "relList", "rel");
        }
        "HTMLBodyElement" | "HTMLFrameSetElement" => handlers::define_window(table),
        "HTMLCanvasElement" => table.in_library("html/canvas.js", &[], &["getContext", "toBlob", "toDataURL"]),
        "HTMLDialogElement" => table.in_library(
            "html/top_layer.js",
            &["closedBy", "returnValue"],
            &["close", "requestClose", "show", "showModal"],
        ),
        "HTMLMapElement" => Collection::declare(table, "areas", |dom, map| {
            dom.subtree(map).filter(|&node| dom.is(node, &local_name!("area"))).collect()
        }),
        "HTMLTrackElement" => table.in_library(MEDIA, &["track"], &[]),
        "HTMLVideoElement" => table.in_library(MEDIA, &["videoHeight", "videoWidth"], &[]),
        "HTMLIFrameElement" | "HTMLFrameElement" => super::frames::define_element(table),
        "HTMLImageElement" => {
            table.in_library(FILE, &["complete", "currentSrc", "naturalWidth", "naturalHeight"], &["decode"])
        }
        "HTMLLinkElement" => {
            TokenList::reflect(table, "relList", "rel");
            table.in_library("cssom/sheets.js", &["sheet"], &[]);
        }
        "HTMLMediaElement" => define_media(table),
        "HTMLScriptElement" => define_script(table),
        "HTMLSlotElement" => define_slot(table),
        "HTMLStyleElement" => table.in_library("cssom/sheets.js", &["disabled", "sheet"], &[]),
        "HTMLTemplateElement" => {
            table.on::<NodeId>().getter("content", |realm, template| realm.dom().template_contents(template))
        }
        "HTMLTitleElement" => define_text(table),
        _ => {}
    }
}

#[rustfmt::skip]
fn define_media(table: &mut Table) {
    table.constants(&[
        ("NETWORK_EMPTY", 0), ("NETWORK_IDLE", 1), ("NETWORK_LOADING", 2), ("NETWORK_NO_SOURCE", 3),
        ("HAVE_NOTHING", 0), ("HAVE_METADATA", 1), ("HAVE_CURRENT_DATA", 2), ("HAVE_FUTURE_DATA", 3), ("HAVE_ENOUGH_DATA", 4),
    ]);
    let attributes = [
        "buffered", "currentSrc", "currentTime", "defaultPlaybackRate", "duration", "ended", "error", "muted",
        "networkState", "paused", "playbackRate", "played", "readyState", "seekable", "seeking", "srcObject",
        "textTracks", "volume",
    ];
    table.in_library(MEDIA, &attributes, &["addTextTrack", "canPlayType", "load", "pause", "play"]);
}

fn define_text(table: &mut Table) {
    table.on::<NodeId>().attribute(
        "text",
        |realm, element| realm.dom().child_text(element),
        |realm, element, text: String| realm.edit(|dom| dom.replace_with_text(element, &text)),
    );
}

fn define_script(table: &mut Table) {
    table.static_method("supports", |_, kind: String| matches!(&*kind, "classic" | "importmap" | "module"));
    define_text(table);
    table.on::<NodeId>().attribute("async", Realm::is_async_script, |realm, script, is_async: bool| {
        realm.stop_forcing_async(script);
        let name = plain_name(local_name!("async"));
        realm.edit(
            |dom| if is_async { dom.set_attribute(script, name, "") } else { dom.remove_attribute(script, &name) },
        )
    });
}
