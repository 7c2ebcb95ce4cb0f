//! Errands, as Chrome's own input events where it has them, which pages trust. `js/element.js` does the rest.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use gleaner_dom::submission::File;
use gleaner_dom::{Dom, NodeId, Page, Tree};
use gleaner_wire::{Action, Answer, Cargo, Entry, Errand, Gesture, Press, Prompt, PromptKind};
use serde_json::{Value, json};

use super::Inner;
use super::events::{text, thrown};
use crate::chrome::connection::Sent;
use crate::{Code, Error};

/// The objects that are held for one turn.
pub const GROUP: &str = "gleaner";

/// An element, as one of the tab's processes knows it.
#[derive(Clone)]
pub struct Handle {
    pub session: String,
    pub object: String,
}

/// What it may take beside the time of the page's scripts.
pub fn time_for(errand: &Errand) -> Duration {
    match errand {
        Errand::Act(Action { gesture: Gesture::Typing(text), .. }) => Duration::from_millis(30) * text.len() as u32,
        _ => Duration::ZERO,
    }
}

/// Filling a field moves nothing that an observer of the layout would wait a frame to tell of.
pub fn needs_frame(errand: &Errand) -> bool {
    !matches!(errand, Errand::Act(Action { entry: Some(Entry::Text(_)), gesture: Gesture::Input, .. }))
}

impl Inner {
    /// Gives the element that was acted on, if that is in a frame.
    pub(super) async fn carry_out(self: &Arc<Self>, errand: Errand, page: &Page) -> Result<Option<Handle>, Error> {
        match errand {
            Errand::Act(action) if action.target == Dom::DOCUMENT => self.use_keys(&action.gesture).await?,
            Errand::Act(action) => {
                let element = self.resolve(page, action.target).await?;
                self.act(&element, &action, page).await?;
                return Ok(
                    Some(element).filter(|_| page.ancestors(action.target).any(|above| page.dom().is_frame(above)))
                );
            }
            Errand::Evaluate(source, this) => self.evaluate(source, this, page).await?,
            Errand::Answer(Answer { accepts, text }) => {
                let default = self.change(|state| state.answered.take()).map(|(_, default)| default);
                self.send(
                    "Page.handleJavaScriptDialog",
                    json!({ "accept": accepts, "promptText": text.or(default).unwrap_or_default() }),
                )
                .await?;
                self.until(|state| !state.is_evaluating).await;
            }
            Errand::Pick(files) => {
                if let Some((session, node)) = self.change(|state| state.chooser.take()) {
                    self.call(&self.resolve_in(session, node).await?, "attach", [files_value(&files)]).await?;
                }
            }
            Errand::Resize(viewport) => _ = self.resize(viewport).await?,
            Errand::CatchUp { .. } | Errand::Wait(_) => {}
        }
        Ok(None)
    }

    async fn act(
        &self,
        element: &Handle,
        Action { target, entry, gesture }: &Action,
        page: &Page,
    ) -> Result<(), Error> {
        if let Some(entry) = entry {
            self.enter(element, *target, entry, page).await?;
        }
        let is_picked = matches!(entry, Some(Entry::Choice(_) | Entry::Choices(_) | Entry::Tick(_)));
        let verb = match gesture {
            Gesture::Click if is_picked => return Ok(()),
            Gesture::Input if entry.is_some() => return Ok(()),
            Gesture::Click => {
                return self.click(self.aim(element, *target, page).await?, &Press::default(), Duration::ZERO).await;
            }
            Gesture::Press(press) => {
                return self.click(self.aim(element, *target, page).await?, press, Duration::ZERO).await;
            }
            Gesture::Hover => return self.move_to(self.aim(element, *target, page).await?, None).await.map(drop),
            Gesture::DragTo(end) => {
                let there = async { self.aim(&self.resolve(page, *end).await?, *end, page).await };
                return self.drag(self.aim(element, *target, page).await?, there).await;
            }
            Gesture::Drop(Cargo { files, data }) => {
                if self.call(element, "drop", [files_value(files), json!(data)]).await? != true {
                    let message = "The element does not take what was dropped on it.".into();
                    self.change(|state| state.prompts.push(Prompt { kind: PromptKind::Invalid, message }));
                }
                return Ok(());
            }
            Gesture::KeyDown(_) | Gesture::KeyPress(_) | Gesture::KeyUp(_) | Gesture::Typing(_) => {
                self.call(element, "turnTo", []).await?;
                return self.use_keys(gesture).await;
            }
            Gesture::Input => return self.call(element, "announce", ["input".into()]).await.map(drop),
            Gesture::Change if entry.is_none() => {
                return self.call(element, "announce", ["change".into()]).await.map(drop);
            }
            Gesture::Change => "blur",
            Gesture::Focus => "focus",
            Gesture::Submit => "submit",
        };
        self.call(element, verb, []).await.map(drop)
    }

    async fn enter(&self, control: &Handle, node: NodeId, entry: &Entry, page: &Page) -> Result<(), Error> {
        let options = match entry {
            Entry::Text(text) => {
                return match self.call(control, "selectAll", [text.as_str().into()]).await? == true {
                    true if text.is_empty() => self.press_key("Delete").await,
                    true => self.send("Input.insertText", json!({ "text": text })).await.map(drop),
                    false => Ok(()),
                };
            }
            Entry::Tick(is_wanted) if self.call(control, "isChecked", []).await? == *is_wanted => return Ok(()),
            Entry::Tick(_) => {
                return self.click(self.aim(control, node, page).await?, &Press::default(), Duration::ZERO).await;
            }
            Entry::Files(files) => return self.call(control, "attach", [files_value(files)]).await.map(drop),
            Entry::Choice(option) => std::slice::from_ref(option),
            Entry::Choices(options) => options,
        };
        let mut arguments = vec![json!({ "value": matches!(entry, Entry::Choices(_)) })];
        for &option in options {
            arguments.push(json!({ "objectId": self.resolve(page, option).await?.object }));
        }
        self.handle(control, "choose", arguments).await.map(drop)
    }

    /// The result goes to the state, since a dialog may put it off until a later turn.
    async fn evaluate(self: &Arc<Self>, source: String, this: Option<NodeId>, page: &Page) -> Result<(), Error> {
        let mut params = json!({ "awaitPromise": true, "returnByValue": true, "userGesture": true });
        let sent = match this {
            Some(node) => {
                let Handle { session, object } = self.resolve(page, node).await?;
                (params["functionDeclaration"], params["objectId"]) = (source.into(), object.into());
                self.send_to(&session, "Runtime.callFunctionOn", params)
            }
            None => {
                params["expression"] = format!("({source})()").into();
                self.send("Runtime.evaluate", params)
            }
        };
        let (tab, number) = (Arc::downgrade(self), self.change(|state| state.begin_evaluation()));
        tokio::spawn(async move {
            let result = sent.await.ok().map(|reply| match reply.get("exceptionDetails") {
                Some(details) => Err(thrown(details)),
                None => Ok(text(&reply["result"]["value"]).to_owned()),
            });
            tab.upgrade()?.change(|state| {
                (state.evaluation == number).then(|| (state.result, state.is_evaluating) = (result, false))
            })
        });
        self.until(|state| !state.is_evaluating).await;
        Ok(())
    }

    /// The session of the process that has a node, and its id there.
    pub(super) fn locate(&self, page: &Page, node: NodeId) -> Result<(String, u64), Error> {
        let state = self.state.borrow();
        let id = page.live_id(node).filter(|_| page.run() == Some(state.run)).ok_or_else(stale)?;
        let frame = state.frames.iter().find(|frame| frame.generation == id.generation).map(|frame| &frame.session);
        let session = if id.generation == 0 { &self.session } else { frame.ok_or_else(stale)? };
        Ok((session.clone(), id.node.index() as u64))
    }

    pub(super) async fn resolve(&self, page: &Page, node: NodeId) -> Result<Handle, Error> {
        let (session, id) = self.locate(page, node)?;
        self.resolve_in(session, id).await
    }

    async fn resolve_in(&self, session: String, node: u64) -> Result<Handle, Error> {
        let reply =
            self.send_to(&session, "DOM.resolveNode", json!({ "backendNodeId": node, "objectGroup": GROUP })).await;
        Ok(Handle { session, object: text(&reply.map_err(|_| stale())?["object"]["objectId"]).to_owned() })
    }

    /// The value of one of the verbs of `js/element.js`.
    pub(super) async fn call<const N: usize>(
        &self,
        element: &Handle,
        verb: &str,
        values: [Value; N],
    ) -> Result<Value, Error> {
        let mut reply = self.handle(element, verb, values.map(|value| json!({ "value": value })).into()).await?;
        match reply.get("exceptionDetails") {
            Some(details) => {
                Err(Error::bad_input("the element does not allow that", "act on another").with_detail(thrown(details)))
            }
            None => Ok(reply["result"]["value"].take()),
        }
    }

    pub(super) fn handle(&self, element: &Handle, verb: &str, mut arguments: Vec<Value>) -> Sent {
        arguments.insert(0, json!({ "value": verb }));
        let function = include_str!("../../../js/element.js");
        let params = json!({
            "functionDeclaration": function, "objectId": element.object, "arguments": arguments,
            "awaitPromise": true, "returnByValue": true, "userGesture": true,
        });
        self.send_to(&element.session, "Runtime.callFunctionOn", params)
    }
}

fn stale() -> Error {
    Error::new(Code::StaleRef, "the element has just left the page", "take a new snapshot")
}

/// They go as bytes, so that a browser on another machine gets them, and none reads our files.
fn files_value(files: &[File]) -> Value {
    files.iter().map(|File { name, mime, bytes }| json!([name, mime, BASE64_STANDARD.encode(bytes)])).collect()
}
