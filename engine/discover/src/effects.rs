//! Whether a request changes something. What is in doubt is taken to.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::{json, words};

/// Some sites do these by GET.
const DEEDS: &str =
    "delete destroy remove purge reset revoke cancel logout logoff signout subscribe unsubscribe add create";
/// These are such only as a whole segment of a path.
const BARE_DEEDS: &str = "vote upvote downvote like follow unfollow toggle save update";
/// Many ask for these by POST.
const QUESTIONS: &str = "search query queries find lookup suggest autocomplete token";

/// A request's class of side effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It only asks.
    Read,
    /// It is a POST that says neither.
    Unknown,
    /// It says that it changes something.
    Write,
}

/// The class of a request.
pub fn of(method: &str, url: &Url, body: Option<&[u8]>) -> Effect {
    let body = body.and_then(|body| json::parse(str::from_utf8(body).ok()?).ok()).unwrap_or_default();
    let calls = if body.is_array() { json::items(&body) } else { std::slice::from_ref(&body) };
    let in_query = url.query_pairs().filter(|(name, _)| name == "query").map(|(_, value)| value.into_owned());
    let documents = calls.iter().filter_map(|call| call["query"].as_str().map(str::to_owned)).chain(in_query);
    let graphql = Vec::from_iter(documents.filter_map(|document| of_graphql(&document)));
    let last =
        url.path().rsplit('/').find(|segment| !segment.is_empty() && !words::has_digit(segment)).unwrap_or_default();
    let orders = |name: &str, value: &str| words::is_one_of(name, "action do op cmd method") && is_deed(value);
    let is_ordered = url.query_pairs().any(|(name, value)| orders(&name, &value))
        || body.as_object().into_iter().flatten().any(|(name, value)| orders(name, json::string(value)));
    let has_verb =
        url.path().split('/').any(|segment| [DEEDS, BARE_DEEDS].iter().any(|list| words::is_one_of(segment, list)));
    let is_paged = body
        .as_object()
        .into_iter()
        .flatten()
        .any(|(name, _)| words::is_query(name) || words::is_page_size(name) || name == "page");
    match method {
        _ if graphql.contains(&Effect::Write) || is_ordered || has_verb || is_deed(last) => Effect::Write,
        "GET" | "HEAD" | "OPTIONS" => Effect::Read,
        "POST" if !graphql.is_empty() && graphql.len() >= calls.len() => Effect::Read,
        "POST" if words::is_one_of(last, QUESTIONS) || (is_paged && words::is_one_of(last, "list filter")) => {
            Effect::Read
        }
        "POST" => Effect::Unknown,
        _ => Effect::Write,
    }
}

/// Whether an operation's name or a path's last segment begins with a verb that changes something.
pub(crate) fn is_deed(name: &str) -> bool {
    let words = words::of(name.rsplit('/').next().unwrap_or_default());
    words.first().is_some_and(|verb| words::is_among(verb, DEEDS) && words.get(1).is_none_or(|it| it != "ons"))
        || words::is_among(&words.concat(), DEEDS)
}

/// The class of a GraphQL document, if `text` is one. Any operation in it that is no query makes it a write.
pub(crate) fn of_graphql(text: &str) -> Option<Effect> {
    let (mut outside, mut depth, mut rest) = (String::new(), 0_i32, text);
    while let Some(letter) = rest.chars().next() {
        let length = match letter {
            '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '"' => string_length(rest),
            _ => letter.len_utf8(),
        };
        depth += i32::from("{(".contains(letter)) - i32::from("})".contains(letter));
        outside.push(if depth <= 0 && (letter.is_alphanumeric() || letter == '_') { letter } else { ' ' });
        rest = &rest[length..];
    }
    let mut keywords = outside.split_whitespace().peekable();
    let is_document = text.trim_end().ends_with('}')
        && keywords.peek().is_none_or(|first| words::is_among(first, "query mutation subscription fragment"));
    let changes = keywords.any(|word| matches!(word, "mutation" | "subscription"));
    is_document.then_some(if changes { Effect::Write } else { Effect::Read })
}

/// The length of the GraphQL string with which `text` begins.
fn string_length(text: &str) -> usize {
    let (quote, escape) = if text.starts_with("\"\"\"") { ("\"\"\"", 4) } else { ("\"", 2) };
    let (bytes, mut at) = (text.as_bytes(), quote.len());
    while at < bytes.len() {
        if bytes[at..].starts_with(quote.as_bytes()) {
            return at + quote.len();
        }
        let is_escape = bytes[at] == b'\\' && (escape == 2 || bytes[at + 1..].starts_with(quote.as_bytes()));
        at += if is_escape { escape } else { 1 };
    }
    text.len()
}

/// The `data` of a GraphQL reply, or any other reply as it is.
pub(crate) fn unwrapped(mut reply: Value) -> Value {
    let is_envelope = reply.as_object().is_some_and(|it| it.keys().all(|key| key == "data" || key == "extensions"));
    if is_envelope && reply["data"].is_object() { reply["data"].take() } else { reply }
}
