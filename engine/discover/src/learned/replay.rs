//! Taking a route: which request is next, and whether each reply is still what it was.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::route::{Operation, Route};
use super::shown::type_of;
use super::traffic::{Belongings, Exchange, header};
use crate::tool::name_from_path;
use crate::{Outgoing, Values, effects, json};

/// Why a route's result cannot be trusted this time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Drift(pub &'static str);

/// One taking of a route.
pub struct Replay {
    route: Arc<Route>,
    values: Values,
    pub(super) replies: Vec<Value>,
}

impl Replay {
    /// For the page with these `values`.
    pub fn new(route: Arc<Route>, mut values: Values, visitor: &Belongings) -> Result<Replay, Drift> {
        visitor.supply(&route.from_session, &mut values).map_err(|misfit| Drift(misfit.cause))?;
        Ok(Replay { route, values, replies: Vec::new() })
    }

    /// The request to send, unless all have been answered.
    pub fn next_request(&self) -> Result<Option<Outgoing>, Drift> {
        let request = self
            .operation()
            .map(|it| it.request.fill(&self.values))
            .transpose()
            .map_err(|misfit| Drift(misfit.cause))?;
        // A value may be a verb, as in `/orders/{id}` with "cancel".
        match &request {
            Some(it)
                if effects::of(&it.method, &it.url, it.body.as_deref().map(str::as_bytes)) != effects::Effect::Read =>
            {
                Err(Drift("with these values a request may change something"))
            }
            _ => Ok(request),
        }
    }

    /// Takes the reply to that request.
    pub fn take(&mut self, exchange: &Exchange) -> Result<(), Drift> {
        let route = self.route.clone();
        let Some(operation) = route.operations.get(self.replies.len()) else { return Ok(()) };
        let reply = self.hand_on(operation, exchange)?;
        for (path, kind) in &operation.shape {
            if !json::any_at(&reply, path, &|value| type_of(value) == kind) {
                return Err(Drift("a reply is empty, or a field that the page showed has gone or has another type"));
            }
        }
        if !operation.shape.is_empty() && reply["errors"][0].is_object() {
            return Err(Drift("a reply has errors"));
        } else if !operation
            .echoes
            .iter()
            .all(|name| self.values.get(name).is_some_and(|value| is_echoed(value, &reply)))
        {
            return Err(Drift("a reply is not about what was asked"));
        }
        self.replies.push(reply);
        Ok(())
    }

    /// Whether a page has made the very requests that this would.
    pub fn is_borne_out_by(mut self, traffic: &[Exchange]) -> bool {
        let route = self.route.clone();
        route.operations.iter().all(|operation| {
            let Ok(own) = operation.request.fill(&self.values) else { return false };
            let parsed = |body: Option<&[u8]>| body.and_then(|body| serde_json::from_slice::<Value>(body).ok());
            let is_same = |seen: &&Exchange| {
                let mut extra = Vec::from_iter(seen.url.query_pairs());
                let has_all = own
                    .url
                    .query_pairs()
                    .all(|pair| extra.iter().position(|it| *it == pair).map(|at| extra.remove(at)).is_some());
                (&seen.method, seen.url.origin(), seen.url.path()) == (&own.method, own.url.origin(), own.url.path())
                    && has_all
                    && extra.iter().all(|(_, value)| value.len() >= 9 && value.parse::<f64>().is_ok())
                    && parsed(seen.request_body.as_deref()) == parsed(own.body.as_deref().map(str::as_bytes))
            };
            traffic
                .iter()
                .find(is_same)
                .is_some_and(|seen| operation.gives.is_empty() || self.hand_on(operation, seen).is_ok())
        })
    }

    /// What the replies supply: the one, or several by name.
    pub fn into_result(self) -> Value {
        result(&self.route, self.replies)
    }

    fn operation(&self) -> Option<&Operation> {
        self.route.operations.get(self.replies.len())
    }

    fn hand_on(&mut self, operation: &Operation, exchange: &Exchange) -> Result<Value, Drift> {
        let reply = exchange.reply().ok_or(Drift("a request failed, or was not answered with JSON"))?;
        for (name, place) in &operation.gives {
            let value = match place.is_empty() || place.starts_with('/') {
                true => reply.pointer(place).and_then(json::text_of),
                false => header(&exchange.response_headers, place).map(str::to_owned),
            };
            self.values.insert(name.clone(), value.ok_or(Drift("a reply lacks what the next request needs"))?.into());
        }
        Ok(reply)
    }
}

pub fn is_echoed(value: &Value, reply: &Value) -> bool {
    let wanted = json::text_of(value).unwrap_or_default().to_lowercase();
    let is_number = crate::words::is_number(&wanted);
    let mut pending = vec![reply];
    while let Some(value) = pending.pop() {
        match (value, json::text_of(value)) {
            (Value::Array(items), _) => pending.extend(items),
            (Value::Object(members), _) => pending.extend(members.values()),
            (_, Some(text)) if text == wanted || (!is_number && text.to_lowercase().contains(&wanted)) => return true,
            _ => {}
        }
    }
    false
}

pub fn result(route: &Route, replies: Vec<Value>) -> Value {
    let mut named = Map::new();
    for (operation, reply) in route.operations.iter().zip(replies).filter(|(it, _)| !it.shape.is_empty()) {
        let name = name_from_path("get", &operation.request.path).replacen("get_", "", 1);
        let name = if named.contains_key(&name) { format!("{name}_{}", named.len() + 1) } else { name };
        named.insert(name, effects::unwrapped(reply));
    }
    if named.len() == 1 { named.into_iter().next().map(|(_, only)| only).unwrap_or_default() } else { named.into() }
}
