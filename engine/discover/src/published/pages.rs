//! Tools that lead to web pages: OpenSearch templates, GET forms, and the patterns in a sitemap.

use std::collections::BTreeMap;

use gleaner_distill::inspect::Inspector;
use gleaner_dom::{Dom, Page, Tree, xml};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;

use super::is_own;
use super::schema::{MOST_PARAMETERS, describe};
use crate::effects::{self, Effect};
use crate::json::{items, string};
use crate::template::{fixed, hole};
use crate::tool::name_from_path;
use crate::{Action, Catalog, Parameter, SiteTool, Source, Template, words};

const MOST_FORMS: usize = 10;
const MOST_PATTERNS: usize = 20;
/// This many pages that differ in one segment make a pattern.
const LEAST_PAGES: usize = 3;
const DEEPEST_PATTERN: usize = 8;
/// What a search is proven with.
const TRIAL: &str = "test";

/// Where the page says that its OpenSearch description is.
pub fn opensearch_link(page: &Page) -> Option<Url> {
    let dom = page.dom();
    let holds =
        |node, name, word: &str| dom.attribute_named(node, name).is_some_and(|it| it.to_lowercase().contains(word));
    let mut links =
        dom.subtree(Dom::DOCUMENT).filter(|&node| holds(node, "rel", "search") && holds(node, "type", "opensearch"));
    links
        .find_map(|link| page.base_url().join(dom.attribute_named(link, "href")?).ok())
        .filter(|it| is_own(&page.source.url, it))
}

/// The search of the OpenSearch description `text`, which came from `url`. <https://github.com/dewitt/opensearch>
pub fn opensearch(text: &str, url: &Url) -> Result<Catalog, String> {
    let mut dom = Dom::default();
    xml::parse_document(&mut dom, Dom::DOCUMENT, text.trim_start()).map_err(|_| "it is not well-formed XML")?;
    let named = |wanted: &'static str| {
        dom.subtree(Dom::DOCUMENT)
            .filter(|&node| dom.name(node).is_some_and(|name| &*name.local == wanted))
            .collect::<Vec<_>>()
    };
    let attribute = |node, name| dom.attribute_named(node, name).unwrap_or_default();
    let is_search = |&node: &_| {
        matches!(&*attribute(node, "method").to_lowercase(), "" | "get")
            && matches!(attribute(node, "rel"), "" | "results")
            && !attribute(node, "type").contains("suggestions")
    };
    let element = named("Url").into_iter().filter(is_search).min_by_key(|&node| attribute(node, "type") != "text/html");
    let element = element.ok_or("it has no search by GET")?;
    // The parser would escape a brace, so a word stands in for the terms.
    const MARK: &str = "gleanersearchterms";
    let plain = |written: &str| {
        let mut parts = written.split('{');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            let (name, rest) = part.split_once('}').unwrap_or(("", part));
            let usual =
                [("searchTerms", MARK), ("startIndex", "1"), ("startPage", "1"), ("count", "10"), ("language", "*")];
            let value = usual.iter().find(|(own, _)| *own == name || (name == "searchTerms?" && *own == "searchTerms"));
            text + value.map_or(if name.ends_with("Encoding") { "UTF-8" } else { "" }, |(_, value)| value) + rest
        })
    };
    let mut address = url.join(&plain(attribute(element, "template"))).map_err(|_| "its template is no address")?;
    for extra in dom.children(element).filter(|&it| !attribute(it, "name").is_empty()).take(MOST_PARAMETERS) {
        address.query_pairs_mut().append_pair(attribute(extra, "name"), &plain(attribute(extra, "value")));
    }
    if !is_own(url, &address) || !address[url::Position::BeforePath..url::Position::AfterQuery].contains(MARK) {
        return Err("its template is for another host, or takes no terms".into());
    }
    let mut template = Template::get(&address);
    template.query.retain(|(_, value)| !value.is_empty());
    let texts = template.query.iter_mut().map(|(_, value)| value).chain([&mut template.path]);
    texts.for_each(|text| *text = text.replace(MARK, &hole("query")));
    let description =
        named("Description").first().map_or("Searches the site".into(), |&it| dom.child_text(it).to_string());
    let parameters = vec![Parameter { example: Some(TRIAL.into()), ..Parameter::required("query", "string") }];
    let mut catalog = Catalog::default();
    let tool = SiteTool {
        name: "search".into(),
        description,
        source: Source::Opensearch,
        parameters,
        action: Action::Page(template),
    };
    catalog.add("search", Ok(tool));
    Ok(catalog)
}

/// The page's GET forms that have named fields.
pub fn forms(page: &Page) -> Catalog {
    let (inspector, mut catalog) = (Inspector::new(page, true), Catalog::default());
    for form in
        inspector.describe_forms(0).map(|form| json!(form)).filter(|form| form["method"] == "GET").take(MOST_FORMS)
    {
        let Ok(mut action) = Url::parse(string(&form["action"])) else { continue };
        action.set_query(None);
        let name = format!("{}_form", name_from_path("search", action.path()));
        match form_tool(&form, &name, &action) {
            _ if !is_own(&page.source.url, &action) => catalog.skip(&name, "it is sent to another host"),
            Ok(tool) if tool.parameters.is_empty() => {}
            tool => catalog.add(&name, tool.map_err(str::to_owned)),
        }
    }
    catalog
}

fn form_tool(form: &Value, name: &str, action: &Url) -> Result<SiteTool, &'static str> {
    let (mut template, mut parameters) = (Template::get(action), Vec::<Parameter>::new());
    let is_usable = |field: &&Value| field["disabled"] != true && Parameter::is_name(string(&field["name"]));
    let fields = Vec::from_iter(items(&form["fields"]).iter().filter(is_usable).take(MOST_PARAMETERS));
    for field in &fields {
        let (own, kind, value) = (string(&field["name"]), string(&field["type"]), string(&field["value"]));
        match kind {
            "password" | "email" | "file" => return Err("it asks for a password, a mail address or a file"),
            "hidden" if !words::is_opaque(value) => template.query.push((own.to_owned(), fixed(value))),
            "hidden" | "submit" | "image" => {}
            _ if field["hidden"] == true || parameters.iter().any(|it| it.name == own) => {}
            _ => {
                let group =
                    fields.iter().copied().filter(|it| it["name"] == own && matches!(kind, "radio" | "checkbox"));
                let choices = Vec::from_iter(group.chain(items(&field["options"])).filter(|it| it["disabled"] != true));
                let value_of = |choice: &Value| choice.get("value").cloned().unwrap_or("on".into());
                let chosen =
                    choices.iter().find(|it| it["checked"] == true || it["selected"] == true).map(|it| value_of(it));
                let default = if choices.is_empty() { field.get("value").cloned() } else { chosen };
                let mut schema =
                    json!({ "type": if matches!(kind, "number" | "range") { "number" } else { "string" } });
                if !choices.is_empty() && field.get("more_options").is_none() {
                    schema["enum"] = choices.iter().map(|it| value_of(it)).collect();
                }
                describe(&mut schema, string(field.get("label").unwrap_or(&field["placeholder"])));
                default.iter().for_each(|default| schema["default"] = default.clone());
                let is_required = field["required"] == true || default.is_some();
                let trial = || {
                    schema["enum"].get(0).cloned().unwrap_or(if schema["type"] == "number" {
                        1.into()
                    } else {
                        TRIAL.into()
                    })
                };
                let example = default.or_else(|| (is_required || words::is_query(own)).then(trial));
                template.query.push((own.to_owned(), hole(own)));
                parameters.push(Parameter { name: own.to_owned(), schema, is_required, example });
            }
        }
    }
    let description = format!("The form that leads to {}", action.path());
    let tool = SiteTool {
        name: name.into(),
        description,
        source: Source::Form,
        parameters,
        action: Action::Page(template.clone()),
    };
    let trial = template.fill(&tool.example()).map_err(|misfit| misfit.cause)?;
    (effects::of("GET", &trial.url, None) == Effect::Read)
        .then_some(tool)
        .ok_or("its address says that it changes something")
}

/// A reader for each pattern, such as `/products/{id}`, that several of a sitemap's pages have.
pub fn patterns(pages: &[Url], site: &Url) -> Catalog {
    let mut found: BTreeMap<(String, String), (usize, &str)> = BTreeMap::new();
    for url in pages.iter().filter(|url| url.query().is_none() && url.path().len() < 300 && is_own(site, url)) {
        let segments = Vec::from_iter(url.path().split('/').take(DEEPEST_PATTERN + 1));
        let last = segments.iter().rposition(|segment| !segment.is_empty()).unwrap_or(0);
        let place =
            segments.iter().rposition(|segment| words::is_number(segment)).filter(|&it| it + 1 == last).unwrap_or(last);
        if place < 2 || segments.len() > DEEPEST_PATTERN {
            continue;
        }
        let own = segments[place];
        let stem =
            own.rsplit_once('.').filter(|(_, kind)| words::is_among(kind, "html htm php aspx")).map_or(own, |it| it.0);
        let pattern = hole("id") + &own[stem.len()..];
        let path = [&segments[..place], &[&pattern], &segments[place + 1..]].concat().join("/");
        found.entry((url.origin().ascii_serialization(), path)).or_insert((0, stem)).0 += 1;
    }
    let mut found = Vec::from_iter(found.into_iter().filter(|(_, (count, _))| *count >= LEAST_PAGES));
    found.sort_by_key(|(_, (count, _))| usize::MAX - count);
    let mut catalog = Catalog::default();
    for ((origin, path), (count, example)) in found.into_iter().take(MOST_PATTERNS) {
        let (name, example) = (name_from_path("read", &path), percent_decode_str(example).decode_utf8_lossy());
        let description = format!("Reads one of the {count} pages at {path}, such as {example}");
        let parameters = vec![Parameter { example: Some(example.into()), ..Parameter::required("id", "string") }];
        let is_deed =
            effects::is_deed(path.trim_end_matches('/')) || path.split("/{").next().is_some_and(effects::is_deed);
        let action = Action::Page(Template { method: "GET".into(), origin, path, ..Template::default() });
        let tool = SiteTool { name: name.clone(), description, source: Source::Sitemap, parameters, action };
        catalog.add(&name, if is_deed { Err("its address says that it changes something".into()) } else { Ok(tool) });
    }
    catalog
}
