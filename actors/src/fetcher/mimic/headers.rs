//! Chrome's headers, in Chrome's order.

use gleaner_addons::Kind;
use gleaner_policy::site::is_trustworthy;
use reqwest::header::{self, HeaderMap, HeaderValue};
use url::Position;

use crate::fetcher::headers::ACCEPT_DOCUMENT;
use crate::fetcher::{Delivery, Purpose, Request};

const ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,\
    */*;q=0.8,application/signed-exchange;v=b3;q=0.7";

/// Any other header goes in the place of `*`.
const OF_NAVIGATION: &str = "host connection content-length cache-control * sec-ch-ua sec-ch-ua-mobile \
    sec-ch-ua-platform upgrade-insecure-requests content-type user-agent origin accept";
const OF_SCRIPT: &str = "host connection origin sec-ch-ua-platform * user-agent sec-ch-ua sec-ch-ua-mobile accept";
const OF_OTHERS: &str = "host connection content-length sec-ch-ua-platform * user-agent sec-ch-ua content-type \
    sec-ch-ua-mobile accept origin";
const AT_THE_END: &str = "sec-fetch-site sec-fetch-mode sec-fetch-user sec-fetch-dest referer accept-encoding \
    accept-language cookie range if-none-match if-modified-since priority";

/// Adds what Chrome sends beside `own`, and puts all in order.
pub fn dress(mut own: HeaderMap, request: &Request) -> HeaderMap {
    let is_navigation = request.purpose == Purpose::Document || request.kind == Some(Kind::SubFrame);
    if is_navigation && own.get(header::ACCEPT).is_some_and(|it| it == ACCEPT_DOCUMENT) {
        own.insert(header::ACCEPT, HeaderValue::from_static(ACCEPT));
    }
    for (name, value) in additions(&own, request, is_navigation).iter() {
        if !request.omitted.contains(name) {
            own.entry(name).or_insert_with(|| value.clone());
        }
    }
    let start = match request.purpose {
        _ if is_navigation => OF_NAVIGATION,
        Purpose::Script => OF_SCRIPT,
        _ => OF_OTHERS,
    };
    let place_of = |name: &str| start.split(' ').chain(AT_THE_END.split(' ')).position(|own| own == name);
    let mut headers = Vec::from_iter(own.iter().map(|(name, value)| (name.clone(), value.clone())));
    headers.sort_by_cached_key(|(name, _)| place_of(name.as_str()).or_else(|| place_of("*")));
    HeaderMap::from_iter(headers)
}

fn additions(own: &HeaderMap, request: &Request, is_navigation: bool) -> HeaderMap {
    let (url, is_socket) = (&request.url, request.delivery == Delivery::Upgraded);
    let user_agent = own.get(header::USER_AGENT).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let mut added = if is_trustworthy(url) && !is_socket { hints(user_agent) } else { HeaderMap::new() };
    let is_by_person = request.initiator.is_none() || request.manner.is_by_agent;
    // Over TLS the protocol is not known yet, and nearly always is HTTP/2.
    let is_http_1 = url.scheme() == "http" || is_socket;
    let priority = match request.purpose {
        _ if is_navigation => "u=0, i",
        Purpose::Stylesheet => "u=0",
        Purpose::Script => "u=1",
        _ => "u=1, i",
    };
    let length = request.body.as_ref().map_or(0, |body| body.len()).to_string();
    for (name, value, is_due) in [
        ("host", &url[Position::BeforeHost..Position::AfterPort], is_http_1),
        ("connection", "keep-alive", is_http_1),
        ("content-length", &length, request.body.is_some()),
        ("cache-control", "max-age=0", is_navigation && !request.is_read()),
        ("upgrade-insecure-requests", "1", is_navigation),
        ("sec-fetch-user", "?1", is_navigation && is_by_person && is_trustworthy(url)),
        ("priority", priority, !is_http_1),
    ] {
        HeaderValue::try_from(value).into_iter().filter(|_| is_due).for_each(|value| _ = added.insert(name, value));
    }
    added
}

/// The client hints that go with a `User-Agent`. One that is not Chrome's has none.
fn hints(user_agent: &str) -> HeaderMap {
    let version = user_agent.split_once("Chrome/").and_then(|(_, rest)| rest.split('.').next()?.parse().ok());
    let systems = [("Android", "Android"), ("Windows", "Windows"), ("Macintosh", "macOS"), ("CrOS", "Chrome OS")];
    let platform = systems.iter().find(|(token, _)| user_agent.contains(token)).map_or("Linux", |it| it.1);
    let hints = version.into_iter().flat_map(|version| {
        [
            ("sec-ch-ua", brands(version)),
            ("sec-ch-ua-mobile", format!("?{}", u8::from(user_agent.contains("Mobile")))),
            ("sec-ch-ua-platform", format!("\"{platform}\"")),
        ]
    });
    hints.filter_map(|(name, value)| Some((name.parse().ok()?, value.try_into().ok()?))).collect()
}

/// The made-up brand and the order follow from the version. <https://wicg.github.io/ua-client-hints/#grease>
fn brands(version: usize) -> String {
    let mark = |offset: usize| char::from(b" (:-./);=?_"[(version % 11 + offset) % 11]);
    let made_up = format!("\"Not{}A{}Brand\";v=\"{}\"", mark(0), mark(1), [8, 99, 24][version % 3]);
    let [chromium, chrome] = ["Chromium", "Google Chrome"].map(|name| format!("\"{name}\";v=\"{version}\""));
    let places = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]][version % 6];
    let mut brands = Vec::from_iter(places.into_iter().zip([made_up, chromium, chrome]));
    brands.sort();
    Vec::from_iter(brands.into_iter().map(|(_, brand)| brand)).join(", ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_brands_are_those_of_released_versions() {
        assert_eq!(super::brands(120), r#""Not_A Brand";v="8", "Chromium";v="120", "Google Chrome";v="120""#);
        assert_eq!(super::brands(131), r#""Google Chrome";v="131", "Chromium";v="131", "Not_A Brand";v="24""#);
    }
}
