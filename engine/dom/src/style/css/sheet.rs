//! A style sheet: the text of the rules that matter, each parsed when an element first might match it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use html5ever::Namespace;
use selectors::parser::ParseRelative;
use url::Url;

use super::{Block, Viewport, rules};
use crate::select::{Budget, Complex, List, SelectorError, Syntax};

/// Parsed selectors and declarations take about this many times the memory of their text.
const GROWTH: usize = 4;

/// A parsed style sheet.
#[derive(Default)]
pub struct Sheet {
    pub(super) text: String,
    pub(super) preludes: Vec<Prelude>,
    pub(super) rules: Vec<Rule>,
    pub(super) namespaces: Vec<(Box<str>, Namespace)>,
    pub(super) imports: Vec<Url>,
    /// For each import: its layer, and how many layers were declared before it.
    pub(crate) import_layers: Vec<(Option<u32>, usize)>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) layers: Vec<Layer>,
    /// Each `@keyframes`, by the key of its name.
    pub(crate) animations: Vec<(u32, Motion)>,
    /// Whether rules were left out at a limit.
    pub(crate) is_cut: bool,
    pub(super) is_whole: bool,
    /// Whether it declares a transition or an animation.
    pub(crate) has_motion: bool,
    /// See [`Sheet::imposed`].
    pub(crate) is_imposed: bool,
}

/// The selectors of a style rule.
pub(super) struct Prelude {
    pub text: Range<usize>,
    /// The prelude of the rule that this one is nested in.
    pub parent: Option<u32>,
    pub parsed: OnceLock<Result<List, SelectorError>>,
}

/// A run of declarations.
pub(super) struct Rule {
    pub prelude: u32,
    pub text: Range<usize>,
    pub parsed: OnceLock<Arc<Block>>,
}

/// One selector of one rule.
#[derive(Clone, Copy)]
pub struct Entry {
    pub subject: u32,
    pub ancestors: [u32; 4],
    pub rule: u32,
    pub layer: Option<u32>,
    pub(super) place_in_list: u32,
    /// For a generated box: whether it is `::after`.
    pub is_after: bool,
}

/// One mention of a cascade layer.
pub struct Layer {
    pub parent: Option<u32>,
    pub name: Option<Box<str>>,
}

/// What an animation may bring into view.
#[derive(Clone, Copy, Default)]
pub struct Motion {
    /// What is transparent or `visibility: hidden`.
    pub fades_in: bool,
    /// What is shrunk, clipped or off the screen.
    pub moves: bool,
}

impl Sheet {
    /// Parses the sheet at `url`, and keeps the rules that hold in a window of this size.
    pub fn parse(css: &str, url: &Url, viewport: Viewport) -> Sheet {
        rules::read(css, url, viewport, false)
    }

    /// As [`Sheet::parse`], and keeps the properties that have no say in what is visible, for scripts to read.
    pub fn parse_whole(css: &str, url: &Url, viewport: Viewport) -> Sheet {
        rules::read(css, url, viewport, true)
    }

    /// The sheet of a filter list or an extension. Its important declarations beat all of the page's, and what it does
    /// not display is never taken for something that a person could open.
    pub fn imposed(css: &str) -> Sheet {
        let nowhere = Url::parse("about:blank").expect("the address is valid");
        Sheet { is_imposed: true, ..Sheet::parse(css, &nowhere, Viewport::default()) }
    }

    /// The sheets that this one imports.
    pub fn imports(&self) -> &[Url] {
        &self.imports
    }

    /// The memory that it takes, for caches.
    pub fn bytes(&self) -> usize {
        size_of::<Sheet>()
            + self.text.len() * GROWTH
            + size_of_val(&self.preludes[..])
            + size_of_val(&self.rules[..])
            + size_of_val(&self.entries[..])
            + size_of_val(&self.layers[..])
            + self.imports.iter().map(|url| size_of::<Url>() + url.as_str().len()).sum::<usize>()
    }

    /// The entry's selector, if its list is valid. One that is too large might hide anything, so it ends the budget.
    pub(crate) fn selector(&self, entry: &Entry, budget: &Budget) -> Option<&Complex> {
        self.list(self.rules[entry.rule as usize].prelude, budget)?.slice().get(entry.place_in_list as usize)
    }

    pub(crate) fn block(&self, entry: &Entry) -> &Arc<Block> {
        let rule = &self.rules[entry.rule as usize];
        rule.parsed.get_or_init(|| Arc::new(Block::parse(&self.text[rule.text.clone()], self.is_whole)))
    }

    // The recursion ends at cssparser's limit on nested blocks.
    fn list(&self, prelude: u32, budget: &Budget) -> Option<&List> {
        let Prelude { text, parent, parsed } = &self.preludes[prelude as usize];
        let parse = || {
            let parent = parent.map(|parent| self.list(parent, budget).ok_or(SelectorError::Invalid)).transpose()?;
            budget.spend(text.len() * parent.map_or(4, |_| 64));
            let relative = if parent.is_some() { ParseRelative::ForNesting } else { ParseRelative::No };
            Syntax { namespaces: &self.namespaces, parent }.parse(&self.text[text.clone()], relative)
        };
        let list = parsed.get_or_init(parse);
        if matches!(list, Err(SelectorError::TooLarge)) {
            budget.exhaust();
        }
        list.as_ref().ok()
    }
}
