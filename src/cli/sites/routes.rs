//! `gleaner routes`: what has been learned, and moving it between machines.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use gleaner_actors::{Call, Error, Library, Tenant};
use gleaner_discover::learned::skill::{self, ROUTES_FILE, SKILL_FILE};
use gleaner_distill::safety;
use gleaner_dom::charset;
use serde_json::{Value, json};

use super::json;
use crate::cli::{print, report, tell};
use crate::server::Server;

pub const NAME: &str = "routes";

const MOST_FILE_BYTES: u64 = 8 << 20;

pub fn command() -> Command {
    Command::new(NAME).about("List, show, forget, export or import learned routes").defer(|command| {
        let subject = |name| Arg::new("subject").value_name(name).required(true);
        let either = || subject("HOST|NAME").help("A host, or the name of one route");
        let folder =
            |help| Arg::new("folder").value_name("DIR").required(true).value_parser(value_parser!(PathBuf)).help(help);
        let tenant =
            Arg::new("tenant").long("tenant").value_name("NAME").global(true).help("Whose routes, under --auth-tokens");
        command.subcommand_required(true).arg(tenant).subcommands([
            Command::new("list")
                .about("List routes and writes")
                .args([subject("HOST").required(false).help("Only this host's"), json()]),
            Command::new("show").about("Print them in full, as JSON").arg(either()),
            Command::new("forget").about("Delete them").arg(either()),
            Command::new("export")
                .about("Write a host's promoted, public routes as a skill")
                .args([subject("HOST").help("The host"), folder("Where SKILL.md and routes.json go")]),
            Command::new("import")
                .about("Validate an export against its site, and keep what holds")
                .arg(folder("The export, or its routes.json")),
        ])
    })
}

pub async fn run(server: &Server, matches: &ArgMatches) -> ExitCode {
    let (action, matches) = matches.subcommand().expect("one is required");
    let tenant = matches.get_one::<String>("tenant").map_or_else(Tenant::default, |name| Tenant::new(name));
    let call = || Call { tenant: tenant.clone(), ..Call::new(server.settings.timeout_tool) };
    let subject = matches.try_get_one::<String>("subject").ok().flatten().map(String::as_str);
    let folder = || matches.get_one::<PathBuf>("folder").expect("it is required");
    let outcome = async {
        if action == "import" {
            return import(folder(), server, call).await;
        }
        let library = server.browser.library(subject, &call()).await?;
        let count = library.routes.len() + library.writes.len();
        match action {
            "list" if matches.get_flag("json") => Ok(json!({ "routes": rows(&library) }).to_string()),
            "list" if count == 0 => Ok("No route has been learned. gleaner get learns them.".into()),
            "list" => Ok(Vec::from_iter(rows(&library).iter().map(line)).join("\n")),
            _ if count == 0 => {
                Err(Error::bad_input("there is no route of that host or name", "see them with gleaner routes list"))
            }
            "show" => {
                let routes = Vec::from_iter(library.routes.iter().map(|kept| &*kept.value));
                Ok(format!(
                    "{:#}",
                    json!({ "routes": routes, "writes": Vec::from_iter(library.writes.iter().map(|kept| &*kept.value)) })
                ))
            }
            "forget" => server.browser.forget(&library, &call()).await.map(|()| format!("Forgotten: {count}.")),
            _ => export(&library, folder(), server, &call()).await,
        }
    };
    outcome.await.map_or_else(|error| report(&error, ExitCode::FAILURE, matches), |text| print(&text))
}

fn rows(Library { routes, writes }: &Library) -> Vec<Value> {
    let routes = routes.iter().map(|kept| {
        let route = &kept.value;
        json!({ "name": route.name, "state": route.state, "needs_session": route.needs_session, "address": route.page() })
    });
    let writes = writes.iter().map(|kept| json!({ "name": kept.name, "state": "write", "needs_session": true, "address": kept.value.tool().description }));
    routes.chain(writes).collect()
}

fn line(row: &Value) -> String {
    let [state, name, address] = ["state", "name", "address"].map(|key| row[key].as_str().unwrap_or_default());
    safety::clean(&format!(
        "{state:9} {name}  {address}{}",
        if row["needs_session"] == true { "  (in a session)" } else { "" }
    ))
}

async fn export(library: &Library, folder: &Path, server: &Server, call: &Call) -> Result<String, Error> {
    let export = server.browser.export(library, call).await;
    export.withheld.iter().for_each(|(name, why)| tell(format!("{name} stays here: {why}.")));
    let first = export
        .routes
        .first()
        .ok_or_else(|| Error::bad_input("no route may be published", "learn a public one with gleaner get"))?;
    let host = first.origin().split_once("://").map_or("", |(_, host)| host);
    let files =
        [(SKILL_FILE, skill::write_skill(host, &export.routes)), (ROUTES_FILE, skill::write_routes(&export.routes))];
    let written = std::fs::create_dir_all(folder)
        .and_then(|()| files.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text)));
    written.map_err(|error| {
        Error::bad_input(format!("{} cannot be written: {error}", folder.display()), "name another folder")
    })?;
    Ok(format!("Exported to {}: {}.", folder.display(), export.routes.len()))
}

/// Each route has a call's time. One that is refused does not stop the others.
async fn import(path: &Path, server: &Server, call: impl Fn() -> Call) -> Result<String, Error> {
    let path = if path.is_dir() { path.join(ROUTES_FILE) } else { path.to_owned() };
    let unusable = |why: String| {
        Error::bad_input(format!("{} cannot be imported", path.display()), "export it again").with_detail(why)
    };
    let is_fit = path
        .metadata()
        .map_err(|error| unusable(error.to_string()))
        .map(|file| file.is_file() && file.len() <= MOST_FILE_BYTES)?;
    let bytes =
        is_fit.then(|| std::fs::read(&path)).ok_or_else(|| unusable("it is no plain file of up to 8 MiB".into()))?;
    let bytes = bytes.map_err(|error| unusable(error.to_string()))?;
    let (mut lines, mut refusals) = (Vec::new(), 0);
    for route in skill::read_routes(&charset::decode_text(&bytes, None).0).map_err(unusable)? {
        let name = route.name.clone();
        let outcome = Box::pin(server.browser.import(route, &call())).await.inspect_err(|_| refusals += 1);
        lines.push(format!(
            "{name}: {}",
            outcome.map_or_else(|error| error.to_string(), |state| json!(state).to_string().replace('"', ""))
        ));
    }
    if refusals > 0 {
        print(&lines.join("\n"));
        return Err(Error::bad_input(
            format!("{refusals} of {} routes were refused", lines.len()),
            "see each one's line",
        ));
    }
    Ok(lines.join("\n"))
}
