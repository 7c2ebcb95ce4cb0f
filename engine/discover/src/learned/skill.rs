//! Routes as files: `SKILL.md` for a model, and `routes.json` for another gleaner.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::route::{Route, State};
use crate::json;

/// The name of the file that is imported.
pub const ROUTES_FILE: &str = "routes.json";
/// The name of the other.
pub const SKILL_FILE: &str = "SKILL.md";

const FORMAT: u64 = 1;
const MOST_ROUTES: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u64,
    /// It shows damage and careless edits. What guards against a forger is that each route is validated again.
    digest: String,
    routes: Vec<Route>,
}

fn digest(routes: &[Route]) -> String {
    blake3::hash(&serde_json::to_vec(routes).unwrap_or_default()).to_hex().to_string()
}

/// The text of [`ROUTES_FILE`].
pub fn write_routes(routes: &[Route]) -> String {
    let file = File { format: FORMAT, digest: digest(routes), routes: routes.to_vec() };
    serde_json::to_string_pretty(&file).unwrap_or_default() + "\n"
}

/// The routes in such a file, none of them trusted, or what is wrong with it.
pub fn read_routes(text: &str) -> Result<Vec<Route>, String> {
    let json = json::parse(text)?;
    if json["format"] != FORMAT {
        return Err(format!("its format is not {FORMAT}"));
    }
    let File { digest: stated, routes, .. } =
        serde_json::from_value(json).map_err(|error| format!("it is no export: {error}"))?;
    if stated != digest(&routes) {
        return Err("it has been changed since it was exported".into());
    } else if routes.len() > MOST_ROUTES {
        return Err(format!("it has more than {MOST_ROUTES} routes"));
    }
    let checked = |(place, route): (usize, Route)| {
        let is_named = route.name.len() <= 64
            && crate::strict_name(&route.name) == route.name
            && route.name.ends_with(&route.id());
        let fault = route.why_private().or(route.check().err()).or((!is_named).then_some("its name is not valid"));
        fault.map_or(Ok(Route { state: State::Observed, doubted: None, ..route }), |why| {
            Err(format!("route {} is refused: {why}", place + 1))
        })
    };
    routes.into_iter().enumerate().map(checked).collect()
}

/// The text of [`SKILL_FILE`], for a site's host. What the site has chosen stands only in code.
pub fn write_skill(host: &str, routes: &[Route]) -> String {
    let name = host.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-").trim_matches('-').to_lowercase();
    let code = |text: &str| format!("`{}`", text.replace(|letter: char| letter == '`' || letter.is_control(), " "));
    let description = serde_json::Value::from(format!("Gets data from {host} without rendering its pages."));
    let mut text = format!(
        "---\nname: {name:.64}\ndescription: {description}\n---\n\n# Routes of {}\n\nRun `gleaner routes import` on this folder. Then call \
         gleaner's `get` tool with the address of one of these pages, or send its requests yourself. `{{name}}` stands for a value, \
         and `{ROUTES_FILE}` has every header and body.\n",
        code(host)
    );
    for route in routes {
        let _ = write!(text, "\n## {}\n\nPage: {}\n\n", code(&route.name), code(&route.page()));
        for (number, operation) in (1..).zip(&route.operations) {
            let request = &operation.request;
            let query = Vec::from_iter(request.query.iter().map(|(name, value)| format!("{name}={value}"))).join("&");
            let line = format!("{} {}{}?{query}", request.method, request.origin, request.path);
            let fields = Vec::from_iter(operation.shape.keys().chain(operation.gives.values()).map(|path| code(path)));
            let _ = writeln!(
                text,
                "{number}. {} gives {}",
                code(line.trim_end_matches('?')),
                if fields.is_empty() { "a cookie".into() } else { fields.join(", ") }
            );
        }
    }
    text
}
