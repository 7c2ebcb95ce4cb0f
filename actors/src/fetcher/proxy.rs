//! Which proxy, if any, a URL goes through.

use hyper_util::client::proxy::matcher::Matcher;
use url::Url;

use crate::Error;

/// The operator's proxies. Their own addresses are trusted.
pub struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    /// Intercepts whatever `NO_PROXY` does not list.
    unlisted: Matcher,
}

impl Proxies {
    /// `--proxy` beats the environment, and `NO_PROXY` applies to both. A proxy that makes no sense is an error, as
    /// going without it could show the operator's address to sites.
    pub fn new(flag: Option<&str>, environment: impl Fn(&str) -> Option<String>) -> Result<Proxies, Error> {
        let variable = |name: &str| {
            let value = |name: &str| environment(name).filter(|value| !value.trim().is_empty());
            value(name).or_else(|| value(&name.to_lowercase()))
        };
        let choose = |name| match flag {
            Some(text) => parse(text, "--proxy").map(Some),
            None => [name, "ALL_PROXY"].into_iter().find_map(|name| Some(parse(&variable(name)?, name))).transpose(),
        };
        let no_proxy = variable("NO_PROXY").unwrap_or_default();
        let is_off = no_proxy.split(',').any(|entry| entry.trim() == "*");
        Ok(Proxies {
            http: choose("HTTP_PROXY")?.filter(|_| !is_off),
            https: choose("HTTPS_PROXY")?.filter(|_| !is_off),
            unlisted: Matcher::builder().all("http://proxy.invalid").no(no_proxy).build(),
        })
    }

    pub fn for_url(&self, url: &Url) -> Option<&Url> {
        let proxy = if url.scheme() == "https" { self.https.as_ref() } else { self.http.as_ref() }?;
        let origin = url.origin().ascii_serialization().parse().ok();
        origin.is_none_or(|origin| self.unlisted.intercept(&origin).is_some()).then_some(proxy)
    }
}

/// `source` says where the operator gave it.
pub fn parse(text: &str, source: &str) -> Result<Url, Error> {
    let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
    let scheme = match scheme.to_ascii_lowercase().as_str() {
        // The proxy resolves names, as it does for a browser: it may know some that this machine does not.
        "socks" | "socks5" | "socks5h" => Some("socks5h"),
        other => ["http", "https", "socks4", "socks4a"].into_iter().find(|known| *known == other),
    };
    let url = scheme.and_then(|scheme| Url::parse(&format!("{scheme}://{rest}")).ok());
    url.filter(Url::has_host).ok_or_else(|| {
        Error::bad_input(format!("{source} is not a proxy's URL"), "write it as http://HOST:PORT or socks5://HOST:PORT")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(flag: Option<&str>, variables: &[(&str, &str)], url: &str) -> Result<Option<String>, Error> {
        let environment = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
        Ok(Proxies::new(flag, environment)?.for_url(&url.parse().unwrap()).map(Url::to_string))
    }

    #[test]
    fn the_flag_beats_the_environment_and_no_proxy_beats_both() {
        let variables =
            [("https_proxy", "tls:1"), ("ALL_PROXY", "socks5://all:2"), ("NO_PROXY", ".a.test, 10.0.0.0/8")];
        for (flag, url, expected) in [
            (None, "https://b.test", Some("http://tls:1/")),
            (None, "http://b.test", Some("socks5h://all:2")),
            (Some("https://flag"), "https://b.test", Some("https://flag/")),
            (Some("https://flag"), "https://www.a.test", None),
            (None, "http://10.1.2.3:81", None),
        ] {
            assert_eq!(route(flag, &variables, url).unwrap().as_deref(), expected, "{url}");
        }
        assert_eq!(route(Some("flag:1"), &[("no_proxy", "*")], "http://10.1.2.3").unwrap(), None);
    }

    #[test]
    fn a_bad_proxy_is_named_but_not_shown() {
        let error = route(None, &[("HTTP_PROXY", "ftp://me:secret@a.test")], "http://b.test").unwrap_err().to_string();
        assert!(error.contains("HTTP_PROXY") && !error.contains("secret"), "{error}");
    }
}
