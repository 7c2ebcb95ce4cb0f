//! Opaque response blocking. <https://github.com/annevk/orb>
//!
//! Any page may run another origin's script or use its style sheet. Whatever else it asks for in that way must not
//! reach its worker, where a broken engine could read it.

use url::Url;

use super::{Headers, essence, list, only, values};
use crate::site::{is_same_origin, is_same_site};

/// This much of a body shows what it is.
const SNIFFED: usize = 1024;

/// Whether a reply from another origin, which has not agreed to be read, can be a script or a style sheet.
pub fn is_embeddable(status: u16, reply: &Headers, body: &[u8]) -> bool {
    if !(200..300).contains(&status) || status == 206 {
        return false;
    }
    let kind = values(reply, "content-type").last().map(essence).unwrap_or_default();
    let (group, subtype) = kind.split_once('/').unwrap_or_default();
    let is_script = matches!(group, "text" | "application")
        && ["javascript", "ecmascript", "jscript"].iter().any(|name| subtype.contains(name));
    if is_script || kind == "text/css" {
        return true;
    }
    if list(reply, "x-content-type-options").next().is_some_and(|option| option.eq_ignore_ascii_case("nosniff")) {
        return false;
    }
    let start = &body[..body.len().min(SNIFFED)];
    let start = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(start).trim_ascii_start();
    match subtype.rsplit('+').next().unwrap_or_default() {
        "html" | "json" | "xml" => is_call(start),
        "" | "plain" | "octet-stream" | "js" | "x-js" => !matches!(start.first(), Some(b'<' | b'{' | b'[')),
        _ => false,
    }
}

/// Whether the reply from `url` lets `page` use it without CORS.
/// <https://fetch.spec.whatwg.org/#cross-origin-resource-policy-header>
pub fn allows_embedder(reply: &Headers, url: &Url, page: &Url) -> bool {
    match only(reply, "cross-origin-resource-policy") {
        Some("same-origin") => is_same_origin(url, page),
        Some("same-site") => is_same_site(url, page),
        _ => true,
    }
}

/// JSONP is often labelled as JSON or HTML, and neither of those begins with a call.
fn is_call(start: &[u8]) -> bool {
    let start = start.strip_prefix(b"/**/").unwrap_or(start).trim_ascii_start();
    let name = start.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte)).count();
    name > 0 && start.get(name) == Some(&b'(')
}
