//! One task, with the same calls, on Playwright MCP and on both of gleaner's backends: open a React application, fill a
//! form of five fields, send it and see the receipt.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use gleaner_distill::tokens;
use serde_json::{Value, json};

use crate::client::{Client, gleaner};
use crate::side_by_side::{install_peers, playwright, turns};
use crate::site::{Request, Response, Site};
use crate::{Outcome, Size, median, milliseconds, pages};

/// Each field's role, name and value.
const FIELDS: [(&str, &str, &str); 5] = [
    ("textbox", "Name", "Test Buyer"),
    ("textbox", "Email", "buyer@example.test"),
    ("textbox", "Street", "1 Orchard Lane"),
    ("combobox", "Region", "West"),
    ("checkbox", "I accept the terms", "true"),
];
const RECEIPT: &str = "Placed for Test Buyer, buyer@example.test, 1 Orchard Lane, West";
/// What one server does after its task must not fall in the time of the next.
const TIDYING_TIME: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
enum Server {
    Playwright,
    Builtin,
    Chrome,
}

const SERVERS: [Server; 3] = [Server::Playwright, Server::Builtin, Server::Chrome];

/// One row of the table: a server's samples.
#[derive(Default)]
struct Samples {
    cold: Vec<f64>,
    warm: Vec<f64>,
    mebibytes: Vec<f64>,
    tokens: Vec<f64>,
}

pub fn measure(size: Size) -> Outcome {
    install_peers()?;
    let (site, mut samples) = (shop()?, SERVERS.map(|_| Samples::default()));
    for server in turns(&SERVERS, size.pick(5, 1)) {
        let (own, started) = (&mut samples[server as usize], Instant::now());
        let mut client = Client::start_from(&mut server.command()?)?;
        order(&mut client, &site)?;
        own.cold.push(milliseconds(started.elapsed()));
        for _ in 0..size.pick(5, 1) {
            sleep(TIDYING_TIME);
            let started = Instant::now();
            own.tokens.push(order(&mut client, &site)? as f64);
            own.warm.push(milliseconds(started.elapsed()));
            own.mebibytes.push(client.usage()?.mebibytes);
        }
        client.finish()?;
    }
    let rows = samples.map(|own| [own.cold, own.warm, own.mebibytes, own.tokens].map(median));
    println!("  | | First task with start-up, ms | Later tasks, ms | Memory, MiB | Tokens in the replies |");
    for (name, row) in ["Playwright MCP", "gleaner", "gleaner on Chromium"].iter().zip(rows) {
        println!("  | {name} | {} |", row.map(|figure| format!("{figure:.0}")).join(" | "));
    }
    let [theirs, builtin, chrome] = rows;
    let is_ahead = |own: [f64; 4], factors: [f64; 4]| (0..4).all(|at| own[at] * factors[at] <= theirs[at]);
    Ok(is_ahead(builtin, [10.0, 10.0, 10.0, 2.0]) && is_ahead(chrome, [1.0, 2.0, 1.0, 2.0]))
}

impl Server {
    fn command(self) -> Outcome<Command> {
        let mut command = match self {
            Server::Playwright => return Ok(playwright()),
            Server::Builtin | Server::Chrome => gleaner()?,
        };
        command.arg("--tools=browser");
        if let Server::Chrome = self {
            command.args(["--launch", "--headless"]).envs(std::env::vars_os().filter(|(name, _)| name == "PATH"));
        }
        Ok(command)
    }
}

/// Plays the task as a model would, taking the refs from a snapshot. Gives the tokens of all the replies.
fn order(client: &mut Client, site: &Site) -> Outcome<usize> {
    let mut count = 0;
    let mut call = |tool: &str, arguments: Value, expected: &str| {
        let reply = client.call(&format!("browser_{tool}"), arguments, expected);
        reply.inspect(|text| count += tokens::estimate(text))
    };
    call("navigate", json!({"url": site.url("/")}), "")?;
    let snapshot = call("snapshot", json!({}), "Place order")?;
    let ref_of = |role: &str, name: &str| {
        let line = snapshot.lines().find(|line| line.contains(&format!("- {role} {name:?}")));
        let own = line.and_then(|line| line.split_once("[ref=")?.1.split(']').next());
        own.ok_or_else(|| format!("no {role} {name:?} in {snapshot}"))
    };
    let field = |(role, name, value)| {
        ref_of(role, name).map(|own| json!({"name": name, "type": role, "target": own, "value": value}))
    };
    call("fill_form", json!({"fields": FIELDS.into_iter().map(field).collect::<Result<Vec<_>, _>>()?}), "")?;
    call("click", json!({"element": "Place order", "target": ref_of("button", "Place order")?}), "")?;
    call("snapshot", json!({}), RECEIPT)?;
    Ok(count)
}

fn shop() -> Outcome<Site> {
    let (site, months) = (Site::start(), ["August", "September", "October"]);
    let names = ["Anjou", "Bartlett", "Bosc", "Comice", "Concorde", "Conference", "Forelle", "Seckel"];
    let pear = |(number, name)| json!({"name": name, "month": months[number % 3], "price": 12 + number});
    let pears = Value::from_iter(names.into_iter().enumerate().map(pear));
    let page = "<!doctype html><meta charset=utf-8><title>Order</title><link rel=icon href=data:,>\
        <div id=app></div><script src=/app.js></script>";
    site.serve("/", Response::html(page)).serve("/pears", Response::json(pears));
    site.serve("/app.js", Response::script(pages::bundle("loadtests/apps/order.jsx")?));
    site.route("/orders", |request: &Request| {
        let order: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let parts = ["name", "email", "street", "region"].map(|key| order[key].as_str().unwrap_or_default());
        Response::text(format!("Placed for {}", parts.join(", ")))
    });
    Ok(site)
}
