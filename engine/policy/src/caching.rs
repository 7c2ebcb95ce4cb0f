//! How long a reply may be reused, and when to ask again after a refusal.

use std::time::{Duration, SystemTime};

use crate::cookies::parse_date;

/// How long a document is reused, and an asset whose headers do not say.
pub const DEFAULT_FRESHNESS: Duration = Duration::from_secs(60);
/// No header keeps an asset longer.
const MAX_FRESHNESS: Duration = Duration::from_hours(24);

/// The headers of a reply that bear on caching. Those that came more than once are joined with commas.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs)]
pub struct CacheHeaders<'a> {
    pub cache_control: &'a str,
    pub vary: &'a str,
    pub expires: Option<&'a str>,
    pub date: Option<&'a str>,
    pub age: Option<&'a str>,
}

impl CacheHeaders<'_> {
    /// How long a document is fresh, or `None` if it may not be kept. Most pages ask to be checked on every use, which
    /// would cost a fetch for each tool that an agent points at one, so only `no-store` counts.
    pub fn document_freshness(&self, status: u16) -> Option<Duration> {
        self.may_store(status).then_some(DEFAULT_FRESHNESS)
    }

    /// How long a script or style sheet is fresh, by RFC 9111, or `None` if it may not be kept.
    pub fn asset_freshness(&self, status: u16, now: SystemTime) -> Option<Duration> {
        if !self.may_store(status) {
            return None;
        }
        let lifetime = match (self.directive("no-cache"), self.directive("max-age"), self.expires) {
            (Some(""), ..) => Duration::ZERO,
            (_, Some(seconds), _) => parse_seconds(seconds).unwrap_or_default(),
            (.., Some(expires)) => time_until(expires, self.date, now).unwrap_or_default(),
            _ => return Some(DEFAULT_FRESHNESS),
        };
        Some(lifetime.saturating_sub(self.age.and_then(parse_seconds).unwrap_or_default()).min(MAX_FRESHNESS))
    }

    /// Whether the site says that every visitor gets this reply, whatever their cookies.
    pub fn is_public(&self) -> bool {
        self.directive("public").is_some()
            && self.directive("private").is_none()
            && !self.varies_by().any(|name| name.eq_ignore_ascii_case("cookie"))
    }

    /// The request headers that chose this reply.
    pub fn varies_by(&self) -> impl Iterator<Item = &str> {
        self.vary.split(',').map(str::trim).filter(|name| !name.is_empty())
    }

    /// Errors are not kept, so that asking again asks the site.
    fn may_store(&self, status: u16) -> bool {
        matches!(status, 200 | 203 | 204 | 301..=303 | 307 | 308)
            && self.directive("no-store").is_none()
            && !self.varies_by().any(|name| name == "*")
    }

    /// The argument of a `Cache-Control` directive, which is empty if it has none.
    fn directive(&self, wanted: &str) -> Option<&str> {
        self.cache_control.split([',', ';']).find_map(|directive| {
            let (name, argument) = directive.split_once('=').unwrap_or((directive, ""));
            name.trim().eq_ignore_ascii_case(wanted).then(|| argument.trim().trim_matches('"'))
        })
    }
}

/// The wait that a `Retry-After` header asks for. `date` is the reply's `Date`.
pub fn retry_after(value: &str, date: Option<&str>, now: SystemTime) -> Option<Duration> {
    parse_seconds(value.trim()).or_else(|| time_until(value, date, now))
}

/// Counts from the server's own date if it gave one, as its clock may differ from ours.
fn time_until(moment: &str, date: Option<&str>, now: SystemTime) -> Option<Duration> {
    Some(parse_date(moment)?.duration_since(date.and_then(parse_date).unwrap_or(now)).unwrap_or_default())
}

pub(crate) fn parse_seconds(digits: &str) -> Option<Duration> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| Duration::from_secs(digits.parse().unwrap_or(u32::MAX).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: SystemTime = SystemTime::UNIX_EPOCH;
    const NOON: &str = "Fri, 01 May 2026 12:00:00 GMT";
    const LATER: &str = "Fri, 01 May 2026 12:00:30 GMT";

    fn control(cache_control: &str) -> CacheHeaders<'_> {
        CacheHeaders { cache_control, ..CacheHeaders::default() }
    }

    #[test]
    fn documents_get_a_minute_and_assets_what_their_headers_say() {
        for (headers, document, asset) in [
            (control(""), Some(60), Some(60)),
            (control("private, No-Store"), None, None),
            (control("no-cache, max-age=500"), Some(60), Some(0)),
            (control("max-age=\"500\""), Some(60), Some(500)),
            (control("max-age=soon"), Some(60), Some(0)),
            (control("max-age=99999999999999999999"), Some(60), Some(86_400)),
            (CacheHeaders { age: Some("450"), ..control("max-age=500") }, Some(60), Some(50)),
            (CacheHeaders { expires: Some(LATER), date: Some(NOON), ..control("") }, Some(60), Some(30)),
            (CacheHeaders { expires: Some("0"), ..control("") }, Some(60), Some(0)),
            (CacheHeaders { vary: "Accept, *", ..control("") }, None, None),
        ] {
            assert_eq!(headers.document_freshness(200), document.map(Duration::from_secs), "{headers:?}");
            assert_eq!(headers.asset_freshness(200, NOW), asset.map(Duration::from_secs), "{headers:?}");
        }
        assert_eq!(control("max-age=500").document_freshness(503), None);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(retry_after(" 7", None, NOW), Some(Duration::from_secs(7)));
        assert_eq!(retry_after(LATER, Some(NOON), NOW), Some(Duration::from_secs(30)));
        assert_eq!(retry_after(NOON, Some(LATER), NOW), Some(Duration::ZERO));
        assert_eq!(retry_after("-1", None, NOW), None);
    }
}
