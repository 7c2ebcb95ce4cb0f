//! What a rule does.

use serde::Deserialize;
use url::{Url, form_urlencoded};

use super::condition::Condition;
use crate::request::Kind;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub r#type: ActionType,
    redirect: Option<Box<Redirect>>,
    #[serde(default)]
    pub request_headers: Vec<HeaderChange>,
    #[serde(default)]
    pub response_headers: Vec<HeaderChange>,
}

/// From the weakest to the strongest, among rules of one priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ActionType {
    ModifyHeaders,
    Redirect,
    UpgradeScheme,
    Block,
    AllowAllRequests,
    Allow,
}

/// A change to one header.
#[derive(Clone, Deserialize)]
#[expect(missing_docs)]
pub struct HeaderChange {
    pub header: String,
    pub operation: Operation,
    pub value: Option<String>,
}

/// What is done to a header.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs)]
pub enum Operation {
    Append,
    Set,
    Remove,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Redirect {
    url: Option<Url>,
    extension_path: Option<String>,
    transform: Option<Transform>,
    regex_substitution: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Transform {
    scheme: Option<String>,
    host: Option<String>,
    port: Option<String>,
    path: Option<String>,
    query: Option<String>,
    query_transform: Option<QueryTransform>,
    fragment: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct QueryTransform {
    remove_params: Vec<String>,
    add_or_replace_params: Vec<Parameter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameter {
    key: String,
    value: String,
    #[serde(default)]
    replace_only: bool,
}

impl Action {
    pub fn check(&self, condition: &Condition) -> Result<(), &'static str> {
        let mut changes = self.request_headers.iter().chain(&self.response_headers).peekable();
        let is_frame = |kind: &Kind| matches!(kind, Kind::MainFrame | Kind::SubFrame);
        match self.r#type {
            ActionType::Redirect if self.redirect.is_none() => Err("does not say where to redirect to"),
            ActionType::Redirect
                if self.redirect.iter().flat_map(|it| &it.url).any(|url| url.scheme() == "javascript") =>
            {
                Err("redirects to a script")
            }
            ActionType::ModifyHeaders if changes.peek().is_none() => Err("names no header to modify"),
            ActionType::AllowAllRequests
                if !condition.resource_types.as_ref().is_some_and(|kinds| kinds.iter().all(is_frame)) =>
            {
                Err("must be for main_frame or sub_frame alone")
            }
            _ if changes.any(|it| it.value.is_none() && it.operation != Operation::Remove) => {
                Err("gives a header no value")
            }
            _ => Ok(()),
        }
    }

    /// Where it sends a request for `url`, if anywhere.
    pub fn target(&self, url: &Url, condition: &Condition, home: &Url) -> Option<Url> {
        if self.r#type == ActionType::UpgradeScheme {
            let mut secure = url.clone();
            let scheme = if url.scheme().starts_with("ws") { "wss" } else { "https" };
            return secure.set_scheme(scheme).ok().map(|()| secure);
        }
        match &**self.redirect.as_ref()? {
            Redirect { url: Some(target), .. } => Some(target.clone()),
            Redirect { extension_path: Some(path), .. } => home.join(path).ok(),
            Redirect { transform: Some(transform), .. } => transform.apply(url.clone()),
            Redirect { regex_substitution, .. } => substitute(url, condition, regex_substitution.as_ref()?),
        }
    }
}

/// Replaces the first match. `\0` to `\9` stand for its groups.
fn substitute(url: &Url, condition: &Condition, template: &str) -> Option<Url> {
    let (text, mut pieces) = (url.as_str(), template.split('\\'));
    let groups = condition.regex()?.captures(text.as_bytes())?;
    let whole = groups.get(0)?;
    let mut target = [text.get(..whole.start())?, pieces.next()?].concat();
    for piece in pieces {
        let number = piece.chars().next().and_then(|digit| digit.to_digit(10));
        let group = number.and_then(|number| text.get(groups.get(number as usize)?.range()));
        target.extend([group.unwrap_or_default(), &piece[usize::from(number.is_some())..]]);
    }
    (target + text.get(whole.end()..)?).parse().ok()
}

impl Transform {
    fn apply(&self, mut url: Url) -> Option<Url> {
        let unless_empty =
            |text: &'_ String, mark| Some(text.trim_start_matches(mark).to_owned()).filter(|it| !it.is_empty());
        if let Some(scheme) = &self.scheme {
            url = format!("{scheme}{}", &url[url::Position::AfterScheme..]).parse().ok()?;
        }
        if let Some(host) = &self.host {
            url.set_host(Some(host)).ok()?;
        }
        if let Some(port) = &self.port {
            url.set_port(port.parse().ok()).ok()?;
        }
        if let Some(path) = &self.path {
            url.set_path(path);
        }
        let transformed = self.query_transform.as_ref().map(|it| it.apply(url.query().unwrap_or_default()));
        if let Some(query) = self.query.as_ref().or(transformed.as_ref()) {
            url.set_query(unless_empty(query, '?').as_deref());
        }
        if let Some(fragment) = &self.fragment {
            url.set_fragment(unless_empty(fragment, '#').as_deref());
        }
        Some(url)
    }
}

impl QueryTransform {
    /// Other parameters keep their spelling.
    fn apply(&self, query: &str) -> String {
        let written =
            |it: &Parameter| form_urlencoded::Serializer::new(String::new()).append_pair(&it.key, &it.value).finish();
        let (mut pairs, mut unused) = (Vec::new(), Vec::from_iter(&self.add_or_replace_params));
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let key = form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default().0;
            match unused.iter().position(|it| it.key == key) {
                _ if self.remove_params.iter().any(|removed| *removed == key) => {}
                Some(place) => pairs.push(written(unused.remove(place))),
                None => pairs.push(pair.to_owned()),
            }
        }
        pairs.extend(unused.into_iter().filter(|it| !it.replace_only).map(written));
        pairs.join("&")
    }
}
