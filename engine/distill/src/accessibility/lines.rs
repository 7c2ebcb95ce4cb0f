//! An outline as lines such as `- button "Save" [ref=e7]`.

use std::fmt::Write;

use gleaner_dom::NodeId;
use gleaner_dom::local_name;
use url::Position;

use super::Refs;
use super::outline::{Item, Outline};
use super::roles::Kind;
use crate::inspect::clip;

/// The shorter modes list this many of a control's options.
const MOST_OPTIONS: usize = 25;
const LONGEST_ADDRESS: usize = 200;
/// Deeper lines are indented no further, so that a line costs the same at any depth.
const MOST_INDENTS: usize = 32;

/// How much of the tree is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Landmarks, headings, controls, and what the page announces.
    #[default]
    Interactive,
    /// Everything.
    Full,
    /// A flat list of the controls.
    Minimal,
}

/// How an outline is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    /// Which items get a line.
    pub mode: Mode,
    /// How many levels do.
    pub depth: Option<usize>,
    /// Whether each line has its element's box, where that is known.
    pub boxes: bool,
}

impl Outline<'_> {
    /// One line an item. Elements that have no ref yet are given one.
    pub fn lines(&self, layout: Layout, refs: &mut Refs) -> String {
        let (mut text, mut options) = (String::new(), 0);
        // The written items around the current one.
        let mut around: Vec<&Item> = Vec::new();
        for (place, item) in self.items.iter().enumerate() {
            around.truncate(around.partition_point(|above| above.depth < item.depth));
            let is_news = around.last().is_some_and(|above| above.kind == Kind::Live || above.role.ends_with("dialog"));
            let is_wanted = match (layout.mode, item.kind) {
                (Mode::Full, _) => true,
                (Mode::Minimal, kind) => kind == Kind::Control && !self.is_in_drop_down(item),
                (Mode::Interactive, Kind::Structure | Kind::Plain) => is_news && item.value.is_some(),
                (Mode::Interactive, _) => true,
            };
            let level = if layout.mode == Mode::Minimal { 0 } else { around.len() };
            if !is_wanted || layout.depth.is_some_and(|depth| level >= depth) {
                continue;
            }
            let indent = "  ".repeat(level.min(MOST_INDENTS));
            options = if item.role == "option" && layout.mode != Mode::Full { options + 1 } else { 0 };
            if options == MOST_OPTIONS + 1 {
                let rest = self.items[place..].iter().take_while(|item| item.role == "option").count();
                let _ = writeln!(text, "{indent}- … {rest} more options");
            }
            if options <= MOST_OPTIONS {
                text.push_str(&indent);
                self.write(item, layout, refs, &mut text);
                around.push(item);
            }
        }
        text.pop();
        text
    }

    fn write(&self, item: &Item, layout: Layout, refs: &mut Refs, text: &mut String) {
        let page = self.page;
        text.extend(["- ", if item.node.is_some() { item.role } else { "text" }]);
        if !item.name.is_empty() {
            let _ = write!(text, " {}", serde_json::Value::from(item.name.as_str()));
        }
        text.push_str(&item.states);
        // The options of a drop-down are chosen by their names.
        let number = item.node.filter(|_| !self.is_in_drop_down(item)).and_then(|node| refs.number(page, node));
        if let Some(number) = number {
            let _ = write!(text, " [ref=e{number}]");
        }
        let bounds =
            item.node.filter(|_| layout.boxes).and_then(|node| *page.render.as_ref()?.boxes.get(node.index())?);
        if let Some([x, y, width, height]) = bounds {
            let _ = write!(text, " [box={x},{y},{width},{height}]");
        }
        if let Some(url) =
            item.node.filter(|_| layout.mode == Mode::Full).and_then(|node| self.address(node, item.role))
        {
            let _ = write!(text, " [url={url}]");
        }
        let is_secret = item.node.is_some_and(|node| refs.is_secret(page, node));
        match &item.value {
            Some(_) if is_secret => text.push_str(": ***"),
            Some(value) => text.extend([": ", value]),
            None => {}
        }
        text.push('\n');
    }

    fn is_in_drop_down(&self, item: &Item) -> bool {
        let dom = self.page.dom();
        let select = item.node.filter(|_| item.role == "option").and_then(|option| dom.select_of(option));
        select.is_some_and(|select| !dom.has_attribute(select, &local_name!("multiple")))
    }

    /// Where a link leads, or what a frame that is not loaded would show. The page's own origin goes without saying.
    fn address(&self, element: NodeId, role: &str) -> Option<String> {
        let (page, dom) = (self.page, self.page.dom());
        let written = match role {
            "link" => dom.attribute(element, &local_name!("href"))?,
            "iframe" if dom.shadow_root(element).is_none() => dom.attribute(element, &local_name!("src"))?,
            _ => return None,
        };
        let url = page.base_url().join(written.get(..4 * LONGEST_ADDRESS).unwrap_or(written)).ok()?;
        match url.scheme() {
            "http" | "https" if url.origin() == page.source.url.origin() => {
                Some(clip(&url[Position::BeforePath..], LONGEST_ADDRESS))
            }
            "http" | "https" => {
                Some(clip(&format!("{}://{}", url.scheme(), &url[Position::BeforeHost..]), LONGEST_ADDRESS))
            }
            "mailto" | "tel" => Some(clip(url.as_str(), LONGEST_ADDRESS)),
            _ => None,
        }
    }
}
