//! What an agent wants, matched to tools by its words alone.

use std::collections::{BTreeSet, HashMap};

use rust_stemmers::{Algorithm, Stemmer};
use url::Url;

use crate::{SiteTool, Source, Values, json, words};

/// These say that something is wanted, and not what.
const FILLERS: &str = "get list show find fetch read search look give tell see view all me what which detail details info \
    information data please want need current api v1 v2 v3";
const DEEDS: &str =
    "buy purchase pay delete remove cancel send submit create add subscribe unsubscribe transfer reserve";
/// These are nouns too: "book details", "order history".
const MAYBE_DEEDS: &str = "book order post place update change set edit upload reply rate";

/// The share of an intent's terms that a tool must have to be taken without asking, and its lead over the next.
const SURE_SHARE: f64 = 0.6;
const SURE_LEAD: f64 = 1.15;

/// Stemmed words.
pub type Terms = BTreeSet<String>;

/// The terms of a name, a path or a sentence.
pub fn terms(text: &str) -> Terms {
    let stemmer = Stemmer::create(Algorithm::English);
    let own = gleaner_distill::query_terms(&words::of(text).join(" "));
    own.iter().filter(|word| !words::is_among(word, FILLERS)).map(|word| stemmer.stem(word).into_owned()).collect()
}

/// Whether an intent asks for something to be changed.
pub fn is_deed(intent: &str) -> bool {
    let all = words::of(intent);
    let mut words = all.iter().skip_while(|word| words::is_among(word, "please i want to can you"));
    let (verb, next) = (words.next().map_or("", |it| it), words.next().map_or("", |it| it));
    words::is_among(verb, DEEDS)
        || (words::is_among(verb, MAYBE_DEEDS) && words::is_among(next, "a an the my me this two"))
}

/// The terms of a list of tools.
#[derive(Default)]
pub struct Index {
    /// For each tool, those of its name, its path and its description.
    fields: Vec<[Terms; 3]>,
    tools_with: HashMap<String, usize>,
}

/// What `get` should do about a site's tools.
pub enum Choice {
    /// Call the tool at this place with these arguments.
    Sure(usize, Values),
    /// An API has tools on the subject, but none is plainly the one.
    Unsure,
    /// They are about other things.
    Unrelated,
}

impl Index {
    /// Indexes the tools.
    pub fn of<'a>(tools: impl IntoIterator<Item = &'a SiteTool>) -> Index {
        let mut index = Index::default();
        for tool in tools {
            let fields = [tool.name.as_str(), tool.template().map_or("", |it| &it.path), &tool.description].map(terms);
            let all = BTreeSet::from_iter(fields.iter().flatten());
            all.into_iter().for_each(|term| *index.tools_with.entry(term.clone()).or_default() += 1);
            index.fields.push(fields);
        }
        index
    }

    /// The places of the tools that have any of `wanted`, the best first.
    pub fn rank(&self, wanted: &Terms) -> Vec<(usize, f64)> {
        let rarity =
            |term| (1.0 + self.fields.len() as f64 / self.tools_with.get(term).map_or(1.0, |&it| it as f64)).ln();
        let score = |fields: &[Terms; 3]| {
            let weight = |term| {
                fields.iter().zip([3.0, 2.0, 1.0]).filter(|(own, _)| own.contains(term)).map(|it| it.1).sum::<f64>()
            };
            // A name that says more is about something narrower.
            let surplus = fields[0].difference(wanted).count() as f64;
            wanted.iter().map(|term| weight(term).min(4.0) * rarity(term)).sum::<f64>() / (1.0 + 0.25 * surplus)
        };
        let mut ranked = Vec::from_iter(self.fields.iter().map(score).enumerate().filter(|&(_, score)| score > 0.0));
        ranked.sort_by(|left, right| right.1.total_cmp(&left.1));
        ranked
    }

    /// A tool is taken only if it has a place for all that the caller has said: the address's query and path, and `arguments`.
    pub fn choose(
        &self,
        tools: &[SiteTool],
        intent: &str,
        url: &Url,
        arguments: &Values,
        is_usable: impl Fn(usize) -> bool,
    ) -> Choice {
        let in_query = url.query_pairs().map(|(name, value)| (name.into_owned(), value.into_owned().into()));
        let given = Values::from_iter(in_query.chain(arguments.clone()));
        let said = terms(&Vec::from_iter(given.values().filter_map(json::text_of)).join(" "));
        let mut wanted = &terms(intent) - &said;
        let numbers = Vec::from_iter(wanted.extract_if(.., |term| words::is_number(term)));
        let ranked = Vec::from_iter(self.rank(&wanted).into_iter().filter(|&(place, _)| is_usable(place)));
        let fit = |&(place, score): &(usize, f64)| {
            Some((place, score, bind(&tools[place], &self.fields[place], url, given.clone(), &numbers)?))
        };
        let mut fitting = ranked.iter().take(50).filter_map(fit);
        if let Some((place, score, values)) = fitting.next() {
            let [name, path, description] = &self.fields[place];
            let known =
                wanted.iter().filter(|term| [name, path, description].iter().any(|own| own.contains(*term))).count();
            let is_rival = |(other, its, _): (usize, f64, Values)| {
                its * SURE_LEAD > score && tools[other].source == tools[place].source
            };
            let is_sure = known as f64 >= SURE_SHARE * wanted.len() as f64
                && !(name.is_disjoint(&wanted) && path.is_disjoint(&wanted))
                && !fitting.next().is_some_and(is_rival);
            if is_sure {
                return Choice::Sure(place, values);
            }
        }
        // A site's search is about anything.
        let is_search =
            |&place: &usize| matches!(tools[place].source, Source::Opensearch | Source::Form) && is_usable(place);
        let mut searches = (0..tools.len()).filter(|_| !arguments.is_empty()).filter(is_search);
        let search = searches.find_map(|place| {
            Some(Choice::Sure(place, bind(&tools[place], &self.fields[place], url, given.clone(), &[])?))
        });
        let is_related =
            |&(place, _): &(usize, f64)| tools[place].source.is_api() && !self.fields[place][0].is_disjoint(&wanted);
        search.unwrap_or(if ranked.iter().any(is_related) { Choice::Unsure } else { Choice::Unrelated })
    }
}

/// The tool's arguments, if it takes all that was given and needs no more. `numbers` are those in the intent.
fn bind(tool: &SiteTool, own: &[Terms; 3], url: &Url, mut given: Values, numbers: &[String]) -> Option<Values> {
    let is_known = |name: &String| tool.parameters.iter().any(|it| it.name == *name);
    if let Some(name) = given.keys().find(|name| !is_known(name) && words::is_query(name)).cloned() {
        let search = tool.parameters.iter().find(|it| words::is_query(&it.name) && !given.contains_key(&it.name))?;
        let value = given.remove(&name)?;
        given.insert(search.name.clone(), value);
    }
    let is_explained = |segment: &&str| {
        let words = terms(segment);
        !words::has_digit(segment) && words.iter().all(|term| own[0].contains(term) || own[1].contains(term))
    };
    let path = if crate::published::is_description(url) { "" } else { url.path() };
    let unexplained = path.split('/').chain(url.fragment()).filter(|segment| !is_explained(segment));
    let mut spare =
        Vec::from_iter(unexplained.map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy().into_owned()));
    spare.extend(numbers.iter().filter(|number| !path.split('/').any(|segment| segment == *number)).cloned());
    let is_open =
        |it: &&crate::Parameter| it.is_required && it.schema.get("default").is_none() && !given.contains_key(&it.name);
    match (&spare[..], &Vec::from_iter(tool.parameters.iter().filter(is_open))[..]) {
        ([], _) => {}
        ([value], [parameter]) => _ = given.insert(parameter.name.clone(), value.as_str().into()),
        _ => return None,
    }
    tool.conform(&given).ok()
}
