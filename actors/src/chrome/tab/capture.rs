//! From what a tab shows to a Page.

use std::time::{Duration, Instant};

use crate::browser::Styling;
use gleaner_distill::accessibility::displays;
use gleaner_dom::capture::{self, Assembled, Capture, Part};
use gleaner_dom::select::Selector;
use gleaner_dom::{Dom, LiveId, NodeId, Page, RenderReport, RequestRecord, ResourceType, Source};
use gleaner_wire::FILTERED;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::time::timeout;
use url::Url;

use super::events::RemoteFrame;
use super::{ChromeTab, Inner};
use crate::browser::Visit;
use crate::chrome::connection::parse;
use crate::{Error, Exchange, Wait};

/// A frame that is stuck does not hold up its page for longer.
const FRAME_TIME: Duration = Duration::from_secs(1);
/// Laying out and listing a very large page takes Chrome a while.
const CAPTURE_TIME: Duration = Duration::from_secs(20);
const LEAST_PAUSE: Duration = Duration::from_millis(50);
const MOST_TRIES: usize = 3;

/// What one process has sent, with its generation and the frame element that shows it.
type Reply = (Box<RawValue>, u32, Option<LiveId>);

pub fn blank_page() -> Page {
    let mut page = Page::from_html("");
    page.source.url = blank_url();
    page
}

fn blank_url() -> Url {
    Url::parse("about:blank").expect("the address is valid")
}

impl ChromeTab {
    /// The Page of a tab that is only read.
    pub(crate) async fn read(&self, visit: &Visit<'_>) -> Result<Page, Error> {
        self.0.capture_when_ready(visit).await?.ok_or_else(|| Error::internal("a dialog was left open"))
    }
}

impl Inner {
    /// Once the visit's wait is met or over. `None` while a dialog is open.
    pub(super) async fn capture_when_ready(&self, visit: &Visit<'_>) -> Result<Option<Page>, Error> {
        let waiting = visit.loading.within(visit.wait.as_ref().map_or(Duration::ZERO, |wait| wait.time));
        loop {
            let began = Instant::now();
            let page = self.capture(visit).await?;
            let is_unmet = page.as_ref().and_then(|page| page.render.as_ref()?.wait_met) == Some(false);
            if !is_unmet || waiting.run(tokio::time::sleep(LEAST_PAUSE.max(began.elapsed()))).await.is_err() {
                return Ok(page);
            }
        }
    }

    async fn capture(&self, visit: &Visit<'_>) -> Result<Option<Page>, Error> {
        for _ in 0..MOST_TRIES {
            let run = self.state.borrow().run;
            let replies = self.bounded(visit, CAPTURE_TIME, self.ask_processes()).await;
            // Its nodes must not be taken for those of the document before.
            if self.state.borrow().run == run {
                let Some(replies) = replies? else { return Ok(None) };
                return self.build(replies, run, visit).await.map(Some);
            }
            self.settle(visit, Instant::now(), true, None).await?;
        }
        Err(Error::busy("the page keeps going on to others"))
    }

    async fn ask_processes(&self) -> Result<Vec<Reply>, Error> {
        let ask = |session: &str| {
            self.send_to(
                session,
                "DOMSnapshot.captureSnapshot",
                json!({ "computedStyles": capture::computed_styles() }),
            )
        };
        let (own, frames) = (ask(&self.session), self.state.borrow().frames.clone());
        let of_frame = async |RemoteFrame { id, session, parent_session, generation }: &RemoteFrame| {
            let (owner, reply) =
                (self.send_to(parent_session, "DOM.getFrameOwner", json!({ "frameId": id })), ask(session));
            let node = NodeId::from_index(owner.await.ok()?["backendNodeId"].as_u64()? as usize);
            let above =
                frames.iter().find(|frame| frame.session == *parent_session).map_or(0, |frame| frame.generation);
            Some((
                timeout(FRAME_TIME, reply.raw()).await.ok()?.ok()?,
                *generation,
                Some(LiveId { node, generation: above }),
            ))
        };
        let mut replies = vec![(own.raw().await?, 0, None)];
        let mut asked = Vec::new();
        frames.iter().for_each(|frame| asked.push(timeout(FRAME_TIME * 2, of_frame(frame))));
        replies.extend(futures_util::future::join_all(asked).await.into_iter().flatten().flatten());
        Ok(replies)
    }

    async fn build(&self, replies: Vec<Reply>, run: u64, visit: &Visit<'_>) -> Result<Page, Error> {
        let (facts, errors, unreachable) = self
            .change(|state| (state.facts.clone().unwrap_or_default(), state.errors.clone(), state.unreachable.clone()));
        let (console, exchanges) =
            self.profile.tap().map(|tap| (tap.messages(false), tap.exchanges(false))).unwrap_or_default();
        let requests = exchanges.into_iter().skip(1).map(request_record).collect();
        let report =
            RenderReport { run, console, errors, requests, net_pending: facts.pending, ..RenderReport::default() };
        let _memory =
            visit.parts.budget.hold(&visit.call.tenant, replies.iter().map(|(json, ..)| json.get().len()).sum())?;
        let (wait, styling) = (visit.wait.clone(), Styling::of_lists(visit.parts).await);
        let build = move |stop: &dyn Fn() -> bool| {
            let part =
                |(json, generation, owner): Reply| Some(Part { capture: parse::<Capture>(&json)?, generation, owner });
            let is_shown = |part: &Part| part.owner.is_none() || !part.capture.url().starts_with("chrome-error:");
            let parts: Vec<_> = replies.into_iter().filter_map(part).filter(is_shown).collect();
            let url = unreachable.or_else(|| parts.first()?.capture.url().parse().ok()).unwrap_or_else(blank_url);
            let Assembled { dom, live_ids, boxes, is_cut } = capture::assemble(&parts);
            let source =
                Source { url, status: if facts.status == 0 { 200 } else { facts.status }, html: "".into(), is_cut };
            let mut page = styling.page(source, dom, stop);
            page.render =
                Some(RenderReport { live_ids, boxes, wait_met: wait.map(|wait| is_met(&wait, &page)), ..report });
            page
        };
        let page = visit.compute(build).await?;
        self.context.note_visit(&page.source.url);
        Ok(page)
    }
}

fn is_met(Wait { selector, text, .. }: &Wait, page: &Page) -> bool {
    let is_there = |selector: Selector| selector.select_through_shadows(page.dom(), Dom::DOCUMENT).next().is_some();
    selector.as_deref().and_then(|source| Selector::parse(source).ok()).is_none_or(is_there)
        && text.as_ref().is_none_or(|text| displays(page, text))
}

/// The journal knows only whether a request is for data.
fn request_record(Exchange { method, url, is_static, status, error, .. }: Exchange) -> RequestRecord {
    RequestRecord {
        method,
        url,
        resource: if is_static { ResourceType::Script } else { ResourceType::Fetch },
        status,
        rule: error.as_ref().and_then(|error| Some(error.strip_prefix(FILTERED)?.strip_prefix(": ")?.to_owned())),
        error,
    }
}
