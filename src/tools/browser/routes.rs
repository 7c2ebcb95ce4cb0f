//! Answering or changing a session's requests, and taking it offline.

use gleaner_actors::{Error, Route};
use gleaner_policy::route::UrlPattern;
use hyper::header::{HeaderName, HeaderValue};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Driver, Step};
use crate::reply::Reply;

const MOST_ROUTES: usize = 100;
/// Of all a session's routes together.
const MOST_BYTES: usize = 4 << 20;

/// Takes the session offline, or back online.
#[derive(Deserialize, JsonSchema)]
pub struct NetworkStateSet {
    state: State,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Online,
    Offline,
}

impl Step for NetworkStateSet {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let is_offline = self.state == State::Offline;
        driver.session.change_rules(&driver.loading, |rules| rules.is_offline = is_offline).await?;
        driver.forget_page();
        Ok(Reply::of_note(if is_offline { "The session is offline." } else { "The session is online." }))
    }
}

/// Answers matching requests with a status or body, or else changes their headers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddRoute {
    /// Such as **/api/*.{json,xml}
    #[schemars(length(min = 1))]
    pattern: String,
    status: Option<f64>,
    body: Option<String>,
    #[schemars(length(min = 1))]
    content_type: Option<String>,
    /// Name: value
    headers: Option<Vec<String>>,
    /// Names, with commas
    #[schemars(length(min = 1))]
    remove_headers: Option<String>,
}

impl Step for AddRoute {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let route = self.into_route()?;
        let add = |rules: &mut gleaner_actors::Rules| {
            let fits = rules.routes.len() < MOST_ROUTES
                && rules.routes.iter().chain([&route]).map(bytes).sum::<usize>() <= MOST_BYTES;
            fits.then(|| rules.routes.push(route))
        };
        let full = || {
            Error::bad_input(
                format!("a session has {MOST_ROUTES} routes and {} MiB of them at most", MOST_BYTES >> 20),
                "remove some with browser_unroute",
            )
        };
        driver.session.change_rules(&driver.loading, add).await?.ok_or_else(full)?;
        Ok(Reply::of_note("The route is added."))
    }
}

impl AddRoute {
    fn into_route(self) -> Result<Route, Error> {
        let pattern = UrlPattern::new(&self.pattern);
        let pattern = pattern
            .map_err(|why| Error::bad_input(format!("pattern cannot be used: {why}"), "pass one such as **/api/*"))?;
        let status = self.status.filter(|&status| status != 0.0);
        if status.is_some_and(|status| !(200.0..600.0).contains(&status)) {
            return Err(Error::bad_input("status is not that of a reply", "pass one from 200 to 599"));
        }
        let reply = (status.is_some() || self.body.is_some())
            .then(|| (status.map_or(200, |it| it as u16), self.body.unwrap_or_default().into()));
        let content_type = self.content_type.filter(|_| reply.is_some()).map(|it| format!("content-type: {it}"));
        let headers =
            self.headers.into_iter().flatten().chain(content_type).map(|line| header(&line)).collect::<Option<_>>();
        let headers = headers
            .ok_or_else(|| Error::bad_input("a header is not valid", "write each as Name: value, on one line"))?;
        let removed =
            self.remove_headers.iter().flat_map(|names| names.split(',')).map(|name| name.trim().to_ascii_lowercase());
        let route = Route { pattern, reply, headers, removed: removed.filter(|name| !name.is_empty()).collect() };
        if route.reply.is_none() && route.headers.is_empty() && route.removed.is_empty() {
            return Err(Error::bad_input("the route would do nothing", "pass status, body, headers or removeHeaders"));
        }
        Ok(route)
    }
}

fn header(line: &str) -> Option<(String, String)> {
    let (name, value) = line.split_once(':')?;
    HeaderValue::try_from(value.trim()).ok()?;
    Some((HeaderName::try_from(name.trim()).ok()?.to_string(), value.trim().to_owned()))
}

fn bytes(Route { reply, headers, removed, .. }: &Route) -> usize {
    let texts = headers.iter().flat_map(|(name, value)| [name, value]).chain(removed);
    reply.as_ref().map_or(0, |(_, body)| body.len()) + texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
}

/// Lists the routes.
#[derive(Deserialize, JsonSchema)]
pub struct RouteList {}

impl Step for RouteList {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let line = |(number, Route { pattern, reply, headers, removed }): (usize, &Route)| {
            let set = headers.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" ");
            let facts = [
                reply.as_ref().map(|(status, body)| format!("status {status}, {} bytes", body.len())),
                (!set.is_empty()).then(|| format!("sets {set}")),
                (!removed.is_empty()).then(|| format!("removes {}", removed.join(" "))),
            ];
            format!("{number}. {} ({})", pattern.as_str(), facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
        };
        let lines = (1..).zip(&driver.session.tap().rules().routes).map(line).collect();
        driver.list(lines, "No routes.", None, "Remove some.").await
    }
}

/// Removes the routes with this pattern, or all.
#[derive(Deserialize, JsonSchema)]
pub struct Unroute {
    #[schemars(length(min = 1))]
    pattern: Option<String>,
}

impl Step for Unroute {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let is_meant =
            |route: &mut Route| self.pattern.as_ref().is_none_or(|pattern| pattern == route.pattern.as_str());
        let count =
            driver.session.change_rules(&driver.loading, |rules| rules.routes.extract_if(.., is_meant).count()).await?;
        Ok(Reply::of_note(format!("Routes removed: {count}.")))
    }
}
