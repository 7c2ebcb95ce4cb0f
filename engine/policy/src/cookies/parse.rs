//! The syntax of `Set-Cookie`.

use std::time::{Duration, SystemTime};

use super::parse_date;

const MAX_PAIR_BYTES: usize = 4096;
const MAX_ATTRIBUTE_BYTES: usize = 1024;
const MAX_AGE: Duration = Duration::from_hours(400 * 24);

/// A cookie as a site asks for it.
#[derive(Default)]
pub struct SetCookie<'a> {
    pub name: &'a [u8],
    pub value: &'a [u8],
    pub domain: Option<String>,
    pub path: Option<&'a str>,
    pub expires: Option<SystemTime>,
    pub is_secure: bool,
    pub is_http_only: bool,
    pub same_site: SameSite,
}

/// Which requests by other sites carry a cookie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum SameSite {
    Strict,
    #[default]
    Lax,
    None,
}

impl SetCookie<'_> {
    pub fn parse(text: &[u8], now: SystemTime) -> Option<SetCookie<'_>> {
        if text.iter().any(|&byte| byte.is_ascii_control() && byte != b'\t') {
            return None;
        }
        let mut parts = text.split(|&byte| byte == b';');
        let pair = parts.next()?;
        let (name, value) = split_pair(pair).unwrap_or((b"", pair.trim_ascii()));
        if !(1..=MAX_PAIR_BYTES).contains(&(name.len() + value.len())) {
            return None;
        }

        let mut cookie = SetCookie { name, value, ..SetCookie::default() };
        let mut max_age = None;
        for attribute in parts {
            let (name, value) = split_pair(attribute).unwrap_or((attribute.trim_ascii(), b""));
            if value.len() > MAX_ATTRIBUTE_BYTES {
                continue;
            }
            let text = String::from_utf8_lossy(value);
            match name.to_ascii_lowercase().as_slice() {
                b"expires" => cookie.expires = parse_date(&text).or(cookie.expires),
                b"max-age" => max_age = parse_max_age(&text).or(max_age),
                b"domain" => {
                    let domain = text.strip_prefix('.').unwrap_or(&text);
                    cookie.domain = (!domain.is_empty()).then(|| domain.to_ascii_lowercase());
                }
                b"path" => cookie.path = str::from_utf8(value).ok().filter(|path| path.starts_with('/')),
                b"secure" => cookie.is_secure = true,
                b"httponly" => cookie.is_http_only = true,
                b"samesite" if text.eq_ignore_ascii_case("strict") => cookie.same_site = SameSite::Strict,
                b"samesite" if text.eq_ignore_ascii_case("none") => cookie.same_site = SameSite::None,
                b"samesite" => cookie.same_site = SameSite::Lax,
                _ => {}
            }
        }
        cookie.expires = max_age.map(|age| now + age).or(cookie.expires.map(|expires| expires.min(now + MAX_AGE)));
        Some(cookie)
    }
}

fn split_pair(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let equals = text.iter().position(|&byte| byte == b'=')?;
    Some((text[..equals].trim_ascii(), text[equals + 1..].trim_ascii()))
}

fn parse_max_age(text: &str) -> Option<Duration> {
    match text.strip_prefix('-') {
        Some(digits) => crate::caching::parse_seconds(digits).map(|_| Duration::ZERO),
        None => crate::caching::parse_seconds(text).map(|age| age.min(MAX_AGE)),
    }
}
