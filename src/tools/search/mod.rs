//! The `search` tool.

mod fusion;

use std::time::Duration;

use fusion::{Fused, fuse};
use futures_util::future::join_all;
use gleaner_actors::{Call, Code, Error, SearchService};
use gleaner_distill::search::{self, Answer, Question};
use gleaner_policy::input::parse_url;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::page::Survey;
use super::target::loading;
use super::{Effect, Need, Preset, Tool, read};
use crate::reply::Reply;
use crate::server::Server;

const DEFAULT_COUNT: usize = 10;
const MOST_VARIANTS: usize = 2;
const LONGEST_QUERY: usize = 400;

/// How long providers are waited for, and then pages, if the call sets no deadline of its own.
const PATIENCE: Duration = Duration::from_secs(10);

const ENRICHED: usize = 3;
const MOST_ENRICHED_CHARS: usize = 1200;

/// Searches the web.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: String,
    #[schemars(range(min = 1, max = 30))]
    count: Option<usize>,
    /// Only this domain
    #[schemars(length(min = 1))]
    site: Option<String>,
    #[schemars(range(min = 1, max = 100))]
    page: Option<usize>,
    intent: Option<Intent>,
    /// Up to 2 rewordings
    #[serde(default)]
    query_variants: Vec<String>,
    /// Quote the top 3 pages
    #[serde(default)]
    enrich: bool,
    #[schemars(range(min = 500, max = 600_000))]
    deadline_ms: Option<u32>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Intent {
    Auto,
    Web,
    Code,
    Paper,
    News,
    Entity,
}

impl Tool for Search {
    const NAME: &str = "search";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;
    const NEEDS: Option<Need> = Some(Need::SearchProvider);

    fn tidy(arguments: &mut Map<String, Value>) {
        if let Some(count) = arguments.shift_remove("max_results").filter(|count| !count.is_null()) {
            arguments.entry("count").or_insert(count);
        }
    }

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let (queries, site) = (self.queries()?, self.site()?);
        let (services, mut record) = (self.services(&server.search)?, Survey::new(&server.settings).record());
        let (count, page) = (self.count.unwrap_or(DEFAULT_COUNT), self.page.unwrap_or(1));
        let patience = if self.deadline_ms.is_some() { Duration::MAX } else { PATIENCE };
        let asking = loading(call).within(patience.min(call.remaining().mul_f32(if self.enrich { 0.6 } else { 1.0 })));
        let ask = async |service: &SearchService, query: &str| {
            let within = site.as_ref().filter(|_| service.provider.intent().is_none());
            let query = within.map_or(query.to_owned(), |(host, path)| format!("{query} site:{host}{path}"));
            (service.provider, server.browser.search(service, &Question { query, count, page }, &asking).await)
        };
        let questions = queries.iter().flat_map(|query| services.iter().map(|service| ask(service, query)));
        let (mut lists, mut failures) = (Vec::new(), Vec::<(&str, Error)>::new());
        for (provider, answer) in join_all(Vec::from_iter(questions)).await {
            let failure = answer.map_or_else(Some, |Answer { mut results, failed_engines, .. }| {
                results.retain(|found| site.as_ref().is_none_or(|site| is_within(&found.url, site)));
                lists.push((provider, results));
                let cause = format!("some of its engines failed: {}", failed_engines.join(", "));
                (!failed_engines.is_empty()).then(|| Error::new(Code::FetchFailed, cause, ""))
            });
            let is_known = failures.iter().any(|(name, _)| *name == provider.name());
            failures.extend(failure.filter(|_| !is_known).map(|error| (provider.name(), error)));
        }
        if let Some((_, first)) = failures.first().filter(|_| lists.is_empty()) {
            let causes = Vec::from_iter(failures.iter().map(|(name, error)| format!("{name}: {}", reason(error))));
            let cause = format!("no provider answered ({})", causes.join("; "));
            return Err(Error::new(first.code(), cause, first.fix().to_owned()));
        }

        let mut results = fuse(lists);
        results.truncate(count);
        if self.enrich {
            let reading = loading(call).within(patience);
            join_all(results.iter_mut().take(ENRICHED).map(|result| enrich(result, queries[0], server, &reading)))
                .await;
        }
        let fitting: Vec<_> = results.iter().map_while(|result| record.fit(result)).collect();
        record.set("provider", Vec::from_iter(services.iter().map(|service| service.provider.name())).join(","));
        record.set("query", queries[0]);
        record.set("count", fitting.len());
        if fitting.len() < results.len() {
            record.note(format!("{} more results do not fit in --max-tokens.", results.len() - fitting.len()));
        } else if results.is_empty() {
            record.note("Nothing was found. Try other words.");
        }
        record.set("results", fitting);
        if !failures.is_empty() {
            let failed = failures.iter().map(|(name, error)| json!({ "provider": name, "reason": reason(error) }));
            record.set("failed", Vec::from_iter(failed));
        }
        if self.query_variants.len() > MOST_VARIANTS {
            record.note(format!("Only the first {MOST_VARIANTS} query_variants were asked."));
        }
        Ok(record.into_reply())
    }
}

impl Search {
    /// The query, and then its variants.
    fn queries(&self) -> Result<Vec<&str>, Error> {
        let mut queries = vec![self.query.trim()];
        for variant in self.query_variants.iter().map(|variant| variant.trim()).take(MOST_VARIANTS) {
            queries.extend(Some(variant).filter(|variant| !variant.is_empty() && !queries.contains(variant)));
        }
        if queries.iter().any(|query| !(1..=LONGEST_QUERY).contains(&query.chars().count())) {
            let cause = format!("a query is empty, or longer than {LONGEST_QUERY} characters");
            return Err(Error::bad_input(cause, "pass a few words"));
        }
        Ok(queries)
    }

    /// Its host and path.
    fn site(&self) -> Result<Option<(String, String)>, Error> {
        let Some(site) = &self.site else { return Ok(None) };
        let url = parse_url(site.trim().trim_start_matches("site:").trim_start_matches("*."));
        let url = url.map_err(|_| Error::bad_input("site is not a domain", "pass one such as example.com"))?;
        let host = url.host_str().unwrap_or_default().trim_start_matches("www.");
        Ok(Some((host.to_owned(), url.path().trim_end_matches('/').to_owned())))
    }

    /// Those that search the web and those for the intent, or else all that there are.
    fn services<'a>(&self, all: &'a [SearchService]) -> Result<Vec<&'a SearchService>, Error> {
        let intent = match self.intent {
            None | Some(Intent::Auto) if self.site.is_none() => search::Intent::guess(&self.query),
            None | Some(Intent::Auto | Intent::Web) => search::Intent::Web,
            Some(Intent::Code) => search::Intent::Code,
            Some(Intent::Paper) => search::Intent::Paper,
            Some(Intent::News) => search::Intent::News,
            Some(Intent::Entity) => search::Intent::Entity,
        };
        match Vec::from_iter(all.iter().filter(|service| service.provider.intent().is_none_or(|own| own == intent))) {
            _ if all.is_empty() => {
                Err(Error::new(Code::NotConfigured, "there is no search provider", "name one with --search-provider"))
            }
            suited if suited.is_empty() => Ok(all.iter().collect()),
            suited => Ok(suited),
        }
    }
}

fn is_within(url: &Url, (host, path): &(String, String)) -> bool {
    let before = url.host_str().and_then(|own| own.strip_suffix(host));
    before.is_some_and(|before| before.is_empty() || before.ends_with('.')) && url.path().starts_with(path)
}

fn reason(error: &Error) -> &str {
    if error.code() == Code::Timeout { "it did not answer in time" } else { error.cause() }
}

/// A page that cannot be read, or says nothing on the subject, keeps its snippet.
async fn enrich(result: &mut Fused, query: &str, server: &Server, call: &Call) {
    let passages = read::passages(&result.url, query, MOST_ENRICHED_CHARS, server, call).await;
    if let Some(passages) = passages.ok().filter(|passages| !passages.is_empty()) {
        result.snippet = passages;
    }
}
