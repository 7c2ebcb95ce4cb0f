//! Crawls across nodes: each page once and each host at its rate whatever fails, and more speed with more nodes.

use std::collections::HashMap;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Client, gleaner};
use crate::process_tree::{Running, Usage};
use crate::{Outcome, Size, scale, web};

const RATE: usize = 50;
/// The default of `--rate-burst`. Requests that leave in turn do not all arrive so.
const BURST: usize = 10;

const LATENCY: Duration = Duration::from_millis(500);
const LEAST_SPEED_UP: f64 = 2.5;

/// When each host was asked.
type Arrivals = Arc<Mutex<HashMap<String, Vec<Instant>>>>;

/// One node is killed at a third of the way, and NATS at two thirds.
pub fn measure_faults(size: Size) -> Outcome {
    let (pages, sites) = (size.pick(50_000, 1500), tokio::runtime::Runtime::new()?);
    let (seed, arrivals) = sites.block_on(async { serve(pages, 8, Duration::from_millis(20)) })?;
    let (mut nats, started) = (Nats::start()?, Instant::now());
    let mut crawl = Crawl::start(&nats, 3, &seed, pages, &["--rate-limit", &RATE.to_string()])?;
    crawl.wait_for(pages / 3)?;
    crawl.workers.pop();
    crawl.wait_for(2 * pages / 3)?;
    nats.restart()?;
    crawl.wait_for(usize::MAX)?;
    let (time, usage) = (started.elapsed().as_secs_f64(), nats.usage()?);
    crawl.check_pages(pages)?;

    let arrivals = arrivals.lock().expect("no site has panicked");
    let most_in = |window: Duration| {
        let from = |times: &[Instant], first| times[first..].partition_point(|&it| it < times[first] + window);
        arrivals.values().flat_map(|times| (0..times.len()).map(|first| from(times, first))).max().unwrap_or(0)
    };
    let (in_one, in_ten) = (most_in(Duration::from_secs(1)), most_in(Duration::from_secs(10)));
    let requests: usize = arrivals.values().map(Vec::len).sum();
    println!("  {pages} pages on {} hosts, each stored once, in {time:.0} s and {requests} requests", arrivals.len());
    println!("  at --rate-limit {RATE}, a host had at most {in_one} requests in a second and {in_ten} in ten");
    println!("  NATS took {:.0} MiB at the end, and {:.0} MB on disk", usage.mebibytes, nats.megabytes()?);
    Ok(in_one <= RATE + BURST && in_ten <= 10 * RATE + BURST)
}

/// On hosts that take half a second to answer.
pub fn measure_speed(size: Size) -> Outcome {
    let (pages, sites) = (size.pick(20_000, 500), tokio::runtime::Runtime::new()?);
    let (seed, _) = sites.block_on(async { serve(pages, 4, LATENCY) })?;
    let mut rates = Vec::new();
    for nodes in [1, 3] {
        let nats = Nats::start()?;
        let (started, mut crawl) = (Instant::now(), Crawl::start(&nats, nodes, &seed, pages, &[])?);
        crawl.wait_for(usize::MAX)?;
        let rate = pages as f64 / started.elapsed().as_secs_f64();
        let per_page = |usage: Usage| 1000.0 * usage.cpu.as_secs_f64() / pages as f64;
        let of_workers = crawl.workers.iter().map(|worker| Usage::of(worker.0.id()).map(per_page));
        let of_nodes = of_workers.sum::<Outcome<f64>>()? + per_page(crawl.server.usage()?);
        let of_nats = per_page(nats.usage()?);
        println!(
            "  {nodes} node(s): {rate:.0} pages a second; CPU a page {of_nodes:.2} ms, and {of_nats:.2} ms in NATS"
        );
        crawl.check_pages(pages)?;
        rates.push(rate);
    }
    println!("  three are {:.2} times as fast as one", rates[1] / rates[0]);
    Ok(rates[1] >= LEAST_SPEED_UP * rates[0])
}

/// Gives the address of the first page. Page n is on the host n modulo `hosts`.
fn serve(pages: usize, hosts: u8, latency: Duration) -> Outcome<(String, Arrivals)> {
    let arrivals = Arrivals::default();
    let log = arrivals.clone();
    let answer = move |request: &web::Request, sites: &[SocketAddr]| {
        let host = web::header(request, "host").to_owned();
        log.lock().expect("no site has panicked").entry(host).or_default().push(Instant::now());
        let address = |number: usize| format!("http://{}/{number}", sites[number % sites.len()]);
        request.uri().path()[1..]
            .parse()
            .map_or_else(|_| web::not_found(), |it| web::html(scale::page(it, pages, address)))
    };
    Ok((format!("http://{}/0", web::serve(1..=hosts, latency, answer)?[0]), arrivals))
}

/// A job on a server, which is a node itself, and on workers.
struct Crawl {
    server: Client,
    workers: Vec<Running>,
    job: Value,
}

impl Crawl {
    fn start(nats: &Nats, nodes: usize, seed: &str, pages: usize, flags: &[&str]) -> Outcome<Crawl> {
        let node = || -> Outcome<Command> {
            let mut command = gleaner()?;
            command.args(["--nats-url", &nats.address.to_string()]).args(flags).stderr(Stdio::null());
            Ok(command)
        };
        let workers = (1..nodes).map(|_| Ok(Running(node()?.arg("worker").spawn()?))).collect::<Outcome<_>>()?;
        let mut server = Client::start_from(&mut node()?)?;
        let start = json!({"action": "start", "url": seed, "same_host": false, "max_pages": 2 * pages});
        Ok(Crawl { job: server.record("crawl_job", start)?["job"].take(), server, workers })
    }

    /// Until it has `pages` or is done.
    fn wait_for(&mut self, pages: usize) -> Outcome<()> {
        loop {
            sleep(Duration::from_millis(200));
            let status = match self.server.record("crawl_job", json!({"action": "status", "job": self.job})) {
                Err(error) if error.to_string().contains("error [busy]") => continue,
                status => status?,
            };
            match status["state"].as_str() {
                Some("running") if status["pages"].as_u64() < Some(pages as u64) => {}
                Some("running" | "done") => return Ok(()),
                _ => return Err(format!("the job has stopped: {status}").into()),
            }
        }
    }

    fn check_pages(&mut self, pages: usize) -> Outcome<()> {
        let (mut titles, mut cursor) = (Vec::new(), json!("0-0"));
        while !cursor.is_null() {
            let ask = json!({"action": "results", "job": self.job, "cursor": cursor, "max_tokens": 200_000});
            let mut results = self.server.record("crawl_job", ask)?;
            titles.extend(results["pages"].as_array().into_iter().flatten().map(|page| page["title"].clone()));
            cursor = results["next_cursor"].take();
        }
        scale::check_each_once(titles, pages)
    }
}

struct Nats {
    address: SocketAddr,
    process: Option<Running>,
    folder: TempDir,
}

impl Nats {
    fn start() -> Outcome<Nats> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut nats = Nats { address, process: None, folder: tempfile::tempdir()? };
        nats.restart().map(|()| nats)
    }

    /// It is killed without warning, and stays away for a few seconds.
    fn restart(&mut self) -> Outcome<()> {
        if self.process.take().is_some() {
            sleep(Duration::from_secs(3));
        }
        let mut command = Command::new("nats-server");
        command.args(["-js", "-a", "127.0.0.1", "-p", &self.address.port().to_string(), "-sd"]).arg(self.folder.path());
        let process =
            command.stderr(Stdio::null()).spawn().map_err(|error| format!("cannot run nats-server: {error}"))?;
        let process = self.process.insert(Running(process));
        while TcpStream::connect(self.address).is_err() {
            process.0.try_wait()?.map_or(Ok(()), |status| Err(format!("nats-server ended with {status}")))?;
            sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    fn usage(&self) -> Outcome<Usage> {
        Usage::of(self.process.as_ref().ok_or("NATS is not running")?.0.id())
    }

    fn megabytes(&self) -> Outcome<f64> {
        let output = String::from_utf8(Command::new("du").arg("-sb").arg(self.folder.path()).output()?.stdout)?;
        Ok(output.split_whitespace().next().unwrap_or_default().parse::<f64>()? / 1e6)
    }
}
