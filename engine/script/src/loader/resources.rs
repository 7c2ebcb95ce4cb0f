//! Elements other than scripts that load something. Pages wait for their events, but only a style sheet is fetched.

use std::time::Duration;

use gleaner_dom::{NodeId, ResourceType, charset, local_name};
use gleaner_wire::Request;
use url::Url;

use super::markup::{content_type, element_request};
use crate::page::{Author, Handler, Outcome};
use crate::realm::Realm;

impl Realm {
    /// For an element that has entered the document or been given a new address.
    pub fn start_loading(&self, element: NodeId, author: Author) {
        let dom = self.dom();
        let has = |name| dom.has_attribute(element, &name);
        let is_heard = author == Author::Script && self.wrapper(element).is_some()
            || has(local_name!("onload"))
            || has(local_name!("onerror"));
        let loads = match dom.tag(element) {
            Some(&local_name!("img")) => has(local_name!("src")),
            Some(&local_name!("link")) => has(local_name!("href")),
            Some(&local_name!("style")) => true,
            _ => false,
        };
        drop(dom);
        if !is_heard || !loads {
            return;
        }
        self.pin(element);
        let Some(request) = self.sheet_request(element) else {
            self.timers.set(Handler::Load(element), Duration::ZERO, false);
            return;
        };
        let url = request.url.clone();
        self.fetch(request, move |realm, outcome| {
            let event = if realm.accept_sheet(url, outcome) { "load" } else { "error" };
            realm.fire(realm.wrap(element)?, event, false)
        });
    }

    fn sheet_request(&self, element: NodeId) -> Option<Request> {
        let dom = self.dom();
        let mut relations = dom.attribute(element, &local_name!("rel"))?.split_ascii_whitespace();
        let href = dom
            .attribute(element, &local_name!("href"))
            .filter(|_| relations.any(|rel| rel.eq_ignore_ascii_case("stylesheet")))?;
        Some(element_request(&dom, element, self.resolve(href)?, ResourceType::Stylesheet, false))
    }

    /// Hands a fetched sheet to the cascade. False if there is none.
    pub fn accept_sheet(&self, url: Url, outcome: Outcome) -> bool {
        let response = outcome.inspect_err(|why| self.log_failed_request(&url, why)).ok();
        let response = response.filter(|response| (200..300).contains(&response.status));
        let css = response.map(|response| {
            (charset::decode_text(&response.body, Some(content_type(&response))).0.into_owned(), response.url)
        });
        let is_loaded = css.is_some();
        self.set_linked_sheet(url, css);
        is_loaded
    }
}
