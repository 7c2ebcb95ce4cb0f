//! From a ref or a selector to one element that a person could use.

use std::sync::Arc;

use gleaner_actors::{Code, Error};
use gleaner_distill::accessibility::{Refs, is_inert};
use gleaner_distill::inspect::Inspector;
use gleaner_dom::{Dom, NodeId, Page, Tree};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Driver;
use crate::tools::interact::plan::is_disabled;
use crate::tools::page::path;

const MOST_LISTED: usize = 5;

// A step takes it with `#[serde(flatten)]`.
#[derive(Deserialize, JsonSchema)]
pub struct Target {
    #[expect(dead_code, reason = "clients show it to the person who approves the call")]
    element: Option<String>,
    /// A snapshot's ref, or CSS
    #[schemars(length(min = 1))]
    pub target: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct MaybeTarget {
    #[expect(dead_code, reason = "as in `Target`")]
    element: Option<String>,
    /// A snapshot's ref, or CSS
    #[schemars(length(min = 1))]
    pub target: Option<String>,
}

/// What an element has to be for a step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Present,
    Shown,
    Usable,
}

impl Driver<'_> {
    /// The page as it is now, and the element in it.
    pub async fn find(&mut self, target: &str, need: Need) -> Result<(Arc<Page>, NodeId), Error> {
        let page = self.look().await?;
        let (own, refs, target) = (page.clone(), self.session.refs().clone(), target.to_owned());
        let (call, is_safe) = (self.call.clone(), self.is_safe());
        let find = move || {
            let element = match Refs::parse(&target) {
                Some(number) => refs.lock().element(&own, number).ok_or_else(stale)?,
                None => only(&own, matches(&own, &target, &|| call.check().is_err())?, &mut refs.lock(), is_safe)?,
            };
            check(&own, element, need).map(|()| element)
        };
        Ok((page, self.compute(find).await??))
    }

    /// As [`Driver::find`], for a target that may be left out.
    pub async fn find_any(&mut self, target: Option<&str>, need: Need) -> Result<(Arc<Page>, Option<NodeId>), Error> {
        match target {
            Some(target) => self.find(target, need).await.map(|(page, element)| (page, Some(element))),
            None => Ok((self.look().await?, None)),
        }
    }
}

fn stale() -> Error {
    Error::new(
        Code::StaleRef,
        "the ref's element is not on the current page",
        "take browser_snapshot, and use a ref from that",
    )
}

/// As in Playwright, a selector looks into shadow roots.
fn matches(page: &Page, selector: &str, should_stop: &dyn Fn() -> bool) -> Result<Vec<NodeId>, Error> {
    let path = path("target", selector.strip_prefix("css=").unwrap_or(selector));
    let fix = "pass plain CSS, or a ref from browser_snapshot or browser_find";
    let (path, dom) = (path.map_err(|error| error.with_fix(fix))?, page.dom());
    let hosts = page.subtree(Dom::DOCUMENT).filter_map(|node| dom.shadow_root(node));
    let mut found = Vec::from_iter(
        [Dom::DOCUMENT].into_iter().chain(hosts).flat_map(|root| path.select_under(dom, root, should_stop)),
    );
    found.sort_unstable();
    found.dedup();
    if should_stop() { Err(Error::deadline()) } else { Ok(found) }
}

/// Of several matches, one alone may be displayed.
fn only(page: &Page, matches: Vec<NodeId>, refs: &mut Refs, is_safe: bool) -> Result<NodeId, Error> {
    let shown: Vec<_> = matches.iter().copied().filter(|&element| page.is_rendered(element)).collect();
    match if shown.is_empty() { &matches[..] } else { &shown[..] } {
        [] => Err(Error::bad_input(
            "target matches nothing on the page",
            "use a ref from browser_snapshot or browser_find",
        )),
        &[element] => Ok(element),
        several => {
            let inspector = Inspector::new(page, is_safe);
            let line = |&element: &NodeId| {
                Some(format!("[ref=e{}] {:.80}", refs.number(page, element)?, inspector.name(element)))
            };
            let lines: Vec<_> = several.iter().take(MOST_LISTED).filter_map(line).collect();
            let cause = format!("target is ambiguous, as it matches {} elements", several.len());
            Err(Error::bad_input(cause, "use a ref or a narrower selector").with_detail(lines.join("\n")))
        }
    }
}

/// Fails unless the element is what a step needs.
pub fn check(page: &Page, element: NodeId, need: Need) -> Result<(), Error> {
    let dom = page.dom();
    let (is_option, shown) = (dom.select_of(element).is_some(), dom.select_of(element).unwrap_or(element));
    let is_marked_off = |node| dom.attribute_named(node, "aria-disabled") == Some("true");
    if need >= Need::Shown && !page.is_rendered(shown) {
        Err(Error::bad_input("the element is hidden", "first open what holds it, or use browser_wait_for"))
    } else if need >= Need::Shown && is_inert(page, shown) {
        Err(Error::bad_input("the element is inert, or behind a modal dialog", "close the dialog first"))
    } else if need == Need::Usable
        && (is_disabled(page, shown)
            || (is_option && dom.is_option_disabled(element))
            || page.lineage(element).any(is_marked_off))
    {
        Err(Error::bad_input("the element is disabled", "first do what the page needs to enable it"))
    } else {
        Ok(())
    }
}
