//! Fetches scripts, and starts on those that the HTML names before the parser reaches them.

use std::cell::RefCell;

use gleaner_dom::{Dom, ResourceType, Tree, local_name, parse};
use gleaner_policy::csp::{self, Voucher};
use gleaner_wire::{Request, Response};
use rustc_hash::FxHashMap;
use url::Url;

use super::markup::{Kind, element_request, kind_of};
use super::scripts::Failure;
use crate::page::{Outcome, policy_in};
use crate::quickjs::Result;
use crate::realm::Realm;

const MOST_PRELOADS: usize = 200;

/// A longer tag is not looked at.
const LONGEST_TAG: usize = 2048;

/// What the scan passes over, by its start and its end.
const PASSED_OVER: &[(&str, &str)] = &[
    ("<!--", "-->"),
    ("<script", "</script"),
    ("<style", "</style"),
    ("<noscript", "</noscript"),
    ("<template", "</template"),
    ("<textarea", "</textarea"),
];

type Callback = Box<dyn FnOnce(&Realm, Outcome) -> Result<()>>;

#[derive(Default)]
pub(super) struct Preloads(RefCell<FxHashMap<Url, Preload>>);

struct Preload {
    request: Request,
    outcome: Option<Outcome>,
    /// Set once an element has asked for it.
    callback: Option<Callback>,
}

impl Preload {
    fn can_answer(&self, wanted: &Request) -> bool {
        let Request { mode, credentials, integrity, limits, .. } = &self.request;
        self.callback.is_none()
            && (*mode, *credentials, limits) == (wanted.mode, wanted.credentials, &wanted.limits)
            && (wanted.integrity.is_empty() || wanted.integrity == *integrity)
    }
}

impl Realm {
    pub(super) fn preload_scripts(&self, html: &str) {
        let tags = parse::document(&loading_tags(html), &|| false).dom;
        let base = tags.base_url(&self.environment.fallback_base_url());
        let mut policies = self.policies().clone();
        for element in tags.subtree(Dom::DOCUMENT) {
            if let Some(policy) = policy_in(&tags, element).filter(|_| self.heeds_policies()) {
                policies.add_meta(policy);
            }
            let is_module_hint = tags.attribute(element, &local_name!("rel")) == Some("modulepreload");
            let (address, is_module) = match tags.attribute(element, &local_name!("src")) {
                Some(src) => match kind_of(&tags, element) {
                    Some(kind @ (Kind::Classic | Kind::Module)) => (Some(src), kind == Kind::Module),
                    _ => continue,
                },
                None => (tags.attribute(element, &local_name!("href")).filter(|_| is_module_hint), true),
            };
            if let Some(url) = address.filter(|address| !address.is_empty()).and_then(|address| base.join(address).ok())
            {
                let request = element_request(&tags, element, url, ResourceType::Script, is_module);
                let nonce = tags.attribute(element, &local_name!("nonce")).unwrap_or_default().to_owned();
                let voucher = Voucher { nonce, integrity: request.integrity.clone(), is_dynamic: false };
                self.preload(Request { limits: policies.script_limits(&voucher), ..request });
            }
        }
    }

    fn preload(&self, request: Request) {
        let (preloads, url) = (&self.loader.preloads.0, request.url.clone());
        let is_refused = csp::check_limits(&request.limits, &url, &self.environment.load().url, false).is_err();
        if is_refused || preloads.borrow().len() >= MOST_PRELOADS || preloads.borrow().contains_key(&url) {
            return;
        }
        let preload = Preload { request: request.clone(), outcome: None, callback: None };
        preloads.borrow_mut().insert(url.clone(), preload);
        self.fetch(request, move |realm, outcome| {
            let Some(mut preload) = realm.loader.preloads.0.borrow_mut().remove(&url) else { return Ok(()) };
            if let Some(callback) = preload.callback {
                return callback(realm, outcome);
            }
            preload.outcome = Some(outcome);
            realm.loader.preloads.0.borrow_mut().insert(url, preload);
            Ok(())
        });
    }

    /// Fetches a script, or takes over its preload. `then` runs in a later task.
    pub(super) fn fetch_script(
        &self,
        request: Request,
        then: impl FnOnce(&Realm, std::result::Result<Response, Failure>) -> Result<()> + 'static,
    ) {
        let url = request.url.clone();
        let callback = move |realm: &Realm, outcome: Outcome| {
            let is_ok = |response: Response| match response.status {
                200..300 => Ok(response),
                status => Err(format!("status {status}")),
            };
            then(realm, outcome.and_then(is_ok).map_err(|why| Failure::Network(format!("{url}: {why}"))))
        };
        let mut preloads = self.loader.preloads.0.borrow_mut();
        let is_usable = |preload: &&mut Preload| preload.can_answer(&request);
        match preloads.get_mut(&request.url).filter(is_usable) {
            None => drop(self.fetch(request, callback)),
            Some(preload) => match preload.outcome.take() {
                None => preload.callback = Some(Box::new(callback)),
                Some(outcome) => {
                    preloads.remove(&request.url);
                    self.queue_task(|realm| callback(realm, outcome));
                }
            },
        }
    }
}

/// The tags of a document that bear on which scripts it loads, found without parsing it.
fn loading_tags(html: &str) -> String {
    let starts_with = |at: usize, text: &str| {
        html.as_bytes().get(at..at + text.len()).is_some_and(|own| own.eq_ignore_ascii_case(text.as_bytes()))
    };
    let find = |from: usize, text: &str| {
        memchr::memchr_iter(text.as_bytes()[0], &html.as_bytes()[from..])
            .map(|at| from + at)
            .find(|&at| starts_with(at, text))
    };
    let (mut tags, mut next) = (String::new(), find(0, "<"));
    while let Some(start) = next {
        let mut end = start + 1;
        if ["<script", "<link", "<base", "<meta"].iter().any(|tag| starts_with(start, tag)) {
            end = find(start, ">").map_or(html.len(), |close| close + 1);
            let tag = &html[start..end];
            let is_wanted = if starts_with(start, "<meta") {
                tag.contains("-Policy") || tag.contains("-policy")
            } else {
                !starts_with(start, "<link") || tag.contains("modulepreload")
            };
            if tag.len() <= LONGEST_TAG && is_wanted {
                tags.extend([tag, "</script>"]);
            }
        }
        next = match PASSED_OVER.iter().find(|(opening, _)| starts_with(start, opening)) {
            Some((_, closing)) => find(end, closing).and_then(|close| find(close + 1, "<")),
            None => find(end, "<"),
        };
    }
    tags
}

#[cfg(test)]
mod tests {
    use super::loading_tags;

    #[test]
    fn the_scan_passes_over_what_would_not_load() {
        let html = "<!-- <script src=a> --><noscript><script src=b></script></noscript><p>é<SCRIPT src=c>'<script src=d>'</script>\
                    <link rel=icon href=e><link rel=modulepreload href=f><script src=";
        assert_eq!(
            loading_tags(html),
            "<SCRIPT src=c></script><link rel=modulepreload href=f></script><script src=</script>"
        );
    }
}
