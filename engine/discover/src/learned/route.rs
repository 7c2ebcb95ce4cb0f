//! A route as it is stored. It holds no value that a visitor has given or been sent.

use std::collections::BTreeMap;

use gleaner_policy::site::is_same_site;
use serde::{Deserialize, Serialize};
use url::Url;

use super::address::Address;
use super::traffic::{Keepsake, is_excluded};
use crate::effects::{self, Effect};
use crate::intent::{self, Terms};
use crate::{Action, Misfit, Parameter, SiteTool, Source, Template, Values, words};

pub const MOST_OPERATIONS: usize = 8;

/// How far a route is trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It has been seen, and no replay has borne it out.
    Observed,
    /// It is used in place of its pages.
    Promoted,
    /// It was, until the site changed.
    Demoted,
}

/// The requests that supply a set of pages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// Its name as a tool, which ends in its [`Route::id`].
    pub name: String,
    /// How far it is trusted.
    pub state: State,
    pub(super) page: Address,
    /// In the order in which they are sent.
    pub operations: Vec<Operation>,
    /// Whether it was learned while signed in.
    pub needs_session: bool,
    /// The holes that the caller's own session fills.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) from_session: BTreeMap<String, Keepsake>,
    /// Whether its replies are most of what its pages say.
    pub is_whole: bool,
    /// Set while a constant of it might depend on its holes: a few bits of the hash of the values that it was seen with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubted: Option<u8>,
}

/// One request of a route.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    /// What is sent.
    pub request: Template,
    /// What that does to the site.
    pub effect: Effect,
    /// The holes of later requests that its reply fills: by a JSON pointer, or else by a header's name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub gives: BTreeMap<String, String>,
    /// The path and the type of each field that the page shows. It is empty if the reply only serves later requests.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub shape: BTreeMap<String, String>,
    /// The holes whose values its reply repeats, by which a site that has stopped heeding one is noticed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub echoes: Vec<String>,
}

impl Route {
    /// The same for all routes to the same pages, so that a new one replaces the old.
    pub fn id(&self) -> String {
        blake3::hash(format!("{} {}", self.page, self.needs_session).as_bytes()).to_hex()[..6].to_owned()
    }

    /// The same route, trusted this far.
    pub fn in_state(&self, state: State) -> Route {
        Route { state, ..self.clone() }
    }

    /// Whether this earlier route shows that the constants of `new` hold for other values too.
    pub fn dispels_doubt_of(&self, new: &Route) -> bool {
        self.doubted != new.doubted
            && self.operations.iter().map(|it| &it.request).eq(new.operations.iter().map(|it| &it.request))
    }

    /// The address of its pages, with its holes.
    pub fn page(&self) -> String {
        self.page.to_string()
    }

    /// The origin of its pages.
    pub fn origin(&self) -> &str {
        &self.page.origin
    }

    /// The values of its holes, if `url` is one of its pages.
    pub fn bind(&self, url: &Url) -> Option<Values> {
        self.page.bind(url)
    }

    /// The page for these values.
    pub fn page_for(&self, values: &Values) -> Result<Url, Misfit> {
        self.page.fill(values)
    }

    /// The holes that a caller fills.
    pub fn holes(&self) -> Vec<&str> {
        self.page.holes().collect()
    }

    /// Whether its replies can be the answer to `intent`.
    pub fn answers(&self, intent: &str) -> bool {
        let supplies = self.operations.iter().filter(|it| !it.shape.is_empty());
        let names = supplies.flat_map(|it| it.shape.keys().chain([&it.request.path]));
        self.is_whole
            || !Terms::from_iter(names.flat_map(|name| intent::terms(name))).is_disjoint(&intent::terms(intent))
    }

    /// Whether any of its paths begins with one of these.
    pub fn is_excluded(&self, exclude: &[String]) -> bool {
        self.operations
            .iter()
            .map(|it| &it.request.path)
            .chain([&self.page.path])
            .any(|path| is_excluded(path, exclude))
    }

    /// It as a tool, if a caller's arguments can say which page is meant.
    pub fn tool(&self) -> Option<SiteTool> {
        let session = if self.needs_session { ", for a session that is signed in" } else { "" };
        let (description, action) = (format!("The data of {}{session}", self.page), Action::Route(self.name.clone()));
        let parameters = self.page.holes().map(|name| Parameter::required(name, "string")).collect();
        (!self.page.is_pinned()).then(|| SiteTool {
            name: self.name.clone(),
            description,
            source: Source::Learned,
            parameters,
            action,
        })
    }

    /// Values that say nothing about anyone.
    pub fn trial(&self) -> Values {
        let is_text = |name: &str| words::is_query(name) || words::has_any(name, "name city tag category");
        self.page.holes().map(|name| (name.to_owned(), if is_text(name) { "a" } else { "1" }.into())).collect()
    }

    /// Why it may not leave this machine, if it may not.
    pub fn why_private(&self) -> Option<&'static str> {
        let is_personal =
            |name| words::is_personal(name) || gleaner_policy::mask::is_secret_name(name) && !words::is_query(name);
        match () {
            () if self.needs_session || !self.from_session.is_empty() => Some("it needs a session"),
            () if self.page.is_pinned() => Some("its address has a value that may be personal"),
            () if self.page.holes().any(is_personal) => Some("it takes a value that may be personal"),
            () => None,
        }
    }

    /// Fails unless it only reads from its pages' own site. A file may say anything.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let mut values = self.trial();
        let page = self.page.fill(&values).map_err(|misfit| misfit.cause)?;
        if self.operations.len() > MOST_OPERATIONS || self.operations.iter().all(|it| it.shape.is_empty()) {
            return Err("it has too many requests, or none that supplies anything");
        }
        for Operation { request, effect, gives, .. } in &self.operations {
            let sent = request.fill(&values).map_err(|misfit| misfit.cause)?;
            if !is_same_site(&page, &sent.url) {
                return Err("it sends a request to another site");
            } else if *effect != Effect::Read
                || effects::of(&sent.method, &sent.url, sent.body.as_deref().map(str::as_bytes)) != *effect
            {
                return Err("it sends a request that may change something");
            } else if request.holes().iter().any(|name| !values.contains_key(*name)) {
                return Err("it has a hole that nothing fills");
            }
            values.extend(gives.keys().map(|name| (name.clone(), "1".into())));
        }
        Ok(())
    }
}
