//! A page as HTML or, if that will not do, rendered while its requests are watched.

use std::sync::Arc;

use gleaner_discover::effects::Effect;
use gleaner_discover::learned::{Exchange, has_gaps};
use gleaner_discover::{Values, json};
use gleaner_dom::{Dom, NodeId, Page, Tree, local_name};
use gleaner_wire::{Action, Entry, Gesture};
use url::Url;

use super::courier::Courier;
use crate::browser::{Visit, first_request, has_scripts, is_shell};
use crate::{Browser, Content, Error, Opened, Scripts, Tap};

const MOST_TYPED: usize = 8;

/// What a look at a page found.
pub struct Sighting {
    pub opened: Opened,
    pub render: Option<Render>,
}

pub struct Render {
    pub unscripted: Arc<Page>,
    /// Its requests for data.
    pub traffic: Vec<Exchange>,
    pub code: String,
}

impl Browser {
    /// `arguments` are in `url` already. Those that the page does not take from there are typed into its fields.
    pub(super) async fn sight(
        &self,
        url: &Url,
        arguments: &Values,
        must_render: bool,
        courier: &Courier<'_>,
    ) -> Result<Sighting, Error> {
        let plain = courier.visit(Scripts::Off);
        let document = plain.fetch(first_request(url.clone(), &plain.profile, false)).await?;
        let opened = plain.open_document(document.clone()).await?;
        let Ok(unscripted) = opened.page().cloned() else { return Ok(Sighting { opened, render: None }) };
        let (page, insists) = (unscripted.clone(), must_render || !arguments.is_empty());
        let is_wanted = move || has_scripts(&page) && (insists || is_shell(page.dom()) || has_gaps(&page));
        if self.0.config.render.disable_js || !courier.compute(is_wanted).await? {
            return Ok(Sighting { opened, render: None });
        }
        let profile = plain.profile.with_tap(Tap::for_learning(&self.0.budget, &courier.call.tenant));
        let visit = Visit { profile, keeps_tab: !arguments.is_empty(), ..courier.visit(Scripts::On) };
        let mut opened = Box::pin(visit.open_document(document)).await?;
        if !arguments.is_empty() {
            opened = Box::pin(self.type_in(opened, arguments, &visit)).await?;
        }
        let seen = visit.profile.tap().map(|tap| tap.exchanges(true)).unwrap_or_default();
        let render = courier.compute(move || Render::of(unscripted, seen)).await?;
        Ok(Sighting { opened: Opened { tab: None, ..opened }, render: Some(render) })
    }

    /// Meanwhile the page may send nothing but reads.
    async fn type_in(&self, opened: Opened, arguments: &Values, visit: &Visit<'_>) -> Result<Opened, Error> {
        let Some((tab, tap)) = opened.tab.as_ref().zip(visit.profile.tap()) else { return Ok(opened) };
        tap.rules().refused = Some(Effect::Unknown);
        let texts = arguments.iter().filter_map(|(name, value)| Some((name, json::text_of(value)?))).take(MOST_TYPED);
        let is_open = |(name, text): &(&String, String)| {
            field_for(&tab.page(), name).is_some_and(|it| tab.page().dom().value(it) != *text)
        };
        let texts = Vec::from_iter(texts.filter(is_open));
        let (last, mut navigation) = (texts.len(), None);
        for (number, (name, text)) in (1..).zip(texts) {
            let awake = tab.wake(self, Scripts::On, &visit.loading).await?;
            let Some(target) = field_for(awake.page(), name) else { continue };
            let gesture = if number == last { Gesture::KeyPress("Enter".into()) } else { Gesture::Input };
            navigation = awake.act(Action { target, entry: Some(Entry::Text(text)), gesture }).await?.navigation;
        }
        match navigation
            .filter(|it| it.post.is_none())
            .and_then(|it| crate::browser::onward_request(&it, opened.url(), &visit.profile))
        {
            Some(request) => visit.open_document(visit.fetch(request).await?).await,
            None => Ok(Opened { content: Content::Page(tab.page()), ..opened.clone() }),
        }
    }
}

/// The text field of this name or id, or for a search the page's only one.
fn field_for(page: &Page, name: &str) -> Option<NodeId> {
    let dom = page.dom();
    let is_text =
        |&node: &NodeId| matches!(dom.control_type(node), "text" | "search" | "number") && page.is_rendered(node);
    let fields = Vec::from_iter(page.subtree(Dom::DOCUMENT).filter(is_text));
    let is_named = |&field: &NodeId| {
        ["name", "id", "aria-label"]
            .iter()
            .any(|it| dom.attribute_named(field, it).is_some_and(|own| own.eq_ignore_ascii_case(name)))
    };
    fields
        .iter()
        .copied()
        .find(is_named)
        .or(fields.first().copied().filter(|_| fields.len() == 1 && matches!(name, "q" | "query" | "search")))
}

impl Render {
    fn of(unscripted: Arc<Page>, seen: Vec<crate::Exchange>) -> Render {
        let dom = unscripted.dom();
        let is_code = |&node: &NodeId| {
            dom.is(node, &local_name!("script"))
                && dom.attribute_named(node, "type").is_none_or(|it| !it.contains("json"))
        };
        let mut code = String::from_iter(
            dom.subtree(Dom::DOCUMENT).filter(is_code).map(|script| format!("{}\n", dom.child_text(script))),
        );
        let mut traffic = Vec::new();
        for exchange in seen {
            let crate::Exchange { method, url, request_headers, request_body, response_headers, .. } = exchange;
            match (exchange.response_body, exchange.status, url.parse()) {
                (Some(body), ..) if exchange.is_static => code.push_str(&String::from_utf8_lossy(&body)),
                (Some(response_body), Some(status), Ok(url)) => {
                    traffic.push(Exchange {
                        method,
                        url,
                        request_headers,
                        request_body,
                        status,
                        response_headers,
                        response_body,
                    });
                }
                _ => {}
            }
        }
        Render { unscripted, traffic, code }
    }
}
