//! Says where each value of a request has come from: the page's address, an earlier reply, the session, or the code.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::address::Part;
use super::constants::Origins;
use super::shown::Evidence;
use super::slots::{Place, Slot, generalise};
use super::traffic::{Belongings, Exchange, Keepsake, header};
use crate::effects::{self, Effect};
use crate::template::{fixed, hole, hole_in_form};
use crate::{Template, json, words};

const PAGING: &str = "page p pagenumber pagenum pageno";

/// A request that was answered with JSON.
pub struct Call<'a> {
    pub exchange: &'a Exchange,
    pub reply: Value,
    pub effect: Effect,
    pub evidence: Evidence,
}

/// Turns calls into templates, and notes what those need.
pub struct Explainer<'a> {
    pub calls: &'a [Call<'a>],
    pub parts: Vec<Part>,
    pub origins: Origins<'a>,
    pub keepsakes: Vec<(Keepsake, String)>,
    pub from_session: BTreeMap<String, Keepsake>,
    /// By call.
    pub gives: Vec<BTreeMap<String, String>>,
    /// The calls that are still to become operations.
    pub wanted: BTreeSet<usize>,
    pub has_doubt: bool,
}

impl Explainer<'_> {
    pub fn template(&mut self, place: usize, visitor: &Belongings) -> Result<Template, &'static str> {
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
        self.wanted.extend(earlier.iter().position(sets_cookie).filter(|_| !self.origins.is_signed_in));

        let mut named = Vec::new();
        generalise(exchange, visitor, &mut |slot| {
            named.extend((slot.place != Place::Path).then(|| (slot.name.to_lowercase(), slot.text.to_owned())));
            Ok(None)
        })?;
        let mut in_path = Vec::new();
        generalise(exchange, visitor, &mut |slot| {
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
        let pattern = self.take_within(slot, named)?;
        if pattern.is_none() {
            self.origins.check(slot)?;
            self.has_doubt |= self.origins.is_doubtful(slot);
        }
        Ok(pattern)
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
            let is_constant = !words::has_digit(slot.text) && self.origins.is_written_out(slot);
            !has_namesake && !is_constant && slot.place != Place::Header && (!is_common || are_akin)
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
        let offset = slot.text.parse::<u64>().ok().filter(|&it| it > 0)?;
        let size = match slot.name {
            // The API counts its pages from 0.
            name if words::is_one_of(name, PAGING) => 1,
            name if words::is_one_of(name, "offset skip start from") => {
                named.iter().find(|(name, _)| words::is_page_size(name))?.1.parse::<u64>().ok()?
            }
            _ => return None,
        };
        // A size that the address sets could be another next time.
        let is_fixed = size == 1 || self.parts.iter().all(|part| !words::is_page_size(&part.name));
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
    fn take_within(&mut self, slot: &Slot, named: &[(String, String)]) -> Result<Option<String>, &'static str> {
        let is_document = effects::of_graphql(slot.text).is_some() || slot.text.starts_with('[');
        if !is_document && slot.place != Place::Path && self.origins.is_written_out(slot) {
            return Ok(None);
        }
        let mut spans = Vec::new();
        for part in self.parts.iter_mut().filter(|part| part.may_vary && slot.place != Place::Header) {
            let in_document = [&*part.name, "id"]
                .into_iter()
                .flat_map(|key| [":", ": "].map(|joint| format!("{key}{joint}{}", part.value)));
            let mut in_document = in_document.filter(|_| is_document && words::is_number(&part.value));
            if let Some(end) = in_document.find_map(|text| Some(words::find_whole(slot.text, &text)? + text.len())) {
                part.is_used = true;
                spans.push((end - part.value.len()..end, hole_in_form(&part.name, "number")));
                continue;
            } else if named.contains(&(part.name.to_lowercase(), part.value.clone()))
                && !is_document
                && words::find_whole(slot.text, &part.value).is_some()
            {
                return Err("a value of the address stands twice in a request");
            }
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
        let is_again = |part: &Part| {
            part.is_used
                && part.value.len() >= 3
                && words::find_whole(
                    &rest,
                    &if is_document { format!("\"{}\"", part.value) } else { part.value.clone() },
                )
                .is_some()
        };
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
