//! Screenshots and PDFs.

use std::time::Duration;

use gleaner_dom::NodeId;
use serde_json::{Value, json};

use super::events::text;
use super::{ChromeTab, Inner};
use crate::browser::Visit;
use crate::{Error, Tab};

/// Chrome draws nothing larger in one piece.
const LONGEST_SIDE: f64 = 16_384.0;
const DRAWING_TIME: Duration = Duration::from_secs(25);

/// What to take a picture of.
pub struct Shot {
    /// An element of the tab's last Page, in place of the viewport.
    pub element: Option<NodeId>,
    /// Whether to take all of the page, beyond the viewport.
    pub is_whole: bool,
    /// Whether a pixel of the picture is one of the screen, and not of CSS.
    pub has_device_pixels: bool,
    /// The file's type.
    pub image_type: ImageType,
}

/// The types of picture that Chrome can write.
#[derive(Clone, Copy)]
#[expect(missing_docs)]
pub enum ImageType {
    Png,
    Jpeg,
    Webp,
}

impl ImageType {
    /// Its name in a media type.
    pub fn name(self) -> &'static str {
        ["png", "jpeg", "webp"][self as usize]
    }
}

impl ChromeTab {
    /// The picture, in Base64.
    pub(crate) async fn screenshot(&self, shot: Shot, visit: &Visit<'_>) -> Result<String, Error> {
        self.bring_to_front();
        let take = async {
            let (clip, is_beyond) = self.0.clip(&shot, self).await?;
            self.0
                .send(
                    "Page.captureScreenshot",
                    json!({ "format": shot.image_type.name(), "clip": clip, "captureBeyondViewport": is_beyond }),
                )
                .await
        };
        self.data_of(take, visit).await
    }

    /// The page as it would be printed, in Base64.
    pub(crate) async fn pdf(&self, visit: &Visit<'_>) -> Result<String, Error> {
        self.data_of(self.0.send("Page.printToPDF", json!({ "printBackground": true })).into_future(), visit).await
    }

    async fn data_of(
        &self,
        work: impl Future<Output = Result<Value, Error>>,
        visit: &Visit<'_>,
    ) -> Result<String, Error> {
        let reply = self.0.bounded(visit, DRAWING_TIME, work).await?;
        Tab::chrome(self.clone()).check_dialog()?;
        Ok(text(&reply.unwrap_or_default()["data"]).to_owned())
    }
}

impl Inner {
    /// The rectangle in the document, and whether any of it lies beyond the viewport.
    async fn clip(&self, shot: &Shot, tab: &ChromeTab) -> Result<(Value, bool), Error> {
        let number = |value: &Value| value.as_f64().unwrap_or(0.0);
        let mut of_element = None;
        if let Some(node) = shot.element {
            let page = tab.page();
            let (session, id) = self.locate(&page, node)?;
            self.send_to(&session, "DOM.scrollIntoViewIfNeeded", json!({ "backendNodeId": id }));
            let reply = self.send_to(&session, "DOM.getBoxModel", json!({ "backendNodeId": id })).await?;
            let corner = self.frame_corner(&page, node, false).await?;
            of_element = Some([0, 1].map(|axis| {
                let along = [0, 2, 4, 6].map(|point| number(&reply["model"]["border"][point + axis]));
                let (least, most) =
                    (along.into_iter().fold(f64::MAX, f64::min), along.into_iter().fold(f64::MIN, f64::max));
                (corner[axis] + least, most - least)
            }));
        }
        let ratio = self.send("Runtime.evaluate", json!({ "expression": "devicePixelRatio" }));
        let metrics = self.send("Page.getLayoutMetrics", json!({})).await?;
        let (view, whole) = (&metrics["cssVisualViewport"], &metrics["cssContentSize"]);
        let shown = [("pageX", "clientWidth"), ("pageY", "clientHeight")]
            .map(|(start, length)| (number(&view[start]), number(&view[length])));
        let wanted = match of_element {
            Some(sides) => [0, 1].map(|axis| (shown[axis].0 + sides[axis].0, sides[axis].1)),
            None if shot.is_whole => ["width", "height"].map(|length| (0.0, number(&whole[length]))),
            None => shown,
        };
        let is_beyond = shown
            .iter()
            .zip(wanted)
            .any(|(shown, wanted)| wanted.0 < shown.0 || wanted.0 + wanted.1 > shown.0 + shown.1);
        let scale =
            if shot.has_device_pixels { 1.0 } else { 1.0 / number(&ratio.await?["result"]["value"]).clamp(0.25, 8.0) };
        let [(x, width), (y, height)] = wanted.map(|(start, length)| (start, length.clamp(1.0, LONGEST_SIDE)));
        Ok((json!({ "x": x, "y": y, "width": width, "height": height, "scale": scale }), is_beyond))
    }
}
