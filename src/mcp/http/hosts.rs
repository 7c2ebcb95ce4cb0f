//! Keeps web pages out. A page that rebinds its name to our address shows that name as `Host`, and any other page shows
//! its own as `Origin`.

use gleaner_actors::{Code, Error};
use gleaner_policy::hosts::HostPattern;
use hyper::HeaderMap;
use hyper::header::{HOST, HeaderValue, ORIGIN};
use url::{Host, Url};

pub fn check(headers: &HeaderMap, allowed: &[HostPattern]) -> Result<(), Error> {
    let is_ours = |url: &Url| is_loopback(url) || allowed.iter().any(|pattern| pattern.matches(url));
    let refuse = |header| {
        let cause = format!("the {header} header names a host that this server does not know as its own");
        Error::new(Code::Blocked, cause, "list that host in --allowed-hosts")
    };
    let host = headers.get(HOST).and_then(|host| address("http://", host));
    // An IP address cannot be rebound.
    let host = host.filter(|host| host.domain().is_none() || is_ours(host)).ok_or_else(|| refuse("Host"))?;
    let is_welcome = |origin| address("", origin).is_some_and(|it| is_ours(&it) || it.authority() == host.authority());
    if headers.get_all(ORIGIN).iter().all(is_welcome) { Ok(()) } else { Err(refuse("Origin")) }
}

fn address(scheme: &str, header: &HeaderValue) -> Option<Url> {
    let text = header.to_str().ok().filter(|text| !text.contains('@'))?;
    Url::parse(&[scheme, text].concat()).ok().filter(|url| url.has_host() && url.path().len() <= 1)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_names_pass() {
        let allowed = ["*.fleet.test".parse().unwrap()];
        for (host, origin, passes) in [
            ("LOCALHOST:8931", None, true),
            ("[::1]:8931", Some("http://localhost:6274"), true),
            ("192.0.2.7:8931", Some("http://192.0.2.7:8931"), true),
            ("web.fleet.test", Some("https://app.fleet.test"), true),
            ("rebound.test:8931", None, false),
            ("rebound.test:8931", Some("http://rebound.test:8931"), false),
            ("localhost.rebound.test", None, false),
            ("rebound.test@localhost", None, false),
            ("", None, false),
            ("localhost", Some("http://192.0.2.8"), false),
            ("localhost", Some("https://elsewhere.test"), false),
            ("localhost", Some("null"), false),
        ] {
            let headers = [(HOST, Some(host)), (ORIGIN, origin)].into_iter();
            let headers = headers.filter_map(|(name, value)| Some((name, HeaderValue::from_static(value?)))).collect();
            assert_eq!(check(&headers, &allowed).is_ok(), passes, "{host} from {origin:?}");
        }
    }
}
