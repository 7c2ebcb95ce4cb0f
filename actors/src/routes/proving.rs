//! Calls a site's tools, and offers only those that have worked.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::{StreamExt, stream};
use gleaner_discover::effects::{self, Effect};
use gleaner_discover::intent::{self, Index};
use gleaner_discover::learned::{Route, State, is_excluded};
use gleaner_discover::published::{graphql, mcp};
use gleaner_discover::{Action, Outgoing, SiteTool, Skip, Source, Values, json, strict_name};
use serde_json::Value;
use url::Url;

use super::courier::{Courier, is_success, text_of};
use super::get::wall;
use super::remote::{Greeting, Remote};
use super::site::{A_WHILE, Check};
use super::{A_DAY, Asker, Got, Site, Via, Wish, age, or_without};
use crate::browser::Document;
use crate::fetcher::Response;
use crate::{Browser, Call, Code, Error, Opened, Scripts};

const PAGE: usize = 20;
/// A page of tools that all fail ends here.
const MOST_TRIED: usize = 3 * PAGE;
const PROOFS_AT_ONCE: usize = 4;
const PROOF_TIME: Duration = Duration::from_secs(5);
const MOST_FAILURES: u8 = 2;
const LONGEST_REMEMBERED: usize = 500;

/// What a site has answered with.
pub enum Yield {
    /// JSON.
    Data(Value),
    /// Anything else.
    Document(Opened),
}

/// One page of a site's tools.
#[derive(Default)]
pub struct Listing {
    /// Each with its place among all that fit the query.
    pub tools: Vec<(usize, SiteTool)>,
    /// Those of this page that did not work.
    pub failed: Vec<Skip>,
    /// The place after the last that was tried.
    pub end: usize,
    /// How many fit the query, proven or not.
    pub total: usize,
}

/// A call that did not work.
struct Failure {
    error: Error,
    /// Whether the site itself has said so.
    is_answered: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure { error, is_answered: false }
    }
}

impl Check {
    fn is_up(&self) -> bool {
        self.has_worked && self.failures < MOST_FAILURES
    }
}

impl Site {
    /// How the tool has fared, unless it is due to be tried.
    fn check(&self, name: &str) -> Option<Check> {
        let is_fresh = |(check, time): &&(Check, SystemTime)| {
            age(*time) < if check.has_worked || check.failures >= MOST_FAILURES { A_DAY } else { A_WHILE }
        };
        self.checks.lock().get(name).filter(is_fresh).map(|(check, _)| check.clone())
    }

    pub(super) fn is_down(&self, name: &str) -> bool {
        self.check(name).is_some_and(|check| check.failures >= MOST_FAILURES)
    }
}

impl Browser {
    /// The tools from place `start` on, learned ones first or the best for `query`. Each that is due is proven now.
    pub async fn list_tools(
        &self,
        site: &Arc<Site>,
        query: Option<&str>,
        start: usize,
        call: &Call,
    ) -> Result<Listing, Error> {
        let learned = Vec::from_iter(self.promoted_routes(site, call).await.iter().filter_map(|route| route.tool()));
        let all = Vec::from_iter(learned.iter().chain(site.tools()));
        let order = match query.map(intent::terms).filter(|terms| !terms.is_empty()) {
            None => Vec::from_iter(0..all.len()),
            Some(terms) => {
                let (site, learned) = (site.clone(), learned.clone());
                let rank = move || match learned.is_empty() {
                    true => site.index().rank(&terms),
                    false => Index::of(learned.iter().chain(site.tools())).rank(&terms),
                };
                self.0.cpu.run(call, rank).await?.into_iter().map(|(place, _)| place).collect()
            }
        };
        let courier = Courier::new(&self.0, &Asker::default(), &call.within(call.remaining().mul_f32(0.9)));
        let mut listing = Listing { end: start.min(order.len()), total: order.len(), ..Listing::default() };
        let last = order.len().min(start.saturating_add(MOST_TRIED));
        while listing.tools.len() < PAGE
            && listing.end < last
            && (listing.end == start || courier.call.remaining() > PROOF_TIME)
        {
            let places = listing.end..last.min(listing.end + PAGE - listing.tools.len());
            let checks = Vec::from_iter(places.clone().map(|place| self.checked(site, all[order[place]], &courier)));
            let checks: Vec<_> = stream::iter(checks).buffered(PROOFS_AT_ONCE).collect().await;
            listing.end = places.end;
            for (place, check) in places.zip(checks) {
                let tool = all[order[place]];
                match check.is_up() {
                    true => listing.tools.push((place, tool.clone())),
                    false => listing.failed.push(Skip { name: tool.name.clone(), reason: check.reason }),
                }
            }
        }
        Ok(listing)
    }

    /// The tool of this name, as the site has it or as every client takes it.
    pub async fn find_tool(&self, site: &Site, name: &str, call: &Call) -> Option<SiteTool> {
        let wanted = strict_name(&format!("{name:.200}"));
        let is_it = |tool: &&SiteTool| tool.name == name || strict_name(&tool.name) == wanted;
        match site.tools().iter().find(is_it) {
            Some(tool) => Some(tool.clone()),
            None => {
                self.promoted_routes(site, call).await.iter().filter_map(|route| route.tool()).find(|tool| is_it(&tool))
            }
        }
    }

    /// The request that a call would begin with.
    pub async fn request_of(
        &self,
        site: &Site,
        tool: &SiteTool,
        arguments: &Values,
        call: &Call,
    ) -> Result<Outgoing, Error> {
        let values = tool.conform(arguments)?;
        match &tool.action {
            Action::Request(template) | Action::Page(template) => permitted(template.fill(&values)?, site),
            Action::Mcp(endpoint, name) => {
                let message =
                    serde_json::json!({ "method": "tools/call", "params": { "name": name, "arguments": values } });
                Ok(Outgoing::post(endpoint.clone(), "application/json, text/event-stream", &message))
            }
            Action::Route(name) => {
                let routes = self.promoted_routes(site, call).await;
                let route = routes
                    .iter()
                    .find(|route| route.name == *name)
                    .ok_or_else(|| Error::busy("the route has just gone"))?;
                Ok(Outgoing::get(route.page_for(&values)?, "text/html"))
            }
        }
    }

    /// Calls one of the site's tools. One that leads to a page gets that as `get` would.
    pub async fn call_tool(
        &self,
        site: &Site,
        tool: &SiteTool,
        arguments: &Values,
        asker: &Asker,
        call: &Call,
    ) -> Result<Got, Error> {
        if site.is_down(&tool.name) {
            let error = Error::new(
                Code::FetchFailed,
                "the tool has been taken down, as it does not work",
                "call site_tools with refresh to try it again",
            );
            return Err(error.with_detail(site.check(&tool.name).unwrap_or_default().reason));
        }
        let (request, courier) =
            (self.request_of(site, tool, arguments, call).await?, Courier::new(&self.0, asker, call));
        let outcome = match tool.action {
            Action::Request(_) | Action::Mcp(..) => try_tool(site, tool, &tool.conform(arguments)?, &courier)
                .await
                .map(|answer| Got::Result(Via::Api, answer, None)),
            Action::Page(_) | Action::Route(_) => {
                let wish =
                    Wish { intent: tool.name.clone(), url: request.url, arguments: Values::new(), refresh: false };
                let outcome = Box::pin(self.get_page(wish, &site.survey.exclude, asker, call)).await;
                outcome.map_err(|error| Failure { is_answered: error.code() == Code::FetchFailed, error })
            }
        };
        match outcome {
            _ if tool.source == Source::Learned => {}
            Ok(Got::Result(..)) if asker.session.is_none() => {
                let is_short = serde_json::to_vec(arguments).is_ok_and(|json| json.len() <= LONGEST_REMEMBERED);
                site.worked_with.lock().extend(is_short.then(|| (tool.name.clone(), arguments.clone())));
                self.record(site, tool, None, call).await;
            }
            // The caller's arguments may be at fault, so ones that are known to be good decide.
            Err(Failure { is_answered: true, .. }) => {
                _ = self.prove(site, tool, &Courier::new(&self.0, &asker.stranger(), call)).await
            }
            _ => {}
        }
        outcome.map_err(|failure| failure.error)
    }

    async fn promoted_routes(&self, site: &Site, call: &Call) -> Vec<Arc<Route>> {
        let kept = or_without(self.0.store.site_records::<Route>(Some(&site.key), call).await).into_iter();
        kept.map(|it| it.value)
            .filter(|route| route.state == State::Promoted && !route.is_excluded(&site.survey.exclude))
            .collect()
    }

    async fn checked(&self, site: &Site, tool: &SiteTool, courier: &Courier<'_>) -> Check {
        match site.check(&tool.name) {
            _ if tool.source == Source::Learned => Check { has_worked: true, ..Check::default() },
            Some(check) => check,
            None => Box::pin(self.prove(site, tool, courier)).await,
        }
    }

    async fn prove(&self, site: &Site, tool: &SiteTool, courier: &Courier<'_>) -> Check {
        let stranger = Courier { asker: courier.asker.stranger(), ..courier.within(PROOF_TIME) };
        let known = site.worked_with.lock().get(&tool.name).cloned();
        let values = tool.conform(known.as_ref().unwrap_or(&tool.example())).map_err(Error::from);
        let outcome = async { try_tool(site, tool, &values?, &stranger).await }.await;
        // An MCP tool gives no example, so it may well refuse the one that we made up.
        let is_guessed = matches!(tool.action, Action::Mcp(..)) && known.is_none() && !tool.example().is_empty();
        let failure = outcome.err().filter(|it| !(is_guessed && it.is_answered && it.error.code() == Code::BadInput));
        self.record(site, tool, failure, &courier.call).await
    }

    async fn record(&self, site: &Site, tool: &SiteTool, failure: Option<Failure>, call: &Call) -> Check {
        let (fresh, old) =
            (site.check(&tool.name), site.checks.lock().get(&tool.name).map(|it| it.0.clone()).unwrap_or_default());
        let check = match &failure {
            None => Check { has_worked: true, ..Check::default() },
            Some(Failure { error, is_answered }) => Check {
                failures: old.failures.saturating_add(u8::from(*is_answered)),
                reason: error.cause().to_owned(),
                ..old
            },
        };
        let is_verdict = failure.is_none_or(|failure| failure.is_answered);
        if fresh.as_ref() != Some(&check) && call.check().is_ok() && (is_verdict || !check.has_worked) {
            site.checks.lock().insert(tool.name.clone(), (check.clone(), SystemTime::now()));
            or_without(self.0.store.keep(&site.key, &tool.name, Arc::new(check.clone()), call).await);
        }
        check
    }
}

/// An argument may be a verb, as in `/orders/{id}` with "cancel", or lead under a prefix that the site excludes.
fn permitted(request: Outgoing, site: &Site) -> Result<Outgoing, Error> {
    let cause = match effects::of(&request.method, &request.url, request.body.as_deref().map(str::as_bytes)) {
        Effect::Read if is_excluded(request.url.path(), &site.survey.exclude) => {
            "the site's manifest excludes that address"
        }
        Effect::Read => return Ok(request),
        _ => "with these arguments the request may change something",
    };
    Err(Error::new(Code::Blocked, cause, "pass other arguments"))
}

async fn try_tool(site: &Site, tool: &SiteTool, values: &Values, courier: &Courier<'_>) -> Result<Yield, Failure> {
    let template = match &tool.action {
        Action::Request(template) | Action::Page(template) => template,
        Action::Mcp(endpoint, name) => return Box::pin(call_remote(endpoint, name, values, courier)).await,
        Action::Route(_) => return Err(Error::internal("a route is taken, not called").into()),
    };
    let response = courier.send(&permitted(template.fill(values).map_err(Error::from)?, site)?).await?;
    let (own, is_graphql) = (response.clone(), tool.source == Source::Graphql);
    let read = move || {
        let text = text_of(&own);
        match json::parse(&text) {
            _ if !is_success(&own) => Err(refusal(&own, &text)),
            Ok(reply) if is_graphql => graphql::answer(reply).map(Some).map_err(complaint),
            Err(reason)
                if is_graphql
                    || own.content_type().is_some_and(|it| it.contains("json")) && !text.trim().is_empty() =>
            {
                Err(answered(
                    Error::new(Code::FetchFailed, "the site's reply cannot be read", "try again later")
                        .with_detail(reason),
                ))
            }
            parsed => Ok(parsed.ok()),
        }
    };
    if let Some(data) = courier.compute(read).await?? {
        return Ok(Yield::Data(data));
    }
    let document = Document { attachment: None, ..Document::fetched(response) };
    if document.is_html() && matches!(tool.action, Action::Request(_)) {
        return Err(answered(Error::new(
            Code::FetchFailed,
            "the site answered with a web page, and not with data",
            "use get or read",
        )));
    }
    let opened = Box::pin(courier.visit(Scripts::Off).open_document(document)).await?;
    let (page, is_redirected) = (opened.page().ok().cloned(), opened.redirected);
    match courier.compute(move || wall(&*page?, is_redirected, false)).await? {
        Some(_) => {
            Err(answered(Error::new(Code::FetchFailed, "a sign-in or a challenge stands in the way", "use get")))
        }
        None => Ok(Yield::Document(opened)),
    }
}

async fn call_remote(endpoint: &Url, name: &str, values: &Values, courier: &Courier<'_>) -> Result<Yield, Failure> {
    let Greeting::Server(mut remote) = Remote::greet(courier, endpoint).await? else {
        return Err(answered(Error::new(
            Code::FetchFailed,
            "the site's MCP server does not answer as one",
            "try again later",
        )));
    };
    let outcome = remote.ask("tools/call", serde_json::json!({ "name": name, "arguments": values })).await;
    remote.leave().await;
    match outcome? {
        (_, answer) if answer["result"].is_object() => {
            mcp::outcome(&answer["result"]).map(Yield::Data).map_err(complaint)
        }
        (response, answer) => Err(refusal(&response, json::string(&answer["error"]["message"]))),
    }
}

fn answered(error: Error) -> Failure {
    Failure { error, is_answered: true }
}

fn complaint(text: String) -> Failure {
    answered(Error::bad_input("the site refused the call", "correct the arguments by what follows").with_detail(text))
}

fn refusal(response: &Response, text: &str) -> Failure {
    let error = status_error(response.status);
    let error =
        if text.trim().is_empty() || text.trim_start().starts_with('<') { error } else { error.with_detail(text) };
    Failure { error, is_answered: response.status != 429 }
}

pub fn status_error(status: u16) -> Error {
    let fix = if (400..500).contains(&status) && status != 429 {
        "check the address and the arguments"
    } else {
        "try again later"
    };
    Error::new(Code::FetchFailed, format!("the site answered with status {status}"), fix)
}
