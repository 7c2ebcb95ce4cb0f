//! A GraphQL schema to tools: one for each root query field. Arguments go as variables, so none can touch the document.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value, json};
use url::Url;

use super::schema::{MOST_PARAMETERS, describe};
use crate::json::{items, string};
use crate::template::{fixed, hole_in_form};
use crate::{Action, Body, Catalog, Parameter, SiteTool, Source, Template, words};

const PAGE_SIZE: u64 = 10;
const MOST_ROOT_FIELDS: usize = 1000;
const MOST_FIELDS_SEEN: usize = 200;
/// The most scalars and objects that are selected at the first level, and at the second.
const WIDTHS: [(usize, usize); 2] = [(24, 6), (8, 0)];
/// The most fields such as `edges` that one level passes through.
const MOST_PASSAGES: usize = 2;

/// How many wrappers of a type are asked for. Three reach into `[T!]!`, and fewer make a shallower query.
pub const WRAPPERS: [usize; 3] = [3, 2, 1];

/// What is known of a schema.
#[derive(Default)]
pub struct Schema {
    root: String,
    types: HashMap<String, Value>,
}

/// The query for the name of the root type alone.
pub const ROOT_QUERY: &str = "{__schema{queryType{name}}}";

/// The query for the whole schema.
pub fn whole_query() -> String {
    format!("{{__schema{{queryType{{name}} types{{{}}}}}}}", type_fields(3, 3))
}

/// The query for one type, for a server that caps the depth.
pub fn type_query(name: &str, wrappers: usize) -> String {
    format!("{{__type(name:{}){{{}}}}}", Value::from(name), type_fields(wrappers, wrappers - 1))
}

fn type_fields(of_fields: usize, of_arguments: usize) -> String {
    let reference = |wrappers| format!("{}kind name{}", "kind name ofType{".repeat(wrappers), "}".repeat(wrappers));
    let arguments = format!("args{{name description defaultValue type{{{}}}}}", reference(of_arguments));
    format!("kind name enumValues{{name}} fields{{name description type{{{}}} {arguments}}}", reference(of_fields))
}

/// A type as a field or an argument has it.
struct Reference<'a> {
    name: &'a str,
    kind: &'a str,
    /// Such as `[ID!]`, without a last `!`.
    written: String,
    is_required: bool,
}

impl Reference<'_> {
    fn of(wrapped: &Value) -> Option<Reference<'_>> {
        let inner = || Reference::of(&wrapped["ofType"]);
        match string(&wrapped["kind"]) {
            "NON_NULL" => Some(Reference { is_required: true, ..inner()? }),
            "LIST" => inner().map(|it| {
                let written = format!("[{}{}]", it.written, if it.is_required { "!" } else { "" });
                Reference { written, is_required: false, ..it }
            }),
            kind => name_of(wrapped).map(|name| Reference { name, kind, written: name.to_owned(), is_required: false }),
        }
    }

    fn is_scalar(&self) -> bool {
        matches!(self.kind, "SCALAR" | "ENUM")
    }
}

/// A name goes into our document, so it must be one.
fn name_of(named: &Value) -> Option<&str> {
    let name = named["name"].as_str().filter(|name| (1..=64).contains(&name.len()))?;
    let is_valid =
        name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_') && !name.as_bytes()[0].is_ascii_digit();
    is_valid.then_some(name)
}

impl Schema {
    /// From the reply to [`whole_query`] or [`ROOT_QUERY`].
    pub fn of(mut reply: Value) -> Option<Schema> {
        let root = name_of(&reply["data"]["__schema"]["queryType"])?.to_owned();
        let types = reply.pointer_mut("/data/__schema/types").and_then(Value::as_array_mut).map(std::mem::take);
        let named = types.into_iter().flatten().filter_map(|own| Some((name_of(&own)?.to_owned(), own)));
        Some(Schema { root, types: named.collect() })
    }

    /// Takes the reply to a [`type_query`]. False if it has no type.
    pub fn add(&mut self, name: &str, mut reply: Value) -> bool {
        let own = reply.pointer_mut("/data/__type").map(Value::take).filter(Value::is_object);
        own.map(|own| self.types.insert(name.to_owned(), own)).is_some()
    }

    /// The types that its tools would look into, and that it does not have yet.
    pub fn missing(&self) -> BTreeSet<String> {
        let mut missing = BTreeSet::from_iter((!self.types.contains_key(&self.root)).then(|| self.root.clone()));
        self.root_fields().for_each(|field| _ = self.tool(field, Template::default(), &mut missing));
        missing
    }

    /// Its tools, for the server at `endpoint`.
    pub fn tools(&self, endpoint: &Url) -> Catalog {
        let headers = vec![("content-type".into(), "application/json".into())];
        let (template, mut catalog) =
            (Template { method: "POST".into(), headers, ..Template::get(endpoint) }, Catalog::default());
        for field in self.root_fields() {
            let tool = self.tool(field, template.clone(), &mut BTreeSet::new());
            catalog.add(string(&field["name"]), tool.map_err(str::to_owned));
        }
        catalog
    }

    fn root_fields(&self) -> impl Iterator<Item = &Value> {
        let fields = self.types.get(&self.root).map_or(&[][..], |root| items(&root["fields"]));
        fields.iter().take(MOST_ROOT_FIELDS).filter(|field| !string(&field["name"]).starts_with('_'))
    }

    fn tool(
        &self,
        field: &Value,
        template: Template,
        missing: &mut BTreeSet<String>,
    ) -> Result<SiteTool, &'static str> {
        let (name, gives) =
            name_of(field).zip(Reference::of(&field["type"])).ok_or("its name or its type cannot be read")?;
        if matches!(name, "viewer" | "me" | "node") {
            return Err("it is about the caller, or about any object");
        }
        let (mut parameters, mut declared, mut passed, mut variables) =
            (Vec::new(), Vec::new(), Vec::new(), Map::new());
        let sizing = page_size_of(field);
        for argument in items(&field["args"]).iter().take(MOST_PARAMETERS) {
            let input = name_of(argument).zip(Reference::of(&argument["type"])).filter(|(_, takes)| takes.is_scalar());
            let is_sizing = input.as_ref().is_some_and(|(own, _)| Some(*own) == sizing);
            if is_demanded(argument) && !is_sizing {
                return Err("a required argument has no default");
            }
            let Some((own, takes)) = input else { continue };
            let mut schema = self.schema_of(&takes, missing);
            let default = argument["defaultValue"].as_str().filter(|text| text.len() < 200 && *text != "null");
            let default = default.map(|text| serde_json::from_str(text).unwrap_or_else(|_| text.into()));
            if let Some(default) = if is_sizing { Some(PAGE_SIZE.into()) } else { default } {
                schema["default"] = default;
            }
            describe(&mut schema, string(&argument["description"]));
            declared.push(format!("${own}:{}{}", takes.written, if is_demanded(argument) { "!" } else { "" }));
            passed.push(format!("{own}:${own}"));
            variables.insert(own.to_owned(), hole_in_form(own, "value").into());
            let example = is_sizing.then(|| PAGE_SIZE.into());
            parameters.push(Parameter { name: own.to_owned(), schema, is_required: is_sizing, example });
        }
        let listed =
            |parts: Vec<String>| if parts.is_empty() { String::new() } else { format!("({})", parts.join(",")) };
        let selection = if gives.is_scalar() { String::new() } else { self.selection(gives.name, 0, 0, missing) };
        let document = format!("query{}{{{name}{}{selection}}}", listed(declared), listed(passed));
        let body = Some(Body::Json(json!({ "query": fixed(&document), "variables": variables })));
        let description =
            field["description"].as_str().map_or_else(|| format!("Gives {}", gives.written), str::to_owned);
        let action = Action::Request(Template { body, ..template });
        Ok(SiteTool { name: name.to_owned(), description, source: Source::Graphql, parameters, action })
    }

    fn schema_of(&self, takes: &Reference, missing: &mut BTreeSet<String>) -> Value {
        let own = match takes.name {
            "Int" => json!({ "type": "integer" }),
            "Float" => json!({ "type": "number" }),
            "Boolean" => json!({ "type": "boolean" }),
            "String" | "ID" => json!({ "type": "string" }),
            name if takes.kind == "ENUM" => match items(&self.type_named(name, missing)["enumValues"]) {
                choices if (1..=50).contains(&choices.len()) => {
                    json!({ "type": "string", "enum": Vec::from_iter(choices.iter().filter_map(name_of)) })
                }
                _ => json!({ "type": "string" }),
            },
            _ => json!({}),
        };
        if takes.written.starts_with('[') { json!({ "type": "array", "items": own }) } else { own }
    }

    fn type_named(&self, name: &str, missing: &mut BTreeSet<String>) -> &Value {
        self.types.get(name).unwrap_or_else(|| {
            missing.insert(name.to_owned());
            &Value::Null
        })
    }

    /// The scalars of a type, and at the first level those of its objects too.
    fn selection(&self, name: &str, level: usize, passages: usize, missing: &mut BTreeSet<String>) -> String {
        let fields = Vec::from_iter(items(&self.type_named(name, missing)["fields"]).iter().take(MOST_FIELDS_SEEN));
        let is_there = |wanted: &&str| passages < MOST_PASSAGES && fields.iter().any(|field| field["name"] == *wanted);
        let passage = ["nodes", "edges", "node"].into_iter().find(is_there);
        let ((mut scalars, mut objects), mut parts) = (WIDTHS[level], Vec::new());
        for field in fields {
            let Some((own, gives)) = name_of(field).zip(Reference::of(&field["type"])) else { continue };
            let sizing = page_size_of(field);
            if items(&field["args"]).iter().take(MOST_PARAMETERS).any(|it| is_demanded(it) && name_of(it) != sizing) {
                continue;
            }
            let call = format!("{own}{}", sizing.map(|it| format!("({it}:{PAGE_SIZE})")).unwrap_or_default());
            if gives.is_scalar() && scalars > 0 {
                scalars -= 1;
                parts.push(call);
            } else if !gives.is_scalar() && Some(own) == passage {
                parts.push(call + &self.selection(gives.name, level, passages + 1, missing));
            } else if !gives.is_scalar() && objects > 0 && !matches!(own, "nodes" | "edges") {
                objects -= 1;
                parts.push(call + &self.selection(gives.name, level + 1, 0, missing));
            }
        }
        format!("{{{}}}", if parts.is_empty() { "__typename".to_owned() } else { parts.join(" ") })
    }
}

fn is_demanded(argument: &Value) -> bool {
    argument["type"]["kind"] == "NON_NULL" && argument["defaultValue"].is_null()
}

/// The argument that says how many to give. Servers refuse both `first` and `last`.
fn page_size_of(field: &Value) -> Option<&str> {
    let counts = items(&field["args"]).iter().take(MOST_PARAMETERS);
    let counts = counts.filter(|it| Reference::of(&it["type"]).is_some_and(|takes| takes.written == "Int"));
    counts.filter_map(name_of).filter(|name| words::is_page_size(name)).min_by_key(|name| *name == "last")
}

/// The answer in a reply, or the server's complaint.
pub fn answer(mut reply: Value) -> Result<Value, String> {
    let has_data = reply["data"].as_object().is_some_and(|data| data.values().any(|it| !it.is_null()));
    match reply["errors"][0]["message"].as_str() {
        Some(complaint) if !has_data => Err(complaint.to_owned()),
        Some(_) => Ok(reply),
        None if reply["data"].is_object() => Ok(reply["data"].take()),
        None => Err("the reply has no data".into()),
    }
}
