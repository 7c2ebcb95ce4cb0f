//! Waiting for a selector or some text.

use std::time::{Duration, Instant};

use gleaner_dom::Composed;
use gleaner_dom::select::Selector;

use crate::realm::Realm;
use crate::web;

/// Looking takes at most one part in this many of the time.
const LOOKING_SHARE: u32 = 8;

pub(super) struct Wait {
    selector: Option<Selector>,
    text: Option<String>,
    pub deadline: Instant,
    pub is_met: bool,
    /// The version of the tree that was last looked at.
    looked_at: Option<u64>,
    started: Instant,
    time_looking: Duration,
}

impl Wait {
    pub fn new(wait: gleaner_wire::Wait) -> Wait {
        Wait {
            selector: wait.selector.and_then(|selector| Selector::parse(&selector).ok()),
            text: wait.text.as_deref().map(collapsed),
            deadline: Instant::now() + wait.time,
            is_met: false,
            looked_at: None,
            started: Instant::now(),
            time_looking: Duration::ZERO,
        }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Whether it has come, now or earlier.
    pub fn check(&mut self, realm: &Realm) -> bool {
        let version = Some(realm.dom().version());
        if !self.is_met && std::mem::replace(&mut self.looked_at, version) != version {
            let started = Instant::now();
            let is_selected = |selector: &Selector| {
                let dom = realm.dom();
                dom.shown_documents().any(|document| selector.select_through_shadows(&dom, document).next().is_some())
            };
            self.is_met = self.selector.as_ref().is_none_or(is_selected)
                && self.text.as_ref().is_none_or(|text| shows(realm, text));
            self.time_looking += started.elapsed();
        }
        self.is_met
    }

    /// As [`Wait::check`], but a large page that changes at every tick is not looked at every time.
    pub fn check_if_cheap(&mut self, realm: &Realm) -> bool {
        let allowance = Duration::from_millis(20) + self.started.elapsed() / LOOKING_SHARE;
        self.time_looking < allowance && self.check(realm)
    }
}

/// The text that the page shows, with its white space collapsed.
pub(super) fn shown_text(realm: &Realm) -> String {
    collapsed(&shown_lines(realm))
}

/// The same with each block on a line of its own.
pub(super) fn shown_lines(realm: &Realm) -> String {
    shown_lines_until(realm, |_| false)
}

fn shows(realm: &Realm, wanted: &str) -> bool {
    let holds_it = |lines: &str| collapsed(lines).contains(wanted);
    holds_it(&shown_lines_until(realm, holds_it))
}

fn shown_lines_until(realm: &Realm, is_enough: impl Fn(&str) -> bool) -> String {
    let composed = Composed::new(&realm.dom());
    let mut texts = Vec::new();
    realm.for_each_window(|realm| {
        if realm.is_shown() {
            texts.push(web::rendered_text_until(realm, &composed, realm.document(), &is_enough));
        }
    });
    texts.join("\n")
}

fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
