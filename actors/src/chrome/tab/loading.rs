//! Going to another document, and waiting until there is nothing more to wait for. There are no fixed sleeps.

use std::time::{Duration, Instant};

use gleaner_policy::mask::masked;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{timeout, timeout_at};
use url::Url;

use super::errand::Handle;
use super::events::text;
use super::{ChromeTab, Inner};
use crate::browser::Visit;
use crate::{Code, Config, Error, Function, Scripts};

/// A request that is open this long after an action is taken for a long poll.
const PATIENCE: Duration = Duration::from_secs(3);
/// How many documents in a row are waited for, where each sends the tab on.
const MOST_HOPS: usize = 10;

/// A frame's way to its next document.
pub struct Load {
    pub stage: Stage,
    /// When it is no longer waited for.
    pub until: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It may come to nothing.
    Asked,
    Fetching,
    Parsing,
    /// Only images, frames and the like are still to come.
    Parsed,
}

/// What `js/watch.js` says of a document that has settled.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    pub status: u16,
    pub content_type: String,
    pub pending: u32,
}

impl Stage {
    pub fn patience(self, is_main: bool, config: &Config) -> Duration {
        match self {
            Stage::Asked => Duration::from_millis(500),
            Stage::Fetching if is_main => config.fetch.timeout,
            Stage::Parsing if is_main => config.render.timeout,
            Stage::Fetching | Stage::Parsing => PATIENCE,
            Stage::Parsed => PATIENCE / 2,
        }
    }
}

impl ChromeTab {
    /// Goes to an address, as if it were typed. Unless the tab is driven, a download is `unsupported_type`.
    pub(crate) async fn navigate(&self, url: &Url, visit: &Visit<'_>) -> Result<(), Error> {
        check(url, visit).await?;
        self.leave(visit, "Page.navigate", json!({ "url": url })).await
    }

    pub(crate) async fn reload(&self, visit: &Visit<'_>) -> Result<(), Error> {
        check(&self.page().source.url, visit).await?;
        self.leave(visit, "Page.reload", json!({})).await
    }

    /// Takes a step through the tab's history. False if there is none to take.
    pub(crate) async fn retrace(&self, distance: isize, visit: &Visit<'_>) -> Result<bool, Error> {
        let history = visit.loading.run(self.0.send("Page.getNavigationHistory", json!({})).into_future()).await??;
        let place = history["currentIndex"].as_u64().and_then(|now| (now as usize).checked_add_signed(distance));
        // A tab of ours begins with a blank page that nobody asked for.
        let entry = place.map(|place| &history["entries"][place]).filter(|entry| entry.is_object());
        let Some(entry) = entry.filter(|entry| place > Some(0) || entry["url"] != "about:blank") else {
            return Ok(false);
        };
        // The history of a user's tab may hold anything.
        check(&Url::parse(text(&entry["url"])).map_err(|_| off_the_web())?, visit).await?;
        self.leave(visit, "Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] })).await.map(|()| true)
    }

    /// Whether the document is a web page, and not Chrome's view of a file.
    pub(crate) fn shows_html(&self) -> bool {
        self.0.state.borrow().facts.as_ref().is_none_or(|facts| facts.content_type.contains("html"))
    }

    /// Goes to `url` and calls a function there at once, for a tab whose routes answer with empty documents.
    pub(crate) async fn call_at(&self, url: &Url, function: Function) -> Result<String, Error> {
        self.0.send("Page.navigate", json!({ "url": url })).await?;
        let call = json!({ "expression": format!("({})()", function.0), "awaitPromise": true });
        Ok(text(&self.0.send("Runtime.evaluate", call).await?["result"]["value"]).to_owned())
    }

    async fn leave(&self, visit: &Visit<'_>, method: &'static str, params: Value) -> Result<(), Error> {
        let (tab, began) = (&self.0, self.begin_turn(visit));
        if tab.change(|state| state.dialog.take()).is_some() {
            tab.send("Page.handleJavaScriptDialog", json!({ "accept": false }));
        }
        visit.loading.run(tab.end_loops()).await?;
        let asked =
            Load { stage: Stage::Asked, until: Instant::now() + Stage::Asked.patience(true, &tab.context.config) };
        tab.change(|state| state.loads.insert(tab.claim.target.clone(), asked));
        let going = tab.unless_stopped(tab.send(method, params).into_future());
        let reply = visit
            .loading
            .within(visit.parts.config.fetch.timeout)
            .run(going)
            .await
            .map_err(|_| tab.give_up_loading())??;
        let failure = reply.as_ref().map_or("", |reply| text(&reply["errorText"]));
        if failure == "net::ERR_ABORTED" && visit.scripts != Scripts::Driven {
            return Err(Error::new(
                Code::UnsupportedType,
                "the address holds a download, and no page",
                "read it without Chrome",
            ));
        }
        tab.settle(visit, began, true, None).await.map_err(|error| match error.code() {
            Code::FetchFailed if error.cause() == UNREACHABLE && !failure.is_empty() => error.with_detail(failure),
            _ => error,
        })
    }
}

/// Fails if the agent may not go to `url`.
async fn check(url: &Url, visit: &Visit<'_>) -> Result<(), Error> {
    match url.scheme() {
        "http" | "https" => visit.loading.run(visit.parts.fetcher.check(url)).await?,
        _ if matches!(url.scheme(), "data" | "blob") || url.as_str().starts_with("about:blank") => Ok(()),
        _ => Err(off_the_web()),
    }
}

fn off_the_web() -> Error {
    Error::new(Code::Blocked, "that page is a file or one of the browser's own", "navigate to a web address")
}

const UNREACHABLE: &str = "Chrome could not load the page";

impl Inner {
    /// Waits for documents to load and for the page to answer what was done at `began`, in `frame` too if it was there.
    pub(super) async fn settle(
        &self,
        visit: &Visit<'_>,
        began: Instant,
        needs_frame: bool,
        mut frame: Option<Handle>,
    ) -> Result<(), Error> {
        let limit = visit.parts.config.chrome.settle;
        let patience = PATIENCE.min(visit.loading.remaining() / 2);
        for _ in 0..MOST_HOPS {
            if self.unless_stopped(self.finish_loading(visit)).await?.is_none() {
                return Ok(());
            }
            let (run, is_new) = self.change(|state| (state.run, state.facts.is_none()));
            // All that a new document has asked for counts, whenever that was.
            let order = json!({
                "elapsed": (!is_new).then_some(began.elapsed().as_secs_f64() * 1000.0),
                "limit": limit.as_millis() as u64,
                "patience": patience.as_millis() as u64,
                "needsFrame": needs_frame || is_new,
            });
            let in_frame = frame.take().map(|element| self.handle(&element, "settle", vec![json!({ "value": order })]));
            let expression = format!("globalThis[Symbol.for('gleaner.settle')]?.({order})");
            let own = self.send(
                "Runtime.evaluate",
                json!({ "expression": expression, "awaitPromise": true, "returnByValue": true }),
            );
            // A document that is left meanwhile gives no answer, and the next is waited for in its place.
            let answer = async {
                if let Some(sent) = in_frame {
                    let _ = sent.await;
                }
                Ok(own
                    .await
                    .ok()
                    .and_then(|mut reply| serde_json::from_value::<Facts>(reply["result"]["value"].take()).ok()))
            };
            let answer = async {
                tokio::select! {
                    facts = answer => facts,
                    () = self.until(|state| state.loads.contains_key(&self.claim.target)) => Ok(None),
                }
            };
            let Some(facts) = self.bounded(visit, patience + limit, answer).await? else { return Ok(()) };
            let (has_settled, unreachable) = self.change(|state| {
                let has_settled = state.run == run && state.loads.is_empty();
                if has_settled {
                    state.facts = facts
                        .or(state.facts.take())
                        .or(Some(Facts { content_type: "text/html".into(), ..Facts::default() }));
                }
                (has_settled, state.unreachable.clone().filter(|_| has_settled && is_new))
            });
            if let Some(url) = unreachable {
                return Err(self.why_unreachable(&url));
            } else if has_settled {
                break;
            }
        }
        let downloads = self.until(|state| state.downloads.iter().all(|download| download.is_complete));
        let _ = timeout(visit.parts.config.fetch.timeout.min(visit.loading.remaining() / 2), downloads).await;
        Ok(())
    }

    /// Waits until no frame is loading that is still worth waiting for.
    async fn finish_loading(&self, visit: &Visit<'_>) -> Result<(), Error> {
        let (mut changes, deadline) = (self.state.subscribe(), Instant::now() + visit.loading.remaining().mul_f32(0.8));
        loop {
            let next = changes
                .borrow_and_update()
                .loads
                .values()
                .filter(|load| load.is_awaited())
                .map(|load| load.until)
                .min();
            let Some(next) = next.filter(|_| Instant::now() < deadline) else { break };
            let _ = timeout_at(next.min(deadline).into(), changes.changed()).await;
        }
        match self.change(|state| std::mem::take(&mut state.loads)).get(&self.claim.target) {
            Some(Load { stage: Stage::Fetching, .. }) => Err(self.give_up_loading()),
            _ => Ok(()),
        }
    }

    /// Until its document has come or been given up, a tab answers nothing.
    fn give_up_loading(&self) -> Error {
        self.send("Page.stopLoading", json!({}));
        Error::new(
            Code::Timeout,
            "the site did not answer in time",
            "try again later, or raise --timeout and --timeout-tool",
        )
    }

    fn why_unreachable(&self, url: &Url) -> Error {
        let is_offline = self.profile.tap().is_some_and(|tap| tap.rules().is_offline);
        let known = self.context.connection.launched.as_ref().and_then(|launched| launched.gate.failure(url));
        let fix = if is_offline {
            "the session is offline, so call browser_network_state_set"
        } else {
            "check the address, or try again later"
        };
        known
            .filter(|_| !is_offline)
            .unwrap_or_else(|| Error::new(Code::FetchFailed, UNREACHABLE, fix).with_detail(masked(url)))
    }
}
