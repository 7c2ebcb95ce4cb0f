//! OpenAPI 2.0, 3.0 and 3.1 to tools. Descriptions are often sloppy, so they are read as plain JSON.

use serde_json::Value;
use url::Url;

use super::is_own;
use super::schema::{self, MOST_PARAMETERS, resolve};
use crate::effects::is_deed;
use crate::json::{self, items, string, text_of};
use crate::template::{fixed, hole, hole_in_form, holes_in};
use crate::tool::name_from_path;
use crate::{Action, Catalog, Parameter, SiteTool, Source, Template, words};

const LONGEST_PATH: usize = 1000;
/// References let a small description stand for huge tools.
const MOST_BYTES: usize = 16 << 20;

/// These are the connection's or the visitor's, and no argument's.
const CLOSED_HEADERS: &str = "host cookie authorization proxyauthorization connection upgrade te trailer transferencoding \
    contentlength expect origin forwarded xforwardedfor xforwardedhost xhttpmethodoverride xhttpmethod xmethodoverride";

/// The tools of the description `text`, which came from `url`, or why it is none.
pub fn read(text: &str, url: &Url) -> Result<Catalog, String> {
    let document = json::parse_either(text)?;
    let version = text_of(&document["openapi"]).or_else(|| text_of(&document["swagger"]));
    let version = version.ok_or("it has no openapi or swagger version")?;
    if !version.starts_with(['2', '3']) {
        return Err(format!("its version, {version:.20}, is not 2 or 3"));
    }
    let (mut catalog, mut bytes) = (Catalog::default(), 0);
    let paths = document["paths"].as_object().into_iter().flatten();
    for (path, item) in paths.filter(|(path, _)| !path.starts_with("x-")) {
        let item = resolve(&document, item).inspect_err(|reason| catalog.skip(path, reason));
        let Some(item) = item.ok().filter(|item| item["get"].is_object()) else { continue };
        let own = item["get"]["operationId"].as_str().filter(|name| !name.trim().is_empty());
        let name = own.map_or_else(|| name_from_path("get", &path.replace('{', "by_")), |name| format!("{name:.200}"));
        let tool = Operation { document: &document, url, path, item, own: &item["get"] }.tool(&name);
        bytes += tool.as_ref().map_or(0, |tool| serde_json::to_vec(tool).map_or(0, |json| json.len()));
        if bytes > MOST_BYTES {
            catalog.skip(path, "the tools up to here take 16 MiB, so the rest are left out");
            break;
        }
        catalog.add(&name, tool.map_err(str::to_owned));
    }
    Ok(catalog)
}

struct Operation<'a> {
    document: &'a Value,
    url: &'a Url,
    path: &'a str,
    item: &'a Value,
    own: &'a Value,
}

impl<'a> Operation<'a> {
    fn tool(&self, name: &str) -> Result<SiteTool, &'static str> {
        let security = items(self.own.get("security").unwrap_or(&self.document["security"]));
        if !security.is_empty() && security.iter().take(64).all(|way| way.as_object().is_none_or(|it| !it.is_empty())) {
            return Err("it needs credentials");
        }
        let path = self.path.split(['?', '#']).next().unwrap_or_default();
        if !path.starts_with('/') || path.len() > LONGEST_PATH || path.split(['/', '\\']).any(|step| step == "..") {
            return Err("its path is not valid");
        } else if is_deed(name) || is_deed(path.trim_end_matches('/')) {
            return Err("its name says that it changes something");
        }
        let mut template = Template::get(&self.server()?);
        template.path = format!("{}{path}", template.path.trim_end_matches('/'));
        let mut parameters: Vec<Parameter> = Vec::new();
        for written in self.parameters()? {
            let is_required = written["required"] == true || written["in"] == "path";
            let is_free = parameters.iter().all(|other| written["name"] != *other.name);
            match self.place(written, is_free, &mut template) {
                Ok(parameter) if is_required && parameter.example.is_none() => {
                    return Err("a required parameter has no example, enum or default");
                }
                Ok(parameter) => parameters.push(Parameter {
                    is_required,
                    example: parameter.example.filter(|_| is_required),
                    ..parameter
                }),
                Err(reason) if is_required => return Err(reason),
                Err(_) => {}
            }
        }
        if holes_in(&template.path).any(|name| parameters.iter().all(|it| it.name != name || !it.is_required)) {
            return Err("its path has a parameter that is not described");
        }
        let texts = [self.own, self.item].into_iter().flat_map(|it| [&it["summary"], &it["description"]]).map(string);
        let description = texts.into_iter().find(|text| !text.trim().is_empty()).unwrap_or(path);
        let reply = resolve(self.document, &self.own["responses"]["200"]).unwrap_or(&Value::Null);
        let gives_html = reply["content"].get("text/html").is_some() || self.own["produces"][0] == "text/html";
        let action = if gives_html { Action::Page(template) } else { Action::Request(template) };
        Ok(SiteTool {
            name: name.into(),
            description: format!("{description:.1000}"),
            source: Source::Openapi,
            parameters,
            action,
        })
    }

    /// The first server that is the site's own.
    fn server(&self) -> Result<Url, &'static str> {
        let document = self.document;
        let listed =
            [self.own, self.item, document].into_iter().map(|it| items(&it["servers"])).find(|it| !it.is_empty());
        let addresses = match listed {
            Some(servers) => servers.iter().take(8).map(server_address).collect(),
            None => {
                let schemes = items(&document["schemes"]);
                let is_offered = schemes.is_empty() || schemes.iter().take(8).any(|it| it == self.url.scheme());
                let scheme = if is_offered { self.url.scheme() } else { string(&schemes[0]) };
                let origin =
                    document["host"].as_str().map(|host| format!("{scheme:.8}://{host:.300}")).unwrap_or_default();
                vec![format!("{origin}/{:.1000}", string(&document["basePath"]).trim_start_matches('/'))]
            }
        };
        let mut urls = addresses.iter().filter_map(|address| self.url.join(address).ok());
        urls.find(|url| is_own(self.url, url)).ok_or("its server is another host than the site's")
    }

    /// Its own, and those of its path that it does not replace.
    fn parameters(&self) -> Result<Vec<&'a Value>, &'static str> {
        let mut all: Vec<&Value> = Vec::new();
        for written in
            items(&self.own["parameters"]).iter().chain(items(&self.item["parameters"])).take(MOST_PARAMETERS)
        {
            let written = resolve(self.document, written)?;
            let key = |it: &'a Value| [&it["name"], &it["in"]].map(|part| string(part).get(..64).or(part.as_str()));
            if all.iter().all(|other| key(other) != key(written)) {
                all.push(written);
            }
        }
        all.sort_by_key(|written| written["in"] != "path");
        Ok(all)
    }

    /// Gives a parameter its hole in `template`.
    fn place(&self, written: &'a Value, is_free: bool, template: &mut Template) -> Result<Parameter, &'static str> {
        const UNFIT: &str = "a required parameter cannot be sent";
        let name = Some(string(&written["name"])).filter(|name| is_free && Parameter::is_name(name)).ok_or(UNFIT)?;
        let named = written["examples"].as_object().into_iter().flatten().take(8);
        let named = named.filter_map(|(_, example)| Some(&resolve(self.document, example).ok()?["value"]));
        let examples = [&written["example"], &written["x-example"]].into_iter().chain(named);
        let mut parameter = schema::parameter(self.document, name, written.get("schema").unwrap_or(written), examples)?;
        schema::describe(&mut parameter.schema, string(&written["description"]));
        let is_structured = [&parameter.schema, &parameter.schema["items"]].iter().any(|it| it["type"] == "object");
        let pattern = separator(written, self.document)
            .map_or_else(|| hole(name), |it| hole_in_form(name, &format!("join {it}")));
        match string(&written["in"]) {
            _ if is_structured || written.get("content").is_some() => return Err(UNFIT),
            "path" if template.path.contains(&hole(name)) && matches!(string(&written["style"]), "" | "simple") => {}
            "query" => template.query.push((name.to_owned(), pattern)),
            "header" if !words::is_one_of(name, CLOSED_HEADERS) && !name.contains(['[', ']', '@', ':']) => {
                template.headers.push((name.to_lowercase(), hole(name)));
            }
            _ => return Err(UNFIT),
        }
        Ok(parameter)
    }
}

/// What stands between the items of a list in a query, unless each is a pair of its own.
fn separator(written: &Value, document: &Value) -> Option<&'static str> {
    match (string(&written["style"]), string(&written["collectionFormat"])) {
        _ if written["explode"] == true => None,
        ("spaceDelimited", _) | (_, "ssv") => Some(" "),
        ("pipeDelimited", _) | (_, "pipes") => Some("|"),
        (_, "tsv") => Some("\t"),
        (_, "multi") => None,
        _ => (written["explode"] == false || (document.get("swagger").is_some() && written["type"] == "array"))
            .then_some(","),
    }
}

/// With the default of each variable.
fn server_address(server: &Value) -> String {
    let written = format!("{:.1000}", string(&server["url"]));
    holes_in(&written).take(8).fold(written.clone(), |address, name| {
        let value = text_of(&server["variables"][name]["default"]).unwrap_or_default();
        address.replacen(&hole(name), &fixed(&format!("{value:.200}")), 1)
    })
}
