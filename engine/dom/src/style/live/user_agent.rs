//! The part of a browser's own sheet that scripts read back. <https://html.spec.whatwg.org/#rendering>

use std::sync::Arc;

use html5ever::local_name;
use rustc_hash::FxHashMap;

use crate::style::css::Block;
use crate::{Dom, NodeId};

/// The rules that have been needed so far, by their text.
#[derive(Default)]
pub struct UserAgent(FxHashMap<&'static str, Arc<Block>>);

impl UserAgent {
    pub fn rules_for(&mut self, dom: &Dom, element: NodeId) -> Vec<(Arc<Block>, bool)> {
        let direction = dom.has_attribute(element, &local_name!("dir")).then(|| match dom.is_right_to_left(element) {
            true => "direction: rtl",
            false => "direction: ltr",
        });
        let texts = dom.tag(element).and_then(|tag| declarations(tag)).into_iter().chain(direction);
        texts
            .map(|css| (self.0.entry(css).or_insert_with(|| Arc::new(Block::parse(css, true))).clone(), false))
            .collect()
    }
}

fn declarations(tag: &str) -> Option<&'static str> {
    Some(match tag {
        "body" => "margin: 8px",
        "p" | "dl" => "margin-block: 1em",
        "blockquote" | "figure" => "margin: 1em 40px",
        "ul" | "menu" => "margin-block: 1em; padding-left: 40px",
        "ol" => "margin-block: 1em; padding-left: 40px; list-style-type: decimal",
        "h1" => "font-size: 2em; font-weight: bold; margin-block: 0.67em",
        "h2" => "font-size: 1.5em; font-weight: bold; margin-block: 0.83em",
        "h3" => "font-size: 1.17em; font-weight: bold; margin-block: 1em",
        "h4" | "h5" | "h6" | "b" | "strong" => "font-weight: bold",
        "i" | "em" | "cite" | "dfn" | "var" | "address" => "font-style: italic",
        "u" | "ins" => "text-decoration: underline",
        "s" | "del" | "strike" => "text-decoration: line-through",
        "small" | "sub" | "sup" => "font-size: smaller",
        "code" | "kbd" | "samp" | "tt" => "font-family: monospace",
        "pre" => "font-family: monospace; white-space: pre; margin-block: 1em",
        "table" => "box-sizing: border-box; border-spacing: 2px",
        "td" => "padding: 1px; vertical-align: middle",
        "th" => "padding: 1px; vertical-align: middle; font-weight: bold; text-align: center",
        "button" => "box-sizing: border-box; font: 13.3333px Arial; padding: 1px 6px; text-align: center",
        "input" | "select" => "font: 13.3333px Arial; padding: 1px 2px",
        "textarea" => "font: 13.3333px monospace; padding: 2px; white-space: pre-wrap; overflow: auto",
        _ => return None,
    })
}
