//! Captures of the Wayback Machine. <https://archive.org/help/wayback_api.php>
//!
//! Only the operator's endpoint and its subdomains are asked, whatever address its answer names.

use serde_json::Value;
use url::{Position, Url};

use super::{Browser, Open, Opened, Scripts, Source};
use crate::fetcher::{Purpose, Request, Response};
use crate::{Call, Code, Credentials, Error, Profile};

/// A document as it once was.
pub struct Capture {
    /// It has its original address, so its links lead where they did.
    pub opened: Opened,
    /// When it was taken, as `2024-05-17`.
    pub date: String,
    /// Where a person can see it.
    pub url: Url,
}

impl Browser {
    /// The latest capture of `url` in the archive at `endpoint`. No credentials are sent and no scripts run.
    pub async fn capture(&self, endpoint: &Url, url: &Url, call: &Call) -> Result<Capture, Error> {
        let answer = self.ask_archive(lookup(endpoint, url), call).await?;
        let answer: Value = serde_json::from_slice(&answer.body).map_err(|_| unusable("its answer is not JSON"))?;
        let closest = &answer["archived_snapshots"]["closest"];
        if closest.is_null() || closest["available"] == false {
            return Err(Error::new(
                Code::FetchFailed,
                "the archive has no capture of this url",
                "look for another source",
            ));
        }
        let timestamp =
            closest["timestamp"].as_str().filter(|it| it.len() >= 8 && it.bytes().all(|it| it.is_ascii_digit()));
        let shown = closest["url"].as_str().and_then(|address| within(endpoint, address));
        let (timestamp, shown) = timestamp.zip(shown).ok_or_else(|| unusable("its answer names no date or address"))?;

        // `id_` asks for the bytes as they were, without the archive's toolbar and rewritten links.
        let mut original = shown.clone();
        original.set_path(&shown.path().replacen(&format!("/{timestamp}/"), &format!("/{timestamp}id_/"), 1));
        let response = self.ask_archive(original, call).await?;
        let content_type = response.content_type().map(str::to_owned);
        let source = Source::Local { bytes: response.body, content_type, url: url.clone() };
        let credentials = Credentials::default();
        let open = Open {
            source,
            scripts: Scripts::Declined,
            wait: None,
            credentials,
            prefer_markdown: false,
            bypasses_cache: false,
        };
        let date = format!("{}-{}-{}", &timestamp[..4], &timestamp[4..6], &timestamp[6..8]);
        let opened = self.open(open, call).await?;
        // What a refresh has led to is live, and must not pass for the capture.
        if opened.redirected {
            Err(unusable("its capture only leads elsewhere"))
        } else {
            Ok(Capture { opened, date, url: shown })
        }
    }

    async fn ask_archive(&self, url: Url, call: &Call) -> Result<Response, Error> {
        let mut request = Request::new(url.clone(), Purpose::Document, &Profile::new(&url, Credentials::default()));
        request.trusted_origin = Some(url.origin());
        let response = self.0.fetcher.fetch(request, call).await?;
        match response.status {
            200 if response.is_partial => Err(unusable("its answer broke off")),
            200 => Ok(response),
            status => Err(unusable(&format!("it answered {status}"))),
        }
    }
}

fn lookup(endpoint: &Url, url: &Url) -> Url {
    let mut lookup = endpoint.clone();
    let folder = endpoint.path().trim_end_matches('/').trim_end_matches("/wayback/available");
    lookup.set_path(&format!("{folder}/wayback/available"));
    lookup.query_pairs_mut().append_pair("url", &url[..Position::AfterQuery]);
    lookup
}

/// `address` with the endpoint's scheme and port, and its host too unless it is on a subdomain.
fn within(endpoint: &Url, address: &str) -> Option<Url> {
    let (named, mut url) = (endpoint.join(address).ok()?, endpoint.clone());
    let is_subdomain = |(named, own): (&str, &str)| named.strip_suffix(own).is_some_and(|rest| rest.ends_with('.'));
    if named.domain().zip(endpoint.domain()).is_some_and(is_subdomain) {
        url.set_host(named.domain()).ok()?;
    }
    url.set_path(named.path());
    url.set_query(named.query());
    Some(url)
}

fn unusable(why: &str) -> Error {
    Error::new(Code::FetchFailed, format!("the archive cannot be used: {why}"), "try again later")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capture_is_fetched_only_from_the_endpoint_or_a_subdomain() {
        let endpoint = Url::parse("https://archive.example").unwrap();
        let of = |address| within(&endpoint, address).unwrap().to_string();
        assert_eq!(
            of("http://web.archive.example/web/1/http://a.test/?b"),
            "https://web.archive.example/web/1/http://a.test/?b"
        );
        assert_eq!(of("http://notarchive.example:81/web/1"), "https://archive.example/web/1");
        assert_eq!(of("http://a.test//b.test/c"), "https://archive.example//b.test/c");
    }
}
