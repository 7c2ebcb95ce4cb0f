//! URLs as agents and people type them.

use percent_encoding::percent_decode_str;
use url::Url;

/// HTTP clients and servers take no more.
pub const MAX_URL_BYTES: usize = 65_000;

/// Why text is no web address. The messages do not repeat the text, which may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum InvalidUrl {
    #[error("the URL is empty")]
    Empty,
    #[error("the URL is longer than {MAX_URL_BYTES} bytes")]
    TooLong,
    #[error("the URL is a path with no host")]
    Path,
    #[error("the URL's scheme is not http or https")]
    Scheme,
    #[error("the URL is not valid ({0})")]
    Syntax(#[from] url::ParseError),
}

/// Parses an http or https URL. Without a scheme it gets `https://`.
pub fn parse_url(text: &str) -> Result<Url, InvalidUrl> {
    let text = text.trim();
    let text = text.strip_prefix('<').and_then(|text| text.strip_suffix('>')).unwrap_or(text);
    let url = match text.as_bytes() {
        [] => return Err(InvalidUrl::Empty),
        bytes if bytes.len() > MAX_URL_BYTES => return Err(InvalidUrl::TooLong),
        [b'/', b'/', ..] => Url::parse(&format!("https:{text}"))?,
        [b'/' | b'\\' | b'.' | b'~', ..] => return Err(InvalidUrl::Path),
        _ if has_scheme(text) => Url::parse(text)?,
        _ => Url::parse(&format!("https://{text}"))?,
    };
    if matches!(url.scheme(), "http" | "https") { Ok(url) } else { Err(InvalidUrl::Scheme) }
}

/// `localhost:3000/a` has the form of a scheme and a path, but is meant as a host and a port.
fn has_scheme(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let port = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let is_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let is_name = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    is_name && !is_port && (!scheme.contains('.') || rest.starts_with("//"))
}

/// The user name and password in `url`, decoded.
pub fn userinfo(url: &Url) -> Option<(String, String)> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    (!url.username().is_empty() || url.password().is_some())
        .then(|| (decode(url.username()), decode(url.password().unwrap_or_default())))
}

/// Removes the user name and password.
pub fn strip_userinfo(url: &mut Url) {
    // These fail only for a URL that can have neither.
    let _ = url.set_password(None);
    let _ = url.set_username("");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_scheme_is_https() {
        for (text, url) in [
            ("example.com", "https://example.com/"),
            (" <HTTP://Example.com/a b>\n", "http://example.com/a%20b"),
            ("localhost:3000/a", "https://localhost:3000/a"),
            ("//example.com/a", "https://example.com/a"),
            ("example.com/go?to=http://b.test", "https://example.com/go?to=http://b.test"),
            ("[::1]:81", "https://[::1]:81/"),
        ] {
            assert_eq!(parse_url(text).unwrap().as_str(), url);
        }
    }

    #[test]
    fn other_schemes_and_paths_are_refused() {
        for text in ["file:///a", "javascript:alert(1)", "data:text/html,a", "ftp://a.test", "mailto:a@b.test"] {
            assert_eq!(parse_url(text), Err(InvalidUrl::Scheme), "{text}");
        }
        assert_eq!(parse_url("/home/me/a.html"), Err(InvalidUrl::Path));
        assert_eq!(parse_url(" "), Err(InvalidUrl::Empty));
        assert_eq!(parse_url(&"a".repeat(70_000)), Err(InvalidUrl::TooLong));
        for text in ["two words", "http://", "a.test:port", "http://[::1"] {
            assert!(matches!(parse_url(text), Err(InvalidUrl::Syntax(_))), "{text}");
        }
    }

    #[test]
    fn userinfo_is_decoded_and_can_be_removed() {
        let mut url = parse_url("https://m%40e:p%3Aw@example.com/").unwrap();
        assert_eq!(userinfo(&url), Some(("m@e".into(), "p:w".into())));
        strip_userinfo(&mut url);
        assert_eq!((url.as_str(), userinfo(&url)), ("https://example.com/", None));
    }
}
