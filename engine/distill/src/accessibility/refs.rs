//! The numbers by which an agent points at elements. None is ever given twice, so a ref never means another element.

use gleaner_dom::{Dom, LiveId, NodeId, Page, Tree, local_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_password;

/// Past this many, the refs of elements that are on no page are forgotten. Until then, one that comes back keeps its own.
const MOST_KEPT: usize = 200_000;
const MOST_PASSWORDS: usize = 16;

/// The refs of one session's tabs.
#[derive(Default)]
pub struct Refs {
    /// By the run of the document, and the element's id in it.
    numbers: FxHashMap<(u64, LiveId), u64>,
    /// The fields that have held a password.
    secret: FxHashSet<(u64, LiveId)>,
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

    /// Whether a field is for a password, or was when it was last asked about. Pages change its type to show it.
    pub fn is_secret(&mut self, page: &Page, field: NodeId) -> bool {
        let key = || page.run().zip(page.live_id(field));
        if is_password(page.dom(), field) {
            self.secret.extend(key());
            return true;
        }
        !self.secret.is_empty() && key().is_some_and(|key| self.secret.contains(&key))
    }

    /// What such fields hold, each with whether the page shows it.
    pub fn passwords(&mut self, page: &Page) -> Vec<(String, bool)> {
        let dom = page.dom();
        let inputs = page.subtree(Dom::DOCUMENT).filter(|&node| dom.is(node, &local_name!("input")));
        let fields = inputs.filter(|&input| self.is_secret(page, input)).take(MOST_PASSWORDS);
        fields
            .map(|field| (dom.value(field), !is_password(dom, field)))
            .filter(|(value, _)| !value.is_empty())
            .collect()
    }

    /// Forgets the documents that are not among `pages`.
    pub fn retain(&mut self, pages: &[&Page]) {
        let reports = || pages.iter().filter_map(|page| page.render.as_ref());
        self.numbers.retain(|(run, _), _| reports().any(|report| report.run == *run));
        if self.numbers.len() > MOST_KEPT {
            let shown: FxHashSet<_> = reports().flat_map(|it| it.live_ids.iter().map(|&id| (it.run, id))).collect();
            self.numbers.retain(|key, _| shown.contains(key));
        }
        self.secret.retain(|key| self.numbers.contains_key(key));
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.numbers.len() * 2 * size_of::<((u64, LiveId), u64)>()
    }
}
