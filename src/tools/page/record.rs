//! One JSON object that is filled within a budget, and says how to get what did not fit.

use gleaner_distill::inspect::clip;
use gleaner_distill::tokens;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::reply::Reply;

/// What an item that is too large by itself is cut down to, at the least.
const LEAST_BYTES: usize = 400;

/// A reply in the making.
pub struct Record {
    fields: Map<String, Value>,
    /// The server's own words.
    pub notes: Vec<String>,
    tokens_left: usize,
    has_items: bool,
}

impl Record {
    pub fn new(max_tokens: usize) -> Record {
        Record { fields: Map::new(), notes: Vec::new(), tokens_left: max_tokens, has_items: false }
    }

    /// Adds a field whose size has a bound of its own.
    pub fn set(&mut self, name: &str, value: impl Serialize) {
        self.fields.insert(name.to_owned(), json(value));
    }

    /// Adds each member of a struct.
    pub fn merge(&mut self, members: impl Serialize) {
        if let Value::Object(members) = json(members) {
            self.fields.extend(members);
        }
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// The item as JSON, if there is room for it. There is always room for the first, though perhaps not for all of it,
    /// so that every reply gets further than the last.
    pub fn fit(&mut self, item: impl Serialize) -> Option<Value> {
        let mut item = json(item);
        let cost = tokens::estimate(&item.to_string()) + 1;
        if cost > self.tokens_left && std::mem::replace(&mut self.has_items, true) {
            self.tokens_left = 0;
            return None;
        }
        let mut room = LEAST_BYTES.max(2 * self.tokens_left);
        if cost > self.tokens_left && prune(&mut item, room / 4, &mut room) {
            self.note("One item is too large for a reply, so it is shortened. For all of it, use read.");
        }
        (self.tokens_left, self.has_items) = (self.tokens_left.saturating_sub(cost), true);
        Some(item)
    }

    /// Adds `count`, `total`, `truncated` and the list `name`. `items` are those of `total` from `offset` on.
    pub fn list(&mut self, name: &str, total: usize, offset: usize, items: impl IntoIterator<Item = impl Serialize>) {
        let items: Vec<Value> = items.into_iter().map_while(|item| self.fit(item)).collect();
        self.set("count", items.len());
        self.set("total", total);
        self.cut_at(offset.saturating_add(items.len()), total);
        self.fields.insert(name.to_owned(), items.into());
    }

    /// Says whether anything follows the first `next` of `total` items, and how to get it.
    pub fn cut_at(&mut self, next: usize, total: usize) {
        self.set("truncated", next < total);
        if next < total {
            self.set("next_offset", next);
            self.note(format!("{} more of {total}: call again with offset {next}.", total - next));
        } else if next > total {
            self.note(format!("offset is past the end: there are {total}."));
        }
    }

    pub fn into_reply(self) -> Reply {
        Reply { notes: self.notes, ..Reply::of_record(self.fields) }
    }
}

fn json(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("records have only strings as keys")
}

/// Drops what comes after `room` bytes, clips strings at `longest`, and says whether anything is lost. It recurses no
/// deeper than `serde_json` parses.
fn prune(value: &mut Value, longest: usize, room: &mut usize) -> bool {
    let mut is_cut = false;
    let mut keeps = |key_bytes: usize, member: &mut Value, room: &mut usize| {
        let left = room.checked_sub(key_bytes + 4);
        *room = left.unwrap_or(0);
        is_cut |= left.is_none() || prune(member, longest, room);
        left.is_some()
    };
    match value {
        Value::Array(items) => items.retain_mut(|item| keeps(0, item, room)),
        Value::Object(members) => members.retain(|key, member| keeps(key.len(), member, room)),
        Value::String(text) => {
            if text.len() > longest {
                *text = clip(text, text[..text.floor_char_boundary(longest)].chars().count());
                is_cut = true;
            }
            *room = room.saturating_sub(text.len());
        }
        scalar => *room = room.saturating_sub(scalar.to_string().len()),
    }
    is_cut
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn any_value(random: &mut fastrand::Rng, depth: usize) -> Value {
        match random.usize(..if depth == 0 { 2 } else { 4 }) {
            0 => random.u32(..).into(),
            1 => random.choice(["pear ", "梨", "\"", "é"]).unwrap().repeat(1 << random.usize(..10)).into(),
            2 => (0..random.usize(..8)).map(|_| any_value(random, depth - 1)).collect(),
            _ => (0..random.usize(..8)).map(|it| (format!("key{it}"), any_value(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn following_next_offset_gives_each_item_once_in_bounded_replies() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..40 {
            let items: Vec<Value> = (0..20).map(|id| json!({ "id": id, "value": any_value(&mut random, 3) })).collect();
            let (budget, mut seen, mut offset) = (random.usize(1..2000), Vec::new(), Some(0));
            while let Some(first) = offset {
                let mut record = Record::new(budget);
                record.list("items", items.len(), first, &items[first..]);
                assert!(tokens::estimate(&record.fields["items"].to_string()) <= 3 * budget.max(LEAST_BYTES));
                seen.extend(record.fields["items"].as_array().unwrap().iter().map(|item| item["id"].as_u64().unwrap()));
                offset = record.fields.get("next_offset").map(|next| next.as_u64().unwrap() as usize);
            }
            assert_eq!(seen, Vec::from_iter(0..20));
        }
    }
}
