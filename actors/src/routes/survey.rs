//! Looks for all that a site has published, as a stranger. The places that its manifest names come first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use futures_util::future::{join, join_all, join5};
use gleaner_discover::effects::{self, Effect};
use gleaner_discover::learned::is_excluded;
use gleaner_discover::published::graphql::{self, Schema};
use gleaner_discover::published::{Manifest, is_description, is_own, mcp, on_subdomain, openapi, pages};
use gleaner_discover::readiness::{Findings, has_structured_data};
use gleaner_discover::{Catalog, Outgoing, json};
use gleaner_distill::inspect::Inspector;
use gleaner_distill::{Sitemap, Wall};
use gleaner_dom::{Page, charset};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::courier::{Courier, is_success, text_of};
use super::remote::{Greeting, Remote};
use crate::browser::{first_request, needs_scripts};
use crate::crawler::unpacked;
use crate::store::SiteRecord;
use crate::{Code, Error, Scripts};

const PROBE_TIME: Duration = Duration::from_secs(5);
/// For what may be large.
const READING_TIME: Duration = Duration::from_secs(20);
const MOST_TYPES: usize = 60;
const MOST_SITEMAPS: usize = 4;

const JSON: &str = "application/json, application/yaml;q=0.9, */*;q=0.5";

/// What was found of a site.
#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    pub findings: Findings,
    pub catalog: Catalog,
    /// The prefixes that its manifest excludes.
    pub exclude: Vec<String>,
    /// Whether a place did not answer in time.
    pub is_partial: bool,
    /// When a caller last had it made again.
    pub refreshed: Option<SystemTime>,
}

impl SiteRecord for Survey {
    const KIND: &str = "survey";
    const MOST: u32 = 1;
}

/// One signal: where it was found, and its tools.
#[derive(Default)]
struct Find {
    at: Option<String>,
    catalog: Catalog,
}

struct Surveyor<'a> {
    courier: &'a Courier<'a>,
    site: Url,
    manifest: Manifest,
    is_partial: AtomicBool,
}

/// Fails only if `url` itself cannot be fetched.
pub async fn survey(url: &Url, courier: &Courier<'_>) -> Result<Survey, Error> {
    let (visit, described) = (courier.visit(Scripts::Off), is_description(url).then(|| url.clone()));
    let (home, profile) = (url.join("/").unwrap_or(url.clone()), &courier.asker.profile);
    let start = if described.is_none() && effects::of("GET", url, None) == Effect::Read { url } else { &home };
    let mut document = visit.fetch(first_request(start.clone(), profile, false)).await?;
    // The survey stands for the whole site, so a slip in the address must not spoil it.
    if matches!(document.status, 404 | 410) && *start != home {
        document = visit.fetch(first_request(home, profile, false)).await?;
    }
    let (status, site) =
        (document.status, Some(document.url.clone()).filter(|it| is_own(url, it)).unwrap_or(url.clone()));
    let (opened, manifest) = join(visit.open_document(document), manifest(&site, courier)).await;
    let page =
        opened.ok().and_then(|opened| opened.page().ok().cloned()).filter(|page| is_own(&site, &page.source.url));
    let mut surveyor =
        Surveyor { courier, site, manifest: Manifest::default(), is_partial: (status >= 500 || status == 429).into() };
    let manifest = surveyor.settled(manifest).flatten();
    let at_manifest = manifest.as_ref().and(surveyor.at(Manifest::PATH)).map(String::from);
    surveyor.manifest = manifest.unwrap_or_default();
    surveyor.manifest.openapi.splice(..0, described);

    let (own, search) = (&surveyor, page.as_deref().and_then(pages::opensearch_link));
    let guide = async {
        own.settled(courier.parts.llms_txt(&own.site, &courier.asker.profile, &courier.call.within(PROBE_TIME)).await)
    };
    let probes = join5(own.mcp(), own.openapi(), own.graphql(), own.opensearch(search), own.sitemap());
    let (((mcp, is_mcp_closed), openapi, graphql, opensearch, sitemap), guide) = Box::pin(join(probes, guide)).await;
    let Surveyor { site, manifest, is_partial, .. } = surveyor;
    let conclude = move || {
        let mut findings = Findings {
            mcp: mcp.at,
            is_mcp_closed,
            api: openapi.at.or(graphql.at),
            opensearch: opensearch.at,
            sitemap: sitemap.at,
            llms_txt: guide.flatten().map(|guide| guide.url.to_string()),
            manifest: at_manifest,
            ..Findings::default()
        };
        judge_page(page.as_ref(), status, &site, &mut findings);
        let forms = page.filter(|_| status < 400).map(|page| pages::forms(&page)).unwrap_or_default();
        let mut catalog = Catalog::default();
        manifest.foreign.iter().for_each(|url| catalog.skip(url.as_str(), "the manifest points at another host"));
        for mut part in [mcp.catalog, openapi.catalog, graphql.catalog, opensearch.catalog, forms, sitemap.catalog] {
            let closed = part.tools.extract_if(.., |tool| is_excluded(tool.path(), &manifest.exclude));
            closed.for_each(|tool| catalog.skip(&tool.name, "the manifest excludes it"));
            catalog.merge(part);
        }
        Survey { findings, catalog, exclude: manifest.exclude, is_partial: is_partial.into_inner(), refreshed: None }
    };
    courier.compute(conclude).await
}

/// The site's manifest, if it has one.
pub async fn manifest(site: &Url, courier: &Courier<'_>) -> Result<Option<Manifest>, Error> {
    let Ok(url) = site.join(Manifest::PATH) else { return Ok(None) };
    let (text, site) = (courier.within(PROBE_TIME).text_at(&url, JSON).await?, site.clone());
    courier.compute(move || Manifest::parse(&json::parse(&text?.0).ok()?, &site)).await
}

fn judge_page(page: Option<&Arc<Page>>, status: u16, site: &Url, findings: &mut Findings) {
    let (wall, here) = (page.and_then(|page| Inspector::new(page, true).wall()), || site.to_string());
    findings.no_bot_wall = (wall != Some(Wall::Bot) && !matches!(status, 403 | 429)).then(here);
    if let Some(page) = page.filter(|_| wall.is_none() && status < 300) {
        findings.structured_data = has_structured_data(page).then(here);
        findings.html_content = (page.shown_text() > 0 && !needs_scripts(page)).then(here);
    }
}

impl Find {
    fn of(url: &Url, catalog: Catalog) -> Find {
        Find { at: Some(gleaner_policy::mask::masked(url)), catalog }
    }
}

impl Surveyor<'_> {
    fn at(&self, path: &str) -> Option<Url> {
        self.site.join(path).ok()
    }

    /// A place that fails has nothing, but one that is slow may have.
    fn settled<T>(&self, outcome: Result<T, Error>) -> Option<T> {
        outcome
            .inspect_err(|error| {
                _ = self.is_partial.fetch_or(matches!(error.code(), Code::Timeout | Code::Busy), Relaxed)
            })
            .ok()
    }

    async fn json_at(&self, path: &str) -> Option<Value> {
        let (text, _) = self.settled(self.courier.within(PROBE_TIME).text_at(&self.at(path)?, JSON).await)??;
        self.settled(self.courier.compute(move || json::parse(&text).ok()).await)?
    }

    /// And whether it is behind OAuth.
    async fn mcp(&self) -> (Find, bool) {
        let card = self.json_at(mcp::CARD_PATH).await.map(|card| mcp::endpoints_in(&card, &self.site));
        let usual = [self.at("/mcp"), on_subdomain(&self.site, "mcp", "/mcp"), on_subdomain(&self.site, "mcp", "/")];
        let (mut closed, mut tried) = (Find::default(), Vec::new());
        for endpoint in
            self.manifest.mcp.iter().cloned().chain(card.into_iter().flatten()).chain(usual.into_iter().flatten())
        {
            let courier = self.courier.within(PROBE_TIME);
            match if tried.contains(&endpoint) { None } else { self.settled(Remote::greet(&courier, &endpoint).await) }
            {
                Some(Greeting::Server(mut remote)) => {
                    let tools = self.settled(remote.tools().await).unwrap_or_default();
                    remote.leave().await;
                    return (Find::of(&endpoint, tools), false);
                }
                Some(Greeting::Closed(is_oauth))
                    if closed.at.is_none() && (is_oauth || self.has_oauth_metadata().await) =>
                {
                    closed = Find::of(&endpoint, Catalog::default());
                    closed
                        .catalog
                        .skip(endpoint.as_str(), "this MCP server is behind OAuth, so add it to the client itself");
                }
                _ => {}
            }
            tried.push(endpoint);
        }
        let is_closed = closed.at.is_some();
        (closed, is_closed)
    }

    async fn has_oauth_metadata(&self) -> bool {
        self.json_at("/.well-known/oauth-protected-resource").await.is_some_and(|it| it["resource"].is_string())
    }

    async fn openapi(&self) -> Find {
        let (mut find, named) = (Find::default(), &self.manifest.openapi);
        let usual = ["/openapi.json", "/openapi.yaml", "/swagger.json"].into_iter().filter_map(|path| self.at(path));
        for (url, is_named) in named
            .iter()
            .cloned()
            .map(|it| (it, true))
            .chain(usual.filter(|it| !named.contains(it)).map(|it| (it, false)))
        {
            if !is_named
                && (find.at.is_some()
                    || named.first().is_some_and(|it| !find.catalog.skipped.is_empty() && is_description(it)))
            {
                break;
            }
            let courier = self.courier.within(READING_TIME);
            let outcome = match courier.text_at(&url, JSON).await {
                // Many sites answer every path with their application.
                Ok(Some((text, _))) if !is_named && (text.trim_start().starts_with('<') || !text.contains("paths")) => {
                    continue;
                }
                Ok(Some((text, from))) => self
                    .settled(courier.compute(move || openapi::read(&text, &from)).await)
                    .unwrap_or(Err("it took too long".into())),
                Err(error) if is_named || error.code() == Code::TooLarge => Err(error.cause().to_owned()),
                Ok(None) if is_named => Err("it is not there".into()),
                other => {
                    self.settled(other);
                    continue;
                }
            };
            match outcome {
                Ok(catalog) => {
                    find.at.get_or_insert_with(|| url.to_string());
                    find.catalog.merge(catalog);
                }
                Err(reason) => find.catalog.skip(url.as_str(), &reason),
            }
        }
        find
    }

    async fn graphql(&self) -> Find {
        let usual = [self.at("/graphql"), self.at("/api/graphql"), on_subdomain(&self.site, "api", "/graphql")];
        for endpoint in self.manifest.graphql.iter().cloned().chain(usual.into_iter().flatten()) {
            let (courier, own) = (self.courier.within(READING_TIME), endpoint.clone());
            if let Some(schema) = self.settled(introspect(&endpoint, &courier).await).flatten()
                && let Some(tools) = self.settled(self.courier.compute(move || schema.tools(&own)).await)
            {
                return Find::of(&endpoint, tools);
            }
        }
        Find::default()
    }

    async fn opensearch(&self, link: Option<Url>) -> Find {
        let read = async || {
            let (text, url) = self.settled(self.courier.within(PROBE_TIME).text_at(link.as_ref()?, "*/*").await)??;
            let (own, mut find) = (Some(url.clone()).filter(|url| is_own(&self.site, url))?, Find::default());
            match self.settled(self.courier.compute(move || pages::opensearch(&text, &own)).await)? {
                Ok(catalog) => find = Find::of(&url, catalog),
                Err(reason) => find.catalog.skip(url.as_str(), &reason),
            }
            Some(find)
        };
        read().await.unwrap_or_default()
    }

    async fn sitemap(&self) -> Find {
        let courier = self.courier.within(READING_TIME);
        let robots = self.settled(
            courier.parts.robots_txt(&self.site, &courier.asker.profile, &courier.call.within(PROBE_TIME)).await,
        );
        let listed = robots.iter().flat_map(|file| &file.rules.sitemaps).filter_map(|address| self.at(address));
        let mut files = Vec::from_iter(self.manifest.sitemaps.iter().cloned().chain(listed));
        let read = async |url: Url| {
            let response = self.settled(courier.send(&Outgoing::get(url.clone(), "*/*")).await).filter(is_success)?;
            let parse = move || {
                Some(Sitemap::parse(
                    &charset::decode_text(&unpacked(&response).ok()?, response.content_type()).0,
                    &response.url,
                ))
            };
            Some((url, self.settled(courier.compute(parse).await)??))
        };
        let (mut first, mut all) = (None, Vec::new());
        // Those that are named, and then those in an index.
        for _ in 0..2 {
            let own = std::mem::take(&mut files).into_iter().filter(|url| is_own(&self.site, url)).take(MOST_SITEMAPS);
            for (url, Sitemap { pages, sitemaps, .. }) in join_all(own.map(&read)).await.into_iter().flatten() {
                first = first.or((!pages.is_empty() || !sitemaps.is_empty()).then_some(url));
                all.extend(pages);
                files.extend(sitemaps);
            }
        }
        let site = self.site.clone();
        let tools = self.settled(self.courier.compute(move || pages::patterns(&all, &site)).await);
        first.map(|url| Find::of(&url, tools.unwrap_or_default())).unwrap_or_default()
    }
}

/// The whole schema, or where the depth of a query is capped, the types that its tools need.
async fn introspect(endpoint: &Url, courier: &Courier<'_>) -> Result<Option<Schema>, Error> {
    let ask = async |query: &str, time| {
        let outgoing = Outgoing::post(endpoint.clone(), "application/json", &serde_json::json!({ "query": query }));
        let response = courier.within(time).send(&outgoing).await?;
        courier.compute(move || json::parse(&text_of(&response)).unwrap_or_default()).await
    };
    let Some(mut schema) = Schema::of(ask(graphql::ROOT_QUERY, PROBE_TIME).await?) else { return Ok(None) };
    let with_missing = async |schema: Schema| courier.compute(move || (schema.missing(), schema)).await;
    if let Some(whole) = Schema::of(ask(&graphql::whole_query(), READING_TIME).await?)
        && let (missing, whole) = with_missing(whole).await?
        && missing.is_empty()
    {
        return Ok(Some(whole));
    }
    let (mut depths, mut asked) = (graphql::WRAPPERS.into_iter().peekable(), Vec::new());
    while let Some(&depth) = depths.peek() {
        let missing;
        (missing, schema) = with_missing(schema).await?;
        let round =
            Vec::from_iter(missing.into_iter().filter(|name| !asked.contains(name)).take(MOST_TYPES - asked.len()));
        if round.is_empty() {
            break;
        }
        for name in round {
            match schema.add(&name, ask(&graphql::type_query(&name, depth), PROBE_TIME).await?) {
                false if asked.is_empty() => _ = depths.next(),
                _ => asked.push(name),
            }
        }
    }
    Ok((!asked.is_empty()).then_some(schema))
}
