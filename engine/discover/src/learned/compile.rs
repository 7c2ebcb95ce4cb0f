//! From one render to a route.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use gleaner_dom::Page;
use serde_json::Value;
use url::Url;

use super::address::{Address, Part};
use super::constants::Origins;
use super::replay::{self, Replay};
use super::route::{MOST_OPERATIONS, Operation, Route, State};
use super::shown::{Evidence, Shown};
use super::slots::{Place, Slot, generalise};
use super::traffic::{Belongings, Exchange, Keepsake, header};
use crate::effects::{self, Effect};
use crate::template::{fixed, hole, hole_in_form};
use crate::tool::name_from_path;
use crate::{Values, json, words};

const MOST_CALLS: usize = 60;
/// With more letters than this, what the HTML says by itself is content, and no mere frame.
const MOST_FRAMING: usize = 300;
const PAGING: &str = "page p pagenumber pagenum pageno";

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
    counts: Vec<usize>,
}

struct Call<'a> {
    exchange: &'a Exchange,
    reply: Value,
    effect: Effect,
    evidence: Evidence,
}

impl Learned {
    /// Whether a replay gives what the page showed: the same fields, as many records, and their values.
    pub fn is_confirmed_by(&self, replay: &Replay) -> bool {
        let ([shown, unscripted], asked) = (&self.shown, Vec::from_iter(self.values.values().map(json::string)));
        let mut each = self.route.operations.iter().zip(&replay.replies).zip(&self.counts);
        each.all(|((operation, reply), &count)| {
            let evidence = shown.evidence(reply, unscripted, &asked);
            operation.shape.is_empty()
                || (!evidence.is_partial
                    && evidence.count == count
                    && operation.shape.keys().all(|it| evidence.shape.contains_key(it)))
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
    let asked = Vec::from_iter(parts.iter().filter(|part| part.may_vary).map(|part| part.value.as_str()));
    let calls = calls(seen, |reply| shown.evidence(reply, &unscripted, &asked));
    let suppliers = suppliers(&calls)?;

    let keepsakes = if seen.is_signed_in { seen.visitor.keepsakes() } else { Vec::new() };
    let (gives, from_session) = (vec![BTreeMap::new(); calls.len()], BTreeMap::new());
    let mut compiler =
        Compiler { calls: &calls, parts, origins, keepsakes, from_session, gives, wanted: suppliers.clone() };
    let mut kept = Vec::new();
    // From the last, since each may call for earlier ones.
    while let Some(place) = compiler.wanted.pop_last() {
        kept.insert(0, (place, compiler.template(place, seen)?));
        if kept.len() > MOST_OPERATIONS {
            return Err("the page needs too many requests");
        }
    }
    let Compiler { parts, mut gives, from_session, .. } = compiler;
    let values =
        Values::from_iter(parts.iter().filter(|it| it.is_used).map(|it| (it.name.clone(), it.value.as_str().into())));
    let operation = |(place, request): &(usize, crate::Template)| {
        let Call { reply, evidence, .. } = &calls[*place];
        let shape = if suppliers.contains(place) { evidence.shape.clone() } else { BTreeMap::new() };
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
    let is_whole = 2 * supplied >= shown.letters(|word| !(is_frame && unscripted.has_word(word)));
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
    };
    route.name = format!("{stem:.50}_{}", route.id());
    if route.is_excluded(seen.exclude) {
        return Err("the site's manifest excludes it");
    } else if seen.visitor.is_in(&route) {
        return Err("a request has a value of the visitor's own");
    }
    let result = replay::result(&route, kept.iter().map(|(place, _)| calls[*place].reply.clone()).collect());
    let counts = kept.iter().map(|(place, _)| calls[*place].evidence.count).collect();
    Ok(Learned { route: Arc::new(route), values, result, shown: [shown, unscripted], counts })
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

struct Compiler<'a> {
    calls: &'a [Call<'a>],
    parts: Vec<Part>,
    origins: Origins<'a>,
    keepsakes: Vec<(Keepsake, String)>,
    from_session: BTreeMap<String, Keepsake>,
    /// By call.
    gives: Vec<BTreeMap<String, String>>,
    /// The calls that are still to become operations.
    wanted: BTreeSet<usize>,
}

impl Compiler<'_> {
    fn template(&mut self, place: usize, seen: &Observation) -> Result<crate::Template, &'static str> {
        let (calls, exchange) = (self.calls, self.calls[place].exchange);
        if calls[place].effect != Effect::Read {
            return Err("the page gets its data by a request that may change something");
        }
        let earlier = &calls[..place];
        let values =
            earlier.iter().flat_map(|call| json::leaves(&call.reply)).filter_map(|leaf| json::text_of(leaf.value));
        self.origins.replied = values.filter(|text| text.len() < 200).map(|text| text.to_lowercase()).collect();
        let cookies = header(&exchange.request_headers, "cookie").unwrap_or_default();
        let sets_cookie = |call: &Call| {
            let set = header(&call.exchange.response_headers, "set-cookie").and_then(|it| it.split(';').next());
            call.effect == Effect::Read && set.is_some_and(|pair| cookies.contains(pair))
        };
        self.wanted.extend(earlier.iter().position(sets_cookie).filter(|_| !seen.is_signed_in));

        let mut named = Vec::new();
        generalise(exchange, seen.visitor, &mut |slot| {
            named.extend((slot.place != Place::Path).then(|| (slot.name.to_lowercase(), slot.text.to_owned())));
            Ok(None)
        })?;
        let mut in_path = Vec::new();
        generalise(exchange, seen.visitor, &mut |slot| {
            let pattern = self.explain(slot, place, &named)?;
            match pattern.as_ref().filter(|_| slot.place == Place::Path) {
                Some(own) if in_path.contains(own) => Err("a value stands twice in a request's path"),
                own => {
                    in_path.extend(own.cloned());
                    Ok(pattern)
                }
            }
        })
    }

    /// `named` are the other values of its request.
    fn explain(
        &mut self,
        slot: &Slot,
        place: usize,
        named: &[(String, String)],
    ) -> Result<Option<String>, &'static str> {
        if slot.text.is_empty() || slot.json.is_some_and(Value::is_boolean) {
            return Ok(None);
        }
        let typed = |name: &str| {
            if slot.json.is_some_and(Value::is_number) { hole_in_form(name, "number") } else { hole(name) }
        };
        if let Some(name) = self.take_part(slot, named)? {
            return Ok(Some(typed(&name)));
        } else if let Some(pattern) = self.take_offset(slot, named) {
            return Ok(Some(pattern));
        }
        let (scheme, token) =
            slot.text.split_once(' ').filter(|_| slot.place == Place::Header).unwrap_or(("", slot.text));
        if scheme.chars().all(char::is_alphabetic)
            && !self.origins.is_written_out(slot)
            && let Some(name) = self.take_handed(&Slot { text: token, ..*slot }, place)
        {
            return Ok(Some(format!("{scheme} {}", typed(&name)).trim_start().to_owned()));
        }
        self.take_within(slot)?.map_or_else(|| self.origins.check(slot).map(|()| None), |pattern| Ok(Some(pattern)))
    }

    /// The part of the address that the slot is. Equal values may be chance, so names decide where they can.
    fn take_part(&mut self, slot: &Slot, named: &[(String, String)]) -> Result<Option<String>, &'static str> {
        let is_namesake =
            |part: &Part| !part.is_in_path && slot.place != Place::Path && part.name.eq_ignore_ascii_case(slot.name);
        let fits = |part: &Part| {
            let has_namesake = !part.is_in_path && named.contains(&(part.name.to_lowercase(), part.value.clone()));
            let is_common = slot.text.len() <= 2
                || (words::is_number(slot.text) && slot.text.len() <= 3)
                || matches!(slot.text, "true" | "false");
            let are_akin = match slot.place {
                Place::Path => !self.origins.is_in_code(&format!("{}/{}", slot.name, slot.text)),
                _ if words::is_one_of(&part.name, PAGING) => words::is_one_of(slot.name, PAGING),
                _ if part.is_in_path => {
                    words::has_any(slot.name, "id no number page") && !words::is_page_size(slot.name)
                }
                _ => {
                    words::has_any(slot.name, &words::of(&part.name).join(" "))
                        || (words::is_query(&part.name) && words::is_query(slot.name))
                }
            };
            !has_namesake && slot.place != Place::Header && (!is_common || are_akin)
        };
        let equal = || (0..self.parts.len()).filter(|&at| self.parts[at].may_vary && self.parts[at].value == slot.text);
        let chosen = match (
            equal().find(|&at| is_namesake(&self.parts[at])),
            &Vec::from_iter(equal().filter(|&at| fits(&self.parts[at])))[..],
        ) {
            (Some(at), _) | (None, &[at]) => at,
            (None, []) => return Ok(None),
            (None, _) => return Err("two parts of the address have the same value"),
        };
        self.parts[chosen].is_used = true;
        Ok(Some(self.parts[chosen].name.clone()))
    }

    /// The first index of a page, if the address has the page's number and the request its size.
    fn take_offset(&mut self, slot: &Slot, named: &[(String, String)]) -> Option<String> {
        let offset = slot
            .text
            .parse::<u64>()
            .ok()
            .filter(|&it| it > 0 && words::is_one_of(slot.name, "offset skip start from"))?;
        let size = named.iter().find(|(name, _)| words::is_page_size(name))?.1.parse::<u64>().ok()?;
        // A size that the address sets could be another next time.
        let is_fixed = self.parts.iter().all(|part| !words::is_page_size(&part.name));
        let part = self.parts.iter_mut().find(|part| part.may_vary && words::is_one_of(&part.name, PAGING))?;
        let fits = is_fixed && part.value.parse::<u64>().ok()?.checked_sub(1)?.checked_mul(size)? == offset;
        part.is_used |= fits;
        fits.then(|| hole_in_form(&part.name, &format!("offset {size}")))
    }

    /// The hole for a value that an earlier reply, or else the session, has handed to the page.
    fn take_handed(&mut self, slot: &Slot, place: usize) -> Option<String> {
        let is_telling = |key: &str| {
            let is_id = words::has_any(key, "id") && (slot.place == Place::Path || words::has_any(slot.name, "id"));
            is_id || (slot.text.len() >= 4 && (words::has_digit(slot.text) || !self.origins.is_in_code(slot.text)))
        };
        let source = |(at, call): (usize, &Call)| {
            let is_it = |leaf: &json::Leaf| {
                leaf.record.is_none()
                    && !leaf.path.contains('*')
                    && json::text_of(leaf.value).as_deref() == Some(slot.text)
            };
            let in_body = json::leaves(&call.reply)
                .into_iter()
                .find(|leaf| is_it(leaf) && is_telling(leaf.key()))
                .map(|leaf| leaf.pointer);
            let in_head = || {
                call.exchange
                    .response_headers
                    .iter()
                    .find(|(name, value)| name.starts_with("x-") && value == slot.text && is_telling(name))
            };
            Some((at, in_body.or_else(|| Some(in_head()?.0.clone()))?))
        };
        if let Some((at, pointer)) = self.calls[..place].iter().enumerate().rev().find_map(source) {
            let name = format!("reply:{}", self.gives.iter().map(BTreeMap::len).sum::<usize>() + 1);
            self.wanted.insert(at);
            self.gives[at].insert(name.clone(), pointer);
            return Some(name);
        }
        let (keepsake, _) =
            self.keepsakes.iter().find(|(it, value)| value == slot.text && it.has_plain_name() && is_telling("id"))?;
        let name = format!("session:{}", self.from_session.len() + 1);
        self.from_session.insert(name.clone(), keepsake.clone());
        Some(name)
    }

    /// The pattern for a slot that has parts of the address within it, as `7.json` or a query in JSON has.
    fn take_within(&mut self, slot: &Slot) -> Result<Option<String>, &'static str> {
        let is_document = effects::of_graphql(slot.text).is_some() || slot.text.starts_with('[');
        let mut spans = Vec::new();
        for part in self.parts.iter_mut().filter(|part| part.may_vary && slot.place != Place::Header) {
            let is_stem = slot.place == Place::Path
                && slot.text.strip_prefix(&part.value).is_some_and(|rest| rest.starts_with('.'));
            let spellings = [(part.value.clone(), ""), (part.value.to_lowercase(), "lower")];
            let mut found = spellings
                .iter()
                .filter_map(|(text, form)| Some((words::find_whole(slot.text, text)?, text.len(), *form)));
            let Some((at, length, form)) = found.next().filter(|_| is_stem || part.value.len() >= 3) else {
                if part.value.len() >= 3
                    && words::find_whole(&slot.text.to_lowercase(), &part.value.to_lowercase()).is_some()
                {
                    return Err("the page changes a value of its address in a way that is not known");
                }
                continue;
            };
            let is_quoted = slot.text[..at].ends_with('"') && slot.text[at + length..].starts_with('"');
            let pattern = match form {
                "" if is_quoted => hole_in_form(&part.name, "quoted"),
                // It is the name of a field there, or else could change the document.
                _ if is_document => continue,
                "" => hole(&part.name),
                form => hole_in_form(&part.name, form),
            };
            part.is_used = true;
            spans.push((at..at + length, pattern));
        }
        spans.sort_by_key(|(span, _)| span.start);
        let (mut pattern, mut rest, mut from) = (String::new(), String::new(), 0);
        for (span, own) in &spans {
            let before = slot.text.get(from..span.start).ok_or("two parts of the address overlap in a request")?;
            pattern.extend([fixed(before), own.clone()]);
            rest.push_str(before);
            from = span.end;
        }
        rest.push_str(&slot.text[from..]);
        let is_again =
            |part: &Part| part.is_used && part.value.len() >= 3 && rest.contains(&format!("\"{}\"", part.value));
        match spans.is_empty() {
            true => Ok(None),
            false
                if is_document
                    && effects::of_graphql(&rest).is_some()
                    && !self.parts.iter().any(is_again)
                    && slot.name == "query" =>
            {
                self.origins.check(&Slot { text: &rest, ..*slot }).map(|()| Some(pattern + &fixed(&slot.text[from..])))
            }
            false if words::is_opaque(&rest) || self.parts.iter().any(is_again) => {
                Err("a request mixes the address with other values")
            }
            false => Ok(Some(pattern + &fixed(&slot.text[from..]))),
        }
    }
}
