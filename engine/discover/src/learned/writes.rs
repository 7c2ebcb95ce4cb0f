//! The writes that a session's pages make. All their values become holes, so nothing that was sent is kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::slots::{Place, Slot, generalise};
use super::traffic::{Belongings, Exchange, Keepsake};
use crate::effects::{self, Effect};
use crate::template::{hole, hole_in_form};
use crate::tool::name_from_path;
use crate::{Action, Misfit, Outgoing, Parameter, SiteTool, Source, Template, Values, words};

/// A request that changes something. It is sent only with a person's approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    /// It ends in a hash of the request, so one that is seen again replaces itself.
    pub name: String,
    /// What is sent.
    pub request: Template,
    parameters: Vec<Parameter>,
    from_session: BTreeMap<String, Keepsake>,
}

impl Write {
    /// The write that `exchange` was, if it was one of `page`'s site and can be kept without its values.
    pub fn of(exchange: &Exchange, page: &Url, visitor: &Belongings) -> Option<Write> {
        let effect = effects::of(&exchange.method, &exchange.url, exchange.request_body.as_deref());
        if effect == Effect::Read || !exchange.is_first_party(page, &[]) {
            return None;
        }
        let (keepsakes, mut parameters, mut from_session) =
            (visitor.keepsakes(), Vec::<Parameter>::new(), BTreeMap::new());
        let (mut operation, in_page) = (None, page.path().split('/').skip(2).collect::<Vec<_>>());
        let mut judge = |slot: &Slot| {
            let (scheme, token) =
                slot.text.split_once(' ').filter(|_| slot.name == "authorization").unwrap_or(("", slot.text));
            let kept = keepsakes.iter().find(|(it, value)| value == token && token.len() >= 8 && it.has_plain_name());
            if let Some((keepsake, _)) = kept.filter(|_| scheme.chars().all(char::is_alphabetic)) {
                let name = format!("session:{}", from_session.len() + 1);
                from_session.insert(name.clone(), keepsake.clone());
                return Ok(Some(format!("{scheme} {}", hole(&name)).trim_start().to_owned()));
            }
            let is_word = slot.text.chars().all(|it| it.is_ascii_alphabetic() || "-_.".contains(it))
                && !words::is_opaque(slot.text);
            match slot.place {
                // After "users", or deep in the page's own path, a word may be someone's name.
                Place::Path if words::is_version(slot.text) => return Ok(None),
                Place::Path
                    if is_word
                        && !words::has_any(slot.name, "users u people members")
                        && (effects::is_deed(slot.text) || !in_page.contains(&slot.text)) =>
                {
                    return Ok(None);
                }
                Place::Header if is_word && words::is_one_of(slot.name, "xrequestedwith hxrequest") => return Ok(None),
                _ if slot.name == "query" && effects::of_graphql(slot.text).is_some() => {
                    let is_plain = !slot.text.contains('"')
                        && !slot
                            .text
                            .split(':')
                            .skip(1)
                            .any(|it| it.trim_start().starts_with(|it: char| it.is_ascii_digit()));
                    operation = slot
                        .text
                        .split_once('{')
                        .and_then(|(_, rest)| rest.trim_start().split(['(', ' ', '{']).next())
                        .map(str::to_owned);
                    return is_plain.then_some(None).ok_or("it has values in its document");
                }
                _ if slot.name == "operationName" => return Ok(None),
                _ => {}
            }
            let stem = if slot.place == Place::Path || !Parameter::is_name(slot.name) { "id" } else { slot.name };
            let numbered = (2..).map(|number| format!("{stem}{number}"));
            let name = [stem.to_owned()]
                .into_iter()
                .chain(numbered)
                .find(|own| parameters.iter().all(|it| it.name != *own))
                .unwrap_or_default();
            let schema = match slot.json {
                Some(Value::Null) => json!({}),
                Some(Value::Number(_)) => json!({ "type": "number" }),
                Some(Value::Bool(_)) => json!({ "type": "boolean" }),
                Some(Value::Array(_)) => json!({ "type": "array" }),
                _ => json!({ "type": "string" }),
            };
            let is_required = !slot.text.is_empty() || slot.json.is_some_and(Value::is_array);
            parameters.push(Parameter { name: name.clone(), schema, is_required, example: None });
            Ok(Some(if slot.json.is_some() { hole_in_form(&name, "value") } else { hole(&name) }))
        };
        let request = generalise(exchange, visitor, &mut judge).ok()?;
        let id = blake3::hash(&serde_json::to_vec(&request).ok()?).to_hex();
        let stem = name_from_path(&request.method.to_lowercase(), operation.as_ref().unwrap_or(&request.path));
        let write = Write { name: format!("{stem:.50}_{}", &id[..6]), request, parameters, from_session };
        (!visitor.is_in(&write)).then_some(write)
    }

    /// How it is listed.
    pub fn tool(&self) -> SiteTool {
        let Template { method, origin, path, .. } = &self.request;
        let (description, action) = (format!("{method} {origin}{path}"), Action::Request(self.request.clone()));
        SiteTool {
            name: self.name.clone(),
            description,
            source: Source::Learned,
            parameters: self.parameters.clone(),
            action,
        }
    }

    /// The request, and the values in it that come from the session.
    pub fn fill(&self, arguments: &Values, visitor: &Belongings) -> Result<(Outgoing, Vec<String>), Misfit> {
        let mut values = self.tool().conform(arguments)?;
        visitor.supply(&self.from_session, &mut values)?;
        let secrets = self.from_session.keys().filter_map(|name| values[name].as_str().map(str::to_owned)).collect();
        Ok((self.request.fill(&values)?, secrets))
    }
}
