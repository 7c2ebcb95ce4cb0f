//! The patterns of `--only-hosts`.

use std::net::Ipv6Addr;
use std::str::FromStr;

use url::{Host, Url};

/// A host, or with `*.` before it, every host below a domain but not the domain itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern(Pattern);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Pattern {
    Exact(Host),
    /// With its leading dot.
    Below(String),
}

/// Text that is no [`HostPattern`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0:?} is not a host; write example.com, *.example.com or an IP address, with no scheme, port or path")]
pub struct InvalidPattern(String);

/// Whether `url` may be contacted. With no patterns, any may.
pub fn is_allowed(patterns: &[HostPattern], url: &Url) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(url))
}

impl HostPattern {
    /// Whether `url`'s host fits, on any port.
    pub fn matches(&self, url: &Url) -> bool {
        let host = match url.host() {
            Some(Host::Domain(name)) => Host::Domain(without_root(name)),
            Some(address) => address,
            None => return false,
        };
        match &self.0 {
            Pattern::Exact(wanted) => *wanted == host,
            Pattern::Below(suffix) => matches!(host, Host::Domain(name) if name.ends_with(suffix.as_str())),
        }
    }
}

impl FromStr for HostPattern {
    type Err = InvalidPattern;

    fn from_str(text: &str) -> Result<HostPattern, InvalidPattern> {
        let text = text.trim();
        if let Ok(address) = text.parse::<Ipv6Addr>() {
            return Ok(HostPattern(Pattern::Exact(Host::Ipv6(address))));
        }
        let below = text.strip_prefix("*.");
        // Parsing as a URL's host gives both sides the same case, Punycode and spelling of numbers.
        match (Host::parse(without_root(below.unwrap_or(text))), below) {
            (Ok(Host::Domain(name)), _) if name.contains(['*', ',']) || name.starts_with('.') => None,
            (Ok(Host::Domain(name)), Some(_)) => Some(Pattern::Below(format!(".{name}"))),
            (Ok(host), None) => Some(Pattern::Exact(host)),
            _ => None,
        }
        .map(HostPattern)
        .ok_or_else(|| InvalidPattern(text.to_owned()))
    }
}

fn without_root(name: &str) -> &str {
    name.strip_suffix('.').unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, url: &str) -> bool {
        pattern.parse::<HostPattern>().unwrap().matches(&url.parse().unwrap())
    }

    #[test]
    fn a_pattern_fits_its_host_however_that_is_spelt() {
        assert!(matches("Example.COM", "https://example.com.:8443/"));
        assert!(matches("bücher.example", "https://xn--bcher-kva.example/"));
        assert!(matches("*.example.com", "https://a.b.example.com/"));
        assert!(matches("127.0.0.1", "http://0x7f.1/"));
        assert!(matches("::1", "http://[0::1]/") && matches("[::1]", "http://[::1]:81/"));
    }

    #[test]
    fn look_alikes_do_not_fit() {
        for url in ["https://badexample.com", "https://example.com.bad.test", "https://example.com@bad.test"] {
            assert!(!matches("example.com", url) && !matches("*.example.com", url), "{url}");
        }
        assert!(!matches("example.com", "https://www.example.com") && !matches("*.example.com", "https://example.com"));
    }

    #[test]
    fn what_is_no_host_is_refused() {
        for text in ["", "*", "*.", "a.*.com", ".com", "https://a.com", "a.com:80", "a.com/x", "*.10.0.0.1", "a,b"] {
            assert!(text.parse::<HostPattern>().is_err(), "{text}");
        }
    }
}
