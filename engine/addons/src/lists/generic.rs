//! Selectors for every site, such as `a[href^="https://ads.example/"]`. EasyList has hundreds for links alone, which
//! would each be tried on every link. So one search of a page's attributes finds the few that could match.

use std::collections::HashSet;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use gleaner_dom::style::Sheet;
use gleaner_dom::{Dom, LocalName};
use rustc_hash::FxHashMap;

use super::lines::is_name;
use super::{elements, hiding};

/// Up to this many texts, a search is worth the memory of its fastest form.
const MOST_FOR_A_TABLE: usize = 2000;

pub struct Generic {
    rules: Vec<(Box<str>, Arc<Sheet>)>,
    /// Those that need no particular text. The cascade finds their elements by name.
    always: Vec<usize>,
    /// For each attribute, the texts that rules need in it, and which rule each is for.
    searches: FxHashMap<LocalName, (AhoCorasick, Vec<usize>)>,
}

impl Generic {
    pub fn new(selectors: &[&str]) -> Generic {
        let (mut always, mut needs) = (Vec::new(), FxHashMap::<LocalName, (Vec<&str>, Vec<usize>)>::default());
        for (rule, selector) in selectors.iter().enumerate() {
            match needed_text(selector) {
                Some((name, text)) => needs.entry(name.into()).or_default().extend([(text, rule)]),
                None => always.push(rule),
            }
        }
        let mut searches = FxHashMap::default();
        for (name, (texts, rules)) in needs {
            let kind = (texts.len() <= MOST_FOR_A_TABLE).then_some(AhoCorasickKind::DFA);
            match AhoCorasick::builder().ascii_case_insensitive(true).kind(kind).build(texts) {
                Ok(search) => _ = searches.insert(name, (search, rules)),
                Err(_) => always.extend(rules),
            }
        }
        let rules = selectors.iter().map(|&selector| (selector.into(), hiding(&[selector]))).collect();
        Generic { rules, always, searches }
    }

    pub fn sheets_for(&self, dom: &Dom, exceptions: &HashSet<String>) -> Vec<Arc<Sheet>> {
        let mut is_due = vec![false; self.rules.len()];
        self.always.iter().for_each(|&rule| is_due[rule] = true);
        for (name, value) in elements(dom).flat_map(|element| dom.attributes(element)) {
            if let Some((search, rules)) = self.searches.get(&name.local) {
                search.find_overlapping_iter(value).for_each(|found| is_due[rules[found.pattern()]] = true);
            }
        }
        let due =
            self.rules.iter().zip(is_due).filter(|((selector, _), is_due)| {
                *is_due && (exceptions.is_empty() || !exceptions.contains(&**selector))
            });
        due.map(|((_, sheet), _)| sheet.clone()).collect()
    }
}

/// An attribute that some element must have for the selector to match, and a text that must be in it.
fn needed_text(selector: &str) -> Option<(&str, &str)> {
    let selector = Some(selector).filter(|it| !it.contains([',', '\\']))?;
    if let Some(rest) = selector.strip_prefix(['.', '#']) {
        let name = rest.split([' ', '.', '#', '[', ':', '>', '+', '~']).next().filter(|name| is_name(name))?;
        return Some((if selector.starts_with('.') { "class" } else { "id" }, name));
    }
    let (before, test) = selector.split_once('[')?;
    let (name, rest) = test.split_once("=\"").filter(|_| !before.contains(':'))?;
    let (name, text) = (name.trim_end_matches(['^', '*', '$', '~', '|']), rest.split_once('"')?.0);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    (is_plain && !text.is_empty()).then_some((name, text))
}
