//! The later turns of a page that stays live.

use std::time::Duration;

use gleaner_dom::NodeId;
use gleaner_dom::submission::File;
use serde::{Deserialize, Serialize};

use crate::{StorageArea, Wait};

/// Lets a paused page run again, with new budgets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resume {
    /// What for.
    pub errand: Errand,
    /// The origin's storage, if it has changed behind the page's back.
    pub storage: Option<StorageArea>,
    /// Real time, from when this arrives.
    pub time: Duration,
}

/// What a page is resumed for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Errand {
    /// To run the timers that fell due and take the replies that came during the pause.
    CatchUp {
        /// Whether the server can do without a snapshot if nothing has happened.
        has_page: bool,
    },
    /// To run until something appears.
    Wait(Wait),
    /// To be acted on, and to settle.
    Act(Action),
}

/// What a person does to a page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    /// An element of the page's last snapshot.
    pub target: NodeId,
    /// What is put into it first.
    pub entry: Option<Entry>,
    /// What is done to it then.
    pub gesture: Gesture,
}

/// What is put into a control.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Entry {
    /// This text, in place of what it holds.
    Text(String),
    /// This one of its options.
    Choice(NodeId),
    /// A tick, or none.
    Tick(bool),
    /// These files, in place of those that it holds.
    Files(Vec<File>),
}

/// What is done to an element. Keys are named as in `KeyboardEvent.key`, after any modifiers: `Control+a`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Gesture {
    Click,
    Hover,
    Focus,
    Input,
    Change,
    KeyDown(String),
    KeyUp(String),
    KeyPress(String),
    Submit,
}

impl Gesture {
    /// The name of its event, and its key if it has one.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Gesture::Click => ("click", ""),
            Gesture::Hover => ("hover", ""),
            Gesture::Focus => ("focus", ""),
            Gesture::Input => ("input", ""),
            Gesture::Change => ("change", ""),
            Gesture::KeyDown(key) => ("keydown", key),
            Gesture::KeyUp(key) => ("keyup", key),
            Gesture::KeyPress(key) => ("keypress", key),
            Gesture::Submit => ("submit", ""),
        }
    }
}

/// Something that a browser would have put before a person.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prompt {
    /// What sort of thing.
    pub kind: PromptKind,
    /// What it said.
    pub message: String,
}

/// The three dialogs, which are dismissed, and the complaint that keeps an invalid form from being sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum PromptKind {
    Alert,
    Confirm,
    Prompt,
    Invalid,
}
