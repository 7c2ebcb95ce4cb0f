//! What a script element's attributes, and its response's headers, say.

use gleaner_dom::{Dom, NodeId, ResourceType, local_name, ns};
use gleaner_wire::{Credentials, Mode, Request, Response};
use url::Url;

use crate::page::plain_request;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Classic,
    Module,
    ImportMap,
}

/// What a script element holds. `None` for data, and for a fallback that browsers with modules skip.
pub(super) fn kind_of(dom: &Dom, script: NodeId) -> Option<Kind> {
    let language = || {
        dom.attribute(script, &local_name!("language"))
            .filter(|name| !name.is_empty())
            .map(|name| format!("text/{name}"))
    };
    let kind = dom.attribute(script, &local_name!("type")).map(str::to_owned).or_else(language).unwrap_or_default();
    match kind.trim_ascii().to_ascii_lowercase().as_str() {
        "module" => Some(Kind::Module),
        "importmap" => Some(Kind::ImportMap),
        _ if dom.attribute_named(script, "nomodule").is_some() => None,
        essence => ((kind.is_empty() || is_javascript(essence)) && is_for_load(dom, script)).then_some(Kind::Classic),
    }
}

/// A script with `for` and `event` is a handler for Internet Explorer, and runs only if it is the window's `onload`.
fn is_for_load(dom: &Dom, script: NodeId) -> bool {
    let value = |name| dom.attribute_named(script, name).map(|value| value.trim_ascii().to_ascii_lowercase());
    let handler = value("for").zip(value("event"));
    handler.is_none_or(|(target, event)| target == "window" && matches!(&*event, "onload" | "onload()"))
}

/// The address of an external script: `src` in HTML, and `href` in SVG.
pub(super) fn address_of(dom: &Dom, script: NodeId) -> Option<&str> {
    if dom.tag(script).is_some() {
        return dom.attribute(script, &local_name!("src"));
    }
    let linked = || dom.attributes(script).find(|(name, _)| name.ns == ns!(xlink) && name.local == local_name!("href"));
    dom.attribute(script, &local_name!("href")).or_else(|| Some(linked()?.1))
}

/// <https://mimesniff.spec.whatwg.org/#javascript-mime-type>
pub fn is_javascript(essence: &str) -> bool {
    match essence.split_once('/') {
        Some(("text" | "application", "javascript" | "ecmascript" | "x-javascript" | "x-ecmascript")) => true,
        Some(("text", name)) => {
            matches!(name, "jscript" | "livescript")
                || matches!(name.strip_prefix("javascript1."), Some("0" | "1" | "2" | "3" | "4" | "5"))
        }
        _ => false,
    }
}

/// The request that an element's `crossorigin` attribute asks for.
pub(super) fn element_request(
    dom: &Dom,
    element: NodeId,
    url: Url,
    resource: ResourceType,
    is_module: bool,
) -> Request {
    let (mode, credentials) = match dom.attribute(element, &local_name!("crossorigin")) {
        Some(value) if value.eq_ignore_ascii_case("use-credentials") => (Mode::Cors, Credentials::Include),
        None if !is_module => (Mode::NoCors, Credentials::Include),
        _ => (Mode::Cors, Credentials::SameOrigin),
    };
    let integrity = dom.attribute_named(element, "integrity").unwrap_or_default().to_owned();
    Request { integrity, ..plain_request(url, resource, mode, credentials) }
}

pub fn content_type(response: &Response) -> &str {
    response.headers.iter().find(|(name, _)| name == "content-type").map_or("", |(_, value)| value)
}

/// The response's type in lower case, without parameters.
pub(super) fn essence(response: &Response) -> String {
    content_type(response).split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}
