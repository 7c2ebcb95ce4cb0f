//! What a page shows, and how much of a reply that is.

use std::collections::{BTreeMap, HashMap, HashSet};

use gleaner_dom::{Dom, Edge, NodeId, Page, Tree};
use serde_json::Value;

use crate::json;
use crate::words::is_among;

/// A page may cut a long value short.
const COMPARED_WORDS: usize = 6;
/// A shorter value is on any page by chance.
const SHORTEST_TELLING: usize = 3;
const MOST_FIELDS: usize = 40;

/// The words of a page's content, without its menus and margins.
pub struct Shown {
    words: HashSet<String>,
    pairs: HashSet<(String, String)>,
}

/// What of one reply is on a page.
#[derive(Clone, Default)]
pub struct Evidence {
    /// The path and the type of each field that is.
    pub shape: BTreeMap<String, String>,
    /// How many values are there that only a script can have put there.
    pub weight: usize,
    /// How many records the list has that most of them are from.
    pub count: usize,
    /// Whether the page leaves some of those records out.
    pub is_partial: bool,
    /// The words of the reply that are there.
    pub words: HashSet<String>,
}

impl Shown {
    pub fn of(page: &Page) -> Shown {
        let (mut all, mut walk) = (Vec::new(), page.walk(Dom::DOCUMENT));
        while let Some(edge) = walk.next() {
            match edge {
                Edge::Open(node) if page.style(node).is_blank || is_chrome(page, node) => walk.skip_node(),
                Edge::Open(node) if page.style(node).is_shown() => {
                    all.extend(words_of(page.dom().text(node).unwrap_or_default()))
                }
                _ => {}
            }
        }
        let pairs = all.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
        Shown { words: all.into_iter().collect(), pairs }
    }

    fn has(&self, words: &[String]) -> bool {
        let words = &words[..words.len().min(COMPARED_WORDS)];
        words.first().is_some_and(|first| self.words.contains(first))
            && words.windows(2).all(|pair| self.pairs.contains(&(pair[0].clone(), pair[1].clone())))
    }

    /// The letters of its different words that pass `counts`.
    pub fn letters(&self, counts: impl Fn(&String) -> bool) -> usize {
        self.words.iter().filter(|word| counts(word)).map(String::len).sum()
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// `unscripted` is the same page without its scripts, and `asked` are the values in its address.
    pub fn evidence(&self, reply: &Value, unscripted: &Shown, asked: &[&str]) -> Evidence {
        let leaves = json::leaves(reply);
        let texts = Vec::from_iter(
            leaves
                .iter()
                .map(|leaf| json::text_of(leaf.value).filter(|_| !leaf.value.is_boolean()).unwrap_or_default()),
        );
        let mut times: HashMap<(&str, &str), usize> = HashMap::new();
        leaves.iter().zip(&texts).for_each(|(leaf, text)| *times.entry((&leaf.path, text)).or_default() += 1);

        let (mut evidence, mut lists) = (Evidence::default(), HashMap::<&str, List>::new());
        for (leaf, text) in leaves.iter().zip(&texts) {
            let words = Vec::from_iter(words_of(&without_tags(text)).take(200));
            let (is_long, is_shown) = (words.concat().len() >= SHORTEST_TELLING, self.has(&words));
            let is_news =
                is_long && is_shown && !unscripted.has(&words) && !asked.iter().any(|it| it.eq_ignore_ascii_case(text));
            if is_news && evidence.shape.len() < MOST_FIELDS {
                evidence.shape.insert(leaf.path.clone(), type_of(leaf.value).into());
            }
            evidence.weight += usize::from(is_news);
            if let Some((length, index)) = leaf.record {
                let list = lists.entry(&leaf.path[..length]).or_default();
                let record = list.records.entry(index).or_default();
                let is_own = is_long && times[&(&*leaf.path, &**text)] == 1;
                record.extend(is_long.then_some((leaf.path.as_str(), is_own, is_shown)));
                list.weight += usize::from(is_news);
            }
            evidence.words.extend(words.into_iter().filter(|_| is_shown));
        }
        if let Some(list) =
            lists.values().max_by_key(|list| list.weight).filter(|list| 2 * list.weight > evidence.weight)
        {
            // A value that several records have does not say which of them is there.
            let is_there = |values: &Vec<(&str, bool, bool)>| {
                let displayed = || values.iter().filter(|(path, ..)| evidence.shape.contains_key(*path));
                let has_own = displayed().any(|&(_, is_own, _)| is_own);
                displayed().any(|&(_, is_own, is_shown)| is_shown && is_own == has_own) || displayed().next().is_none()
            };
            (evidence.count, evidence.is_partial) = (list.records.len(), !list.records.values().all(is_there));
        }
        evidence
    }
}

#[derive(Default)]
struct List<'a> {
    weight: usize,
    /// For each value: its path, whether no other record has it, and whether it is shown.
    records: HashMap<usize, Vec<(&'a str, bool, bool)>>,
}

pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::String(_) => "string",
        _ => "other",
    }
}

/// Chinese and Japanese have no spaces, so each of their characters counts as one.
fn words_of(text: &str) -> impl Iterator<Item = String> {
    let is_alone = |letter: char| matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let runs = text.split(|letter: char| !letter.is_alphanumeric()).flat_map(move |run| run.split_inclusive(is_alone));
    let parted = runs.flat_map(move |run| <[&str; 2]>::from(run.split_at(run.trim_end_matches(is_alone).len())));
    parted.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The start of a value, which may be HTML.
fn without_tags(text: &str) -> String {
    let mut parts = text[..text.floor_char_boundary(2000)].split('<');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| text + " " + part.split_once('>').map_or(part, |(_, rest)| rest))
}

fn is_chrome(page: &Page, node: NodeId) -> bool {
    let tag = |node| page.dom().tag(node).map_or("", |tag| &**tag);
    let is_of_content = || page.ancestors(node).take(32).any(|above| is_among(tag(above), "main article section li"));
    match (tag(node), page.dom().attribute_named(node, "role").unwrap_or_default()) {
        ("nav" | "aside", _) | (_, "navigation" | "banner" | "contentinfo" | "complementary") => true,
        ("header" | "footer", _) => !is_of_content(),
        _ => false,
    }
}

/// Whether a page whose scripts have not run has places that wait for them: an empty list or a notice of loading.
pub fn has_gaps(page: &Page) -> bool {
    let (dom, mut walk) = (page.dom(), page.walk(Dom::DOCUMENT));
    while let Some(edge) = walk.next() {
        let Edge::Open(node) = edge else { continue };
        let tag = dom.tag(node).map_or("", |tag| &**tag);
        let is_place = is_among(tag, "ul ol tbody table main dl")
            || (is_among(tag, "div section article p span") && dom.attribute_named(node, "id").is_some());
        let is_empty = || dom.children(node).all(|child| dom.text(child).is_some_and(|text| text.trim().is_empty()));
        let is_notice =
            |text: &str| text.trim().len() < 30 && words_of(text).next().is_some_and(|first| first == "loading");
        if page.style(node).own.is_undisplayed() || is_chrome(page, node) {
            walk.skip_node();
        } else if (is_place && is_empty()) || dom.text(node).is_some_and(is_notice) {
            return true;
        }
    }
    false
}
