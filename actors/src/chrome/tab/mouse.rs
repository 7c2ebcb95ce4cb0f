//! The mouse. Points are in CSS pixels of the tab's viewport.

use std::time::Duration;

use gleaner_dom::{NodeId, Page, Tree};
use gleaner_wire::{Button, Press};
use serde_json::json;

use super::errand::Handle;
use super::events::text;
use super::{Inner, keys};
use crate::Error;
use crate::chrome::connection::Sent;

/// Pages take a move for a drag only after a few.
const DRAG_STEPS: u8 = 4;

type Point = [f64; 2];

/// What the mouse does at given coordinates.
#[derive(Clone)]
pub enum Mouse {
    /// It goes there.
    Move(Point),
    /// It goes there and clicks, holding the button for this long.
    Click(Point, Press, Duration),
    /// It drags from the one to the other.
    Drag(Point, Point),
    /// Its wheel is turned by this much, where it is.
    Wheel(Point),
}

impl Mouse {
    pub(super) fn duration(&self) -> Duration {
        if let Mouse::Click(_, press, hold) = self { *hold * press.count.into() } else { Duration::ZERO }
    }
}

impl Inner {
    pub(super) async fn point(&self, mouse: Mouse) -> Result<(), Error> {
        match mouse {
            Mouse::Move(point) => self.move_to(point, None).await.map(drop),
            Mouse::Click(point, press, hold) => self.click(point, &press, hold).await,
            Mouse::Drag(start, end) => self.drag(start, async { Ok(end) }).await,
            Mouse::Wheel([across, down]) => {
                let [x, y] = self.state.borrow().pointer;
                let event = json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": across, "deltaY": down });
                self.send("Input.dispatchMouseEvent", event).await.map(drop)
            }
        }
    }

    /// Brings an element into view, and finds a point at which a click reaches it.
    pub(super) async fn aim(&self, element: &Handle, node: NodeId, page: &Page) -> Result<Point, Error> {
        self.send_to(&element.session, "DOM.scrollIntoViewIfNeeded", json!({ "objectId": element.object }));
        let found = self.call(element, "aim", []).await?;
        let Some((x, y)) = found["x"].as_f64().zip(found["y"].as_f64()) else {
            return Err(match text(&found["cover"]) {
                "" => {
                    Error::bad_input("the element has no place on the screen", "act on what shows it, or on its label")
                }
                cover => Error::bad_input("another element covers the target", "close or answer that one first")
                    .with_detail(cover),
            });
        };
        let [left, top] = self.frame_corner(page, node, true).await?;
        Ok([left + x, top + y])
    }

    /// Where the viewport that a node is in begins: that of its own frame, or else that of its process.
    pub(super) async fn frame_corner(&self, page: &Page, node: NodeId, of_own_frame: bool) -> Result<Point, Error> {
        let (mut corner, mut measured_in) =
            ([0.0; 2], if of_own_frame { None } else { Some(self.locate(page, node)?.0) });
        let frames: Vec<_> = page.ancestors(node).filter(|&above| page.dom().is_frame(above)).collect();
        for frame in frames {
            // A process measures all its nodes from one corner, whatever frame they are in.
            let (session, id) = self.locate(page, frame)?;
            if measured_in.replace(session.clone()).is_none_or(|inner| inner != session) {
                let reply = self.send_to(&session, "DOM.getBoxModel", json!({ "backendNodeId": id })).await?;
                corner = [0, 1].map(|axis| corner[axis] + reply["model"]["content"][axis].as_f64().unwrap_or(0.0));
            }
        }
        Ok(corner)
    }

    pub(super) fn move_to(&self, point: Point, held: Option<&Press>) -> Sent {
        self.mouse_event("mouseMoved", point, held, 0)
    }

    pub(super) async fn click(&self, point: Point, press: &Press, hold: Duration) -> Result<(), Error> {
        self.move_to(point, None);
        for count in 1..=press.count {
            let pressed = self.mouse_event("mousePressed", point, Some(press), count);
            if !hold.is_zero() {
                pressed.await?;
                tokio::time::sleep(hold).await;
            }
            self.mouse_event("mouseReleased", point, Some(press), count).await?;
        }
        Ok(())
    }

    /// The `end` is found only once the drag has begun, since that may scroll.
    pub(super) async fn drag(
        &self,
        start: Point,
        end: impl Future<Output = Result<Point, Error>>,
    ) -> Result<(), Error> {
        let press = Press::default();
        self.change(|state| state.dragged = None);
        self.send("Input.setInterceptDrags", json!({ "enabled": true })).await?;
        self.move_to(start, None);
        self.mouse_event("mousePressed", start, Some(&press), 1).await?;
        let mut point = start.map(|along| along + 6.0);
        self.move_to(point, Some(&press)).await?;
        let end = end.await;
        for step in (1..=DRAG_STEPS).filter(|_| end.is_ok() && self.state.borrow().dragged.is_none()) {
            let (end, share) = (*end.as_ref().unwrap_or(&start), f64::from(step) / f64::from(DRAG_STEPS));
            point = [0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * share);
            self.move_to(point, Some(&press)).await?;
        }
        match (self.change(|state| state.dragged.take()), &end) {
            (Some(data), &Ok([x, y])) => {
                for kind in ["dragEnter", "dragOver", "drop"] {
                    self.send("Input.dispatchDragEvent", json!({ "type": kind, "x": x, "y": y, "data": data })).await?;
                }
            }
            (Some(_), Err(_)) => _ = self.send("Input.cancelDragging", json!({})).await,
            (None, _) => _ = self.mouse_event("mouseReleased", point, Some(&press), 1).await?,
        }
        self.send("Input.setInterceptDrags", json!({ "enabled": false })).await?;
        end.map(drop)
    }

    fn mouse_event(&self, kind: &str, [x, y]: Point, press: Option<&Press>, count: u8) -> Sent {
        self.change(|state| state.pointer = [x, y]);
        let mut event = json!({ "type": kind, "x": x, "y": y, "clickCount": count });
        if let Some(Press { button, modifiers, .. }) = press {
            let bit = match button {
                _ if kind == "mouseReleased" => 0,
                Button::Left => 1,
                Button::Right => 2,
                Button::Middle => 4,
            };
            (event["button"], event["buttons"], event["modifiers"]) =
                (json!(button), bit.into(), keys::bits(modifiers).into());
        }
        self.send("Input.dispatchMouseEvent", event)
    }
}
