//! The requests of a tab that is being driven, which are logged, and which its routes may change or answer.

use std::time::Instant;

use gleaner_discover::effects;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::{Fetcher, Purpose, Request, Response, failure};
use crate::tap::Verdict;
use crate::{Call, Code, Error, Exchange, Tap};

impl Fetcher {
    pub(super) async fn tapped_hop(
        &self,
        request: &Request,
        tap: &Tap,
        call: &Call,
        deadline: Instant,
    ) -> Result<Response, Error> {
        let (mut request, mut own) = (request.clone(), self.network.headers.for_request(request));
        let header = |name: &str| Some(own.get(name)?.to_str().ok()?.to_owned());
        let verdict = tap.rules().decide(&request.url, header);
        if let Verdict::Send { set, removed } = &verdict
            && !(set.is_empty() && removed.is_empty())
        {
            request.headers.extend(header_map(set));
            request.omitted.extend(removed.iter().filter_map(|name| name.parse().ok()));
            own = self.network.headers.for_request(&request);
        }
        let is_static = matches!(request.purpose, Purpose::Script | Purpose::Stylesheet);
        let number = tap.begin(Exchange {
            method: request.method.to_string(),
            url: request.url.to_string(),
            is_static,
            request_headers: pairs(&own),
            request_body: request.body.as_deref().map(|body| tap.kept(body)),
            ..Exchange::default()
        });
        let (is_offline, refused) = {
            let rules = tap.rules();
            (rules.is_offline, rules.refused.filter(|_| !request.method.is_safe()))
        };
        let effect = || effects::of(request.method.as_str(), &request.url, request.body.as_deref());
        let outcome = match verdict {
            Verdict::Reply { status, headers, body } => Ok(Response::of(&request, status, header_map(&headers), body)),
            Verdict::Send { .. } if is_offline => Err(failure::offline(&request.url)),
            Verdict::Send { .. } if refused.is_some_and(|least| effect() >= least) => {
                Err(Error::new(Code::Blocked, "a page sends no write while it is learned", "drive it in a session"))
            }
            Verdict::Send { .. } => self.hop(&request, call, deadline).await,
        };
        tap.amend(number, |exchange| match &outcome {
            Ok(response) => {
                (exchange.status, exchange.response_headers) = (Some(response.status), pairs(&response.headers));
                exchange.response_body = Some(tap.kept(&response.body));
            }
            Err(error) => exchange.error = Some(error.cause().to_owned()),
        });
        outcome
    }
}

fn header_map(pairs: &[(String, String)]) -> HeaderMap {
    let parsed =
        |(name, value): &(String, String)| HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
    pairs.iter().filter_map(parsed).collect()
}

pub fn pairs(headers: &HeaderMap) -> Vec<(String, String)> {
    headers
        .iter()
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
        .collect()
}
