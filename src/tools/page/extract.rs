//! The `extract` tool.

use gleaner_actors::{Call, Error};
use gleaner_distill::inspect::{Inspector, Probe, clip};
use gleaner_dom::Dom;
use gleaner_dom::select::Path;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Survey;
use super::record::Record;
use super::selectors::{no_match, path};
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::Target;
use crate::tools::{Effect, Preset, Tool};

const DEFAULT_LIMIT: usize = 50;
const MOST_FIELDS: usize = 100;
const LONGEST_NAME: usize = 100;

const FIELDS_FIX: &str = r#"pass fields such as {"title": "h2", "link": {"selector": "a", "attr": "href"}}"#;

/// Takes a record from each element that root matches (CSS). browse proposes root and fields.
#[derive(Deserialize, JsonSchema)]
pub struct Extract {
    #[serde(flatten)]
    target: Target,
    #[schemars(length(min = 1))]
    root: Option<String>,
    /// Name to selector or {selector,attr}
    #[schemars(with = "Map<String, Value>")]
    fields: Value,
    #[schemars(range(min = 1, max = 200))]
    limit: Option<usize>,
    #[serde(default)]
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: usize,
}

/// The arguments, checked.
struct Plan {
    root: Option<(String, Path)>,
    fields: Vec<Field>,
    limit: usize,
    offset: usize,
}

struct Field {
    name: String,
    selector: String,
    probe: Probe,
}

impl Tool for Extract {
    const NAME: &str = "extract";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    /// A whole collection of `browse` is a valid call.
    fn tidy(arguments: &mut Map<String, Value>) {
        if arguments.get("fields").is_some_and(Value::is_array) {
            arguments.retain(|name, _| !matches!(name.as_str(), "count" | "region"));
        }
    }

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let root = self.root.map(|source| path("root", &source).map(|path| (source, path))).transpose()?;
        let (limit, offset) = (self.limit.unwrap_or(DEFAULT_LIMIT), self.offset);
        let (plan, own_call) = (Plan { root, fields: fields(self.fields)?, limit, offset }, call.clone());
        let job = move |inspector: &Inspector, record: &mut Record| {
            // It stops early enough to give what it has.
            let search = own_call.within(own_call.remaining().mul_f32(0.8));
            plan.apply(inspector, record, &|| search.check().is_err())
        };
        Survey::up_to(self.limit, &server.settings).run(self.target, server, call, job).await
    }
}

impl Plan {
    fn apply(&self, inspector: &Inspector, record: &mut Record, should_stop: &dyn Fn() -> bool) -> Result<(), Error> {
        let roots = match &self.root {
            None => vec![Dom::DOCUMENT],
            Some((source, path)) => match inspector.roots(path, should_stop) {
                _ if should_stop() => return Err(Error::deadline().with_fix("pass a simpler root")),
                roots if roots.is_empty() => return Err(no_root(source, inspector)),
                roots => roots,
            },
        };
        let (mut records, mut next) = (Vec::new(), self.offset);
        let mut missed: Vec<&Field> = self.fields.iter().collect();
        while let Some(&root) = roots.get(next).filter(|_| records.len() < self.limit) {
            let take =
                |field: &Field| Some((field.name.clone(), inspector.take(root, &field.probe, should_stop)?.1.into()));
            let values: Map<String, Value> = self.fields.iter().filter_map(take).collect();
            missed.retain(|field| !values.contains_key(&field.name));
            if should_stop() {
                record.note("The time ran out. Simpler selectors would be quicker.");
                break;
            } else if !values.is_empty() {
                let Some(values) = record.fit(values) else { break };
                records.push(values);
            }
            next += 1;
        }
        record.set("count", records.len());
        record.set("total", roots.len());
        record.cut_at(next, roots.len());
        record.set("records", records);
        if next > self.offset && !missed.is_empty() {
            let nearest = |field: &Field| (!should_stop()).then(|| inspector.nearest_selector(&field.selector))?;
            record
                .set("missed", Map::from_iter(missed.iter().map(|field| (field.name.clone(), nearest(field).into()))));
            record.note(
                "No record has the fields in missed. Each is given with a similar selector, if the page has one.",
            );
        }
        Ok(())
    }
}

fn no_root(source: &str, inspector: &Inspector) -> Error {
    let error = no_match("root", source, inspector);
    match error.detail().is_none().then(|| inspector.collection_roots()) {
        Some(roots) if !roots.is_empty() => {
            error.with_fix("the roots of the page's collections follow, one a line").with_detail(roots.join("\n"))
        }
        _ => error,
    }
}

/// From an object by name, or from a list of `{name, selector, attr}`.
fn fields(given: Value) -> Result<Vec<Field>, Error> {
    let named = |item: Value| match item["name"].as_str() {
        Some(name) => Ok((name.to_owned(), item.clone())),
        None => Err(Error::bad_input("an item of fields has no name", FIELDS_FIX)),
    };
    let given: Vec<(String, Value)> = match given {
        Value::Object(members) => members.into_iter().collect(),
        Value::Array(items) => items.into_iter().map(named).collect::<Result<_, _>>()?,
        _ => Vec::new(),
    };
    match given.len() {
        0 => Err(Error::bad_input("fields is empty", FIELDS_FIX)),
        1..=MOST_FIELDS => given.into_iter().map(|(name, given)| field(name, &given)).collect(),
        _ => Err(Error::bad_input(format!("fields has more than {MOST_FIELDS} members"), "take them in several calls")),
    }
}

fn field(name: String, given: &Value) -> Result<Field, Error> {
    // The name may be a page's own word, by way of `browse`, and an error's cause stands outside the fence.
    let with_name = |error: Error| error.with_detail(format!("field: {}", clip(&name, LONGEST_NAME)));
    let is_known = |(key, value): (&String, &Value)| {
        matches!(key.as_str(), "name" | "selector" | "attr") && (value.is_string() || value.is_null())
    };
    let (selector, attribute) = match given {
        _ if name.len() > LONGEST_NAME => {
            return Err(Error::bad_input(format!("a field's name is longer than {LONGEST_NAME} bytes"), "shorten it"));
        }
        Value::String(selector) => (selector.as_str(), ""),
        Value::Object(members) if members.iter().all(is_known) => {
            (given["selector"].as_str().unwrap_or_default(), given["attr"].as_str().unwrap_or_default())
        }
        _ => return Err(with_name(Error::bad_input("a field is neither a selector nor {selector, attr}", FIELDS_FIX))),
    };
    let [selector, attribute] = [selector, attribute].map(|text| Some(text.trim()).filter(|text| !text.is_empty()));
    let path = selector.map(|source| path("a field's selector", &scoped(source))).transpose().map_err(with_name)?;
    let probe = Probe { path, attribute: attribute.map(str::to_owned) };
    Ok(Field { name, selector: selector.unwrap_or_default().to_owned(), probe })
}

/// A selector that starts with a combinator starts from the record.
fn scoped(selector: &str) -> String {
    if selector.starts_with(['>', '+', '~']) { format!(":scope {selector}") } else { selector.to_owned() }
}
