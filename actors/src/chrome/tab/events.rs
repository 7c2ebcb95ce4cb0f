//! What Chrome says of a tab, and the state that is kept of it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gleaner_dom::{ConsoleLevel, ConsoleMessage};
use gleaner_wire::{Prompt, PromptKind};
use serde_json::{Value, json};
use url::Url;

use super::Inner;
use super::loading::{Facts, Load, Stage};
use crate::browser::next_run;
use crate::chrome::connection::Listener;
use crate::renderer::shorten;

/// Of errors, dismissed dialogs and downloads.
const MOST_KEPT: usize = 20;
const MOST_FRAMES: usize = 1000;
/// Further frames in other processes run, but are not looked into.
const MOST_REMOTE_FRAMES: usize = 32;
const LONGEST_MESSAGE: usize = 500;

pub const CLOSED: &str = "the tab has been closed";

#[derive(Default)]
pub struct State {
    /// See [`RenderReport::run`](gleaner_dom::RenderReport::run).
    pub run: u64,
    /// What the document said when it last settled. `None` if it has not.
    pub facts: Option<Facts>,
    /// By frame.
    pub loads: HashMap<String, Load>,
    /// Set while the tab shows Chrome's own page about an address that could not be loaded.
    pub unreachable: Option<Url>,
    /// The last document that the tab has asked for, while filter lists are loaded.
    pub asked_for: Option<Url>,
    pub loss: Option<&'static str>,
    /// Each after the one that it is in.
    pub frames: Vec<RemoteFrame>,
    last_generation: u32,
    frame_ids: HashSet<String>,

    /// With a prompt's default.
    pub dialog: Option<(Prompt, String)>,
    /// The dialog that the current errand answers.
    pub answered: Option<(Prompt, String)>,
    pub dismisses_dialogs: bool,
    pub prompts: Vec<Prompt>,
    /// The session and the node of the input whose file chooser is open.
    pub chooser: Option<(String, u64)>,
    /// See [`Appeals::chooser`](gleaner_wire::Appeals::chooser).
    pub new_chooser: Option<bool>,
    pub has_opened_window: bool,
    pub downloads: Vec<Downloading>,
    /// Those of the document, and those that no turn has told of.
    pub errors: Vec<String>,
    pub new_errors: Vec<String>,

    /// Counts the functions that have been evaluated, so that a late result is not taken for a later one's.
    pub evaluation: u64,
    pub is_evaluating: bool,
    pub result: Option<Result<String, String>>,
    pub pointer: [f64; 2],
    /// What the page has begun to drag.
    pub dragged: Option<Value>,
    /// The journal's number of each request that is under way.
    pub requests: HashMap<String, Option<usize>>,
    /// Whether it has ever been taken offline.
    pub is_offline: bool,
    /// The latest paused requests that no other origin has had a part in, by their ids.
    pub direct: std::collections::VecDeque<(String, url::Origin)>,
    /// Whether the journal knows of the document that is about to be shown.
    pub is_announced: bool,
}

/// A frame that runs in another process than its parent.
#[derive(Clone)]
pub struct RemoteFrame {
    pub id: String,
    pub session: String,
    pub parent_session: String,
    /// See [`Part::generation`](gleaner_dom::capture::Part::generation). The tab's own process has 0.
    pub generation: u32,
}

pub struct Downloading {
    pub guid: String,
    pub url: Url,
    pub name: String,
    pub is_complete: bool,
}

impl State {
    pub fn new() -> State {
        State { run: next_run(), ..State::default() }
    }

    pub fn is_settled(&self) -> bool {
        self.facts.is_some() && self.loads.is_empty()
    }

    /// Gives its number.
    pub fn begin_evaluation(&mut self) -> u64 {
        (self.evaluation, self.is_evaluating, self.result) = (self.evaluation + 1, true, None);
        self.evaluation
    }

    fn next_generation(&mut self) -> u32 {
        self.last_generation += 1;
        self.last_generation
    }
}

impl Listener for Inner {
    fn hear(self: Arc<Self>, session: &str, method: &str, params: Value) {
        let is_own = session == self.session;
        match method.split_once('.').unwrap_or_default() {
            ("Page", event) => self.hear_page(session, event, &params),
            ("Runtime", event) => self.hear_runtime(event, &params),
            ("Fetch", "requestPaused") => self.steer(session, &params),
            ("Network", event) => self.note_request(session, event, &params),
            ("Browser", event) if is_own => self.hear_download(event, &params),
            ("Input", "dragIntercepted") => self.change(|state| state.dragged = Some(params["data"].clone())),
            ("Inspector", "targetCrashed") if is_own => self.change(|state| state.loss = Some("the tab has crashed")),
            ("Target", "detachedFromTarget") if is_own => self.change(|state| _ = state.loss.get_or_insert(CLOSED)),
            ("Target", "detachedFromTarget") | ("Inspector", "targetCrashed") => self.change(|state| {
                for frame in state.frames.extract_if(.., |frame| frame.session == session) {
                    state.loads.remove(&frame.id);
                }
            }),
            ("Target", "attachedToTarget") => {
                let (id, own) = (text(&params["targetInfo"]["targetId"]), text(&params["sessionId"]));
                self.change(|state| {
                    let generation = state.next_generation();
                    let frame =
                        RemoteFrame { id: id.into(), session: own.into(), parent_session: session.into(), generation };
                    state.frames.extend(Some(frame).filter(|_| state.frames.len() < MOST_REMOTE_FRAMES));
                });
                self.set_up(own);
            }
            _ => {}
        }
    }
}

impl Inner {
    fn hear_page(&self, session: &str, event: &str, params: &Value) {
        let frame = text(&params["frameId"]);
        match event {
            "frameRequestedNavigation" if params["disposition"] == "currentTab" => self.advance(frame, Stage::Asked),
            "frameRequestedNavigation" | "windowOpen" => self.change(|state| state.has_opened_window = true),
            "frameStartedLoading" => self.advance(frame, Stage::Fetching),
            "frameNavigated" => self.arrive(session, &params["frame"]),
            "domContentEventFired" if session == self.session => self.advance(&self.claim.target, Stage::Parsed),
            "frameStoppedLoading" | "navigatedWithinDocument" | "frameDetached" => self.change(|state| {
                // The document that is being left may end its own loading after it has asked for the next.
                let stage = state.loads.get(frame).map(|load| load.stage);
                let has_ended = match event {
                    "frameStoppedLoading" => stage != Some(Stage::Asked),
                    "navigatedWithinDocument" => stage == Some(Stage::Asked),
                    _ => params["reason"] != "swap",
                };
                if has_ended {
                    state.loads.remove(frame);
                }
            }),
            "javascriptDialogOpening" => self.show_dialog(params),
            "javascriptDialogClosed" => self.change(|state| state.dialog = None),
            "fileChooserOpened" => self.change(|state| {
                state.chooser = params["backendNodeId"].as_u64().map(|node| (session.to_owned(), node));
                state.new_chooser = state.chooser.as_ref().map(|_| params["mode"] == "selectMultiple");
            }),
            _ => {}
        }
    }

    fn advance(&self, frame: &str, stage: Stage) {
        let patience: Duration = stage.patience(frame == self.claim.target, &self.context.config);
        self.change(|state| {
            let is_late_news =
                stage == Stage::Parsed && state.loads.get(frame).is_none_or(|load| load.stage != Stage::Parsing);
            if !is_late_news && state.loads.len() < MOST_FRAMES {
                state.loads.insert(frame.to_owned(), Load { stage, until: crate::call::after(patience) });
            }
        });
    }

    fn arrive(&self, session: &str, frame: &Value) {
        let id = text(&frame["id"]);
        text(&frame["url"]).parse().into_iter().for_each(|url| self.context.note_visit(&url));
        if self.state.borrow().loads.contains_key(id) {
            self.advance(id, Stage::Parsing);
        }
        self.change(|state| {
            if id == self.claim.target {
                (state.run, state.facts, state.chooser) = (next_run(), None, None);
                (state.errors, state.frame_ids, state.unreachable) =
                    (Vec::new(), HashSet::new(), text(&frame["unreachableUrl"]).parse().ok());
                state.loads.retain(|own, _| own == id);
                if !std::mem::take(&mut state.is_announced) {
                    self.profile.tap().into_iter().for_each(|tap| tap.begin_document());
                }
            } else if state.frame_ids.len() < MOST_FRAMES {
                state.frame_ids.insert(id.to_owned());
            }
            // Its next document may be in a new process, whose ids begin again.
            let generation = state.next_generation();
            state
                .frames
                .iter_mut()
                .filter(|own| own.session == session && own.id == id)
                .for_each(|own| own.generation = generation);
        });
    }

    fn show_dialog(&self, params: &Value) {
        let (kind, message) = match text(&params["type"]) {
            "alert" => (PromptKind::Alert, text(&params["message"])),
            "prompt" => (PromptKind::Prompt, text(&params["message"])),
            "beforeunload" => (PromptKind::Confirm, "Leave this page? Changes may not be saved."),
            _ => (PromptKind::Confirm, text(&params["message"])),
        };
        let dialog = Prompt { kind, message: brief(message) };
        self.change(|state| {
            if !state.dismisses_dialogs {
                return state.dialog = Some((dialog, text(&params["defaultPrompt"]).to_owned()));
            }
            self.send("Page.handleJavaScriptDialog", json!({ "accept": params["type"] == "beforeunload" }));
            state.prompts.extend(Some(dialog).filter(|_| state.prompts.len() < MOST_KEPT));
        });
    }

    fn hear_runtime(&self, event: &str, params: &Value) {
        let (level, message) = match (event, text(&params["type"])) {
            ("exceptionThrown", _) => {
                (ConsoleLevel::Error, format!("Uncaught {}", thrown(&params["exceptionDetails"])))
            }
            ("consoleAPICalled", "clear" | "endGroup") => return,
            ("consoleAPICalled", kind) => {
                let level = match kind {
                    "assert" | "error" => ConsoleLevel::Error,
                    "debug" => ConsoleLevel::Debug,
                    "info" => ConsoleLevel::Info,
                    "warning" => ConsoleLevel::Warn,
                    _ => ConsoleLevel::Log,
                };
                (level, params["args"].as_array().into_iter().flatten().map(described).collect::<Vec<_>>().join(" "))
            }
            _ => return,
        };
        if event == "exceptionThrown" {
            self.change(|state| {
                for errors in [&mut state.errors, &mut state.new_errors].into_iter().filter(|it| it.len() < MOST_KEPT) {
                    errors.push(brief(&message));
                }
            });
        }
        self.profile.tap().into_iter().for_each(|tap| tap.log(&ConsoleMessage { level, text: message.clone() }));
    }

    fn hear_download(&self, event: &str, params: &Value) {
        let (guid, frame) = (text(&params["guid"]), text(&params["frameId"]));
        self.change(|state| {
            let (place, is_here) = (
                state.downloads.iter().position(|it| it.guid == guid),
                frame == self.claim.target || state.frame_ids.contains(frame),
            );
            let is_too_large = params["receivedBytes"].as_f64() > Some(self.context.config.fetch.max_body as f64);
            match (event, place, text(&params["state"])) {
                ("downloadWillBegin", None, _) if is_here && state.downloads.len() < MOST_KEPT => {
                    let url = text(&params["url"]).parse();
                    let name = text(&params["suggestedFilename"]).to_owned();
                    state.downloads.extend(url.map(|url| Downloading {
                        guid: guid.to_owned(),
                        url,
                        name,
                        is_complete: false,
                    }));
                }
                ("downloadWillBegin", None, _) if is_here => {
                    _ = self.context.send("Browser.cancelDownload", json!({ "guid": guid }))
                }
                (_, Some(_), "inProgress") if is_too_large => {
                    _ = self.context.send("Browser.cancelDownload", json!({ "guid": guid }))
                }
                (_, Some(place), "completed") if !is_too_large => state.downloads[place].is_complete = true,
                (_, Some(place), "canceled" | "completed") => _ = state.downloads.remove(place),
                _ => {}
            }
        });
    }
}

impl Load {
    pub fn is_awaited(&self) -> bool {
        self.until > Instant::now()
    }
}

/// A string, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// What was thrown, without its stack.
pub fn thrown(details: &Value) -> String {
    let whole = if details["exception"].is_object() {
        described(&details["exception"])
    } else {
        text(&details["text"]).to_owned()
    };
    whole.split("\n    at ").next().unwrap_or_default().to_owned()
}

/// A remote object as a console shows it.
fn described(object: &Value) -> String {
    let members = object["preview"]["properties"].as_array();
    let list = |entry: fn(&Value) -> String| members.into_iter().flatten().map(entry).collect::<Vec<_>>().join(", ");
    match (object.get("value"), text(&object["subtype"])) {
        (Some(Value::String(own)), _) => own.clone(),
        (Some(value), _) => value.to_string(),
        (None, "array") if members.is_some() => format!("[{}]", list(|member| text(&member["value"]).to_owned())),
        (None, "") if members.is_some() => {
            format!("{{{}}}", list(|member| format!("{}: {}", text(&member["name"]), text(&member["value"]))))
        }
        (None, _) => object["description"].as_str().unwrap_or("undefined").to_owned(),
    }
}

fn brief(message: &str) -> String {
    let mut message = message.to_owned();
    shorten(&mut message, LONGEST_MESSAGE);
    message
}
