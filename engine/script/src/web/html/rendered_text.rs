//! The text that a tree shows, as `innerText` gives it.

use std::ops::ControlFlow;

use gleaner_dom::{Edge, NodeId, Tree, local_name};

use crate::realm::Realm;
use crate::web::cssom;

/// Hidden elements are left out, blocks stand on lines of their own, and spaces collapse outside `<pre>`.
pub fn rendered_text(realm: &Realm, tree: &impl Tree, root: NodeId) -> String {
    rendered_text_until(realm, tree, root, |_| false)
}

/// The same, or as much of its start as `is_enough`, which is asked each time that the text has doubled.
pub fn rendered_text_until(realm: &Realm, tree: &impl Tree, root: NodeId, is_enough: impl Fn(&str) -> bool) -> String {
    let (dom, mut writer) = (realm.dom(), Writer::default());
    let (mut preformatted, mut asked_at) = (0, 0);
    let _ = cssom::live(realm).walk_displayed(&dom, tree, root, |edge, display| {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        match (edge, dom.text(node), display) {
            (Edge::Open(_), Some(text), _) if preformatted > 0 => writer.push(text),
            (Edge::Open(_), Some(text), _) => writer.push_collapsed(text),
            (Edge::Open(_), ..) if dom.is(node, &local_name!("br")) => {
                writer.gap = Gap::None;
                writer.push("\n");
            }
            (_, _, Some(display)) => {
                writer.gap = writer.gap.max(match display {
                    _ if dom.is(node, &local_name!("p")) => Gap::Paragraph,
                    "table-cell" => Gap::Cell,
                    _ if display.starts_with("inline") || matches!(display, "contents" | "ruby") => Gap::None,
                    _ => Gap::Line,
                });
                if dom.is(node, &local_name!("pre")) {
                    preformatted += if edge == Edge::Open(node) { 1 } else { -1 };
                }
            }
            _ => {}
        }
        if writer.text.len() > 2 * asked_at {
            asked_at = writer.text.len();
            if is_enough(&writer.text) {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    });
    writer.text
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

#[derive(Default)]
struct Writer {
    text: String,
    /// Written only if more text follows.
    gap: Gap,
}

impl Writer {
    fn push(&mut self, text: &str) {
        self.text.push_str(match std::mem::take(&mut self.gap) {
            _ if self.text.is_empty() => "",
            Gap::Space if !self.text.ends_with('\n') => " ",
            Gap::None | Gap::Space => "",
            Gap::Cell => "\t",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
        });
        self.text.push_str(text);
    }

    fn push_collapsed(&mut self, text: &str) {
        for (number, word) in text.split(|own: char| own.is_ascii_whitespace()).enumerate() {
            if number > 0 {
                self.gap = self.gap.max(Gap::Space);
            }
            if !word.is_empty() {
                self.push(word);
            }
        }
    }
}
