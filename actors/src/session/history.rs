//! Where a session has been. Only the current document is sure to be in memory.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use url::Url;

use crate::{Budget, Cache, Content, Opened, Tenant};

/// As in browsers.
const MAX_ENTRIES: usize = 50;
const MAX_KEPT_BYTES: usize = 64 << 20;

/// The documents that one tenant's sessions have left, by entry. They give way when memory is short.
#[derive(Clone)]
pub struct KeptPages(Cache<u64, Opened>);

impl KeptPages {
    pub fn new(budget: &Budget, tenants: usize) -> KeptPages {
        KeptPages(Cache::new("history", budget, Tenant::part_of(MAX_KEPT_BYTES.min(budget.limit() / 8), tenants)))
    }
}

pub struct History {
    entries: Vec<Entry>,
    /// The place of the current entry, and its document.
    current: Option<(usize, Opened)>,
    kept: KeptPages,
}

pub struct Entry {
    pub url: Url,
    /// False for the answer to a POST, which is never asked for again.
    pub is_repeatable: bool,
    /// The run of the document that last showed it. One document may make several entries.
    pub run: Option<u64>,
    id: u64,
    kept: KeptPages,
}

impl History {
    pub fn new(kept: KeptPages) -> History {
        History { entries: Vec::new(), current: None, kept }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn position(&self) -> Option<usize> {
        self.current.as_ref().map(|(position, _)| *position)
    }

    pub fn current(&self) -> Option<&Opened> {
        self.current.as_ref().map(|(_, opened)| opened)
    }

    /// Forgets all, and has `opened` as its only entry.
    pub fn begin_at(&mut self, opened: Opened) {
        self.current.take().and_then(|(_, left)| left.tab).inspect(|tab| tab.close());
        self.entries.clear();
        self.push(opened);
    }

    /// Goes on to a new document. As in a browser, one at the same address takes the current one's place.
    pub fn push(&mut self, opened: Opened) {
        self.catch_up();
        let is_reload = |now: &Opened| now.url() == opened.url() && now.is_repeatable && opened.is_repeatable;
        let position = match self.position() {
            Some(position) if self.current().is_some_and(is_reload) => position,
            before => self.add_after(before, &opened),
        };
        self.move_to(position, opened);
    }

    /// Makes `opened` the document of the entry at `position`, and that entry current.
    pub fn move_to(&mut self, position: usize, opened: Opened) {
        let entry = &mut self.entries[position];
        (entry.url, entry.is_repeatable, entry.run) = (opened.url().clone(), opened.is_repeatable, run_of(&opened));
        self.kept.0.remove(&entry.id);
        let left = self.current.replace((position, Opened { redirected: false, ..opened }));
        if let Some((place, left)) = left.filter(|(place, _)| *place != position) {
            left.tab.iter().for_each(|tab| tab.close());
            let bytes = left.bytes();
            self.kept.0.insert(self.entries[place].id, left, bytes, Duration::MAX);
        }
    }

    /// Takes in what the tab has become. If a script has changed its address, that is a step in the history.
    pub fn catch_up(&mut self) {
        let Some((mut position, mut opened)) = self.current.take() else { return };
        if let Some(tab) = &opened.tab {
            opened.content = Content::Page(tab.page());
        }
        if *opened.url() != self.entries[position].url {
            // The script may have gone back or forward itself.
            let has_address = |place: &usize| self.entries.get(*place).is_some_and(|it| it.url == *opened.url());
            let neighbour = [position.wrapping_sub(1), position + 1].into_iter().find(has_address);
            position = neighbour.unwrap_or_else(|| self.add_after(Some(position), &opened));
        }
        self.entries[position].run = run_of(&opened);
        self.current = Some((position, opened));
    }

    /// Drops the entries after `position`, adds one for `opened`, and gives its place.
    fn add_after(&mut self, position: Option<usize>, opened: &Opened) -> usize {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        self.entries.truncate(position.map_or(0, |position| position + 1));
        if self.entries.len() >= MAX_ENTRIES {
            self.entries.remove(0);
            self.current.iter_mut().for_each(|(position, _)| *position -= 1);
        }
        let (url, is_repeatable) = (opened.url().clone(), opened.is_repeatable);
        self.entries.push(Entry {
            url,
            is_repeatable,
            run: run_of(opened),
            id: NEXT.fetch_add(1, Relaxed),
            kept: self.kept.clone(),
        });
        self.entries.len() - 1
    }
}

fn run_of(opened: &Opened) -> Option<u64> {
    opened.page().ok()?.run()
}

impl Entry {
    /// Its document, if that is still in memory.
    pub fn kept(&self) -> Option<Opened> {
        self.kept.0.get(&self.id)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.kept.0.remove(&self.id);
    }
}
