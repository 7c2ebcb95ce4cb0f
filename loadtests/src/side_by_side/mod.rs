//! gleaner beside Lightpanda, Playwright MCP and the reference fetch server, on the same pages. They take turns, so
//! that a slow spell of the machine falls on all of them.

mod contender;
mod session;
mod site;
mod table;

use std::net::TcpListener;
use std::process::Stdio;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use contender::{Ask, Caller, Contender};
pub use contender::{install_peers, playwright};
use gleaner_distill::tokens;
use session::Session;
pub use site::Sites;
use site::{APPS, HIDDEN_WORD, HIDING_PLACES, Origin, Page};
use table::{Table, Unit};

use crate::client::Client;
use crate::process_tree::{Running, Usage};
use crate::{Outcome, Size, comes_up};

const AGENTS: usize = 16;
/// What one server does after its reply must not fall in the time of the next.
const TIDYING_TIME: Duration = Duration::from_millis(30);
const SLOW_SITE: Duration = Duration::from_millis(200);

/// The target is to be ahead of every peer in every row of time, rate and memory.
pub fn measure(size: Size) -> Outcome {
    install_peers()?;
    let (sites, mut table) = (Sites::new()?, Table::default());
    let home = sites.new_origin(Duration::ZERO)?;
    cold_starts(home, size, &mut table)?;
    for (kind, name) in
        [("article", "Article"), ("manual", "Manual"), ("react", "React"), ("vue", "Vue"), ("lit", "Lit")]
    {
        reads(&sites, kind, name, size, &mut table)?;
    }
    for (kind, name) in [("article", "Articles"), ("react", "React pages")] {
        Contender::ALL.into_iter().try_for_each(|contender| crowd(contender, home, kind, name, size, &mut table))?;
    }
    Contender::ALL.into_iter().try_for_each(|contender| content(contender, &sites, &mut table))?;
    table.write()?;
    Ok(table.is_led_by(Contender::Gleaner))
}

fn start(contender: Contender) -> Outcome<Client> {
    Client::start_from(&mut contender.command()?)
}

/// The reply, if it holds the page from start to end.
fn read(contender: Contender, call: Caller, page: &Page) -> Outcome<String> {
    let text = contender.read(call, page, if page.is_app { Ask::EverythingWhenReady } else { Ask::MainContent })?;
    match page.expected.iter().find(|phrase| !text.contains(*phrase)) {
        Some(phrase) => Err(format!("{} left {phrase:?} out of {}: {text:.400}", contender.name(), page.url).into()),
        None => Ok(text),
    }
}

fn read_on(contender: Contender, client: &mut Client, page: &Page) -> Outcome<String> {
    read(contender, &mut |tool, arguments| client.call(tool, arguments, ""), page)
}

/// Everyone once a round, and a different one first each time.
pub fn turns<T: Copy>(everyone: &[T], rounds: usize) -> impl Iterator<Item = T> {
    (0..rounds).flat_map(move |round| everyone.iter().cycle().skip(round).take(everyone.len()).copied())
}

fn cold_starts(home: Origin, size: Size, table: &mut Table) -> Outcome<()> {
    for contender in turns(&Contender::ALL, size.pick(5, 1)) {
        let started = Instant::now();
        let mut client = start(contender)?;
        read_on(contender, &mut client, &home.page("article"))?;
        table.add_time("Cold start to a first read", contender, started.elapsed());
        sleep(Duration::from_millis(500));
        table.add("Memory at rest after it", Unit::Mebibytes, contender, client.usage()?.mebibytes);
    }
    Ok(())
}

fn reads(sites: &Sites, kind: &str, name: &str, size: Size, table: &mut Table) -> Outcome<()> {
    let (home, mut clients) = (sites.new_origin(Duration::ZERO)?, Vec::new());
    // The fetch server runs no scripts.
    for contender in Contender::ALL.into_iter().filter(|&it| it != Contender::Fetch || !APPS.contains(&kind)) {
        read_on(contender, &mut clients.push_mut((contender, start(contender)?)).1, &home.page(kind))?;
    }
    for (visit, is_first) in [("warm", false), ("first visit", true)] {
        let row = format!("{name}, {visit}");
        let everyone = Vec::from_iter(0..clients.len());
        for (turn, index) in turns(&everyone, size.pick(25, 3)).enumerate() {
            let (contender, client) = &mut clients[index];
            if table.wants_more(&row, *contender) {
                let host = 2 + (turn / everyone.len()) as u8;
                let page = if is_first { sites.new_origin_on(host, Duration::ZERO)? } else { home }.page(kind);
                sleep(TIDYING_TIME);
                let started = Instant::now();
                read_on(*contender, client, &page)?;
                table.add_time(&row, *contender, started.elapsed());
            }
        }
    }
    Ok(())
}

/// Agents that read back to back, each with a session of its own on one server.
fn crowd(contender: Contender, home: Origin, kind: &str, name: &str, size: Size, table: &mut Table) -> Outcome<()> {
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let Some(mut command) = contender.command_on(address.port())? else { return Ok(()) };
    let server = Running(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    comes_up(address, 30).then_some(()).ok_or_else(|| format!("{} did not start listening", contender.name()))?;
    let (time, warm) = (Duration::from_secs(size.pick(5, 1) as u64), std::sync::Barrier::new(AGENTS));
    let work = || -> Outcome<f64> {
        let mut session = Session::open(address);
        let mut read_one = || {
            let session = session.as_mut().map_err(|error| error.to_string())?;
            read(contender, &mut |tool, arguments| session.call(tool, arguments), &home.page(kind))
        };
        let first = read_one();
        warm.wait();
        first?;
        let (started, mut count) = (Instant::now(), 0.0);
        while started.elapsed() < time {
            read_one()?;
            count += 1.0;
        }
        Ok(count / started.elapsed().as_secs_f64())
    };
    let (rate, peak) = scope(|scope| -> Outcome<_> {
        let agents = Vec::from_iter((0..AGENTS).map(|_| scope.spawn(|| work().map_err(|error| error.to_string()))));
        let mut peak = 0.0;
        while !agents.iter().all(|agent| agent.is_finished()) {
            sleep(Duration::from_millis(500));
            peak = Usage::of(server.0.id())?.mebibytes.max(peak);
        }
        Ok((agents.into_iter().map(|agent| agent.join().expect("no agent panics")).sum::<Result<f64, _>>()?, peak))
    })?;
    table.add(&format!("{name}, {AGENTS} at a time"), Unit::PerSecond, contender, rate);
    table.add(
        &format!("Peak memory for those {}", name.replace("Articles", "articles")),
        Unit::Mebibytes,
        contender,
        peak,
    );
    Ok(())
}

/// What the replies hold.
fn content(contender: Contender, sites: &Sites, table: &mut Table) -> Outcome<()> {
    let (mut client, home, slow) = (start(contender)?, sites.new_origin(Duration::ZERO)?, sites.new_origin(SLOW_SITE)?);
    let mut count = |row: &str, count: usize| table.add(row, Unit::Count, contender, count as f64);
    count("Tokens in the tool list", tokens::estimate(&client.listing()?));
    count(
        "Tokens in the reply for the article",
        tokens::estimate(&read_on(contender, &mut client, &home.page("article"))?),
    );
    let mut read =
        |page: &Page| contender.read(&mut |tool, arguments| client.call(tool, arguments, ""), page, Ask::Everything);
    let text = read(&home.page("hidden"))?;
    let leaks = text.contains("Last lot").then(|| text.matches(HIDDEN_WORD).count()).ok_or("a reply was cut short")?;
    count(&format!("Hidden sentences that reach a reply, of {}", HIDING_PLACES.len()), leaks);
    let is_whole = |page: &Page| read(page).is_ok_and(|text| page.expected.iter().all(|phrase| text.contains(phrase)));
    let whole = APPS.map(|app| slow.page(app)).iter().map(is_whole).filter(|&is_whole| is_whole).count();
    count("Slow applications read with no wait condition, of 3", whole);
    Ok(())
}
