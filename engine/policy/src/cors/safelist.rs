//! The methods and headers that a page may never use, and those that it may use without asking.

use super::{Headers, essence};

const FORBIDDEN_METHODS: &[&str] = &["CONNECT", "TRACE", "TRACK"];
const NORMALIZED_METHODS: &[&str] = &["DELETE", "GET", "HEAD", "OPTIONS", "POST", "PUT"];
const FORM_TYPES: &[&str] = &["application/x-www-form-urlencoded", "multipart/form-data", "text/plain"];
const FORBIDDEN_HEADERS: &[&str] = &[
    "accept-charset",
    "accept-encoding",
    "access-control-request-headers",
    "access-control-request-method",
    "connection",
    "content-length",
    "cookie",
    "cookie2",
    "date",
    "dnt",
    "expect",
    "host",
    "keep-alive",
    "origin",
    "referer",
    "set-cookie",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "via",
];

const LONGEST_SAFE_VALUE: usize = 128;
const MOST_SAFE_BYTES: usize = 1024;

/// The method as it is sent, or `None` if a page may not use it. <https://fetch.spec.whatwg.org/#methods>
pub fn normalize_method(method: &str) -> Option<&str> {
    let is_token_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    let is_allowed = !method.is_empty() && method.bytes().all(is_token_byte) && !is_forbidden_method(method);
    let known = NORMALIZED_METHODS.iter().find(|known| known.eq_ignore_ascii_case(method));
    is_allowed.then(|| known.copied().unwrap_or(method))
}

fn is_forbidden_method(method: &str) -> bool {
    FORBIDDEN_METHODS.iter().any(|forbidden| forbidden.eq_ignore_ascii_case(method))
}

/// <https://fetch.spec.whatwg.org/#cors-safelisted-method>
pub fn is_safelisted_method(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "POST")
}

/// <https://fetch.spec.whatwg.org/#forbidden-request-header>
pub fn is_forbidden_request_header(name: &str, value: &str) -> bool {
    let overrides_method = matches!(name, "x-http-method" | "x-http-method-override" | "x-method-override");
    FORBIDDEN_HEADERS.contains(&name)
        || name.starts_with("proxy-")
        || name.starts_with("sec-")
        || (overrides_method && value.split(',').any(|method| is_forbidden_method(method.trim_ascii())))
}

/// <https://fetch.spec.whatwg.org/#no-cors-safelisted-request-header>
pub fn is_allowed_without_cors(name: &str, value: &str) -> bool {
    name != "range" && is_safelisted(name, value)
}

/// <https://fetch.spec.whatwg.org/#cors-unsafe-request-header-names>
pub(super) fn unsafe_names(headers: &Headers) -> Vec<String> {
    let safe = headers.iter().filter(|(name, value)| is_safelisted(name, value));
    let is_too_much = safe.map(|(_, value)| value.len()).sum::<usize>() > MOST_SAFE_BYTES;
    let unsafe_headers = headers.iter().filter(|(name, value)| is_too_much || !is_safelisted(name, value));
    let mut names: Vec<_> = unsafe_headers.map(|(name, _)| name.clone()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// <https://fetch.spec.whatwg.org/#cors-safelisted-request-header>
fn is_safelisted(name: &str, value: &str) -> bool {
    let is_unsafe = |byte: u8| (byte.is_ascii_control() && byte != b'\t') || b"\"():<>?@[\\]{}".contains(&byte);
    let is_language = |byte: u8| byte.is_ascii_alphanumeric() || b" *,-.;=".contains(&byte);
    value.len() <= LONGEST_SAFE_VALUE
        && match name {
            "accept" => !value.bytes().any(is_unsafe),
            "accept-language" | "content-language" => value.bytes().all(is_language),
            "content-type" => !value.bytes().any(is_unsafe) && FORM_TYPES.contains(&essence(value).as_str()),
            "range" => is_simple_range(value),
            _ => false,
        }
}

fn is_simple_range(value: &str) -> bool {
    let number = |digits: &str| digits.parse::<u64>().ok().filter(|_| !digits.starts_with('+'));
    let Some((start, end)) = value.strip_prefix("bytes=").and_then(|range| range.split_once('-')) else { return false };
    number(start).is_some_and(|start| end.is_empty() || number(end).is_some_and(|end| start <= end))
}
