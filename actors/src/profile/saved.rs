//! A saved sign-in, in Playwright's storage-state JSON.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use gleaner_dom::charset;
use gleaner_policy::cookies::{MAX_COOKIES, SameSite, StoredCookie};
use serde::{Deserialize, Serialize};
use serde_json::error::Category;
use url::Url;

use super::Profile;

/// The format that this release writes. A file that names no version has this one.
const VERSION: u32 = 1;

/// Cookies and local storage. What else Playwright saves, such as IndexedDB, is passed over.
#[derive(Debug, Deserialize, Serialize)]
pub struct SavedProfile {
    #[serde(skip_serializing)]
    version: Option<u32>,
    cookies: Option<Vec<Cookie>>,
    origins: Option<Vec<Origin>>,
}

/// Chrome's DevTools protocol spells a cookie the same way.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    name: String,
    value: String,
    domain: String,
    #[serde(default)]
    path: String,
    /// Seconds since 1970, or -1 for a cookie that ends with the browser.
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    same_site: Option<String>,
    /// Set on a cookie that belongs to a frame in another site.
    #[serde(skip_serializing)]
    pub partition_key: Option<serde::de::IgnoredAny>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Debug, Deserialize, Serialize)]
struct Item {
    name: String,
    value: String,
}

impl SavedProfile {
    /// What `profile` holds now.
    pub fn of(profile: &Profile) -> SavedProfile {
        let item = |(name, value): &(String, String)| Item { name: name.clone(), value: value.clone() };
        let storage = profile.local_storage();
        let origins = storage.areas().map(|(origin, area)| Origin {
            origin: origin.ascii_serialization(),
            local_storage: area.iter().map(item).collect(),
        });
        let cookies = profile.cookies(None).into_iter().map(Cookie::from);
        SavedProfile { version: None, cookies: Some(cookies.collect()), origins: Some(origins.collect()) }
    }

    /// Reads a file's bytes, or says what is wrong with them. No value is repeated, as any may be a secret.
    pub fn parse(bytes: &[u8]) -> Result<SavedProfile, String> {
        const SHAPE: &str = "it is not an object with \"cookies\" and \"origins\", as Playwright saves them";
        // JSON starts in ASCII, which gives UTF-16 away even without its byte order mark.
        let content_type = match bytes {
            [0, ..] => Some("application/json; charset=utf-16be"),
            [_, 0, ..] => Some("application/json; charset=utf-16le"),
            _ => None,
        };
        let (text, _) = charset::decode_text(bytes, content_type);
        let saved: SavedProfile = serde_json::from_str(&text).map_err(|error| {
            let fault = match error.classify() {
                Category::Data => SHAPE,
                Category::Eof => "it ends too early",
                Category::Syntax | Category::Io => "it is not JSON",
            };
            format!("{fault} (line {}, column {})", error.line(), error.column())
        })?;
        match saved {
            SavedProfile { version: Some(version), .. } if version > VERSION => {
                Err(format!("it has version {version} of the format, and this release reads up to {VERSION}"))
            }
            SavedProfile { cookies: None, origins: None, .. } => Err(SHAPE.into()),
            saved => Ok(saved),
        }
    }

    /// The file's bytes.
    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec_pretty(self).expect("strings, numbers and booleans can be written")
    }

    /// Gives `profile` all of it that a browser would accept.
    pub fn restore(&self, profile: &Profile) {
        for cookie in self.cookies.iter().flatten().filter(|it| it.partition_key.is_none()).take(2 * MAX_COOKIES) {
            profile.insert_cookie(&cookie.into());
        }
        for Origin { origin, local_storage } in self.origins.iter().flatten() {
            let Some(url) = Url::parse(origin).ok().filter(|url| url.origin().is_tuple()) else { continue };
            let local = local_storage.iter().map(|item| (item.name.clone(), item.value.clone())).collect();
            profile.local_storage().set(url.origin(), local);
        }
    }
}

impl From<StoredCookie> for Cookie {
    fn from(cookie: StoredCookie) -> Cookie {
        let seconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as f64;
        let same_site = match cookie.same_site {
            SameSite::Strict => "Strict",
            SameSite::Lax => "Lax",
            SameSite::None => "None",
        };
        Cookie {
            name: cookie.name,
            value: cookie.value,
            domain: cookie.domain,
            path: cookie.path,
            expires: Some(cookie.expires.map_or(-1.0, seconds)),
            http_only: cookie.is_http_only,
            secure: cookie.is_secure,
            same_site: Some(same_site.into()),
            partition_key: None,
        }
    }
}

impl From<&Cookie> for StoredCookie {
    fn from(cookie: &Cookie) -> StoredCookie {
        let time = |seconds| UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?);
        StoredCookie {
            name: cookie.name.clone(),
            value: cookie.value.clone(),
            domain: cookie.domain.clone(),
            path: cookie.path.clone(),
            expires: cookie.expires.and_then(time),
            is_secure: cookie.secure,
            is_http_only: cookie.http_only,
            same_site: match cookie.same_site.as_deref().map(str::to_ascii_lowercase).as_deref() {
                Some("strict") => SameSite::Strict,
                Some("none") => SameSite::None,
                _ => SameSite::Lax,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copied(saved: &SavedProfile) -> Vec<u8> {
        let profile = Profile::default();
        saved.restore(&profile);
        SavedProfile::of(&profile).to_json()
    }

    #[test]
    fn a_damaged_file_is_refused_without_being_quoted_or_loads_to_what_saves_the_same() {
        let sound = br#"{"cookies": [{"name": "id", "value": "sesame", "domain": ".example.com", "path": "/a",
            "expires": 9e9, "secure": true, "sameSite": "None"}],
            "origins": [{"origin": "https://example.com", "localStorage": [{"name": "k", "value": "sesame"}]}]}"#;
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..2000 {
            let mut bytes = sound.to_vec();
            bytes[random.usize(..sound.len())] = *random.choice(b"\"{}[],:;-9e.\\ \xff").unwrap();
            match SavedProfile::parse(&bytes).map(|saved| copied(&saved)) {
                Ok(json) => assert_eq!(copied(&SavedProfile::parse(&json).unwrap()), json),
                Err(cause) => assert!(!cause.contains("sesame"), "{cause}"),
            }
        }
    }
}
