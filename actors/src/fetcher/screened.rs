//! The requests of pages, while filter lists or extensions are loaded: those may stop, redirect or change each hop.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use data_url::DataUrl;
use gleaner_addons::{self as addons, Kind, SCHEME};
use metrics::counter;
use reqwest::header::{self, HeaderMap, HeaderValue};
use url::Url;

use super::{Fetcher, Request, Response};
use crate::extensions::{Extensions, Passage, Ruling};
use crate::{Call, Error};

impl Fetcher {
    pub(super) async fn screened_hop(
        &self,
        request: &Request,
        (kind, id): (Kind, u64),
        call: &Call,
        deadline: Instant,
    ) -> Result<Response, Error> {
        let mut url = request.url.clone();
        if kind == Kind::Websocket {
            let _ = url.set_scheme(if request.url.scheme() == "https" { "wss" } else { "ws" });
        }
        let seen = addons::Request {
            url: &url,
            initiator: request.initiator.as_ref(),
            method: request.method.as_str(),
            kind,
            tab: -1,
        };
        // A list is for what pages load. The pages themselves are the agent's choice.
        if kind != Kind::MainFrame
            && let Some(rule) = self.lists.get().await.and_then(|lists| lists.rule_against(&seen))
        {
            return Err(stop(request, rule, "list"));
        }
        let Some(extensions) = &self.extensions else { return self.watched_hop(request, call, deadline).await };
        let mut passage = extensions.passage(id, seen, &request.profile, request.trail.is_empty());
        let outcome = match self.pass(&mut passage, request, call, deadline).await {
            Ok(outcome) => outcome,
            Err(Ruling::Block(rule)) => Err(stop(request, rule, "extension")),
            Err(Ruling::Redirect(target, rule)) => redirect(extensions, request, kind, &target, rule).await,
        };
        outcome.inspect_err(|it| {
            passage.fail(if it.rule().is_some() { "net::ERR_BLOCKED_BY_CLIENT" } else { "net::ERR_FAILED" })
        })
    }

    async fn pass(
        &self,
        passage: &mut Passage<'_>,
        request: &Request,
        call: &Call,
        deadline: Instant,
    ) -> Result<Result<Response, Error>, Ruling> {
        passage.begin().await?;
        let usual = self.network.headers.for_request(request);
        let mut wanted = usual.clone();
        passage.change_request(&mut wanted).await?;
        let mut changed = Request { is_screened: true, ..request.clone() };
        changed.omitted.extend(usual.keys().filter(|&name| !wanted.contains_key(name)).cloned());
        let differing = || wanted.iter().filter(|&(name, value)| usual.get(name) != Some(value));
        let cookies = Vec::from_iter(differing().filter(|it| it.0 == header::COOKIE).map(|it| it.1.as_bytes()));
        changed.in_place_of_jar = (!cookies.is_empty()).then(|| cookies.join(&b"; "[..]));
        changed.headers.extend(differing().map(|(name, value)| (name.clone(), value.clone())));
        changed.bypasses_cache |= !changed.omitted.is_empty();
        changed.omitted.extend(passage.removed().filter(|name| !wanted.contains_key(name)));

        let response = match self.watched_hop(&changed, call, deadline).await {
            Ok(response) => response,
            failure => return Ok(failure),
        };
        let mut headers = HeaderMap::clone(&response.headers);
        passage.change_response(response.status, &mut headers, response.location().as_deref()).await?;
        request.take_cookies(&headers);
        Ok(Ok(Response { headers: Arc::new(headers), ..response }))
    }
}

fn stop(request: &Request, rule: String, by: &'static str) -> Error {
    counter!("gleaner_blocked_requests_total", "by" => by).increment(1);
    tracing::debug!(url = gleaner_policy::mask::masked(&request.url), rule, "blocked");
    Error::filtered(rule)
}

/// To the web, it is an ordinary redirect, so the guard sees its target. Anything else stands in for the reply.
async fn redirect(
    extensions: &Extensions,
    request: &Request,
    kind: Kind,
    target: &Url,
    rule: String,
) -> Result<Response, Error> {
    let stand_in = match (target.scheme(), &request.initiator) {
        ("http" | "https", _) => return Ok(answer(request, 307, (header::LOCATION, target.as_str()), Bytes::new())),
        _ if matches!(kind, Kind::MainFrame | Kind::Websocket) => None,
        (SCHEME, Some(page)) => extensions.file(target, page).await.ok(),
        _ => DataUrl::process(target.as_str())
            .ok()
            .and_then(|data| Some((data.mime_type().to_string(), data.decode_to_vec().ok()?.0.into()))),
    };
    let refusal = stop(request, rule.clone(), "extension");
    let (content_type, body) = stand_in.ok_or(refusal)?;
    Ok(Response {
        stands_in_by: Some(rule.into()),
        ..answer(request, 200, (header::CONTENT_TYPE, &content_type), body)
    })
}

/// No server is there to give its consent, so the page has it.
fn answer(request: &Request, status: u16, (name, value): (header::HeaderName, &str), body: Bytes) -> Response {
    let mut headers = HeaderMap::from_iter(HeaderValue::try_from(value).map(|value| (name, value)));
    headers.extend(request.headers.get(header::ORIGIN).map(|it| (header::ACCESS_CONTROL_ALLOW_ORIGIN, it.clone())));
    headers.insert(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, HeaderValue::from_static("true"));
    Response::of(request, status, headers, body)
}
