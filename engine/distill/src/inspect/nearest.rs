//! What a selector that finds nothing was likely meant to be.

use gleaner_dom::select::Path;
use rustc_hash::FxHashSet;

use super::Inspector;
use super::selectors::is_identifier;

const MOST_NAMES: usize = 5000;
const LONGEST_SELECTOR: usize = 200;
const LEAST_LIKENESS: f64 = 0.8;

impl<'a> Inspector<'a> {
    /// `source` with each class and id that the page lacks replaced by the likest that it has, if that finds anything.
    pub fn nearest_selector(&self, source: &str) -> Option<String> {
        let (mut mended, mut rest) = (String::new(), Some(source).filter(|it| it.len() <= LONGEST_SELECTOR)?);
        let [classes, ids] = ["class", "id"].map(|attribute| self.names_in(attribute));
        while let Some(at) = rest.find(['.', '#']) {
            let (before, after) = rest.split_at(at + 1);
            let end = after.find(|it: char| !it.is_alphanumeric() && !matches!(it, '-' | '_')).unwrap_or(after.len());
            let known = if before.ends_with('.') { &classes } else { &ids };
            mended.extend([before, likest(&after[..end], known).unwrap_or(&after[..end])]);
            rest = &after[end..];
        }
        mended.push_str(rest);
        let path = Path::parse(&mended).ok().filter(|_| mended != source)?;
        path.select(self.dom).into_iter().any(|node| self.shows(node)).then_some(mended)
    }

    /// The words of one attribute on all that a person can see, each once.
    fn names_in(&self, attribute: &str) -> Vec<&'a str> {
        let (shown, mut seen) = (self.elements().filter(|&node| self.shows(node)), FxHashSet::default());
        let names = shown.flat_map(|node| self.attribute(node, attribute).split_ascii_whitespace());
        names.filter(|name| is_identifier(name) && seen.insert(*name)).take(MOST_NAMES).collect()
    }
}

fn likest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    // `price` is far from `product-price` by its letters, and yet is what was meant.
    let likeness = |other: &str| {
        let is_word = other.split(['-', '_']).any(|word| word.eq_ignore_ascii_case(name));
        strsim::jaro_winkler(name, other).max(if is_word { 0.9 } else { 0.0 })
    };
    let scored = known.iter().rev().map(|other| (likeness(other), *other));
    scored.filter(|(score, _)| *score > LEAST_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}
