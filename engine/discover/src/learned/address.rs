//! The pages that a route stands for.

use gleaner_policy::identity::is_tracking;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Url, form_urlencoded};

use super::traffic::Pairs;
use crate::json::{is_field_name, text_of};
use crate::template::{fill_pairs, fill_path, fixed, hole, hole_in_form, holes_in};
use crate::{Misfit, Values, words};

const MOST_PARTS: usize = 32;
/// The form of a path's hole that only a number fits, so that `/boats/new` is not taken for a boat.
const DIGITS: &str = "digits";

/// An address in which each value is a hole, or is pinned. A pinned one that may be personal is kept as `#` and its hash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Address {
    pub origin: String,
    pub path: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub query: Pairs,
    /// Some applications keep their own path and query in the fragment.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fragment_path: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fragment_query: Pairs,
}

/// One value in a page's address.
pub struct Part {
    /// Its hole's.
    pub name: String,
    pub value: String,
    pub is_in_path: bool,
    /// Whether another value would mean the same page with other data.
    pub may_vary: bool,
    pub is_used: bool,
}

impl Address {
    /// With all its values as they are, and its queries in order of their names.
    fn exact(url: &Url) -> Address {
        let pairs = |query: &str| {
            let mut pairs = Pairs::from_iter(
                form_urlencoded::parse(query.as_bytes())
                    .into_owned()
                    .filter(|(name, _)| !is_tracking(&name.to_ascii_lowercase())),
            );
            pairs.sort_by(|left, right| left.0.cmp(&right.0));
            pairs
        };
        let fragment = url.fragment().unwrap_or_default();
        let (fragment_path, fragment_query) = fragment.split_once('?').unwrap_or((fragment, ""));
        Address {
            origin: url.origin().ascii_serialization(),
            path: url.path().into(),
            query: pairs(url.query().unwrap_or_default()),
            fragment_path: fragment_path.into(),
            fragment_query: pairs(fragment_query),
        }
    }

    /// Each text, with its name if it is in a query.
    fn texts(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        let segments =
            self.path.split('/').chain(["#"]).chain(self.fragment_path.split('/')).map(|segment| (None, segment));
        segments.chain(self.query.iter().chain(&self.fragment_query).map(|(name, value)| (Some(&**name), &**value)))
    }

    /// The parts of `url`. A word of its path that `is_in_code` names the page, and does not choose its data.
    pub fn parts(url: &Url, is_in_code: impl Fn(&str) -> bool) -> Result<Vec<Part>, &'static str> {
        let (exact, mut parts, mut is_first) = (Address::exact(url), Vec::<Part>::new(), true);
        let names = Vec::from_iter(exact.texts().filter_map(|(name, _)| name));
        if exact.texts().count() > MOST_PARTS || !names.iter().all(|name| is_field_name(name)) {
            return Err("the page's address has too many parts, or data for a name");
        }
        for (name, text) in exact.texts() {
            let value = if name.is_some() { text.into() } else { percent_decode_str(text).decode_utf8_lossy() };
            let may_vary = match name {
                _ if value.is_empty() || text == "#" => false,
                Some(name) => names.iter().filter(|own| **own == name).count() == 1,
                None if words::has_digit(text) => !words::is_version(text),
                None => !is_first && !is_in_code(&format!("/{text}")),
            };
            is_first = (is_first && text.is_empty()) || text == "#";
            let is_free =
                |own: &String| !names.contains(&&**own) && parts.iter().all(|it| !it.may_vary || it.name != *own);
            let ids = std::iter::once("id".to_owned()).chain((2..).map(|number| format!("id{number}")));
            let own = name.map(str::to_owned).or_else(|| ids.into_iter().find(is_free)).unwrap_or_default();
            parts.push(Part {
                name: own,
                value: value.into_owned(),
                is_in_path: name.is_none(),
                may_vary,
                is_used: false,
            });
        }
        Ok(parts)
    }

    /// `url` with a hole for each of its `parts` that is used. With `is_private`, a word that may vary may be a person's name.
    pub fn of(url: &Url, parts: &[Part], is_private: bool) -> Address {
        let exact = Address::exact(url);
        let is_of_person = |part: &Part| {
            let before = parts.windows(2).find(|pair| std::ptr::eq(&pair[1], part)).map_or("", |pair| &pair[0].value);
            is_private
                || part.value.starts_with(['@', '~'])
                || words::has_any(before, "u user users people member members profile")
        };
        let pattern = |((_, text), part): ((_, &str), &Part)| match part {
            Part { is_used: true, is_in_path: true, .. } if words::is_number(text) => hole_in_form(&part.name, DIGITS),
            Part { is_used: true, .. } => hole(&part.name),
            Part { is_in_path: true, .. }
                if !(words::is_opaque(text) || text.contains(['=', '%']) || (part.may_vary && is_of_person(part))) =>
            {
                fixed(text)
            }
            _ => pinned(text),
        };
        let mut patterns = exact.texts().zip(parts).map(pattern);
        let path = Vec::from_iter(patterns.by_ref().take_while(|it| it != "#")).join("/");
        let fragment_path = Vec::from_iter(patterns.by_ref().take(exact.fragment_path.split('/').count())).join("/");
        let mut named = |pairs: &Pairs| pairs.iter().map(|(name, _)| name.clone()).zip(patterns.by_ref()).collect();
        let (query, fragment_query) = (named(&exact.query), named(&exact.fragment_query));
        Address { origin: exact.origin.clone(), path, query, fragment_path, fragment_query }
    }

    /// The values of its holes, if `url` is one of its pages.
    pub fn bind(&self, url: &Url) -> Option<Values> {
        let (exact, mut values) = (Address::exact(url), Values::new());
        if exact.origin != self.origin || exact.texts().count() != self.texts().count() {
            return None;
        }
        for ((own_name, pattern), (name, text)) in self.texts().zip(exact.texts()) {
            let fits = match holes_in(pattern).next() {
                Some(hole) => {
                    let value =
                        if name.is_some() { text.into() } else { percent_decode_str(text).decode_utf8().ok()? };
                    values.insert(hole.to_owned(), value.into());
                    !text.is_empty() && text != "#" && (words::is_number(text) || pattern != hole_in_form(hole, DIGITS))
                }
                None => pattern == fixed(text) || pattern == pinned(text),
            };
            if !fits || own_name != name {
                return None;
            }
        }
        Some(values)
    }

    /// Whether a value of it is known only by its hash.
    pub fn is_pinned(&self) -> bool {
        self.texts().any(|(_, pattern)| pattern.len() > 1 && pattern.starts_with('#'))
    }

    pub fn holes(&self) -> impl Iterator<Item = &str> {
        self.texts().flat_map(|(_, pattern)| holes_in(pattern))
    }

    /// The page for these values.
    pub fn fill(&self, values: &Values) -> Result<Url, Misfit> {
        let url =
            Url::parse(&self.origin).ok().filter(|url| matches!(url.scheme(), "http" | "https") && !self.is_pinned());
        let mut url = url.ok_or_else(|| Misfit::new("the route does not know its page's whole address", &self.path))?;
        let query = |pairs| fill_pairs(pairs, values).map(|text| Some(text).filter(|it| !it.is_empty()));
        url.set_path(&fill_path(&self.path, values)?);
        url.set_query(query(&self.query)?.as_deref());
        let fragment = [Some(fill_path(&self.fragment_path, values)?), query(&self.fragment_query)?];
        url.set_fragment(
            Some(Vec::from_iter(fragment.into_iter().flatten()).join("?")).filter(|it| !it.is_empty()).as_deref(),
        );
        Ok(url)
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let query = |pairs: &Pairs| {
            String::from_iter(
                pairs
                    .iter()
                    .enumerate()
                    .map(|(at, (name, value))| format!("{}{name}={value}", if at == 0 { '?' } else { '&' })),
            )
        };
        let fragment = self.fragment_path.clone() + &query(&self.fragment_query);
        let mark = if fragment.is_empty() { "" } else { "#" };
        write!(out, "{}{}{}{mark}{fragment}", self.origin, self.path, query(&self.query))
    }
}

fn pinned(text: &str) -> String {
    format!("#{}", &blake3::hash(text.as_bytes()).to_hex()[..12])
}

/// `url` with each argument in its `{name}` place, or else in the query.
pub fn with_arguments(url: &Url, arguments: &Values) -> Result<Url, Misfit> {
    if let Some((name, _)) =
        arguments.iter().find(|(_, value)| text_of(value).is_none() && !value.is_array() && !value.is_null())
    {
        return Err(Misfit::new("an argument for an address must be text, a number or a list", name));
    } else if arguments.is_empty() {
        return Ok(url.clone());
    }
    let (mut filled, mut path) = (url.clone(), fixed(url.path()));
    let mut query = Pairs::from_iter(url.query_pairs().map(|(name, value)| (name.into_owned(), fixed(&value))));
    let mut values = Values::new();
    for (number, (name, value)) in arguments.iter().filter(|(_, value)| !value.is_null()).enumerate() {
        let (own, place, in_query) = (hole(&number.to_string()), format!("%7B{name}%7D"), fixed(&hole(name)));
        values.insert(number.to_string(), value.clone());
        if path.contains(&place) || query.iter().any(|(_, pattern)| *pattern == in_query) {
            path = path.replace(&place, &own);
            query
                .iter_mut()
                .filter(|(_, pattern)| *pattern == in_query)
                .for_each(|(_, pattern)| pattern.clone_from(&own));
        } else {
            query.retain(|(other, _)| other != name);
            query.push((name.clone(), own));
        }
    }
    filled.set_path(&fill_path(&path, &values)?);
    filled.set_query(Some(fill_pairs(&query, &values)?).filter(|it| !it.is_empty()).as_deref());
    Ok(filled)
}
