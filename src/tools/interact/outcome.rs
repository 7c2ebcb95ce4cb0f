//! What an action came to, as the record that the agent gets.

use std::collections::{HashMap, HashSet};

use gleaner_actors::{Content, Error, Prompt, PromptKind};
use gleaner_distill::Change;
use gleaner_distill::inspect::Inspector;
use gleaner_dom::Page;
use serde_json::{Value, json};

use crate::reply::Reply;
use crate::tools::page::{Record, Survey, shown_address};
use crate::tools::target::Found;

const MOST_CONTROLS: usize = 15;
/// Controls further down a page are not looked at for whether they are new.
const MOST_COMPARED: usize = 500;
/// This many controls that differ only in their selectors are listed as one.
const LEAST_ALIKE: usize = 3;
const MOST_MESSAGES: usize = 5;
const MOST_MESSAGE_CHARS: usize = 200;

/// What is told of a page that the agent has been on already.
const BRIEF_SUMMARY: [&str; 6] = ["final_url", "status", "title", "counts", "outline", "excerpt"];

pub struct Outcome {
    /// The page just before the action, with the plan's notes.
    pub before: Found,
    /// Whether the page asked for a document that the tab has not gone to.
    pub is_leaving: bool,
    pub errors: Vec<String>,
    pub prompts: Vec<Prompt>,
    pub has_posted: bool,
}

impl Outcome {
    pub fn tell(self, after: &Found, survey: Survey) -> Result<Reply, Error> {
        let mut record = survey.record();
        record.set("matched", true);
        record.notes.clone_from(&self.before.notes);
        if self.has_posted {
            record.note("The form was sent, and the session has moved on to its reply.");
        }
        match &after.opened.content {
            Content::Page(page) => self.describe(page, survey, &mut record)?,
            Content::Bytes { url, status, kind, .. } => {
                record.set("changed", true);
                record
                    .set("summary", json!({ "final_url": shown_address(url), "status": status, "kind": kind.name() }));
                record.note("That is not HTML. For its content, use read.");
            }
        }

        let short = |text: &String| Value::from(after.secrets.excerpt(text, MOST_MESSAGE_CHARS));
        let prompts =
            |are_invalid| self.prompts.iter().filter(move |it| (it.kind == PromptKind::Invalid) == are_invalid);
        let dialog = |prompt: &Prompt| json!({ "type": prompt.kind, "message": short(&prompt.message) });
        let lists: [(_, Vec<_>, _); _] = [
            ("js_errors", self.errors.iter().map(short).collect(), "Some scripts failed (js_errors)."),
            ("dialogs", prompts(false).map(dialog).collect(), "The page's dialogs were dismissed."),
            ("invalid", prompts(true).map(|it| short(&it.message)).collect(), "The form is invalid, and was not sent."),
        ];
        for (name, items, note) in lists.into_iter().filter(|(_, items, _)| !items.is_empty()) {
            record.set(name, &items[..items.len().min(MOST_MESSAGES)]);
            record.note(note);
        }
        // The Page's own copy of the address is without secrets.
        if let Some(url) =
            after.page().ok().and_then(|page| page.pending_navigation.as_ref()).filter(|_| self.is_leaving)
        {
            record.set("pending_navigation", shown_address(url));
            record.note("The page asked for pending_navigation. To go there, read it with this session.");
        }
        Ok(record.into_reply())
    }

    fn describe(&self, page: &Page, survey: Survey, record: &mut Record) -> Result<(), Error> {
        let (before, inspector) = (self.before.page()?, survey.inspector(page));
        let Change { is_changed, added } = Change::between(before, page, survey.is_safe);
        record.set("changed", is_changed || self.has_posted);
        if !added.is_empty() {
            record.set("added", added);
        }
        let mut summary = json!(inspector.summary());
        if let Some(summary) = summary.as_object_mut().filter(|_| before.source.url == page.source.url) {
            summary.retain(|name, _| BRIEF_SUMMARY.contains(&name.as_str()));
        }
        record.set("summary", summary);

        let mut controls: Vec<_> = controls_of(&inspector).enumerate().collect();
        if controls.len() > MOST_CONTROLS {
            let known: HashSet<_> = controls_of(&survey.inspector(before)).collect();
            controls.sort_by_cached_key(|(_, control)| known.contains(control));
            if fold(&mut controls) {
                record.note("A control with alike stands for that many more, which differ only in their selectors.");
            }
            controls.truncate(MOST_CONTROLS);
            controls.sort_by_key(|(place, _)| *place);
            let count = controls.len();
            record.note(format!("{count} controls are listed, new and changed ones by preference. controls has all."));
        }
        record.set("controls", Vec::from_iter(controls.into_iter().map(|(_, control)| control)));

        let Some(render) = page.render.as_ref().filter(|it| it.budget_hit || it.net_pending > 0) else { return Ok(()) };
        if render.budget_hit {
            record.set("render_budget_hit", true);
        }
        if render.net_pending > 0 {
            record.set("net_pending", render.net_pending);
        }
        record.note("The page was still at work. If something is missing, read it with wait_for or wait_text.");
        Ok(())
    }
}

fn controls_of(inspector: &Inspector) -> impl Iterator<Item = Value> {
    inspector.controls().into_iter().take(MOST_COMPARED).map(|node| json!(inspector.control(node)))
}

/// Keeps the first of each kind that is repeated, so that a list's buttons leave room for others. True if any was.
fn fold(controls: &mut Vec<(usize, Value)>) -> bool {
    let kind = |control: &Value| {
        let mut kind = control.clone();
        kind["selector"].take();
        kind
    };
    let (mut counts, mut seen, before) = (HashMap::<Value, usize>::new(), HashSet::new(), controls.len());
    controls.iter().for_each(|(_, control)| *counts.entry(kind(control)).or_default() += 1);
    controls.retain_mut(|(_, control)| {
        let kind = kind(control);
        if counts[&kind] < LEAST_ALIKE {
            return true;
        }
        control["alike"] = (counts[&kind] - 1).into();
        seen.insert(kind)
    });
    controls.len() < before
}
