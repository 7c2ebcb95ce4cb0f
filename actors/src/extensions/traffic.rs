//! What extensions do to one hop of a request: by their declarative rules first, then by their `webRequest` listeners.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use futures_util::future::join_all;
use gleaner_addons::rules::{self, HeaderChange, Matched, Operation, Verdict};
use gleaner_addons::{Kind, Request};
use reqwest::header::{COOKIE, HeaderMap, HeaderName, HeaderValue, SET_COOKIE};
use serde_json::{Value, json};
use url::Url;

use super::background::Run;
use super::{Extension, Extensions};
use crate::Profile;

/// What a listener sees of a cookie or a credential. Handed back, it stands for the real value.
const WITHHELD: &str = "[withheld]";

/// One hop on its way.
pub struct Passage<'a> {
    extensions: &'a Extensions,
    request: Request<'a>,
    /// What every event about it says.
    details: Value,
    request_changes: Vec<HeaderChange>,
    response_changes: Vec<HeaderChange>,
}

/// What keeps a hop from going on. Each names its rule.
pub enum Ruling {
    Block(String),
    Redirect(Url, String),
}

/// In milliseconds since 1970.
pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1000.0
}

impl Extensions {
    /// Numbers a request, once the backgrounds are there to hear of it.
    pub async fn next_request(&self) -> u64 {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        self.started().await;
        LAST_ID.fetch_add(1, Relaxed) + 1
    }

    /// `id` is the same past a redirect that the Fetcher follows, and `is_first` is false.
    pub fn passage<'a>(
        self: &'a Arc<Self>,
        id: u64,
        request: Request<'a>,
        profile: &Profile,
        is_first: bool,
    ) -> Passage<'a> {
        let tab = self.tab_of(profile);
        let (frame, parent) = if request.kind == Kind::SubFrame { (i32::MAX, 0) } else { (0, -1) };
        let mut details = json!({
            "requestId": id.to_string(),
            "url": request.url,
            "method": request.method,
            "type": request.kind,
            "tabId": tab.id,
            "frameId": frame,
            "parentFrameId": parent,
            "timeStamp": now(),
        });
        if let Some(page) = request.initiator {
            details["initiator"] = page.origin().ascii_serialization().into();
        }
        if request.kind == Kind::MainFrame && is_first {
            self.announce("webNavigation.onBeforeNavigate", std::slice::from_ref(&details));
        }
        let request = Request { tab: tab.id, ..request };
        Passage { extensions: self, request, details, request_changes: Vec::new(), response_changes: Vec::new() }
    }
}

impl Passage<'_> {
    pub async fn begin(&mut self) -> Result<(), Ruling> {
        let mut redirect = None;
        for extension in &self.extensions.all {
            let sets = extension.rules.read().clone();
            if sets.is_empty() {
                continue;
            }
            match rules::decide(&sets, &self.request, &extension.package.url(""), self.is_open_to(extension)) {
                Verdict::Block(rule) => return Err(Ruling::Block(name_of(extension, rule))),
                Verdict::Redirect(rule, url) => redirect = Some(Ruling::Redirect(url, name_of(extension, rule))),
                Verdict::Send(rules) => {
                    rules.iter().flat_map(Matched::request_changes).for_each(|it| admit(it, &mut self.request_changes));
                    rules
                        .iter()
                        .flat_map(Matched::response_changes)
                        .for_each(|it| admit(it, &mut self.response_changes));
                }
            }
        }
        redirect.map_or(Ok(()), Err)?;
        self.consult("onBeforeRequest", || self.details.clone(), None).await
    }

    pub async fn change_request(&self, headers: &mut HeaderMap) -> Result<(), Ruling> {
        self.request_changes.iter().for_each(|change| apply(change, headers, true));
        self.consult("onBeforeSendHeaders", || self.details.clone(), Some(("requestHeaders", headers))).await?;
        self.tell("onSendHeaders", || json!({ "requestHeaders": listed(headers, capitalised) }));
        Ok(())
    }

    pub async fn change_response(
        &self,
        status: u16,
        headers: &mut HeaderMap,
        redirect: Option<&str>,
    ) -> Result<(), Ruling> {
        self.response_changes.iter().for_each(|change| apply(change, headers, false));
        let about = json!({ "statusCode": status, "statusLine": format!("HTTP/1.1 {status}"), "fromCache": false });
        self.consult("onHeadersReceived", || self.with(about.clone()), Some(("responseHeaders", headers))).await?;
        let target = redirect.and_then(|location| self.request.url.join(location).ok());
        for event in if target.is_some() { &["onBeforeRedirect"][..] } else { &["onResponseStarted", "onCompleted"] } {
            self.tell(event, || {
                let mut about = about.clone();
                (about["responseHeaders"], about["redirectUrl"]) =
                    (listed(headers, self.reply_spelling()), json!(target));
                about
            });
        }
        Ok(())
    }

    /// The headers that rules remove from the request, whether or not it has them yet.
    pub fn removed(&self) -> impl Iterator<Item = HeaderName> {
        let removals = self.request_changes.iter().filter(|it| it.operation == Operation::Remove);
        removals.filter_map(|it| it.header.parse().ok())
    }

    /// `error` is named as in Chrome.
    pub fn fail(&self, error: &str) {
        self.tell("onErrorOccurred", || json!({ "error": error }));
    }

    /// A reply over TLS is most likely HTTP/2, which has only lower case.
    fn reply_spelling(&self) -> fn(&str) -> String {
        if self.request.url.scheme() == "https" { str::to_owned } else { capitalised }
    }

    fn is_open_to(&self, extension: &Extension) -> bool {
        let is_navigation = matches!(self.request.kind, Kind::MainFrame | Kind::SubFrame);
        let page = self.request.initiator.filter(|_| !is_navigation);
        let http = gleaner_policy::socket::http_url(self.request.url);
        extension.has_access(http.as_ref().unwrap_or(self.request.url))
            && page.is_none_or(|page| extension.has_access(page))
    }

    fn listeners(&self, event: &str) -> Vec<Arc<Run>> {
        let event = format!("webRequest.{event}");
        let runs = self.extensions.all.iter().filter_map(|it| it.background.listening_for(&event));
        runs.filter(|run| self.is_open_to(&run.extension)).collect()
    }

    fn with(&self, mut more: Value) -> Value {
        self.details.as_object().into_iter().flatten().for_each(|(name, value)| more[name] = value.clone());
        more
    }

    fn tell(&self, event: &str, more: impl Fn() -> Value) {
        self.listeners(event).iter().for_each(|run| drop(run.send(json!(["request", event, self.with(more())]))));
    }

    /// Asks all listeners at once, so that the wait is bounded however many hang. `headers` are theirs to change.
    async fn consult(
        &self,
        event: &str,
        details: impl FnOnce() -> Value,
        mut headers: Option<(&str, &mut HeaderMap)>,
    ) -> Result<(), Ruling> {
        let runs = self.listeners(event);
        if runs.is_empty() {
            return Ok(());
        }
        let (mut details, shown) = (details(), headers.as_ref().map(|(field, headers)| (*field, (**headers).clone())));
        let spell = if event == "onHeadersReceived" { self.reply_spelling() } else { capitalised };
        shown.iter().for_each(|(field, headers)| details[field] = listed(headers, spell));
        let answers = join_all(runs.iter().map(|run| run.ask(json!(["request", event, details])))).await;
        let mut redirect = None;
        for (run, answer) in runs.iter().zip(answers).filter_map(|(run, answer)| Some((run, answer?))) {
            let rule = || format!("{}: webRequest.{event}", run.extension.package.manifest.name);
            if answer["cancel"] == true {
                return Err(Ruling::Block(rule()));
            }
            let target = answer["redirectUrl"].as_str().and_then(|url| url.parse().ok());
            redirect =
                target.filter(|url| url != self.request.url).map(|url| Ruling::Redirect(url, rule())).or(redirect);
            if let Some(((field, headers), (_, shown))) = headers.as_mut().zip(shown.as_ref()) {
                answer[*field].as_array().into_iter().for_each(|wanted| take_over(shown, wanted, headers));
            }
        }
        redirect.map_or(Ok(()), Err)
    }
}

fn name_of(extension: &Extension, rule: Matched) -> String {
    let filter = rule.filter().map(|filter| format!(" ({filter})")).unwrap_or_default();
    format!("{}: rule {} of {}{filter}", extension.package.manifest.name, rule.id(), rule.set)
}

fn is_secret(name: &HeaderName, value: &HeaderValue) -> bool {
    value.is_sensitive() || name == COOKIE || name == SET_COOKIE || name == "authorization"
}

/// As HTTP/1.1 usually spells it, since listeners compare names exactly. Chrome has its client hints in lower case.
fn capitalised(name: &str) -> String {
    let before = std::iter::once('-').chain(name.chars());
    let spelt =
        name.chars().zip(before).map(|(own, before)| if before == '-' { own.to_ascii_uppercase() } else { own });
    if name.starts_with("sec-ch-") { name.to_owned() } else { spelt.collect() }
}

fn listed(headers: &HeaderMap, spell: fn(&str) -> String) -> Value {
    let entry = |(name, value): (&HeaderName, &HeaderValue)| {
        let value = if is_secret(name, value) { WITHHELD.into() } else { String::from_utf8_lossy(value.as_bytes()) };
        json!({ "name": spell(name.as_str()), "value": value })
    };
    headers.iter().map(entry).collect()
}

/// Makes those changes to `headers` by which a listener's list differs from the one that it was `shown`.
fn take_over(shown: &HeaderMap, list: &[Value], headers: &mut HeaderMap) {
    let mut wanted = HeaderMap::new();
    for entry in list {
        let Some(name) = entry["name"].as_str().and_then(|name| HeaderName::try_from(name).ok()) else { continue };
        let value = match entry["value"].as_str() {
            Some(WITHHELD) => shown.get_all(&name).iter().nth(wanted.get_all(&name).iter().count()).cloned(),
            value => value.filter(|value| !value.contains(WITHHELD)).and_then(|value| value.try_into().ok()),
        };
        value.into_iter().for_each(|value| _ = wanted.try_append(&name, value));
    }
    for name in shown.keys().chain(wanted.keys()).filter(|&name| shown.get_all(name) != wanted.get_all(name)) {
        headers.remove(name);
        wanted.get_all(name).iter().for_each(|value| _ = headers.try_append(name, value.clone()));
    }
}

/// Once a stronger rule has changed a header, a weaker one can only append to it, and not if it was removed.
fn admit(change: &HeaderChange, changes: &mut Vec<HeaderChange>) {
    let first = changes.iter().find(|it| it.header.eq_ignore_ascii_case(&change.header));
    if first.is_none_or(|it| it.operation != Operation::Remove && change.operation == Operation::Append) {
        changes.push(change.clone());
    }
}

/// A request has each header once, so what is appended joins its value.
fn apply(HeaderChange { header, operation, value }: &HeaderChange, headers: &mut HeaderMap, joins: bool) {
    let Ok(name) = HeaderName::try_from(header) else { return };
    let value = value.as_deref().unwrap_or_default().as_bytes();
    let joined = headers
        .get(&name)
        .filter(|_| joins && *operation == Operation::Append)
        .map(|before| [before.as_bytes(), if name == COOKIE { b"; " } else { b", " }, value].concat());
    match (operation, HeaderValue::from_bytes(joined.as_deref().unwrap_or(value))) {
        (Operation::Remove, _) => _ = headers.remove(name),
        (Operation::Append, Ok(value)) if !joins => _ = headers.try_append(name, value),
        (_, Ok(value)) => _ = headers.try_insert(name, value),
        (_, Err(_)) => {}
    }
}
