//! The text that a tree shows, as `innerText` gives it.

use gleaner_dom::{Edge, NodeId, Tree, local_name};

use crate::realm::Realm;
use crate::web::cssom;

/// Hidden elements are left out, blocks stand on lines of their own, and spaces collapse outside `<pre>`.
pub fn rendered_text(realm: &Realm, tree: &impl Tree, root: NodeId) -> String {
    let dom = realm.dom();
    let displays = cssom::displays(realm, tree, root);
    let mut writer = Writer::default();
    let mut preformatted = 0;
    let mut walk = tree.walk(root);
    while let Some(edge) = walk.next() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        match (edge, dom.text(node), displays.get(&node).copied()) {
            (Edge::Open(_), Some(text), _) if preformatted > 0 => writer.push(text),
            (Edge::Open(_), Some(text), _) => writer.push_collapsed(text),
            (Edge::Open(_), _, Some("none")) => walk.skip_node(),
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
    }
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
