//! The later turns of a page that stays live.

use std::time::Duration;

use gleaner_dom::NodeId;
use gleaner_dom::style::Viewport;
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
    /// Whether someone is there to hear [`Appeals`](crate::Appeals). If not, dialogs are dismissed.
    pub is_driven: bool,
    /// See [`Load::is_offline`](crate::Load::is_offline).
    pub is_offline: bool,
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
    /// To call a function, with an element as `this` if one is given, and to settle. It promises a string.
    Evaluate(String, Option<NodeId>),
    /// To go on from its dialog.
    Answer(Answer),
    /// To hear what was picked in its file chooser. With no files, that was cancelled.
    Pick(Vec<File>),
    /// To be shown in a window of another size.
    Resize(Viewport),
}

/// What a person makes of a dialog.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// OK, or else Cancel.
    pub accepts: bool,
    /// What is typed into a prompt, in place of its default.
    pub text: Option<String>,
}

/// What a person does to a page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    /// An element of the page's last snapshot. The document stands for whichever has the focus.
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
    /// These of its options, and no others.
    Choices(Vec<NodeId>),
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
    /// Any click but a plain one.
    Press(Press),
    /// A key is pressed for each character.
    Typing(String),
    DragTo(NodeId),
    /// Something is dragged in from outside the page.
    Drop(Cargo),
}

/// How the mouse is clicked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Press {
    /// With which button.
    pub button: Button,
    /// How often.
    pub count: u8,
    /// The keys that are held, such as `Shift`.
    pub modifiers: Vec<String>,
}

/// In the order of `MouseEvent.button`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Button {
    Left,
    Middle,
    Right,
}

/// What is dropped on an element.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cargo {
    /// Files.
    pub files: Vec<File>,
    /// Texts, each after its type.
    pub data: Vec<(String, String)>,
}

impl Default for Press {
    fn default() -> Press {
        Press { button: Button::Left, count: 1, modifiers: Vec::new() }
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

/// The three dialogs, and the complaint that keeps an invalid form from being sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum PromptKind {
    Alert,
    Confirm,
    Prompt,
    Invalid,
}
