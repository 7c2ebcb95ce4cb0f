//! What a page has that its reading does not show at once: messages, the part that a fragment names, and a next page.

use gleaner_distill::inspect::{Haystack, Inspector, Pager};
use gleaner_distill::{Format, Mode, Reading};
use serde_json::Value;

use super::document::Document;
use super::narrowing::LONGEST_TEXT;
use super::shaping::Plan;
use crate::reply::Reply;
use crate::tools::page::shown_address;

const MESSAGES: &str = "The page also shows messages.";
const SECTION: &str = "The address points into the section named in details: pass that as section to read it.";
const NEXT_URL: &str = "There is a next page at next_url.";
const NEXT_CONTROL: &str = "There is a next page: in a session, pass next_control to interact as selector.";

/// Each is told on one page of the reading.
#[derive(Default)]
pub struct Pointers {
    messages: Option<Pointer>,
    section: Option<Pointer>,
    next: Option<Pointer>,
}

/// A detail, and the note that explains it.
struct Pointer(&'static str, Value, &'static str);

impl Pointers {
    /// `reading` is the whole text of `document`.
    pub fn of(document: &Document, reading: &Reading, plan: &Plan) -> Pointers {
        let (options, narrowing) = (&plan.options, &plan.narrowing);
        let is_plain = options.selector.is_none() && options.format != Format::RawHtml;
        let is_whole = !narrowing.needs_headings() && narrowing.probe.is_none();
        let Some(page) = document.found.page().ok().filter(|_| is_plain && is_whole) else {
            return Pointers::default();
        };
        let (inspector, is_article) = (Inspector::new(page, options.safe), options.mode == Mode::Article);
        let fragment = document.fragment.as_deref().or(page.source.url.fragment());
        let has_pager =
            is_article && document.sequel.is_none() && document.archived.is_none() && reading.wall.is_none();
        Pointers {
            // Without a session, a page has nothing to answer.
            messages: (is_article && document.is_in_session).then(|| messages(&inspector, document, reading)).flatten(),
            section: fragment.and_then(|fragment| section(&inspector, fragment, reading)),
            next: has_pager.then(|| next(&inspector, reading)).flatten(),
        }
    }

    /// Adds those that are due on this page of the reading.
    pub fn tell(&self, is_first: bool, is_last: bool, reply: &mut Reply) {
        let all = [(&self.messages, is_first), (&self.section, is_first && !is_last), (&self.next, is_last)];
        for Pointer(name, value, note) in
            all.into_iter().filter_map(|(pointer, is_due)| pointer.as_ref().filter(|_| is_due))
        {
            reply.details.insert((*name).into(), value.clone());
            reply.notes.push((*note).into());
        }
    }
}

/// Those that the main content has left out.
fn messages(inspector: &Inspector, document: &Document, reading: &Reading) -> Option<Pointer> {
    let all = (reading.text().len() <= LONGEST_TEXT).then(|| inspector.messages(|it| document.found.secrets.mask(it)));
    let mut messages = all.filter(|all| !all.is_empty())?;
    let text = Haystack::markdown(reading.text());
    messages.retain(|message| text.find(message.trim_end_matches('…'), 0).0 == 0);
    (!messages.is_empty()).then(|| Pointer("messages", messages.into(), MESSAGES))
}

/// The shortest path of headings that `section` takes for this one alone.
fn section(inspector: &Inspector, fragment: &str, reading: &Reading) -> Option<Pointer> {
    let path = (reading.text().len() <= LONGEST_TEXT).then(|| inspector.headings_at(fragment))?;
    let mut names = (0..path.len()).rev().map(|start| path[start..].join(" > "));
    let name = names.find(|name| reading.section(name).is_ok_and(|section| section.namesakes == 0))?;
    Some(Pointer("section", name.into(), SECTION))
}

fn next(inspector: &Inspector, reading: &Reading) -> Option<Pointer> {
    match inspector.pager()? {
        Pager::Link(url) if reading.text().contains(&format!("]({url})")) => None,
        Pager::Link(url) => Some(Pointer("next_url", shown_address(&url).into(), NEXT_URL)),
        Pager::Control(selector) => Some(Pointer("next_control", selector.into(), NEXT_CONTROL)),
    }
}
