//! The pointer, the keys and dialogs.

use std::collections::BTreeMap;

use gleaner_actors::{Action, Answer, Button, Cargo, Entry, Errand, Error, Function, Gesture, Press};
use gleaner_dom::{Dom, NodeId, Page};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::target::{MaybeTarget, Need, Target, check};
use super::{Driver, Step};
use crate::reply::Reply;
use crate::tools::interact::aim::{inner_control, under_pointer};
use crate::tools::interact::keys;

const SCROLL_PIXELS: f64 = 400.0;

impl Driver<'_> {
    pub async fn act(&mut self, target: NodeId, entry: Option<Entry>, gesture: Gesture) -> Result<(), Error> {
        self.run(Errand::Act(Action { target, entry, gesture })).await
    }

    async fn act_and_tell(&mut self, target: NodeId, gesture: Gesture) -> Result<Reply, Error> {
        self.act(target, None, gesture).await?;
        self.tell().await
    }
}

/// Where a pointer lands that is aimed at an element.
pub fn landing(page: &Page, element: NodeId) -> NodeId {
    inner_control(page, element).unwrap_or_else(|| under_pointer(page, element))
}

/// Clicks an element, and says what changed.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Click {
    #[serde(flatten)]
    target: Target,
    double_click: Option<bool>,
    button: Option<MouseButton>,
    modifiers: Option<Vec<Modifier>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MouseButton {
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
enum Modifier {
    Alt,
    Control,
    ControlOrMeta,
    Meta,
    Shift,
}

impl MouseButton {
    pub fn or_left(button: Option<MouseButton>) -> Button {
        button.map_or(Button::Left, |button| [Button::Left, Button::Right, Button::Middle][button as usize])
    }
}

impl Step for Click {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (page, element) = driver.find(&self.target.target, Need::Usable).await?;
        if let Some(select) = page.dom().select_of(element) {
            let adds = self.modifiers.into_iter().flatten().any(|key| !matches!(key, Modifier::Alt));
            let entry = if adds { Entry::Choice(element) } else { Entry::Choices(vec![element]) };
            driver.act(select, Some(entry), Gesture::Input).await?;
            return driver.tell().await;
        }
        let either = if cfg!(target_os = "macos") { "Meta" } else { "Control" };
        let name = |modifier: Modifier| ["Alt", "Control", either, "Meta", "Shift"][modifier as usize].to_owned();
        let modifiers = self.modifiers.into_iter().flatten().take(8).map(name).collect();
        let press = Press {
            button: MouseButton::or_left(self.button),
            count: 1 + u8::from(self.double_click == Some(true)),
            modifiers,
        };
        let target = landing(&page, element);
        check(&page, target, Need::Usable)?;
        driver.act_and_tell(target, Gesture::Press(press)).await
    }
}

/// Moves the pointer onto an element.
#[derive(Deserialize, JsonSchema)]
pub struct Hover {
    #[serde(flatten)]
    target: Target,
}

impl Step for Hover {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (page, element) = driver.find(&self.target.target, Need::Shown).await?;
        driver.act_and_tell(landing(&page, element), Gesture::Hover).await
    }
}

/// Presses a key where the focus is.
#[derive(Deserialize, JsonSchema)]
pub struct PressKey {
    /// Such as Enter, a, Control+a
    #[schemars(length(min = 1))]
    key: String,
}

impl Step for PressKey {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let chord = keys::chord(&self.key)?;
        driver.look().await?;
        driver.act_and_tell(Dom::DOCUMENT, Gesture::KeyPress(chord)).await
    }
}

/// Drags one element onto another.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "clients show the descriptions to the person who approves the call")]
pub struct Drag {
    start_element: Option<String>,
    #[schemars(length(min = 1))]
    start_target: String,
    end_element: Option<String>,
    #[schemars(length(min = 1))]
    end_target: String,
}

impl Step for Drag {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (page, start) = driver.find(&self.start_target, Need::Usable).await?;
        let (_, end) = driver.find(&self.end_target, Need::Shown).await?;
        driver.act_and_tell(under_pointer(&page, start), Gesture::DragTo(end)).await
    }
}

/// Drops files or data on an element, as from outside the page.
#[derive(Deserialize, JsonSchema)]
pub struct Drop {
    #[serde(flatten)]
    target: Target,
    paths: Option<Vec<String>>,
    /// MIME type: text
    data: Option<BTreeMap<String, String>>,
}

impl Step for Drop {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let cargo = Cargo { files: driver.uploads(self.paths).await?, data: self.data.into_iter().flatten().collect() };
        if cargo.files.is_empty() && cargo.data.is_empty() {
            return Err(Error::bad_input("there is nothing to drop", "pass paths or data"));
        }
        let (_, element) = driver.find(&self.target.target, Need::Shown).await?;
        driver.act_and_tell(element, Gesture::Drop(cargo)).await
    }
}

/// Answers the alert, confirm or prompt that is open.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HandleDialog {
    accept: bool,
    prompt_text: Option<String>,
}

impl Step for HandleDialog {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        if driver.session.dialog().is_none() {
            // One may be due on a timer.
            driver.catch_up().await?;
            driver.session.dialog().ok_or_else(|| Error::bad_input("no dialog is open", "first do what opens it"))?;
        }
        driver.run(Errand::Answer(Answer { accepts: self.accept, text: self.prompt_text })).await?;
        driver.tell().await
    }
}

/// Scrolls the page or what holds a target, which loads more of an endless list.
#[derive(Deserialize, JsonSchema)]
pub struct Scroll {
    #[serde(flatten)]
    target: MaybeTarget,
    /// Default down; with a target, into view
    direction: Option<Direction>,
    /// Pixels (400)
    #[schemars(range(min = 1, max = 10_000_000))]
    amount: Option<f64>,
    /// A position, in place of a direction
    #[schemars(range(min = 0, max = 10_000_000))]
    x: Option<f64>,
    #[schemars(range(min = 0, max = 10_000_000))]
    y: Option<f64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// What `scroll.js` gives.
#[derive(Deserialize)]
struct Position {
    x: i64,
    y: i64,
    room: i64,
}

impl Step for Scroll {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (page, element) = driver.find_any(self.target.target.as_deref(), Need::Shown).await?;
        let (has_place, amount) = (self.x.or(self.y).is_some(), self.amount.unwrap_or(SCROLL_PIXELS));
        let [across, down] = [[0.0, -amount], [0.0, amount], [-amount, 0.0], [amount, 0.0]]
            [self.direction.unwrap_or(Direction::Down) as usize];
        let is_across = if has_place { self.y.is_none() } else { across != 0.0 };
        let order = match () {
            () if has_place => json!({ "to": [self.x, self.y], "isAcross": is_across }),
            () if element.is_some() && self.direction.is_none() && self.amount.is_none() => {
                json!({ "isAcross": false })
            }
            () => json!({ "by": [across, down], "isAcross": is_across }),
        };
        let mut position = driver.evaluate(Function::scroll(order), element).await?;
        // What has been loaded meanwhile has moved the end.
        let now = driver.session.tab()?.page();
        let still = element.map_or(Some(None), |element| now.successor(&page, element).map(Some));
        if let Some(element) = still.filter(|_| position.is_some() && driver.session.dialog().is_none()) {
            position =
                driver.evaluate(Function::scroll(json!({ "by": [0, 0], "isAcross": is_across })), element).await?;
        }
        let mut reply = driver.tell().await?;
        if let Some(Position { x, y, room }) = position.and_then(|json| serde_json::from_str(&json).ok()) {
            let along = if is_across { x } else { y };
            let is_at_end = if !has_place && across + down < 0.0 { along <= 0 } else { along >= room - 1 };
            reply.fields.extend([("x".into(), x.into()), ("y".into(), y.into()), ("at_end".into(), is_at_end.into())]);
        }
        Ok(reply)
    }
}
