//! Character data, in the UTF-16 units that scripts count in. <https://dom.spec.whatwg.org/#interface-characterdata>

use std::ops::Range;

use super::{Change, Data, Dom, NodeId, Point, Span, Tree};

fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

impl Dom {
    /// How many units of data the node has, or else how many children.
    pub fn length(&self, node: NodeId) -> usize {
        self.data(node).map_or_else(|| self.children(node).count(), units)
    }

    /// As much of `part` as the node's data has. Half of a surrogate pair becomes U+FFFD.
    pub fn substring(&self, node: NodeId, part: Range<usize>) -> String {
        let units = self.data(node).unwrap_or_default().encode_utf16().skip(part.start).take(part.len());
        char::decode_utf16(units).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }

    /// Replaces the data of a text node, comment or processing instruction.
    pub fn set_data(&mut self, node: NodeId, text: &str) {
        if self.is_tracking() && self.data(node).is_some() {
            self.move_points(|_, point| (point.node == node).then_some(Point { node, offset: 0 }));
        }
        self.write_data(node, text);
    }

    /// <https://dom.spec.whatwg.org/#concept-cd-replace>
    pub fn replace_data(&mut self, node: NodeId, part: Range<usize>, text: &str) {
        let Some(old) = self.data(node) else { return };
        let length = units(old);
        let (start, end, added) = (part.start.min(length), part.end.clamp(part.start.min(length), length), units(text));
        let new = match length == old.len() {
            true => [&old[..start], text, &old[end..]].concat(),
            false => [&self.substring(node, 0..start), text, &self.substring(node, end..length)].concat(),
        };
        self.write_data(node, &new);
        self.move_points(|_, point| {
            let offset = if point.offset > end { point.offset - end + start + added } else { point.offset.min(start) };
            (point.node == node).then_some(Point { node, offset })
        });
    }

    /// As [`Dom::replace_data`] at the end, where no range moves and what is there need not be copied.
    pub fn append_data(&mut self, node: NodeId, text: &str) {
        self.change_data(node, |dom, old| (!text.is_empty()).then(|| dom.extended(old, text)));
    }

    fn write_data(&mut self, node: NodeId, text: &str) {
        self.change_data(node, |dom, old| (dom.resolve(old) != text).then(|| dom.store(text)));
    }

    /// Observers hear of it even if `changed` gives nothing.
    fn change_data(&mut self, node: NodeId, changed: impl FnOnce(&mut Dom, Span) -> Option<Span>) {
        let Some(old) = self.node(node).data.span() else { return };
        if let Some(new) = changed(self, old) {
            self.set_data_span(node, new);
            self.note_content_change(node);
            self.note_sheet_change(self.parent(node).unwrap_or(node));
        }
        self.record(|| Change::Data { node, old });
    }

    /// Gives the new node, pinned, that holds what followed `offset`. <https://dom.spec.whatwg.org/#concept-text-split>
    pub fn split_text(&mut self, node: NodeId, offset: usize) -> NodeId {
        let (document, text) = (self.document_of(node), self.substring(node, offset..usize::MAX));
        let is_section = matches!(self.node(node).data, Data::Section(_));
        let rest = if is_section { self.create_cdata(document, &text) } else { self.create_text(document, &text) };
        self.pin(rest);
        if let Some(parent) = self.parent(node) {
            self.insert(parent, rest, self.next_sibling(node));
            self.move_points(|dom, point| match point.node {
                own if own == node && point.offset > offset => {
                    Some(Point { node: rest, offset: point.offset - offset })
                }
                own if own == parent && point.offset == dom.index(rest) => {
                    Some(Point { node: parent, offset: point.offset + 1 })
                }
                _ => None,
            });
        }
        self.replace_data(node, offset..usize::MAX, "");
        rest
    }

    /// Joins neighbouring text nodes under `root`, and drops empty ones.
    pub fn normalize(&mut self, root: NodeId) {
        let is_plain = |dom: &Dom, node| matches!(dom.node(node).data, Data::Text(_));
        let texts: Vec<_> = self.subtree(root).skip(1).filter(|&node| is_plain(self, node)).collect();
        for node in texts {
            let Some(parent) = self.parent(node) else { continue };
            let mut length = self.length(node);
            if length == 0 {
                self.remove(node);
                continue;
            }
            let siblings = std::iter::successors(self.next_sibling(node), |&own| self.next_sibling(own));
            let run: Vec<_> = siblings.take_while(|&own| is_plain(self, own)).collect();
            let more: String = run.iter().filter_map(|&own| self.data(own)).collect();
            if !more.is_empty() {
                self.append_data(node, &more);
            }
            for joined in run {
                self.move_points(|dom, point| match point.node {
                    own if own == joined => Some(Point { node, offset: length + point.offset }),
                    own if own == parent && point.offset == dom.index(joined) => Some(Point { node, offset: length }),
                    _ => None,
                });
                length += self.length(joined);
                self.remove(joined);
            }
        }
    }
}
