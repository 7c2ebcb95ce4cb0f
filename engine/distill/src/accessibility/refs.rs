//! The numbers by which an agent points at elements. None is ever given twice, so a ref never means another element.

use gleaner_dom::{LiveId, NodeId, Page};
use rustc_hash::{FxHashMap, FxHashSet};

/// Past this many, the refs of elements that are on no page are forgotten. Until then, one that comes back keeps its own.
const MOST_KEPT: usize = 200_000;

/// The refs of one session's tabs.
#[derive(Default)]
pub struct Refs {
    /// By the run of the document, and the element's id in it.
    numbers: FxHashMap<(u64, LiveId), u64>,
    /// Those of fields that have held a password.
    secret: FxHashSet<u64>,
    last: u64,
}

impl Refs {
    /// The number in a ref such as `e7`, `ref=e7` or Playwright's `f1e7`, if `text` is one.
    pub fn parse(text: &str) -> Option<u64> {
        let text = text.trim().trim_start_matches("aria-").trim_start_matches("ref=");
        let (frame, number) = text.split_once('e')?;
        let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let is_ref = is_number(number) && (frame.is_empty() || frame.strip_prefix('f').is_some_and(is_number));
        // No ref of ours names a frame.
        is_ref.then(|| number.parse().ok().filter(|_| frame.is_empty()).unwrap_or(0))
    }

    /// The element's number, unless it is not in a running document.
    pub fn number(&mut self, page: &Page, element: NodeId) -> Option<u64> {
        let next = || {
            self.last += 1;
            self.last
        };
        Some(*self.numbers.entry((page.run()?, page.live_id(element)?)).or_insert_with(next))
    }

    /// The element that has this number, if it is on `page`.
    pub fn element(&self, page: &Page, number: u64) -> Option<NodeId> {
        let (&(run, id), _) = self.numbers.iter().find(|(_, own)| **own == number)?;
        page.node_of(run, id)
    }

    /// Keeps a field's value out of every snapshot, whatever type the page gives it later.
    pub fn keep_secret(&mut self, number: u64) {
        self.secret.insert(number);
    }

    pub(super) fn is_secret(&self, number: u64) -> bool {
        self.secret.contains(&number)
    }

    /// Forgets the documents that are not among `pages`.
    pub fn retain(&mut self, pages: &[&Page]) {
        let reports = || pages.iter().filter_map(|page| page.render.as_ref());
        let before = self.numbers.len();
        self.numbers.retain(|(run, _), _| reports().any(|report| report.run == *run));
        if self.numbers.len() > MOST_KEPT {
            let shown: FxHashSet<_> = reports().flat_map(|it| it.live_ids.iter().map(|&id| (it.run, id))).collect();
            self.numbers.retain(|key, _| shown.contains(key));
        }
        if self.numbers.len() < before && !self.secret.is_empty() {
            self.secret = self.numbers.values().copied().filter(|number| self.secret.contains(number)).collect();
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.numbers.len() * 2 * size_of::<((u64, LiveId), u64)>()
    }
}
