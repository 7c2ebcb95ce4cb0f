//! Origins and sites: the two sizes of trust boundary on the web.

use url::{Host, Url};

/// A scheme and a registrable domain, such as `https://example.co.uk`.
/// <https://html.spec.whatwg.org/multipage/browsers.html#sites>
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site(String);

impl Site {
    /// The site of `url`. All URLs of one scheme that have no host share a site.
    pub fn of(url: &Url) -> Site {
        Site(format!("{}://{}", url.scheme(), site_host(url).unwrap_or_default()))
    }

    /// The site as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Whether scheme, host and port agree. A URL without a host shares its origin with nothing.
pub fn is_same_origin(left: &Url, right: &Url) -> bool {
    left.has_host()
        && left.scheme() == right.scheme()
        && left.host() == right.host()
        && left.port_or_known_default() == right.port_or_known_default()
}

/// Whether scheme and registrable domain agree.
pub fn is_same_site(left: &Url, right: &Url) -> bool {
    left.has_host() && left.scheme() == right.scheme() && site_host(left) == site_host(right)
}

/// Whether nobody on the network can read or change what goes to `url`.
/// <https://w3c.github.io/webappsec-secure-contexts/#is-origin-trustworthy>
pub fn is_trustworthy(url: &Url) -> bool {
    url.scheme() == "https"
        || match url.host() {
            Some(Host::Domain(name)) => is_localhost(name),
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
}

/// Makes an address that others could listen in on use TLS. <https://w3c.github.io/webappsec-upgrade-insecure-requests/>
pub fn upgrade(url: &mut Url) {
    if matches!(url.scheme(), "http" | "ws") && !is_trustworthy(url) {
        let _ = url.set_scheme(&format!("{}s", url.scheme()));
    }
}

/// Whether `name` means this machine, whatever DNS says (RFC 6761).
pub fn is_localhost(name: &str) -> bool {
    name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}

/// The `Referer` of a request from `page`, by the browsers' default policy, `strict-origin-when-cross-origin`.
pub fn referrer(page: &Url, target: &Url) -> Option<String> {
    const MAX_BYTES: usize = 4096;
    if !matches!(page.scheme(), "http" | "https") || (page.scheme() == "https" && !is_trustworthy(target)) {
        return None;
    }
    let path = &page[url::Position::BeforePath..url::Position::AfterQuery];
    let path = if is_same_origin(page, target) && path.len() <= MAX_BYTES { path } else { "/" };
    Some(page.origin().ascii_serialization() + path)
}

/// The end of `host` that someone can register.
// The list is 700 kB of code, of which each crate that inlined this would get a copy.
#[inline(never)]
pub fn registrable_domain(host: &str) -> Option<&str> {
    psl::domain_str(host)
}

/// The registrable domain, or the whole host if it has none.
pub(crate) fn site_host(url: &Url) -> Option<&str> {
    url.domain().and_then(registrable_domain).or(url.host_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn sites_end_at_the_public_suffix() {
        for (left, right, origin, site) in [
            ("https://a.example.com/x", "https://a.example.com:443/y", true, true),
            ("https://a.example.com", "https://a.example.com:8443", false, true),
            ("https://a.example.co.uk", "https://b.example.co.uk", false, true),
            ("https://one.co.uk", "https://two.co.uk", false, false),
            ("https://one.github.io", "https://two.github.io", false, false),
            ("http://example.com", "https://example.com", false, false),
            ("http://10.0.0.1", "http://127.0.0.1", false, false),
            ("http://localhost:1", "http://localhost:2", false, true),
        ] {
            let (left, right) = (url(left), url(right));
            assert_eq!((is_same_origin(&left, &right), is_same_site(&left, &right)), (origin, site), "{left} {right}");
            assert_eq!(Site::of(&left) == Site::of(&right), site);
        }
        assert!(!is_same_origin(&url("file:///a"), &url("file:///a")));
    }

    #[test]
    fn the_referrer_tells_other_origins_only_the_origin() {
        let check = |page, target| referrer(&url(page), &url(target));
        let page = "https://me:pw@example.com/a?key=1#top";
        assert_eq!(check(page, "https://example.com/b").as_deref(), Some("https://example.com/a?key=1"));
        assert_eq!(check(page, "https://cdn.example.com/").as_deref(), Some("https://example.com/"));
        assert_eq!(check(page, "http://example.com/"), None);
        assert_eq!(check("file:///home/me/a.html", "https://example.com/"), None);
    }
}
