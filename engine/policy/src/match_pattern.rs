//! The patterns by which extensions name addresses.
//! <https://developer.chrome.com/docs/extensions/develop/concepts/match-patterns>

use std::str::FromStr;

use serde::Deserialize;
use url::{Position, Url};

/// Such as `https://*.example.com/docs/*` or `<all_urls>`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct MatchPattern {
    /// Empty for any.
    scheme: String,
    /// Empty for any.
    host: String,
    has_subdomains: bool,
    port: Option<u16>,
    path: String,
}

/// Text that is no pattern.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a match pattern such as https://*.example.com/*")]
pub struct InvalidPattern(String);

impl MatchPattern {
    /// Whether it names `url`.
    pub fn matches(&self, url: &Url) -> bool {
        self.matches_origin(url) && wildcard(&self.path, &url[Position::BeforePath..Position::AfterQuery], false)
    }

    /// The same whatever the path, as a host permission is read.
    pub fn matches_origin(&self, url: &Url) -> bool {
        let has_scheme = match self.scheme.as_str() {
            "" => matches!(url.scheme(), "http" | "https" | "ws" | "wss" | "file"),
            "*" => matches!(url.scheme(), "http" | "https" | "ws" | "wss"),
            scheme => scheme == url.scheme(),
        };
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let has_host =
            self.host.is_empty() || if self.has_subdomains { is_within(host, &self.host) } else { host == self.host };
        has_scheme && has_host && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }

    fn parse(text: &str) -> Option<MatchPattern> {
        let (scheme, rest) = match text {
            "<all_urls>" => ("", "*/*"),
            _ => text.split_once("://").filter(|(scheme, _)| !scheme.is_empty())?,
        };
        let (authority, path) = rest.split_at(rest.find('/')?);
        let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
            Some((host, "*")) => (host, None),
            Some((host, port)) => (host, Some(port.parse().ok()?)),
            None => (authority, None),
        };
        let (host, has_subdomains) = match host.strip_prefix("*.") {
            Some(domain) => (domain, true),
            None if host == "*" => ("", true),
            None => (host, false),
        };
        let is_valid = !host.contains('*') && (has_subdomains || !host.is_empty() || scheme == "file");
        let [scheme, host] = [scheme, host].map(str::to_ascii_lowercase);
        is_valid.then(|| MatchPattern { scheme, host, has_subdomains, port, path: path.to_owned() })
    }
}

impl FromStr for MatchPattern {
    type Err = InvalidPattern;

    fn from_str(text: &str) -> Result<MatchPattern, InvalidPattern> {
        MatchPattern::parse(text).ok_or_else(|| InvalidPattern(text.to_owned()))
    }
}

impl TryFrom<String> for MatchPattern {
    type Error = InvalidPattern;

    fn try_from(text: String) -> Result<MatchPattern, InvalidPattern> {
        text.parse()
    }
}

/// Whether `host` is `domain` or lies under it.
pub fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether all of `text` fits a pattern in which `*` is any run of characters, and with `has_jokers` `?` is any one.
pub fn wildcard(pattern: &str, text: &str, has_jokers: bool) -> bool {
    let fits = |part: &[u8], text: &[u8]| {
        part.len() == text.len()
            && part.iter().zip(text).all(|(&own, &other)| own == other || (has_jokers && own == b'?'))
    };
    let mut parts = pattern.split('*').map(str::as_bytes);
    let first = parts.next().unwrap_or_default();
    let Some(last) = parts.next_back() else { return fits(first, text.as_bytes()) };
    let Some(end) = text.len().checked_sub(last.len()).filter(|&end| end >= first.len()) else { return false };
    let text = text.as_bytes();
    let after = |rest: &'_ [u8], part: &[u8]| rest.windows(part.len()).position(|it| fits(part, it));
    let mut middle = parts.filter(|part| !part.is_empty());
    fits(first, &text[..first.len()])
        && fits(last, &text[end..])
        && middle.try_fold(first.len(), |at, part| Some(at + after(&text[at..end], part)? + part.len())).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_chrome_documents() {
        for (pattern, url, expected) in [
            ("<all_urls>", "wss://example.com/", true),
            ("<all_urls>", "data:text/html,", false),
            ("*://*/*", "file:///a", false),
            ("file:///a*", "file:///a/b", true),
            ("https://*/foo*", "https://example.com/foo/bar.html", true),
            ("https://*.example.com/a*b", "https://example.com/ab#c", true),
            ("https://*.example.com/*", "https://badexample.com/", false),
            ("https://example.com/*", "https://www.example.com/", false),
            ("https://example.com/a", "https://example.com/a?b", false),
            ("http://127.0.0.1/*", "http://127.0.0.1:81/", true),
            ("http://127.0.0.1:80/*", "http://127.0.0.1:81/", false),
            ("http://[::1]/*", "http://[::1]:81/", true),
        ] {
            let pattern: MatchPattern = pattern.parse().unwrap();
            assert_eq!(pattern.matches(&url.parse().unwrap()), expected, "{pattern:?} {url}");
        }
        for text in ["", "storage", "https://example.com", "https://a*.com/", "https:///", "://a/", "http://a:b/"] {
            assert!(text.parse::<MatchPattern>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_wildcard_agrees_with_trying_every_way() {
        fn slowly(pattern: &[u8], text: &[u8]) -> bool {
            match pattern {
                [] => text.is_empty(),
                [b'*', rest @ ..] => (0..=text.len()).any(|skipped| slowly(rest, &text[skipped..])),
                [own, rest @ ..] => {
                    text.first().is_some_and(|it| it == own || *own == b'?') && slowly(rest, &text[1..])
                }
            }
        }
        let mut random = fastrand::Rng::with_seed(11);
        let mut word = |letters: &[u8]| {
            String::from_iter((0..random.usize(..7)).map(|_| char::from(letters[random.usize(..letters.len())])))
        };
        for _ in 0..20_000 {
            let (pattern, text) = (word(b"ab*?"), word(b"ab"));
            assert_eq!(
                wildcard(&pattern, &text, true),
                slowly(pattern.as_bytes(), text.as_bytes()),
                "{pattern} {text}"
            );
        }
    }
}
