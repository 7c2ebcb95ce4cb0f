//! A page in a worker, with its frames: what extensions hear of it, and what they have put into it.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use futures_util::future::join_all;
use gleaner_dom::style::{Imposed, Sheet};
use gleaner_policy::site::is_same_origin;
use gleaner_wire::{self as wire, ExtensionId, FrameId, Milestone, News, Topic};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::api::{self, Caller};
use super::line::Line;
use super::{Answer, Extension, Extensions, Post, Tab, traffic};

const LONGEST_TITLE: usize = 4096;
const MOST_FRAMES: usize = 1000;
const MOST_INSERTED_BYTES: usize = 16 << 20;

pub struct Hosted {
    pub extensions: Arc<Extensions>,
    pub tab: Arc<Tab>,
    pub line: Line,
    /// Tells it from the tab's other documents.
    pub number: u64,
    /// As the server loaded it.
    url: Url,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    frames: Vec<Frame>,
    inserted: Vec<Inserted>,
    inserted_bytes: usize,
    /// The extensions whose code has been sent here. No other can be the one that calls.
    guests: HashSet<ExtensionId>,
    /// Who listens for `storage.onChanged`.
    watchers: HashSet<(ExtensionId, FrameId)>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub frame_id: FrameId,
    parent_frame_id: FrameId,
    pub url: Url,
}

struct Inserted {
    extension: ExtensionId,
    frame: FrameId,
    css: String,
    /// Parsed with the first Page that needs it, off the async threads.
    sheet: OnceLock<Arc<Sheet>>,
}

impl Hosted {
    pub fn new(extensions: &Arc<Extensions>, tab: Arc<Tab>, url: &Url) -> Arc<Hosted> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (extensions, number, url) = (extensions.clone(), NEXT.fetch_add(1, Relaxed), url.clone());
        Arc::new(Hosted { extensions, tab, line: Line::default(), number, url, state: Mutex::default() })
    }

    pub fn call(self: &Arc<Self>, frame: FrameId, topic: Topic, post: impl FnOnce() -> Post) -> Result<Answer, String> {
        self.line.connect(post);
        match topic {
            Topic::Milestone(milestone, url, title) => {
                if frame == 0 {
                    self.tab.shown.lock().title = title.chars().take(LONGEST_TITLE).collect();
                }
                self.reach(frame, milestone, url)
            }
            Topic::Api(index, name, arguments) if self.state.lock().guests.contains(&index) => {
                let extension = &self.extensions.all[usize::from(index)];
                api::call(Caller::Content(self, extension, frame), &name, &arguments)
            }
            _ => Err("no such extension runs here".to_owned()),
        }
    }

    /// Tells the backgrounds, and waits for what they do about it.
    fn reach(self: &Arc<Self>, id: FrameId, milestone: Milestone, url: Url) -> Result<Answer, String> {
        // A worker cannot ask for the content scripts of another site.
        let is_own = url == self.url || is_same_origin(&url, &self.url) || (id != 0 && url.cannot_be_a_base());
        let frame = is_own.then(|| self.note(id, milestone, &url)).flatten().ok_or("the page has no such frame")?;
        let mut details = json!(frame);
        (details["tabId"], details["timeStamp"]) = (self.tab.id.into(), traffic::now().into());
        (details["transitionType"], details["transitionQualifiers"]) = ("link".into(), json!([]));
        let (event, change) = match milestone {
            Milestone::Committed(_) => ("onCommitted", Some(json!({ "status": "loading", "url": url }))),
            Milestone::Parsed => ("onDOMContentLoaded", None),
            Milestone::Completed => ("onCompleted", Some(json!({ "status": "complete" }))),
            Milestone::Moved => ("onHistoryStateUpdated", Some(json!({ "url": url }))),
        };
        let (event, change) = (format!("webNavigation.{event}"), change.filter(|_| id == 0));
        self.extensions.announce(&event, &[details]);
        if let Some(change) = &change {
            self.extensions.announce("tabs.onUpdated", &[self.tab.id.into(), change.clone(), self.tab.describe()]);
        }
        let runs = self.extensions.all.iter().filter_map(|it| it.background.current());
        let told =
            runs.filter(|run| run.listens_for(&event) || (change.is_some() && run.listens_for("tabs.onUpdated")));
        let settled = join_all(told.map(|run| run.settled()));

        let (mut scripts, framer) = (Vec::new(), (id != 0).then_some(&self.url));
        if matches!(milestone, Milestone::Committed(_)) {
            let due = self.extensions.all.iter().flat_map(|it| it.content_scripts(&url, framer));
            scripts.extend(due.filter_map(|script| script.code.clone()));
            self.state.lock().guests.extend(scripts.iter().map(|script| script.extension));
        }
        Ok(settled.map(move |_| wire::encode(&scripts).map_err(|error| error.to_string())).boxed())
    }

    fn note(self: &Arc<Self>, id: FrameId, milestone: Milestone, url: &Url) -> Option<Frame> {
        let mut state = self.state.lock();
        if let Milestone::Committed(parent) = milestone {
            state.frames.retain(|frame| frame.frame_id != id);
            let frame = Frame { frame_id: id, parent_frame_id: parent.unwrap_or(-1), url: url.clone() };
            let has_room = state.frames.len() < MOST_FRAMES;
            state.frames.extend(has_room.then_some(frame));
        }
        let frame = state.frames.iter_mut().find(|frame| frame.frame_id == id)?;
        frame.url = url.clone();
        if id == 0 {
            let mut shown = self.tab.shown.lock();
            shown.is_complete =
                milestone == Milestone::Completed || (milestone == Milestone::Moved && shown.is_complete);
            (shown.url, shown.page) = (Some(url.clone()), Arc::downgrade(self));
        }
        Some(frame.clone())
    }

    pub fn frames(&self) -> Vec<Frame> {
        self.state.lock().frames.clone()
    }

    /// <https://developer.chrome.com/docs/extensions/reference/api/runtime#type-MessageSender>
    pub fn sender(&self, extension: &Extension, id: FrameId) -> Value {
        let url = self.state.lock().frames.iter().find(|frame| frame.frame_id == id).map(|frame| frame.url.clone());
        json!({
            "id": extension.package.id,
            "tab": self.tab.describe(),
            "frameId": id,
            "documentId": self.number.to_string(),
            "url": url,
            "origin": self.url.origin().ascii_serialization(),
        })
    }

    pub fn check_access(&self, extension: &Extension) -> Result<(), String> {
        let refusal =
            || format!("Cannot access contents of url \"{}\". The manifest must ask for this host.", self.url);
        extension.has_access(&self.url).then_some(()).ok_or_else(refusal)
    }

    pub fn ask(
        &self,
        extension: &Extension,
        frame: FrameId,
        news: News,
        waiter: impl FnOnce(Option<Value>) + Send + 'static,
    ) {
        if matches!(news, News::Code(..)) {
            self.state.lock().guests.insert(extension.index);
        }
        self.line.ask(extension.index, frame, news, waiter);
    }

    pub fn watch_storage(&self, extension: &Extension, frame: FrameId) {
        let mut state = self.state.lock();
        if state.frames.iter().any(|own| own.frame_id == frame) {
            state.watchers.insert((extension.index, frame));
        }
    }

    /// The frames in which the extension listens for `storage.onChanged`.
    pub fn watchers(&self, extension: &Extension) -> Vec<FrameId> {
        self.state.lock().watchers.iter().filter(|it| it.0 == extension.index).map(|it| it.1).collect()
    }

    pub fn insert_css(&self, extension: &Extension, frame: FrameId, css: String) -> Result<(), String> {
        let mut state = self.state.lock();
        // Even an empty one takes some room.
        state.inserted_bytes += css.len().max(1024);
        if state.inserted_bytes > MOST_INSERTED_BYTES {
            return Err(format!("A page takes at most {} MiB of inserted CSS.", MOST_INSERTED_BYTES >> 20));
        }
        state.inserted.push(Inserted { extension: extension.index, frame, css, sheet: OnceLock::new() });
        Ok(())
    }

    pub fn remove_css(&self, extension: &Extension, frame: FrameId, css: &str) {
        let State { inserted, inserted_bytes, .. } = &mut *self.state.lock();
        let is_it = |it: &mut Inserted| (it.extension, it.frame, &*it.css) == (extension.index, frame, css);
        *inserted_bytes -= inserted.extract_if(.., is_it).count() * css.len().max(1024);
    }

    /// A Page does not tell its frames apart, so what is inserted into one applies to all.
    pub fn add_inserted(&self, imposed: &mut Imposed) {
        let (state, mut seen) = (self.state.lock(), HashSet::new());
        for it in state.inserted.iter().filter(|it| seen.insert((it.frame == 0, &it.css))) {
            if it.frame == 0 { &mut imposed.top } else { &mut imposed.framed }
                .push(it.sheet.get_or_init(|| Arc::new(Sheet::imposed(&it.css))).clone());
        }
    }
}

/// Its ports close.
impl Drop for Hosted {
    fn drop(&mut self) {
        self.line.hang_up();
        let guests = self.state.get_mut().guests.iter().map(|&index| &self.extensions.all[usize::from(index)]);
        for run in guests.filter_map(|it| it.background.current()) {
            run.inform(json!(["unloaded", self.number.to_string()]));
        }
    }
}
