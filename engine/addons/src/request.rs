//! A request, as rules see it.

use gleaner_dom::ResourceType;
use gleaner_policy::site::registrable_domain;
use serde::{Deserialize, Serialize};
use url::Url;

/// What a request is for, by the names that extensions use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs)]
pub enum Kind {
    MainFrame,
    SubFrame,
    Stylesheet,
    Script,
    Image,
    Font,
    Object,
    Xmlhttprequest,
    Ping,
    CspReport,
    Media,
    Websocket,
    Webtransport,
    Webbundle,
    Other,
}

impl From<ResourceType> for Kind {
    fn from(resource: ResourceType) -> Kind {
        match resource {
            ResourceType::Script => Kind::Script,
            ResourceType::Stylesheet => Kind::Stylesheet,
            ResourceType::Fetch | ResourceType::Xhr | ResourceType::EventSource => Kind::Xmlhttprequest,
            ResourceType::Beacon => Kind::Ping,
            ResourceType::Frame => Kind::SubFrame,
            ResourceType::WebSocket => Kind::Websocket,
        }
    }
}

/// One hop of a request.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Where it goes. A socket's begins with `ws`.
    pub url: &'a Url,
    /// The page that asks, or `None` if the agent does.
    pub initiator: Option<&'a Url>,
    /// The HTTP method.
    pub method: &'a str,
    /// What it is for.
    pub kind: Kind,
    /// The id of its tab.
    pub tab: i32,
}

impl<'a> Request<'a> {
    /// The agent's own request for a page.
    pub fn for_page(url: &'a Url, tab: i32) -> Request<'a> {
        Request { url, initiator: None, method: "GET", kind: Kind::MainFrame, tab }
    }

    /// Whether it leaves its page's registrable domain.
    pub(crate) fn is_third_party(&self) -> bool {
        self.initiator.is_none_or(|page| domain_of(page) != domain_of(self.url))
    }
}

/// Without a final dot, by which an address could slip past a rule.
pub(crate) fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

fn domain_of(url: &Url) -> &str {
    url.domain().and_then(|_| registrable_domain(host_of(url))).unwrap_or(host_of(url))
}
