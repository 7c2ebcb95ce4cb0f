//! Images, drawings, players and frames. They are named, never embedded.

use gleaner_dom::{LocalName, NodeId, Tree, local_name};

use super::{Step, Writer};
use crate::Mode;
use crate::output::Gap;

const LONGEST_DESCRIPTION: usize = 1000;

impl<'a> Writer<'a> {
    pub(super) fn image(&mut self, node: NodeId) -> Step {
        let view = self.view;
        let description = view.dom.attribute(node, &local_name!("alt")).unwrap_or_else(|| self.name_of(node)).trim();
        let is_pixel = [local_name!("width"), local_name!("height")]
            .into_iter()
            .any(|side| matches!(view.attribute(node, side), "0" | "1"));
        if is_pixel || !view.shows(node) {
            return Step::Skip;
        }
        if is_emoji(description) {
            self.out.text(description);
        } else if !view.options.safe
            && self.names_media()
            && let Some(target) = self.targets.resolve(view.attribute(node, local_name!("src")))
        {
            self.out.live_image(description, &target);
        } else if let Some(address) = self.address_of_image(node) {
            self.describe("image", description);
            self.out.separate(Gap::Space);
            self.out.code(&address);
        } else if !description.is_empty() {
            self.describe("image", description);
        }
        Step::Skip
    }

    /// If addresses are wanted. An image that loads late keeps its own elsewhere, and a placeholder in `src`.
    fn address_of_image(&mut self, node: NodeId) -> Option<String> {
        let dom = (self.view.options.image_urls && self.names_media()).then_some(self.view.dom)?;
        let sources = ["data-src", "src"].into_iter().filter_map(|name| dom.attribute_named(node, name));
        let candidate = dom.attribute_named(node, "srcset").and_then(|set| set.split_ascii_whitespace().next());
        sources.chain(candidate.map(|it| it.trim_end_matches(','))).find_map(|it| self.targets.resolve_inert(it))
    }

    /// An element with the role of an image.
    pub(super) fn picture(&mut self, node: NodeId) -> Step {
        let name = self.name_of(node);
        let has_text = self.view.short_text(node, 0).is_none();
        if !name.is_empty() && !has_text && self.view.shows(node) {
            self.describe("image", name);
            return Step::Skip;
        }
        Step::Enter
    }

    /// An SVG element. The text that is drawn is kept, as in the labels of a chart.
    pub(super) fn drawing(&mut self, node: NodeId, name: &LocalName) -> Step {
        let view = self.view;
        match *name {
            local_name!("svg") if view.attribute(node, local_name!("role")) == "img" && view.shows(node) => {
                let title = view
                    .page
                    .children(node)
                    .find(|&child| view.dom.name(child).is_some_and(|name| name.local == local_name!("title")));
                let description =
                    title.map_or_else(|| self.name_of(node).to_owned(), |title| view.dom.child_text(title));
                if !description.trim().is_empty() {
                    self.describe("image", &description);
                }
                Step::Enter
            }
            local_name!("text") | local_name!("foreignObject") => self.boxed(Gap::Space),
            local_name!("tspan") if view.dom.has_attribute(node, &local_name!("x")) => self.boxed(Gap::Space),
            local_name!("title")
            | local_name!("desc")
            | local_name!("metadata")
            | local_name!("defs")
            | local_name!("symbol")
            | local_name!("style") => Step::Skip,
            _ => Step::Enter,
        }
    }

    /// A player or a frame, as a link to what it shows.
    pub(super) fn embedded(&mut self, node: NodeId, tag: &LocalName) -> Step {
        let view = self.view;
        let is_player = matches!(*tag, local_name!("video") | local_name!("audio"));
        let name = self.name_of(node);
        let is_worth_naming =
            is_player || !name.is_empty() || view.options.mode == Mode::Full || *tag == local_name!("frame");
        if !is_worth_naming || !self.names_media() || !view.shows(node) {
            return Step::Skip;
        }
        let address = view.glance(node).find_map(|source| view.dom.attribute(source, &local_name!("src")));
        let target = address.filter(|_| self.writes_links()).and_then(|address| self.targets.resolve(address));
        let kind = if is_player { tag } else { "frame" };
        self.out.separate(Gap::Space);
        if let Some(target) = target {
            self.out.open_link(target);
            self.out.text(&if name.is_empty() { kind.to_owned() } else { format!("{kind}: {}", shortened(name)) });
            self.out.close_span();
        } else if is_player || !name.is_empty() {
            self.describe(kind, name);
        }
        self.out.separate(Gap::Space);
        Step::Skip
    }

    fn describe(&mut self, kind: &str, description: &str) {
        if self.names_media() {
            self.out.label(kind, shortened(description));
        } else if self.is_in_wordless_cell && self.view.options.media {
            self.out.separate(Gap::Space);
            self.out.text(shortened(description));
        }
    }

    fn names_media(&self) -> bool {
        self.view.options.media && self.is_markdown()
    }

    fn name_of(&self, node: NodeId) -> &'a str {
        let names =
            [local_name!("aria-label"), local_name!("title")].map(|name| self.view.attribute(node, name).trim());
        names.into_iter().find(|name| !name.is_empty()).unwrap_or_default()
    }
}

fn shortened(description: &str) -> &str {
    &description[..description.floor_char_boundary(LONGEST_DESCRIPTION)]
}

fn is_emoji(description: &str) -> bool {
    (1..32).contains(&description.len())
        && description.chars().all(|sign| sign >= '\u{2000}' && !sign.is_alphanumeric())
}
