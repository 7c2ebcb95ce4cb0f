//! What an agent has decided about its session's requests.

use bytes::Bytes;
use gleaner_discover::effects::Effect;
use gleaner_policy::route::UrlPattern;
use url::Url;

type Headers = Vec<(String, String)>;

/// The routes and the network state of one session.
#[derive(Default)]
pub struct Rules {
    /// The last that matches and has a reply gives it.
    pub routes: Vec<Route>,
    /// Whether all other requests fail.
    pub is_offline: bool,
    /// Requests of this class and graver ones fail.
    pub(crate) refused: Option<Effect>,
}

/// What to do with the requests that a pattern matches.
#[derive(Clone)]
pub struct Route {
    /// Which those are.
    pub pattern: UrlPattern,
    /// The status and the body to answer with. Without them, the request goes on with other headers.
    pub reply: Option<(u16, Bytes)>,
    /// The reply's headers, or those to set on the request. Names are in lower case.
    pub headers: Headers,
    /// The headers to take off the request.
    pub removed: Vec<String>,
}

pub enum Verdict {
    Reply { status: u16, headers: Headers, body: Bytes },
    Send { set: Headers, removed: Vec<String> },
}

impl Rules {
    /// `header` finds one of the request's headers.
    pub(crate) fn decide(&self, url: &Url, header: impl Fn(&str) -> Option<String>) -> Verdict {
        let (mut set, mut removed) = (Headers::new(), Vec::new());
        for route in self.routes.iter().rev().filter(|route| route.pattern.matches(url)) {
            let Some((status, body)) = route.reply.clone() else {
                set.splice(..0, route.headers.iter().cloned());
                removed.extend_from_slice(&route.removed);
                continue;
            };
            // Whoever mocks another origin means the page to read it.
            let asked = [
                ("access-control-allow-origin", header("origin")),
                ("access-control-allow-credentials", header("origin").map(|_| "true".to_owned())),
                ("access-control-allow-methods", header("access-control-request-method")),
                ("access-control-allow-headers", header("access-control-request-headers")),
            ];
            let is_preflight = asked[2].1.is_some();
            let consent = asked.into_iter().filter(|(name, _)| route.headers.iter().all(|(own, _)| own != name));
            let headers = consent
                .filter_map(|(name, value)| Some((name.to_owned(), value?)))
                .chain(route.headers.clone())
                .collect();
            let (status, body) = if is_preflight { (204, Bytes::new()) } else { (status, body) };
            return Verdict::Reply { status, headers, body };
        }
        Verdict::Send { set, removed }
    }
}
