//! A site's tools, and what could not become one.

use std::collections::HashSet;

use gleaner_distill::inspect::clip;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::{Misfit, Parameter, Template, Values, parameter, words};

const MOST_TOOLS: usize = 5000;
const MOST_SKIPS: usize = 100;
const LONGEST_NAME: usize = 128;
const LONGEST_STRICT_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 240;

/// Where a tool comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Source {
    Mcp,
    Openapi,
    Graphql,
    Opensearch,
    Form,
    Sitemap,
    Learned,
}

/// One thing that a site can be asked. Its name and description come from the web.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct SiteTool {
    pub name: String,
    pub description: String,
    pub source: Source,
    pub parameters: Vec<Parameter>,
    pub action: Action,
}

/// What calling a tool does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Sends a request for data.
    Request(Template),
    /// Sends one that a web page may answer.
    Page(Template),
    /// Calls the tool of this name on the MCP server there.
    Mcp(Url, String),
    /// Takes the learned route of this name.
    Route(String),
}

/// Something that is no tool, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Skip {
    pub name: String,
    pub reason: String,
}

/// Tools whose names are safe and differ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    /// In the order of their adding.
    pub tools: Vec<SiteTool>,
    /// The first hundred.
    pub skipped: Vec<Skip>,
    #[serde(skip)]
    names: HashSet<String>,
}

impl Source {
    /// Whether its tools answer with data, and not with pages.
    pub fn is_api(self) -> bool {
        matches!(self, Source::Mcp | Source::Openapi | Source::Graphql)
    }
}

impl SiteTool {
    /// The JSON Schema of its arguments.
    pub fn input_schema(&self) -> Value {
        parameter::input_schema(&self.parameters)
    }

    /// A caller's arguments in the types that it takes.
    pub fn conform(&self, given: &Values) -> Result<Values, Misfit> {
        parameter::conform(&self.parameters, given)
    }

    /// The arguments that it is proven with.
    pub fn example(&self) -> Values {
        self.parameters.iter().filter_map(|it| Some((it.name.clone(), it.example.clone()?))).collect()
    }

    /// The path that it asks at, with its holes.
    pub fn path(&self) -> &str {
        match &self.action {
            Action::Request(template) | Action::Page(template) => &template.path,
            Action::Mcp(endpoint, _) => endpoint.path(),
            Action::Route(_) => "",
        }
    }

    /// The request that it makes, if that is one.
    pub fn template(&self) -> Option<&Template> {
        if let Action::Request(template) | Action::Page(template) = &self.action { Some(template) } else { None }
    }
}

impl Catalog {
    /// Adds a tool, or else the reason for leaving it out.
    pub(crate) fn add(&mut self, name: &str, tool: Result<SiteTool, String>) {
        let checked = tool.and_then(|tool| {
            let name = plain_name(&tool.name).ok_or("its name is no plain name")?;
            if self.tools.len() >= MOST_TOOLS {
                return Err(format!("the site has more than {MOST_TOOLS} tools"));
            } else if !self.names.insert(strict_name(&name).to_lowercase()) {
                return Err("another tool has its name".into());
            }
            Ok(SiteTool { name, description: clip(&tool.description, LONGEST_DESCRIPTION), ..tool })
        });
        match checked {
            Ok(tool) => self.tools.push(tool),
            // What stands in a refused name is not passed on.
            Err(reason) => self.skip(plain_name(name).as_deref().unwrap_or("(a tool)"), &reason),
        }
    }

    /// Notes why something has given no tool.
    pub fn skip(&mut self, name: &str, reason: &str) {
        if self.skipped.len() < MOST_SKIPS {
            self.skipped.push(Skip { name: clip(name, LONGEST_NAME), reason: clip(reason, LONGEST_DESCRIPTION) });
        }
    }

    /// Adds all of another.
    pub fn merge(&mut self, other: Catalog) {
        other.tools.into_iter().for_each(|tool| self.add(&tool.name.clone(), Ok(tool)));
        other.skipped.iter().for_each(|skip| self.skip(&skip.name, &skip.reason));
    }
}

/// A model takes a name for the host's own word, so one that is a sentence, an order or markup is refused.
fn plain_name(name: &str) -> Option<String> {
    let parts = Vec::from_iter(name.split(' ').filter(|part| !part.is_empty()));
    let is_order = words::has_any(name, "ignore disregard forget override obey reveal")
        && words::has_any(name, "instruction instructions previous prior above prompt rules");
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || " _-./:".contains(letter));
    (is_plain && !is_order && (1..=6).contains(&parts.len()) && name.len() <= LONGEST_NAME).then(|| parts.join("_"))
}

/// A tool's name as every MCP client accepts it.
pub fn strict_name(name: &str) -> String {
    let strict = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
    match strict.len() > LONGEST_STRICT_NAME {
        true => format!("{}_{}", &strict[..LONGEST_STRICT_NAME - 7], &blake3::hash(strict.as_bytes()).to_hex()[..6]),
        false => strict,
    }
}

/// A name from the words of a path, without those that every API has.
pub fn name_from_path(verb: &str, path: &str) -> String {
    let segments = path.split('/').filter(|it| !it.contains('{') && !words::is_version(it));
    let is_telling = |word: &String| word.is_ascii() && !words::is_among(word, "api rest json php html aspx index");
    let mut name = Vec::from_iter(segments.flat_map(words::of).filter(is_telling).take(6));
    if name.first().is_none_or(|first| first != verb) {
        name.insert(0, verb.to_owned());
    }
    name.join("_")
}
