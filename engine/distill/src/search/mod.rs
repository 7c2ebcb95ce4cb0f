//! The search providers: what to ask each, and what its answer says.

mod apis;
mod intent;
mod pages;

use std::str::FromStr;

pub use intent::Intent;
use url::Url;

use crate::inspect::clip;

const LONGEST_TITLE: usize = 200;
const LONGEST_SNIPPET: usize = 400;
const LONGEST_ADDRESS: usize = 2000;
const MOST_RESULTS: usize = 100;

/// A service that searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Provider {
    Searxng,
    Brave,
    DuckDuckGo,
    Bing,
    Mojeek,
    GitHub,
    Arxiv,
    HackerNews,
    Wikipedia,
}

/// One question to one provider.
#[derive(Clone, Debug)]
pub struct Question {
    /// The words.
    pub query: String,
    /// How many results are wanted, from a provider that lets one choose.
    pub count: usize,
    /// Which page of them, from 1.
    pub page: usize,
}

/// One result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// What the page is called.
    pub title: String,
    /// Where it is.
    pub url: Url,
    /// Some of what it says.
    pub snippet: String,
}

/// What a provider has answered.
#[derive(Debug, Default)]
pub struct Answer {
    /// The best first.
    pub results: Vec<Found>,
    /// The provider's own engines that failed.
    pub failed_engines: Vec<String>,
    /// The form to post for the next page, from a provider that gives that no address.
    pub next_page: Option<String>,
}

/// Why a provider gave no answer. None of its text comes from the web.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum Refusal {
    #[error("it set a challenge for bots")]
    Challenge,
    #[error("it answered 403, as it does unless json is among search.formats in its settings.yml")]
    JsonIsOff,
    #[error("it refused the key in GLEANER_SEARCH_API_KEY")]
    BadKey,
    #[error("its rate limit or quota is spent")]
    Limited,
    #[error("it refused the query")]
    BadQuery,
    #[error("its own engines failed")]
    EnginesFailed,
    #[error("it has no page past {0}")]
    NoSuchPage(usize),
    #[error("it answered {0}")]
    Status(u16),
    #[error("its answer is not a list of results")]
    Unreadable,
}

impl Provider {
    /// All of them.
    pub const ALL: [Provider; 9] = {
        use Provider::*;
        [Searxng, Brave, DuckDuckGo, Bing, Mojeek, GitHub, Arxiv, HackerNews, Wikipedia]
    };

    /// Its name in settings and replies.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// Where it is asked, unless each operator runs their own.
    pub fn home(self) -> Option<Url> {
        Url::parse(&[self.facts().1, self.facts().2].concat()).ok()
    }

    /// What it is added for, if it does not search the whole web.
    pub fn intent(self) -> Option<Intent> {
        match self {
            Provider::GitHub => Some(Intent::Code),
            Provider::Arxiv => Some(Intent::Paper),
            Provider::HackerNews => Some(Intent::News),
            Provider::Wikipedia => Some(Intent::Entity),
            _ => None,
        }
    }

    /// Whether it answers with a page for people, and may take a second try for a bot's.
    pub fn is_page(self) -> bool {
        matches!(self, Provider::DuckDuckGo | Provider::Bing | Provider::Mojeek)
    }

    /// The `Accept` header.
    pub fn accepts(self) -> &'static str {
        match self {
            _ if self.is_page() => "text/html,application/xhtml+xml,*/*;q=0.8",
            Provider::Arxiv => "application/atom+xml",
            Provider::GitHub => "application/vnd.github+json",
            _ => "application/json",
        }
    }

    /// Its name, origin, path and last page.
    fn facts(self) -> (&'static str, &'static str, &'static str, usize) {
        match self {
            Provider::Searxng => ("searxng", "", "/search", usize::MAX),
            Provider::Brave => ("brave", "https://api.search.brave.com", "/res/v1/web/search", 10),
            Provider::DuckDuckGo => ("duckduckgo", "https://html.duckduckgo.com", "/html/", 5),
            Provider::Bing => ("bing", "https://www.bing.com", "/search", 200),
            Provider::Mojeek => ("mojeek", "https://www.mojeek.com", "/search", 10),
            Provider::GitHub => ("github", "https://api.github.com", "/search/repositories", usize::MAX),
            Provider::Arxiv => ("arxiv", "https://export.arxiv.org", "/api/query", usize::MAX),
            Provider::HackerNews => ("hackernews", "https://hn.algolia.com", "/api/v1/search", usize::MAX),
            Provider::Wikipedia => ("wikipedia", "https://en.wikipedia.org", "/w/api.php", usize::MAX),
        }
    }

    /// The address that asks `question` at `endpoint`, which may be only the service's root. DuckDuckGo's gives the first
    /// page, and each page the form for the next.
    pub fn address(self, endpoint: &Url, question: &Question) -> Result<Url, Refusal> {
        let ((_, _, path, last_page), mut url) = (self.facts(), endpoint.clone());
        if question.page > last_page {
            return Err(Refusal::NoSuchPage(last_page));
        }
        let root = url.path().trim_end_matches('/').to_owned();
        if root.is_empty() || self == Provider::Searxng && !root.ends_with(path) {
            url.set_path(&(root + path));
        }
        let parameters =
            if self.is_page() { pages::parameters(self, question) } else { apis::parameters(self, question) };
        url.query_pairs_mut().extend_pairs(parameters);
        Ok(url)
    }

    /// What the reply from `url` says.
    pub fn read(self, status: u16, body: &str, url: &Url, should_stop: &dyn Fn() -> bool) -> Result<Answer, Refusal> {
        let mut answer = match self.is_page() {
            true => pages::read(self, status, body, url, should_stop)?,
            false => apis::read(self, status, body, url)?,
        };
        answer.results.truncate(MOST_RESULTS);
        Ok(answer)
    }
}

impl FromStr for Provider {
    type Err = String;

    fn from_str(name: &str) -> Result<Provider, String> {
        let known = Provider::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| format!("the providers are {}", Provider::ALL.map(Provider::name).join(", ")))
    }
}

impl Found {
    /// `None` unless the address is on the web.
    fn new(title: &str, address: &str, snippet: &str) -> Option<Found> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let (title, snippet) = (clip(title, LONGEST_TITLE), clip(snippet, LONGEST_SNIPPET));
        (url.as_str().len() <= LONGEST_ADDRESS).then_some(Found { title, url, snippet })
    }
}

type Parameters = Vec<(&'static str, String)>;
