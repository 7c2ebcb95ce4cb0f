//! From one render to a route.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use gleaner_dom::Page;
use serde_json::Value;
use url::Url;

use super::address::Address;
use super::constants::Origins;
use super::explain::{Call, Explainer};
use super::replay::{self, Replay};
use super::route::{MOST_OPERATIONS, Operation, Route, State};
use super::shown::{Evidence, Shown};
use super::traffic::{Belongings, Exchange};
use crate::effects::{self, Effect};
use crate::tool::name_from_path;
use crate::{Values, json, words};

const MOST_CALLS: usize = 60;
/// With more letters than this, what the HTML says by itself is content, and no mere frame.
const MOST_FRAMING: usize = 300;

/// One render of a page.
#[expect(missing_docs)]
pub struct Observation<'a> {
    /// What was asked for.
    pub url: &'a Url,
    pub page: &'a Page,
    /// The same without its scripts.
    pub unscripted: &'a Page,
    pub traffic: &'a [Exchange],
    /// All its scripts.
    pub code: &'a str,
    pub visitor: &'a Belongings,
    pub is_signed_in: bool,
    /// The prefixes of the site's manifest.
    pub exclude: &'a [String],
}

/// A route that has only been observed.
pub struct Learned {
    /// The route.
    pub route: Arc<Route>,
    /// What its holes were this time.
    pub values: Values,
    /// What it would have given.
    pub result: Value,
    shown: [Shown; 2],
    /// By operation.
    evidence: Vec<Evidence>,
}

impl Learned {
    /// Whether a replay gives what the page showed: the same fields, as many records, and their values.
    pub fn is_confirmed_by(&self, replay: &Replay) -> bool {
        let ([shown, unscripted], asked) = (&self.shown, Vec::from_iter(self.values.values().map(json::string)));
        let mut each = self.route.operations.iter().zip(&replay.replies).zip(&self.evidence);
        each.all(|((operation, reply), seen)| {
            let own = shown.evidence(reply, unscripted, &asked);
            operation.shape.is_empty()
                || (!own.is_partial
                    && own.count == seen.count
                    && seen.shape.keys().all(|it| own.shape.contains_key(it)))
        })
    }
}

/// The route, or why the page has none.
pub fn compile(seen: &Observation) -> Result<Learned, &'static str> {
    let origins = Origins {
        code: seen.code,
        html: &seen.unscripted.source.html,
        replied: HashSet::new(),
        is_signed_in: seen.is_signed_in,
    };
    let parts = Address::parts(seen.url, |text| origins.is_in_code(text))?;
    let [shown, unscripted] = [seen.page, seen.unscripted].map(Shown::of);
    let varying = Vec::from_iter(parts.iter().filter(|part| part.may_vary).map(|part| part.value.clone()));
    let asked = Vec::from_iter(varying.iter().map(String::as_str));
    let calls = calls(seen, |reply| shown.evidence(reply, &unscripted, &asked));
    let suppliers = suppliers(&calls)?;

    let keepsakes = if seen.is_signed_in { seen.visitor.keepsakes() } else { Vec::new() };
    let (gives, from_session) = (vec![BTreeMap::new(); calls.len()], BTreeMap::new());
    let mut explainer = Explainer {
        calls: &calls,
        parts,
        origins,
        keepsakes,
        from_session,
        gives,
        wanted: suppliers.clone(),
        has_doubt: false,
    };
    let mut kept = Vec::new();
    // From the last, since each may call for earlier ones.
    while let Some(place) = explainer.wanted.pop_last() {
        kept.insert(0, (place, explainer.template(place, seen.visitor)?));
        if kept.len() > MOST_OPERATIONS {
            return Err("the page needs too many requests");
        }
    }
    let Explainer { parts, mut gives, from_session, has_doubt, .. } = explainer;
    let values =
        Values::from_iter(parts.iter().filter(|it| it.is_used).map(|it| (it.name.clone(), it.value.as_str().into())));
    let operation = |(place, request): &(usize, crate::Template)| {
        let Call { reply, evidence, .. } = &calls[*place];
        // A key that the code does not name is data, and may be a person's name.
        let general = |key| {
            if words::find_whole(seen.code, key).is_some() && !asked.contains(&key) || key.is_empty() {
                key
            } else {
                "*"
            }
        };
        let fields = evidence.shape.iter().filter(|_| suppliers.contains(place));
        let shape = BTreeMap::from_iter(
            fields.map(|(path, kind)| (Vec::from_iter(path.split('/').map(general)).join("/"), kind.clone())),
        );
        let is_echo = |(name, value): &(&String, &Value)| {
            // A page's number is in a list of records only by chance.
            let is_telling = evidence.count == 0 || json::string(value).len() > 2;
            !shape.is_empty()
                && is_telling
                && request.holes().contains(&name.as_str())
                && replay::is_echoed(value, reply)
        };
        let echoes = values.iter().filter(is_echo).map(|(name, _)| name.clone()).collect();
        Operation {
            request: request.clone(),
            effect: Effect::Read,
            gives: std::mem::take(&mut gives[*place]),
            shape,
            echoes,
        }
    };
    let operations = Vec::from_iter(kept.iter().map(operation));

    let is_frame = unscripted.letters(|_| true) < MOST_FRAMING;
    let supplied = shown.letters(|word| suppliers.iter().any(|&place| calls[place].evidence.words.contains(word)));
    let is_fragment = |it: &Exchange| {
        it.reply().is_none()
            && shown.evidence(&String::from_utf8_lossy(&it.response_body).into(), &unscripted, &asked).weight > 0
    };
    let has_other_source =
        calls.iter().any(|call| call.evidence.is_partial) || seen.traffic.iter().take(MOST_CALLS).any(is_fragment);
    let doubted =
        (has_doubt && !values.is_empty()).then(|| blake3::hash(format!("{values:?}").as_bytes()).as_bytes()[0]);
    let is_whole = !has_other_source && 2 * supplied >= shown.letters(|word| !(is_frame && unscripted.has_word(word)));
    let page = Address::of(seen.url, &parts, seen.is_signed_in);
    let stem = name_from_path("get", operations.last().map_or("", |it| &it.request.path));
    let mut route = Route {
        name: String::new(),
        state: State::Observed,
        page,
        operations,
        needs_session: seen.is_signed_in,
        from_session,
        is_whole,
        doubted,
    };
    route.name = format!("{stem:.50}_{}", route.id());
    if route.is_excluded(seen.exclude) {
        return Err("the site's manifest excludes it");
    } else if seen.visitor.is_in(&route) {
        return Err("a request has a value of the visitor's own");
    }
    let result = replay::result(&route, kept.iter().map(|(place, _)| calls[*place].reply.clone()).collect());
    let evidence = kept.iter().map(|(place, _)| calls[*place].evidence.clone()).collect();
    Ok(Learned { route: Arc::new(route), values, result, shown: [shown, unscripted], evidence })
}

/// The site's own calls that were answered, each once.
fn calls<'a>(seen: &Observation<'a>, weigh: impl Fn(&Value) -> Evidence) -> Vec<Call<'a>> {
    let mut made = HashSet::new();
    let is_new = |it: &&'a Exchange| {
        it.is_first_party(seen.url, seen.exclude) && made.insert((&it.method, &it.url, &it.request_body))
    };
    let call = |exchange: &'a Exchange| {
        let (reply, effect) =
            (exchange.reply()?, effects::of(&exchange.method, &exchange.url, exchange.request_body.as_deref()));
        Some(Call { exchange, effect, evidence: weigh(&reply), reply })
    };
    seen.traffic.iter().filter(|it| it.method != "OPTIONS").filter(is_new).take(MOST_CALLS).filter_map(call).collect()
}

/// The places of the calls whose replies the page shows.
fn suppliers(calls: &[Call]) -> Result<BTreeSet<usize>, &'static str> {
    let main = calls.iter().max_by_key(|call| call.evidence.weight).filter(|call| call.evidence.weight > 0);
    let main = main.ok_or("no reply of the site's supplied what the page shows")?;
    if main.evidence.is_partial {
        return Err("the page shows only some of the records that it is sent");
    }
    let places = BTreeSet::from_iter(
        (0..calls.len()).filter(|&at| calls[at].evidence.weight > 0 && !calls[at].evidence.is_partial),
    );
    let kinds = HashSet::<_>::from_iter(
        places.iter().map(|&at| (calls[at].exchange.url.path(), calls[at].evidence.shape.keys().next())),
    );
    // Another page of the set might need more of them, or fewer.
    (kinds.len() == places.len())
        .then_some(places)
        .ok_or("the page gathers its records by several requests of one kind")
}
