//! When two addresses name the same page.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::input::strip_userinfo;

/// Parameters that say where a reader came from, beside all that start with `utm_` or `mtm_`.
const TRACKING: &[&str] = &[
    "_ga",
    "_gl",
    "_hsenc",
    "_hsmi",
    "dclid",
    "fbclid",
    "gad_source",
    "gbraid",
    "gclid",
    "igshid",
    "mc_cid",
    "mc_eid",
    "mkt_tok",
    "msclkid",
    "pk_campaign",
    "pk_kwd",
    "ref_src",
    "srsltid",
    "ttclid",
    "twclid",
    "wbraid",
    "yclid",
];

/// Parameters that always name a visit.
const SESSIONS: &[&str] = &["cfid", "cftoken", "jsessionid", "oscsid", "phpsessid", "zenid"];

/// These name a visit if their value is a token. A short number may be a story's or a talk's number.
const MAYBE_SESSIONS: &[&str] = &["sess", "sessid", "session", "session_id", "sessionid", "sid"];

/// The address without what only concerns one visit: its user, its tracking and session parameters, and its fragment
/// unless that is an application's route.
pub fn tidy(mut url: Url) -> Url {
    strip_userinfo(&mut url);
    if route(&url).is_none() {
        url.set_fragment(None);
    }
    if url.path().contains(';') {
        let segments = url.path().split('/').map(|segment| match segment.rsplit_once(';') {
            Some((name, parameter)) if is_of_one_visit(parameter) => name,
            _ => segment,
        });
        let path = Vec::from_iter(segments).join("/");
        url.set_path(&path);
    }
    // ASP.NET keeps a session in a segment such as `(S(token))`.
    if let Some((before, (_, after))) =
        url.path().split_once("/(S(").and_then(|(before, rest)| Some((before, rest.split_once("))/")?)))
    {
        let path = format!("{before}/{after}");
        url.set_path(&path);
    }
    if let Some(query) = url.query() {
        let kept: Vec<_> = query.split('&').filter(|pair| !pair.is_empty() && !is_of_one_visit(pair)).collect();
        let query = kept.join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    }
    url
}

/// The same for [`tidy`] addresses that differ only in their escapes or in the order of their parameters.
pub fn key(url: &Url) -> Vec<u8> {
    let mut key = url[..Position::BeforePath].as_bytes().to_vec();
    let mut add = |separator: u8, part: &str| {
        // No escape decodes to a separator, as it is followed by the part's length.
        let part: Vec<u8> = percent_decode_str(part).collect();
        key.extend([separator].into_iter().chain((part.len() as u32).to_le_bytes()).chain(part));
    };
    url.path().split('/').for_each(|segment| add(b'/', segment));
    let mut pairs: Vec<_> = url.query().into_iter().flat_map(|query| query.split('&')).collect();
    // The order among those of one name may matter.
    pairs.sort_by_key(|pair| pair.split('=').next());
    pairs.into_iter().for_each(|pair| add(b'&', &pair.replace('+', " ")));
    route(url).into_iter().for_each(|route| add(b'#', route));
    key
}

/// The fragment, if it is a place in an application such as `#/guide` or `#!guide`, other than its start.
pub fn route(url: &Url) -> Option<&str> {
    url.fragment().filter(|it| it.starts_with(['/', '!']) && !it.trim_start_matches(['/', '!']).is_empty())
}

/// Whether a parameter of this name only says where a reader came from.
pub fn is_tracking(name: &str) -> bool {
    name.starts_with("utm_") || name.starts_with("mtm_") || TRACKING.contains(&name)
}

fn is_of_one_visit(pair: &str) -> bool {
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    let name = name.to_ascii_lowercase();
    let has_letters = value.bytes().any(|byte| byte.is_ascii_alphabetic());
    let is_token = value.len() >= if has_letters { 8 } else { 16 } && value.bytes().any(|byte| byte.is_ascii_digit());
    let is_digest = value.len() == 32 && value.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_tracking(&name)
        || name.starts_with("aspsessionid")
        || SESSIONS.contains(&&*name)
        || MAYBE_SESSIONS.contains(&&*name) && is_token
        || name == "s" && is_digest
}
