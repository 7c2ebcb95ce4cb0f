//! Whether an address fits one source of a directive. <https://w3c.github.io/webappsec-csp/#match-url-to-source-expression>

use percent_encoding::percent_decode_str;
use url::Url;

pub fn matches(source: &str, url: &Url, page: &Url, is_redirected: bool) -> bool {
    if source == "*" {
        return matches!(url.scheme(), "http" | "https" | "ws" | "wss") || url.scheme() == page.scheme();
    }
    if source.eq_ignore_ascii_case("'self'") {
        return is_own(url, page);
    }
    if let Some(scheme) = source.strip_suffix(':') {
        return scheme_fits(scheme, url.scheme());
    }
    let (scheme, rest) = source.split_once("://").unwrap_or((page.scheme(), source));
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = authority.split_once(':').map_or((authority, None), |(host, port)| (host, Some(port)));
    scheme_fits(scheme, url.scheme())
        && url.host_str().is_some_and(|own| host_fits(host, own))
        && port_fits(port, url)
        && (is_redirected || path_fits(path, url.path()))
}

/// The page's own origin, or the same place over TLS or as a socket. A local page's files are all its own.
fn is_own(url: &Url, page: &Url) -> bool {
    let is_as_secure = match page.scheme() {
        "http" => matches!(url.scheme(), "http" | "https" | "ws" | "wss"),
        "https" => matches!(url.scheme(), "https" | "wss"),
        own => own == "file" && url.scheme() == own,
    };
    let is_same_port = url.port() == page.port() || url.port_or_known_default() == page.port_or_known_default();
    is_as_secure && url.host() == page.host() && is_same_port
}

/// A scheme stands for its secure counterpart too.
fn scheme_fits(listed: &str, own: &str) -> bool {
    let listed = listed.to_ascii_lowercase();
    listed == own || matches!((&*listed, own), ("http" | "wss", "https") | ("ws", "wss" | "http" | "https"))
}

fn host_fits(listed: &str, own: &str) -> bool {
    match listed.strip_prefix('*') {
        Some("") => true,
        Some(suffix) => suffix.starts_with('.') && own.ends_with(&suffix.to_ascii_lowercase()),
        None => listed.eq_ignore_ascii_case(own),
    }
}

fn port_fits(listed: Option<&str>, url: &Url) -> bool {
    match (listed, url.port_or_known_default()) {
        (None, _) => url.port().is_none(),
        (Some("*"), _) | (Some("80"), Some(443)) => true,
        (Some(port), own) => own.is_some() && port.parse().ok() == own,
    }
}

/// A path that ends in a slash stands for all below it.
fn path_fits(listed: &str, own: &str) -> bool {
    let mut own = own.split('/').map(percent_decode_str);
    let folder = listed.strip_suffix('/');
    let is_prefix =
        folder.unwrap_or(listed).split('/').all(|part| own.next().is_some_and(|own| own.eq(percent_decode_str(part))));
    listed.is_empty() || (is_prefix && own.next().is_some() == folder.is_some())
}
