//! A tab's routes and credentials, on the Fetch domain, and its request log and offline state, on the Network domain.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use gleaner_addons::{Kind, Request};
use gleaner_wire::FILTERED;
use metrics::counter;
use serde_json::{Value, json};
use url::Url;

use super::events::text;
use super::{ChromeTab, Inner};
use crate::chrome::connection::Sent;
use crate::tap::Verdict;
use crate::{Error, Exchange};

const MOST_UNDER_WAY: usize = 4096;

impl ChromeTab {
    /// Has Chrome follow the session's rules as they now are.
    pub(crate) async fn apply_rules(&self) {
        let sent: Vec<_> = self.0.sessions().iter().flat_map(|session| self.0.apply_rules_in(session, true)).collect();
        let taken = async {
            // A frame may have gone meanwhile.
            for command in sent {
                let _ = command.await;
            }
            Ok(())
        };
        let _ = self.0.unless_stopped(taken).await;
    }

    /// The start of a reply's body, while Chrome still has it.
    pub(crate) async fn response_body(&self, exchange: &Exchange) -> Result<Option<Bytes>, Error> {
        let (Some((session, id)), Some(tap)) = (&exchange.in_chrome, self.0.profile.tap()) else { return Ok(None) };
        let asking =
            async { Ok(self.0.send_to(session, "Network.getResponseBody", json!({ "requestId": id })).await.ok()) };
        let Some(reply) = self.0.unless_stopped(asking).await?.flatten() else { return Ok(None) };
        Ok(match text(&reply["body"]) {
            body if reply["base64Encoded"] == true => BASE64_STANDARD.decode(body).ok().map(|body| tap.kept(&body)),
            body => Some(tap.kept(body.as_bytes())),
        })
    }
}

impl Inner {
    /// A new session has nothing on, so unless the rules `have_changed` nothing need be turned off.
    pub(super) fn apply_rules_in(&self, session: &str, have_changed: bool) -> Vec<Sent> {
        let rules = self.profile.tap().map(|tap| tap.rules()).map(|rules| (!rules.routes.is_empty(), rules.is_offline));
        let (has_routes, is_offline) = rules.unwrap_or_default();
        let (steers, needs_network) = (
            has_routes || self.profile.auth().is_some() || self.context.lists.is_some(),
            is_offline || self.context.config.chrome.captures_network,
        );
        let conditions =
            json!({ "offline": is_offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
        let was_offline = have_changed && self.state.borrow().is_offline;
        self.change(|state| state.is_offline |= is_offline);
        let commands = [
            ("Fetch.enable", json!({}), steers),
            ("Fetch.disable", json!({}), !steers && have_changed),
            ("Network.enable", json!({ "maxPostDataSize": Exchange::LONGEST_BODY }), needs_network),
            ("Network.emulateNetworkConditions", conditions, is_offline || was_offline),
            ("Network.disable", json!({}), !needs_network && was_offline),
        ];
        commands
            .into_iter()
            .filter(|(.., is_due)| *is_due)
            .map(|(method, params, _)| self.send_to(session, method, params))
            .collect()
    }

    /// Answers a request that Chrome holds back, or lets it go on.
    pub(super) fn steer(&self, session: &str, paused: &Value) {
        let (mut order, mut headers) =
            (json!({ "requestId": paused["requestId"] }), pairs(&paused["request"]["headers"]));
        let Some((url, tap)) = Url::parse(text(&paused["request"]["url"])).ok().zip(self.profile.tap()) else {
            return drop(self.send_to(session, "Fetch.continueRequest", order));
        };
        if let Some(rule) = self.rule_against(&url, paused) {
            counter!("gleaner_blocked_requests_total", "by" => "list").increment(1);
            let number = self.state.borrow().requests.get(text(&paused["networkId"])).copied().flatten();
            tap.amend(number, |exchange| exchange.error = Some(format!("{FILTERED}: {rule}")));
            order["errorReason"] = "BlockedByClient".into();
            return drop(self.send_to(session, "Fetch.failRequest", order));
        }
        let header = |name: &str| headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        let verdict = tap.rules().decide(&url, header);
        let entries = |headers: Vec<(String, String)>| {
            headers.into_iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
        };
        match verdict {
            Verdict::Reply { status, headers, body } => {
                (order["responseCode"], order["responseHeaders"]) = (status.into(), entries(headers));
                // Chrome wants a phrase for any status that it does not know.
                order["responsePhrase"] = reqwest::StatusCode::from_u16(status)
                    .ok()
                    .and_then(|it| it.canonical_reason())
                    .unwrap_or("Other")
                    .into();
                order["body"] = BASE64_STANDARD.encode(body).into();
                self.send_to(session, "Fetch.fulfillRequest", order);
            }
            Verdict::Send { mut set, removed } => {
                // Past a redirect they stay behind, so that another site cannot aim them at a path of its choice.
                let is_direct = self.change(|state| {
                    let earlier = paused["redirectedRequestId"].as_str().map(|id| (id.to_owned(), url.origin()));
                    let is_direct = earlier.is_none_or(|earlier| state.direct.contains(&earlier));
                    state.direct.truncate(MOST_UNDER_WAY);
                    if is_direct {
                        state.direct.push_front((text(&paused["requestId"]).to_owned(), url.origin()));
                    }
                    is_direct
                });
                let credentials = self.profile.credentials_for(&url).filter(|_| is_direct).into_iter().flatten();
                set.extend(
                    credentials.filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned()))),
                );
                if !set.is_empty() || !removed.is_empty() {
                    headers.retain(|(name, _)| set.iter().all(|(own, _)| own != name));
                    order["headers"] =
                        entries(headers.into_iter().chain(set).filter(|(name, _)| !removed.contains(name)).collect());
                }
                self.send_to(session, "Fetch.continueRequest", order);
            }
        }
    }

    fn rule_against(&self, url: &Url, paused: &Value) -> Option<String> {
        let lists = self.context.lists.as_ref()?;
        let kind = match text(&paused["resourceType"]) {
            "Document" if paused["frameId"] == self.claim.target => {
                self.change(|state| state.asked_for = Some(url.clone()));
                return None;
            }
            "Document" => Kind::SubFrame,
            "Stylesheet" => Kind::Stylesheet,
            "Script" => Kind::Script,
            "Image" => Kind::Image,
            "Font" => Kind::Font,
            "Media" => Kind::Media,
            "XHR" | "Fetch" | "EventSource" => Kind::Xmlhttprequest,
            "Ping" => Kind::Ping,
            _ => Kind::Other,
        };
        let (state, method) = (self.state.borrow(), text(&paused["request"]["method"]));
        lists.rule_against(&Request { url, initiator: state.asked_for.as_ref(), method, kind, tab: -1 })
    }

    pub(super) fn note_request(&self, session: &str, event: &str, params: &Value) {
        let (Some(tap), id) = (self.profile.tap(), text(&params["requestId"])) else { return };
        let number = self.state.borrow().requests.get(id).copied().flatten();
        let note_reply = |reply: &Value, is_last: bool| {
            tap.amend(number, |exchange| {
                exchange.status = reply["status"].as_u64().and_then(|status| status.try_into().ok());
                exchange.response_headers = pairs(&reply["headers"]);
                exchange.in_chrome = is_last.then(|| (session.to_owned(), id.to_owned()));
            });
        };
        match event {
            "requestWillBeSent" if text(&params["request"]["url"]).starts_with("http") => {
                let (request, kind) = (&params["request"], text(&params["type"]));
                if let Some(redirect) = params.get("redirectResponse") {
                    note_reply(redirect, false);
                } else if kind == "Document" && params["frameId"] == self.claim.target {
                    tap.begin_document();
                    self.change(|state| state.is_announced = true);
                }
                let number = tap.begin(Exchange {
                    method: text(&request["method"]).to_owned(),
                    url: text(&request["url"]).to_owned(),
                    is_static: !matches!(kind, "Document" | "EventSource" | "Fetch" | "Ping" | "XHR"),
                    request_headers: pairs(&request["headers"]),
                    request_body: request["postData"].as_str().map(|body| tap.kept(body.as_bytes())),
                    ..Exchange::default()
                });
                self.change(|state| {
                    if state.requests.len() >= MOST_UNDER_WAY {
                        state.requests.clear();
                    }
                    state.requests.insert(id.to_owned(), number)
                });
            }
            "responseReceived" => note_reply(&params["response"], true),
            "loadingFailed" | "loadingFinished" => {
                tap.amend(number, |exchange| {
                    exchange.error = exchange.error.take().or_else(|| params["errorText"].as_str().map(str::to_owned));
                });
                self.change(|state| state.requests.remove(id));
            }
            _ => {}
        }
    }
}

/// With names in lower case.
fn pairs(headers: &Value) -> Vec<(String, String)> {
    headers
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.to_ascii_lowercase(), text(value).to_owned()))
        .collect()
}
