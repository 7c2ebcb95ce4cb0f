//! The answers for several addresses in one reply.

use gleaner_actors::Error;
use gleaner_distill::safety;
use serde_json::{Map, Value};

use super::{Fence, Reply, json};
use crate::secrets::mask_addresses;

const MOST_URL_CHARS: usize = 2000;

/// Each address with its outcome, in the order in which they were asked for.
#[derive(Clone, Debug)]
pub struct Batch(Vec<(String, Result<Reply, Error>)>);

impl Batch {
    pub fn new(pages: impl Iterator<Item = (String, Result<Reply, Error>)>) -> Batch {
        Batch(pages.map(|(url, outcome)| (format!("{:.MOST_URL_CHARS$}", mask_addresses(&url)), outcome)).collect())
    }

    /// An agent may have copied an address from a page, so that is web text too.
    pub(super) fn make_safe(&mut self) {
        for (url, outcome) in &mut self.0 {
            *url = safety::clean(url);
            match outcome {
                Ok(reply) => reply.make_safe(),
                Err(error) => {
                    *error = error.detail().map(safety::clean).into_iter().fold(error.clone(), Error::with_detail)
                }
            }
        }
    }

    /// For each page a line of fields, then one fence with its address, details and text, and then its notes.
    pub(super) fn text(&self, fence: &Fence) -> String {
        let mut text = fence.banner().to_owned();
        for (index, (url, outcome)) in self.0.iter().enumerate() {
            let mut fields = Map::from_iter([("index".into(), index.into()), ("ok".into(), outcome.is_ok().into())]);
            let mut details = Map::from_iter([("url".into(), url.as_str().into())]);
            let (content, notes) = match outcome {
                Ok(reply) => {
                    fields.extend(reply.fields.clone());
                    details.extend(reply.details.clone());
                    (reply.content.as_str(), reply.notes.clone())
                }
                Err(error) => (error.detail().unwrap_or_default(), vec![error.to_string()]),
            };
            text.extend([if index == 0 { "" } else { "\n\n" }, &json(&fields), "\n"]);
            fence.enclose([&fence.inert_json(&details), content].join("\n\n").trim_end_matches('\n'), &mut text);
            text.extend(notes.iter().flat_map(|note| ["\n", note]));
        }
        text
    }

    pub(super) fn into_json(self) -> Value {
        let page = |(url, outcome): (String, Result<Reply, Error>)| {
            let mut page = Map::from_iter([("url".into(), url.into()), ("ok".into(), outcome.is_ok().into())]);
            match outcome.map(Reply::into_json) {
                Ok(Value::Object(members)) => page.extend(members),
                Ok(_) => {}
                Err(error) => page.extend([("error".into(), error.to_string().into())]),
            }
            Value::Object(page)
        };
        serde_json::json!({ "pages": self.0.into_iter().map(page).collect::<Value>() })
    }
}
